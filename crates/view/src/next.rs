//! The command that can help a Runtime on from where it stands, if there is one.

use kube::ResourceExt;
use trellis_api::gardener::{OperationState, OperationType};
use trellis_api::{
    Cause, CauseGroup, ConditionType, Diagnosis, Milestone, Retry, Runtime, RuntimeStatus, State,
    keys,
};

use crate::escape::quote;
use crate::status::{is_current, is_false, is_stalled, is_true, upkeep};
use crate::suggest::Suggest;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Next {
    Adopt,
    Edit,
    Resume,
    Retry,
    Validate,
    Wait,
    WaitForDeletion,
    WaitForWindow,
}

pub(crate) fn next_command(
    runtime: &Runtime,
    status: &RuntimeStatus,
    leading: Option<&Diagnosis>,
    suggest: &Suggest,
) -> Option<String> {
    let (name, namespace) = (quote(&runtime.name_any()), runtime.metadata.namespace.as_deref());
    let verb = match choose(runtime, status, leading)? {
        Next::Edit => return Some(suggest.kubectl(&format!("edit runtime {name}"), namespace)),
        Next::Adopt => "adopt",
        Next::Resume => "resume",
        Next::Retry => "retry",
        Next::Validate => "validate",
        Next::Wait => "wait",
        Next::WaitForDeletion => "wait --for=delete",
        // A maintenance window comes once a day, long after the usual time-out.
        Next::WaitForWindow => "wait --timeout=25h",
    };
    Some(suggest.trellis(&format!("{verb} {name}"), namespace))
}

fn choose(runtime: &Runtime, status: &RuntimeStatus, leading: Option<&Diagnosis>) -> Option<Next> {
    if status.state == State::Terminating {
        return during_deletion(status, leading);
    }
    // In these two cases the status is about an earlier request.
    if runtime.metadata.deletion_timestamp.is_some() {
        return Some(Next::WaitForDeletion);
    }
    let is_suspended = runtime.annotation(keys::runtime::SUSPEND) == Some("true");
    if runtime.status.is_some() && !is_current(runtime) {
        let is_held = is_suspended && status.shoot.is_some();
        return Some(if is_held { Next::Resume } else { Next::Wait });
    }

    let reached = |milestone: Milestone| {
        status
            .conditions
            .iter()
            .any(|it| it.reason == milestone.as_str() && it.type_ != "Suspended")
    };
    match leading {
        _ if is_suspended && reached(Milestone::UpdatesSuspended) => Some(Next::Resume),
        Some(leading) => in_trouble(status, leading),
        None if reached(Milestone::AwaitingMaintenanceWindow) => Some(Next::WaitForWindow),
        None if can_wait(status) => Some(Next::Wait),
        None => upkeep(status)
            .any(|it| it.reason == Cause::VersionExpiring.as_str())
            .then_some(Next::Edit),
    }
}

fn in_trouble(status: &RuntimeStatus, leading: &Diagnosis) -> Option<Next> {
    match leading.cause {
        Cause::AdoptionNeedsConsent => Some(Next::Adopt),
        cause if has_no_command(cause) => None,
        cause if cause.group() == CauseGroup::Spec => Some(Next::Edit),
        // While Gardener still tries by itself, the retry annotation does nothing.
        _ if status.state == State::Failed || needs_revival(status, leading) => Some(Next::Retry),
        cause if is_probed(cause) && can_probe(status) => Some(Next::Validate),
        _ => can_wait(status).then_some(Next::Wait),
    }
}

/// The spec no longer reaches the Shoot, and the kubeconfig is the first thing to go.
fn during_deletion(status: &RuntimeStatus, leading: Option<&Diagnosis>) -> Option<Next> {
    let operation = status.shoot_last_operation.as_ref();
    let is_accepted = operation.is_some_and(|last| last.kind() == OperationType::Delete);
    match leading {
        Some(leading) if leading.cause == Cause::DeletionQueued => Some(Next::WaitForDeletion),
        Some(leading) if has_no_command(leading.cause) => None,
        Some(leading) if needs_revival(status, leading) => Some(Next::Retry),
        _ if !is_stalled(status) => Some(Next::WaitForDeletion),
        // `wait` would end at once. A refused request is sent again on a retry.
        Some(leading) if !is_accepted && leading.cause.group() != CauseGroup::Spec => {
            Some(Next::Retry)
        }
        _ => None,
    }
}

/// The operator's flags are out of the plugin's reach. The remedies for a matter of ownership may
/// lose data, so nobody should paste one unread.
fn has_no_command(cause: Cause) -> bool {
    cause == Cause::OperatorMisconfigured || cause.group() == CauseGroup::Ownership
}

/// Whether Gardener gave up, and Trellis will not ask it to retry by itself.
fn needs_revival(status: &RuntimeStatus, leading: &Diagnosis) -> bool {
    let operation = status.shoot_last_operation.as_ref();
    operation.is_some_and(|last| last.outcome() == OperationState::Failed)
        && leading.retry == Retry::NeedsAction
}

/// Whether `wait` would wait, rather than end at once.
fn can_wait(status: &RuntimeStatus) -> bool {
    !is_stalled(status) && (status.state != State::Ready || is_false(status, ConditionType::Ready))
}

fn can_probe(status: &RuntimeStatus) -> bool {
    is_true(status, ConditionType::KubeconfigReady) && !status.is_hibernated()
}

/// Whether a stage of `validate` looks at what the cause is about.
fn is_probed(cause: Cause) -> bool {
    match cause {
        Cause::WebhookFailing
        | Cause::DrainBlocked
        | Cause::CleanupBlocked
        | Cause::VolumeUnavailable
        | Cause::NoProgress => false,
        _ => {
            matches!(cause.group(), CauseGroup::Access | CauseGroup::Cluster | CauseGroup::Symptom)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// A Runtime from a state, an optional cause, and words for whatever else holds.
    fn runtime(words: &str) -> Runtime {
        let has = |word| words.split(' ').any(|it| it == word);
        let retry = if has("automatic") { "Automatic" } else { "NeedsAction" };
        let causes = Cause::all().filter(|cause| has(cause.as_str()));
        let diagnoses = causes.map(|cause| {
            json!({"cause": cause, "rule": "r", "owner": "User", "retry": retry, "summary": "S."})
        });
        let conditions = [
            ("stalled", "Stalled", "True", "Any"),
            ("unready", "Ready", "False", "Any"),
            ("held", "Ready", "False", "UpdatesSuspended"),
            ("confined", "Ready", "False", "AwaitingMaintenanceWindow"),
            ("suspended", "Suspended", "True", "UpdatesSuspended"),
            ("kubeconfig", "KubeconfigReady", "True", "Any"),
            ("hibernated", "Reachable", "Unknown", "Hibernated"),
            ("expiring", "VersionsSupported", "False", "VersionExpiring"),
        ];
        let conditions =
            conditions.iter().filter(|it| has(it.0)).map(|(_, kind, status, reason)| {
                json!({"type": kind, "status": status, "reason": reason, "message": "",
                "lastTransitionTime": "2026-01-01T00:00:00Z"})
            });
        let operation = words.split(' ').find_map(|word| word.split_once('/'));
        serde_json::from_value(json!({
            "metadata": {
                "generation": if has("edited") { 2 } else { 1 },
                "deletionTimestamp": has("deleted").then_some("2026-01-01T00:00:00Z"),
                "annotations": {keys::runtime::SUSPEND: has("suspended").to_string()},
            },
            "status": {
                "state": words.split(' ').next(),
                "observedGeneration": 1,
                "shoot": {"name": "a", "uid": "1", "origin": "Created"},
                "diagnoses": diagnoses.collect::<Vec<_>>(),
                "conditions": conditions.collect::<Vec<_>>(),
                "shootLastOperation": operation.map(|(kind, state)| json!({"type": kind, "state": state})),
            },
        }))
        .unwrap()
    }

    fn next(words: &str) -> Option<Next> {
        let runtime = runtime(words);
        let status = runtime.status.as_ref().unwrap();
        choose(&runtime, status, status.diagnoses.first())
    }

    #[test]
    fn the_hint_fits_the_state() {
        let cases = [
            ("Ready", None),
            ("Ready suspended", None),
            ("Ready expiring", Some(Next::Edit)),
            ("Ready edited", Some(Next::Wait)),
            ("Ready edited suspended", Some(Next::Resume)),
            ("Ready deleted", Some(Next::WaitForDeletion)),
            ("Ready RateLimited automatic Reconcile/Error", None),
            ("Ready RateLimited automatic unready Reconcile/Failed", Some(Next::Wait)),
            ("Ready CredentialsInvalid stalled Reconcile/Failed", Some(Next::Retry)),
            ("Ready CredentialsInvalid stalled Reconcile/Error", None),
            ("Ready DiskFull stalled kubeconfig", Some(Next::Validate)),
            ("Ready DiskFull stalled kubeconfig hibernated", None),
            ("Ready WebhookFailing stalled kubeconfig", None),
            ("Pending suspended Create/Processing", Some(Next::Wait)),
            ("Pending suspended held", Some(Next::Resume)),
            ("Pending confined", Some(Next::WaitForWindow)),
            ("Pending QuotaExceeded Create/Error", Some(Next::Wait)),
            ("Pending DrainBlocked automatic kubeconfig", Some(Next::Wait)),
            ("Failed QuotaExceeded Create/Failed", Some(Next::Retry)),
            ("Failed CredentialsMissing", Some(Next::Retry)),
            ("Failed WebhookFailing kubeconfig Reconcile/Failed", Some(Next::Retry)),
            ("Failed InvalidSpec", Some(Next::Edit)),
            ("Failed InvalidSpec edited", Some(Next::Wait)),
            ("Failed InvalidSpec deleted", Some(Next::WaitForDeletion)),
            ("Failed AdoptionNeedsConsent", Some(Next::Adopt)),
            ("Failed OperatorMisconfigured", None),
            ("Failed ShootVanished", None),
            ("Terminating suspended", Some(Next::WaitForDeletion)),
            ("Terminating DeletionQueued automatic", Some(Next::WaitForDeletion)),
            ("Terminating DeletionProtected stalled", None),
            ("Terminating ImageNotFound Delete/Error", Some(Next::WaitForDeletion)),
            ("Terminating DependencyBlocking Delete/Error", Some(Next::WaitForDeletion)),
            ("Terminating DependencyBlocking stalled Delete/Failed", Some(Next::Retry)),
            ("Terminating GardenerAccessDenied stalled Reconcile/Succeeded", Some(Next::Retry)),
        ];
        for (situation, expected) in cases {
            assert_eq!(next(situation), expected, "{situation}");
        }
    }

    #[test]
    fn no_cause_gets_a_hint_that_does_nothing() {
        let futile: [(&str, &[Next]); 6] = [
            ("Failed stalled kubeconfig Create/Failed", &[Next::Wait, Next::Validate]),
            ("Pending Create/Error", &[Next::Retry, Next::Validate]),
            ("Ready stalled kubeconfig Reconcile/Succeeded", &[Next::Retry, Next::Wait]),
            ("Ready kubeconfig hibernated", &[Next::Retry, Next::Wait, Next::Validate]),
            ("Terminating kubeconfig Delete/Error", &[Next::Retry, Next::Edit, Next::Validate]),
            ("Terminating stalled Delete/Failed", &[Next::Wait, Next::Edit, Next::Adopt]),
        ];
        for (situation, hints) in futile {
            for cause in Cause::all() {
                let hint = next(&format!("{situation} {cause}"));
                assert!(hint.is_none_or(|hint| !hints.contains(&hint)), "{situation} {cause}");
            }
        }
    }
}
