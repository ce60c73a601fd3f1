//! From a verdict to a status.
//!
//! `gardener` turns a Shoot into neutral `ClusterFacts`, which are all that `steps`, `health`,
//! `versions` and `conditions` read. This file combines their results, bounds all outside text, and
//! decides whether the status needs a write.

mod compare;
mod conditions;
mod events;
mod fact;
mod gardener;
mod health;
mod profile;
mod registry_cache;
mod steps;
mod tasks;
mod versions;

use trellis_api::{
    Cause, DeletionPolicy, Diagnosis, RuntimeStatus, SignedDuration, State, Timestamp,
};
use trellis_diagnose::{rank, sanitize};

use self::compare::Difference;
pub use self::events::{EventRecord, deletion_event, status_events};
use self::fact::{NAME_BYTES, TEXT_BYTES};
pub use self::tasks::current_step as shoot_step;
use crate::model::timing::{after, earliest};
use crate::model::{Observation, Progress, Stage, Verdict, deletion};

const MAX_DIAGNOSES: usize = 5;
/// Progress within a step is written no more often than this.
const PROGRESS_INTERVAL: SignedDuration = SignedDuration::from_secs(30);

#[derive(Debug)]
pub struct StatusUpdate {
    /// `None` when the stored status means the same.
    pub status: Option<RuntimeStatus>,
    /// When time alone changes the status.
    pub requeue_at: Option<Timestamp>,
}

pub fn status_update(observed: &Observation, verdict: &Verdict) -> StatusUpdate {
    let blank = RuntimeStatus::default();
    let stored = observed.stored().unwrap_or(&blank);
    let state = match (verdict.stage, verdict.progress) {
        (Stage::Deletion, _) => State::Terminating,
        (_, Progress::Ready) => State::Ready,
        (_, Progress::Stalled) => State::Failed,
        (_, Progress::Trying | Progress::Working | Progress::Paused) => State::Pending,
    };
    let shoot = verdict.shoot.map(|shoot| observed.unmasked(shoot));
    let cluster = shoot.as_deref().map(|shoot| gardener::facts(observed, shoot));
    let cluster = cluster.as_ref();
    let steps = steps::build(observed, verdict, cluster, stored);
    let health = health::build(observed, verdict, cluster, stored);
    let versions = versions::build(observed, cluster, stored);
    let diagnoses = verdict
        .diagnoses
        .iter()
        .chain(&verdict.secondary_diagnoses)
        .chain(&health.diagnoses)
        .cloned()
        .chain(steps.overdue);
    let mut diagnoses: Vec<_> = diagnoses.collect();
    // A cache's fault must not pass for the reason of anything else that is wrong or under way.
    if diagnoses.is_empty() && state == State::Ready {
        diagnoses.extend(registry_cache::fault(observed).cloned());
    }
    let diagnoses = select(verdict, diagnoses, &observed.policy.docs_base_url);

    let mut status = stored.clone();
    status.state = state;
    status.observed_generation = Some(observed.generation());
    status.provisioning_completed |= state == State::Ready;
    let caches = Vec::from_iter(registry_cache::condition(observed, verdict));
    let facts = [caches, health.facts, versions.facts].concat();
    status.conditions = conditions::build(observed, verdict, cluster, state, &diagnoses, facts);
    status.versions = versions.list;
    status.deletion_policy =
        Some(deletion_policy(observed, verdict, status.provisioning_completed));
    status.diagnoses = diagnoses;
    status.steps = steps.list;
    status.progress = steps::percent(verdict, cluster);
    // Without a Shoot the mirrored fields stay, as they prove that there was one.
    if let Some(shoot) = verdict.shoot {
        gardener::mirror(shoot, &mut status);
    }

    let next_progress = observed.state.status_written_at.map(|time| after(time, PROGRESS_INTERVAL));
    let lapse = observed.kubeconfig_expiry().map(|(_, reported_from)| reported_from);
    let requeue_at = earliest(steps.requeue_at, lapse.filter(|from| observed.now() < *from));
    let requeue_at = earliest(requeue_at, versions.requeue_at);
    match compare::compare(stored, &status, observed.crd_is_outdated) {
        Difference::None => StatusUpdate { status: None, requeue_at },
        Difference::Progress if next_progress.is_some_and(|time| observed.now() < time) => {
            StatusUpdate { status: None, requeue_at: earliest(requeue_at, next_progress) }
        }
        Difference::Progress | Difference::Meaning => {
            StatusUpdate { status: Some(status), requeue_at }
        }
    }
}

/// What a deletion would do now. One that leaves the Shoot running shows as `Orphan`.
fn deletion_policy(observed: &Observation, verdict: &Verdict, was_ready: bool) -> DeletionPolicy {
    let not_ours = verdict.stage == Stage::Submission
        && verdict.diagnoses.iter().any(|found| {
            matches!(found.cause, Cause::ShootOwnedByOther | Cause::AdoptionNeedsConsent)
        });
    let without_consent = |shoot| {
        deletion::adopted_without_consent(observed, shoot)
            || deletion::restored_without_consent(observed, shoot)
    };
    let shoot = observed.shoot.present().and_then(Result::ok);
    match deletion::requested(observed, was_ready) {
        DeletionPolicy::Delete
            if not_ours && shoot.is_some() || shoot.is_some_and(without_consent) =>
        {
            DeletionPolicy::Orphan
        }
        requested => requested,
    }
}

/// The diagnoses to show. What blocks the Runtime goes before its cluster's other problems.
fn select(verdict: &Verdict, mut diagnoses: Vec<Diagnosis>, docs_base_url: &str) -> Vec<Diagnosis> {
    let blocking = match (verdict.progress, verdict.stage) {
        (Progress::Stalled, Stage::Rollout) => 1,
        (Progress::Stalled, _) => verdict.diagnoses.len(),
        _ => usize::from(verdict.stalls),
    };
    let mut rest = rank(diagnoses.split_off(blocking.min(diagnoses.len())));
    rest.retain(|other| !diagnoses.contains(other));
    diagnoses.extend(rest);
    diagnoses.truncate(MAX_DIAGNOSES);
    for diagnosis in &mut diagnoses {
        for text in [&mut diagnosis.summary, &mut diagnosis.evidence, &mut diagnosis.remedy] {
            *text = sanitize(text, TEXT_BYTES);
        }
        diagnosis.field = diagnosis.field.as_deref().map(|field| sanitize(field, NAME_BYTES));
        // A user's rule may name a runbook of its own.
        if diagnosis.docs.starts_with("http://") || diagnosis.docs.starts_with("https://") {
            continue;
        }
        diagnosis.docs = match docs_base_url.trim_end_matches('/') {
            "" => diagnosis.cause.docs(),
            base => format!("{base}/{}", diagnosis.cause.docs()),
        };
    }
    diagnoses
}
