//! An explanation, for people.

use trellis_api::{
    Condition, ConditionStatus, DeletionPolicy, SignedDuration, State, StepState, Timestamp,
};
use trellis_view::{EventView, Explanation, StepView};

use crate::output::{Ink, Mark, Page, age, escape};

pub(super) fn write(page: &mut Page, view: &Explanation) {
    header(page, view);
    page.gap();
    steps(page, view);
    page.gap();
    health(page, view);
    page.gap();
    events(page, view);
    page.gap();
    page.diagnoses(&view.diagnoses);
    if let Some(command) = &view.next {
        page.gap();
        page.next(command);
    }
}

fn ago(view: &Explanation, time: Timestamp) -> String {
    age(view.at.duration_since(time))
}

fn header(page: &mut Page, view: &Explanation) {
    let ink = match view.state {
        State::Failed => Ink::Bad,
        State::Ready if view.diagnoses.is_empty() => Ink::Good,
        _ => Ink::Warning,
    };
    let state = match (view.state, view.progress) {
        (State::Ready, _) if !view.diagnoses.is_empty() => "Ready, but in trouble".to_owned(),
        (State::Ready, _) | (_, None) => view.state.to_string(),
        (state, Some(progress)) => format!("{state} at {progress}%"),
    };
    page.hanging("", "  ", &format!("{} is {}", Ink::Strong.paint(&view.name), ink.paint(state)));

    let place = format!("{} {}", view.provider, view.region).trim().to_owned();
    let old = view.created.map(|created| format!("{} old", ago(view, created)));
    let facts: Vec<_> = [place].into_iter().filter(|place| !place.is_empty()).chain(old).collect();
    page.field("Cluster", &escape(&facts.join(", ")));
    if let Some(shoot) = view.shoot {
        let seed = shoot.seed.as_ref().map(|seed| format!(" on seed {seed}")).unwrap_or_default();
        let origin = shoot.origin.to_string().to_lowercase();
        page.field("Shoot", &escape(&format!("{}{seed}, {origin}", shoot.name)));
    }
    if let Some(policy) = view.deletion_policy {
        let effect = match policy {
            DeletionPolicy::Delete => "deletes the cluster",
            DeletionPolicy::Orphan => "leaves the cluster running",
            _ => "is refused, or waits until it is unprotected",
        };
        page.field("Deletion", &format!("{policy}: deleting the Runtime {effect}"));
    }
    page.field("Now", &escape(view.activity.unwrap_or_default()));
    if let Some(deadline) = view.deadline {
        page.field(
            "Deadline",
            &match deadline.duration_since(view.at) {
                left if left.is_positive() => format!("the broker gives up in {}", age(left)),
                _ => Ink::Bad.paint(format!("the broker's passed {} ago", ago(view, deadline))),
            },
        );
    }
    if view.suspended {
        page.field("Note", "Updates are suspended.");
    }
    if !view.current {
        page.field("Note", "The operator has not looked at the latest spec yet.");
    }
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
            Mark::Idle => Ink::Faint.paint(step.name),
            _ => step.name.to_string(),
        };
        let took = step.seconds.map(|seconds| age(SignedDuration::from_secs(seconds)));
        [
            format!("{} {mark} {name}", branch(index, view.steps.len())),
            format!("{:>5}", took.unwrap_or_default()),
            step.cause.map(|cause| Ink::Bad.paint(cause)).unwrap_or_default(),
        ]
    };
    page.line(Ink::Strong.paint("Steps"));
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
            (ago(view, check.last_transition_time.0), Ink::Bad.paint(&check.reason));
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
        page.line(Ink::Strong.paint("Health"));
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
        let reason = if *warning { Ink::Warning.paint(reason) } else { escape(reason) };
        [Ink::Faint.paint(format!("{when:>9}")), reason, escape(message)]
    });
    page.line(Ink::Strong.paint("Events"));
    page.clipped_table(&rows.collect::<Vec<_>>());
}

fn branch(index: usize, length: usize) -> String {
    Ink::Faint.paint(if index + 1 == length { "└─" } else { "├─" })
}
