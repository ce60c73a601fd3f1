//! Kubernetes events. They are queued, so that a slow or lost one holds nothing up.

use futures::StreamExt;
use k8s_openapi::api::core::v1::ObjectReference;
use kube::Resource;
use tokio::sync::{Mutex, mpsc};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};
use trellis_api::{Runtime, Timestamp};
use trellis_lifecycle::{EventRecord, deletion_event, status_events};

use crate::clients::ControlPlaneClient;
use crate::ports::{Sink, Transition};

const CAPACITY: usize = 10_000;
const CONCURRENCY: usize = 16;

type Queued = Box<(ObjectReference, EventRecord)>;

pub(crate) struct Events {
    sender: mpsc::Sender<Queued>,
    receiver: Mutex<mpsc::Receiver<Queued>>,
}

impl Default for Events {
    fn default() -> Self {
        let (sender, receiver) = mpsc::channel(CAPACITY);
        Self { sender, receiver: receiver.into() }
    }
}

impl Events {
    /// Logs the event, and queues it.
    pub(crate) fn record(&self, object: &impl Resource<DynamicType = ()>, event: EventRecord) {
        let regarding = object.object_ref(&());
        let (kind, name) = (regarding.kind.as_deref(), regarding.name.as_deref());
        let EventRecord { warning, reason, note } = &event;
        match warning {
            true => warn!(kind, name, reason, "{note}"),
            false => info!(kind, name, reason, "{note}"),
        }
        if self.sender.try_send(Box::new((regarding, event))).is_err() {
            warn!("an event is dropped: too many are waiting");
        }
    }

    /// Writes the queued events, until `stop` has come and none is left.
    pub(crate) async fn write(&self, client: &ControlPlaneClient, stop: &CancellationToken) {
        let queued = futures::stream::unfold(self.receiver.lock().await, async |mut receiver| {
            let next = stop.run_until_cancelled(receiver.recv()).await.flatten();
            Some((next.or_else(|| receiver.try_recv().ok())?, receiver))
        });
        let write = |queued: Queued| async move {
            let (regarding, event) = *queued;
            if client.fence.may_write()
                && let Err(failure) = client.server.record_event(regarding, event).await
            {
                warn!(error = failure.for_log(), "cannot record an event");
            }
        };
        queued.for_each_concurrent(CONCURRENCY, write).await;
    }
}

impl Sink for Events {
    fn publish(&self, Transition { before, after, .. }: &Transition) {
        status_events(before, after).into_iter().for_each(|event| self.record(*before, event));
    }

    /// A Runtime that never got a finalizer goes without passing through `Terminating`.
    fn removed(&self, runtime: &Runtime, _: Timestamp) {
        deletion_event(runtime).into_iter().for_each(|event| self.record(runtime, event));
    }
}
