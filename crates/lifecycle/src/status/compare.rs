//! Whether two statuses say the same.

use trellis_api::{Cause, ConditionStatus, ConditionType, RuntimeStatus};
use trellis_diagnose::error_fingerprint;

pub(super) enum Difference {
    None,
    /// The same things are under way, and have only moved on.
    Progress,
    Meaning,
}

pub(super) fn compare(
    stored: &RuntimeStatus,
    new: &RuntimeStatus,
    crd_is_outdated: bool,
) -> Difference {
    if stored == new {
        return Difference::None;
    }
    // Our CRD defaults this field, so its absence means that KIM's CRD prunes what we add.
    let pruned = stored.observed_generation.is_none();
    let (mut stored, mut new) = (normalized(stored, pruned), normalized(new, pruned));
    if pruned || crd_is_outdated {
        (new.deletion_policy, new.versions) = (stored.deletion_policy, stored.versions.clone());
    }
    if stored == new {
        return Difference::None;
    }
    clear_progress(&mut stored);
    clear_progress(&mut new);
    if stored == new { Difference::Progress } else { Difference::Meaning }
}

/// The status without what differs between two reports of the same failure.
fn normalized(status: &RuntimeStatus, pruned: bool) -> RuntimeStatus {
    let mut status = status.clone();
    if pruned {
        (status.observed_generation, status.progress) = (None, None);
        (status.shoot, status.last_handled_retry) = (None, None);
        (status.diagnoses, status.steps) = (Vec::new(), Vec::new());
    }
    for condition in &mut status.conditions {
        condition.message = error_fingerprint(&condition.message);
    }
    for diagnosis in &mut status.diagnoses {
        diagnosis.summary = error_fingerprint(&diagnosis.summary);
        // A flaky connection fails in a new way each time, and a stuck step may shuffle its tasks.
        let volatile = matches!(diagnosis.cause, Cause::GardenerUnreachable | Cause::NoProgress);
        diagnosis.evidence =
            if volatile { String::new() } else { error_fingerprint(&diagnosis.evidence) };
    }
    for error in &mut status.shoot_last_errors {
        (error.description, error.last_update_time) = (error_fingerprint(&error.description), None);
    }
    if let Some(last) = &mut status.shoot_last_operation {
        (last.description, last.last_update_time) = (error_fingerprint(&last.description), None);
    }
    status
}

fn clear_progress(status: &mut RuntimeStatus) {
    status.progress = None;
    status.steps.iter_mut().for_each(|step| step.moved_at = None);
    if let Some(last) = &mut status.shoot_last_operation {
        last.progress = 0;
        last.description.clear();
        // A Shoot that is retried swings between these two.
        if last.state == "Error" {
            "Processing".clone_into(&mut last.state);
        }
    }
    let under_way =
        status.condition(ConditionType::Reconciling).is_some() && status.diagnoses.is_empty();
    for condition in &mut status.conditions {
        let health = ConditionType::APIServerAvailable..=ConditionType::Healthy;
        let is_health =
            condition.type_.parse::<ConditionType>().is_ok_and(|it| health.contains(&it));
        // What is under way is named in messages, which change with every task.
        let failing = condition.reason.parse::<Cause>().is_ok();
        if !failing && (!is_health || condition.status == ConditionStatus::Unknown)
            || is_health && under_way
        {
            condition.message.clear();
        }
    }
}
