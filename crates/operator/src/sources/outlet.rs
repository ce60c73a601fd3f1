//! Where a source puts what it has found.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Interval, MissedTickBehavior, interval};
use tracing::info;
use trellis_sources::{ClusterStatus, Kind};

use super::history::Histories;
use super::table::Table;

pub(super) struct Outlet {
    pub(super) table: Table,
    pub(super) histories: Histories,
}

impl Outlet {
    pub(super) fn set(&self, mut cluster: ClusterStatus) {
        let mut earlier = self.table.get(cluster.kind, cluster.namespace(), cluster.name());
        if let Some(namesake) = earlier.take_if(|it| it.metadata.uid != cluster.metadata.uid) {
            self.histories.observe_gone(&namesake);
        }
        // The objects only suggest whether a cluster has ever been ready.
        cluster.status.provisioning_completed |=
            earlier.as_ref().is_some_and(|it| it.status.provisioning_completed);

        let cause = |it: &ClusterStatus| it.leading().map(|leading| leading.cause.as_str());
        if cause(&cluster) != earlier.as_deref().and_then(cause) {
            let (kind, namespace) = (cluster.kind.as_str(), cluster.namespace());
            info!(
                kind,
                namespace,
                name = cluster.name(),
                cause = cause(&cluster),
                "diagnosis changed"
            );
        }
        let cluster = Arc::new(cluster);
        self.table.insert(cluster.clone());
        self.histories.observe(&cluster);
    }

    pub(super) fn remove(&self, kind: Kind, namespace: &str, name: &str) {
        if let Some(cluster) = self.table.remove(kind, namespace, name) {
            self.histories.observe_gone(&cluster);
        }
    }
}

/// When a source reads its clusters. One change touches many objects, and is read once.
pub(super) fn ticks() -> Interval {
    let mut ticks = interval(Duration::from_millis(500));
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    ticks
}
