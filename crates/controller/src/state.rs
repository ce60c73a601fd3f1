//! What the process knows beyond its caches. Losing it is always safe.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use trellis_api::{Diagnosis, Runtime};
use trellis_lifecycle::ReconcileState;
use trellis_lifecycle::kubeconfig::RotationState;

use crate::store::Key;

#[derive(Default)]
pub(crate) struct StateStore {
    runtimes: Mutex<HashMap<Key, Box<RuntimeState>>>,
    pub(crate) kubeconfigs: Mutex<HashMap<Key, KubeconfigState>>,
}

#[derive(Clone)]
pub(crate) struct RuntimeState {
    /// A later Runtime of the same name starts afresh.
    pub(crate) uid: Option<String>,
    pub(crate) state: ReconcileState,
}

#[derive(Clone, Default)]
pub(crate) struct KubeconfigState {
    pub(crate) rotation: RotationState,
    /// Why the latest attempt to store the kubeconfig failed.
    pub(crate) error: Option<Arc<Diagnosis>>,
}

impl StateStore {
    pub(crate) fn get(&self, key: &Key) -> Option<RuntimeState> {
        self.runtimes.lock().get(key).map(|state| RuntimeState::clone(state))
    }

    pub(crate) fn insert(&self, key: &Key, state: RuntimeState) {
        self.runtimes.lock().insert(key.clone(), Box::new(state));
    }

    pub(crate) fn remove(&self, key: &Key) {
        self.runtimes.lock().remove(key);
    }

    /// Does nothing if the Runtime has been replaced meanwhile.
    pub(crate) fn update(&self, runtime: &Runtime, change: impl FnOnce(&mut ReconcileState)) {
        let name = runtime.metadata.name.as_deref().unwrap_or_default();
        if let Some(known) = self.runtimes.lock().get_mut(name)
            && known.uid == runtime.metadata.uid
        {
            change(&mut known.state);
        }
    }

    pub(crate) fn update_rotation(&self, cluster: &Key, change: impl FnOnce(&mut RotationState)) {
        change(&mut self.kubeconfigs.lock().entry(cluster.clone()).or_default().rotation);
    }
}
