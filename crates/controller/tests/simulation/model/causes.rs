//! The causes for which each Runtime may be `Failed`.
//!
//! A cause is allowed from the moment that it is true. It is withdrawn once it is cured, the
//! operator can know that, and the status has stopped showing it.

use std::collections::BTreeSet;

use trellis_api::gardener::OperationState;
use trellis_api::{Cause, State};
use trellis_lifecycle::{Claim, Policy};

use super::objects::{Holder, LiveRuntime};
use super::order::Machine;
use super::servers::Servers;
use super::table::Object;

impl Servers {
    pub(super) fn allow_true_causes(&mut self) {
        for live in self.runtimes.all() {
            let causes = self.true_causes(live);
            self.oracle.allowed_causes.entry(live.name().to_owned()).or_default().extend(causes);
        }
    }

    pub(super) fn withdraw_cured_causes(&mut self) {
        let allowed = self.runtimes.all().map(|live| {
            let status = live.runtime.status.as_ref().filter(|it| it.state == State::Failed);
            let mut causes = self.true_causes(live);
            // Under KIM's CRD, only the condition is left to name it.
            causes.extend(status.and_then(|it| it.conditions[0].reason.parse::<Cause>().ok()));
            (live.name().to_owned(), causes)
        });
        self.oracle.allowed_causes = allowed.collect();
    }

    pub(super) fn restore_needs_consent(&self, live: &LiveRuntime) -> bool {
        let held =
            self.shoot_of(live.name()).filter(|_| self.oracle.restored.contains(live.name()));
        let lost = || self.shoots.all().map(|it| &**it).find(|it| it.holder.has_lost(live.name()));
        held.or_else(lost).is_some_and(|held| held.has_other_machines_than(live))
    }

    /// Whether the GardenerCluster of its id was left on purpose, for another Shoot.
    pub(super) fn id_is_kept(&self, Claim { shoot, runtime_id, .. }: &Claim) -> bool {
        self.oracle.orphaned.contains(runtime_id)
            && self.clusters.get(runtime_id).is_some_and(|it| it.spec.shoot.name != *shoot)
    }

    fn true_causes(&self, live: &LiveRuntime) -> BTreeSet<Cause> {
        let (claim, name) = (&live.claim, live.name());
        let (named, held) = (self.shoots.get(&claim.shoot), self.shoot_of(name));
        let holder = named.as_ref().map(|shoot| &shoot.holder);
        let contested = self.runtimes.all().map(|other| &other.claim).any(|other| {
            other.runtime != name
                && (other.shoot == claim.shoot || other.runtime_id == claim.runtime_id)
        });
        let taken = held.is_none() && holder.is_some_and(|holder| *holder != Holder::Nobody);
        let gave_up_on = |code: &str| {
            named.as_ref().is_some_and(|shoot| {
                shoot.state() == Some(OperationState::Failed)
                    && shoot.whole["status"]["lastErrors"][0]["codes"][0] == code
            })
        };
        let lacks_mark = named
            .as_ref()
            .zip(self.lossy_mark)
            .is_some_and(|(named, mark)| named.shoot.annotation(mark).is_none());
        let retried = self.oracle.passing_failures > Policy::default().automatic_retries;
        let causes = [
            (Cause::InvalidSpec, live.order.broken || live.order.shoot != claim.shoot),
            (Cause::MachineTypeUnavailable, live.order.machine == Machine::Unheard),
            (Cause::CredentialsMissing, self.lacks_binding),
            (Cause::ShootOwnedByOther, contested || taken || self.id_is_in_doubt(live)),
            (Cause::ShootOwnedByOther, self.id_is_kept(claim)),
            (
                Cause::AdoptionNeedsConsent,
                holder == Some(&Holder::Nobody) || self.restore_needs_consent(live),
            ),
            (
                Cause::ShootVanished,
                self.oracle.provided.contains(name) && held.is_none_or(|it| it.shoot.is_deleting()),
            ),
            (Cause::NameConflict, self.oracle.may_be_blocked(&claim.shoot)),
            (Cause::OperatorMisconfigured, self.webhook || lacks_mark),
            (Cause::QuotaExceeded, gave_up_on("ERR_INFRA_QUOTA_EXCEEDED")),
            (Cause::CapacityUnavailable, retried && gave_up_on("ERR_INFRA_RESOURCES_DEPLETED")),
        ];
        causes.into_iter().filter(|(_, is_true)| *is_true).map(|(cause, _)| cause).collect()
    }
}
