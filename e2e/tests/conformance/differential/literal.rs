//! The Shoot that a Runtime asks for, written without Trellis.
//!
//! Trellis renders nothing for a manifest that it refuses. To learn whether Gardener would refuse
//! it too, the same changes are made to the Shoot of the valid Runtime that it came from.

use trellis_e2e::*;

use super::cases::Case;

/// The fields that a Runtime's `spec.shoot` and a Shoot's `spec` share.
const SHARED: [&str; 9] = [
    "region",
    "purpose",
    "controlPlane",
    "kubernetes.version",
    "networking.type",
    "networking.nodes",
    "networking.pods",
    "networking.services",
    "provider.type",
];

pub(super) fn shoot(case: &Case, base_shoot: &Value) -> Value {
    let (before, after) = (case.base.at("spec.shoot"), case.runtime.at("spec.shoot"));
    let mut shoot = base_shoot.clone();
    if let Some(name) = after["name"].as_str() {
        shoot.set("metadata.name", name);
    }
    let spec = shoot.at_mut("spec");
    // Trellis has a default for each of these that is left out.
    for path in SHARED.into_iter().filter(|path| after.has(path)) {
        carry(before.at(path), after.at(path), spec.at_mut(path));
    }

    let minor =
        spec.text("kubernetes.version").split('.').nth(1).and_then(|text| text.parse().ok());
    if spec.has("credentialsBindingName") || minor.is_none_or(|minor: u32| minor >= 34) {
        spec.as_object_mut().unwrap().remove("secretBindingName");
        spec.set("credentialsBindingName", after.text("secretBindingName"));
    } else {
        spec.set("secretBindingName", after.text("secretBindingName"));
    }
    if minor >= Some(35) && spec.has("dns.providers.0") {
        spec.unset("dns.providers.0", "secretName");
    }
    if after["enforceSeedLocation"] == true {
        let labels = json!({"seed.gardener.cloud/region": after["region"]});
        spec.set("seedSelector.matchLabels", labels);
    }
    if ["cf-eu11", "cf-ch20"].contains(&after.text("platformRegion")) {
        spec.set("accessRestrictions", json!([{"name": "eu-access-only"}]));
    }

    let before = pools(before);
    let rendered = spec.items("provider.workers");
    let pools = pools(after).into_iter().enumerate().map(|(index, after)| {
        let unnamed = json!({"name": format!("cpu-worker-{index}")});
        let mut pool = rendered.get(index).cloned().unwrap_or(unnamed);
        carry(before.get(index).unwrap_or(&&Value::Null), after, &mut pool);
        pool
    });
    let pools: Vec<_> = pools.collect();
    spec.set("provider.workers", pools);
    shoot
}

fn pools(spec: &Value) -> Vec<&Value> {
    spec.items("provider.workers").iter().chain(spec.items("provider.additionalWorkers")).collect()
}

/// Makes in `target` the changes that lead from `before` to `after`.
fn carry(before: &Value, after: &Value, target: &mut Value) {
    match after.as_object() {
        _ if before == after => {}
        None => *target = after.clone(),
        Some(fields) => {
            if !target.is_object() {
                *target = json!({});
            }
            for key in before.as_object().into_iter().flat_map(|fields| fields.keys()) {
                if !fields.contains_key(key) {
                    target.as_object_mut().unwrap().remove(key);
                }
            }
            for (key, value) in fields {
                carry(&before[key], value, &mut target[key]);
            }
        }
    }
}
