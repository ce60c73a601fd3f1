//! Reads and compares the settings of registry caches.

use serde::Deserialize;
use serde_json::{Value, json};
use trellis_api::Runtime;
use trellis_api::spec::{RegistryCache, RegistryCacheConfig};

use crate::extension::{CACHES, REGISTRY_CACHE, find};
use crate::json::{Json, same};
use crate::units::same_measure;

pub(crate) const FIELD: &str = "spec.imageRegistryCache";

pub(crate) fn caches(runtime: &Runtime) -> &[RegistryCache] {
    runtime.spec.image_registry_cache.as_deref().unwrap_or_default()
}

/// The caches that a Shoot runs. Their `secretReferenceName` names one of the Shoot's resources.
pub fn running_caches(shoot: &Value) -> Vec<RegistryCacheConfig> {
    let extension = find(shoot, REGISTRY_CACHE).filter(|extension| extension["disabled"] != true);
    let entries = extension.into_iter().flat_map(|extension| extension.list(CACHES));
    entries.filter_map(|entry| RegistryCacheConfig::deserialize(entry).ok()).collect()
}

/// Whether two configs mean the same, however their sizes, durations and empty values are written.
pub fn same_cache(first: &RegistryCacheConfig, second: &RegistryCacheConfig) -> bool {
    let [mut first, mut second] = [first, second].map(|config| json!(config));
    for path in ["volume.size", "garbageCollection.ttl"] {
        if same_measure(first.at(path), second.at(path)) {
            first.set(path, second.at(path).clone());
        }
    }
    clear_zero_values(&mut first);
    clear_zero_values(&mut second);
    same(&first, &second)
}

/// Go leaves these out when it writes an object again.
fn clear_zero_values(value: &mut Value) {
    if let Some(fields) = value.as_object_mut() {
        fields.values_mut().for_each(clear_zero_values);
    } else if *value == "" || *value == false {
        *value = Value::Null;
    }
}
