//! The edits that destroy the evidence which Trellis goes by, and that no history makes.
//! `docs/reliability.md` lists them.

use kube::ResourceExt;
use trellis_api::{Runtime, keys};
use trellis_lifecycle::Claim;

use super::objects::{Holder, LiveRuntime};
use super::servers::Servers;
use super::table::Object;

impl Servers {
    /// Whether an edited Runtime still leads to the Shoot and the id that it was bound to.
    pub(super) fn can_trace_shoot(&mut self, edited: &LiveRuntime) -> bool {
        let Some(bound) = self.oracle.bound.get(edited.name()) else { return true };
        let Claim { shoot, runtime_id, .. } = &edited.claim;
        if *shoot != bound.shoot || *runtime_id == bound.runtime_id {
            return *shoot == bound.shoot;
        }
        let remembers = self.shoot_of(edited.name()).is_some_and(|held| {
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
                    holder => *holder == Holder::LostRuntime,
                }
        })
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
