//! Taking a cluster down in order: kubeconfig, Shoot, authentication, finalizer.

use kube::ResourceExt;
use trellis_api::gardener::{OperationState, OperationType, Shoot};
use trellis_api::{Milestone, keys};

use super::scope::Scope;
use super::{authentication, failure};
use crate::model::ownership::{Ownership, ownership_by_id};
use crate::model::{
    Action, AnnotationChange, Decision, Edit, Progress, Seen, Stage, Verdict, annotations,
};

pub(super) fn decide<'a>(scope: &Scope<'a>) -> Decision<'a> {
    if !scope.has_finalizer() {
        return step(Milestone::Waiting, "Waiting for other finalizers.").rest();
    }
    let ownership = scope.shoot.map(|shoot| (scope.ownership(shoot), shoot));
    let ours = match ownership {
        Some((Ownership::OwnerNotCached(name), _)) => {
            return looking().then(Action::ReadRuntime { name: name.to_owned() });
        }
        Some((Ownership::Ours, shoot)) => Some(shoot),
        _ => None,
    };
    let decision = match ours {
        Some(shoot) if shoot.is_deleting() => {
            remove_kubeconfig(scope).unwrap_or_else(|| follow(scope, shoot))
        }
        Some(shoot) => refused(scope)
            .or_else(|| remove_kubeconfig(scope))
            .unwrap_or_else(|| remove_shoot(scope, shoot)),
        None => return refused(scope).unwrap_or_else(|| remove_finalizer(scope)),
    };
    ours.into_iter().fold(decision, Decision::about)
}

fn step<'a>(milestone: Milestone, message: &str) -> Verdict<'a> {
    Verdict::new(Stage::Deletion, Progress::Working, milestone, message)
}

fn looking<'a>() -> Verdict<'a> {
    step(Milestone::GardenerShootDeleted, "Making sure that no Shoot is left.")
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

fn remove_shoot<'a>(scope: &Scope<'a>, shoot: &Shoot) -> Decision<'a> {
    let observed = &scope.observed;
    let without_consent = shoot.annotation(keys::shoot::ORIGIN)
        == Some(annotations::ADOPTED_WITHOUT_CONSENT)
        && !observed.is_set(keys::runtime::ADOPT_SHOOT);
    if shoot.is_migrating() && !without_consent {
        let message = "The deletion waits until the control plane has moved to its new seed.";
        return follow_operation(scope, shoot, step(Milestone::Migrating, message));
    }
    let verdict = match without_consent {
        true => step(
            Milestone::GardenerShootDeleted,
            "Releasing the Shoot, which was adopted without consent.",
        ),
        false => step(Milestone::GardenerShootDeleted, "Asking Gardener to delete the Shoot."),
    };
    verdict.then(if let Some(bind) = scope.bind() {
        bind
    } else if observed.live.shoot_read_at.is_none() {
        Action::ReadShoot
    } else if without_consent {
        AnnotationChange::Release.on(shoot)
    } else if shoot.annotation(keys::shoot::CONFIRM_DELETION) != Some("true") {
        AnnotationChange::ConfirmDeletion.on(shoot)
    } else {
        let (uid, resource_version) =
            (shoot.metadata.uid.clone(), shoot.metadata.resource_version.clone());
        Action::DeleteShoot { uid, resource_version }
    })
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

/// There is no Shoot of ours in the cache.
fn remove_finalizer<'a>(scope: &Scope<'a>) -> Decision<'a> {
    let holds_id = holds_id(scope);
    if let Some(removing) = holds_id.then(|| remove_kubeconfig(scope)).flatten() {
        return removing;
    }
    // The finalizer is the last link to a cluster that may still run and cost money.
    // A cache miss is not enough to remove it.
    if let Some(proving) = scope.prove_absence(&looking()) {
        return proving;
    }
    if holds_id && matches!(scope.observed.live.cluster, Seen::Unknown) {
        return looking().then(Action::ReadCluster);
    }
    looking()
        .then(authentication::delete(scope).unwrap_or(Action::EditRuntime(Edit::RemoveFinalizer)))
}

/// Whether what is named after the runtime id is ours, although no Shoot is.
fn holds_id(scope: &Scope) -> bool {
    let twin_has_shoot =
        scope.shoot.and_then(annotations::runtime_id) == Some(&scope.identity.runtime_id);
    !twin_has_shoot
        && matches!(ownership_by_id(&scope.claim, scope.observed.rivals), Ownership::Ours)
}
