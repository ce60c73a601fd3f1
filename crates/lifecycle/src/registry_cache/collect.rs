//! From a cluster's RegistryCacheConfigs to `spec.imageRegistryCache`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};
use trellis_api::spec::{IntOrString, RegistryCache, RegistryCacheConfig};
use trellis_api::{Cause, Diagnosis, Owner, Runtime};
use trellis_shoot::{cache_faults, same_cache};

use crate::model::caches::caches;

/// Each may cost a Secret in the Gardener project, which all clusters share.
pub const MAX_CONFIGS: u32 = 100;

pub struct Collected {
    /// The entries that the Runtime has keep their place and their spelling.
    pub caches: Vec<RegistryCache>,
    /// Why a config cannot be used as it is now, by its UID.
    pub rejected: BTreeMap<String, Diagnosis>,
}

impl Collected {
    /// The merge patch of the Runtime, if its list differs.
    pub fn patch(&self, runtime: &Runtime) -> Option<Value> {
        (self.caches != caches(runtime)).then(|| {
            let list = Some(&self.caches).filter(|list| !list.is_empty());
            json!({"metadata": {"uid": runtime.metadata.uid}, "spec": {"imageRegistryCache": list}})
        })
    }
}

/// Whether a Kyma object lists the module. `None` if that cannot be told.
pub fn has_module(kyma: &Value) -> Option<bool> {
    match &kyma["spec"]["modules"] {
        Value::Null => Some(false),
        modules => Some(modules.as_array()?.iter().any(|it| it["name"] == "registry-cache")),
    }
}

/// A config that Gardener would refuse keeps its earlier entry, or is left out. Otherwise a slip
/// inside the cluster would take its cache away, or block every update of its Runtime.
pub fn collect(runtime: &Runtime, configs: &[Value], running: &[RegistryCacheConfig]) -> Collected {
    let stored = caches(runtime);
    let text =
        |config: &Value, key| config["metadata"][key].as_str().unwrap_or_default().to_owned();
    let mut configs: Vec<_> = configs
        .iter()
        .map(|config| (stored.iter().position(|it| it.uid == text(config, "uid")), config))
        .collect();
    configs.sort_by_key(|(place, _)| place.unwrap_or(usize::MAX));

    let mut collected = Collected { caches: Vec::new(), rejected: BTreeMap::new() };
    for (index, &(place, config)) in configs.iter().enumerate() {
        let earlier = place.map(|place| &stored[place]);
        let mut cache = RegistryCache::default();
        (cache.name, cache.namespace) = (text(config, "name"), text(config, "namespace"));
        cache.uid = text(config, "uid");

        // An upstream stays with the cache that has it.
        let later = configs[index + 1..].iter().filter_map(|(place, _)| Some(&stored[(*place)?]));
        let others = collected.caches.iter().chain(later).map(|other| &other.config);
        let checked = match read(&config["spec"]) {
            Some(wanted) if earlier.is_some_and(|it| same_cache(&it.config, &wanted)) => Ok(None),
            Some(wanted) => match cache_faults(&wanted, others, running).into_iter().next() {
                Some(fault) => Err(fault),
                None => Ok(Some(wanted)),
            },
            None => Err(unreadable()),
        };
        match checked {
            Ok(Some(wanted)) => {
                cache.config = wanted;
                collected.caches.push(cache);
            }
            Ok(None) => collected.caches.extend(earlier.cloned()),
            Err(fault) => {
                collected.caches.extend(earlier.cloned());
                collected.rejected.insert(cache.uid.clone(), about(&cache, fault));
            }
        }
    }
    collected
}

/// With the defaults that the Runtime's CRD would add, so that the stored entry compares equal.
fn read(spec: &Value) -> Option<RegistryCacheConfig> {
    let mut config = RegistryCacheConfig::deserialize(spec).ok()?;
    if let Some(volume) = &mut config.volume {
        volume.size.get_or_insert_with(|| IntOrString::String("10Gi".to_owned()));
    }
    if let Some(collection) = &mut config.garbage_collection {
        collection.ttl.get_or_insert_with(|| "168h".to_owned());
    }
    Some(config)
}

/// The decoder's own text may quote a proxy's password.
fn unreadable() -> Diagnosis {
    Diagnosis::new(Cause::InvalidSpec, "cache-config-unreadable", "Its spec cannot be read.")
        .with_remedy("Give it an upstream, and values of the types that its CRD describes.")
}

/// A diagnosis's `field` is a path in the Runtime, so the config's own goes into the summary.
fn about(cache: &RegistryCache, mut fault: Diagnosis) -> Diagnosis {
    let place = fault.field.take().map(|field| format!(", spec.{field}")).unwrap_or_default();
    let RegistryCache { namespace, name, .. } = cache;
    fault.summary = format!("RegistryCacheConfig {namespace}/{name}{place}: {}", fault.summary);
    fault.retried_for(Owner::User)
}

pub fn too_many_configs() -> Diagnosis {
    let summary = format!("The cluster has more than {MAX_CONFIGS} RegistryCacheConfigs.");
    Diagnosis::new(Cause::InvalidSpec, "cache-configs-too-many", summary)
        .retried_for(Owner::User)
        .with_remedy("Delete some. Until then, the caches stay as they are.")
}
