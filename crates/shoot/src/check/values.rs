//! The fields of a pool that are valid or not by themselves: numbers, durations and quantities.

use serde_json::Value;
use trellis_api::Diagnosis;

use super::merged::MergedPool;
use super::syntax;
use crate::findings::{Findings, invalid, not_among, quote};
use crate::json::{Json, fields};
use crate::units::{parse_duration, parse_quantity};

#[derive(Clone, Copy)]
enum Kind {
    Duration,
    Quantity,
    /// A quantity, or a percentage up to 100.
    Threshold,
    AtLeast(i32),
    Between(i32, i32),
    OneOf(&'static [&'static str]),
}

use Kind::{AtLeast, Between, Duration, OneOf, Quantity, Threshold};

/// By section of the pool. Where a key leads to an object, all its values are meant.
const SECTIONS: [(&str, &[(&str, Kind)]); 4] = [
    ("", &[("priority", AtLeast(-1))]),
    (
        "machineControllerManager.",
        &[
            ("machineDrainTimeout", Duration),
            ("machineHealthTimeout", Duration),
            ("machineCreationTimeout", Duration),
            ("inPlaceUpdateTimeout", Duration),
            ("maxEvictRetries", AtLeast(0)),
        ],
    ),
    (
        "clusterAutoscaler.",
        &[
            ("scaleDownUnneededTime", Duration),
            ("scaleDownUnreadyTime", Duration),
            ("maxNodeProvisionTime", Duration),
            ("scaleDownUtilizationThreshold", Between(0, 1)),
            ("scaleDownGpuUtilizationThreshold", Between(0, 1)),
        ],
    ),
    (
        "kubernetes.kubelet.",
        &[
            ("evictionPressureTransitionPeriod", Duration),
            ("evictionSoftGracePeriod", Duration),
            ("imageMinimumGCAge", Duration),
            ("imageMaximumGCAge", Duration),
            ("streamingConnectionIdleTimeout", Duration),
            ("containerLogMaxSize", Quantity),
            ("evictionMinimumReclaim", Quantity),
            ("kubeReserved", Quantity),
            ("systemReserved", Quantity),
            ("evictionHard", Threshold),
            ("evictionSoft", Threshold),
            ("podPidsLimit", AtLeast(100)),
            ("evictionMaxPodGracePeriod", AtLeast(0)),
            ("registryPullQPS", AtLeast(0)),
            ("registryBurst", AtLeast(0)),
            ("containerLogMaxFiles", AtLeast(2)),
            ("maxParallelImagePulls", AtLeast(1)),
            ("imageGCHighThresholdPercent", Between(0, 100)),
            ("imageGCLowThresholdPercent", Between(0, 100)),
            ("cpuManagerPolicy", OneOf(&["none", "static"])),
            ("memorySwap.swapBehavior", OneOf(&["NoSwap", "LimitedSwap"])),
        ],
    ),
];

pub(super) fn check(pool: &MergedPool, findings: &mut Findings) {
    let keys = SECTIONS.iter().flat_map(|(section, keys)| {
        keys.iter().map(move |(key, kind)| (format!("{section}{key}"), *kind))
    });
    for (path, kind) in keys.filter(|(path, _)| pool.differs(path)) {
        let inner = fields(pool.merged.at(&path)).map(|(key, _)| format!("{path}.{key}"));
        for path in inner.chain([path.clone()]).filter(|path| pool.differs(path)) {
            let value = pool.merged.at(&path);
            let Some(mut fault) = kind.fault(value) else { continue };
            // Gardener forgets to check this signal, so only the kubelet's own rules apply.
            if path.ends_with(".nodeFSInodesFree") {
                let percent = value.as_str().and_then(|it| it.strip_suffix('%')?.parse().ok());
                if matches!(kind, Threshold)
                    && percent.is_some_and(|it| (0.0..=100.0).contains(&it))
                {
                    continue;
                }
                fault.rule = "inode-signal-syntax".into();
            }
            findings.refuse(fault.at(pool.field(&path)));
        }
    }

    for (key, is_set) in [
        ("inPlaceUpdateTimeout", Value::is_string as fn(&Value) -> bool),
        ("disableHealthTimeout", |value| value == true),
    ] {
        let path = format!("machineControllerManager.{key}");
        if is_set(pool.merged.at(&path)) && pool.differs(&path) && !pool.updates_in_place() {
            let fault = invalid("in-place-only", "It is only for a pool that updates in place.");
            findings.refuse(fault.at(pool.field(&path)).with_remedy("Leave it out."));
        }
    }
}

impl Kind {
    fn fault(self, value: &Value) -> Option<Diagnosis> {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            _ => return None,
        };
        let malformed = |what: &str, example: &str| {
            invalid(&format!("{what}-syntax"), format!("{} is not a {what}.", quote(&text)))
                .with_remedy(format!("Write it like {example}."))
        };
        let out_of_range = |range: String| {
            invalid("number-out-of-range", format!("{text} is out of range."))
                .with_remedy(format!("Set it to {range}."))
        };
        let is_quantity = parse_quantity(&text).is_some();
        match self {
            Duration => (parse_duration(&text).is_none())
                .then(|| malformed("duration", r#""90s", "15m" or "2h""#)),
            Quantity => (!is_quantity).then(|| malformed("quantity", r#""80m", "512Mi" or "1Gi""#)),
            Threshold => (!is_quantity && syntax::percentage(&text).is_none_or(|it| it > 100))
                .then(|| malformed("threshold", r#""200Mi" or "5%""#)),
            AtLeast(least) => {
                (value.as_f64()? < least.into()).then(|| out_of_range(format!("{least} or more")))
            }
            Between(least, most) => (!(f64::from(least)..=most.into()).contains(&value.as_f64()?))
                .then(|| out_of_range(format!("a number from {least} to {most}"))),
            OneOf(names) => not_among("value-unknown", "value", &text, names),
        }
    }
}
