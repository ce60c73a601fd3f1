//! What the controller needs from the outside world.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::BoxStream;
use k8s_openapi::api::core::v1::ObjectReference;
use serde_json::Value;
use trellis_api::gardener::Shoot;
use trellis_api::{Diagnosis, Runtime, RuntimeStatus, Timestamp};
use trellis_diagnose::Catalogue;
use trellis_lifecycle::{EventRecord, Probed};

use crate::request::{Failure, Kind, Request, Response};

pub struct Ports {
    pub control_plane: Arc<dyn ControlPlane>,
    pub clusters: Arc<dyn WorkloadCluster>,
    pub clock: Arc<dyn Clock>,
    pub fence: Arc<dyn WriteFence>,
    pub rollouts: Arc<dyn RolloutGate>,
    pub metrics: Arc<dyn Metrics>,
    /// Told of each status write, as events are.
    pub sinks: Vec<Arc<dyn Sink>>,
}

pub trait ApiServer: Send + Sync {
    /// Sends the request once, under a deadline.
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, Failure>>;
}

/// The cluster that holds Runtimes, GardenerClusters and their Secrets.
pub trait ControlPlane: ApiServer {
    /// Of Secrets, it yields only the metadata.
    fn watch(&self, kind: Kind) -> Watch;

    fn record_event(
        &self,
        regarding: ObjectReference,
        event: EventRecord,
    ) -> BoxFuture<'_, Result<(), Failure>>;
}

/// One Gardener project, under one set of credentials.
pub trait Gardener: ApiServer {
    fn watch(&self, kind: Kind) -> Watch;

    /// The server's host and port.
    fn host(&self) -> String;
}

/// Lists, then watches, and retries with backoff. It never ends.
pub type Watch = BoxStream<'static, WatchEvent>;

/// The events of kube's watcher, with each object as JSON, and with the state of the connection.
#[derive(Debug)]
pub enum WatchEvent {
    Init,
    InitApply(Object),
    InitDone,
    Apply(Object),
    Delete(Object),
    /// The watch is open and has had no error, even if nothing changes.
    Alive,
    Failed(Failure),
}

#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    /// Resource versions of one kind are integers that only grow, unless etcd is restored.
    pub version: u64,
    pub json: Box<str>,
}

/// The clusters that Gardener has made. Each is addressed by a kubeconfig.
pub trait WorkloadCluster: Send + Sync {
    /// The address in a kubeconfig, or why the kubeconfig is unusable.
    fn endpoint(&self, kubeconfig: &[u8]) -> Result<String, Diagnosis>;

    /// Whether both kubeconfigs have the same address and trust the same authority.
    fn same_cluster(&self, first: &[u8], second: &[u8]) -> bool;

    /// Probes the API server and, with `inside`, the nodes and system pods.
    fn probe<'a>(
        &'a self,
        kubeconfig: &'a [u8],
        shoot: &'a Shoot,
        inside: bool,
        catalogue: &'a Catalogue,
    ) -> BoxFuture<'a, Probe>;

    /// What keeps these pods of a namespace from running, the deepest cause first.
    fn diagnose_pods(
        &self,
        namespace: &str,
        pods: &[Value],
        catalogue: &Catalogue,
    ) -> Vec<Diagnosis>;
}

/// What a probe found, and its connection if the API can be used.
pub type Probe = (Probed, Option<Box<dyn ApiServer>>);

/// The wall clock. Timers run on tokio's, which tests can pause.
pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;

    /// Zero for a time that has passed.
    fn until(&self, time: Timestamp) -> Duration {
        time.duration_since(self.now()).try_into().unwrap_or_default()
    }
}

/// Whether this process holds the Lease. It is checked right before each write to any server.
pub trait WriteFence: Send + Sync {
    fn may_write(&self) -> bool;
}

/// Decides when an update that replaces nodes may start.
pub trait RolloutGate: Send + Sync {
    /// Takes a place for the Runtime, and says how long it has to wait.
    fn book<'a>(&'a self, runtime: &'a Runtime) -> BoxFuture<'a, Result<Duration, Failure>>;

    /// How long a Runtime's share of a fleet-wide update waits before it may [`book`](Self::book).
    /// Were all booked at once, a user's update would wait behind the whole fleet.
    fn queue_fleet_update(&self) -> Duration {
        Duration::ZERO
    }
}

/// A status that has been written over a Runtime's.
pub struct Transition<'a> {
    pub before: &'a Runtime,
    pub after: &'a RuntimeStatus,
    pub at: Timestamp,
}

/// It must not block: a sink with slow work queues that work.
pub trait Sink: Send + Sync {
    fn publish(&self, transition: &Transition);

    /// A Runtime of this shard is gone. This is how it was last seen.
    fn removed(&self, _runtime: &Runtime, _at: Timestamp) {}
}

pub trait Metrics: Send + Sync {
    fn record(&self, measurement: Measurement);
}

pub enum Measurement {
    Reconcile { queue: &'static str, took: Duration },
    Panic,
    Adoption,
    GardenerRequest { verb: &'static str, result: &'static str },
    GardenerReachable(bool),
    Feature { name: &'static str, available: bool },
}
