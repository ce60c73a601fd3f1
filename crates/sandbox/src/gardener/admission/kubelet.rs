//! Field validation of a kubelet's settings, for the cluster or for a pool.

use serde_json::Value;

use super::gates;
use super::syntax::{percentage, quantity, seconds};
use crate::Json;
use crate::status::Faults;

/// Each eviction signal, and Gardener's name for it in a refusal. It does not check the fifth.
const SIGNALS: [(&str, &str); 4] = [
    ("memoryAvailable", "memoryAvailable"),
    ("imageFSAvailable", "imagefsAvailable"),
    ("imageFSInodesFree", "imagefsInodesFree"),
    ("nodeFSAvailable", "nodefsAvailable"),
];

pub(super) const NEGATIVE: &str = "must be greater than or equal to 0";

/// Each number with its least value, and the words for one below that.
const LOWER_BOUNDS: [(&str, f64, &str); 11] = [
    ("maxPods", 0.0, NEGATIVE),
    ("evictionMaxPodGracePeriod", 0.0, NEGATIVE),
    ("kubeReserved.cpu", 0.0, NEGATIVE),
    ("kubeReserved.memory", 0.0, NEGATIVE),
    ("kubeReserved.ephemeralStorage", 0.0, NEGATIVE),
    ("kubeReserved.pid", 0.0, NEGATIVE),
    ("registryPullQPS", 0.0, NEGATIVE),
    ("registryBurst", 0.0, NEGATIVE),
    ("containerLogMaxFiles", 2.0, "value must be >= 2."),
    ("containerLogMaxSize", 0.0, NEGATIVE),
    ("maxParallelImagePulls", 1.0, "value must be >= 1"),
];

pub(super) fn check(path: &str, kubelet: &Value, version: &str, faults: &mut Faults) {
    let field = |name: &str| format!("{path}.{name}");
    faults.one_of(&field("cpuManagerPolicy"), &kubelet["cpuManagerPolicy"], &["none", "static"]);
    for (name, least, detail) in LOWER_BOUNDS {
        if quantity(kubelet.at(name)).is_some_and(|value| value < least) {
            faults.invalid(&field(name), kubelet.at(name).clone(), detail);
        }
    }
    if let Some(limit @ ..100) = kubelet["podPidsLimit"].as_i64() {
        faults.invalid(&field("podPIDsLimit"), limit, "podPIDsLimit value must be at least 100");
    }
    for name in ["evictionPressureTransitionPeriod", "imageMinimumGCAge", "imageMaximumGCAge"] {
        check_duration(&field(name), &kubelet[name], faults);
    }
    let idle = "streamingConnectionIdleTimeout";
    if seconds(&kubelet[idle]).is_some_and(|seconds| !(30.0..=4.0 * 3600.0).contains(&seconds)) {
        faults.invalid(&field(idle), kubelet[idle].clone(), "value must be between 30s and 4h");
    }
    if kubelet["serializeImagePulls"] == true && kubelet.number("maxParallelImagePulls") > 1 {
        let detail =
            "maxParallelImagePulls cannot be larger than 1 when serializeImagePulls is set to true";
        faults.forbidden(&field("maxParallelImagePulls"), detail);
    }
    check_eviction(path, kubelet, faults);
    check_image_gc(path, kubelet, faults);
    gates::check(&field("featureGates"), &kubelet["featureGates"], version, faults);
    check_swap(&field("memorySwap"), kubelet, faults);
}

pub(super) fn check_duration(field: &str, duration: &Value, faults: &mut Faults) {
    if seconds(duration).is_some_and(|seconds| seconds < 0.0) {
        faults.invalid(field, duration.clone(), "must be non-negative");
    }
}

fn check_eviction(path: &str, kubelet: &Value, faults: &mut Faults) {
    for (signal, shown) in SIGNALS {
        let of = |section: &str| (format!("{path}.{section}.{shown}"), &kubelet[section][signal]);
        for (field, threshold) in ["evictionHard", "evictionSoft"].map(of) {
            let Some(text) = threshold.as_str() else { continue };
            let detail = match percentage(text) {
                Some(101..) => "must not be greater than 100% and not smaller than 0%",
                None if quantity(threshold).is_none_or(|amount| amount < 0.0) => {
                    "field must be either a valid resource quantity (e.g 200Mi) or a percentage (e.g '5%')"
                }
                _ => continue,
            };
            faults.invalid(&field, text, detail);
        }
        let (field, reclaim) = of("evictionMinimumReclaim");
        if quantity(reclaim).is_some_and(|amount| amount < 0.0) {
            faults.invalid(&field, reclaim.clone(), NEGATIVE);
        }
        let (field, period) = of("evictionSoftGracePeriod");
        check_duration(&field, period, faults);
    }
}

fn check_image_gc(path: &str, kubelet: &Value, faults: &mut Faults) {
    let thresholds = ["imageGCHighThresholdPercent", "imageGCLowThresholdPercent"].map(|name| {
        let percent = kubelet[name].as_i64()?;
        if !(0..=100).contains(&percent) {
            faults.invalid(&format!("{path}.{name}"), percent, "value must be in [0,100]");
        }
        Some(percent)
    });
    if matches!(thresholds, [Some(high), Some(low)] if low >= high) {
        let detail = "imageGCLowThresholdPercent must be less than imageGCHighThresholdPercent";
        faults.forbidden(&format!("{path}.imageGCLowThresholdPercent"), detail);
    }
}

fn check_swap(field: &str, kubelet: &Value, faults: &mut Faults) {
    const UNAVAILABLE: &str = "configuring swap behaviour is not available when";
    if kubelet.has("memorySwap") && kubelet["failSwapOn"] == true {
        faults.forbidden(
            field,
            &format!("{UNAVAILABLE} the kubelet is configured with 'FailSwapOn=true'"),
        );
    }
    let behaviour = kubelet.at("memorySwap.swapBehavior");
    if !behaviour.is_null() && kubelet.at("featureGates.NodeSwap") != true {
        faults.forbidden(
            field,
            &format!("{UNAVAILABLE} kubelet's 'NodeSwap' feature gate is not set"),
        );
    }
    faults.one_of(&format!("{field}.swapBehavior"), behaviour, &["NoSwap", "LimitedSwap"]);
}
