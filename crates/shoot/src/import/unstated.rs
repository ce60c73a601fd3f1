//! What a Shoot has and its Runtime does not say.

use serde_json::{Value, json};
use trellis_api::Runtime;

use super::draft::{ALLOWED_CIDRS, FILTER, ISSUER, without_defaults};
use crate::extension::{ACL, NETWORK_FILTER, OPENSHELL};
use crate::json::{Json, fields, is_void};
use crate::paths::WORKERS;
use crate::render::SEED_REGION;

/// The widest paths of `shoot` of which `runtime` says nothing.
pub(super) fn paths(shoot: &Value, runtime: &Runtime) -> Vec<String> {
    let manifest = json!(runtime);
    let states = |path| !is_void(manifest.at(path));

    // First what the Runtime says under another name, or in a list.
    let mut rest = shoot["spec"].clone();
    for path in ["credentialsBindingName", "extensions", "provider.workers"] {
        rest.unset(path);
    }
    if states(ISSUER) {
        rest.unset("kubernetes.kubeAPIServer.structuredAuthentication");
    }
    if states("spec.shoot.networking.dualStack") {
        rest.unset("networking.ipFamilies");
    }
    if states("spec.shoot.enforceSeedLocation")
        && let Some(labels) = rest.slot("seedSelector.matchLabels").as_object_mut()
    {
        labels.remove(SEED_REGION);
    }
    let mut paths = Vec::new();
    subtract("spec", &rest, manifest.at("spec.shoot"), &mut paths);

    for (live, stated) in shoot.list(WORKERS).iter().zip(runtime.spec.shoot.provider.pools()) {
        let path = format!("{WORKERS}[{}]", live.text("name").unwrap_or_default());
        subtract(&path, &without_defaults(live), &json!(stated), &mut paths);
    }
    let stated = [
        (ACL, ALLOWED_CIDRS),
        (NETWORK_FILTER, FILTER),
        (OPENSHELL, "spec.shoot.enableNvidiaOpenshell"),
    ];
    let types = shoot.list("spec.extensions").iter().filter_map(|entry| entry.text("type"));
    let types = types.filter(|type_| !stated.iter().any(|(it, path)| it == type_ && states(path)));
    paths.extend(types.map(|type_| format!("spec.extensions[{type_}]")));
    paths.sort();
    paths
}

fn subtract(path: &str, live: &Value, stated: &Value, paths: &mut Vec<String>) {
    for (key, value) in fields(live).filter(|(_, value)| !is_void(value)) {
        match &stated[key] {
            Value::Null => paths.push(format!("{path}.{key}")),
            stated => subtract(&format!("{path}.{key}"), value, stated, paths),
        }
    }
}
