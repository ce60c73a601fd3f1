//! Applies the configuration's defaults to a running cluster, where the operator asks for that.
//!
//! A default still gives way to the Runtime, and never lowers a version.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use trellis_api::keys::shoot::CONFIGURED_GATES;

use crate::findings::{Findings, quote};
use crate::input::{Pool, RenderInput};
use crate::json::Json;
use crate::paths::{IMAGE_NAME, IMAGE_VERSION, KUBERNETES_VERSION, VERSION_FIELD};
use crate::units::{format_duration, same_measure};
use crate::version::Version;

pub(super) fn kubernetes_version(input: &RenderInput, shoot: &mut Value, findings: &mut Findings) {
    let default = input.config.kubernetes_version.as_deref();
    let Some((text, default, running)) = raised(default, input.live.text(KUBERNETES_VERSION))
    else {
        return;
    };
    // Gardener would refuse the whole update, and the Runtime's author could do nothing about it.
    let next = running.minor().map(|(major, minor)| (major, minor.saturating_add(1)));
    if default.minor() > next {
        let sentence = format!(
            "The default {} is not applied, as a version rises one minor version at a time.",
            quote(text)
        );
        return findings.warn(VERSION_FIELD, sentence);
    }
    shoot.set(KUBERNETES_VERSION, text);
}

/// `wanted` is the pool as the Runtime states it.
pub(super) fn pool(input: &RenderInput, pool: &Pool, wanted: &Value, merged: &mut Value) {
    let config = input.config;
    let has_default_image = [&*merged, pool.live]
        .iter()
        .all(|pool| pool.text(IMAGE_NAME) == config.image_name.as_deref());
    if wanted.text(IMAGE_VERSION).is_none()
        && has_default_image
        && let Some((version, ..)) =
            raised(config.image_version.as_deref(), pool.live.text(IMAGE_VERSION))
    {
        merged.set(IMAGE_VERSION, version);
    }
    for (key, default) in [
        ("maxEvictRetries", json!(config.max_evict_retries)),
        ("machineDrainTimeout", json!(config.drain_timeout.map(format_duration))),
    ] {
        let path = &format!("machineControllerManager.{key}");
        if wanted.at(path).is_null()
            && !default.is_null()
            && !same_measure(&default, merged.at(path))
        {
            merged.set(path, default);
        }
    }
}

/// The default as text and both versions, if the default is ahead of the running one.
fn raised<'a>(
    default: Option<&'a str>,
    running: Option<&'a str>,
) -> Option<(&'a str, Version<'a>, Version<'a>)> {
    let text = default?;
    let (default, running) = (Version::parse(text)?, Version::parse(running?)?);
    running.is_before(default).then_some((text, default, running))
}

/// Removes the gates that an earlier update added and that have left the configuration. An
/// annotation tells them from those that someone else set.
pub(super) fn retire_gates(
    input: &RenderInput,
    configured: &[(&str, &BTreeMap<String, bool>)],
    shoot: &mut Value,
) {
    let recorded = input.live["metadata"]["annotations"][CONFIGURED_GATES].as_str();
    let recorded: Value = recorded.and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
    let mut record = serde_json::Map::new();
    for &(path, gates) in configured {
        let earlier = recorded[path].as_array().into_iter().flatten().filter_map(Value::as_str);
        for retired in earlier.filter(|gate| !gates.contains_key(*gate)) {
            let live = shoot.pointer_mut(&format!("/{}", path.replace('.', "/")));
            live.and_then(Value::as_object_mut).map(|live| live.remove(retired));
        }
        if !gates.is_empty() {
            record.insert(path.to_owned(), gates.keys().cloned().collect());
        }
    }
    let annotations = shoot.slot("metadata.annotations");
    if record.is_empty() {
        annotations.as_object_mut().map(|annotations| annotations.remove(CONFIGURED_GATES));
    } else {
        *annotations.member(CONFIGURED_GATES) = Value::from(record).to_string().into();
    }
}
