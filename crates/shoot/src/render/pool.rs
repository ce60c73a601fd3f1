//! Merges one pool into its live self.
//!
//! What a user takes out of a pool must go, while what Gardener or a default put in must stay.
//! So a field that the manifest omits is removed only if a manifest could have set it and
//! nothing else does. Fields that the Runtime's schema does not know always stay.

use serde::Deserialize;
use serde_json::{Value, json};
use trellis_api::spec::Worker;

use super::{defaults, kubelet};
use crate::cloud::Cloud;
use crate::findings::{Findings, quote};
use crate::input::{Pool, RenderInput};
use crate::json::{Json, fields, is_void, same};
use crate::paths::{IMAGE_NAME, IMAGE_VERSION, KUBELET, KUBERNETES_VERSION, POOL_VERSION};
use crate::units::{format_duration, same_measure};
use crate::version::{Version, never_lower};

/// The fields that Gardener or Trellis fill when a manifest omits them.
const DEFAULTED: [&str; 13] = [
    "zones",
    "maxSurge",
    "maxUnavailable",
    "updateStrategy",
    "systemComponents",
    "volume",
    "cri.name",
    "machine.architecture",
    IMAGE_NAME,
    IMAGE_VERSION,
    "machineControllerManager.maxEvictRetries",
    "machineControllerManager.machineDrainTimeout",
    "machineControllerManager.disableHealthTimeout",
];

/// The objects whose keys and values are the user's, so that an empty string means something.
const FREE_FORM: [&str; 4] = ["labels", "annotations", "sysctls", "providerConfig"];

pub(super) fn merge(input: &RenderInput, pool: &Pool, findings: &mut Findings) -> Value {
    let mut wanted = json!(pool.wanted);
    drop_empty_strings(&mut wanted);
    wanted.set("name", &*pool.name);
    if input.enforces_config {
        enforce_imds_v2(input, pool, &mut wanted, findings);
        allow_raw_sockets(&mut wanted);
    }
    kubelet::drop_system_reserved(pool, &mut wanted, findings);
    default_data_volume_types(input, pool, &mut wanted);
    keep_zones(pool, &mut wanted, findings);
    keep_versions(input, pool, &mut wanted, findings);
    for section in ["machineControllerManager", "clusterAutoscaler", KUBELET] {
        if !wanted.at(section).is_null() {
            keep_spelling(wanted.slot(section), pool.live.at(section));
        }
    }

    let known = known_fields(pool.live);
    let mut merged = pool.live.clone();
    remove_omitted(&mut merged, &removable(input, &known, &wanted), &wanted);
    write_changed(&mut merged, &known, &wanted);
    kubelet::add_or_remove_block(input, pool, &wanted, &mut merged, findings);
    follow_machine(input, pool, &wanted, &mut merged);
    fill_defaults(input, pool, &mut merged);
    if input.applies_defaults() {
        defaults::pool(input, pool, &wanted, &mut merged);
    }
    merged
}

/// The live pool as a manifest would state it.
fn known_fields(live: &Value) -> Value {
    let mut known = Worker::deserialize(live).map_or_else(|_| live.clone(), |worker| json!(worker));
    drop_empty_strings(&mut known);
    known
}

/// The part of the live pool that can only have come from a manifest.
fn removable(input: &RenderInput, known: &Value, wanted: &Value) -> Value {
    let mut removable = known.clone();
    DEFAULTED.iter().for_each(|path| removable.unset(path));
    for key in kubelet::kept_keys(input, known.at(KUBELET), wanted.at(KUBELET)) {
        removable.unset(&format!("{KUBELET}.{key}"));
    }
    // Gardener filled these in for the former strategy, and forbids them for this one.
    if wanted["updateStrategy"] == "ManualInPlaceUpdate" {
        for key in ["maxSurge", "maxUnavailable"] {
            removable.fill(key, known.get(key).cloned());
        }
    }
    if same(&known["providerConfig"], &imds_v2()) {
        removable.unset("providerConfig");
    }
    removable
}

fn remove_omitted(merged: &mut Value, removable: &Value, wanted: &Value) {
    let Some(merged) = merged.as_object_mut() else { return };
    for (key, old) in fields(removable).filter(|(_, old)| !is_void(old)) {
        let Some(value) = merged.get_mut(key) else { continue };
        remove_omitted(value, old, &wanted[key]);
        if is_void(&wanted[key]) && (!old.is_object() || is_void(value)) {
            merged.remove(key);
        }
    }
}

/// Writes only what differs, so that a list which did not change keeps its unknown fields.
fn write_changed(merged: &mut Value, known: &Value, wanted: &Value) {
    for (key, value) in fields(wanted) {
        if is_void(value) {
            // These two have a meaning even when they are empty.
            let is_marker = ["controlPlane", "exposure"].contains(&key.as_str());
            merged.fill(key, is_marker.then(|| value.clone()));
        } else if value.is_object() && key != "providerConfig" {
            write_changed(merged.member(key), &known[key], value);
        } else if !same(value, &known[key]) {
            *merged.member(key) = value.clone();
        }
    }
}

fn drop_empty_strings(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty_strings),
        Value::Object(object) => object.retain(|key, value| {
            if !FREE_FORM.contains(&key.as_str()) {
                drop_empty_strings(value);
            }
            value != ""
        }),
        _ => {}
    }
}

/// Gardener stores `15m` as `15m0s`, and `1024Mi` as `1Gi`.
fn keep_spelling(wanted: &mut Value, live: &Value) {
    if let Some(object) = wanted.as_object_mut() {
        object.iter_mut().for_each(|(key, value)| keep_spelling(value, &live[key]));
    } else if same_measure(wanted, live) {
        *wanted = live.clone();
    }
}

/// Gardener lets a pool's zones grow at the end, and nothing else.
fn keep_zones(pool: &Pool, wanted: &mut Value, findings: &mut Findings) {
    let mut zones = pool.live.texts("zones");
    for zone in zones
        .iter()
        .filter(|zone| !pool.zones().is_empty() && !pool.zones().iter().any(|z| z == *zone))
    {
        findings.warn(
            pool.field("zones"),
            format!("A pool cannot leave a zone, so {} stays.", quote(zone)),
        );
    }
    for zone in pool.zones() {
        if !zones.contains(&zone.as_str()) {
            zones.push(zone);
        }
    }
    wanted.set("zones", zones);
}

fn keep_versions(input: &RenderInput, pool: &Pool, wanted: &mut Value, findings: &mut Findings) {
    // Gardener takes a leading "v" in an image's partial version, and stores it without.
    let bare = wanted.text(IMAGE_VERSION).and_then(|version| version.strip_prefix('v'));
    if let Some(bare) = bare.filter(|bare| Version::parse(bare).is_some_and(Version::is_partial)) {
        wanted.set(IMAGE_VERSION, bare.to_owned());
    }
    let inherited = input.live.text(KUBERNETES_VERSION).filter(|_| !pool.is_new());
    let same_image =
        wanted.text(IMAGE_NAME).is_none_or(|name| Some(name) == pool.live.text(IMAGE_NAME));
    for (path, running) in [
        (POOL_VERSION, pool.live.text(POOL_VERSION).or(inherited)),
        (IMAGE_VERSION, pool.live.text(IMAGE_VERSION).filter(|_| same_image)),
    ] {
        if let Some(version) = wanted.text(path) {
            let version = never_lower(version, running, &pool.field(path), findings).to_owned();
            wanted.set(path, version);
        }
    }
}

/// Removes the live values that belonged to a machine type or an image that is now another.
fn follow_machine(input: &RenderInput, pool: &Pool, wanted: &Value, merged: &mut Value) {
    let replaced = |path| {
        !pool.is_new() && wanted.text(path).is_some_and(|new| Some(new) != pool.live.text(path))
    };
    if replaced("machine.type") && wanted.text("machine.architecture").is_none() {
        let mut offers = input.profile.into_iter().flat_map(|profile| &profile.spec.machine_types);
        let offer = offers.find(|offer| offer.name == pool.wanted.machine.type_);
        merged.unset("machine.architecture");
        merged.fill("machine.architecture", offer.and_then(|offer| offer.architecture()));
    }
    if replaced(IMAGE_NAME) && wanted.text(IMAGE_VERSION).is_none() {
        merged.unset(IMAGE_VERSION);
    }
}

fn fill_defaults(input: &RenderInput, pool: &Pool, merged: &mut Value) {
    let config = input.config;
    if pool.is_new() {
        merged.fill(IMAGE_NAME, config.image_name.as_deref());
        merged.fill("machineControllerManager.maxEvictRetries", config.max_evict_retries);
        merged.fill(
            "machineControllerManager.machineDrainTimeout",
            config.drain_timeout.map(format_duration),
        );
    }
    // The default version is one of the default image. Of another image, Gardener picks the newest.
    let image = merged.text(IMAGE_NAME);
    if image != pool.live.text(IMAGE_NAME) && image == config.image_name.as_deref() {
        merged.fill(IMAGE_VERSION, config.image_version.as_deref());
    }
    if pool.is_new() || (is_void(&pool.live["volume"]) && !is_void(&merged["volume"])) {
        merged.fill("volume.size", Some("50Gi"));
        merged.fill("volume.type", input.cloud.and_then(Cloud::default_volume_type));
    }
}

/// These providers refuse a data volume without a type.
fn default_data_volume_types(input: &RenderInput, pool: &Pool, wanted: &mut Value) {
    for volume in wanted.get_mut("dataVolumes").and_then(Value::as_array_mut).into_iter().flatten()
    {
        let type_ = match pool.live.entry("dataVolumes", "name", volume.text("name").unwrap_or(""))
        {
            Some(live) => live.text("type"),
            None => input.cloud.and_then(Cloud::default_volume_type),
        };
        volume.fill("type", type_);
    }
}

fn imds_v2() -> Value {
    json!({
        "apiVersion": Cloud::Aws.api_version(),
        "kind": "WorkerConfig",
        "instanceMetadataOptions": {"httpTokens": "required", "httpPutResponseHopLimit": 2},
    })
}

/// The pool's own settings are not merged in: KIM never applied them, so doing it now would
/// replace the nodes of clusters whose Runtime has not changed.
fn enforce_imds_v2(input: &RenderInput, pool: &Pool, wanted: &mut Value, findings: &mut Findings) {
    if input.cloud != Some(Cloud::Aws) || !input.config.aws_imds_v2 {
        return;
    }
    let own = std::mem::replace(wanted.member("providerConfig"), imds_v2());
    if !is_void(&own) && !same(&own, &imds_v2()) {
        findings.warn(
            pool.field("providerConfig"),
            "It is not used, because the operator enforces IMDSv2.",
        );
    }
}

/// gVisor drops raw sockets unless told otherwise, which breaks sidecars that set up iptables.
fn allow_raw_sockets(wanted: &mut Value) {
    let runtimes = wanted.pointer_mut("/cri/containerRuntimes").and_then(Value::as_array_mut);
    for runtime in runtimes.into_iter().flatten().filter(|runtime| runtime["type"] == "gvisor") {
        let config = runtime.member("providerConfig");
        if config["configFlags"].is_null() {
            config.set("apiVersion", "gvisor.runtime.extensions.config.gardener.cloud/v1alpha1");
            config.set("kind", "GVisorConfiguration");
        }
        config.fill("configFlags.net-raw", Some("true"));
        if let Some(config) = config.as_object_mut() {
            config.retain(|key, _| ["apiVersion", "kind", "configFlags"].contains(&key.as_str()));
        }
    }
}
