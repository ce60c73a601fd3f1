//! The first quarter of a pass: gathering what is known of one Runtime from the caches.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use k8s_openapi::api::core::v1::ObjectReference;
use kube::Resource;
use trellis_api::gardener::{Seed, Shoot};
use trellis_api::{Diagnosis, GardenerCluster, Runtime, Timestamp};
use trellis_lifecycle::{Claim, Landscape, LiveReads, Observation, Outage, ReconcileState, Seen};
use trellis_shoot::{Context, Features};

use crate::cache::{
    AclEntry, ClusterEntry, Index, Key, ProfileEntry, RuntimeEntry, SecretEntry, ShootEntry,
};
use crate::operator::{Operator, RuntimeNotes};
use crate::settings::Settings;

/// Owns what an [`Observation`] borrows.
pub(crate) struct Snapshot<'a> {
    pub(crate) operator: &'a Operator,
    pub(crate) key: Key,
    pub(crate) entry: Arc<RuntimeEntry>,
    pub(crate) runtime: Runtime,
    pub(crate) settings: Arc<Settings>,
    pub(crate) shoot_entry: Seen<Arc<ShootEntry>>,
    pub(crate) shoot: Seen<Result<Shoot, Box<str>>>,
    pub(crate) cluster_entry: Seen<Arc<ClusterEntry>>,
    pub(crate) cluster: Seen<GardenerCluster>,
    now: Timestamp,
    memory: ReconcileState,
    rivals: Vec<Claim>,
    secret: Seen<Arc<SecretEntry>>,
    kubeconfig_error: Option<Arc<Diagnosis>>,
    landscape: Option<Arc<Landscape>>,
    outage: Option<Arc<Outage>>,
    profile: Option<Arc<ProfileEntry>>,
    seeds: Option<Arc<[Seed]>>,
    acl: Option<Arc<AclEntry>>,
}

impl<'a> Snapshot<'a> {
    /// `None` if the Runtime is gone, or belongs to another shard.
    pub(crate) fn take(operator: &'a Operator, key: &Key) -> Option<Self> {
        let (caches, notes, now) = (&operator.caches, &operator.notes, Timestamp::now());
        // Answers reach the caches before memory, so reading in the other order keeps memory from being ahead.
        let remembered = notes.runtimes.lock().get(key).cloned();
        let Some(entry) = caches.runtimes.get(key).present().filter(|entry| operator.serves(entry))
        else {
            notes.runtimes.lock().remove(key);
            notes.assessments.lock().remove(key);
            return None;
        };
        let runtime = entry.runtime.unpack();
        let memory = match remembered {
            Some(known) if known.uid == runtime.metadata.uid => known.memory,
            _ => {
                let memory = ReconcileState::new(&runtime, now, &operator.policy);
                let first =
                    RuntimeNotes { uid: runtime.metadata.uid.clone(), memory: memory.clone() };
                notes.runtimes.lock().insert(key.clone(), Box::new(first));
                memory
            }
        };

        let Claim { shoot: shoot_name, runtime_id, .. } = &entry.claim;
        let mut rivals = caches.runtimes.find(Index::Shoot, shoot_name);
        rivals.extend(caches.runtimes.find(Index::RuntimeId, runtime_id));
        let rivals = rivals
            .iter()
            .filter(|(name, _)| name != key)
            .map(|(_, rival)| rival.claim.clone())
            .collect();

        let settings = operator.settings.borrow().clone();
        let landscape = caches.landscape.read().clone();
        let (shoot_entry, cluster_entry) =
            (caches.shoots.get(shoot_name), caches.clusters.get(runtime_id));
        let secret = match &cluster_entry {
            Seen::Present(cluster) => caches.secrets.get(&cluster.secret),
            _ => caches
                .secrets
                .find(Index::Cluster, runtime_id)
                .pop()
                .map(|(_, secret)| secret)
                .into(),
        };
        Some(Self {
            operator,
            key: key.clone(),
            shoot: shoot_entry
                .as_ref()
                .map(|entry| entry.0.as_ref().map(|shoot| shoot.unpack()).map_err(Clone::clone)),
            cluster: cluster_entry.as_ref().map(|entry| entry.cluster.unpack()),
            kubeconfig_error: notes
                .kubeconfigs
                .lock()
                .get(runtime_id.as_str())
                .and_then(|notes| notes.trouble.clone()),
            outage: operator.garden.breaker.outage(),
            profile: settings
                .config
                .profile_name(&runtime)
                .and_then(|name| caches.profiles.get(name).present()),
            seeds: caches.seed_list.read().clone(),
            acl: settings.config.acl_config_map().and_then(|name| caches.acls.get(name).present()),
            shoot_entry,
            cluster_entry,
            secret,
            landscape,
            rivals,
            now,
            memory,
            settings,
            runtime,
            entry,
        })
    }

    pub(crate) fn observe<T>(&self, look: &LiveReads, judge: impl FnOnce(&Observation) -> T) -> T {
        let flags = &self.operator.flags;
        let context = Context {
            config: &self.settings.config,
            features: Features {
                audit_log_mandatory: flags.audit_log_mandatory,
                network_restriction: flags.network_restriction_enabled,
                api_server_acl: flags.api_server_acl_enabled,
            },
            project: &self.settings.project,
            now: self.now,
            profile: self.profile.as_ref().and_then(|entry| entry.profile.as_ref()),
            seeds: self.seeds.as_deref(),
            acl: self.acl.as_ref().and_then(|entry| entry.ranges.as_ref()),
        };
        judge(&Observation {
            policy: &self.operator.fleet_policy(),
            catalogue: &self.settings.catalogue,
            context: &context,
            context_revision: self.context_revision(),
            landscape: self.landscape.as_deref(),
            outage: self.outage.as_deref(),
            runtime: &self.runtime,
            unreadable_spec: self.entry.unreadable_spec.as_deref(),
            rivals: &self.rivals,
            shoot: self.shoot.as_ref().map(|shoot| shoot.as_ref().map_err(AsRef::as_ref)),
            cluster: self.cluster.as_ref(),
            secret: self.secret.as_ref().map(AsRef::as_ref),
            kubeconfig_error: self.kubeconfig_error.as_deref(),
            live: look,
            state: &self.memory,
        })
    }

    /// Changes the Runtime's memory, unless the Runtime has been replaced meanwhile.
    pub(crate) fn remember(&self, change: impl FnOnce(&mut ReconcileState)) {
        if let Some(notes) = self.operator.notes.runtimes.lock().get_mut(&self.key)
            && notes.uid == self.runtime.metadata.uid
        {
            change(&mut notes.memory);
        }
    }

    pub(crate) fn readable_shoot(&self) -> Option<&Shoot> {
        self.shoot.as_ref().present()?.as_ref().ok()
    }

    pub(crate) fn reference(&self) -> ObjectReference {
        self.runtime.object_ref(&())
    }

    pub(crate) fn context_revision(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.settings.revision, self.settings.garden_revision).hash(&mut hasher);
        (
            self.profile.as_ref().map(|entry| entry.revision),
            self.acl.as_ref().map(|entry| entry.revision),
        )
            .hash(&mut hasher);
        hasher.finish()
    }
}
