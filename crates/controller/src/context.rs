//! What a reconcile works with.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use trellis_api::Timestamp;

use crate::clients::{ControlPlaneClient, GardenerClient};
use crate::config::{Options, Settings};
use crate::events::Events;
use crate::history::History;
use crate::identity::Identity;
use crate::ports::{Clock, Metrics, RolloutGate, Sink, WorkloadCluster};
use crate::prerequisite::Prerequisite;
use crate::queue::Queues;
use crate::state::StateStore;
use crate::store::Stores;
use crate::triggers::Triggers;

pub(crate) struct Context {
    pub(crate) options: Options,
    pub(crate) settings: watch::Receiver<Arc<Settings>>,
    pub(crate) stores: Stores,
    pub(crate) state: StateStore,
    pub(crate) identity: Identity,
    pub(crate) queues: Queues,

    pub(crate) control_plane: ControlPlaneClient,
    pub(crate) gardener: GardenerClient,
    pub(crate) clusters: Arc<dyn WorkloadCluster>,
    pub(crate) rollouts: Arc<dyn RolloutGate>,
    pub(crate) clock: Arc<dyn Clock>,

    /// A Runtime CRD that keeps every field of the status.
    pub(crate) current_crd: Prerequisite,
    pub(crate) history: Option<History>,
    pub(crate) events: Arc<Events>,
    pub(crate) sinks: Vec<Arc<dyn Sink>>,
    pub(crate) metrics: Arc<dyn Metrics>,
}

impl Context {
    pub(crate) fn triggers(&self) -> Triggers<'_> {
        let observe_only = self.options.observe_only;
        Triggers { stores: &self.stores, queues: &self.queues, observe_only }
    }

    pub(crate) fn until(&self, time: Timestamp) -> Duration {
        self.clock.until(time)
    }
}
