//! One life of the operator: its caches, queues and memory, and who is looked at on a change.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::LazyLock;

use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use trellis_api::{Diagnosis, GardenerCluster, Timestamp, keys};
use trellis_diagnose::Catalogue;
use trellis_lifecycle::kubeconfig::{self, StoredKubeconfig};
use trellis_lifecycle::{
    Claim, Landscape, LiveReads, Observation, Outage, Policy, ReconcileState, Seen,
};
use trellis_shoot::{Config, Context, Features};

use super::garden::LiveShoot;
use super::network::{Network, Server, unreachable};
use super::plane::LiveRuntime;
use super::servers::Servers;
use super::table::{Cache, Object, Stored};

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::builtin);
static CONFIG: LazyLock<Config> = LazyLock::new(Config::default);
static LANDSCAPE: LazyLock<Landscape> =
    LazyLock::new(|| Landscape { identity: None, host: "garden.example.com".to_owned() });

pub(super) fn context(now: Timestamp) -> Context<'static> {
    let (config, features) = (&*CONFIG, Features::default());
    Context { config, features, project: "demo", now, profile: None, seeds: None, acl: None }
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Watch {
    Runtimes,
    Clusters,
    Secrets,
    Shoots,
}

impl Watch {
    pub(crate) const ALL: [Self; 4] = [Self::Runtimes, Self::Clusters, Self::Secrets, Self::Shoots];
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Queue {
    Report,
    Shoot,
    SetUp,
    Probe,
    Kubeconfig,
}

/// An object's turn in a lane.
pub(super) type Job = (Queue, String);

pub(super) struct Operator {
    pub(super) network: Rc<Network>,
    pub(super) policy: Policy,
    pub(super) state: RefCell<State>,
}

pub(super) struct State {
    pub(super) runtimes: Cache<LiveRuntime>,
    pub(super) clusters: Cache<GardenerCluster>,
    pub(super) secrets: Cache<Secret>,
    /// `None` until Gardener has answered a list.
    pub(super) shoots: Option<Cache<LiveShoot>>,
    pub(super) outage: Option<Outage>,
    pub(super) queued: BTreeSet<Job>,
    pub(super) timers: BTreeMap<Job, Timestamp>,
    pub(super) kubeconfigs: BTreeMap<String, (kubeconfig::RotationState, Option<Diagnosis>)>,
    /// With the UID of the Runtime that each is about.
    memories: BTreeMap<String, (Option<String>, ReconcileState)>,
}

impl Operator {
    pub(super) fn start(network: Rc<Network>, policy: Policy) -> Rc<Self> {
        let servers = network.servers.borrow();
        let mut state = State {
            runtimes: Cache::list(&servers.runtimes),
            clusters: Cache::list(&servers.clusters),
            secrets: Cache::list(&servers.secrets),
            shoots: None,
            outage: None,
            queued: BTreeSet::new(),
            timers: BTreeMap::new(),
            kubeconfigs: BTreeMap::new(),
            memories: BTreeMap::new(),
        };
        state.sweep();
        drop(servers);
        Rc::new(Self { network, policy, state: RefCell::new(state) })
    }

    pub(super) fn snapshot(&self, name: &str) -> Option<Snapshot<'_>> {
        let (state, now) = (&mut *self.state.borrow_mut(), self.network.now());
        let Some(live) = state.runtimes.get(name) else {
            state.memories.remove(name);
            return None;
        };
        let uid = live.runtime.uid();
        if state.memories.get(name).is_none_or(|(known, _)| *known != uid) {
            let memory = ReconcileState::new(&live.runtime, now, &self.policy);
            state.memories.insert(name.to_owned(), (uid, memory));
        }
        let Claim { shoot, runtime_id, .. } = &live.claim;
        let rivals = state.runtimes.all().map(|other| &other.claim).filter(|other| {
            other.runtime != name && (other.shoot == *shoot || other.runtime_id == *runtime_id)
        });
        Some(Snapshot {
            operator: self,
            now,
            rivals: rivals.cloned().collect(),
            shoot: state.shoot(shoot),
            cluster: state.clusters.get(runtime_id),
            secret: state.secret_of(runtime_id).map(|it| StoredKubeconfig::of(&it.metadata)),
            trouble: state.kubeconfigs.get(runtime_id).and_then(|(_, trouble)| trouble.clone()),
            outage: state.outage.clone(),
            memory: state.memories[name].1.clone(),
            live,
        })
    }

    /// Opens or closes the breaker, to agree with how Gardener is.
    pub(super) fn trip_breaker(&self) {
        let (state, since) = (&mut *self.state.borrow_mut(), self.network.now());
        if state.outage.take().is_none() {
            state.outage = Some(Outage { since, diagnosis: unreachable(Server::Gardener) });
            for job in state.reports(|_| true) {
                state.wake_at(job, since + self.policy.grace_period);
            }
        }
        state.sweep();
    }
}

impl State {
    pub(super) fn shoot(&self, name: &str) -> Seen<Stored<LiveShoot>> {
        self.shoots.as_ref().map_or(Seen::Unknown, |shoots| shoots.get(name).into())
    }

    pub(super) fn secret_of(&self, cluster: &str) -> Option<Stored<Secret>> {
        self.secrets.get(&format!("kubeconfig-{cluster}"))
    }

    pub(super) fn wake_at(&mut self, job: Job, time: Timestamp) {
        let due = self.timers.entry(job).or_insert(time);
        *due = time.min(*due);
    }

    pub(super) fn is_behind(&self, watch: Watch, servers: &Servers) -> bool {
        match watch {
            Watch::Runtimes => self.runtimes.is_behind(&servers.runtimes),
            Watch::Clusters => self.clusters.is_behind(&servers.clusters),
            Watch::Secrets => self.secrets.is_behind(&servers.secrets),
            Watch::Shoots => {
                !servers.gardener_is_down
                    && self.shoots.as_ref().is_none_or(|shoots| shoots.is_behind(&servers.shoots))
            }
        }
    }

    pub(super) fn advance(&mut self, watch: Watch, servers: &Servers) {
        match (watch, &mut self.shoots) {
            (Watch::Runtimes, _) => self.runtimes.advance(&servers.runtimes),
            (Watch::Clusters, _) => self.clusters.advance(&servers.clusters),
            (Watch::Secrets, _) => self.secrets.advance(&servers.secrets),
            (Watch::Shoots, Some(shoots)) => shoots.advance(&servers.shoots),
            (Watch::Shoots, None) => {
                self.shoots = Some(Cache::list(&servers.shoots));
                self.sweep();
            }
        }
    }

    pub(super) fn sweep(&mut self) {
        self.report_on(|_| true);
        let clusters = self.clusters.all().map(|cluster| cluster.name_any());
        let clusters = clusters.chain(self.secrets.all().map(|secret| made_for(secret)));
        self.queued.extend(clusters.map(|cluster| (Queue::Kubeconfig, cluster)));
    }

    /// Queues no more than the operator's triggers do, so that a missing one shows as a stall.
    pub(super) fn follow_changes(&mut self) {
        for versions in std::mem::take(&mut self.runtimes.changes) {
            let claims = versions.each_ref().map(|live| live.as_ref().map(|live| &live.claim));
            for claim in claims.into_iter().flatten() {
                self.queued.insert((Queue::Report, claim.runtime.clone()));
                if claims[0] != claims[1] {
                    self.report_on(|it| {
                        it.shoot == claim.shoot || it.runtime_id == claim.runtime_id
                    });
                    self.queued.insert((Queue::Kubeconfig, claim.runtime_id.clone()));
                }
            }
        }
        let clusters = self.clusters.changes.drain(..).flatten().flatten().map(|it| it.name_any());
        let secrets = self.secrets.changes.drain(..).flatten().flatten().map(|it| made_for(&it));
        for id in clusters.chain(secrets).collect::<Vec<_>>() {
            self.report_on(|claim| claim.runtime_id == id);
            self.queued.insert((Queue::Kubeconfig, id));
        }
        let shoots = self.shoots.as_mut().map(|shoots| std::mem::take(&mut shoots.changes));
        for shoot in shoots.into_iter().flatten().flatten().flatten() {
            self.report_on(|claim| claim.shoot == shoot.name());
            let clusters = self.clusters.all().filter(|it| it.spec.shoot.name == shoot.name());
            self.queued.extend(clusters.map(|cluster| (Queue::Kubeconfig, cluster.name_any())));
        }
    }

    pub(super) fn report_on(&mut self, concerned: impl Fn(&Claim) -> bool) {
        self.queued.extend(self.reports(concerned));
    }

    fn reports(&self, concerned: impl Fn(&Claim) -> bool) -> Vec<Job> {
        let runtimes = self.runtimes.all().filter(|live| concerned(&live.claim));
        runtimes.map(|live| (Queue::Report, live.name().to_owned())).collect()
    }
}

fn made_for(secret: &Secret) -> String {
    secret.labels()[keys::label::CLUSTER_NAME].clone()
}

/// Owns what an [`Observation`] borrows.
pub(super) struct Snapshot<'a> {
    pub(super) operator: &'a Operator,
    pub(super) live: Stored<LiveRuntime>,
    pub(super) shoot: Seen<Stored<LiveShoot>>,
    pub(super) cluster: Option<Stored<GardenerCluster>>,
    now: Timestamp,
    rivals: Vec<Claim>,
    secret: Option<StoredKubeconfig>,
    trouble: Option<Diagnosis>,
    outage: Option<Outage>,
    memory: ReconcileState,
}

impl Snapshot<'_> {
    pub(super) fn observe<T>(&self, look: &LiveReads, judge: impl FnOnce(&Observation) -> T) -> T {
        judge(&Observation {
            policy: &self.operator.policy,
            catalogue: &CATALOGUE,
            context: &context(self.now),
            context_revision: 0,
            landscape: Some(&LANDSCAPE),
            outage: self.outage.as_ref(),
            runtime: &self.live.runtime,
            unreadable_spec: None,
            rivals: &self.rivals,
            shoot: self.shoot.as_ref().map(|live| Ok(&live.shoot)),
            cluster: self.cluster.as_deref().into(),
            secret: self.secret.as_ref().into(),
            kubeconfig_error: self.trouble.as_ref(),
            live: look,
            state: &self.memory,
        })
    }

    /// Changes the Runtime's memory, unless the Runtime has been replaced meanwhile.
    pub(super) fn remember(&self, change: impl FnOnce(&mut ReconcileState, Timestamp)) {
        let mut state = self.operator.state.borrow_mut();
        if let Some((uid, memory)) = state.memories.get_mut(self.live.name())
            && *uid == self.live.runtime.metadata.uid
        {
            change(memory, self.operator.network.now());
        }
    }
}
