//! Taking a cluster down in order: kubeconfig, Shoot, what it referred to, finalizer.

use kube::ResourceExt;
use trellis_api::gardener::{OperationState, OperationType, Shoot};
use trellis_api::{Cause, DeletionPolicy, Milestone, keys};

use super::ownership::{self, Ownership};
use super::scope::Scope;
use super::{audit_log, authentication, binding, failure, registry_cache};
use crate::model::{
    Action, AnnotationChange, Decision, DeletionSlot, Edit, Progress, Seen, Stage, Verdict,
    annotations, deletion, diagnoses,
};

pub(super) fn decide<'a>(scope: &Scope<'a>) -> Decision<'a> {
    let observed = &scope.observed;
    if !scope.has_finalizer() {
        return step(Milestone::Waiting, "Waiting for other finalizers.").rest();
    }
    let was_ready = observed.stored().is_some_and(|status| status.provisioning_completed);
    let policy = deletion::requested(observed, was_ready);
    if policy == DeletionPolicy::Orphan
        && DeletionPolicy::annotated(observed.runtime) != Some(policy)
    {
        return releasing().then(Action::EditRuntime(Edit::Orphan));
    }
    let ours = match scope.shoot.map(|shoot| ownership::of(scope, shoot)) {
        Some(Ownership::Undecided(read)) => return looking().then(read),
        Some(Ownership::Ours) => scope.shoot,
        _ => None,
    };
    let decision = match (ours, policy) {
        (Some(shoot), _) if shoot.is_deleting() => {
            let removing = (policy == DeletionPolicy::Delete).then(|| remove_kubeconfig(scope));
            removing.flatten().unwrap_or_else(|| follow(scope, shoot))
        }
        (_, DeletionPolicy::Delete | DeletionPolicy::Orphan) => {
            refused(scope).unwrap_or_else(|| proceed(scope, ours, policy == DeletionPolicy::Orphan))
        }
        _ => Decision {
            // It is by the binding's id that the kubeconfig is protected.
            action: ours.and_then(|_| binding::bind(scope)),
            ..Verdict::stalled(Stage::Deletion, vec![diagnoses::protected(observed.runtime)]).rest()
        },
    };
    ours.into_iter().fold(decision, Decision::about)
}

fn proceed<'a>(scope: &Scope<'a>, ours: Option<&Shoot>, orphan: bool) -> Decision<'a> {
    let observed = &scope.observed;
    let Some(shoot) = ours else { return remove_finalizer(scope, !orphan && holds_id(scope)) };
    if orphan {
        release(scope, shoot)
    } else if deletion::restored_without_consent(observed, shoot) {
        remove_finalizer(scope, false)
    } else if deletion::adopted_without_consent(observed, shoot) {
        remove_kubeconfig(scope).unwrap_or_else(|| release(scope, shoot))
    } else {
        wait_for_slot(scope)
            .or_else(|| remove_kubeconfig(scope))
            .unwrap_or_else(|| remove_shoot(scope, shoot))
    }
}

/// `None` once the deletion has been counted against `--max-deletions-per-hour`.
fn wait_for_slot<'a>(scope: &Scope<'a>) -> Option<Decision<'a>> {
    let observed = &scope.observed;
    let limit = observed.policy.max_deletions_per_hour;
    let queued = || {
        Verdict::new(Stage::Deletion, Progress::Paused, Milestone::Waiting, "")
            .because([diagnoses::deletion_queued(observed.runtime, limit)])
    };
    let was_queued = observed.stored().is_some_and(|status| {
        status.diagnoses.iter().any(|found| found.cause == Cause::DeletionQueued)
    });
    match observed.state.deletion_slot {
        _ if limit == 0 => None,
        DeletionSlot::Granted => None,
        DeletionSlot::RetryAt(time) if observed.now() < time => Some(queued().until(time)),
        DeletionSlot::NotAsked if !was_queued => Some(deleting_shoot().then(Action::BookDeletion)),
        _ => Some(queued().then(Action::BookDeletion)),
    }
}

fn step<'a>(milestone: Milestone, message: &str) -> Verdict<'a> {
    Verdict::new(Stage::Deletion, Progress::Working, milestone, message)
}

fn looking<'a>() -> Verdict<'a> {
    step(Milestone::GardenerShootDeleted, "Making sure that no Shoot is left.")
}

fn releasing<'a>() -> Verdict<'a> {
    step(Milestone::GardenerShootDeleted, "Releasing the Shoot, which is left running.")
}

fn deleting_shoot<'a>() -> Verdict<'a> {
    step(Milestone::GardenerShootDeleted, "Asking Gardener to delete the Shoot.")
}

fn refused<'a>(scope: &Scope<'a>) -> Option<Decision<'a>> {
    scope.terminal_error(Stage::Deletion)
}

/// `None` once the GardenerCluster and its Secret are gone, or are not ours to delete.
fn remove_kubeconfig<'a>(scope: &Scope<'a>) -> Option<Decision<'a>> {
    let observed = &scope.observed;
    let deleting =
        step(Milestone::GardenerClusterCRDeleted, "Deleting the GardenerCluster and its Secret.");
    match observed.latest_cluster() {
        Seen::Unknown => Some(deleting.rest()),
        Seen::Absent => {
            let left = observed
                .secret
                .present()
                .is_some_and(|secret| secret.belongs_to(&scope.identity.runtime_id));
            left.then(|| deleting.rest())
        }
        Seen::Present(cluster) if cluster.spec.shoot.name != scope.identity.shoot => None,
        Seen::Present(cluster) if cluster.metadata.deletion_timestamp.is_some() => {
            let holders = cluster.finalizers().join(", ");
            let message = format!("The GardenerCluster is held by its finalizers: {holders}.");
            Some(step(Milestone::GardenerClusterCRDeleted, &message).rest())
        }
        // Deleting it sets off the clean-up of the customer's cloud data in other
        // controllers, so ownership is checked with a live read.
        Seen::Present(_) if observed.live.shoot_read_at.is_none() => {
            Some(deleting.then(Action::ReadShoot))
        }
        Seen::Present(cluster) => {
            Some(deleting.then(Action::DeleteCluster { uid: cluster.uid().unwrap_or_default() }))
        }
    }
}

fn release<'a>(scope: &Scope<'a>, shoot: &Shoot) -> Decision<'a> {
    releasing().then(prepare(scope).unwrap_or_else(|| AnnotationChange::Release.on(shoot)))
}

fn remove_shoot<'a>(scope: &Scope<'a>, shoot: &Shoot) -> Decision<'a> {
    if shoot.is_migrating() {
        let message = "The deletion waits until the control plane has moved to its new seed.";
        return follow_operation(scope, shoot, step(Milestone::Migrating, message));
    }
    deleting_shoot().then(prepare(scope).unwrap_or_else(|| {
        if shoot.annotation(keys::shoot::CONFIRM_DELETION) != Some("true") {
            return binding::patch(scope, shoot, AnnotationChange::ConfirmDeletion);
        }
        let (uid, resource_version) =
            (shoot.metadata.uid.clone(), shoot.metadata.resource_version.clone());
        Action::DeleteShoot { uid, resource_version }
    }))
}

fn prepare(scope: &Scope) -> Option<Action> {
    binding::bind(scope)
        .or_else(|| scope.observed.live.shoot_read_at.is_none().then_some(Action::ReadShoot))
        .or_else(|| audit_log::claim_if_written(scope))
}

fn follow<'a>(scope: &Scope<'a>, shoot: &Shoot) -> Decision<'a> {
    let running = shoot.current_operation().filter(|last| {
        last.kind() == OperationType::Delete && last.outcome() == OperationState::Processing
    });
    let message = running.map_or("Gardener is deleting the Shoot.", |last| &last.description);
    follow_operation(scope, shoot, step(Milestone::GardenerShootDeleted, message))
}

fn follow_operation<'a>(scope: &Scope<'a>, shoot: &Shoot, working: Verdict<'a>) -> Decision<'a> {
    let mut decision = failure::follow(scope, shoot, working);
    if let Some(retry) = failure::requested_retry(scope, shoot) {
        decision.action = Some(retry);
    }
    decision
}

/// There is no Shoot left to delete or release.
fn remove_finalizer<'a>(scope: &Scope<'a>, with_kubeconfig: bool) -> Decision<'a> {
    if let Some(removing) = with_kubeconfig.then(|| remove_kubeconfig(scope)).flatten() {
        return removing;
    }
    // The finalizer is the last link to a cluster that may still run and cost money.
    // A cache miss is not enough to remove it.
    if let Some(proving) = scope.prove_absence(&looking()) {
        return proving;
    }
    if with_kubeconfig && matches!(scope.observed.live.cluster, Seen::Unknown) {
        return looking().then(Action::ReadCluster);
    }
    if let Some(action) = with_kubeconfig.then(|| audit_log::give_up(scope)).flatten() {
        return looking().then(action);
    }
    // A cluster that is left running keeps its registry credentials.
    let secrets = (with_kubeconfig || scope.shoot.is_none())
        .then(|| registry_cache::delete_secrets(&scope.observed));
    let clean_up = authentication::delete(scope).or(secrets.flatten());
    looking().then(clean_up.unwrap_or(Action::EditRuntime(Edit::RemoveFinalizer)))
}

/// Whether another control plane made this Shoot after ours had gone. One that was restored from
/// ours, or ours from it, has the very Shoot that the stored kubeconfig is for.
fn took_name(scope: &Scope, shoot: &Shoot) -> bool {
    let secret = scope.observed.secret.present();
    scope.binding.as_ref().is_some_and(|it| it.runtime_uid.as_deref() == Some(scope.observed.uid()))
        && !scope.status_names(shoot)
        && secret.is_none_or(|secret| secret.is_for_other_than(shoot))
        && matches!(ownership::elsewhere(scope, shoot), Some(Ownership::Foreign(_)))
}

/// Whether what is named after the runtime id is ours, although no Shoot is.
fn holds_id(scope: &Scope) -> bool {
    let (claim, rivals) = (&scope.claim, scope.observed.rivals.iter());
    let has_id = |shoot: &Shoot| match annotations::runtime_id(shoot) {
        Some(id) => id == claim.runtime_id,
        None => shoot.annotation(keys::shoot::RUNTIME_NAME).is_some(),
    };
    let is_owners = scope.shoot.is_some_and(|shoot| has_id(shoot) && !took_name(scope, shoot));
    let twins = rivals.filter(|rival| rival.runtime_id == claim.runtime_id);
    !is_owners && claim.outranked_by(twins).is_none()
}
