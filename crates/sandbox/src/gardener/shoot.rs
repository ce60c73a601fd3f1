//! Names and facts that every part of Gardener needs.

use serde_json::Value;

use crate::Json;

/// With `"true"` on a Shoot, the scheduler and the gardenlet leave it alone.
pub const MANUAL_ANNOTATION: &str = "sandbox.trellis/manual";

/// On a Shoot, or on the Runtime that it belongs to, names how its operations fail.
pub const FAILURE_ANNOTATION: &str = "sandbox.trellis/failure";

pub(super) const CORE: &str = "/apis/core.gardener.cloud/v1beta1";
pub(super) const SHOOTS: &str = "shoots.core.gardener.cloud";
pub(super) const FINALIZER: &str = "gardener";
pub(super) const CONFIRMATION: &str = "confirmation.gardener.cloud/deletion";

/// The keys whose values are raw JSON to Gardener.
pub(super) const PROVIDER_CONFIGS: [&str; 3] =
    ["providerConfig", "infrastructureConfig", "controlPlaneConfig"];

/// What the API server asks of the next operation, besides its usual work.
pub(super) const TASKS: &str = "shoot.gardener.cloud/tasks";
pub(super) const INFRASTRUCTURE_TASK: &str = "deployInfrastructure";
pub(super) const DNS_TASKS: [&str; 3] =
    ["deployDNSRecordInternal", "deployDNSRecordExternal", "deployDNSRecordIngress"];

pub(super) fn add_tasks(shoot: &mut Value, more: &[&str]) {
    let mut tasks: Vec<_> =
        shoot.annotation(TASKS).into_iter().flat_map(|tasks| tasks.split(',')).collect();
    for task in more {
        if !tasks.contains(task) {
            tasks.push(task);
        }
    }
    let tasks = tasks.join(",");
    shoot.annotate(TASKS, &tasks);
}

pub(super) fn shoots_path(namespace: &str) -> String {
    format!("{CORE}/namespaces/{namespace}/shoots")
}

pub(super) fn is_deleting(shoot: &Value) -> bool {
    shoot.has("metadata.deletionTimestamp")
}
