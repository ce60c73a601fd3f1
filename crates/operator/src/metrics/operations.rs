//! The service levels: how creates, updates and deletions end, and how long they take.
//!
//! What is counted is an attempt. It ends when it succeeds, when it stalls, or when its Runtime is
//! deleted while something is wrong. A correction or a retry begins the next one.

use prometheus::{HistogramVec, IntCounterVec};
use strum::IntoEnumIterator;
use trellis_api::{ConditionType, Operation, Owner, Runtime, RuntimeStatus, State, Timestamp};

const OPERATIONS: [(Operation, &str); 3] =
    [(Operation::Create, "create"), (Operation::Update, "update"), (Operation::Delete, "delete")];

#[derive(Debug, PartialEq)]
pub(super) struct Ending {
    operation: Operation,
    /// Whose failure ended it. `None` for a success.
    failed_by: Option<Owner>,
    /// Unknown for an attempt that was never seen under way.
    began: Option<Timestamp>,
}

impl Ending {
    /// The attempt that ends with a change of status, if one does.
    pub(super) fn between(before: &RuntimeStatus, after: &RuntimeStatus) -> Option<Self> {
        let owner = |status: &RuntimeStatus| status.diagnoses.first().map(|leading| leading.owner);
        let is_stalled =
            |status: &RuntimeStatus| status.condition(ConditionType::Stalled).is_some();
        let same_request = before.state == after.state
            && before.observed_generation.is_none_or(|it| Some(it) == after.observed_generation);
        let (operation, failed_by) = match (before.state, after.state) {
            (State::Pending | State::Failed, State::Ready) => (before.operation(), None),
            (State::Pending, State::Terminating) => (before.operation(), Some(owner(before)?)),
            (State::Failed, State::Failed) if same_request => return None,
            (State::Terminating, _) if is_stalled(before) => return None,
            // A running cluster that is lost is no failure of an update.
            (State::Ready, State::Failed) if !is_for_new_spec(before, after) => return None,
            (_, State::Failed | State::Terminating) if is_stalled(after) => {
                (after.operation(), Some(owner(after).unwrap_or(Owner::Unknown)))
            }
            _ => return None,
        };
        let began = began(before).filter(|_| before.operation() == operation);
        Some(Self { operation, failed_by, began })
    }

    /// For a Runtime that is gone, as it was last seen.
    pub(super) fn removal_of(runtime: &Runtime) -> Option<Self> {
        let requested = runtime.metadata.deletion_timestamp.as_ref()?.0;
        // After a stall, the attempt is younger than the request.
        let began = runtime.status.as_ref().and_then(began).max(Some(requested));
        Some(Self { operation: Operation::Delete, failed_by: None, began })
    }
}

fn is_for_new_spec(before: &RuntimeStatus, after: &RuntimeStatus) -> bool {
    before.observed_generation.is_some_and(|it| Some(it) != after.observed_generation)
}

/// `Reconciling` goes with each stall, so the time that a person took is left out.
fn began(status: &RuntimeStatus) -> Option<Timestamp> {
    Some(status.condition(ConditionType::Reconciling)?.last_transition_time.0)
}

pub(super) struct Operations {
    counts: IntCounterVec,
    durations: HistogramVec,
}

impl Operations {
    pub(super) fn new(counts: IntCounterVec, durations: HistogramVec) -> Self {
        // `increase` misses the first count of a series that did not exist before it.
        for (_, operation) in OPERATIONS {
            for failed_by in Owner::iter().map(Some).chain([None]) {
                counts.with_label_values(&labels(operation, failed_by));
            }
            durations.with_label_values(&labels(operation, None));
        }
        Self { counts, durations }
    }

    pub(super) fn record(&self, Ending { operation, failed_by, began }: Ending, at: Timestamp) {
        let Some((_, operation)) = OPERATIONS.into_iter().find(|(it, _)| *it == operation) else {
            return;
        };
        let labels = labels(operation, failed_by);
        self.counts.with_label_values(&labels).inc();
        if let Some(began) = began {
            let seconds = at.duration_since(began).as_secs_f64().max(0.0);
            self.durations.with_label_values(&labels).observe(seconds);
        }
    }
}

fn labels(operation: &'static str, failed_by: Option<Owner>) -> [&'static str; 3] {
    match failed_by {
        Some(owner) => [operation, "failed", owner.into()],
        None => [operation, "succeeded", "None"],
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// From words: a state, then any of `stalled`, `provisioned`, `new` (a later spec) and an owner.
    fn status(words: &str) -> RuntimeStatus {
        let has = |word| words.split(' ').any(|found| found == word);
        let diagnosis = |owner: Owner| json!({"cause": "DiskFull", "rule": "", "owner": owner, "retry": "Unknown", "summary": ""});
        let owners = Owner::iter().filter(|owner| has(<&str>::from(*owner)));
        let type_ = if has("stalled") { "Stalled" } else { "Reconciling" };
        let status = json!({
            "state": words.split(' ').next(),
            "observedGeneration": 1 + i64::from(has("new")),
            "provisioningCompleted": has("provisioned"),
            "diagnoses": owners.map(diagnosis).collect::<Vec<_>>(),
            "conditions": [{"type": type_, "status": "True", "reason": "Waiting", "message": "",
                "lastTransitionTime": Timestamp::UNIX_EPOCH}],
        });
        serde_json::from_value(status).unwrap()
    }

    #[test]
    fn each_attempt_ends_once_and_a_failure_is_its_owners() {
        use Operation::*;
        let cases = [
            ("Pending", "Ready provisioned", Some((Create, None))),
            ("Pending provisioned", "Ready provisioned", Some((Update, None))),
            ("Pending", "Failed stalled User", Some((Create, Some(Owner::User)))),
            ("Pending", "Pending Cloud", None),
            ("Failed stalled User", "Failed stalled Cloud", None),
            ("Failed stalled User", "Failed stalled new User", Some((Create, Some(Owner::User)))),
            ("Pending Gardener", "Terminating", Some((Create, Some(Owner::Gardener)))),
            ("Pending", "Terminating", None),
            ("Failed stalled User", "Terminating", None),
            ("Terminating", "Terminating stalled Account", Some((Delete, Some(Owner::Account)))),
            ("Terminating stalled Account", "Terminating stalled Account", None),
            ("Ready provisioned", "Ready provisioned stalled Account", None),
            ("Ready provisioned", "Failed provisioned stalled Platform", None),
            (
                "Ready provisioned",
                "Failed provisioned stalled new User",
                Some((Update, Some(Owner::User))),
            ),
        ];
        for (before, after, expected) in cases {
            let ending = Ending::between(&status(before), &status(after));
            assert_eq!(
                ending.map(|it| (it.operation, it.failed_by)),
                expected,
                "{before} → {after}"
            );
        }
    }

    #[test]
    fn the_time_that_a_stall_lasted_is_no_part_of_a_duration() {
        let began = |before| Ending::between(&status(before), &status("Ready")).unwrap().began;
        assert_eq!(began("Pending"), Some(Timestamp::UNIX_EPOCH));
        assert_eq!(began("Failed stalled User"), None);
    }
}
