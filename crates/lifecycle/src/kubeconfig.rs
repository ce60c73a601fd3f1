//! Keeping a kubeconfig fresh in its Secret, judged by the Secret's metadata alone.

mod cluster;
mod rotation;
mod stored;

pub(crate) use cluster::{cluster_for, has_error};
pub use rotation::{Action, Decision, Failure, Observation, RotationState, decide};
pub use stored::{Granted, StoredKubeconfig};
use trellis_api::gardener::Shoot;

/// Whether the Runtime's Secret holds a kubeconfig that should work for `shoot`.
pub(crate) fn is_usable(observed: &crate::Observation, shoot: &Shoot) -> bool {
    let (Some(cluster), Some(secret)) = (observed.cluster.present(), observed.secret.present())
    else {
        return false;
    };
    cluster.spec.shoot.name == shoot.metadata.name
        && secret.belongs_to(cluster.metadata.name.as_deref().unwrap_or_default())
        && secret.fits(shoot)
        && secret.lifetime(observed.policy).is_some_and(|lifetime| observed.now() < lifetime.end)
}
