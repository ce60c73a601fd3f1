//! How far the awaited Runtimes have come: bars on a terminal, and a line for each step elsewhere.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use kube::ResourceExt;
use trellis_api::{Runtime, State};
use trellis_view::status::{current_step, is_current};

use super::outcome::Outcome;
use crate::output::{Console, Mark, escape};

/// More Runtimes than this share one bar.
const MAX_BARS: usize = 10;
const NAME_WIDTH: usize = 20;
const TEMPLATE: &str = "{prefix} {bar:16.cyan/dim} {percent:>3}% {elapsed:>3} {msg}";

pub(super) struct Progress<'a> {
    console: &'a Console,
    noun: &'static str,
    screen: MultiProgress,
    bars: Vec<ProgressBar>,
    /// Without a terminal, the line last printed for each.
    printed: Vec<String>,
}

struct Line {
    name: String,
    percent: u64,
    doing: String,
}

impl<'a> Progress<'a> {
    pub(super) fn new(console: &'a Console, noun: &'static str, runtimes: usize) -> Self {
        let lines = if runtimes > MAX_BARS { 1 } else { runtimes };
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
        let (style, screen) = (style.progress_chars("━╸─"), MultiProgress::new());
        let bar = |_| {
            let bar = screen.add(ProgressBar::new(100).with_style(style.clone()));
            bar.enable_steady_tick(Duration::from_millis(500));
            bar
        };
        let drawn = io::stderr().is_terminal() && !screen.is_hidden();
        let bars = if drawn { (0..lines).map(bar).collect() } else { Vec::new() };
        Self { console, noun, screen, bars, printed: vec![String::new(); lines] }
    }

    pub(super) fn update<'r>(&mut self, runtimes: impl Iterator<Item = (&'r Runtime, Outcome)>) {
        let runtimes: Vec<_> = runtimes.collect();
        let lines = if runtimes.len() > MAX_BARS {
            let done = runtimes.iter().filter(|(_, outcome)| *outcome != Outcome::Waiting).count();
            let name = format!("{} {}s", runtimes.len(), self.noun);
            vec![Line {
                name,
                percent: (100 * done / runtimes.len()) as u64,
                doing: format!("{done} done"),
            }]
        } else {
            runtimes.into_iter().map(|(runtime, outcome)| Line::of(runtime, outcome)).collect()
        };
        let width = lines.iter().map(|line| line.name.len()).max().unwrap_or(0).min(NAME_WIDTH);
        for (index, Line { name, percent, doing }) in lines.into_iter().enumerate() {
            if let Some(bar) = self.bars.get(index) {
                bar.set_prefix(format!("{:width$.width$}", escape(&name)));
                bar.set_position(percent);
                bar.set_message(doing);
            } else if self.printed[index] != doing {
                let line = format!("{} {} {percent}% {doing}", Mark::Busy, escape(&name));
                self.console.stderr(|page| page.line(line));
                self.printed[index] = doing;
            }
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        // Finishing the bars one by one would redraw the others, and leave them on the screen.
        self.bars.iter().for_each(ProgressBar::disable_steady_tick);
        let _ = self.screen.clear();
        self.screen.set_draw_target(ProgressDrawTarget::hidden());
    }
}

impl Line {
    fn of(runtime: &Runtime, outcome: Outcome) -> Self {
        let name = runtime.name_any();
        let status = match runtime.status.as_ref().filter(|_| is_current(runtime)) {
            _ if outcome != Outcome::Waiting => {
                return Self { name, percent: 100, doing: "Done".into() };
            }
            Some(status) => status,
            None => return Self { name, percent: 0, doing: "Queued".into() },
        };
        let step = current_step(status).filter(|_| status.state != State::Terminating);
        let step = step.map_or(status.state.to_string(), |step| step.name.to_string());
        let doing = match status.diagnoses.first() {
            Some(leading) => format!("{step}: {}", leading.cause),
            None => step,
        };
        Self {
            name,
            percent: status.progress.unwrap_or(0).clamp(0, 100).unsigned_abs().into(),
            doing,
        }
    }
}
