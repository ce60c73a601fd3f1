//! What the controller is configured with.

use std::sync::Arc;
use std::time::Duration;

use kube::core::Selector;
use trellis_diagnose::Catalogue;
use trellis_lifecycle::Policy;
use trellis_shoot::{Config, Features};

use crate::history::HistoryOptions;
use crate::ports::Gardener;

/// Fixed for the life of the process.
#[derive(Clone)]
pub struct Options {
    /// Where the Runtimes are.
    pub namespace: String,
    pub policy: Policy,
    pub features: Features,
    /// Write nothing, and assess what a real run would do.
    pub observe_only: bool,
    /// The Runtimes of this shard.
    pub shard: Option<Selector>,
    /// Whether the policy's probe interval grows with the fleet.
    pub scale_probe_interval: bool,
    /// The size of the Shoot queue's and of the set-up queue's worker pool.
    pub runtime_workers: usize,
    pub probe_workers: usize,
    pub kubeconfig_workers: usize,
    /// How long the renewal of a kubeconfig may take.
    pub renewal_timeout: Duration,
    /// Requests to Gardener per second. Zero means no limit.
    pub gardener_qps: u32,
    pub gardener_burst: u32,
    /// `None` keeps no history.
    pub history: Option<HistoryOptions>,
}

impl Options {
    pub(crate) fn watches_config_maps(&self) -> bool {
        self.features.api_server_acl || self.policy.bootstrapper.is_some()
    }

    pub(crate) fn watches_trust_bundles(&self) -> bool {
        self.policy.bootstrapper.as_ref().is_some_and(|names| names.trust_bundle.is_some())
    }
}

/// Reloaded from files while the process runs.
#[derive(Clone)]
pub struct Settings {
    pub config: Config,
    pub catalogue: Arc<Catalogue>,
    pub project: String,
    /// Replaced when the credentials change.
    pub gardener: Arc<dyn Gardener>,
    /// Rises with each change of any part.
    pub revision: u64,
}
