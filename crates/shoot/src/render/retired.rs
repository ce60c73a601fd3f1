//! Removes what the Shoot's Kubernetes version no longer takes, as Gardener's maintenance does
//! when it upgrades. No field of the Runtime could remove these.

use serde_json::{Value, json};

use crate::feature_gates::{self, Objection};
use crate::findings::{Findings, quote};
use crate::input::RenderInput;
use crate::json::Json;
use crate::nodes::kubelet_version;
use crate::paths::{KUBELET, KUBERNETES_VERSION, VERSION_FIELD, WORKERS};
use crate::version::minor_of;

const FORBIDDEN_FROM_1_35: [&str; 4] = [
    "spec.addons",
    "spec.kubernetes.kubeAPIServer.enableAnonymousAuthentication",
    "spec.kubernetes.kubeAPIServer.watchCacheSizes.default",
    "spec.kubernetes.kubeScheduler.kubeMaxPDVols",
];
const COMPONENTS: [&str; 5] =
    ["kubeAPIServer", "kubeControllerManager", "kubeScheduler", "kubeProxy", "kubelet"];

pub(super) fn remove(input: &RenderInput, shoot: &mut Value, findings: &mut Findings) {
    let minor = minor_of(shoot.text(KUBERNETES_VERSION));
    let running = minor_of(input.live.text(KUBERNETES_VERSION));
    if !input.creating && running < Some((1, 35)) && minor >= Some((1, 35)) {
        fields_of_1_34(shoot, findings);
    }

    for component in COMPONENTS {
        let path = format!("spec.kubernetes.{component}");
        let kept = if minor == running { input.live.at(&path) } else { &Value::Null };
        gates(shoot, &path, minor, kept, findings);
    }
    for (index, pool) in input.pools.iter().enumerate() {
        let minor = minor_of(kubelet_version(shoot, &shoot.list(WORKERS)[index]));
        if minor != minor_of(kubelet_version(input.live, pool.live)) {
            // Those that the Runtime names are its author's to remove.
            let named = json!(pool.wanted.kubernetes);
            gates(&mut shoot.list_mut(WORKERS)[index], KUBELET, minor, &named["kubelet"], findings);
        }
    }
}

fn fields_of_1_34(shoot: &mut Value, findings: &mut Findings) {
    for path in FORBIDDEN_FROM_1_35 {
        if !shoot.at(path).is_null() {
            shoot.unset(path);
            findings.warn(
                VERSION_FIELD,
                format!("From 1.35 on Gardener forbids {path}, so it is removed."),
            );
        }
    }
    // Below 1.35, Gardener copies each of these two into the other.
    let providers = shoot.pointer_mut("/spec/dns/providers").and_then(Value::as_array_mut);
    for provider in providers.into_iter().flatten() {
        let secret = |name| json!({"apiVersion": "v1", "kind": "Secret", "name": name});
        provider.fill("credentialsRef", provider.text("secretName").map(secret));
        provider.unset("secretName");
    }
}

/// Removes the retired gates of the component at `path`, except those that `kept` has too.
fn gates(
    parent: &mut Value,
    path: &str,
    minor: Option<(u64, u64)>,
    kept: &Value,
    findings: &mut Findings,
) {
    for (name, objection) in feature_gates::refused(parent.at(path), minor) {
        let value = &parent.at(path)["featureGates"][&name];
        if matches!(objection, Objection::Removed | Objection::Locked(_))
            && kept["featureGates"][&name] != *value
        {
            parent.unset(&format!("{path}.featureGates.{name}"));
            let gate = quote(&name);
            findings.warn(
                VERSION_FIELD,
                format!("The feature gate {gate} {objection}, so {path} does without it."),
            );
        }
    }
}
