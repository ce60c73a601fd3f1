//! The stores of all kinds, and the questions that span several.

use std::collections::HashSet;
use std::sync::Arc;

use kube::core::{Selector, SelectorExt};
use parking_lot::RwLock;
use tokio::sync::mpsc;
use trellis_api::State;
use trellis_api::gardener::Seed;
use trellis_lifecycle::kubeconfig::secret_name;
use trellis_lifecycle::{AuditLog, Bootstrapper, Landscape};

use super::cache::{Change, Entry, Index, Key, Store};
use super::entries::{
    AclEntry, ClusterEntry, ProfileEntry, RuntimeContent, RuntimeEntry, SecretEntry, SeedEntry,
    ShootEntry,
};
use super::shard::Shard;

pub(crate) struct Stores {
    pub(crate) runtimes: Arc<Store<RuntimeEntry>>,
    pub(crate) clusters: Store<ClusterEntry>,
    pub(crate) secrets: Store<SecretEntry>,
    pub(crate) acls: Store<AclEntry>,
    pub(crate) audit_logs: Store<AuditLog>,
    pub(crate) trust_bundles: Store<()>,
    pub(crate) shoots: Store<ShootEntry>,
    pub(crate) profiles: Store<ProfileEntry>,
    pub(crate) seeds: Store<SeedEntry>,
    /// The content of `seeds`, as rendering wants it.
    pub(crate) seed_list: RwLock<Option<Arc<[Seed]>>>,
    pub(crate) landscape: RwLock<Option<Arc<Landscape>>>,
    /// The Runtimes that were deleted with `--cascade=orphan`. The garbage collector removes that
    /// finalizer within moments, so it is noted before any reconcile can see a later version.
    pub(crate) orphaned: Arc<RwLock<HashSet<Key>>>,
    shard: Shard,
}

/// A change in any of the stores.
pub(crate) enum Changed {
    Runtime(Change<RuntimeEntry>),
    Cluster(Change<ClusterEntry>),
    Secret(Change<SecretEntry>),
    Acl(Change<AclEntry>),
    AuditLog(Change<AuditLog>),
    TrustBundle(Change<()>),
    Shoot(Change<ShootEntry>),
    Profile(Change<ProfileEntry>),
    Seed(Change<SeedEntry>),
}

impl Stores {
    pub(crate) fn new(shard: Option<Selector>, changes: &mpsc::UnboundedSender<Changed>) -> Self {
        fn store<E: Entry>(
            changes: &mpsc::UnboundedSender<Changed>,
            wrap: fn(Change<E>) -> Changed,
        ) -> Store<E> {
            let changes = changes.clone();
            Store::new(move |change| _ = changes.send(wrap(change)))
        }
        let orphaned = Arc::<RwLock<HashSet<Key>>>::default();
        let (noted, sender) = (orphaned.clone(), changes.clone());
        let runtimes = Store::new(move |change: Change<RuntimeEntry>| {
            if let Change::Object { key, old, new } = &change {
                match new.as_ref().filter(|entry| entry.deleting) {
                    Some(entry) => noted.write().extend(
                        (entry.orphans || old.as_ref().is_some_and(|old| old.orphans))
                            .then(|| key.clone()),
                    ),
                    None => _ = noted.write().remove(key),
                }
            }
            _ = sender.send(Changed::Runtime(change));
        });
        let shard = Shard(shard);
        let own = shard.clone();
        let runtimes = Arc::new(runtimes.dropping(move |_, entry| own.served(entry).is_none()));
        let fleet = || (shard.clone(), runtimes.clone());
        Self {
            orphaned,
            clusters: store(changes, Changed::Cluster).dropping({
                let (shard, runtimes) = fleet();
                move |name, _| shard.lacks_id(name, &runtimes)
            }),
            secrets: store(changes, Changed::Secret).dropping({
                let (shard, runtimes) = fleet();
                move |name, secret| shard.lacks_secret((name, secret), &runtimes)
            }),
            acls: store(changes, Changed::Acl),
            audit_logs: store(changes, Changed::AuditLog),
            trust_bundles: store(changes, Changed::TrustBundle),
            shoots: store(changes, Changed::Shoot).dropping({
                let (shard, runtimes) = fleet();
                move |name, shoot| shard.lacks_shoot((name, shoot), &runtimes)
            }),
            profiles: store(changes, Changed::Profile),
            seeds: store(changes, Changed::Seed),
            seed_list: RwLock::default(),
            landscape: RwLock::default(),
            runtimes,
            shard,
        }
    }

    pub(crate) fn is_sharded(&self) -> bool {
        self.shard.0.is_some()
    }

    /// A shard can drop the other shards' objects only once it knows their Runtimes.
    pub(crate) async fn shards_known(&self) {
        if self.is_sharded() {
            self.runtimes.synced().await;
        }
    }

    /// The Runtime's content, if it is in this shard.
    pub(crate) fn served<'e>(&self, runtime: &'e RuntimeEntry) -> Option<&'e RuntimeContent> {
        self.shard.served(runtime)
    }

    pub(crate) fn serves(&self, runtime: &RuntimeEntry) -> bool {
        self.served(runtime).is_some()
    }

    /// Whether the Runtime with this id is in another shard, and with it its GardenerCluster.
    pub(crate) fn is_foreign_id(&self, id: &str) -> bool {
        self.shard.lacks_id(id, &self.runtimes)
    }

    /// A GardenerCluster is in its Runtime's shard, and goes by its own labels if it has none.
    pub(crate) fn serves_cluster(&self, name: &str, cluster: &ClusterEntry) -> bool {
        let Some(selector) = &self.shard.0 else { return true };
        match self.runtimes.find(Index::RuntimeId, name).first() {
            Some((_, runtime)) => self.serves(runtime),
            None => selector.matches(&cluster.cluster.unpack().metadata.labels.unwrap_or_default()),
        }
    }

    /// The Secrets that were made for a GardenerCluster. `None` while one is being read.
    pub(crate) fn secrets_of(&self, cluster: &str) -> Option<Vec<(Key, Arc<SecretEntry>)>> {
        self.secrets.require(&secret_name(cluster)).known()?;
        Some(self.secrets.find(Index::Cluster, cluster))
    }

    /// All Shoots, but for those that concern only another shard. `None` while any is being read.
    pub(crate) fn shoots_of_no_other_shard(&self) -> Option<Vec<(Key, Arc<ShootEntry>)>> {
        let mut ownerless = self.shoots.dropped();
        ownerless.retain(|name| {
            !self.runtimes.find(Index::Shoot, name).iter().any(|(_, it)| it.claim.had_shoot())
        });
        for name in &ownerless {
            self.shoots.require(name);
        }
        (self.shoots.has_synced() && ownerless.is_empty()).then(|| self.shoots.all())
    }

    /// Whether Gardener has done its part, and the Runtime waits for ours.
    pub(crate) fn is_finishing(&self, runtime: &RuntimeEntry) -> bool {
        runtime.state == State::Pending
            && self.shoots.get(&runtime.claim.shoot).present().is_some_and(|shoot| shoot.succeeded)
    }

    /// How many updates that replace nodes have started and have a diagnosis, in any shard. A
    /// ready cluster whose runtime bootstrapper fails counts too.
    pub(crate) fn failing_rollouts(&self) -> usize {
        let is_failing = |runtime: &RuntimeEntry, shoot: &ShootEntry| {
            matches!(runtime.state, State::Pending | State::Failed)
                && runtime.not_ready_since == shoot.replacing_nodes_since
                && runtime.claim.had_shoot()
                && runtime.has_diagnosis
        };
        let started = self.shoots.find(Index::ReplacingNodes, "").into_iter();
        started
            .filter(|(name, shoot)| {
                self.runtimes.find(Index::Shoot, name).iter().any(|(_, it)| is_failing(it, shoot))
            })
            .count()
            + self.runtimes.find(Index::FailingBootstrapper, "").len()
    }

    /// Changes with any source of the runtime bootstrapper. It is stored, so it is made of resource
    /// versions: a hash of the pull Secret could be tested against guesses.
    pub(crate) fn source_versions(&self, names: &Bootstrapper) -> String {
        let versions = [
            self.acls.version(&names.manifests),
            self.acls.version(&names.config.source),
            names.pull_secret.as_ref().and_then(|it| self.secrets.version(&it.source)),
            names.trust_bundle.as_ref().and_then(|it| self.trust_bundles.version(&it.source)),
        ];
        versions.map(|version| version.unwrap_or_default().to_string()).join("/")
    }

    pub(crate) fn refresh_seed_list(&self) {
        let seeds = || self.seeds.all().iter().filter_map(|(_, seed)| seed.0.clone()).collect();
        let mut list = self.seed_list.write();
        *list = self.seeds.has_synced().then(seeds);
    }
}
