//! One shard's leader: the real controller, behind a network that is slow and loses things.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::future::ready;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, stream};
use k8s_openapi::api::core::v1::ObjectReference;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use trellis_api::gardener::Shoot;
use trellis_api::rollout::RuntimeRollout;
use trellis_api::{Diagnosis, Timestamp};
use trellis_controller::ports::*;
use trellis_controller::request::{Failure, Kind, Request, Response, Verb};
use trellis_controller::{Controller, Options, Pacer, Settings};
use trellis_diagnose::Catalogue;
use trellis_lifecycle::{EventRecord, Policy, Probed};

use crate::servers::{Servers, name, refusal};

static CATALOGUE: LazyLock<Arc<Catalogue>> = LazyLock::new(|| Catalogue::builtin().into());
/// Each way, in milliseconds.
const LATENCY: u64 = 100;
/// How long a watch may show nothing, in milliseconds.
const LAG: u64 = 15_000;

/// The servers, and the way to them.
#[derive(Clone)]
pub(crate) struct Network {
    shared: Arc<Mutex<Shared>>,
    changed: Arc<Notify>,
    start: (Timestamp, Instant),
}

struct Shared {
    servers: Servers,
    rng: fastrand::Rng,
    faulty: bool,
}

impl Network {
    pub(crate) fn new(servers: Servers, seed: u64) -> Self {
        let start = (servers.now, Instant::now());
        let shared = Shared { servers, rng: fastrand::Rng::with_seed(seed), faulty: false };
        Self { shared: Arc::new(shared.into()), changed: Arc::default(), start }
    }

    /// The watches look for changes once the caller yields.
    pub(crate) fn servers(&self) -> MappedMutexGuard<'_, Servers> {
        self.changed.notify_waiters();
        let mut shared = self.shared.lock();
        shared.servers.now = self.now();
        MutexGuard::map(shared, |shared| &mut shared.servers)
    }

    pub(crate) fn set_faulty(&self, faulty: bool) {
        self.shared.lock().faulty = faulty;
    }

    fn strikes(&self) -> bool {
        let mut shared = self.shared.lock();
        shared.faulty && shared.rng.u8(..20) == 0
    }

    async fn pause(&self, longest: u64) {
        let span = Duration::from_millis(self.shared.lock().rng.u64(..longest));
        sleep(span).await;
    }

    /// The next version of any object of `kind` after the resource version `at`.
    async fn next_change(&self, kind: Kind, mut at: usize) -> (usize, Value) {
        let found = loop {
            let changed = self.changed.notified();
            let found = {
                let shared = self.shared.lock();
                let mut later = shared.servers.log[at..].iter().zip(at + 1..);
                at = shared.servers.log.len();
                later.find(|((it, _), _)| *it == kind).map(|((_, it), at)| (at, it.clone()))
            };
            match found {
                Some(found) => break found,
                None => changed.await,
            }
        };
        // Only a watch that has caught up falls behind again, so that its lag has a bound.
        let is_latest = found.0 == self.shared.lock().servers.log.len();
        if is_latest && self.strikes() {
            self.pause(LAG).await;
        }
        found
    }

    fn follow(&self, kind: Kind) -> Watch {
        let object = |it: &Value| Object {
            name: name(it).to_owned(),
            version: it["metadata"]["resourceVersion"].as_str().unwrap().parse().unwrap(),
            json: it.to_string().into(),
        };
        let servers = self.servers();
        let mut list = vec![WatchEvent::Init];
        list.extend(servers.all(kind).iter().map(object).map(WatchEvent::InitApply));
        list.extend([WatchEvent::InitDone, WatchEvent::Alive]);
        let changes =
            stream::unfold((self.clone(), servers.log.len()), move |(this, at)| async move {
                let (at, changed) = this.next_change(kind, at).await;
                Some((WatchEvent::Apply(object(&changed)), (this, at)))
            });
        stream::iter(list).chain(changes).boxed()
    }
}

/// Runs until the set is dropped, which is a crash.
pub(crate) fn start(shard: &'static str, network: &Network) -> JoinSet<Infallible> {
    let options = Options {
        namespace: "kcp-system".to_owned(),
        policy: Policy::default(),
        features: Default::default(),
        observe_only: false,
        shard: Some([("shard", shard)].into_iter().collect()),
        scale_probe_interval: false,
        runtime_workers: 4,
        probe_workers: 1,
        kubeconfig_workers: 1,
        renewal_timeout: Duration::from_secs(60),
        gardener_qps: 0,
        gardener_burst: 0,
        history: None,
    };
    let link = Arc::new(network.clone());
    let settings = watch::Sender::new(Arc::new(Settings {
        config: Default::default(),
        catalogue: CATALOGUE.clone(),
        project: "demo".to_owned(),
        gardener: link.clone(),
        revision: 0,
    }));
    let ports = Ports {
        control_plane: link.clone(),
        clusters: link.clone(),
        clock: link.clone(),
        fence: link.clone(),
        rollouts: Arc::new(Pacer::new(10, Duration::from_secs(60), 1)),
        metrics: link,
        sinks: Vec::new(),
    };
    let (controller, mut tasks) = Controller::start(options, settings.subscribe(), ports);
    tasks.spawn(reconcile_rollouts(controller.clone(), network.follow(Kind::RuntimeRollout)));
    tasks.spawn(async move {
        let _settings = settings;
        controller.reconcile(&CancellationToken::new()).await;
        unreachable!("nothing stops it")
    });
    tasks
}

/// Stands in for kube's controller: a cache, and reconciles after each change and when they are due.
async fn reconcile_rollouts(controller: Controller, mut events: Watch) -> Infallible {
    let (mut cache, mut due) = (BTreeMap::new(), Duration::MAX);
    loop {
        tokio::select! {
            biased;
            Some(event) = events.next() => {
                if let WatchEvent::InitApply(it) | WatchEvent::Apply(it) = event {
                    cache.insert(it.name, serde_json::from_str::<Arc<RuntimeRollout>>(&it.json).unwrap());
                }
            }
            () = controller.runtime_changed() => sleep(Duration::from_millis(100)).await,
            () = sleep(due) => {}
        }
        let all: Vec<_> = cache.values().cloned().collect();
        let reconciles = all.iter().map(|rollout| controller.reconcile_rollout(rollout, &all));
        let outcomes = futures::future::join_all(reconciles).await.into_iter();
        let waits = outcomes.filter_map(|outcome| outcome.unwrap_or(Some(Duration::from_secs(5))));
        due = waits.min().unwrap_or(Duration::MAX);
    }
}

impl ApiServer for Network {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, Failure>> {
        let this = self.clone();
        // In a task of its own, so that it arrives even if its sender has crashed.
        let exchange = tokio::spawn(async move {
            let lost = || Failure::NoAnswer("no answer".to_owned());
            this.pause(LATENCY).await;
            if this.strikes() {
                return Err(lost());
            }
            let served = this.servers().serve(&request);
            this.pause(LATENCY).await;
            if this.strikes() { Err(lost()) } else { served.map(response) }
        });
        exchange.map(Result::unwrap).boxed()
    }
}

fn response(body: Value) -> Response {
    Response { body: body.to_string(), warnings: Vec::new() }
}

impl ControlPlane for Network {
    fn watch(&self, kind: Kind) -> Watch {
        self.follow(kind)
    }

    fn record_event(
        &self,
        _: ObjectReference,
        _: EventRecord,
    ) -> BoxFuture<'_, Result<(), Failure>> {
        ready(Ok(())).boxed()
    }
}

impl Gardener for Network {
    /// Without cloud profiles and seeds, every version is on offer.
    fn watch(&self, kind: Kind) -> Watch {
        match kind {
            Kind::Shoot => self.follow(kind),
            _ => stream::iter([WatchEvent::Failed(refusal(403, "Forbidden", ""))])
                .chain(stream::pending())
                .boxed(),
        }
    }

    fn host(&self) -> String {
        "garden.example.com".to_owned()
    }
}

/// A kubeconfig is nothing but its cluster's address, and every cluster answers.
impl WorkloadCluster for Network {
    fn diagnose_pods(&self, _: &str, _: &[serde_json::Value], _: &Catalogue) -> Vec<Diagnosis> {
        unreachable!("the model's clusters have no pods")
    }

    fn endpoint(&self, kubeconfig: &[u8]) -> Result<String, Diagnosis> {
        Ok(String::from_utf8_lossy(kubeconfig).into())
    }

    fn same_cluster(&self, first: &[u8], second: &[u8]) -> bool {
        first == second
    }

    fn probe<'a>(
        &'a self,
        _: &'a [u8],
        _: &'a Shoot,
        _: bool,
        _: &'a Catalogue,
    ) -> BoxFuture<'a, Probe> {
        ready((Probed::default(), Some(Box::new(Cluster) as _))).boxed()
    }
}

/// It stores nothing.
struct Cluster;

impl ApiServer for Cluster {
    fn send(
        &self,
        Request { kind, name, verb, .. }: Request,
    ) -> BoxFuture<'_, Result<Response, Failure>> {
        let served = match verb {
            Verb::Create(body) => Ok(serde_json::from_str(&body).unwrap()),
            Verb::List { .. } => Ok(json!({"kind": format!("{kind}List")})),
            _ => Err(refusal(404, "NotFound", &name)),
        };
        ready(served.map(response)).boxed()
    }
}

impl Clock for Network {
    fn now(&self) -> Timestamp {
        self.start.0 + self.start.1.elapsed()
    }
}

impl WriteFence for Network {
    fn may_write(&self) -> bool {
        true
    }
}

impl Metrics for Network {
    fn record(&self, measurement: Measurement) {
        if matches!(measurement, Measurement::Panic) {
            self.servers().oracle.require(false, "a reconcile panics");
        }
    }
}
