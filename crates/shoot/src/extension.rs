//! Finds and edits one entry of a Shoot's extensions.

use serde_json::Value;

use crate::json::Json;

pub(crate) const ACL: &str = "acl";
pub(crate) const AUDIT_LOG: &str = "shoot-auditlog-service";
pub(crate) const NETWORK_FILTER: &str = "shoot-networking-filter";
pub(crate) const OIDC_SERVICE: &str = "shoot-oidc-service";
pub(crate) const OPENSHELL: &str = "shoot-nvidia-openshell";
pub(crate) const REGISTRY_CACHE: &str = "registry-cache";

/// In the network filter: whether it blocks ingress too.
pub(crate) const BLACKHOLING: &str = "providerConfig.egressFilter.blackholingEnabled";
/// In the registry cache: one entry for each registry.
pub(crate) const CACHES: &str = "providerConfig.caches";

pub(crate) fn find<'a>(shoot: &'a Value, type_: &str) -> Option<&'a Value> {
    shoot.entry("spec.extensions", "type", type_)
}

pub(crate) fn is_enabled(shoot: &Value, type_: &str) -> bool {
    find(shoot, type_).is_some_and(|extension| extension["disabled"] != true)
}

/// The extension of this type, which is appended if it is missing.
pub(crate) fn edit<'a>(shoot: &'a mut Value, type_: &str) -> &'a mut Value {
    shoot.entry_mut("spec.extensions", "type", type_)
}

/// Like [`edit`], and switches the extension on or off unless it is so already.
pub(crate) fn switch<'a>(shoot: &'a mut Value, type_: &str, on: bool) -> &'a mut Value {
    let settled = on && is_enabled(shoot, type_);
    let extension = edit(shoot, type_);
    if !settled {
        extension.set("disabled", !on);
    }
    extension
}
