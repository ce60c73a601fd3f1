//! The kubelet settings that depend on each other, on the version or on the machine.

use std::time::Duration;

use trellis_api::Diagnosis;

use super::merged::{MergedPool, Refuse};
use crate::feature_gates;
use crate::findings::{Findings, invalid, quote};
use crate::json::Json;
use crate::paths::{KUBELET, MAX_PODS};
use crate::units::{parse_duration, parse_quantity};
use crate::version::minor_of;

pub(super) fn check(pool: &MergedPool, findings: &mut Findings) {
    let mut refuse = |key: &str, fault: Diagnosis| {
        findings.refuse(fault.at(pool.field(&format!("{KUBELET}.{key}"))));
    };
    if pool.differs(KUBELET) {
        conflicts(pool, &mut refuse);
    }
    max_pods(pool, &mut refuse);
    gates(pool, &mut refuse);
    reservations(pool, &mut refuse);
}

fn conflicts(pool: &MergedPool, refuse: Refuse) {
    let kubelet = pool.merged.at(KUBELET);
    let number = |key: &str| kubelet[key].as_i64();
    let thresholds =
        number("imageGCLowThresholdPercent").zip(number("imageGCHighThresholdPercent"));
    let idle = kubelet.text("streamingConnectionIdleTimeout").and_then(parse_duration);
    let swap_is_off = kubelet["failSwapOn"] != false
        || (kubelet.text("memorySwap.swapBehavior").is_some()
            && kubelet.at("featureGates.NodeSwap") != true);
    let rules = [
        (
            thresholds.is_some_and(|(low, high)| low >= high),
            "imageGCLowThresholdPercent",
            "The low threshold is not below the high one.",
            "Lower it, or raise imageGCHighThresholdPercent.",
        ),
        (
            number("maxParallelImagePulls") > Some(1) && kubelet["serializeImagePulls"] == true,
            "maxParallelImagePulls",
            "Images cannot be pulled both in parallel and one at a time.",
            "Set serializeImagePulls to false, or leave this out.",
        ),
        (
            !kubelet["memorySwap"].is_null() && swap_is_off,
            "memorySwap",
            "Swap is configured, but not switched on.",
            "Set failSwapOn to false, and the feature gate NodeSwap to true.",
        ),
        (
            idle.is_some_and(|it| it < Duration::from_secs(30) || it > Duration::from_hours(4)),
            "streamingConnectionIdleTimeout",
            "The time-out is out of range.",
            "Set it to between 30s and 4h.",
        ),
    ];
    for (_, key, summary, remedy) in rules.into_iter().filter(|(is_broken, ..)| *is_broken) {
        refuse(key, invalid("kubelet-setting", summary).with_remedy(remedy));
    }
}

fn max_pods(pool: &MergedPool, refuse: Refuse) {
    // Gardener fixes the size of a node's range when the cluster is created.
    let mask = pool.shoot.at("spec.kubernetes.kubeControllerManager.nodeCIDRMaskSize").as_u64();
    let most = (1 << (32 - mask.unwrap_or(24).clamp(24, 30))) - 2;
    let pods = pool.merged.at(MAX_PODS).as_i64().filter(|_| pool.differs(MAX_PODS));
    if let Some(pods) = pods.filter(|pods| !(1..=most).contains(pods)) {
        let rule = if pods < 1 { "max-pods-too-low" } else { "max-pods-too-high" };
        let fault = invalid(rule, format!("A node cannot work with a limit of {pods} pods."));
        let remedy = format!("Set it to a number up to {most}, or leave it out.");
        refuse("maxPods", fault.with_remedy(remedy));
    }
}

fn gates(pool: &MergedPool, refuse: Refuse) {
    let version = minor_of(pool.kubelet_version());
    let running = minor_of(pool.running_kubelet_version());
    let tolerated = feature_gates::refused(pool.pool.live.at(KUBELET), running);
    for refused in feature_gates::refused(pool.merged.at(KUBELET), version) {
        if !tolerated.contains(&refused) {
            let summary = format!("The feature gate {} {}.", quote(&refused.0), refused.1);
            refuse("featureGates", invalid("feature-gate", summary).with_remedy("Leave it out."));
        }
    }
}

fn reservations(pool: &MergedPool, refuse: Refuse) {
    let Some(machine) = pool.machine_type() else { return };
    for (resource, capacity) in [("cpu", &machine.cpu), ("memory", &machine.memory)] {
        let key = format!("kubeReserved.{resource}");
        let path = format!("{KUBELET}.{key}");
        let reserved = pool.merged.at(&path);
        let reserved = reserved.as_f64().or_else(|| parse_quantity(reserved.as_str()?));
        let Some(capacity) = capacity.as_ref().map(ToString::to_string) else { continue };
        if reserved.zip(parse_quantity(&capacity)).is_some_and(|(part, whole)| part >= whole)
            && (pool.differs(&path) || pool.differs("machine.type"))
        {
            let summary = format!("This leaves pods no {resource} on {}.", quote(&machine.name));
            let remedy = format!("Reserve less than {}.", quote(&capacity));
            refuse(&key, invalid("reservation-too-large", summary).with_remedy(remedy));
        }
    }
}
