//! One change to many Runtimes: choosing them, pacing the writes and reporting each.

use std::time::Duration;

use kube::ResourceExt;
use serde::Serialize;
use tokio::time::MissedTickBehavior;
use trellis_api::{Cause, Runtime, State};

use crate::cluster::{ControlPlane, Targets};
use crate::output::{Colour, Console, Mark, count, escape};
use crate::verdict::Verdict;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    #[command(flatten)]
    targets: Targets,
    /// Only Runtimes whose leading diagnosis has this cause
    #[arg(long, value_parser = crate::flags::cause)]
    cause: Option<Cause>,
    /// How many Runtimes to change in a second
    #[arg(long, default_value = "5", value_name = "N", value_parser = rate)]
    rate: Duration,
    /// Change nothing; with =server, still send each request
    #[arg(long, value_name = "WHERE", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "client")]
    dry_run: Option<DryRun>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum DryRun {
    Client,
    Server,
}

/// The pause between two changes.
fn rate(text: &str) -> Result<Duration, &'static str> {
    let rate = text.parse().ok().filter(|rate| (0.001..=10_000.0).contains(rate));
    rate.map(|rate: f64| Duration::from_secs_f64(rate.recip())).ok_or("not between 0.001 and 10000")
}

pub(crate) fn leading_cause(runtime: &Runtime) -> Option<Cause> {
    let status = runtime.status.as_ref()?;
    let unexplained = (status.state == State::Failed).then_some(Cause::Unclassified);
    status.diagnoses.first().map(|leading| leading.cause).or(unexplained)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    dry_run: bool,
    runtimes: Vec<Entry>,
    /// How many of the selected Runtimes the verb or `--cause` does not concern.
    passed_over: usize,
}

#[derive(Serialize)]
struct Entry {
    namespace: String,
    name: String,
    changed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// The Runtimes that a verb is about to change.
pub(crate) struct Batch<'a> {
    args: &'a Args,
    pub(crate) runtimes: Vec<Runtime>,
    passed_over: usize,
}

impl<'a> Batch<'a> {
    /// The Runtimes that are named, or those of a selector that the verb `applies_to`.
    pub(crate) async fn select(
        args: &'a Args,
        plane: &ControlPlane,
        applies_to: impl Fn(&Runtime) -> bool,
    ) -> anyhow::Result<Self> {
        let mut runtimes = plane.select(&args.targets).await?;
        let selected = runtimes.len();
        runtimes.retain(|runtime| {
            (!args.targets.ids.is_empty() || applies_to(runtime))
                && args.cause.is_none_or(|cause| leading_cause(runtime) == Some(cause))
        });
        Ok(Self { args, passed_over: selected - runtimes.len(), runtimes })
    }

    pub(crate) fn is_dry_run(&self) -> bool {
        self.args.dry_run.is_some()
    }

    /// Calls `change` for each Runtime that `needs_change`. `done` is the verb's past tense.
    pub(crate) async fn run(
        &self,
        done: &str,
        console: &Console,
        needs_change: impl Fn(&Runtime) -> bool,
        change: impl AsyncFn(&Runtime) -> anyhow::Result<()>,
    ) -> anyhow::Result<Verdict> {
        let mut report = Report {
            dry_run: self.is_dry_run(),
            runtimes: Vec::new(),
            passed_over: self.passed_over,
        };
        let mut pace = tokio::time::interval(self.args.rate);
        pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
        for runtime in &self.runtimes {
            let (namespace, name) = (runtime.namespace().unwrap_or_default(), runtime.name_any());
            let (differs, mut error) = (needs_change(runtime), None);
            if differs && self.args.dry_run != Some(DryRun::Client) {
                pace.tick().await;
                error = change(runtime).await.err().map(|error| format!("{error:#}"));
            }
            let entry = Entry { namespace, name, changed: differs && error.is_none(), error };
            // Line by line, so that an interrupted run has said how far it came.
            if console.format().is_none() {
                console.text(|page| page.hanging("", "  ", &entry.line(done, self.args)))?;
            }
            report.runtimes.push(entry);
        }

        console.show(&report, |page| {
            if report.passed_over > 0 {
                let others = count(report.passed_over, "Runtime");
                page.line(format!("{} {others} passed over as not concerned", Mark::Idle));
            }
        })?;
        Ok(Verdict::problem_if(report.runtimes.iter().any(|entry| entry.error.is_some())))
    }
}

impl Entry {
    fn line(&self, done: &str, args: &Args) -> String {
        let name = match args.targets.scope.all_namespaces {
            true => Colour::Strong.paint(format!("{}/{}", self.namespace, self.name)),
            false => Colour::Strong.paint(&self.name),
        };
        match &self.error {
            Some(error) => format!("{} {name} not {done}: {}", Mark::Bad, escape(error)),
            None if !self.changed => format!("{} {name} already {done}", Mark::Idle),
            None if args.dry_run.is_some() => format!("{} {name} would be {done}", Mark::Idle),
            None => format!("{} {name} {done}", Mark::Good),
        }
    }
}
