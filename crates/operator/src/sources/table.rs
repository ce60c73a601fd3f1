//! The latest status of each cluster, and whether each kind of object can be read.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tracing::warn;
use trellis_controller::ports::WatchEvent;
use trellis_diagnose::sanitize;
use trellis_sources::{ClusterStatus, Kind};

/// A kind, a namespace and a name.
type Key = (Kind, String, String);

#[derive(Default)]
pub(crate) struct Table {
    clusters: Mutex<BTreeMap<Key, Arc<ClusterStatus>>>,
    /// By the kind of cluster, and the kind of object that is read for it.
    readable: Mutex<BTreeMap<(Kind, String), bool>>,
}

impl Table {
    pub(crate) fn clusters(&self) -> Vec<Arc<ClusterStatus>> {
        self.clusters.lock().values().cloned().collect()
    }

    pub(crate) fn readable(&self) -> BTreeMap<(Kind, String), bool> {
        self.readable.lock().clone()
    }

    pub(super) fn get(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
    ) -> Option<Arc<ClusterStatus>> {
        self.clusters.lock().get(&(kind, namespace.to_owned(), name.to_owned())).cloned()
    }

    pub(super) fn insert(&self, cluster: Arc<ClusterStatus>) {
        let key = (cluster.kind, cluster.namespace().to_owned(), cluster.name().to_owned());
        self.clusters.lock().insert(key, cluster);
    }

    pub(super) fn remove(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
    ) -> Option<Arc<ClusterStatus>> {
        self.clusters.lock().remove(&(kind, namespace.to_owned(), name.to_owned()))
    }

    /// Notes what an event says about its watch. A failure is logged once, however long it lasts.
    pub(super) fn note(&self, source: Kind, kind: &str, event: &WatchEvent) {
        let set = |works| self.readable.lock().insert((source, kind.to_owned()), works);
        match event {
            WatchEvent::Alive => drop(set(true)),
            WatchEvent::Failed(failure) if set(false) != Some(false) => {
                let error = sanitize(&failure.to_string(), 512);
                warn!(kind, error, "cannot watch, so objects of this kind are unknown");
            }
            _ => {}
        }
    }
}
