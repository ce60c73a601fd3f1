//! `status.steps`, and the diagnosis of a step that stands still.
//! The clock is the stored `since`, so it survives a restart.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use trellis_api::{
    Cause, Diagnosis, Milestone, Owner, RuntimeStatus, SignedDuration, Step, StepName, StepState,
    Timestamp, keys,
};

use crate::model::facts::ClusterFacts;
use crate::model::timing::{after, whole_seconds};
use crate::model::{Observation, Progress, Stage, Verdict};

const DELETION_BUDGET: SignedDuration = SignedDuration::from_hours(1);

pub(super) struct Steps {
    pub(super) list: Vec<Step>,
    pub(super) overdue: Option<Diagnosis>,
    /// When the step under way runs out of its budget.
    pub(super) requeue_at: Option<Timestamp>,
}

pub(super) fn build(
    observed: &Observation,
    verdict: &Verdict,
    cluster: Option<&ClusterFacts>,
    stored: &RuntimeStatus,
) -> Steps {
    if verdict.stage == Stage::Deletion {
        let began = observed.runtime.metadata.deletion_timestamp.as_ref().map(|time| time.0);
        // Time that was spent protected or queued does not count.
        let policy = observed.policy;
        let may_be_held = observed.annotation(keys::runtime::DELETION_POLICY).is_some()
            || policy.max_deletions_per_hour > 0
            || !policy.protect_purposes.is_empty();
        let began =
            if may_be_held { cluster.and_then(|cluster| cluster.deleted_at) } else { began };
        let clock = began.map(|began| Clock {
            what: "The deletion has been under way".to_owned(),
            began,
            budget: DELETION_BUDGET,
            owner: Owner::Gardener,
        });
        return check_budget(observed, verdict, stored.steps.clone(), clock);
    }

    // A new generation starts every step afresh.
    let earlier = if observed.current_state().is_some() { &stored.steps[..] } else { &[] };

    let current = match (verdict.stage, cluster) {
        (Stage::Rollout, Some(cluster)) => Some(cluster.step),
        // While the Shoot is unknown, the step stays.
        (Stage::Submission, None)
            if verdict.progress == Progress::Trying && verdict.milestone == Milestone::Waiting =>
        {
            Some(observed.step_under_way().unwrap_or(StepName::Validation))
        }
        (Stage::Submission | Stage::Rollout, _) => Some(StepName::Validation),
        (Stage::Kubeconfig, _) => Some(StepName::Access),
        (Stage::Done | Stage::Deletion, _) => None,
        _ => Some(StepName::SetUp),
    };
    let current_state = match verdict.progress {
        Progress::Stalled => StepState::Failed,
        Progress::Paused => StepState::Waiting,
        _ if verdict.milestone == Milestone::Hibernated => StepState::Waiting,
        _ => StepState::Running,
    };

    // Each retry runs up to the same failure again, which is no progress.
    let sound = cluster.is_some_and(|cluster| !cluster.has_errors);
    let moved = sound && percent(verdict, cluster) > stored.progress
        || cluster.is_some_and(|cluster| cluster.machines_moved);
    let list: Vec<_> = StepName::all()
        .map(|name| {
            let state = match current {
                Some(current) if name == current => current_state,
                Some(current) if name > current => StepState::Waiting,
                _ => StepState::Done,
            };
            let unchanged = earlier.iter().find(|step| step.name == name && step.state == state);
            let now = || (state != StepState::Waiting).then(|| Time(whole_seconds(observed.now())));
            let running = unchanged.filter(|_| state == StepState::Running);
            let moved_at =
                running.and_then(|step| if moved { now() } else { step.moved_at.clone() });
            Step {
                name,
                state,
                since: unchanged.map_or_else(now, |step| step.since.clone()),
                moved_at,
            }
        })
        .collect();

    let clock = list.iter().find(|step| step.state == StepState::Running).and_then(|step| {
        let gardeners = (StepName::Scheduling..=StepName::SystemComponents).contains(&step.name);
        Some(Clock {
            what: format!("The step {} has stood still", step.name),
            began: step.moved_at.as_ref().or(step.since.as_ref())?.0,
            budget: observed.policy.budget(step.name),
            owner: if gardeners { Owner::Gardener } else { Owner::Platform },
        })
    });
    check_budget(observed, verdict, list, clock)
}

/// `status.progress`.
pub(super) fn percent(verdict: &Verdict, cluster: Option<&ClusterFacts>) -> Option<i32> {
    let percent = |cluster: Option<&ClusterFacts>| cluster.map_or(0, |cluster| cluster.percent);
    match verdict.stage {
        _ if verdict.progress == Progress::Ready => Some(100),
        Stage::Submission => None,
        Stage::Rollout if verdict.progress == Progress::Paused => Some(0),
        Stage::Rollout => Some(percent(cluster)),
        Stage::Deletion => Some(percent(cluster.filter(|cluster| cluster.deleting))),
        _ => Some(99),
    }
}

struct Clock {
    what: String,
    began: Timestamp,
    budget: SignedDuration,
    owner: Owner,
}

fn check_budget(
    observed: &Observation,
    verdict: &Verdict,
    list: Vec<Step>,
    clock: Option<Clock>,
) -> Steps {
    // An outage explains why nothing is seen to move.
    let Some(Clock { what, began, budget, owner }) = clock.filter(|_| observed.outage.is_none())
    else {
        return Steps { list, overdue: None, requeue_at: None };
    };
    let due = after(began, budget);
    if observed.now() < due {
        return Steps { list, overdue: None, requeue_at: Some(due) };
    }
    let summary = format!("{what} since {began}, past its budget of {budget:#}.");
    let overdue = Diagnosis::new(Cause::NoProgress, "step-budget", summary)
        .retried_for(owner)
        .with_evidence(&verdict.message)
        .with_remedy("The cause lies deeper. Look at the task in the evidence, and at the Shoot's conditions and events.");
    Steps { list, overdue: Some(overdue), requeue_at: None }
}
