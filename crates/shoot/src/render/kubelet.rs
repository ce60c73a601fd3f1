//! A pool's own kubelet settings.
//!
//! Gardener does not merge them with the cluster's: any block of the pool's displaces the whole,
//! `kubeReserved` included. So nodes are replaced when the block comes, and when it goes.

use serde_json::Value;

use crate::findings::{Findings, shorten};
use crate::input::{Pool, RenderInput};
use crate::json::{Json, fields, is_void, same};
use crate::paths::{CLUSTER_KUBELET, KUBELET};

/// The settings that an earlier release left in a pool after the Runtime had dropped them.
const LEFT_BEHIND: [&str; 5] = [
    "failSwapOn",
    "memorySwap",
    "imageGCHighThresholdPercent",
    "imageGCLowThresholdPercent",
    "serializeImagePulls",
];

/// Gardener no longer has the field. An older one shows that it does by having stored it.
pub(super) fn drop_system_reserved(pool: &Pool, wanted: &mut Value, findings: &mut Findings) {
    const PATH: &str = "kubernetes.kubelet.systemReserved";
    if !is_void(wanted.at(PATH)) && pool.live.at(PATH).is_null() {
        wanted.unset(PATH);
        findings.warn(pool.field(PATH), "Gardener no longer has it. Add it to kubeReserved.");
    }
}

/// The keys of the `live` block that stay when the manifest omits them, as Gardener may have
/// filled them in.
pub(super) fn kept_keys<'a>(
    input: &'a RenderInput,
    live: &'a Value,
    wanted: &'a Value,
) -> impl Iterator<Item = &'a String> {
    let swaps = wanted["failSwapOn"] == false && wanted.at("featureGates.NodeSwap") == true;
    let is_kept = move |key: &str, value: &Value| match key {
        "kubeReserved" => true,
        "failSwapOn" => value == true,
        "memorySwap" => swaps,
        "serializeImagePulls" if !wanted["maxParallelImagePulls"].is_null() => false,
        // To reserve resources by machine type, an older Gardener copied the cluster's settings.
        _ => same(value, &input.live.at(CLUSTER_KUBELET)[key]),
    };
    fields(live).filter(move |(key, value)| is_kept(key, value)).map(|(key, _)| key)
}

/// Removes a block whose last setting is going, and says what a new one costs.
pub(super) fn add_or_remove_block(
    input: &RenderInput,
    pool: &Pool,
    wanted: &Value,
    merged: &mut Value,
    findings: &mut Findings,
) {
    let (live, wanted) = (pool.live.at(KUBELET), wanted.at(KUBELET));
    if is_void(wanted) && !live.is_null() {
        let is_empty = fields(merged.at(KUBELET)).all(|(key, _)| key == "failSwapOn");
        // Clearing up after an earlier release must not replace the nodes of a running cluster.
        let is_leftover = fields(live).all(|(key, _)| LEFT_BEHIND.contains(&key.as_str()));
        if is_empty && !is_leftover {
            merged.unset(KUBELET);
        } else if merged.at(KUBELET).is_null() {
            merged.slot(KUBELET).set("failSwapOn", true);
        }
    }

    let inherited = &input.live.at(CLUSTER_KUBELET)["kubeReserved"];
    let is_first = !pool.is_new() && live.is_null() && !is_void(wanted);
    if is_first && is_void(&wanted["kubeReserved"]) && !is_void(inherited) {
        let sentence = format!(
            "It displaces all of the cluster's kubelet settings. To keep the nodes, also set \
             kubeReserved to {}.",
            shorten(&inherited.to_string(), 120)
        );
        findings.warn(pool.field(KUBELET), sentence);
    }
}
