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

use super::cache::{Index, Key, Store};
use super::entries::{RuntimeContent, RuntimeEntry, SecretEntry, ShootEntry};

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
