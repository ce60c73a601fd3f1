//! From a cluster's RegistryCacheConfigs to `spec.imageRegistryCache`.

use std::collections::BTreeMap;
use std::iter;

use serde::Deserialize;
use serde_json::{Value, json};
use trellis_api::spec::{IntOrString, RegistryCache, RegistryCacheConfig};
use trellis_api::{Cause, Diagnosis, Owner, Runtime};
use trellis_shoot::{cache_faults, same_cache};

use crate::model::caches::caches;

/// Each may cost a Secret in the Gardener project, which all clusters share.
pub const MAX_CONFIGS: u32 = 100;
/// So that the cluster's users cannot make its Runtime too large to take a status.
const MAX_CONFIG_BYTES: usize = 4096;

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
        let earlier = place.map(|place| &stored[place].config);
        let mut cache = RegistryCache::default();
        (cache.name, cache.namespace) = (text(config, "name"), text(config, "namespace"));
        cache.uid = text(config, "uid");

        // An upstream stays with the cache that has it. KIM may have stored it twice.
        let before = collected.caches.iter().map(|other| &other.config);
        let later = configs[index + 1..].iter().filter_map(|(place, _)| Some(&stored[(*place)?]));
        let later = (later.map(|other| &other.config))
            .filter(|other| earlier.is_none_or(|own| own.upstream != other.upstream));
        let usable = match check(&config["spec"], before.clone().chain(later), running) {
            Ok(wanted) => earlier.filter(|it| same_cache(it, &wanted)).cloned().or(Some(wanted)),
            Err(fault) => {
                collected.rejected.insert(cache.uid.clone(), about(&cache, fault));
                earlier.filter(|earlier| may_stay(earlier, before, running)).cloned()
            }
        };
        if let Some(usable) = usable {
            cache.config = usable;
            collected.caches.push(cache);
        }
    }
    collected
}

fn check<'a>(
    spec: &Value,
    others: impl Iterator<Item = &'a RegistryCacheConfig>,
    running: &[RegistryCacheConfig],
) -> Result<RegistryCacheConfig, Diagnosis> {
    let config = read(spec).ok_or_else(unreadable)?;
    if json!(config).to_string().len() > MAX_CONFIG_BYTES {
        return Err(too_large());
    }
    cache_faults(&config, others, running).into_iter().next().map_or(Ok(config), Err)
}

/// KIM stores configs unchecked. A faulty entry stays only if its cache would go with it.
fn may_stay<'a>(
    entry: &RegistryCacheConfig,
    mut others: impl Iterator<Item = &'a RegistryCacheConfig>,
    running: &[RegistryCacheConfig],
) -> bool {
    let is_running = running.iter().any(|cache| cache.upstream == entry.upstream);
    others.all(|other| other.upstream != entry.upstream)
        && (is_running || cache_faults(entry, iter::empty(), running).is_empty())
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

fn too_large() -> Diagnosis {
    let summary = format!("Its spec has more than {MAX_CONFIG_BYTES} bytes.");
    Diagnosis::new(Cause::InvalidSpec, "cache-config-too-large", summary)
        .with_remedy("Shorten its addresses.")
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
