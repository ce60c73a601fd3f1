//! What deleting a Runtime does to its cluster.

use trellis_api::gardener::Shoot;
use trellis_api::{Binding, DeletionPolicy, keys};

use super::observation::Observation;
use super::{annotations, restore};

/// The policy that the annotation, the delete request and `--protect-purposes` ask for.
pub(crate) fn requested(observed: &Observation, was_ready: bool) -> DeletionPolicy {
    match DeletionPolicy::annotated(observed.runtime) {
        Some(DeletionPolicy::Protect) => DeletionPolicy::Protect,
        _ if observed.orphan_requested => DeletionPolicy::Orphan,
        Some(policy) => policy,
        // The broker must still be able to delete a create that failed.
        None if was_ready && has_protected_purpose(observed) => DeletionPolicy::Protect,
        None => DeletionPolicy::Delete,
    }
}

fn has_protected_purpose(observed: &Observation) -> bool {
    let stated = observed.runtime.spec.shoot.purpose.as_deref().filter(|it| !it.is_empty());
    // Where the spec names none, the Shoot keeps the purpose that it has.
    let live = observed.shoot.present().and_then(|shoot| shoot.ok()?.spec.purpose());
    let purposes = &observed.policy.protect_purposes;
    let purpose = stated.or(live).unwrap_or("evaluation");
    purposes.iter().any(|protected| protected == purpose)
}

/// Such a Shoot is released instead of deleted.
pub(crate) fn adopted_without_consent(observed: &Observation, shoot: &Shoot) -> bool {
    shoot.annotation(keys::shoot::ORIGIN) == Some(annotations::ADOPTED_WITHOUT_CONSENT)
        && !observed.is_set(keys::runtime::ADOPT_SHOOT)
}

/// Whether a restored Runtime was found to need consent, and has none. It may be deleted only to
/// make way for a newer backup, so its Shoot is left as it is.
pub(crate) fn restored_without_consent(observed: &Observation, shoot: &Shoot) -> bool {
    let shown = observed.stored().and_then(|status| status.deletion_policy);
    let binding = Binding::of(observed.runtime).ok().flatten();
    shown == Some(DeletionPolicy::Orphan)
        && !observed.is_set(keys::runtime::ADOPT_SHOOT)
        && restore::is_recorded(shoot, observed.runtime, binding.as_ref())
        // Status also shows `Orphan` for a Shoot that was adopted without consent.
        && restore::has_spec(shoot, observed.runtime, binding.as_ref()) != Some(true)
}
