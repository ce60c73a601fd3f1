//! The registry-cache extension, and the Shoot's references to the copies of its credentials.

use serde_json::{Value, json};
use trellis_api::keys::registry_cache::COPY_PREFIX;
use trellis_api::keys::shoot::REGISTRY_CACHES;
use trellis_api::spec::RegistryCache;

use crate::extension::{CACHES, REGISTRY_CACHE, find, switch};
use crate::findings::Findings;
use crate::input::RenderInput;
use crate::json::{Json, stated};
use crate::registry_cache::{FIELD, caches};
use crate::units::{format_duration, parse_duration, same_measure};

const API_VERSION: &str = "registry.extensions.gardener.cloud/v1alpha3";
const SECRET: &str = "secretReferenceName";
const TTL: &str = "garbageCollection.ttl";
/// What a Runtime's entry passes on as it is.
const SETTINGS: [&str; 7] = [
    "upstream",
    "remoteURL",
    "volume.size",
    "volume.storageClassName",
    TTL,
    "proxy.httpProxy",
    "proxy.httpsProxy",
];

pub(super) fn write(input: &RenderInput, shoot: &mut Value, findings: &mut Findings) {
    let wanted = caches(input.runtime);
    if wanted.is_empty() {
        return remove(input, shoot);
    }
    if input.creating {
        let sentence = "A new cluster starts without caches. They come with its first update.";
        return findings.warn(FIELD, sentence);
    }

    let entries: Vec<_> = (wanted.iter().enumerate())
        .map(|(index, cache)| {
            let entry = entry(input, cache);
            if stated(&cache.config.secret_reference_name).is_some() && entry[SECRET].is_null() {
                findings.warn(
                    format!("{FIELD}[{index}].config.{SECRET}"),
                    "The cache has no credentials until they are copied to Gardener, which needs \
                     --registry-cache-config-controller-enabled.",
                );
            }
            entry
        })
        .collect();
    let secrets: Vec<_> = entries.iter().filter_map(|entry| entry.text(SECRET)).collect();
    refer_to(&secrets, shoot);
    switch(shoot, REGISTRY_CACHE, true).overlay(json!({"providerConfig": {
        "apiVersion": API_VERSION,
        "kind": "RegistryConfig",
        "caches": entries,
    }}));
    if !belongs_to_platform(input) {
        *shoot.slot("metadata.annotations").member(REGISTRY_CACHES) = json!("true");
    }
}

/// The Shoot's entry for the same upstream, with the Runtime's settings written over it.
fn entry(input: &RenderInput, cache: &RegistryCache) -> Value {
    let live = find(input.live, REGISTRY_CACHE)
        .and_then(|extension| extension.entry(CACHES, "upstream", &cache.config.upstream));
    let live = live.unwrap_or(&Value::Null);
    let mut wanted = json!(cache.config);
    if let Some(ttl) = wanted.text(TTL).and_then(parse_duration) {
        wanted.set(TTL, format_duration(ttl));
    }

    let mut entry = live.clone();
    for path in SETTINGS {
        match wanted.at(path) {
            value if value.is_null() || value == "" => entry.unset(path),
            value if same_measure(value, live.at(path)) => {}
            value => entry.set(path, value.clone()),
        }
    }
    // The running credentials stay while no newer copy is known, but never go to another address.
    let running = live.text(SECRET).filter(|_| live.text("remoteURL") == wanted.text("remoteURL"));
    let copy = input.extras.cache_secrets.get(&cache.uid).map(String::as_str).or(running);
    match wanted.text(SECRET).and(copy) {
        Some(name) => entry.set(SECRET, name),
        None => entry.unset(SECRET),
    }
    entry
}

/// Leaves exactly these copies among the Shoot's resources.
fn refer_to(secrets: &[&str], shoot: &mut Value) {
    if let Some(resources) = shoot.pointer_mut("/spec/resources").and_then(Value::as_array_mut) {
        let is_unused = |name: &str| name.starts_with(COPY_PREFIX) && !secrets.contains(&name);
        resources.retain(|resource| !resource.text("name").is_some_and(is_unused));
    }
    for name in secrets {
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "name": name});
        shoot.entry_mut("spec.resources", "name", name).fill("resourceRef", Some(secret));
    }
}

/// On Kyma's clusters the extension is the operator's, whether KIM or Trellis wrote it. On any
/// other, it is someone else's unless an annotation says that Trellis did.
fn belongs_to_platform(input: &RenderInput) -> bool {
    input.config.kyma && input.enforces_config
}

fn remove(input: &RenderInput, shoot: &mut Value) {
    let annotations = shoot.slot("metadata.annotations").as_object_mut();
    let is_annotated = annotations.and_then(|it| it.remove(REGISTRY_CACHES)).is_some();
    let has_our_form = find(shoot, REGISTRY_CACHE)
        .is_some_and(|extension| extension.at("providerConfig.apiVersion") == API_VERSION);
    if has_our_form && (is_annotated || belongs_to_platform(input)) {
        shoot.list_mut("spec.extensions").retain(|extension| extension["type"] != REGISTRY_CACHE);
        refer_to(&[], shoot);
    }
}
