//! The edits that destroy the evidence which Trellis goes by, and that no history makes.
//! `docs/reliability.md` lists them.

use kube::ResourceExt;
use trellis_api::{Binding, Runtime, keys};
use trellis_lifecycle::Claim;
use trellis_shoot::Identity;

use super::objects::{Holder, LiveRuntime};
use super::restores::Etcd;
use super::servers::Servers;
use super::table::Object;

impl Servers {
    /// Whether an edited Runtime still leads to the Shoot and the id that it was bound to.
    pub(super) fn can_trace_shoot(&mut self, edited: &LiveRuntime) -> bool {
        let Some(bound) = self.oracle.bound.get(edited.name()) else { return true };
        // After a restore, either the binding or the Shoot must name the control plane.
        if matches!(Binding::of(&edited.runtime), Ok(None)) {
            self.oracle.binding_was_lost = true;
            if self.lossy_mark == Some(keys::shoot::CONTROL_PLANE) {
                return false;
            }
        }
        let Claim { shoot, runtime_id, .. } = &edited.claim;
        // With the binding and the label both edited, it is the Shoot's id that looks edited.
        let label = Identity::of(&edited.runtime).runtime_id;
        let carried = self
            .shoot_of(edited.name())
            .and_then(|held| held.shoot.annotation(keys::shoot::RUNTIME_ID));
        let has_binding = matches!(Binding::of(&edited.runtime), Ok(Some(_)));
        if has_binding && carried.is_some_and(|id| id != runtime_id && id != label) {
            return false;
        }
        if *shoot != bound.shoot || *runtime_id == bound.runtime_id {
            return *shoot == bound.shoot;
        }
        // The id is kept in the binding, in the label and on the Shoot. Two of them must be left.
        let labelled = label == bound.runtime_id;
        let remembers = self.lossy_mark.is_none()
            && (labelled || matches!(Binding::of(&edited.runtime), Ok(None)))
            && self.shoot_of(edited.name()).is_some_and(|held| {
                held.shoot.annotation(keys::shoot::RUNTIME_UID)
                    == edited.runtime.metadata.uid.as_deref()
            });
        self.oracle.id_rests_on_shoot |= remembers;
        remembers
    }

    /// Whether only our first write to KIM's Shoot ties it to a Runtime whose id was edited. The
    /// operator may not have seen that write yet.
    pub(super) fn id_is_in_doubt(&self, live: &LiveRuntime) -> bool {
        self.shoot_of(live.name()).is_some_and(|held| {
            held.shoot.annotation(keys::shoot::ORIGIN).is_none()
                && held.shoot.annotation(keys::shoot::RUNTIME_ID) != Some(&live.claim.runtime_id)
        })
    }

    /// Whether a Shoot that only KIM wrote may lose its restored Runtime. A new Runtime with the
    /// same id would take KIM's generation 1 for its own.
    pub(super) fn kims_shoot_may_be_left(&self) -> bool {
        self.shoots.all().any(|live| {
            live.shoot.annotation(keys::shoot::RUNTIME_UID).is_none()
                && match &live.holder {
                    Holder::Runtime(name) => self.oracle.restored.contains(name),
                    holder => matches!(holder, Holder::LostRuntime(_)),
                }
        })
    }

    /// Shoots lose one annotation at most, and only while the others say what it said.
    pub(super) fn can_lose(&mut self, mark: &'static str) -> bool {
        !self.oracle.id_rests_on_shoot
            && !self.oracle.rolled_back
            && (mark != keys::shoot::CONTROL_PLANE || !self.oracle.binding_was_lost)
            && *self.lossy_mark.get_or_insert(mark) == mark
    }

    /// Nothing tells a Runtime without a binding from the owner of a Shoot that only KIM wrote.
    pub(super) fn can_tell_neighbour(&self, copy: Option<&LiveRuntime>) -> bool {
        let binding = copy.and_then(|copy| Binding::of(&copy.runtime).unwrap());
        binding.is_some_and(|binding| binding.control_plane.is_some()) || !self.has_kims_shoot()
    }

    fn has_kims_shoot(&self) -> bool {
        self.shoots.all().any(|live| {
            live.shoot.annotation(keys::shoot::RUNTIME_NAME).is_none()
                && matches!(live.holder, Holder::Runtime(_) | Holder::LostRuntime(_))
        })
    }

    /// Whether both sides would still have the annotations that tell what a restore undid.
    pub(super) fn can_tell_rolled_back(&self, etcd: Etcd, backup: &Self) -> bool {
        let (control_plane, gardener) = match etcd {
            Etcd::ControlPlane => (backup, self),
            Etcd::Gardener => (self, backup),
        };
        let is_kims_owner = |live: &LiveRuntime| {
            let first = backup.runtimes.get("a").map(|first| first.runtime.uid());
            first == Some(live.runtime.uid()) && !control_plane.oracle.restored.contains("a")
        };
        let keeps_kims_shoot = self.neighbour.is_none()
            && self.runtimes.all().chain(backup.runtimes.all()).all(|live| is_kims_owner(live))
            && control_plane.runtimes.get("a").is_some();
        self.lossy_mark.is_none()
            && !self.oracle.id_rests_on_shoot
            && (keeps_kims_shoot || !gardener.has_kims_shoot())
    }

    /// Whether a Runtime could be told from the one that it was, were it restored from a backup.
    pub(super) fn can_tell_restored(&self, backup: &LiveRuntime) -> bool {
        let restored = Claim::of(&Runtime { status: None, ..backup.runtime.clone() });
        let traced = self.oracle.bound.get(backup.name()).is_none_or(|bound| {
            bound.shoot == restored.shoot && bound.runtime_id == restored.runtime_id
        });
        // A backup without the finalizer is as good as removing it.
        let finalized = !backup.runtime.finalizers().is_empty()
            || !self.oracle.bound.contains_key(backup.name());
        // KIM's mark of generation 1 would pass for current.
        let misleading = self.shoot_of(backup.name()).is_some_and(|held| {
            held.shoot.annotation(keys::shoot::RUNTIME_UID).is_none()
                && (held.size() != backup.order.size || backup.order.broken)
        });
        // While the Runtime is absent, a twin has the best claim.
        traced && finalized && !misleading && self.runtimes.all().count() == 1
    }
}
