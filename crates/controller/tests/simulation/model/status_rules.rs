//! What kstatus, Flux, `kubectl wait` and the broker rely on in any status.

use trellis_api::ConditionStatus::{False, True};
use trellis_api::ConditionType::{Healthy, Ready, Reconciling, Stalled};
use trellis_api::{
    Cause, Condition, ConditionType, Milestone, Retry, Runtime, RuntimeStatus, State,
};

/// The first rule that `status` breaks, if it is written over `runtime`'s.
pub(super) fn check(runtime: &Runtime, status: &RuntimeStatus) -> Option<&'static str> {
    let (generation, before) = (runtime.metadata.generation, runtime.status.as_ref());
    let of = |type_| status.condition(type_).map(|found| found.status);
    let every = |rule: &dyn Fn(&Condition) -> bool| status.conditions.iter().all(rule);
    let types: Vec<Option<ConditionType>> =
        status.conditions.iter().map(|found| found.type_.parse().ok()).collect();
    let keeps_time = |new: &Condition| {
        let mut earlier = before.iter().flat_map(|before| &before.conditions);
        earlier
            .find(|old| old.type_ == new.type_ && old.status == new.status)
            .is_none_or(|old| old.last_transition_time == new.last_transition_time)
    };
    let is_cause = |reason: &str| reason.parse::<Cause>().is_ok();
    let ready = status.condition(Ready);

    let rules = [
        (
            "the status names the generation that was judged",
            status.observed_generation == generation,
        ),
        ("so does every condition", every(&|it| it.observed_generation == generation)),
        (
            "conditions are known, unique and in order",
            types.iter().all(Option::is_some) && types.is_sorted_by(|a, b| a < b),
        ),
        (
            "reasons come from the closed sets",
            every(&|it| is_cause(&it.reason) || it.reason.parse::<Milestone>().is_ok()),
        ),
        ("messages are bounded", every(&|it| it.message.len() <= 4096)),
        (
            "times are whole seconds",
            every(&|it| it.last_transition_time.0.subsec_nanosecond() == 0),
        ),
        ("a transition time moves only when the status flips", every(&keeps_time)),
        (
            "Ready is always present, and true exactly when the state is Ready, Healthy is not False and nothing is Stalled",
            ready.is_some_and(|ready| {
                (ready.status == True)
                    == (status.state == State::Ready
                        && of(Healthy) != Some(False)
                        && of(Stalled).is_none())
            }),
        ),
        (
            "Reconciling and Stalled are present only while true, and never together or beside Ready",
            matches!(
                (of(Reconciling), of(Stalled), of(Ready)),
                (None, None, _) | (Some(True), None, Some(False)) | (None, Some(True), Some(False))
            ),
        ),
        (
            "a running cluster is Stalled only by a diagnosis that needs action",
            status.state != State::Ready
                || of(Stalled).is_none()
                || status.diagnoses.first().is_some_and(|it| it.retry == Retry::NeedsAction),
        ),
        ("Pending is Reconciling", status.state != State::Pending || of(Reconciling).is_some()),
        (
            "Failed is Stalled, and says why",
            status.state != State::Failed || of(Stalled).is_some() && !status.diagnoses.is_empty(),
        ),
        (
            "Terminating holds exactly during deletion",
            (status.state == State::Terminating) == runtime.metadata.deletion_timestamp.is_some(),
        ),
        (
            "a false Ready gives the leading cause",
            status.diagnoses.first().zip(ready).is_none_or(|(leading, ready)| {
                ready.status == True || ready.reason == leading.cause.as_str()
            }),
        ),
        ("there are at most five diagnoses", status.diagnoses.len() <= 5),
        (
            "provisioningCompleted is never cleared",
            status.provisioning_completed || !before.is_some_and(|it| it.provisioning_completed),
        ),
    ];
    rules.into_iter().find(|(_, holds)| !holds).map(|(rule, _)| rule)
}
