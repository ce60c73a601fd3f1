//! Which keys are enqueued when something changes: the event handlers of this controller.

use std::sync::Arc;
use std::time::Duration;

use trellis_api::State;
use trellis_lifecycle::kubeconfig::SECRET_PREFIX;
use trellis_lifecycle::{Bootstrapper, Copied};

use crate::queue::{Priority, Queues};
use crate::store::{Change, Changed, Index, Key, RuntimeEntry, Stores};

/// Between the status writes that strike the whole fleet, as the start or the end of an outage does.
pub(crate) const OUTAGE_SPACING: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub(crate) struct Triggers<'a> {
    pub(crate) stores: &'a Stores,
    pub(crate) queues: &'a Queues,
    /// An assessment depends on cloud profiles and seeds even if the Runtime is ready.
    pub(crate) observe_only: bool,
}

impl Triggers<'_> {
    pub(crate) fn on_change(self, changed: &Changed) {
        match changed {
            Changed::Runtime(Change::Object { key, old, new }) => self.on_runtime(key, old, new),
            Changed::Cluster(Change::Object { key, .. }) => self.enqueue_cluster(key),
            Changed::Secret(Change::Object { key, old, new }) => {
                for (cluster, _) in self.stores.clusters.find(Index::Secret, key) {
                    self.enqueue_cluster(&cluster);
                }
                let owner = match (old, new) {
                    // This shard had dropped it.
                    (None, None) => key.strip_prefix(SECRET_PREFIX),
                    _ => new.iter().chain(old).find_map(|it| it.cluster.as_deref()),
                };
                if let Some(cluster) = owner {
                    self.enqueue_cluster(&cluster.into());
                }
            }
            Changed::Shoot(Change::Object { key, .. }) => {
                self.enqueue_runtimes(Index::Shoot, key);
                for (cluster, _) in self.stores.clusters.find(Index::Shoot, key) {
                    self.queues.kubeconfig.add(&cluster, Priority::Normal);
                }
            }
            Changed::AuditLog(Change::Object { old, new, .. }) => {
                for id in old.iter().chain(new).filter_map(|log| log.holder()) {
                    self.enqueue_runtimes(Index::RuntimeId, id);
                }
                let [was_free, is_free] =
                    [old, new].map(|it| it.as_ref().filter(|it| it.is_free()));
                if is_free.is_some_and(|new| was_free.is_none_or(|old| old.regions != new.regions))
                {
                    self.revalidate();
                }
            }
            Changed::Shoot(Change::Synced) => self.resync(),
            // It may reclassify the versions of the whole fleet.
            Changed::Profile(change) if differs(change, |it| it.revision) => self.revisit_fleet(),
            // It may call for an update of each Shoot that has an ACL.
            Changed::Acl(change) if differs(change, |it| it.revision) => self.revisit_fleet(),
            Changed::Seed(change) if differs(change, |it| it.0.clone()) => {
                self.stores.refresh_seed_list();
                self.revalidate();
            }
            _ => {}
        }
    }

    pub(crate) fn on_bootstrapper_source(self, changed: &Changed, names: &Bootstrapper) {
        let is = |key: &Key, copied: &Option<Copied>| copied.iter().any(|it| it.source == **key);
        let is_source = match changed {
            Changed::Acl(Change::Object { key, .. }) => {
                **key == names.manifests || **key == names.config.source
            }
            Changed::Secret(Change::Object { key, .. }) => is(key, &names.pull_secret),
            Changed::TrustBundle(Change::Object { key, .. }) => is(key, &names.trust_bundle),
            _ => false,
        };
        if is_source {
            self.revisit_fleet();
        }
    }

    fn on_runtime(
        self,
        key: &Key,
        old: &Option<Arc<RuntimeEntry>>,
        new: &Option<Arc<RuntimeEntry>>,
    ) {
        match (old, new) {
            (Some(old), Some(new)) if old.generation != new.generation => {
                self.queues.status.add(key, Priority::Update);
            }
            _ => self.enqueue_runtime(key),
        }

        // A changed claim may free a Shoot for another Runtime, and a label may move it to this shard.
        let claims = [old, new].map(|entry| entry.as_ref().map(|entry| &entry.claim));
        if claims[0] != claims[1] || self.stores.is_sharded() {
            for claim in claims.into_iter().flatten() {
                self.enqueue_runtimes(Index::Shoot, &claim.shoot);
                self.enqueue_cluster(&claim.runtime_id.as_str().into());
            }
        }
    }

    /// The GardenerCluster, and the Runtimes that have its name as their id.
    fn enqueue_cluster(self, name: &Key) {
        let runtimes = self.stores.runtimes.find(Index::RuntimeId, name);
        let priority = self.priority(runtimes.iter().map(|(_, entry)| &**entry));
        self.queues.kubeconfig.add(name, priority);
        runtimes.iter().for_each(|(key, _)| self.queues.status.add(key, priority));
    }

    fn enqueue_runtimes(self, index: Index, value: &str) {
        for (key, _) in self.stores.runtimes.find(index, value) {
            self.enqueue_runtime(&key);
        }
    }

    pub(crate) fn enqueue_runtime(self, key: &Key) {
        let entry = self.stores.runtimes.get(key).present();
        self.queues.status.add(key, self.priority(entry.as_deref()));
    }

    fn priority<'e>(self, runtimes: impl IntoIterator<Item = &'e RuntimeEntry>) -> Priority {
        let finishing = runtimes.into_iter().any(|runtime| self.stores.is_finishing(runtime));
        if finishing { Priority::Finish } else { Priority::Normal }
    }

    /// Enqueues everything. For what is as it should be, that costs no request.
    pub(crate) fn resync(self) {
        for (key, _) in self.stores.runtimes.all() {
            self.queues.status.add(&key, Priority::Resync);
        }
        self.resync_kubeconfigs();
    }

    pub(crate) fn resync_kubeconfigs(self) {
        let clusters = self.stores.clusters.all().into_iter().map(|(key, _)| key);
        let secrets = self.stores.secrets.all().into_iter();
        let owners = secrets.filter_map(|(_, secret)| secret.cluster.as_deref().map(Key::from));
        clusters.chain(owners).for_each(|key| self.queues.kubeconfig.add(&key, Priority::Resync));
    }

    /// What validation relies on has changed, which matters to no Runtime that is ready.
    fn revalidate(self) {
        for (key, entry) in self.stores.runtimes.all() {
            if entry.state != State::Ready || self.observe_only {
                self.queues.status.add(&key, Priority::Resync);
            }
        }
    }

    fn revisit_fleet(self) {
        self.revalidate();
        // At the start, a resync follows.
        if self.stores.landscape.read().is_some() {
            self.enqueue_spaced(|state| state == State::Ready);
        }
    }

    /// Enqueues the Runtimes in the `wanted` states one by one, those that are ready last.
    pub(crate) fn enqueue_spaced(self, wanted: impl Fn(State) -> bool) {
        let mut runtimes = self.stores.runtimes.all();
        runtimes.retain(|(_, entry)| wanted(entry.state));
        runtimes.sort_by_key(|(_, entry)| entry.state == State::Ready);
        for ((key, _), place) in runtimes.iter().zip(0..) {
            self.queues.status.add_after(key, OUTAGE_SPACING * place);
        }
    }
}

fn differs<E, T: PartialEq>(change: &Change<E>, content: impl Fn(&E) -> T) -> bool {
    match change {
        Change::Object { old, new, .. } => {
            old.as_deref().map(&content) != new.as_deref().map(&content)
        }
        Change::Synced => true,
    }
}
