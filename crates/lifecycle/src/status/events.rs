//! Events, for actions and for transitions. Most status writes cause none.

use trellis_api::{
    Cause, Condition, ConditionStatus, ConditionType, DeletionPolicy, Milestone, Runtime,
    RuntimeStatus, State, keys,
};
use trellis_diagnose::sanitize;

use crate::model::{Action, AnnotationChange, AuditLogChange, Policy};

/// The API server refuses a longer note.
const NOTE_BYTES: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct EventRecord {
    pub warning: bool,
    pub reason: String,
    pub note: String,
}

impl EventRecord {
    pub fn new(warning: bool, reason: impl ToString, note: &str) -> Self {
        Self { warning, reason: reason.to_string(), note: sanitize(note, NOTE_BYTES) }
    }

    /// For a write of the spec to the Shoot, even one that changed nothing.
    pub fn of_unused_fields(action: &Action, runtime: &Runtime, policy: &Policy) -> Option<Self> {
        let is_write = matches!(action, Action::CreateShoot(_) | Action::UpdateShoot { .. });
        let mut warnings = is_write.then(|| trellis_shoot::fields_without_effect(runtime))?;
        if runtime.spec.audit_log_access_enabled == Some(true) && !policy.dedicated_audit_log {
            let warning = "spec.auditLogAccessEnabled: It has no effect. The operator runs without \
                           --dedicated-audit-logging-enabled.";
            warnings.push(warning.to_owned());
        }
        (!warnings.is_empty()).then(|| Self::new(true, "FieldWithoutEffect", &warnings.join(" ")))
    }

    /// For an action that has succeeded.
    pub fn of(action: &Action) -> Option<Self> {
        let (reason, note) = match action {
            Action::CreateShoot(_) => {
                ("ShootCreated", "Gardener accepted the new Shoot.".to_owned())
            }
            Action::UpdateShoot { adopts: true, .. } => {
                ("ShootAdopted", "Adopted the existing Shoot.".to_owned())
            }
            Action::UpdateShoot { plan, .. } if !plan.changes.is_empty() => {
                let paths: Vec<_> =
                    plan.changes.iter().map(|change| change.path.as_str()).collect();
                ("ShootUpdated", format!("Changed {}.", paths.join(", ")))
            }
            Action::AnnotateShoot { change: AnnotationChange::Claim, .. } => (
                "ShootAdopted",
                "Recorded this Runtime as the owner of the Shoot, whose spec is unchanged."
                    .to_owned(),
            ),
            Action::DeleteShoot { .. } => {
                ("GardenerShootDeleted", "Asked Gardener to delete the Shoot.".to_owned())
            }
            Action::AnnotateShoot { change: AnnotationChange::Release, .. } => (
                "ShootReleased",
                "The Shoot is left running, and no longer belongs to a Runtime.".to_owned(),
            ),
            Action::AnnotateShoot {
                change:
                    AnnotationChange::Retry { revives: true, .. }
                    | AnnotationChange::AutomaticRetry { .. },
                ..
            } => ("RetryRequested", "Asked Gardener to retry the failed operation.".to_owned()),
            Action::EditAuditLog { name, change, .. } => {
                let (reason, done) = match change {
                    AuditLogChange::Reserve { .. } => ("AuditLogReserved", "Reserved"),
                    AuditLogChange::Claim { .. } => ("AuditLogClaimed", "Claimed"),
                    AuditLogChange::Release => ("AuditLogReleased", "Released"),
                    AuditLogChange::Orphan => ("AuditLogOrphaned", "Orphaned"),
                };
                (reason, format!("{done} the AuditLog {name}."))
            }
            _ => return None,
        };
        // What the spec asked for and did not get.
        let warnings = match action {
            Action::CreateShoot(plan) | Action::UpdateShoot { plan, .. } => plan.warnings.join(" "),
            _ => String::new(),
        };
        Some(Self::new(false, reason, format!("{note} {warnings}").trim_end()))
    }
}

/// The events for a status that was written over `before`'s.
pub fn status_events(before: &Runtime, after: &RuntimeStatus) -> Vec<EventRecord> {
    let Some(ready) = after.condition(ConditionType::Ready) else { return Vec::new() };
    let stored = before.status.as_ref();
    let was = stored.and_then(|status| status.condition(ConditionType::Ready));
    let deletion = (after.state == State::Terminating).then(|| deletion_event(before)).flatten();

    let transition = match (after.diagnoses.first(), ready.status) {
        (Some(leading), ConditionStatus::False) => {
            let stalls =
                |status: &RuntimeStatus| status.condition(ConditionType::Stalled).is_some();
            let known = was.is_some_and(|was| {
                was.reason == ready.reason && was.observed_generation == ready.observed_generation
            }) && stored.is_some_and(stalls) == stalls(after);
            let note = format!(
                "{} (owner: {}, retry: {})",
                leading.message(),
                leading.owner,
                leading.retry
            );
            (!known).then(|| EventRecord::new(true, leading.cause, &note))
        }
        // Taking over a cluster that KIM left ready needs no event.
        (_, ConditionStatus::True) => was
            .is_some_and(|was| was.status != ConditionStatus::True)
            .then(|| EventRecord::new(false, Milestone::Ready, &ready.message)),
        (None, _) if ready.reason == Milestone::UpdateForced.as_str() => was
            .is_none_or(|was: &Condition| was.reason != ready.reason)
            .then(|| EventRecord::new(false, &ready.reason, &ready.message)),
        _ => None,
    };
    let events = deletion.into_iter().chain(unknown_policy(before, after)).chain(transition);
    events.chain(upkeep(stored, after)).collect()
}

/// One event when a version nears its expiry, a maintenance fails, nodes begin to wait, or a
/// registry cache cannot be set up.
fn upkeep(before: Option<&RuntimeStatus>, after: &RuntimeStatus) -> Vec<EventRecord> {
    let event = |type_| {
        let due = after.condition(type_).filter(|it| it.reason.parse::<Cause>().is_ok())?;
        let was = before.and_then(|status| status.condition(type_));
        was.is_none_or(|was| was.reason != due.reason)
            .then(|| EventRecord::new(true, &due.reason, &due.message))
    };
    let types = [
        ConditionType::VersionsSupported,
        ConditionType::ManualUpdatePending,
        ConditionType::RegistryCacheConfigured,
    ];
    types.into_iter().filter_map(event).collect()
}

fn unknown_policy(before: &Runtime, after: &RuntimeStatus) -> Option<EventRecord> {
    let value = before.annotation(keys::runtime::DELETION_POLICY)?;
    let shown = before.status.as_ref().and_then(|status| status.deletion_policy);
    let note = format!(
        "The deletion policy {value:?} is none of Delete, Protect and Orphan, and counts as Protect."
    );
    (value.parse::<DeletionPolicy>().is_err() && shown != after.deletion_policy)
        .then(|| EventRecord::new(true, "UnknownDeletionPolicy", &note))
}

/// The last diagnosis of a Runtime that is deleted before it worked. The broker
/// deletes such Runtimes by itself, and the reason must not go with them.
pub fn deletion_event(runtime: &Runtime) -> Option<EventRecord> {
    let status = runtime
        .status
        .as_ref()
        .filter(|status| matches!(status.state, State::Failed | State::Pending))?;
    let (cause, account) = match status.diagnoses.first() {
        Some(leading) => {
            (leading.cause.to_string(), format!("{} {}", leading.message(), leading.evidence))
        }
        // KIM's CRD prunes the diagnoses.
        None => status
            .condition(ConditionType::Stalled)
            .map(|stalled| (stalled.reason.clone(), stalled.message.clone()))?,
    };
    let note = format!("Deleted while {} with {cause}: {account}", status.state);
    Some(EventRecord::new(true, "DeletedWhileFailing", note.trim_end()))
}
