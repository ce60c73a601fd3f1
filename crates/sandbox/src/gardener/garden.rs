//! The state of one project's Gardener.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;

use super::access::Authorizer;
use super::clusters::Clusters;
use super::generation;
use super::shoot::shoots_path;
use crate::pki::RsaKey;
use crate::{Api, ApiError};

/// What the API server and the gardenlet share.
pub(super) struct Garden {
    /// A client with every right. It bypasses the simulated admission, but not the real one.
    pub(super) api: Api,
    pub(super) project: String,
    pub(super) namespace: String,
    /// Where to look for a Shoot's Runtime.
    pub(super) control_plane: String,
    pub(super) authorizer: Authorizer,
    /// Set if the API server is the real one, which signs kubeconfigs with this key.
    pub(super) client_ca_key: Option<Arc<RsaKey>>,
    pub(super) clusters: Clusters,
    pub(super) script: watch::Sender<Script>,
}

/// What a test has asked for. Shoots go by name, so they need not exist yet.
pub(super) struct Script {
    pub(super) operation_time: Duration,
    pub(super) kubeconfig_limit: Duration,
    pub(super) failures: HashMap<String, String>,
    pub(super) held: HashMap<String, bool>,
    pub(super) hold_others: bool,
}

impl Garden {
    pub(super) fn is_real(&self) -> bool {
        self.client_ca_key.is_some()
    }

    pub(super) fn path(&self, shoot: &str) -> String {
        format!("{}/{shoot}", shoots_path(&self.namespace))
    }

    pub(super) async fn read(&self, shoot: &str) -> Result<Value, ApiError> {
        self.api.get(&self.path(shoot)).await.map(generation::revealed)
    }

    pub(super) async fn patch_status(&self, shoot: &str, patch: &Value) -> Result<Value, ApiError> {
        let path = format!("{}/status?fieldManager=gardenlet", self.path(shoot));
        self.api.patch(&path, patch).await.map(generation::revealed)
    }
}
