//! Whether a Runtime can take a change now, going by its status.

use serde::{Deserialize, Serialize};
use trellis_api::gardener::OperationState;
use trellis_api::{
    Cause, ConditionStatus, ConditionType, Diagnosis, Runtime, RuntimeStatus, State, keys,
};
use trellis_diagnose::sanitize;

const MESSAGE_BYTES: usize = 400;

/// Why a Runtime has failed or is skipped.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Note {
    pub reason: String,
    pub message: String,
}

impl Note {
    pub(crate) fn new(reason: &str, message: &str) -> Self {
        Self { reason: reason.to_owned(), message: sanitize(message, MESSAGE_BYTES) }
    }

    /// Without the diagnosis's field: a rollout's change is not in the Runtime.
    pub fn of(diagnosis: &Diagnosis) -> Self {
        let message = format!("{} {}", diagnosis.summary, diagnosis.remedy);
        Self::new(diagnosis.cause.as_str(), message.trim_end())
    }

    /// With Gardener's own words, which the Runtime's status will not show.
    pub fn of_refusal(diagnosis: &Diagnosis) -> Self {
        let message = format!("{} {}", diagnosis.summary, diagnosis.evidence);
        Self::new(diagnosis.cause.as_str(), message.trim_end())
    }

    pub fn ineligible(message: &str) -> Self {
        Self::new("NotEligible", message)
    }

    /// Its reason may become a condition's, and anyone who edits a Runtime can write one.
    pub(crate) fn checked(&self) -> Self {
        let cause = self.reason.parse().unwrap_or(Cause::Unclassified);
        Self::new(cause.as_str(), &self.message)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Readiness {
    Ready,
    /// It is being created or updated, or its status is out of date.
    Busy,
    /// Gardener is out of reach, which says nothing about this cluster.
    Unobservable(Note),
    /// Something is wrong, and is being retried.
    Retrying(Note),
    /// It is stalled or unhealthy.
    Failing(Note),
    Suspended,
    Hibernated,
    Deleting,
}

impl Readiness {
    pub fn of(runtime: &Runtime) -> Self {
        let unseen = RuntimeStatus::default();
        let status = runtime.status.as_ref().unwrap_or(&unseen);
        let ready = status.condition(ConditionType::Ready);
        let is_current =
            ready.is_some_and(|ready| ready.observed_generation == runtime.metadata.generation);
        let leading = status.diagnoses.first();
        let note = || match (leading, ready) {
            (None, Some(ready)) => {
                Note { reason: ready.reason.clone(), message: ready.message.clone() }.checked()
            }
            _ => leading.map_or_else(|| Note::new("Unclassified", ""), Note::of),
        };
        let in_outage = leading.is_some_and(|leading| {
            matches!(leading.cause, Cause::GardenerUnreachable | Cause::GardenerAccessDenied)
        });
        let is_failing = status.condition(ConditionType::Stalled).is_some()
            || status.state == State::Ready
                && ready.is_some_and(|ready| ready.status == ConditionStatus::False);
        let is_retrying = match status.state {
            State::Ready => status.shoot_last_operation.as_ref().is_some_and(|last| {
                matches!(last.outcome(), OperationState::Error | OperationState::Failed)
            }),
            _ => leading.is_some(),
        };

        match status.state {
            _ if runtime.metadata.deletion_timestamp.is_some() => Self::Deleting,
            _ if in_outage => Self::Unobservable(note()),
            _ if is_current && is_failing => Self::Failing(note()),
            _ if runtime.annotation(keys::runtime::SUSPEND) == Some("true") => Self::Suspended,
            _ if !is_current => Self::Busy,
            _ if status.is_hibernated() => Self::Hibernated,
            _ if is_retrying => Self::Retrying(note()),
            State::Ready => Self::Ready,
            _ => Self::Busy,
        }
    }

    /// Whether a change that has not reached the Shoot yet must be left undone.
    pub fn rules_out_change(&self) -> bool {
        matches!(self, Self::Failing(_) | Self::Suspended | Self::Hibernated | Self::Deleting)
    }

    /// Why a rollout passes over a Runtime that it has not started on.
    pub(crate) fn reason_to_skip(&self) -> Option<Note> {
        Some(match self {
            Self::Ready | Self::Busy | Self::Unobservable(_) => return None,
            Self::Retrying(note) | Self::Failing(note) => {
                Note::new("InTrouble", &format!("{}: {}", note.reason, note.message))
            }
            Self::Suspended => Note::new("Suspended", "Its updates are suspended."),
            Self::Hibernated => Note::new("Hibernated", "Its cluster is hibernated."),
            Self::Deleting => Note::new("Deleting", "It is being deleted."),
        })
    }

    pub(crate) fn problem(&self) -> Option<&Note> {
        match self {
            Self::Unobservable(note) | Self::Retrying(note) | Self::Failing(note) => Some(note),
            _ => None,
        }
    }
}

pub fn is_healthy(runtime: &Runtime) -> bool {
    let healthy = runtime.status.as_ref().and_then(|it| it.condition(ConditionType::Healthy));
    healthy.is_some_and(|healthy| healthy.status == ConditionStatus::True)
}
