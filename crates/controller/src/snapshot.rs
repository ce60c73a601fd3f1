//! Everything that is cached about one Runtime, at one moment.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use trellis_api::gardener::{Seed, Shoot};
use trellis_api::{Diagnosis, GardenerCluster, Runtime, State, Timestamp};
use trellis_lifecycle::{
    AuditLogs, Claim, Landscape, LiveReads, Observation, Outage, Policy, ReconcileState, Seen,
};
use trellis_shoot::Features;

use crate::audit_logs;
use crate::config::Settings;
use crate::context::Context;
use crate::store::{AclEntry, Index, Key, ProfileEntry, RuntimeEntry, SecretEntry};

/// Owns what an [`Observation`] borrows.
pub(crate) struct Snapshot {
    pub(crate) key: Key,
    pub(crate) entry: Arc<RuntimeEntry>,
    pub(crate) runtime: Arc<Runtime>,
    unreadable_spec: Option<Box<str>>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) shoot: Seen<Result<Arc<Shoot>, Box<str>>>,
    pub(crate) cluster: Seen<Arc<GardenerCluster>>,
    pub(crate) now: Timestamp,
    pub(crate) audit_logs: Option<AuditLogs>,
    pub(crate) bootstrapper_sources: Option<String>,
    policy: Policy,
    features: Features,
    state: ReconcileState,
    pub(crate) rivals: Vec<Claim>,
    secret: Seen<Arc<SecretEntry>>,
    kubeconfig_error: Option<Arc<Diagnosis>>,
    landscape: Option<Arc<Landscape>>,
    outage: Option<Arc<Outage>>,
    control_plane: Seen<Arc<str>>,
    orphan_requested: bool,
    crd_is_outdated: bool,
    fleet_size: usize,
    failing_rollouts: usize,
    profile: Option<Arc<ProfileEntry>>,
    shoot_profile: Seen<Arc<ProfileEntry>>,
    seeds: Option<Arc<[Seed]>>,
    acl: Option<Arc<AclEntry>>,
}

impl Snapshot {
    /// `None` if the Runtime is gone or belongs to another shard, and while the GardenerCluster and
    /// Secret of one that has moved to this shard are being read.
    pub(crate) fn take(key: &Key, cx: &Context) -> Option<Self> {
        let (stores, now) = (&cx.stores, cx.clock.now());
        // A response reaches the stores before the state, so in this order the state is never ahead.
        let known = cx.state.get(key);
        let entry = stores.runtimes.get(key).present();
        let Some((entry, content)) = entry.as_ref().and_then(|it| Some((it, stores.served(it)?)))
        else {
            cx.state.remove(key);
            return None;
        };
        let runtime = content.runtime.shared();
        let fresh = || ReconcileState::new(&runtime, now, &cx.options.policy);
        let state = cx.state.resume(key, known, (&runtime, entry), fresh);

        let Claim { shoot, runtime_id, .. } = &entry.claim;
        let mut rivals = stores.runtimes.find(Index::Shoot, shoot);
        rivals.extend(stores.runtimes.find(Index::RuntimeId, runtime_id));
        rivals.retain(|(name, _)| name != key);

        let settings = cx.settings.borrow().clone();
        // New credentials clear the landscape before the Shoots, so it is read first.
        let landscape = stores.landscape.read().clone();
        let shoot = stores.shoots.require(shoot).map(|entry| entry.shared());
        let cluster = stores.clusters.require(runtime_id);
        let secret = match cluster.as_ref().known()? {
            Some(cluster) => stores.secrets.require(&cluster.secret).known()?,
            None => stores.secrets_of(runtime_id)?.pop().map(|(_, secret)| secret),
        };
        let kubeconfig_error =
            cx.state.kubeconfigs.lock().get(runtime_id.as_str()).and_then(|it| it.error.clone());
        let profile = settings.config.profile_name(&runtime);
        let shoot_profile = match &shoot {
            Seen::Present(Ok(shoot)) => shoot.cloud_profile(),
            _ => None,
        };
        let may_be_held = entry.state != State::Ready || state.awaits_fleet_update();
        let cluster = cluster.map(|entry| entry.cluster.shared());
        let audit_logs = cx.options.policy.dedicated_audit_log.then(|| {
            audit_logs::of(
                &runtime,
                &entry.claim,
                cluster.as_ref().present().map(AsRef::as_ref),
                stores,
            )
        });
        let bootstrapper = cx.options.policy.bootstrapper.as_ref();
        Some(Self {
            key: key.clone(),
            audit_logs,
            bootstrapper_sources: bootstrapper.map(|names| stores.source_versions(names)),
            policy: match cx.options.scale_probe_interval {
                true => cx.options.policy.clone().paced_for(stores.runtimes.len()),
                false => cx.options.policy.clone(),
            },
            features: cx.options.features,
            state,
            rivals: rivals.iter().map(|(_, rival)| rival.claim.clone()).collect(),
            shoot_profile: shoot_profile.map_or(Seen::Absent, |name| stores.profiles.get(name)),
            shoot,
            crd_is_outdated: cx.current_crd.is_missing(),
            fleet_size: stores.runtimes.len(),
            cluster,
            outage: cx.gardener.breaker.outage(),
            control_plane: cx.identity.get(),
            orphan_requested: entry.orphans || stores.orphaned.read().contains(key),
            failing_rollouts: match cx.options.policy.max_failed_rollouts {
                Some(_) if may_be_held => stores.failing_rollouts(),
                _ => 0,
            },
            profile: profile.and_then(|name| stores.profiles.get(name).present()),
            seeds: stores.seed_list.read().clone(),
            acl: settings.config.acl_config_map().and_then(|name| stores.acls.get(name).present()),
            kubeconfig_error,
            secret: secret.into(),
            landscape,
            now,
            settings,
            runtime,
            unreadable_spec: content.unreadable_spec.clone(),
            entry: entry.clone(),
        })
    }

    /// Calls a pure function with the snapshot, overruled by the `live` reads.
    pub(crate) fn observe<T>(&self, live: &LiveReads, pure: impl FnOnce(&Observation) -> T) -> T {
        let context = trellis_shoot::Context {
            config: &self.settings.config,
            features: self.features,
            project: &self.settings.project,
            now: self.now,
            profile: self.profile.as_ref().and_then(|entry| entry.profile.as_ref()),
            seeds: self.seeds.as_deref(),
            acl: self.acl.as_ref().and_then(|entry| entry.ranges.as_ref()),
        };
        pure(&Observation {
            policy: &self.policy,
            catalogue: &self.settings.catalogue,
            context: &context,
            context_revision: self.context_revision(),
            landscape: self.landscape.as_deref(),
            outage: self.outage.as_deref(),
            control_plane: self.control_plane.as_ref().map(AsRef::as_ref),
            orphan_requested: self.orphan_requested,
            runtime: &self.runtime,
            unreadable_spec: self.unreadable_spec.as_deref(),
            rivals: &self.rivals,
            failing_rollouts: self.failing_rollouts,
            shoot: self.shoot.as_ref().map(|shoot| shoot.as_deref().map_err(AsRef::as_ref)),
            shoot_profile: match &self.shoot_profile {
                Seen::Present(entry) => entry.profile.as_ref().into(),
                Seen::Absent => Seen::Absent,
                Seen::Unknown => Seen::Unknown,
            },
            crd_is_outdated: self.crd_is_outdated,
            fleet_size: self.fleet_size,
            cluster: self.cluster.as_ref().map(AsRef::as_ref),
            secret: self.secret.as_ref().map(AsRef::as_ref),
            kubeconfig_error: self.kubeconfig_error.as_deref(),
            audit_logs: self.audit_logs.as_ref(),
            bootstrapper_sources: self.bootstrapper_sources.as_deref(),
            live,
            state: &self.state,
        })
    }

    pub(crate) fn shoot_name(&self) -> &str {
        &self.entry.claim.shoot
    }

    pub(crate) fn readable_shoot(&self) -> Option<&Shoot> {
        self.shoot.as_ref().present()?.as_deref().ok()
    }

    /// Whether both are about the same Runtime, Shoot and runtime id.
    pub(crate) fn has_subject_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.entry.claim, &other.entry.claim);
        self.runtime.metadata.uid == other.runtime.metadata.uid
            && (&ours.shoot, &ours.runtime_id) == (&theirs.shoot, &theirs.runtime_id)
    }

    pub(crate) fn context_revision(&self) -> u64 {
        let profile = self.profile.as_ref().map(|entry| entry.revision);
        let acl = self.acl.as_ref().map(|entry| entry.revision);
        let mut hasher = DefaultHasher::new();
        (self.settings.revision, profile, acl).hash(&mut hasher);
        hasher.finish()
    }
}
