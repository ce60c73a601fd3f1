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

pub(super) fn shoots_path(namespace: &str) -> String {
    format!("{CORE}/namespaces/{namespace}/shoots")
}

pub(super) fn is_deleting(shoot: &Value) -> bool {
    shoot.has("metadata.deletionTimestamp")
}
