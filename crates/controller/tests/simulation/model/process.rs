//! One operator process: the real controller, with ports that hand everything to the world.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::future::ready;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures::channel::{mpsc, oneshot};
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};
use k8s_openapi::api::core::v1::ObjectReference;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use trellis_api::gardener::Shoot;
use trellis_api::{Cause, Diagnosis, Runtime, Timestamp};
use trellis_controller::ports::*;
use trellis_controller::request::{Failure, Kind, Request, Response};
use trellis_controller::{Controller, Options, Settings};
use trellis_diagnose::Catalogue;
use trellis_lifecycle::{EventRecord, Policy, Probed};
use trellis_shoot::{Config, Features};

use super::objects::{Kubeconfig, LiveRuntime};
use super::table::Stored;

static CATALOGUE: LazyLock<Arc<Catalogue>> = LazyLock::new(|| Catalogue::builtin().into());
/// Far more than any history needs. A reconcile that keeps requeueing itself never lets time pass.
const MOST_RECONCILES: usize = 20_000;
const ROLLOUT_WAIT: Duration = Duration::from_secs(6);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Server {
    ControlPlane,
    NeighboursControlPlane,
    Gardener,
    /// The cluster of the Shoot with this UID.
    Cluster(String),
}

/// A request that has left the process.
pub(super) struct Call {
    pub(super) server: Server,
    pub(super) request: Request,
    pub(super) reply: oneshot::Sender<Result<Response, Failure>>,
}

pub(super) struct OpenWatch {
    pub(super) events: mpsc::UnboundedSender<WatchEvent>,
    /// The version that it has shown. `None` before the list.
    pub(super) at: Option<usize>,
    pub(super) failing: bool,
}

/// What the ports of one process share with the world.
pub(super) struct Outbox {
    pub(super) calls: Mutex<Vec<Call>>,
    pub(super) watches: Mutex<BTreeMap<Kind, OpenWatch>>,
    pub(super) journal: Mutex<Vec<String>>,
    pub(super) violation: Mutex<Option<&'static str>>,
    pub(super) leads: AtomicBool,
    /// Tells the world that there is something for it to do.
    attention: Arc<Notify>,
    reconciles: AtomicUsize,
    clock: (Timestamp, Instant),
}

pub(super) struct Process {
    pub(super) controller: Controller,
    pub(super) outbox: Arc<Outbox>,
    /// The latest version of each Runtime that it has been shown, which is what it acts on.
    pub(super) known: BTreeMap<String, Stored<LiveRuntime>>,
    settings: watch::Sender<Arc<Settings>>,
    tasks: JoinSet<Infallible>,
}

impl Process {
    /// Starts as a standby.
    pub(super) fn start(
        policy: &Policy,
        observe_only: bool,
        control_plane: Server,
        now: Timestamp,
        attention: Arc<Notify>,
    ) -> Self {
        let outbox = Arc::new(Outbox {
            calls: Mutex::default(),
            watches: Mutex::default(),
            journal: Mutex::default(),
            violation: Mutex::default(),
            leads: false.into(),
            reconciles: 0.into(),
            clock: (now, Instant::now()),
            attention,
        });
        let options = Options {
            namespace: "kcp-system".to_owned(),
            policy: policy.clone(),
            features: Features::default(),
            observe_only,
            shard: None,
            scale_probe_interval: true,
            runtime_workers: 2,
            probe_workers: 2,
            kubeconfig_workers: 2,
            renewal_timeout: Duration::from_secs(60),
            gardener_qps: 0,
            gardener_burst: 0,
            history: None,
        };
        let settings = watch::Sender::new(Arc::new(Settings {
            config: Config::default(),
            catalogue: CATALOGUE.clone(),
            project: "demo".to_owned(),
            gardener: Arc::new(Link(outbox.clone(), Server::Gardener)),
            revision: 0,
        }));
        let link = Arc::new(Link(outbox.clone(), control_plane));
        let ports = Ports {
            control_plane: link.clone(),
            clusters: link,
            clock: outbox.clone(),
            fence: outbox.clone(),
            rollouts: outbox.clone(),
            metrics: outbox.clone(),
            sinks: vec![outbox.clone()],
        };
        let (controller, tasks) = Controller::start(options, settings.subscribe(), ports);
        Self { controller, outbox, known: BTreeMap::new(), settings, tasks }
    }

    pub(super) fn lead(&mut self) {
        self.outbox.leads.store(true, SeqCst);
        let controller = self.controller.clone();
        self.tasks.spawn(async move {
            controller.reconcile(&CancellationToken::new()).await;
            unreachable!("nothing stops it")
        });
    }

    /// Reloads the settings, which resyncs everything.
    pub(super) fn reload(&self, change: impl FnOnce(&mut Settings)) {
        self.settings.send_modify(|settings| change(Arc::make_mut(settings)));
    }

    pub(super) fn renew_credentials(&self) {
        self.reload(|it| it.gardener = Arc::new(Link(self.outbox.clone(), Server::Gardener)));
    }

    pub(super) fn has_crashed(&mut self) -> bool {
        self.tasks.try_join_next().is_some()
    }
}

impl Outbox {
    fn violate(&self, invariant: &'static str) {
        *self.violation.lock() = Some(invariant);
        self.attention.notify_one();
    }

    fn check_lease(&self) {
        if !self.leads.load(SeqCst) {
            self.violate("a process writes without the Lease");
        }
    }
}

struct Link(Arc<Outbox>, Server);

impl ApiServer for Link {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, Failure>> {
        let Self(outbox, server) = self;
        if request.is_write() {
            outbox.check_lease();
        }
        let (reply, response) = oneshot::channel();
        outbox.calls.lock().push(Call { server: server.clone(), request, reply });
        outbox.attention.notify_one();
        let stopped = |_| Err(Failure::NoAnswer("the process is stopping".to_owned()));
        response.map(move |response| response.unwrap_or_else(stopped)).boxed()
    }
}

impl ControlPlane for Link {
    fn watch(&self, kind: Kind) -> Watch {
        let (events, receiver) = mpsc::unbounded();
        self.0.watches.lock().insert(kind, OpenWatch { events, at: None, failing: false });
        self.0.attention.notify_one();
        receiver.boxed()
    }

    fn record_event(
        &self,
        _: ObjectReference,
        _: EventRecord,
    ) -> BoxFuture<'_, Result<(), Failure>> {
        self.0.check_lease();
        ready(Ok(())).boxed()
    }
}

impl Gardener for Link {
    fn watch(&self, kind: Kind) -> Watch {
        match kind {
            Kind::Shoot => ControlPlane::watch(self, kind),
            // Without profiles and seeds, only Gardener refuses a machine type.
            _ => {
                let hidden = WatchEvent::Failed(Failure::NotSent("not modelled".to_owned()));
                futures::stream::iter([hidden]).chain(futures::stream::pending()).boxed()
            }
        }
    }

    fn host(&self) -> String {
        "garden.example.com".to_owned()
    }
}

impl WorkloadCluster for Link {
    fn diagnose_pods(&self, _: &str, _: &[serde_json::Value], _: &Catalogue) -> Vec<Diagnosis> {
        unreachable!("the model's clusters have no pods")
    }

    fn endpoint(&self, kubeconfig: &[u8]) -> Result<String, Diagnosis> {
        Ok(Kubeconfig::decode(kubeconfig).endpoint)
    }

    fn same_cluster(&self, first: &[u8], second: &[u8]) -> bool {
        first == second
    }

    /// Finds fault only with a kubeconfig that opens another cluster.
    fn probe<'a>(
        &'a self,
        kubeconfig: &'a [u8],
        shoot: &'a Shoot,
        _: bool,
        _: &'a Catalogue,
    ) -> BoxFuture<'a, Probe> {
        self.0.journal.lock().push(format!("the cluster of {} gets a Probe", shoot.metadata.name));
        let opens = Kubeconfig::decode(kubeconfig).shoot_uid;
        let probe: Probe = if opens == shoot.metadata.uid {
            (Probed::default(), Some(Box::new(Link(self.0.clone(), Server::Cluster(opens)))))
        } else {
            let other =
                Diagnosis::new(Cause::CertificateInvalid, "probe", "It is another cluster.");
            (Probed { unreachable: Some(Box::new(other)), findings: Vec::new() }, None)
        };
        ready(probe).boxed()
    }
}

impl Clock for Outbox {
    fn now(&self) -> Timestamp {
        self.clock.0 + self.clock.1.elapsed()
    }
}

impl WriteFence for Outbox {
    fn may_write(&self) -> bool {
        self.leads.load(SeqCst)
    }
}

impl RolloutGate for Outbox {
    fn book(&self, _: &Runtime) -> BoxFuture<'_, Result<Duration, Failure>> {
        self.journal.lock().push("the gate gets a BookRollout".to_owned());
        ready(Ok(ROLLOUT_WAIT)).boxed()
    }
}

impl Metrics for Outbox {
    fn record(&self, measurement: Measurement) {
        match measurement {
            Measurement::Panic => self.violate("a reconcile panics"),
            Measurement::Reconcile { .. }
                if self.reconciles.fetch_add(1, SeqCst) > MOST_RECONCILES =>
            {
                self.violate("the reconciles never end");
            }
            _ => {}
        }
    }
}

impl Sink for Outbox {
    fn publish(&self, Transition { before, after, .. }: &Transition) {
        let (name, ready) = (before.metadata.name.as_ref().unwrap(), &after.conditions[0]);
        let line = format!("{name} is {}: {}: {:.80}", after.state, ready.reason, ready.message);
        self.journal.lock().push(line);
    }
}
