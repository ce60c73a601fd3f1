//! Wiring the parts together, and starting them.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures::future::{OptionFuture, select_all};
use serde_json::Value;
use strum::IntoEnumIterator;
use tokio::sync::{Notify, mpsc, watch};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use trellis_api::keys;
use trellis_api::rollout::RuntimeRollout;
use trellis_lifecycle::Seen;

use crate::clients::{Breaker, ControlPlaneClient, GardenerClient, Limiter};
use crate::config::{Options, Settings};
use crate::context::Context;
use crate::events::Events;
use crate::gardener::Connection;
use crate::history::{History, Runtimes};
use crate::ports::{Ports, WatchEvent};
use crate::prerequisite::Prerequisite;
use crate::queue::Priority;
use crate::request::{Failure, Kind};
use crate::rollouts::{self, Members};
use crate::sample::{ClusterSample, KubeconfigTimes, Names, OrphanSample, RuntimeSample};
use crate::store::{Change, Changed, Entry, Index, Store, Stores};
use crate::takeover::Assessments;
use crate::workers::Pool;
use crate::{audit_logs, informer, startup};

#[derive(Clone)]
pub struct Controller {
    cx: Arc<Context>,
    assessments: Arc<Assessments>,
    members: Arc<Members>,
    runtime_changed: Arc<Notify>,
    listed: Arc<Notify>,
    identity_wanted: Arc<Notify>,
}

impl Controller {
    /// Starts the watches, triggers and timers, which is all that a standby runs. None of the tasks
    /// ends unless it panics, and dropping the set stops them.
    pub fn start(
        options: Options,
        settings: watch::Receiver<Arc<Settings>>,
        ports: Ports,
    ) -> (Self, JoinSet<Infallible>) {
        let (sender, changes) = mpsc::unbounded_channel();
        let stores = Stores::new(options.shard.clone(), &sender);
        let cx = Arc::new(context(options, settings, ports, stores));
        let this = Self {
            cx,
            assessments: Arc::default(),
            members: Arc::default(),
            runtime_changed: Arc::default(),
            listed: Arc::default(),
            identity_wanted: Arc::default(),
        };

        let mut tasks = JoinSet::new();
        tasks.spawn(this.clone().watch(Kind::Runtime, |stores| &*stores.runtimes));
        tasks.spawn(this.clone().watch(Kind::GardenerCluster, |stores| &stores.clusters));
        tasks.spawn(this.clone().watch(Kind::Secret, |stores| &stores.secrets));
        if this.cx.options.watches_config_maps() {
            tasks.spawn(this.clone().watch(Kind::ConfigMap, |stores| &stores.acls));
        }
        if this.cx.options.policy.dedicated_audit_log {
            tasks.spawn(this.clone().watch(Kind::AuditLog, |stores| &stores.audit_logs));
        }
        if this.cx.options.watches_trust_bundles() {
            tasks.spawn(this.clone().watch(Kind::ClusterTrustBundle, |it| &it.trust_bundles));
        }
        tasks.spawn(this.clone().connect_to_gardener());
        tasks.spawn(this.clone().handle_changes(changes));
        tasks.spawn(this.clone().run_timers());
        tasks.spawn(this.clone().read_identity());
        (this, tasks)
    }

    /// Whether the control plane has been listed. Before that, objects would look unclaimed.
    pub fn has_synced(&self) -> bool {
        let Stores { runtimes, clusters, secrets, acls, audit_logs, trust_bundles, .. } =
            &self.cx.stores;
        let options = &self.cx.options;
        runtimes.has_synced()
            && clusters.has_synced()
            && secrets.has_synced()
            && (acls.has_synced() || !options.watches_config_maps())
            && (audit_logs.has_synced() || !options.policy.dedicated_audit_log)
            && (trust_bundles.has_synced() || !options.watches_trust_bundles())
    }

    /// What the features that are switched on need and the control plane lacks.
    pub async fn missing_prerequisites(&self) -> Vec<String> {
        startup::check(&self.cx).await
    }

    /// Whether the control plane refuses one of the watches, so that the caches are going stale.
    pub fn is_denied(&self) -> bool {
        let Stores { runtimes, clusters, secrets, .. } = &self.cx.stores;
        runtimes.is_denied() || clusters.is_denied() || secrets.is_denied()
    }

    /// Reconciles from the moment that the caches have synced until `stop`. Returns once the
    /// reconciles under way have ended and their events and incidents are written.
    pub async fn reconcile(&self, stop: &CancellationToken) {
        while !self.has_synced() {
            if stop.run_until_cancelled(self.listed.notified()).await.is_none() {
                return;
            }
        }
        let (stopped, runtimes) = (CancellationToken::new(), self.history_source());
        let history = self.cx.history.as_ref().map(|history| history.run(&runtimes, &stopped));
        self.cx.triggers().resync();
        let pools: JoinSet<()> = Pool::iter()
            .map(|pool| pool.run(self.cx.clone(), self.assessments.clone(), stop.clone()))
            .collect();
        let work = async {
            pools.join_all().await;
            stopped.cancel();
        };
        let events = self.cx.events.write(&self.cx.control_plane, &stopped);
        let release = stop.run_until_cancelled(audit_logs::release_abandoned(&self.cx));
        let releases = self.cx.options.policy.dedicated_audit_log && !self.cx.options.observe_only;
        let release = OptionFuture::from(releases.then_some(release));
        futures::join!(work, events, release, OptionFuture::from(history));
    }

    /// Asks for an early look at the registry caches of the cluster with this runtime id.
    pub fn notice_cache_change(&self, runtime_id: &str) {
        let Context { stores, state, queues, clock, .. } = &*self.cx;
        for (key, entry) in stores.runtimes.find(Index::RuntimeId, runtime_id) {
            if let Some(runtime) = entry.unpack() {
                state.update(&runtime, |state| state.notice_cache_change(clock.now()));
                queues.status.add(&key, Priority::Normal);
            }
        }
    }

    fn history_source(&self) -> Runtimes<'_> {
        Runtimes { stores: &self.cx.stores, clock: &*self.cx.clock }
    }

    async fn watch<E: Entry>(self, kind: Kind, store: fn(&Stores) -> &Store<E>) -> Infallible {
        let watch = |kind| self.cx.control_plane.server.watch(kind);
        let on_event = |event: &WatchEvent| {
            if matches!(event, WatchEvent::InitDone) {
                self.listed.notify_one();
            }
        };
        if kind != Kind::Runtime {
            self.cx.stores.shards_known().await;
        }
        let (store, find) = (store(&self.cx.stores), |request| self.cx.control_plane.find(request));
        tokio::select! {
            biased;
            never = informer::run(kind, watch, store, on_event) => never,
            never = informer::read_missing(kind, find, store) => never,
        }
    }

    async fn connect_to_gardener(self) -> Infallible {
        let policy = &self.cx.options.policy;
        let connection = Connection {
            client: &self.cx.gardener,
            settings: &self.cx.settings,
            triggers: self.cx.triggers(),
            grace_period: policy.grace_period.unsigned_abs(),
            recheck_interval: policy.recheck_interval.unsigned_abs(),
        };
        connection.run().await
    }

    async fn handle_changes(self, mut changes: mpsc::UnboundedReceiver<Changed>) -> Infallible {
        let cx = &self.cx;
        loop {
            let changed = changes.recv().await.expect("the stores hold the senders");
            cx.triggers().on_change(&changed);
            if let Some(names) = &cx.options.policy.bootstrapper {
                cx.triggers().on_bootstrapper_source(&changed, names);
            }
            if matches!(changed, Changed::Runtime(_)) {
                self.runtime_changed.notify_one();
            }
            let Changed::Runtime(Change::Object { old, new, .. }) = changed else { continue };
            if let Some(history) = &cx.history {
                self.history_source().on_change(old.as_deref(), new.as_deref(), history);
            }
            if let (Some(old), None) = (old, new)
                && cx.control_plane.fence.may_write()
                && let Some(old) = cx.stores.served(&old)
            {
                let (runtime, now) = (old.runtime.unpack(), cx.clock.now());
                cx.sinks.iter().for_each(|sink| sink.removed(&runtime, now));
            }
        }
    }

    /// For [`Self::orphans`], which cannot wait for a request. After a failure, it asks again.
    async fn read_identity(self) -> Infallible {
        loop {
            self.identity_wanted.notified().await;
            _ = self.cx.identity.read(&self.cx.options.namespace, &self.cx.control_plane).await;
        }
    }

    async fn run_timers(self) -> Infallible {
        select_all(Pool::iter().map(|it| Box::pin(it.queue(&self.cx.queues).run_timers()))).await.0
    }
}

/// What a controller for RuntimeRollouts calls. It has their cache, and this has the Runtimes'.
impl Controller {
    /// Says when to call again, even if neither a rollout nor a Runtime changes.
    pub async fn reconcile_rollout(
        &self,
        rollout: &RuntimeRollout,
        rollouts: &[Arc<RuntimeRollout>],
    ) -> Result<Option<Duration>, Failure> {
        if !self.cx.stores.runtimes.has_synced() {
            return Ok(None);
        }
        rollouts::reconcile(rollout, rollouts, &self.members, &self.cx).await
    }

    /// Completes once the Runtimes have been listed, or one has changed, since the last call.
    pub async fn runtime_changed(&self) {
        self.runtime_changed.notified().await;
    }

    /// Frees what is kept for rollouts that are not among these, or are complete.
    pub fn retain_rollouts(&self, rollouts: &[Arc<RuntimeRollout>]) {
        self.members.retain(rollouts, &self.cx.stores);
    }
}

/// What `/metrics` and `/takeover` read.
impl Controller {
    /// Visits every Runtime of this shard.
    pub fn runtimes(&self, mut visit: impl FnMut(&RuntimeSample)) {
        let stores = &self.cx.stores;
        let all = stores.runtimes.all();
        all.iter().filter_map(|(_, entry)| stores.served(entry)).for_each(|it| visit(&it.sample));
    }

    /// Visits every Runtime of this shard, with its labels.
    pub fn labels(&self, mut visit: impl FnMut(&Names, &BTreeMap<String, String>)) {
        let stores = &self.cx.stores;
        let all = stores.runtimes.all();
        let served = all.iter().filter_map(|(_, entry)| stores.served(entry));
        served.for_each(|it| visit(&it.sample.object, &it.labels.unpack()));
    }

    /// Visits every GardenerCluster of this shard, with its kubeconfig if one is stored.
    pub fn clusters(&self, mut visit: impl FnMut(&ClusterSample, Option<KubeconfigTimes>)) {
        let stores = &self.cx.stores;
        for (name, entry) in stores.clusters.all() {
            if stores.serves_cluster(&name, &entry) {
                let secret = stores.secrets.get(&entry.secret).present();
                let secret = secret.filter(|secret| secret.belongs_to(&name));
                let span = secret.and_then(|secret| secret.lifetime(&self.cx.options.policy));
                let times =
                    span.map(|span| KubeconfigTimes { issued: span.start, expires: span.end });
                visit(&entry.sample, times);
            }
        }
    }

    /// The Shoots that were made for a Runtime of this control plane which is gone.
    /// `None` while that cannot be told.
    pub fn orphans(&self) -> Option<Vec<OrphanSample>> {
        let stores = &self.cx.stores;
        let shoots = self.has_synced().then(|| stores.shoots_of_no_other_shard())??;
        let unclaimed =
            shoots.iter().filter(|(name, _)| stores.runtimes.find(Index::Shoot, name).is_empty());
        let (identity, mut undecided) = (self.cx.identity.get(), false);
        let orphans = unclaimed.filter_map(|(name, entry)| {
            let shoot = entry.unpack().ok().filter(|shoot| !shoot.is_deleting())?;
            let differs =
                |key, ours: &str| shoot.annotation(key).is_some_and(|theirs| theirs != ours);
            if differs(keys::shoot::RUNTIME_NAMESPACE, &self.cx.options.namespace) {
                return None;
            }
            match &identity {
                Seen::Present(ours) if differs(keys::shoot::CONTROL_PLANE, ours) => return None,
                Seen::Unknown => {
                    undecided |= shoot.annotation(keys::shoot::CONTROL_PLANE).is_some()
                }
                _ => {}
            }
            let id = shoot.annotation(keys::shoot::RUNTIME_ID);
            let runtime = shoot.annotation(keys::shoot::RUNTIME_NAME).or(id)?.to_owned();
            Some(OrphanSample { shoot: name.to_string(), runtime })
        });
        let orphans = orphans.collect();
        if undecided {
            self.identity_wanted.notify_one();
        }
        (!undecided).then_some(orphans)
    }

    /// How many AuditLogs are free in each region.
    pub fn free_audit_logs(&self) -> BTreeMap<String, usize> {
        audit_logs::free_by_region(&self.cx.stores)
    }

    pub fn queue_depths(&self) -> Vec<(&'static str, usize)> {
        Pool::iter().map(|pool| (pool.into(), pool.queue(&self.cx.queues).depth())).collect()
    }

    pub fn watch_staleness(&self) -> Vec<(&'static str, Duration)> {
        let Stores { runtimes, clusters, secrets, shoots, .. } = &self.cx.stores;
        let audit_logs = self.cx.options.policy.dedicated_audit_log;
        let audit_logs = audit_logs.then(|| ("auditlogs", self.cx.stores.audit_logs.staleness()));
        let always = [
            ("runtimes", runtimes.staleness()),
            ("gardenerclusters", clusters.staleness()),
            ("secrets", secrets.staleness()),
            ("shoots", shoots.staleness()),
        ];
        always.into_iter().chain(audit_logs).collect()
    }

    /// The report of `--observe-only`, once the caches have synced.
    pub fn takeover(&self) -> Option<Value> {
        self.has_synced().then(|| self.assessments.report(&self.cx.stores))
    }
}

fn context(
    options: Options,
    settings: watch::Receiver<Arc<Settings>>,
    Ports { control_plane, clusters, clock, fence, rollouts, metrics, mut sinks }: Ports,
    stores: Stores,
) -> Context {
    let gardener = GardenerClient {
        server: settings.borrow().gardener.clone().into(),
        breaker: Breaker::new(clock.clone()),
        limiter: Limiter::new(options.gardener_qps, options.gardener_burst),
        fence: fence.clone(),
        metrics: metrics.clone(),
    };
    let events = Arc::new(Events::default());
    sinks.push(events.clone());
    let history = options.history.filter(|_| !options.observe_only).map(|options| {
        History::new(control_plane.clone(), fence.clone(), clock.clone(), metrics.clone(), options)
    });
    let advice = "Versions are not shown until config/crd/runtimes.yaml is applied.";
    Context {
        current_crd: Prerequisite::new("versions", advice, metrics.clone()),
        history,
        control_plane: ControlPlaneClient { server: control_plane, fence },
        state: Default::default(),
        identity: Default::default(),
        queues: Default::default(),
        options,
        settings,
        stores,
        gardener,
        clusters,
        rollouts,
        clock,
        events,
        sinks,
        metrics,
    }
}
