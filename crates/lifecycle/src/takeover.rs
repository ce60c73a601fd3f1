//! What Trellis would do to a cluster that KIM still runs.
//!
//! The preview is a dry run of `decide` itself, on copies of the objects, so it cannot differ from
//! the real start.

use kube::ResourceExt;
use serde::Serialize;
use trellis_api::{Cause, Diagnosis, Runtime, keys};
use trellis_diagnose::sanitize;
use trellis_shoot::Plan;

use crate::decide::next_step;
use crate::model::{
    Action, AnnotationChange, Observation, Outcome, Progress, ReconcileState, Seen, Stage,
};

/// More than any way to a write takes.
const MAX_ACTIONS: usize = 20;
const DETAIL_BYTES: usize = 512;

/// The worst that the next write would do.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Effect {
    #[default]
    Nothing,
    Harmless,
    ChangesAccess,
    ReplacesNodes,
    NeedsFeature,
}

/// What would happen to the Shoot.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
pub enum ShootAction {
    Create,
    Update,
    Delete,
    Release,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Assessment {
    pub verdict: Effect,
    /// Whether that write would follow the takeover at once, and not only the next spec change.
    pub due: bool,
    /// What would follow the takeover at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<ShootAction>,
    /// What would keep Trellis from writing at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked: Option<Cause>,
    /// The changes, the missing features, or why nothing would be written.
    pub details: Vec<String>,
}

/// Needs the control plane, and live reads of the Shoot and its authentication.
/// `None` while Gardener is unreachable.
pub fn assess(observed: &Observation) -> Option<Assessment> {
    let mut assessment = dry_run(observed, observed.runtime.clone())?;
    let deleting = observed.runtime.metadata.deletion_timestamp.is_some();
    if assessment == Assessment::default() && !deleting {
        // Nothing is due, so show what the next update would do.
        let mut forced = observed.runtime.clone();
        forced.annotations_mut().remove(keys::runtime::SUSPEND);
        forced.annotations_mut().insert(keys::runtime::FORCE.to_owned(), "true".to_owned());
        assessment = Assessment { due: false, action: None, ..dry_run(observed, forced)? };
    }
    let missing = trellis_shoot::missing_features(observed.runtime, observed.live.shoot_json());
    if !missing.is_empty() && observed.audit_logs.is_none() {
        assessment.verdict = Effect::NeedsFeature;
        assessment.details = missing.into_iter().map(str::to_owned).collect();
    }
    if observed.awaits_bootstrapper_update() && !deleting {
        assessment.details.push("The runtime bootstrapper would be brought up to date.".to_owned());
    }
    Some(assessment)
}

/// Follows the decisions up to the first that matters to the cluster.
fn dry_run(start: &Observation, mut runtime: Runtime) -> Option<Assessment> {
    let (now, mut live, mut changes_logins) = (start.now(), start.live.clone(), false);
    let mut state = ReconcileState::new(&runtime, now, start.policy);
    // A deletion goes on to the Shoot once these are gone, and nothing else depends on them.
    let deleting = runtime.metadata.deletion_timestamp.is_some();
    let (cluster, secret) =
        if deleting { (Seen::Absent, Seen::Absent) } else { (start.cluster, start.secret) };
    let mut audit_logs = start.audit_logs;

    for _ in 0..MAX_ACTIONS {
        let (current, reads, known) = (runtime.clone(), live.clone(), state.clone());
        let observed = Observation {
            runtime: &current,
            live: &reads,
            state: &known,
            cluster,
            secret,
            audit_logs,
            ..*start
        };
        let decision = next_step(&observed);
        let Some(action) = decision.action else {
            let unknown = start.landscape.is_none() || matches!(start.shoot, Seen::Unknown);
            // A Shoot's own failure keeps nothing from being written.
            let blocking = decision.verdict.filter(|verdict| {
                verdict.shoot.is_none()
                    || (verdict.stage, verdict.progress) == (Stage::Submission, Progress::Stalled)
            });
            return (!unknown)
                .then(|| blocked(&blocking.map(|it| it.diagnoses).unwrap_or_default()));
        };
        let mut outcome = Outcome::Done;
        match &action {
            Action::CreateShoot(_) => {
                return Some(due(ShootAction::Create, "The Shoot would be created."));
            }
            Action::UpdateShoot { plan, .. } => return Some(update(plan, changes_logins)),
            Action::DeleteShoot { .. } => {
                return Some(due(ShootAction::Delete, "The Shoot would be deleted."));
            }
            Action::AnnotateShoot { change: AnnotationChange::Release, .. } => {
                return Some(due(ShootAction::Release, "The Shoot would be left running."));
            }
            Action::RecordTerminalError(diagnoses) => return Some(blocked(diagnoses)),
            Action::CreateCluster(_) | Action::SetUp | Action::Probe(_) => break,

            Action::AnnotateShoot { patch, .. } => {
                let mut shoot = live.shoot_json()?.clone();
                json_patch::merge(&mut shoot, patch);
                live.set_shoot(now, Some(shoot));
            }
            Action::EditRuntime(edit) => {
                let mut metadata = serde_json::to_value(&runtime.metadata).ok()?;
                json_patch::merge(&mut metadata, &edit.patch(&runtime)["metadata"]);
                runtime.metadata = serde_json::from_value(metadata).ok()?;
            }
            Action::ReadShoot => live.set_shoot(now, live.shoot_json().cloned()),
            Action::ReadRollout { id, .. } => live.set_rollout(id, None),
            Action::ReadCluster => live.cluster = Seen::Absent,
            Action::ReadGardenObject(object) | Action::DeleteGardenObject { object, .. } => {
                live.set_garden_object(object, None)
            }
            Action::WriteGardenObject { object, body } => {
                let before = live.garden_object(object).present();
                changes_logins |= before.is_none_or(|before| before["data"] != body["data"]);
                live.set_garden_object(object, Some(body.clone()));
            }
            Action::DeleteCacheSecrets => live.cache_secrets_deleted = true,
            // The preview does not enter the cluster, so it takes the caches to be unchanged.
            Action::SyncCaches(_) => outcome = Outcome::Synced(Default::default()),
            // No later step depends on an AuditLog, once it has been dealt with.
            Action::EditAuditLog { .. } => audit_logs = None,
            Action::ReadControlPlane => return None,
            Action::BookRollout | Action::BookFleetUpdate => outcome = Outcome::Booked(now),
            Action::RecordDrift
            | Action::BookDeletion
            | Action::ReadAuditLogs
            | Action::ReadRuntime { .. }
            | Action::DeleteCluster { .. } => {}
        }
        state.record(&observed, &action, outcome, now);
    }
    Some(Assessment::default())
}

fn due(action: ShootAction, detail: &str) -> Assessment {
    let details = vec![detail.to_owned()];
    Assessment {
        verdict: Effect::Harmless,
        due: true,
        action: Some(action),
        blocked: None,
        details,
    }
}

fn update(plan: &Plan, changes_logins: bool) -> Assessment {
    let changes = plan.changes.iter().map(|change| sanitize(&change.to_string(), DETAIL_BYTES));
    let mut details: Vec<_> = changes.collect();
    if changes_logins {
        details.push("The API server's structured authentication would be rewritten.".to_owned());
    }
    let verdict = if plan.replaces_nodes() {
        Effect::ReplacesNodes
    } else if plan.changes_access() || changes_logins {
        Effect::ChangesAccess
    } else if details.is_empty() {
        return Assessment::default();
    } else {
        Effect::Harmless
    };
    Assessment { verdict, due: true, action: Some(ShootAction::Update), blocked: None, details }
}

fn blocked(diagnoses: &[Diagnosis]) -> Assessment {
    let line = |found: &Diagnosis| {
        sanitize(&format!("{}: {}", found.cause, found.message()), DETAIL_BYTES)
    };
    Assessment {
        blocked: diagnoses.first().map(|leading| leading.cause),
        details: diagnoses.iter().map(line).collect(),
        ..Assessment::default()
    }
}
