//! What several views read from a Runtime's status.

use trellis_api::{
    Cause, Condition, ConditionStatus, ConditionType, DeletionPolicy, Diagnosis, Runtime,
    RuntimeStatus, State, Step, StepState,
};

/// Whether the operator has observed the latest spec. A status from KIM has no generation, and counts as current.
pub fn is_current(runtime: &Runtime) -> bool {
    let Some(status) = &runtime.status else { return false };
    status.observed_generation.is_none_or(|seen| seen >= runtime.metadata.generation.unwrap_or(0))
}

pub fn is_true(status: &RuntimeStatus, kind: ConditionType) -> bool {
    status.condition(kind).is_some_and(|condition| condition.status == ConditionStatus::True)
}

pub fn is_false(status: &RuntimeStatus, kind: ConditionType) -> bool {
    status.condition(kind).is_some_and(|condition| condition.status == ConditionStatus::False)
}

/// Whether someone must act. A running cluster stalls without leaving `Ready`, and KIM writes no
/// `Stalled`.
pub fn is_stalled(status: &RuntimeStatus) -> bool {
    is_true(status, ConditionType::Stalled) || status.state == State::Failed
}

/// The conditions that say that upkeep is due. None of them holds `Ready` back.
pub fn upkeep(status: &RuntimeStatus) -> impl Iterator<Item = &Condition> {
    let due = [
        (ConditionType::VersionsSupported, ConditionStatus::False),
        (ConditionType::ManualUpdatePending, ConditionStatus::True),
    ];
    due.into_iter().filter_map(|(kind, when)| status.condition(kind).filter(|it| it.status == when))
}

/// Whether the operator has gone ahead with deleting the Runtime's cluster.
pub fn is_cluster_being_deleted(runtime: &Runtime) -> bool {
    runtime.status.as_ref().is_some_and(|status| {
        status.state == State::Terminating
            && status.deletion_policy.is_none_or(|policy| policy == DeletionPolicy::Delete)
            && status.conditions.iter().all(|it| it.reason != Cause::DeletionQueued.as_str())
    })
}

/// The step that has failed, or else the one that is running.
pub fn current_step(status: &RuntimeStatus) -> Option<&Step> {
    let first = |state| status.steps.iter().find(|step| step.state == state);
    first(StepState::Failed).or_else(|| first(StepState::Running))
}

/// What is under way: the message of `Reconciling`.
pub fn activity(status: &RuntimeStatus) -> Option<&str> {
    let reconciling = status.condition(ConditionType::Reconciling)?;
    Some(reconciling.message.as_str()).filter(|message| !message.is_empty())
}

/// The status's diagnoses. One that KIM wrote has none, so its errors are diagnosed here.
pub fn diagnoses(status: &RuntimeStatus) -> Vec<Diagnosis> {
    if !status.diagnoses.is_empty() || status.state != State::Failed {
        return status.diagnoses.clone();
    }
    let errors = status.shoot_last_errors.iter().map(|error| &error.description);
    let failing = status.conditions.iter().filter(|found| found.status == ConditionStatus::False);
    let mut texts: Vec<_> = errors.collect();
    if texts.is_empty() {
        texts.extend(failing.map(|condition| &condition.message));
    }
    let catalogue = trellis_diagnose::Catalogue::builtin();
    let found: Vec<_> = texts.into_iter().flat_map(|text| catalogue.diagnose_error(text)).collect();
    if found.is_empty() {
        let summary = "The Runtime has failed, and its status does not say why.";
        return vec![Diagnosis::new(Cause::Unclassified, "status-without-reason", summary)];
    }
    trellis_diagnose::rank(found)
}
