//! Whether a GardenerCluster may have a Shoot's kubeconfig. A name can pass to another tenant's
//! Shoot, and a backup can be restored beside the control plane that it was taken from.

use std::sync::Arc;

use kube::ResourceExt;
use trellis_api::gardener::Shoot;
use trellis_api::{Binding, Cause, Diagnosis, GardenerCluster, Owner, Runtime, keys};

use crate::model::secret::StoredKubeconfig;
use crate::model::{Claim, Landscape, annotations, restore};

/// The Runtimes whose id is the GardenerCluster's name, and what the operator serves.
#[derive(Clone, Copy)]
pub struct Owners<'a> {
    pub runtimes: &'a [Arc<Runtime>],
    pub landscape: Option<&'a Landscape>,
    pub project: &'a str,
    pub control_plane: Option<&'a str>,
    pub restore_from: &'a [String],
}

/// Whether the deletion policy of one of `runtimes` protects the kubeconfig of `shoot`, or of any
/// Shoot if that is not known.
pub fn is_protected(runtimes: &[Arc<Runtime>], shoot: Option<&str>) -> bool {
    let mut claims = runtimes.iter().map(|runtime| Claim::of(runtime)).filter(Claim::had_shoot);
    claims.any(|claim| claim.protected && shoot.is_none_or(|shoot| shoot == claim.shoot))
}

impl Owners<'_> {
    /// Why the kubeconfig of `shoot` must not be stored for `cluster`.
    pub(super) fn refusal(
        &self,
        cluster: &GardenerCluster,
        secret: Option<&StoredKubeconfig>,
        shoot: Option<&Shoot>,
    ) -> Option<Diagnosis> {
        let (id, name) = (cluster.name_any(), &cluster.spec.shoot.name);
        let refuse = |cause, rule, summary: String| {
            let owner =
                if cause == Cause::OperatorMisconfigured { Owner::Platform } else { Owner::User };
            Some(Diagnosis::new(cause, rule, summary).needs_action_by(owner))
        };
        let here: Vec<_> = self.runtimes.iter().filter(|it| self.is_bound_here(it)).collect();
        if here.is_empty() && !self.runtimes.is_empty() {
            let summary =
                format!("The Shoot {name:?} lives in another project than the operator serves.");
            return refuse(Cause::OperatorMisconfigured, "kubeconfig-bound-elsewhere", summary);
        }
        let Some(shoot) = shoot else {
            let summary = format!("There is no Shoot {name:?}.");
            return refuse(Cause::ShootVanished, "kubeconfig-without-shoot", summary);
        };
        let carried = annotations::runtime_id(shoot);
        if here.is_empty() {
            if let Some(theirs) = self.other_control_plane(shoot) {
                let summary =
                    format!("The Shoot {name:?} belongs to the control plane {theirs:?}.");
                return refuse(Cause::ShootOwnedByOther, "kubeconfig-of-other-shoot", summary);
            }
            // Without a Runtime, only the Secret says which Shoot was meant.
            let replaced = secret.is_some_and(|secret| secret.is_for_other_than(shoot));
            let summary = format!(
                "The name {name:?} has passed to a Runtime's Shoot. If that one is meant, delete the Secret."
            );
            return refuse(Cause::ShootOwnedByOther, "kubeconfig-of-later-shoot", summary)
                .filter(|_| replaced && carried.is_some());
        }
        let allowed = match carried {
            Some(carried) => carried == id && here.iter().any(|runtime| names(shoot, runtime)),
            // A released Shoot keeps its kubeconfig while a new Runtime waits for consent.
            None => secret.is_some_and(|secret| secret.is_for(shoot)),
        };
        let summary = format!("The Shoot {name:?} does not belong to the Runtime with this id.");
        refuse(Cause::ShootOwnedByOther, "kubeconfig-of-other-shoot", summary).filter(|_| !allowed)
    }

    fn other_control_plane<'s>(&self, shoot: &'s Shoot) -> Option<&'s str> {
        let (ours, theirs) = (self.control_plane?, shoot.annotation(keys::shoot::CONTROL_PLANE)?);
        let consent = self.restore_from.iter().any(|allowed| allowed == theirs);
        (theirs != ours && !consent).then_some(theirs)
    }

    fn is_bound_here(&self, runtime: &Runtime) -> bool {
        match (Binding::of(runtime), self.landscape) {
            (Ok(Some(binding)), Some(landscape)) => landscape.contains(&binding, self.project),
            _ => true,
        }
    }
}

/// Whether the Shoot is this Runtime's, given that the ids agree.
fn names(shoot: &Shoot, runtime: &Runtime) -> bool {
    let binding = Binding::of(runtime).ok().flatten();
    let named = shoot
        .annotation(keys::shoot::RUNTIME_UID)
        .or_else(|| binding.as_ref()?.runtime_uid.as_deref());
    named.is_none_or(|uid| Some(uid) == runtime.metadata.uid.as_deref())
        || restore::is_recorded(shoot, runtime, binding.as_ref())
}
