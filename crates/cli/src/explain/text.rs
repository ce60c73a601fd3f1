//! An explanation, for people.

use trellis_api::{Condition, ConditionStatus, SignedDuration, State, StepState, Timestamp};
use trellis_view::history::{Gone, Incident};
use trellis_view::{EventView, Explanation, StepView};

use super::words;
use crate::output::{Colour, Mark, Page, age, escape};

const RECENT_INCIDENTS: usize = 5;

pub(super) fn write(page: &mut Page, view: &Explanation) {
    for section in [header, steps, health, versions, events] {
        section(page, view);
        page.gap();
    }
    history(page, &view.incidents, view.at);
    page.gap();
    page.diagnoses(&view.diagnoses);
    for due in &view.upkeep {
        page.gap();
        page.upkeep(due);
    }
    if let Some(command) = &view.next {
        page.gap();
        page.next(command);
    }
}

pub(super) fn write_gone(page: &mut Page, view: &Gone) {
    page.line(format!("{} is {}", Colour::Strong.paint(view.name), Colour::Warning.paint("gone")));
    for (label, text) in words::facts_of_gone(view) {
        page.field(label, &escape(&text));
    }
    page.gap();
    history(page, view.incidents, view.at);
    page.gap();
    page.diagnoses(&view.diagnoses);
}

fn ago(view: &Explanation, time: Timestamp) -> String {
    age(view.at.duration_since(time))
}

fn header(page: &mut Page, view: &Explanation) {
    let colour = match view.state {
        _ if view.stalled => Colour::Bad,
        State::Ready if view.diagnoses.is_empty() => Colour::Good,
        _ => Colour::Warning,
    };
    let state = colour.paint(words::state(view));
    page.hanging("", "  ", &format!("{} is {state}", Colour::Strong.paint(&view.name)));
    let is_late = view.deadline.is_some_and(|deadline| deadline <= view.at);
    for (label, text) in words::facts(view) {
        let is_alarming = is_late && label == "Deadline";
        page.field(label, &if is_alarming { Colour::Bad.paint(text) } else { escape(&text) });
    }
}

fn versions(page: &mut Page, view: &Explanation) {
    if view.versions.is_empty() {
        return;
    }
    let rows = view.versions.iter().enumerate().map(|(index, version)| {
        let lead = branch(index, view.versions.len());
        let component = format!("{lead} {}", escape(&words::component(version)));
        [component, escape(&version.version), words::support(version, view.at)]
    });
    page.line(Colour::Strong.paint("Versions"));
    page.grid(&rows.collect::<Vec<_>>());
}

fn history(page: &mut Page, incidents: &[Incident], at: Timestamp) {
    let (earlier, recent) = incidents.split_at(incidents.len().saturating_sub(RECENT_INCIDENTS));
    match (earlier, recent) {
        (_, []) => return,
        ([], _) => page.line(Colour::Strong.paint("History")),
        _ => page.line(format!(
            "{} ({} earlier not shown)",
            Colour::Strong.paint("History"),
            earlier.len()
        )),
    }
    page.incidents(recent, at);
}

fn steps(page: &mut Page, view: &Explanation) {
    if view.steps.is_empty() {
        return;
    }
    let row = |(index, step): (usize, &StepView)| {
        let mark = match step.state {
            _ if step.cause.is_some() => Mark::Bad,
            StepState::Done => Mark::Good,
            StepState::Running => Mark::Busy,
            StepState::Failed => Mark::Bad,
            _ => Mark::Idle,
        };
        let name = match mark {
            Mark::Idle => Colour::Faint.paint(step.name),
            _ => step.name.to_string(),
        };
        let took = step.seconds.map(|seconds| age(SignedDuration::from_secs(seconds)));
        [
            format!("{} {mark} {name}", branch(index, view.steps.len())),
            format!("{:>5}", took.unwrap_or_default()),
            step.cause.map(|cause| Colour::Bad.paint(cause)).unwrap_or_default(),
        ]
    };
    page.line(Colour::Strong.paint("Steps"));
    page.grid(&view.steps.iter().enumerate().map(row).collect::<Vec<_>>());
}

/// Failing checks have a line each. The others are folded, since they would bury those.
fn health(page: &mut Page, view: &Explanation) {
    let with = |status| -> Vec<&Condition> {
        view.health.iter().copied().filter(|check| check.status == status).collect()
    };
    let checks = |number: usize| match number {
        1 => "1 check".to_owned(),
        _ if number == view.health.len() => format!("all {number} checks"),
        _ => format!("{number} checks"),
    };
    let mut lines = Vec::new();
    for check in with(ConditionStatus::False) {
        let (lasted, reason) =
            (ago(view, check.last_transition_time.0), Colour::Bad.paint(&check.reason));
        lines.push(format!("{} {} for {lasted}: {reason}", Mark::Bad, escape(&check.type_)));
    }
    let mut unknown = with(ConditionStatus::Unknown);
    // Before there is a cluster, unknown health is expected.
    if unknown.len() == view.health.len() && view.state != State::Ready {
        return;
    }
    unknown.sort_by_key(|check| &check.reason);
    for alike in unknown.chunk_by(|one, other| one.reason == other.reason) {
        let which = if let [only] = alike { only.type_.clone() } else { checks(alike.len()) };
        lines.push(format!(
            "{} {}",
            Mark::Unknown,
            escape(&format!("{which}: {}", alike[0].reason))
        ));
    }
    match with(ConditionStatus::True).len() {
        0 => {}
        1 => lines.push(format!("{} 1 check passes", Mark::Good)),
        passing => lines.push(format!("{} {} pass", Mark::Good, checks(passing))),
    }
    if !lines.is_empty() {
        page.line(Colour::Strong.paint("Health"));
    }
    for (index, line) in lines.iter().enumerate() {
        page.paragraph(&format!("{} ", branch(index, lines.len())), line);
    }
}

fn events(page: &mut Page, view: &Explanation) {
    if view.events.is_empty() {
        return;
    }
    let rows = view.events.iter().map(|EventView { time, warning, reason, message }| {
        let when = time.map(|time| format!("{} ago", ago(view, time))).unwrap_or_default();
        let reason = if *warning { Colour::Warning.paint(reason) } else { escape(reason) };
        [Colour::Faint.paint(format!("{when:>9}")), reason, escape(message)]
    });
    page.line(Colour::Strong.paint("Events"));
    page.clipped_table(&rows.collect::<Vec<_>>());
}

fn branch(index: usize, length: usize) -> String {
    Colour::Faint.paint(if index + 1 == length { "└─" } else { "├─" })
}
