//! Whose a Shoot is. It is ours only on positive proof: its annotations name this Runtime, in this
//! namespace of this control plane, as far as they name any.

use kube::ResourceExt;
use trellis_api::gardener::Shoot;
use trellis_api::{Diagnosis, keys};

use super::scope::Scope;
use crate::model::hashes::owner_hash;
use crate::model::{Action, Claim, Seen, annotations, diagnoses};

/// In `--restore-from`, the control plane of a Shoot whose annotations name none.
const UNKNOWN: &str = "unknown";

pub(super) enum Ownership<'a> {
    Ours,
    /// It has no owner, and no rival comes first.
    Unclaimed,
    Rival(&'a Claim),
    /// It belongs to another id, another control plane, or a Runtime that is missing.
    Foreign(Box<Diagnosis>),
    /// This read has to come first.
    Undecided(Action),
}

pub(super) fn of<'a>(scope: &Scope<'a>, shoot: &Shoot) -> Ownership<'a> {
    let (claim, observed) = (&scope.claim, &scope.observed);
    let foreign = |diagnosis| Ownership::Foreign(Box::new(diagnosis));
    let id = annotations::runtime_id(shoot);
    if let Some(id) = id.filter(|id| *id != claim.runtime_id) {
        return foreign(diagnoses::carries_other_id(&claim.shoot, id));
    }
    if shoot.annotation(keys::shoot::RUNTIME_UID) == Some(observed.uid()) {
        return Ownership::Ours;
    }
    let named = shoot.annotation(keys::shoot::RUNTIME_NAME);
    if let Some(rival) = observed.rivals.iter().find(|rival| Some(&*rival.runtime) == named) {
        return Ownership::Rival(rival);
    }
    if let Some(elsewhere) =
        (id.is_some() || named.is_some()).then(|| elsewhere(scope, shoot)).flatten()
    {
        return elsewhere;
    }
    match (id, named) {
        (_, Some(named)) if named == claim.runtime => Ownership::Ours,
        (None, _) => claim
            .outranked_by(observed.rivals.iter())
            .map_or(Ownership::Unclaimed, Ownership::Rival),
        (Some(id), None) if !claim.corroborated => {
            foreign(diagnoses::carries_other_id(&claim.shoot, id))
        }
        (Some(_), Some(named)) if observed.state.owner_looked_up != Some(owner_hash(shoot)) => {
            // Either cache may be the one that is behind.
            Ownership::Undecided(match observed.live.shoot_read_at {
                None => Action::ReadShoot,
                Some(_) => Action::ReadRuntime { name: named.to_owned() },
            })
        }
        // The Runtime that it names may only be waiting for its restore.
        (Some(_), Some(named)) if !may_succeed_owner(scope, shoot) => {
            foreign(diagnoses::owner_missing(observed.runtime, &claim.shoot, named))
        }
        (Some(_), _) => {
            let twins = observed.rivals.iter().filter(|rival| {
                (&rival.runtime_id, &rival.shoot) == (&claim.runtime_id, &claim.shoot)
            });
            claim.outranked_by(twins).map_or(Ownership::Ours, Ownership::Rival)
        }
    }
}

fn may_succeed_owner(scope: &Scope, shoot: &Shoot) -> bool {
    scope.status_names(shoot)
        || scope.restore_is_recorded(shoot)
        || scope.observed.is_set(keys::runtime::ADOPT_SHOOT)
}

/// For a Shoot that does not carry this Runtime's UID. `None` if it is this control plane's.
pub(super) fn elsewhere<'a>(scope: &Scope<'a>, shoot: &Shoot) -> Option<Ownership<'a>> {
    let observed = &scope.observed;
    let backup = scope.binding_from_backup();
    // KIM records only the id, which is then all that there is to go by.
    let by_id = shoot.annotation(keys::shoot::RUNTIME_UID).is_none();
    let theirs =
        shoot.annotation(keys::shoot::CONTROL_PLANE).or_else(|| backup?.control_plane.as_deref());
    if by_id && theirs.is_none() || scope.restore_is_recorded(shoot) {
        return None;
    }
    let namespace = shoot.annotation(keys::shoot::RUNTIME_NAMESPACE);
    let is_here = match observed.control_plane {
        Seen::Unknown => return Some(Ownership::Undecided(Action::ReadControlPlane)),
        Seen::Present(ours) => theirs == Some(ours),
        Seen::Absent => theirs.is_none() && namespace == observed.runtime.namespace().as_deref(),
    };
    let theirs = theirs.unwrap_or(UNKNOWN);
    let consent = observed.policy.restore_from.iter().any(|allowed| allowed == theirs);
    (!is_here && !consent).then(|| {
        Ownership::Foreign(Box::new(diagnoses::other_control_plane(
            &scope.claim.shoot,
            namespace,
            theirs,
        )))
    })
}
