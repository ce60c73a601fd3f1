//! What can happen in a history. An event that does not fit the moment does nothing, so that
//! any part of a history is a history too.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;
use serde_json::json;
use trellis_api::gardener::OperationState;
use trellis_api::{Binding, DeletionPolicy, Runtime, RuntimeStatus, keys};
use trellis_controller::request::Kind;
use trellis_shoot::{Config, Context, Features, Identity};

use super::control_plane::prune;
use super::garden::raise_generation;
use super::gardenlet::Trouble;
use super::neighbour::Neighbour;
use super::network::Fault;
use super::objects::{Holder, LiveRuntime};
use super::order::{Machine, Order};
use super::restores::Etcd;
use super::servers::Servers;

const OTHER_FINALIZER: &str = "example.com/clean-up";

/// Where a history begins. The Runtime is `a`, with the Shoot `one` and the id `x`.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Opening {
    Empty,
    Ready,
    /// Ready, with only the marks and the status that KIM writes.
    LeftByKim,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Event {
    /// So many of the moves that are possible happen, in an order drawn from the seed.
    Run {
        moves: u8,
        seed: u16,
    },
    /// All happens that can without time passing.
    Settle,
    /// So many seconds pass in which nothing moves.
    Wait(u16),
    Crash,
    Arm(Fault),
    /// The oldest late request takes effect.
    Land,
    /// The leader's watch shows nothing until it is thawed.
    Freeze(Kind),
    Thaw(Kind),
    /// The watch has to list again.
    Expire(Kind),
    /// The settings are reloaded.
    Reconfigure,
    /// Gardener's kubeconfig is replaced.
    NewCredentials,
    /// A second replica runs, perhaps with a watch that shows nothing.
    Standby {
        frozen: Option<Kind>,
    },
    /// The leader loses the Lease to a standby.
    Failover,
    GardenerDown(bool),
    GardenletPaused(bool),
    BackUp,
    /// To the latest backup, or else to the opening.
    RollBack(Etcd),
    Neighbour(Neighbour),

    Apply {
        runtime: &'static str,
        shoot: &'static str,
        id: &'static str,
    },
    /// With labels, annotations and finalizers.
    Copy {
        from: &'static str,
        to: &'static str,
    },
    Edit(&'static str, Edit),
    Delete(&'static str),
    /// The Runtime comes back from a backup, with a new UID, generation 1 and no status.
    Restore(&'static str),
    /// The same, from a backup that has the spec before the latest change.
    RestoreOlder(&'static str),
    ForceRotation(&'static str),
    DeleteSecret(&'static str),
    /// Another controller puts its finalizer on the GardenerCluster, or takes it off.
    HoldCluster(&'static str, bool),
    InstallKimsCrd,

    Intrude(&'static str, Intruder),
    DeleteShoot(&'static str),
    /// Someone removes this annotation from the Shoot `one`, if Trellis has written it.
    DropMark(&'static str),
    /// From now on a webhook drops this annotation from each write to a Shoot, or none.
    Webhook(Option<&'static str>),
    /// The gardenlet's next run fails.
    Doom(Trouble),
    /// A routine run on an unchanged Shoot.
    Resync(&'static str),
    Hibernate(&'static str, bool),
    /// From now on the Shoot takes changes only in its maintenance window.
    Confine(&'static str),
    Maintain(&'static str),
    BindingMissing(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Edit {
    Scale,
    Machine(Machine),
    Broken(bool),
    Rename(&'static str),
    Relabel(&'static str),
    /// Edits the binding to name this Shoot and this id.
    Rebind(&'static str, &'static str),
    Set(Switch),
    Unset(Switch),
    Retry,
    DropAnnotations,
    Policy(DeletionPolicy),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Switch {
    Adopt,
    Force,
    Recreate,
    Suspend,
}

impl Switch {
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Adopt => keys::runtime::ADOPT_SHOOT,
            Self::Force => keys::runtime::FORCE,
            Self::Recreate => keys::runtime::RECREATE_SHOOT,
            Self::Suspend => keys::runtime::SUSPEND,
        }
    }
}

/// A Shoot that no Runtime of ours made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Intruder {
    /// It carries another control plane's id.
    Foreign,
    /// It carries no id.
    Unmarked(Machine),
}

impl Servers {
    /// What users and Gardener's staff do.
    pub(super) fn undergo(&mut self, event: Event) {
        match event {
            Event::Apply { .. } | Event::Copy { .. } if self.kims_shoot_may_be_left() => {}
            Event::Apply { runtime, shoot, id } => {
                let order = Order::new(shoot, 2 + self.serial());
                self.apply(runtime, id, order);
            }
            Event::Copy { from, to } => {
                if let Some(original) = self.runtimes.get(from) {
                    let mut copy = original.runtime.clone();
                    copy.metadata.name = Some(to.to_owned());
                    self.create_runtime(copy, original.order);
                }
            }
            Event::Edit(name, edit) => self.edit_runtime(name, edit),
            Event::Delete(name) => {
                if let Some(live) = self.runtimes.get(name).filter(|live| !live.is_deleting()) {
                    let mut runtime = live.runtime.clone();
                    runtime.metadata.deletion_timestamp = Some(Time(self.now));
                    runtime.metadata.generation = runtime.metadata.generation.map(|it| it + 1);
                    self.store_runtime(LiveRuntime::new(runtime, live.order));
                }
            }
            Event::Restore(name) => self.restore(name, |_, _| true),
            Event::RestoreOlder(name) => {
                self.restore(name, |old, live| old.order.size != live.order.size)
            }
            Event::ForceRotation(id) => {
                if let Some(mut cluster) = self.clusters.get(id).as_deref().cloned() {
                    let force = keys::kubeconfig::FORCE_ROTATION.to_owned();
                    cluster.annotations_mut().insert(force, "true".to_owned());
                    self.clusters.put(cluster);
                }
            }
            Event::DeleteSecret(id) => self.secrets.remove(&format!("kubeconfig-{id}")),
            Event::HoldCluster(id, holds) => {
                if let Some(mut cluster) = self.clusters.get(id).as_deref().cloned() {
                    cluster.finalizers_mut().retain(|name| name != OTHER_FINALIZER);
                    cluster.finalizers_mut().extend(holds.then(|| OTHER_FINALIZER.to_owned()));
                    self.store_cluster(cluster);
                }
            }
            Event::InstallKimsCrd => self.prunes = true,

            Event::Intrude(name, intruder) => self.intrude(name, intruder),
            Event::DeleteShoot(name) => {
                self.oracle.deleted_from_outside = true;
                self.begin_deletion(name);
            }
            Event::DropMark(mark) | Event::Webhook(Some(mark)) if !self.can_lose(mark) => {}
            Event::DropMark(mark) => self.change_shoot("one", |shoot| {
                let annotations = shoot["metadata"]["annotations"].as_object_mut().unwrap();
                if annotations.contains_key(keys::shoot::RUNTIME_UID) {
                    annotations.remove(mark);
                }
            }),
            Event::Webhook(mark) => self.webhook = mark.is_some(),
            Event::Doom(trouble) => self.doom = Some(trouble),
            Event::Resync(name) => {
                let settled = self.shoots.get(name).filter(|live| !live.needs_gardenlet());
                if let Some(live) =
                    settled.filter(|it| it.state() == Some(OperationState::Succeeded))
                {
                    self.start_run(&live);
                }
            }
            Event::Hibernate(name, asleep) => {
                self.oracle.note_hibernation();
                self.change_shoot(name, |shoot| {
                    shoot["spec"]["hibernation"] = json!({"enabled": asleep});
                    raise_generation(shoot);
                });
            }
            Event::Confine(name) => self.change_shoot(name, |shoot| {
                shoot["spec"]["maintenance"]["confineSpecUpdateRollout"] = json!(true);
            }),
            Event::Maintain(name) => self.change_shoot(name, raise_generation),
            Event::BindingMissing(missing) => self.lacks_binding = missing,
            Event::GardenerDown(down) => self.gardener_is_down = down,
            _ => unreachable!("{event:?} is the world's"),
        }
    }

    pub(super) fn apply(&mut self, name: &str, id: &str, order: Order) {
        let mut runtime = Runtime::new(name, order.spec());
        runtime.labels_mut().insert(keys::label::RUNTIME_ID.to_owned(), id.to_owned());
        self.create_runtime(runtime, order);
    }

    pub(super) fn create_runtime(&mut self, mut runtime: Runtime, order: Order) {
        if self.runtimes.get(&runtime.name_any()).is_some() {
            return;
        }
        let order = Order { is_neighbours: self.is_neighbour, ..order };
        let metadata = &mut runtime.metadata;
        (metadata.uid, metadata.generation) = (Some(self.uid()), Some(1));
        (metadata.creation_timestamp, metadata.deletion_timestamp) = (Some(Time(self.now)), None);
        metadata.namespace = Some("kcp-system".to_owned());
        let mut status = RuntimeStatus::default();
        status.observed_generation = (!self.prunes).then_some(-1);
        runtime.status = Some(status);
        self.store_runtime(LiveRuntime::new(runtime, order));
    }

    /// `backup` chooses among the versions of the Runtime, the latest first.
    fn restore(&mut self, name: &str, backup: impl Fn(&LiveRuntime, &LiveRuntime) -> bool) {
        let Some(live) = self.runtimes.get(name).filter(|live| !live.is_deleting()) else { return };
        let versions = self.runtimes.log.iter().rev().filter_map(|(_, version)| version.clone());
        let backup = versions
            .filter(|version| version.runtime.metadata.uid == live.runtime.metadata.uid)
            .find(|version| backup(version, &live));
        if let Some(backup) = backup.filter(|backup| self.can_tell_restored(backup)) {
            self.runtimes.remove(name);
            self.create_runtime(backup.runtime.clone(), backup.order);
            self.oracle.restored.insert(name.to_owned());
        }
    }

    fn edit_runtime(&mut self, name: &str, edit: Edit) {
        let Some(live) = self.runtimes.get(name) else { return };
        let (mut runtime, mut order, serial) = (live.runtime.clone(), live.order, self.serial());
        let annotations = runtime.annotations_mut();
        match edit {
            Edit::Scale => order.size = 2 + serial,
            Edit::Machine(machine) => order = Order { machine, size: 2 + serial, ..order },
            Edit::Broken(broken) => order.broken = broken,
            Edit::Rename(shoot) => order.shoot = shoot,
            Edit::Relabel(id) => {
                runtime.labels_mut().insert(keys::label::RUNTIME_ID.to_owned(), id.to_owned());
            }
            Edit::Rebind(shoot, id) => {
                let Ok(Some(mut binding)) = Binding::of(&live.runtime) else { return };
                (binding.shoot, binding.runtime_id) = (shoot.to_owned(), id.to_owned());
                annotations
                    .insert(keys::runtime::BOUND_SHOOT.to_owned(), json!(binding).to_string());
            }
            Edit::Set(switch) => _ = annotations.insert(switch.key().to_owned(), "true".to_owned()),
            Edit::Unset(switch) => _ = annotations.remove(switch.key()),
            Edit::Retry => _ = annotations.insert(keys::runtime::RETRY.into(), serial.to_string()),
            Edit::DropAnnotations => annotations.clear(),
            Edit::Policy(policy) => {
                annotations.insert(keys::runtime::DELETION_POLICY.to_owned(), policy.to_string());
            }
        }
        if order != live.order {
            runtime.spec = order.spec();
            runtime.metadata.generation = runtime.metadata.generation.map(|it| it + 1);
        }
        let edited = LiveRuntime::new(runtime, order);
        if self.can_trace_shoot(&edited) {
            // Under the same UID, a spec that is edited after a restore is the user's latest word.
            let edited_since = self.oracle.rolled_back && order != live.order;
            if edited_since || matches!(edit, Edit::Set(Switch::Adopt) | Edit::Machine(_)) {
                self.oracle.consented.insert(edited.runtime.uid().unwrap());
            }
            self.store_runtime(edited);
        }
    }

    fn intrude(&mut self, name: &'static str, intruder: Intruder) {
        let (machine, holder, annotations) = match intruder {
            Intruder::Foreign => (
                Machine::Small,
                Holder::OtherControlPlane,
                json!({keys::shoot::RUNTIME_ID: "elsewhere"}),
            ),
            Intruder::Unmarked(machine) => (machine, Holder::Nobody, json!({})),
        };
        if self.shoots.get(name).is_none() {
            let runtime = Runtime::new(name, Order { machine, ..Order::new(name, 2) }.spec());
            let (config, features, now) = (&Config::default(), Features::default(), self.now);
            let context = Context {
                config,
                features,
                project: "demo",
                now,
                profile: None,
                seeds: None,
                acl: None,
            };
            let plan = trellis_shoot::create(&runtime, &Identity::of(&runtime), &context);
            let mut shoot = plan.unwrap().shoot;
            shoot["metadata"]["annotations"] = annotations;
            self.insert_shoot(shoot, holder);
            self.oracle.intruded.insert(name);
        }
    }

    /// Takes from the Runtime `a` and its Shoot all that KIM does not write.
    pub(super) fn hand_to_kim(&mut self) {
        self.change_shoot("one", |shoot| {
            shoot["metadata"]["annotations"] =
                json!({keys::shoot::RUNTIME_ID: "x", keys::shoot::RUNTIME_GENERATION: "1"});
        });
        let live = self.runtimes.get("a").unwrap();
        let mut runtime = live.runtime.clone();
        runtime.metadata.annotations = None;
        let status = runtime.status.as_mut().unwrap();
        prune(status);
        status.observed_generation = Some(-1);
        status.conditions.retain(|it| ["Provisioned", "Configured"].contains(&&*it.type_));
        status.conditions.iter_mut().for_each(|it| it.observed_generation = None);
        self.store_runtime(LiveRuntime::new(runtime, live.order));
    }
}
