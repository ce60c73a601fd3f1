//! What all of the operator's tasks share.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kube::core::SelectorExt;
use parking_lot::{Mutex, RwLock};
use tokio::sync::watch;
use trellis_api::gardener::Seed;
use trellis_api::{Diagnosis, SignedDuration, Timestamp};
use trellis_lifecycle::takeover::Assessment;
use trellis_lifecycle::{Landscape, Policy, ReconcileState, kubeconfig};
use trellis_probe::{LoopbackOnly, Network, Prober, SystemNetwork};

use crate::cache::{
    AclEntry, Changes, ClusterEntry, Index, Key, ProfileEntry, RuntimeEntry, SecretEntry,
    SeedEntry, ShootEntry, Store,
};
use crate::flags::Flags;
use crate::metrics::{self, ClusterSample, KubeconfigTimes, Metrics, RuntimeSample};
use crate::queue::Queue;
use crate::servers::{Garden, Pacer, Permit, Plane};
use crate::settings::Settings;

pub(crate) struct Operator {
    pub(crate) flags: Flags,
    pub(crate) policy: Policy,
    pub(crate) settings: watch::Receiver<Arc<Settings>>,
    pub(crate) metrics: Metrics,
    pub(crate) permit: Permit,

    pub(crate) plane: Plane,
    pub(crate) garden: Garden,
    pub(crate) prober: Prober,
    /// Spaces out the updates that replace nodes.
    pub(crate) rollouts: Pacer,

    pub(crate) caches: Caches,
    pub(crate) queues: Queues,
    pub(crate) notes: Notes,
}

pub(crate) struct Caches {
    pub(crate) runtimes: Store<RuntimeEntry>,
    pub(crate) clusters: Store<ClusterEntry>,
    pub(crate) secrets: Store<SecretEntry>,
    pub(crate) acls: Store<AclEntry>,
    pub(crate) shoots: Store<ShootEntry>,
    pub(crate) profiles: Store<ProfileEntry>,
    pub(crate) seeds: Store<SeedEntry>,
    /// The content of `seeds`, as rendering wants it.
    pub(crate) seed_list: RwLock<Option<Arc<[Seed]>>>,
    pub(crate) landscape: RwLock<Option<Arc<Landscape>>>,
}

/// The changes of each cache.
pub(crate) struct Feeds {
    pub(crate) runtimes: Changes<RuntimeEntry>,
    pub(crate) clusters: Changes<ClusterEntry>,
    pub(crate) secrets: Changes<SecretEntry>,
    pub(crate) acls: Changes<AclEntry>,
    pub(crate) shoots: Changes<ShootEntry>,
    pub(crate) profiles: Changes<ProfileEntry>,
    pub(crate) seeds: Changes<SeedEntry>,
}

/// One for each lane. All hold names of Runtimes, but for `kubeconfig`, which holds GardenerClusters'.
#[derive(Default)]
pub(crate) struct Queues {
    pub(crate) report: Queue,
    pub(crate) shoot: Queue,
    pub(crate) set_up: Queue,
    pub(crate) probe: Queue,
    pub(crate) kubeconfig: Queue,
}

/// What the process knows beyond its caches. All of it can be lost.
#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) runtimes: Mutex<HashMap<Key, Box<RuntimeNotes>>>,
    pub(crate) kubeconfigs: Mutex<HashMap<Key, KubeconfigNotes>>,
    /// With a fingerprint of what each was made from.
    pub(crate) assessments: Mutex<HashMap<Key, (u64, Assessment)>>,
}

#[derive(Clone)]
pub(crate) struct RuntimeNotes {
    /// A later Runtime of the same name starts afresh.
    pub(crate) uid: Option<String>,
    pub(crate) memory: ReconcileState,
}

#[derive(Clone, Default)]
pub(crate) struct KubeconfigNotes {
    pub(crate) memory: kubeconfig::RotationState,
    pub(crate) trouble: Option<Arc<Diagnosis>>,
}

impl Operator {
    pub(crate) fn new(
        flags: Flags,
        settings: watch::Receiver<Arc<Settings>>,
        metrics: Metrics,
        permit: Permit,
        plane: kube::Client,
    ) -> anyhow::Result<(Arc<Self>, Feeds)> {
        let current = settings.borrow().clone();
        let garden = connect(current.garden.clone())?;
        let network: Arc<dyn Network> = match flags.loopback_only {
            true => Arc::new(LoopbackOnly::new(flags.resolve.iter().cloned())),
            false => Arc::new(SystemNetwork),
        };
        let (caches, feeds) = Caches::new();
        let operator = Self {
            policy: policy(&flags),
            plane: Plane::new(plane, &flags.namespace, permit.clone()),
            garden: Garden::new(garden, &current.project, &flags, permit.clone(), metrics.clone()),
            prober: Prober::new(network, flags.probe_timeout),
            rollouts: Pacer::new(flags.node_rollouts_per_minute, Duration::from_secs(60), 1),
            queues: Queues::default(),
            notes: Notes::default(),
            caches,
            flags,
            settings,
            metrics,
            permit,
        };
        Ok((Arc::new(operator), feeds))
    }

    /// The policy for the fleet as it is now.
    pub(crate) fn fleet_policy(&self) -> Policy {
        match self.flags.probe_interval {
            Some(_) => self.policy.clone(),
            None => self.policy.clone().paced_for(self.caches.runtimes.len()),
        }
    }

    /// Every shard watches all Runtimes, so that it knows the rivals of its own.
    pub(crate) fn serves(&self, runtime: &RuntimeEntry) -> bool {
        self.flags
            .shard_selector
            .as_ref()
            .is_none_or(|selector| selector.matches(&runtime.labels.unpack()))
    }

    /// A GardenerCluster goes with its Runtime, and by its own labels if it has none.
    pub(crate) fn serves_cluster(&self, name: &str, cluster: &ClusterEntry) -> bool {
        let Some(selector) = &self.flags.shard_selector else { return true };
        match self.caches.runtimes.find(Index::RuntimeId, name).first() {
            Some((_, runtime)) => self.serves(runtime),
            None => selector.matches(&cluster.cluster.unpack().metadata.labels.unwrap_or_default()),
        }
    }
}

impl Caches {
    fn new() -> (Self, Feeds) {
        let (runtimes, clusters, secrets, acls) =
            (Store::new(), Store::new(), Store::new(), Store::new());
        let (shoots, profiles, seeds) = (Store::new(), Store::new(), Store::new());
        let caches = Self {
            runtimes: runtimes.0,
            clusters: clusters.0,
            secrets: secrets.0,
            acls: acls.0,
            shoots: shoots.0,
            profiles: profiles.0,
            seeds: seeds.0,
            seed_list: RwLock::default(),
            landscape: RwLock::default(),
        };
        let feeds = Feeds {
            runtimes: runtimes.1,
            clusters: clusters.1,
            secrets: secrets.1,
            acls: acls.1,
            shoots: shoots.1,
            profiles: profiles.1,
            seeds: seeds.1,
        };
        (caches, feeds)
    }
}

/// A client that sends each request once. kube's own retries would repeat a write unseen, for minutes.
pub(crate) fn connect(mut config: kube::Config) -> kube::Result<kube::Client> {
    config.default_retry = false;
    config.try_into()
}

/// How long it is until `time`.
pub(crate) fn until(time: Timestamp) -> Duration {
    time.duration_since(Timestamp::now()).try_into().unwrap_or_default()
}

fn policy(flags: &Flags) -> Policy {
    let signed = |duration: Duration| duration.try_into().unwrap_or(SignedDuration::MAX);
    Policy {
        grace_period: signed(flags.gardener_grace_period),
        recheck_interval: signed(flags.recheck_interval),
        create_settle_time: signed(flags.create_settle_time),
        automatic_retries: flags.automatic_retries,
        automatic_retry_delay: signed(flags.automatic_retry_delay),
        probe_interval: flags.probe_interval.map_or(Policy::default().probe_interval, signed),
        step_budgets: flags
            .step_budget
            .iter()
            .map(|(step, budget)| (*step, signed(*budget)))
            .collect(),
        kubeconfig_lifetime: signed(flags.kubeconfig_expiration_time),
        rotation_ratio: flags.minimal_rotation_time,
        docs_base_url: flags.docs_base_url.clone().unwrap_or_default(),
    }
}

impl metrics::Source for Operator {
    fn is_leader(&self) -> bool {
        self.permit.leadership.is_leader()
    }

    fn runtimes(&self, visit: &mut dyn FnMut(&RuntimeSample)) {
        let served = self.caches.runtimes.all().into_iter().filter(|(_, entry)| self.serves(entry));
        served.for_each(|(_, entry)| visit(&entry.sample));
    }

    fn clusters(&self, visit: &mut dyn FnMut(&ClusterSample, Option<KubeconfigTimes>)) {
        for (name, entry) in self.caches.clusters.all() {
            if self.serves_cluster(&name, &entry) {
                let secret = self
                    .caches
                    .secrets
                    .get(&entry.secret)
                    .present()
                    .filter(|secret| secret.belongs_to(&name));
                let lifetime = secret.and_then(|secret| secret.lifetime(&self.policy));
                visit(
                    &entry.sample,
                    lifetime.map(|span| KubeconfigTimes { issued: span.start, expires: span.end }),
                );
            }
        }
    }

    fn queue_depths(&self) -> Vec<(&'static str, usize)> {
        crate::lanes::ALL
            .iter()
            .map(|lane| (lane.name, (lane.queue)(&self.queues).depth()))
            .collect()
    }

    fn watch_ages(&self) -> Vec<(&'static str, Duration)> {
        let Caches { runtimes, clusters, secrets, shoots, .. } = &self.caches;
        vec![
            ("runtimes", runtimes.age()),
            ("gardenerclusters", clusters.age()),
            ("secrets", secrets.age()),
            ("shoots", shoots.age()),
        ]
    }
}
