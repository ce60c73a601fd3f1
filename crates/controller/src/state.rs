//! What the process knows beyond its caches. Losing it is always safe.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use trellis_api::{Diagnosis, Runtime};
use trellis_lifecycle::ReconcileState;
use trellis_lifecycle::kubeconfig::RotationState;

use crate::store::{Key, RuntimeEntry};

#[derive(Default)]
pub(crate) struct StateStore {
    runtimes: Mutex<HashMap<Key, Box<RuntimeState>>>,
    pub(crate) kubeconfigs: Mutex<HashMap<Key, KubeconfigState>>,
}

#[derive(Clone)]
pub(crate) struct RuntimeState {
    uid: Option<String>,
    /// The latest generation that was seen, and the hash of its spec.
    spec: (i64, u64),
    state: ReconcileState,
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

    /// The `known` state, if it is about `runtime`, and else the `fresh` one. A later Runtime of the
    /// same name starts afresh, and so does one whose generations a restore of etcd has reused.
    pub(crate) fn resume(
        &self,
        key: &Key,
        known: Option<RuntimeState>,
        (runtime, entry): (&Runtime, &RuntimeEntry),
        fresh: impl FnOnce() -> ReconcileState,
    ) -> ReconcileState {
        let (uid, spec) = (&runtime.metadata.uid, (entry.generation, entry.spec_hash));
        match known.filter(|known| known.uid == *uid) {
            Some(known) if known.spec == spec => known.state,
            Some(known) if known.spec.0 < spec.0 => {
                self.runtimes.lock().entry(key.clone()).and_modify(|stored| stored.spec = spec);
                known.state
            }
            _ => {
                let first = RuntimeState { uid: uid.clone(), spec, state: fresh() };
                self.runtimes.lock().insert(key.clone(), Box::new(first.clone()));
                first.state
            }
        }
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
