//! What decoding into Go types does to a Shoot.

use serde_json::Value;

use super::review::{POOLS, list_mut};
use super::syntax::{QUANTITY, long_form, quantity, seconds};
use crate::gardener::shoot::PROVIDER_CONFIGS;
use crate::{ApiError, Json};

/// Fields with their Go struct and type. A list stands for each of its items.
const TYPES: [(&str, &str, &str); 15] = [
    ("Shoot", "spec", "v1beta1.ShootSpec"),
    ("ShootSpec", "spec.region", "string"),
    ("ShootSpec", "spec.purpose", "string"),
    ("Kubernetes", "spec.kubernetes.version", "string"),
    ("Networking", "spec.networking.nodes", "string"),
    ("Networking", "spec.networking.pods", "string"),
    ("Networking", "spec.networking.services", "string"),
    ("Provider", "spec.provider.workers", "v1beta1.Worker"),
    ("Worker", "spec.provider.workers.name", "string"),
    ("Worker", "spec.provider.workers.minimum", "int32"),
    ("Worker", "spec.provider.workers.maximum", "int32"),
    ("Worker", "spec.provider.workers.zones", "string"),
    ("Machine", "spec.provider.workers.machine.type", "string"),
    ("ShootMachineImage", "spec.provider.workers.machine.image.version", "string"),
    ("Volume", "spec.provider.workers.volume.size", "string"),
];

/// A pool's durations. `*` stands for each key of an object.
const DURATIONS: [&str; 12] = [
    "clusterAutoscaler.maxNodeProvisionTime",
    "clusterAutoscaler.scaleDownUnneededTime",
    "clusterAutoscaler.scaleDownUnreadyTime",
    "machineControllerManager.inPlaceUpdateTimeout",
    "machineControllerManager.machineCreationTimeout",
    "machineControllerManager.machineDrainTimeout",
    "machineControllerManager.machineHealthTimeout",
    "kubernetes.kubelet.evictionPressureTransitionPeriod",
    "kubernetes.kubelet.evictionSoftGracePeriod.*",
    "kubernetes.kubelet.imageMaximumGCAge",
    "kubernetes.kubelet.imageMinimumGCAge",
    "kubernetes.kubelet.streamingConnectionIdleTimeout",
];

const QUANTITIES: [&str; 3] = [
    "kubernetes.kubelet.containerLogMaxSize",
    "kubernetes.kubelet.evictionMinimumReclaim.*",
    "kubernetes.kubelet.kubeReserved.*",
];

/// Returns a warning for each field that it drops.
pub(super) fn decode(shoot: &mut Value) -> Result<Vec<String>, ApiError> {
    drop_nulls(shoot);
    for (owner, path, expected) in TYPES {
        let keys: Vec<_> = path.split('.').collect();
        if let Some(found) = mismatch(shoot, &keys, expected) {
            return Err(undecodable(format!(
                "json: cannot unmarshal {found} into Go struct field {owner}.{path} of type {expected}"
            )));
        }
    }

    // Unlike Gardener, we keep other unknown fields, so that tests can stand in for a newer one.
    let mut warnings = Vec::new();
    let mut retire = |owner: &mut Value, shown: &str, path: &str, key: &str| {
        if owner.at(path).has(key) {
            owner.unset(path, key);
            warnings.push(format!("unknown field \"{shown}.{path}.{key}\""));
        }
    };
    let spec = shoot.at_mut("spec");
    retire(spec, "spec", "kubernetes", "enableStaticTokenKubeconfig");
    retire(spec, "spec", "kubernetes.kubeAPIServer", "oidcConfig");
    retire(spec, "spec", "kubernetes.kubelet", "systemReserved");
    for (index, pool) in list_mut(shoot, POOLS).enumerate() {
        retire(pool, &format!("{POOLS}[{index}]"), "kubernetes.kubelet", "systemReserved");
        decode_measures(pool)?;
    }
    Ok(warnings)
}

fn undecodable(why: String) -> ApiError {
    ApiError::bad_request(format!(
        "Shoot in version \"v1beta1\" cannot be handled as a Shoot: {why}"
    ))
}

fn decode_measures(pool: &mut Value) -> Result<(), ApiError> {
    for path in DURATIONS {
        for value in select(pool, path) {
            let seconds = seconds(value)
                .ok_or_else(|| undecodable(format!("time: invalid duration {value}")))?;
            *value = long_form(seconds).into();
        }
    }
    for path in QUANTITIES {
        for value in select(pool, path) {
            if quantity(value).is_none() {
                return Err(undecodable(format!(
                    "quantities must match the regular expression '{QUANTITY}'"
                )));
            } else if value.is_number() {
                *value = value.to_string().into();
            }
        }
    }
    Ok(())
}

fn select<'a>(root: &'a mut Value, path: &str) -> Vec<&'a mut Value> {
    path.split('.').fold(vec![root], |values, key| {
        let fields = values.into_iter().filter_map(Value::as_object_mut).flatten();
        fields.filter(|(name, _)| key == "*" || *name == key).map(|(_, value)| value).collect()
    })
}

fn mismatch(value: &Value, keys: &[&str], expected: &str) -> Option<&'static str> {
    match (value, keys) {
        (Value::Null, _) => None,
        (Value::Array(items), _) => items.iter().find_map(|item| mismatch(item, keys, expected)),
        (_, [key, rest @ ..]) => mismatch(&value[key], rest, expected),
        (Value::Bool(_), []) => Some("bool"),
        (Value::String(_), []) => (expected != "string").then_some("string"),
        (Value::Object(_), []) => (!expected.starts_with("v1beta1.")).then_some("object"),
        (Value::Number(number), []) => {
            let fits = number.as_i64().is_some_and(|number| i32::try_from(number).is_ok());
            (expected != "int32" || !fits).then_some("number")
        }
    }
}

/// Provider configurations are raw JSON to Gardener, and keep theirs.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(object) => object.retain(|key, value| {
            if !PROVIDER_CONFIGS.contains(&key.as_str()) {
                drop_nulls(value);
            }
            !value.is_null()
        }),
        _ => {}
    }
}
