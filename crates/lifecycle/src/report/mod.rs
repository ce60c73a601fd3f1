//! From a verdict to the status that says it.
//!
//! Each part states its facts, and this file puts them together, bounds all
//! outside text, and decides whether the result is worth a write.

mod conditions;
mod health;
mod meaning;
mod notices;
mod steps;
mod tasks;

use trellis_api::gardener::{LastError, LastOperation, OperationType, Shoot};
use trellis_api::{
    ConditionType, Diagnosis, RuntimeStatus, ShootReference, SignedDuration, State, Timestamp, keys,
};
use trellis_diagnose::{rank, sanitize};

use self::meaning::Difference;
pub use self::notices::{EventRecord, deletion_event, status_events};
use crate::pace::{after, earliest};
use crate::verdict::Progress;
use crate::{Observation, Stage, Verdict, marks};

const MAX_DIAGNOSES: usize = 5;
const MAX_ERRORS: usize = 5;
/// Far below the API's limits: one value that is too long would fail the whole write.
const TEXT_BYTES: usize = 1024;
const NAME_BYTES: usize = 256;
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
    let steps = steps::judge(observed, verdict, stored);
    let health = health::judge(observed, verdict, stored);
    let diagnoses = verdict
        .diagnoses
        .iter()
        .chain(&verdict.secondary_diagnoses)
        .chain(&health.diagnoses)
        .cloned()
        .chain(steps.overdue);
    let diagnoses = lead(verdict, diagnoses.collect(), &observed.policy.docs_base_url);

    let mut status = stored.clone();
    status.state = state;
    status.observed_generation = Some(observed.generation());
    status.provisioning_completed |= state == State::Ready;
    status.conditions = conditions::judge(observed, verdict, state, &diagnoses, health.facts);
    status.diagnoses = diagnoses;
    status.steps = steps.list;
    status.progress = progress(verdict);
    // Without a Shoot in sight, the last word on it stays: it is the proof that there was one.
    if let Some(shoot) = verdict.shoot {
        mirror(shoot, &mut status);
    }

    let next_progress = observed.state.reported_at.map(|time| after(time, PROGRESS_INTERVAL));
    match meaning::compare(stored, &status) {
        Difference::None => StatusUpdate { status: None, requeue_at: steps.requeue_at },
        Difference::Progress if next_progress.is_some_and(|time| observed.now() < time) => {
            StatusUpdate { status: None, requeue_at: earliest(steps.requeue_at, next_progress) }
        }
        Difference::Progress | Difference::Meaning => {
            StatusUpdate { status: Some(status), requeue_at: steps.requeue_at }
        }
    }
}

/// Whether the stored status was written by Trellis, and not by KIM or the CRD's default.
pub(crate) fn is_ours(observed: &Observation) -> bool {
    observed.stored().is_some_and(|status| status.condition(ConditionType::Ready).is_some())
}

/// The diagnoses to show. What stops a Runtime goes first, whatever else ails its cluster.
fn lead(verdict: &Verdict, mut diagnoses: Vec<Diagnosis>, docs_base_url: &str) -> Vec<Diagnosis> {
    let blocking = match (verdict.progress, verdict.stage) {
        (Progress::Stalled, Stage::Rollout) => 1,
        (Progress::Stalled, _) => verdict.diagnoses.len(),
        _ => 0,
    };
    let rest = rank(diagnoses.split_off(blocking.min(diagnoses.len())));
    diagnoses.extend(rest);
    diagnoses.truncate(MAX_DIAGNOSES);
    for diagnosis in &mut diagnoses {
        for text in [&mut diagnosis.summary, &mut diagnosis.evidence, &mut diagnosis.remedy] {
            *text = sanitize(text, TEXT_BYTES);
        }
        diagnosis.field = diagnosis.field.as_deref().map(|field| sanitize(field, NAME_BYTES));
        diagnosis.docs = match docs_base_url.trim_end_matches('/') {
            "" => diagnosis.cause.docs(),
            base => format!("{base}/{}", diagnosis.cause.docs()),
        };
    }
    diagnoses
}

fn progress(verdict: &Verdict) -> Option<i32> {
    let last = verdict.shoot.and_then(Shoot::current_operation);
    let percent = |last: Option<&LastOperation>| last.map_or(0, |last| last.progress.clamp(0, 99));
    match verdict.stage {
        _ if verdict.progress == Progress::Ready => Some(100),
        Stage::Submission => None,
        Stage::Rollout if verdict.progress == Progress::Paused => Some(0),
        Stage::Rollout => Some(percent(last)),
        Stage::Deletion => Some(percent(last.filter(|last| last.kind() == OperationType::Delete))),
        _ => Some(99),
    }
}

fn mirror(shoot: &Shoot, status: &mut RuntimeStatus) {
    let name = |text: &str| sanitize(text, NAME_BYTES);
    status.shoot = Some(ShootReference {
        name: shoot.metadata.name.clone(),
        uid: shoot.metadata.uid.clone(),
        seed: shoot.spec.seed_name.as_deref().map(name),
        origin: marks::origin(shoot),
    });
    status.last_handled_retry = shoot.annotation(keys::shoot::HANDLED_RETRY).map(name);
    // The schema requires the time.
    let last = shoot.status.last_operation.as_ref().filter(|last| last.last_update_time.is_some());
    status.shoot_last_operation = last.map(|last| LastOperation {
        type_: name(&last.type_),
        state: name(&last.state),
        description: sanitize(&last.description, TEXT_BYTES),
        progress: last.progress,
        last_update_time: last.last_update_time.clone(),
    });
    let errors = shoot.status.last_errors.iter().take(MAX_ERRORS).map(|error| LastError {
        description: sanitize(&error.description, 2 * TEXT_BYTES),
        task_id: error.task_id.as_deref().map(name),
        codes: error.codes.iter().take(16).map(|code| name(code)).collect(),
        last_update_time: error.last_update_time.clone(),
    });
    status.shoot_last_errors = errors.collect();
}
