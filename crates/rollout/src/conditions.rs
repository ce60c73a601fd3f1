//! The reason and the message of a rollout's phase, as conditions that kstatus reads.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use trellis_api::rollout::{Phase, RolloutStatus, RuntimeRollout};
use trellis_api::{Condition, ConditionStatus, ConditionType, Timestamp};
use trellis_diagnose::sanitize;

use crate::member::Member;
use crate::progress::Progress;
use crate::readiness::Note;
use crate::rules::Rules;

const MESSAGE_BYTES: usize = 1000;
const MOST_NAMES: usize = 3;

/// A message must not depend on the present time, or a rollout that waits would keep writing it.
pub(crate) fn describe(
    rollout: &RuntimeRollout,
    rules: &Rules,
    current: usize,
    all: &[(&Member, &Progress)],
    status: &RolloutStatus,
) -> (String, String) {
    let (stage, total) = (&rules.stages[current].name, status.runtimes.unwrap_or_default());
    let phase = status.phase.unwrap_or(Phase::Progressing);
    let message = match phase {
        Phase::Halted => return halt(rollout, all, status),
        Phase::Progressing => return activity(stage, current, all, status),
        Phase::Paused => "It starts nothing new while spec.paused is true.".to_owned(),
        Phase::AwaitingApproval => format!("The stage {stage} needs approval."),
        Phase::Complete if total.selected == 0 => "The selector matches no Runtime.".to_owned(),
        Phase::Complete => format!(
            "Of {} selected: {} done, {} failed, {} skipped.",
            total.selected, total.done, total.failed, total.skipped
        ),
    };
    (phase.to_string(), message)
}

/// Names each cause with its Runtimes, the most frequent first, and then explains that one.
fn halt(
    rollout: &RuntimeRollout,
    all: &[(&Member, &Progress)],
    status: &RolloutStatus,
) -> (String, String) {
    let is_accepted = |name: &str| status.failed.iter().any(|it| it.name == name && it.accepted);
    let mut by_cause = BTreeMap::<&str, (&Note, Vec<&str>)>::new();
    for (member, progress) in all {
        if let Progress::Failed(note) = progress
            && !is_accepted(&member.name)
        {
            by_cause.entry(&note.reason).or_insert((note, Vec::new())).1.push(&member.name);
        }
    }
    let mut causes: Vec<_> = by_cause.into_values().collect();
    causes.sort_by_key(|(_, names)| Reverse(names.len()));

    let Some((leading, _)) = causes.first() else {
        let stalled = rollout.status.as_ref().and_then(|it| it.condition(ConditionType::Stalled));
        let cause = stalled.map_or("Unclassified", |stalled| &stalled.reason);
        let message = format!("Halted by {cause}. Nothing is failing now, so it can be resumed.");
        return (cause.to_owned(), message);
    };
    let each = causes.iter().map(|(note, names)| format!("{} on {}", note.reason, some_of(names)));
    let message = format!("Halted by {}. {}", Vec::from_iter(each).join("; "), leading.message);
    (leading.reason.clone(), message)
}

fn activity(
    stage: &str,
    index: usize,
    all: &[(&Member, &Progress)],
    status: &RolloutStatus,
) -> (String, String) {
    let of_stage = || all.iter().filter(|(member, _)| member.stage == Some(index));
    let blocked = of_stage().filter_map(|(member, progress)| match progress {
        Progress::Busy => Some(format!("{} (not Ready yet)", member.name)),
        Progress::Taken(other) => Some(format!("{} (in the rollout {other})", member.name)),
        Progress::Soaking { .. } => {
            member.readiness.problem().map(|note| format!("{} ({})", member.name, note.reason))
        }
        _ => None,
    });
    let soaks = of_stage().filter_map(|(_, progress)| match progress {
        Progress::Soaking { until } => Some(whole_seconds(*until)),
        _ => None,
    });
    let is_updating =
        !status.in_progress.is_empty() || status.runtimes.is_some_and(|it| it.updating > 0);
    let (reason, what) = match (&Vec::from_iter(blocked)[..], soaks.max()) {
        ([], Some(until)) if !is_updating => ("Soaking", format!("soaks until {until}")),
        (blocked @ [_, ..], _) if !is_updating => {
            ("Waiting", format!("waits for {}", some_of(blocked)))
        }
        _ => ("Updating", "is being updated".to_owned()),
    };
    (reason.to_owned(), format!("The stage {stage} {what}."))
}

fn some_of(names: &[impl AsRef<str>]) -> String {
    let shown: Vec<_> = names.iter().take(MOST_NAMES).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Writes the conditions for the phase that `status` has.
pub(crate) fn set(status: &mut RolloutStatus, reason: &str, message: &str, now: Timestamp) {
    use ConditionStatus::{False, True};
    use ConditionType::{Ready, Reconciling, Stalled};
    let facts: &[_] = match status.phase {
        Some(Phase::Complete) => &[(Ready, True)],
        Some(Phase::Halted) => &[(Ready, False), (Stalled, True)],
        Some(Phase::Paused | Phase::AwaitingApproval) => &[(Ready, False)],
        Some(Phase::Progressing) | None => &[(Ready, False), (Reconciling, True)],
    };
    let stamp = |&(type_, holds): &(ConditionType, ConditionStatus)| Condition {
        type_: type_.as_str().to_owned(),
        status: holds,
        reason: reason.to_owned(),
        message: sanitize(message, MESSAGE_BYTES),
        observed_generation: status.observed_generation,
        last_transition_time: (status.condition(type_).filter(|earlier| earlier.status == holds))
            .map_or(Time(whole_seconds(now)), |earlier| earlier.last_transition_time.clone()),
    };
    status.conditions = facts.iter().map(stamp).collect();
}

/// Timestamps are stored in whole seconds, and a computed status must equal the stored one.
pub(crate) fn whole_seconds(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}
