//! What Gardener's registry-cache extension would refuse.

use serde_json::{Value, json};
use trellis_api::Diagnosis;
use trellis_api::spec::RegistryCacheConfig;

use super::syntax::is_dns_name;
use crate::findings::{Findings, invalid, quote};
use crate::input::RenderInput;
use crate::json::{Json, stated};
use crate::registry_cache::{FIELD, caches, running_caches};
use crate::units::{parse_duration, parse_quantity, same_measure};

/// The size that the extension gives a cache without one.
const DEFAULT_SIZE: &str = "10Gi";

pub(super) fn check(input: &RenderInput, findings: &mut Findings) {
    let wanted = caches(input.runtime);
    if wanted.is_empty() {
        return;
    }
    let running = running_caches(input.live);
    for (index, cache) in wanted.iter().enumerate() {
        let earlier = wanted[..index].iter().map(|other| &other.config);
        for fault in cache_faults(&cache.config, earlier, &running) {
            let field = fault.field.clone().unwrap_or_default();
            findings.refuse(fault.at(format!("{FIELD}[{index}].config.{field}")));
        }
    }
}

/// The faults of one cache, which is to run beside `others` on a Shoot that has `running` now.
/// Each names its field within the config.
pub fn cache_faults<'a>(
    config: &RegistryCacheConfig,
    mut others: impl Iterator<Item = &'a RegistryCacheConfig>,
    running: &[RegistryCacheConfig],
) -> Vec<Diagnosis> {
    let upstream = &*config.upstream;
    let live = running.iter().find(|live| live.upstream == upstream).map(|live| json!(live));
    let wanted = json!(config);
    let changed = |path: &str| {
        let value = Some(wanted.at(path)).filter(|value| !value.is_null() && *value != "");
        value.filter(|value| live.as_ref().is_none_or(|live| live.at(path) != *value))
    };
    let mut faults = Vec::new();
    let mut refuse = |rule, field: &str, summary: String, remedy: &str| {
        faults.push(invalid(rule, summary).at(field).with_remedy(remedy));
    };

    if live.is_none() && !is_host(upstream) {
        let remedy = r#"Name the registry without a scheme or path, such as "docker.io"."#;
        refuse("cache-upstream", "upstream", "The upstream is not a host.".to_owned(), remedy);
    } else if others.any(|other| other.upstream == upstream) {
        let summary = format!("Another cache has the upstream {}.", quote(upstream));
        refuse("cache-duplicate", "upstream", summary, "Keep one cache for each registry.");
    }
    // An address may hold a password, so none is quoted.
    for path in ["remoteURL", "proxy.httpProxy", "proxy.httpsProxy"] {
        let is_url = |url: &str| url.starts_with("http://") || url.starts_with("https://");
        if changed(path).and_then(Value::as_str).is_some_and(|url| !is_url(url)) {
            let remedy = "Begin it with https:// or http://.";
            refuse("cache-url", path, "The address has no scheme.".to_owned(), remedy);
        }
    }
    if stated(&config.secret_reference_name).is_some_and(|name| !is_dns_name(name)) {
        let remedy = "Name a Secret in the config's own namespace.";
        let summary = "It is not the name of a Secret.".to_owned();
        refuse("cache-secret-name", "secretReferenceName", summary, remedy);
    }
    let ttl = changed("garbageCollection.ttl").and_then(Value::as_str);
    if let Some(ttl) = ttl.filter(|ttl| parse_duration(ttl).is_none()) {
        let summary = format!("{} is not a duration.", quote(ttl));
        let remedy = r#"Write it as "168h", or "0s" to keep everything."#;
        refuse("cache-ttl", "garbageCollection.ttl", summary, remedy);
    }

    let bytes = |size: &Value| size.as_f64().or_else(|| parse_quantity(size.as_str()?));
    if changed("volume.size").is_some_and(|size| bytes(size).is_none_or(|bytes| bytes <= 0.0)) {
        let summary = "The size is not a positive quantity.".to_owned();
        refuse("cache-volume-size", "volume.size", summary, r#"Write it as "10Gi"."#);
    } else if let Some(live) = running.iter().find(|live| live.upstream == upstream)
        && !same_volume(live, config)
    {
        let summary = "The volume of a running cache cannot be changed.".to_owned();
        let remedy = "Set it back, or remove the cache and add it again.";
        refuse("cache-volume-immutable", "volume", summary, remedy);
    }
    faults
}

fn is_host(upstream: &str) -> bool {
    let (host, port) = upstream.split_once(':').unwrap_or((upstream, "443"));
    is_dns_name(host) && port.parse::<u16>().is_ok_and(|port| port > 0)
}

fn same_volume(first: &RegistryCacheConfig, second: &RegistryCacheConfig) -> bool {
    let [(first_size, first_class), (second_size, second_class)] = [first, second].map(|config| {
        let volume = config.volume.as_ref();
        let size = volume.and_then(|volume| volume.size.as_ref());
        let class = volume.and_then(|volume| stated(&volume.storage_class_name));
        (size.map_or_else(|| json!(DEFAULT_SIZE), |size| json!(size)), class)
    });
    same_measure(&first_size, &second_size) && first_class == second_class
}
