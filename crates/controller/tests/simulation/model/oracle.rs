//! What is true, kept apart from what the objects say, and the invariants that hold at every step.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use trellis_api::{
    Cause, ConditionStatus, ConditionType, DeletionPolicy, GardenerCluster, Origin, RuntimeStatus,
    State, keys,
};
use trellis_lifecycle::Claim;

use super::gardenlet::Trouble;
use super::objects::{Holder, Kubeconfig, LiveRuntime, LiveShoot};
use super::servers::Servers;
use super::status_rules;
use super::table::{Object, Stored};

/// What a Runtime does to a Shoot that exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ShootWrite {
    Update,
    /// Annotates it, or writes into its cluster.
    Use,
    Release,
    Delete,
}

#[derive(Clone, Default)]
pub(crate) struct Oracle {
    /// The first invariant that was broken.
    pub(super) violation: Option<String>,
    /// For each Runtime, the causes for which it may be `Failed` now.
    pub(super) allowed_causes: BTreeMap<String, BTreeSet<Cause>>,
    /// A test has written a Shoot's status, so the oracle cannot know which causes are true.
    pub(super) scripted: bool,
    /// Someone has deleted a Shoot behind the operator's back.
    pub(super) deleted_from_outside: bool,
    /// What each Runtime was last bound to, for as long as it has the finalizer.
    pub(super) bound: BTreeMap<String, Claim>,
    /// An edit has taken a Runtime's binding away.
    pub(super) binding_was_lost: bool,
    /// For a while, only a Shoot has known its Runtime's id.
    pub(super) id_rests_on_shoot: bool,
    /// The names of the Shoots that others have made, or that were left running on purpose.
    pub(super) intruded: BTreeSet<&'static str>,
    /// The Runtimes that have had a Shoot.
    pub(super) provided: BTreeSet<String>,
    /// The Runtimes that came back from a backup, and have not updated their Shoot since.
    pub(super) restored: BTreeSet<String>,
    /// The Runtimes, by UID, on which someone has set `adopt-shoot` or chosen the machines. What a
    /// backup holds does not count.
    pub(super) consented: BTreeSet<String>,
    /// The ids whose GardenerCluster was left on purpose.
    pub(super) orphaned: BTreeSet<String>,
    /// Each Runtime as the server had it when no reconcile was last under way.
    pub(super) at_rest: BTreeMap<String, Stored<LiveRuntime>>,
    /// The Shoots, by UID, that were adopted with nobody's consent.
    pub(super) adopted_without_consent: BTreeSet<String>,
    /// The Shoots, by UID, that our Runtimes or the neighbour's have ever held.
    our_shoots: BTreeSet<String>,
    pub(super) neighbours_shoots: BTreeSet<String>,
    /// One of the servers has been put back to an earlier state.
    pub(super) rolled_back: bool,
    /// Each Shoot's UID with each size that a run has completed.
    rolled_out: BTreeSet<(String, i64)>,
    /// Each cluster that was set up, with the size of the Runtime at that time.
    set_up: BTreeSet<(String, i64)>,
    hibernated: bool,
    pub(super) passing_failures: u32,
    /// Every `state` that was written for a Runtime, without repeats.
    pub(crate) states: BTreeMap<String, Vec<State>>,
}

impl Oracle {
    pub(super) fn require(&mut self, holds: bool, invariant: impl FnOnce() -> String) {
        if !holds {
            self.violation.get_or_insert_with(invariant);
        }
    }

    pub(super) fn note_run(&mut self, live: &LiveShoot, trouble: Option<Trouble>) {
        match trouble {
            None => _ = self.rolled_out.insert((live.shoot.metadata.uid.clone(), live.rolling_out)),
            Some(Trouble::NoCapacity) => self.passing_failures += 1,
            Some(Trouble::Hiccup | Trouble::NoQuota) => {}
        }
    }

    /// Whether a Runtime's id may have gone with the only Shoot that knew it.
    pub(super) fn id_vanished(&self) -> bool {
        self.id_rests_on_shoot && self.deleted_from_outside
    }

    /// Whether a ConfigMap that is left of an earlier Shoot may block the name.
    pub(super) fn may_be_blocked(&self, shoot: &str) -> bool {
        self.intruded.contains(shoot) || self.id_vanished()
    }

    fn note_left_running(&mut self, shoot: &str) {
        self.intruded.extend(["one", "two"].into_iter().find(|name| *name == shoot));
    }

    pub(super) fn note_hibernation(&mut self) {
        self.hibernated = true;
    }

    pub(super) fn note_set_up(&mut self, shoot_uid: &str, size: i64) {
        self.set_up.insert((shoot_uid.to_owned(), size));
    }

    pub(super) fn is_rolled_out(&self, shoot_uid: &str, size: i64) -> bool {
        self.rolled_out.contains(&(shoot_uid.to_owned(), size))
    }

    pub(super) fn is_set_up(&self, shoot_uid: &str, size: i64) -> bool {
        self.set_up.contains(&(shoot_uid.to_owned(), size))
    }
}

impl Servers {
    pub(super) fn shoot_of(&self, runtime: &str) -> Option<&LiveShoot> {
        let held =
            |live: &&LiveShoot| matches!(&live.holder, Holder::Runtime(name) if name == runtime);
        self.shoots.all().map(|live| &**live).find(held)
    }

    /// The same, or else the Shoot that it held until a restore.
    pub(super) fn last_shoot_of(&self, runtime: &str) -> Option<&LiveShoot> {
        let lost = || self.shoots.all().map(|it| &**it).find(|it| it.holder.has_lost(runtime));
        self.shoot_of(runtime).or_else(lost)
    }

    /// No Shoot is left without its Runtime.
    pub(super) fn check(&mut self) {
        self.allow_true_causes();
        self.check_neighbours_secrets();
        for live in self.shoots.all() {
            if let Holder::Runtime(holder) = &live.holder {
                self.oracle.our_shoots.insert(live.shoot.metadata.uid.clone());
                let kept = live.shoot.is_deleting() || self.runtimes.get(holder).is_some();
                self.oracle.require(kept, || {
                    format!("the Shoot {} is left without its Runtime {holder}", live.name())
                });
            }
        }
    }

    /// At most one Shoot per Runtime.
    pub(super) fn check_creation(&mut self, by: &LiveRuntime) -> Holder {
        if by.order.is_neighbours {
            return Holder::Neighbour;
        }
        let first = self.shoot_of(by.name()).is_none();
        self.oracle.require(first, || format!("{} has two Shoots", by.name()));
        self.oracle.provided.insert(by.name().to_owned());
        Holder::Runtime(by.name().to_owned())
    }

    /// No write to another's Shoot. Returns whose it is afterwards.
    pub(super) fn check_shoot_write(
        &mut self,
        by: &LiveRuntime,
        live: &LiveShoot,
        write: ShootWrite,
    ) -> Holder {
        if by.order.is_neighbours {
            return self.check_neighbours_write(by, live, write);
        }
        if write == ShootWrite::Release {
            self.oracle.note_left_running(live.name());
        }
        let returned = live.holder.has_lost(by.name());
        // A late request may outlive the Runtime that it was made for.
        let exists =
            self.runtimes.get(by.name()).is_some_and(|it| it.runtime.uid() == by.runtime.uid());
        let (uid, consent) = (&live.shoot.metadata.uid, by.asks(keys::runtime::ADOPT_SHOOT));
        let consented = self.oracle.consented.contains(by.runtime.metadata.uid.as_ref().unwrap());
        if write == ShootWrite::Update
            && (exists && self.oracle.restored.remove(by.name()) || returned)
        {
            self.oracle.require(
                consented || live.holder == Holder::Nobody || !live.has_other_machines_than(by),
                || format!("{} replaced the nodes of {} from a backup", by.name(), live.name()),
            );
        }
        self.oracle.require(
            write != ShootWrite::Delete
                || by.is_deleting() && by.policy() == DeletionPolicy::Delete,
            || format!("{} deleted {}, which it does not ask for", by.name(), live.name()),
        );
        if returned && !exists && write != ShootWrite::Release {
            return live.holder.clone();
        }
        if returned || matches!(live.holder, Holder::LostRuntime(_)) && consent {
            let holder = self.check_creation(by);
            return if write == ShootWrite::Release { Holder::Nobody } else { holder };
        }
        if live.holder == Holder::Nobody && write == ShootWrite::Update {
            let harmless = !live.has_other_machines_than(by);
            self.oracle.require(consent || harmless, || {
                format!("{} replaced the nodes of {} without consent", by.name(), live.name())
            });
            // Status is proof enough of who created a Shoot that has lost its annotations.
            let shown = by.runtime.status.as_ref().and_then(|status| status.shoot.as_ref());
            let created = shown.is_some_and(|it| it.uid == *uid && it.origin == Origin::Created);
            match consent || created {
                true => self.oracle.adopted_without_consent.remove(uid),
                false => self.oracle.adopted_without_consent.insert(uid.clone()),
            };
            return self.check_creation(by);
        }
        let ours = Holder::Runtime(by.name().to_owned());
        let protected = write == ShootWrite::Delete
            && self.oracle.adopted_without_consent.contains(uid)
            && !consent;
        self.oracle.require(live.holder == ours && !protected, || {
            format!("{} did {write:?} to {}, held by {:?}", by.name(), live.name(), live.holder)
        });
        if write == ShootWrite::Release { Holder::Nobody } else { ours }
    }

    /// No Shoot is updated or deleted for a Runtime that had changed before the reconcile began.
    pub(super) fn check_is_latest(&mut self, by: &Stored<LiveRuntime>) {
        let wishes = |live: &LiveRuntime| (live.runtime.uid(), live.order, live.policy());
        let later = self.oracle.at_rest.get(by.name());
        let later = later.filter(|later| !by.order.is_neighbours && later.is_later_than(by));
        let outdated = later.is_some_and(|later| wishes(later) != wishes(by));
        self.oracle.require(!outdated, || format!("an outdated {} writes its Shoot", by.name()));
    }

    /// What a Runtime may leave behind when it goes.
    pub(super) fn check_removal(&mut self, live: &LiveRuntime) {
        let held = self.last_shoot_of(live.name()).cloned();
        let returned = held.as_ref().is_some_and(|held| held.holder.has_lost(live.name()));
        let restored = self.oracle.restored.remove(live.name());
        // A Shoot with its id runs on for someone else, and was or may have been its own.
        let in_doubt = restored || self.oracle.binding_was_lost;
        let runs_on = self.shoots.all().any(|other| {
            (in_doubt || self.oracle.our_shoots.contains(&other.shoot.metadata.uid))
                && matches!(other.holder, Holder::LostRuntime(_) | Holder::Neighbour)
                && other.shoot.annotation(keys::shoot::RUNTIME_ID) == Some(&live.claim.runtime_id)
        });
        let unconsented = (restored || returned)
            && held
                .as_ref()
                .is_some_and(|held| held.size() != live.order.size || live.order.broken);
        if unconsented || runs_on || live.policy() == DeletionPolicy::Orphan {
            self.oracle.orphaned.insert(live.claim.runtime_id.clone());
        }
        if let Some(held) = held.filter(|_| unconsented) {
            self.oracle.note_left_running(held.name());
            self.shoots.annotate(held.name(), |held| held.holder = held.holder.lost());
        }
    }

    /// No living Runtime's GardenerCluster is deleted.
    pub(super) fn check_cluster_deletion(&mut self, cluster: &GardenerCluster) {
        let serves = |live: &LiveRuntime| {
            self.shoot_of(live.name()).is_some_and(|held| {
                held.name() == cluster.spec.shoot.name
                    && held.shoot.annotation(keys::shoot::RUNTIME_ID) == Some(cluster.name())
            })
        };
        let user = self.runtimes.all().find(|live| !live.is_deleting() && serves(live));
        let user = user.map(|live| live.name().to_owned());
        self.oracle.require(user.is_none(), || {
            format!("the GardenerCluster {} of the living {user:?} was deleted", cluster.name())
        });
    }

    /// No empty kubeconfig, and none for the cluster of another control plane.
    pub(super) fn check_secret(&mut self, secret: &Secret) {
        let (name, opens) = (secret.name_any(), Kubeconfig::of(secret).shoot_uid);
        self.oracle.require(!opens.is_empty(), || format!("the Secret {name} holds no kubeconfig"));
        let foreign = self.shoots.all().find(|live| {
            live.shoot.metadata.uid == opens
                && matches!(live.holder, Holder::Neighbour | Holder::OtherControlPlane)
                && !self.oracle.our_shoots.contains(&opens)
        });
        // A GardenerCluster alone, as anyone may create it, names its Shoot by name only.
        let can_tell = |live: &Stored<LiveShoot>| {
            live.shoot.annotation(keys::shoot::CONTROL_PLANE).is_some()
                || self.secrets.get(&name).is_some()
                || self.runtimes.all().any(|live| name.ends_with(&live.claim.runtime_id))
        };
        let wrong = foreign.is_some_and(can_tell);
        self.oracle.require(!wrong, || format!("{name} opens another's cluster"));
    }

    /// No `Ready` for a generation that is not rolled out, and no `Failed` from a passing fault.
    pub(super) fn check_status(&mut self, live: &LiveRuntime, status: &RuntimeStatus) {
        let (oracle, name, size) = (&mut self.oracle, live.name(), live.order.size);
        let broken = status_rules::check(&live.runtime, status);
        oracle.require(broken.is_none(), || format!("the status of {name} breaks: {broken:?}"));

        let states = oracle.states.entry(name.to_owned()).or_default();
        states.push(status.state);
        states.dedup();
        match status.state {
            State::Ready => {
                // A `Ready` that is carried over while the Shoot cannot be seen may name none.
                let Some(shoot) = &status.shoot else { return };
                oracle
                    .require(!live.order.broken && oracle.is_rolled_out(&shoot.uid, size), || {
                        format!("{name} is Ready, but size {size} is not rolled out")
                    });
                let owed = status
                    .condition(ConditionType::Configured)
                    .is_some_and(|configured| configured.status != ConditionStatus::True);
                oracle.require(
                    oracle.is_set_up(&shoot.uid, size) || oracle.hibernated && owed,
                    || format!("{name} is Ready, but its cluster is not set up"),
                );
            }
            State::Failed => {
                let cause = status.diagnoses.first().map(|leading| leading.cause);
                let allowed =
                    cause.is_some_and(|cause| oracle.allowed_causes[name].contains(&cause));
                oracle.require(allowed || oracle.scripted, || {
                    format!("{name} is Failed with {cause:?}, which is not true, or is cured")
                });
            }
            State::Pending | State::Terminating => {}
        }
    }
}
