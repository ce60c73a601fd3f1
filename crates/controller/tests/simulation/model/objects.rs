//! The stored objects, each with what the model knows of it beyond its content.

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::Resource;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trellis_api::gardener::{OperationState, Shoot};
use trellis_api::{DeletionPolicy, GardenerCluster, Runtime, keys};
use trellis_lifecycle::Claim;

use super::order::Order;
use super::table::Object;

#[derive(Clone)]
pub(crate) struct LiveRuntime {
    pub(crate) runtime: Runtime,
    pub(crate) order: Order,
    pub(super) claim: Claim,
}

impl LiveRuntime {
    pub(super) fn new(runtime: Runtime, order: Order) -> Self {
        Self { claim: Claim::of(&runtime), runtime, order }
    }

    pub(super) fn is_deleting(&self) -> bool {
        self.runtime.metadata.deletion_timestamp.is_some()
    }

    pub(super) fn policy(&self) -> DeletionPolicy {
        let policy = self.runtime.annotation(keys::runtime::DELETION_POLICY);
        policy
            .map_or(DeletionPolicy::Delete, |policy| serde_json::from_value(json!(policy)).unwrap())
    }

    pub(super) fn asks(&self, switch: &str) -> bool {
        self.runtime.annotation(switch) == Some("true")
    }
}

impl Object for LiveRuntime {
    fn name(&self) -> &str {
        &self.claim.runtime
    }

    fn set_version(&mut self, version: String) {
        self.runtime.metadata.resource_version = Some(version);
    }

    fn to_json(&self) -> String {
        serde_json::to_string(&self.runtime).unwrap()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Holder {
    Nobody,
    OtherControlPlane,
    /// The second operator.
    Neighbour,
    /// A restore has taken the Runtime of this name away, or has put an earlier one in its place.
    LostRuntime(String),
    /// By name, as a restore from backup changes the UID.
    Runtime(String),
}

impl Holder {
    pub(super) fn lost(&self) -> Self {
        match self {
            Self::Runtime(name) => Self::LostRuntime(name.clone()),
            other => other.clone(),
        }
    }

    /// Whether a Runtime of this name cannot be told from the owner that came back.
    pub(super) fn has_lost(&self, runtime: &str) -> bool {
        matches!(self, Self::LostRuntime(name) if name == runtime)
    }
}

#[derive(Clone)]
pub(crate) struct LiveShoot {
    pub(crate) whole: Value,
    pub(crate) shoot: Shoot,
    /// Whose it really is, whatever its annotations say.
    pub(super) holder: Holder,
    /// The size with which the gardenlet's latest run began.
    pub(super) rolling_out: i64,
}

impl LiveShoot {
    pub(super) fn new(whole: Value, holder: Holder, rolling_out: i64) -> Self {
        Self { shoot: Shoot::deserialize(&whole).unwrap(), whole, holder, rolling_out }
    }

    pub(super) fn size(&self) -> i64 {
        self.whole["spec"]["provider"]["workers"][0]["maximum"].as_i64().unwrap()
    }

    /// Whether writing this Runtime's spec would replace its nodes.
    pub(super) fn has_other_machines_than(&self, runtime: &LiveRuntime) -> bool {
        self.whole["spec"]["provider"]["workers"][0]["machine"]["type"]
            != runtime.order.machine.name()
    }

    pub(super) fn state(&self) -> Option<OperationState> {
        self.shoot.status.last_operation.as_ref().map(|last| last.outcome())
    }
}

impl Object for LiveShoot {
    fn name(&self) -> &str {
        &self.shoot.metadata.name
    }

    fn set_version(&mut self, version: String) {
        self.whole["metadata"]["resourceVersion"] = json!(version);
        self.shoot.metadata.resource_version = version;
    }

    fn to_json(&self) -> String {
        self.whole.to_string()
    }
}

macro_rules! objects {
    ($($kind:ty),+) => {$(
        impl Object for $kind {
            fn name(&self) -> &str {
                self.meta().name.as_deref().unwrap()
            }

            fn set_version(&mut self, version: String) {
                self.meta_mut().resource_version = Some(version);
            }

            fn to_json(&self) -> String {
                serde_json::to_string(self).unwrap()
            }
        }
    )+};
}
objects!(ConfigMap, GardenerCluster, Secret);

/// The model's kubeconfig names the cluster that it opens.
#[derive(Default, Deserialize, Serialize)]
pub(super) struct Kubeconfig {
    pub(super) endpoint: String,
    pub(super) shoot_uid: String,
}

impl Kubeconfig {
    pub(super) fn decode(bytes: &[u8]) -> Self {
        serde_json::from_slice(bytes).unwrap_or_default()
    }

    pub(super) fn of(secret: &Secret) -> Self {
        let config = secret.data.as_ref().and_then(|data| data.get("config"));
        Self::decode(config.map_or(&[], |config| &config.0))
    }
}
