//! Which objects belong to this shard, and what it keeps of the others.
//!
//! Each shard watches the whole fleet. Of another shard's Runtime it keeps a summary, and of that
//! Runtime's Shoot, GardenerCluster and Secret only the name. A reconcile requires its objects, and
//! has those that were dropped read again.

use std::sync::Arc;

use kube::core::{Selector, SelectorExt};
use trellis_api::gardener::Shoot;
use trellis_api::keys;
use trellis_lifecycle::Claim;
use trellis_lifecycle::kubeconfig::secret_name;

use super::Stores;
use super::cache::{Index, Key, Store};
use super::entries::{ClusterEntry, RuntimeContent, RuntimeEntry, SecretEntry, ShootEntry};

/// The Runtimes whose labels match a selector, or else the whole fleet.
#[derive(Clone)]
pub(super) struct Shard(pub(super) Option<Selector>);

impl Shard {
    pub(super) fn served<'e>(&self, runtime: &'e RuntimeEntry) -> Option<&'e RuntimeContent> {
        let content = runtime.content.as_deref()?;
        self.0.as_ref().is_none_or(|it| it.matches(&content.labels.unpack())).then_some(content)
    }

    pub(super) fn lacks_id(&self, id: &str, runtimes: &Store<RuntimeEntry>) -> bool {
        let is_foreign = |(_, it): &(Key, Arc<RuntimeEntry>)| self.served(it).is_none();
        self.0.is_some() && runtimes.find(Index::RuntimeId, id).first().is_some_and(is_foreign)
    }

    /// The index loses a Secret that is dropped, so only one that can be found by its name is.
    pub(super) fn lacks_secret(
        &self,
        (name, secret): (&str, &SecretEntry),
        runtimes: &Store<RuntimeEntry>,
    ) -> bool {
        let id = secret.cluster.as_deref();
        id.is_some_and(|id| self.lacks_id(id, runtimes) && name == secret_name(id))
    }

    /// Only a Shoot that says nothing about any other Runtime. Every shard counts those that replace
    /// nodes, reports those without a Runtime, and spares the Secrets that any of them refers to.
    pub(super) fn lacks_shoot(
        &self,
        (name, shoot): (&str, &ShootEntry),
        runtimes: &Store<RuntimeEntry>,
    ) -> bool {
        let concerns_only = |owner: &Claim, shoot: Shoot| {
            let id = shoot.annotation(keys::shoot::RUNTIME_ID);
            id == Some(&owner.runtime_id)
                && shoot.annotation(keys::shoot::RUNTIME_NAME).or(id) == Some(&owner.runtime)
                && shoot.cache_secrets().is_empty()
        };
        self.0.is_some()
            && shoot.replacing_nodes_since.is_none()
            && matches!(&runtimes.find(Index::Shoot, name)[..], [(_, owner)]
                if self.served(owner).is_none()
                    && owner.claim.had_shoot()
                    && shoot.unpack().is_ok_and(|shoot| concerns_only(&owner.claim, shoot)))
    }
}

impl Stores {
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
}
