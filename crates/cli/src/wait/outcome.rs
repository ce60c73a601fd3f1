//! Whether a Runtime has reached the goal of a wait, or cannot.

use serde::Serialize;
use trellis_api::{Cause, ConditionType, Runtime, State, keys};
use trellis_view::status::{is_current, is_stalled, is_true};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Goal {
    Ready,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) enum Outcome {
    Waiting,
    Ready,
    Deleted,
    Stalled,
    /// Deleted, or being so, while it was to become ready.
    Lost,
    TimedOut,
}

pub(super) struct Awaited {
    pub(super) runtime: Runtime,
    pub(super) gone: bool,
}

impl Awaited {
    /// `in_grace`: the operator may not have seen a `retry` or an `adopt` yet.
    pub(super) fn outcome(&self, goal: Goal, in_grace: bool) -> Outcome {
        let runtime = &self.runtime;
        let deleting = runtime.metadata.deletion_timestamp.is_some();
        let status = match (goal, &runtime.status) {
            (Goal::Delete, _) if self.gone => return Outcome::Deleted,
            (Goal::Ready, _) if self.gone || deleting => return Outcome::Lost,
            // What stalled its creation says nothing about its deletion.
            (Goal::Delete, Some(status)) if status.state == State::Terminating => status,
            (Goal::Ready, Some(status)) if is_current(runtime) => status,
            _ => return Outcome::Waiting,
        };
        if is_stalled(status) {
            let retried = runtime.annotation(keys::runtime::RETRY);
            let consented = runtime.annotation(keys::runtime::ADOPT_SHOOT) == Some("true");
            let unhandled = (retried.is_some() && retried != status.last_handled_retry.as_deref())
                || (consented
                    && status.diagnoses.iter().any(|d| d.cause == Cause::AdoptionNeedsConsent));
            return if in_grace && unhandled { Outcome::Waiting } else { Outcome::Stalled };
        }
        // KIM writes no Ready condition.
        let healthy = status.condition(ConditionType::Ready).is_none()
            || is_true(status, ConditionType::Ready);
        if status.state == State::Ready && healthy { Outcome::Ready } else { Outcome::Waiting }
    }
}
