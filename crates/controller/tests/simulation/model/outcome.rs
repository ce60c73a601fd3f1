//! Once faults stop, everything converges, and then rests.

use kube::ResourceExt;
use trellis_api::gardener::OperationState;
use trellis_api::{Cause, ConditionType, DeletionPolicy, SignedDuration, State, keys};
use trellis_shoot::authentication_config_map_name;

use super::event::{Edit, Event, Switch};
use super::objects::{Holder, Kubeconfig, LiveRuntime};
use super::order::Machine;
use super::servers::Servers;
use super::table::Object;
use super::world::World;

/// Longer than a recheck or the last automatic retry takes to fall due.
const PATIENCE: SignedDuration = SignedDuration::from_mins(10);
/// Two rechecks fit into that time. Each may bind the Runtime, and unbind it again.
const RECHECK_WRITES: usize = 2 * 2;

impl World {
    pub(crate) fn converge(&mut self) {
        self.note("The faults stop");
        self.network.faults.clear();
        self.servers.doom = None;
        self.replicas.iter_mut().for_each(|replica| replica.frozen.clear());
        self.play(&[
            Event::GardenerDown(false),
            Event::GardenletPaused(false),
            Event::BindingMissing(false),
            Event::Webhook(None),
            Event::HoldCluster("x", false),
        ]);
        self.live(PATIENCE);
        // One thing may wait for the next: an update for a retry, and its rollout for the window.
        for _ in 0..3 {
            let help = self.servers().help();
            if !help.is_empty() {
                self.play(&help);
                self.live(PATIENCE);
            }
        }
        if let Err(shortfall) = self.outcome() {
            self.fail(&format!("no convergence: {shortfall}"));
        }
    }

    fn outcome(&mut self) -> Result<(), String> {
        let servers = self.servers().clone();
        for live in servers.runtimes.all() {
            servers.judge(live).map_err(|fault| format!("{} {fault}", live.name()))?;
        }
        if let Some(leftover) = servers.leftover() {
            return Err(format!("{leftover} is left behind"));
        }

        self.note("All should rest");
        let requests = self.requests();
        self.leader().process.reload(|_| ());
        self.play(&[Event::Settle]);
        if self.requests() != requests {
            return Err("a resync of what has not changed makes a request".to_owned());
        }
        self.live(PATIENCE);
        // The one refusal that outlasts the faults and is cured elsewhere. Each recheck binds anew.
        let rechecks = servers.runtimes.all().filter(|live| {
            let diagnoses = &live.runtime.status.as_ref().unwrap().diagnoses;
            diagnoses.first().is_some_and(|leading| leading.cause == Cause::NameConflict)
        });
        let written = &self.servers.runtimes.log[servers.runtimes.version()..];
        let excused = rechecks.map(|live| {
            written.iter().filter(|(name, _)| name == live.name()).count().min(RECHECK_WRITES)
        });
        match self.servers.writes() == servers.writes() + excused.sum::<usize>() {
            true => Ok(()),
            false => Err("the writes never end".to_owned()),
        }
    }
}

impl Servers {
    /// What Trellis rightly waits for: the retry that a status asks for, and maintenance windows.
    fn help(&self) -> Vec<Event> {
        let retries = ["a", "b"].into_iter().filter(|name| {
            let asks = |live: &LiveRuntime| {
                let diagnoses = &live.runtime.status.as_ref().unwrap().diagnoses;
                diagnoses.iter().any(|found| found.remedy.contains(keys::runtime::RETRY))
            };
            self.runtimes.get(name).is_some_and(|live| asks(&live))
        });
        let windows = ["one", "two"].into_iter().filter(|name| {
            self.shoots.get(name).is_some_and(|live| {
                // Whoever else has deleted it sees that through.
                let abandoned = live.state() == Some(OperationState::Failed)
                    && live.shoot.is_deleting()
                    && (self.oracle.deleted_from_outside || live.holder == Holder::Neighbour);
                live.shoot.confines_updates() || abandoned
            })
        });
        retries
            .map(|name| Event::Edit(name, Edit::Retry))
            .chain(windows.map(Event::Maintain))
            .collect()
    }

    /// Whether the Runtime has what it asks for, or says truly why not.
    fn judge(&self, live: &LiveRuntime) -> Result<(), String> {
        let status = live.runtime.status.as_ref().unwrap();
        let ready = status.condition(ConditionType::Ready).ok_or("has no status")?;
        if ready.observed_generation != live.runtime.metadata.generation {
            return Err("has an outdated status".to_owned());
        }
        let justified = match status.state {
            State::Ready => {
                return self.judge_ready(live).map_err(|lack| format!("is Ready, {lack}"));
            }
            State::Failed => self.bears_out(live, status.diagnoses[0].cause),
            State::Pending => {
                ready.reason == "UpdatesSuspended" && live.asks(Switch::Suspend.key())
            }
            State::Terminating => live.policy() == DeletionPolicy::Protect,
        };
        justified.then_some(()).ok_or(format!("stays {}: {}", status.state, ready.message))
    }

    fn judge_ready(&self, live: &LiveRuntime) -> Result<(), &'static str> {
        let held = self.last_shoot_of(live.name()).ok_or("but has no Shoot")?;
        let (uid, size) = (&held.shoot.metadata.uid, live.order.size);
        let id = held.shoot.annotation(keys::shoot::RUNTIME_ID).unwrap_or_default();
        let cluster = self.clusters.get(id).ok_or("but has no GardenerCluster")?;
        let secret = self.secrets.get(&cluster.spec.kubeconfig.secret.name);
        let unused = |switch: Switch| live.asks(switch.key()) && !live.asks(Switch::Suspend.key());
        let lacks = [
            ("but its Shoot is being deleted", held.shoot.is_deleting()),
            ("but its Shoot has another spec", held.size() != size),
            ("but is not set up", !self.oracle.is_set_up(uid, size) && !held.shoot.is_hibernated()),
            (
                "but has no kubeconfig for its cluster",
                secret.is_none_or(|secret| Kubeconfig::of(&secret).shoot_uid != *uid),
            ),
            (
                "but stays Stalled, although Gardener has not given up",
                live.runtime.status.as_ref().unwrap().condition(ConditionType::Stalled).is_some()
                    && held.state() != Some(OperationState::Failed),
            ),
            ("but has no finalizer", live.runtime.finalizers().is_empty()),
            ("but is not bound", live.runtime.annotation(keys::runtime::BOUND_SHOOT).is_none()),
            ("but an order is left standing", unused(Switch::Force) || unused(Switch::Recreate)),
            (
                "but its rotation is still forced",
                cluster.annotations().contains_key(keys::kubeconfig::FORCE_ROTATION),
            ),
        ];
        lacks.into_iter().find(|(_, holds)| *holds).map_or(Ok(()), |(lack, _)| Err(lack))
    }

    fn bears_out(&self, live: &LiveRuntime, cause: Cause) -> bool {
        let (claim, held) = (&live.claim, self.shoot_of(live.name()));
        let named = self.shoots.get(&claim.shoot).map(|shoot| shoot.holder.clone());
        // Two that each give way to the other would both wait for ever.
        let contested = self.runtimes.all().any(|other| {
            let diagnoses = &other.runtime.status.as_ref().unwrap().diagnoses;
            other.name() != live.name()
                && (other.claim.shoot == claim.shoot || other.claim.runtime_id == claim.runtime_id)
                && diagnoses.iter().all(|found| found.rule != "rival-runtime")
        });
        // A Runtime that never had a Shoot is free to ask for another.
        let pinned = live.order.shoot != claim.shoot && !self.oracle.provided.contains(live.name());
        match cause {
            _ if pinned => false,
            Cause::InvalidSpec => live.order.broken || live.order.shoot != claim.shoot,
            Cause::MachineTypeUnavailable => live.order.machine == Machine::Unheard,
            Cause::AdoptionNeedsConsent => {
                (named == Some(Holder::Nobody) || self.restore_needs_consent(live))
                    && !live.asks(Switch::Adopt.key())
            }
            Cause::ShootVanished => held.is_none() && !live.asks(Switch::Recreate.key()),
            Cause::NameConflict => {
                let left = self.config_maps.get(&authentication_config_map_name(&claim.shoot));
                named.is_none() && left.is_some() && self.oracle.may_be_blocked(&claim.shoot)
            }
            Cause::ShootOwnedByOther if self.id_is_kept(claim) => true,
            Cause::ShootOwnedByOther => {
                contested || held.is_none() && named.is_some_and(|holder| holder != Holder::Nobody)
            }
            _ => false,
        }
    }

    /// Within the limits of `docs/reliability.md`: a GardenerCluster stays if its id vanished with
    /// the Shoot or its cluster runs on, and a ConfigMap if another's Shoot may have referred to it.
    fn leftover(&self) -> Option<String> {
        let id_vanished = self.oracle.id_vanished();
        let claims = || self.runtimes.all().map(|live| &live.claim);
        let clusters = (self.clusters.all().map(|cluster| cluster.name()))
            .filter(|id| !self.oracle.orphaned.contains(*id))
            .filter(|id| !id_vanished && !claims().any(|claim| claim.runtime_id == *id));
        let secrets = self.secrets.all().map(|secret| secret.name()).filter(|name| {
            let protects = |live: &LiveRuntime| {
                live.policy() == DeletionPolicy::Protect && name.ends_with(&live.claim.runtime_id)
            };
            !self.clusters.all().any(|cluster| cluster.spec.kubeconfig.secret.name == *name)
                && !self.runtimes.all().any(|live| protects(live))
        });
        let config_maps = self.config_maps.all().map(|it| it.name()).filter(|name| {
            let shoots = self.shoots.all().map(|live| live.name());
            let shoots = shoots.chain(self.oracle.intruded.iter().copied());
            let mut users = shoots.chain(claims().map(|claim| &*claim.shoot));
            !users.any(|shoot| authentication_config_map_name(shoot) == *name)
        });
        clusters.chain(secrets).chain(config_maps).next().map(str::to_owned)
    }
}
