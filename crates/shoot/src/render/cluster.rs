//! The settings of the cluster as a whole.

use serde_json::{Value, json};

use super::defaults;
use crate::cloud::Cloud;
use crate::findings::{Findings, invalid, quote};
use crate::input::RenderInput;
use crate::json::{Json, stated};
use crate::paths::{CLUSTER_KUBELET, KUBERNETES_VERSION, VERSION_FIELD};
use crate::units::format_duration;
use crate::version::{minor_of, never_lower};

const EU_PLATFORM_REGIONS: [&str; 5] = ["cf-eu11", "cf-ch20", "cf-eu01", "cf-eu02", "cf-eu31"];
pub(crate) const SEED_REGION: &str = "seed.gardener.cloud/region";
/// In the order of [`RenderInput::networks`].
pub(crate) const DEFAULT_NETWORKS: [&str; 4] =
    ["calico", "10.250.0.0/16", "10.96.0.0/13", "10.104.0.0/13"];

/// From this Kubernetes version on, Gardener refuses `secretBindingName` and `cloudProfileName`.
const WITHOUT_OLD_REFERENCES: (u64, u64) = (1, 34);

pub(super) fn write(input: &RenderInput, shoot: &mut Value, findings: &mut Findings) {
    let wanted = input.wanted;
    shoot.set("spec.region", &*wanted.region);
    shoot.set("spec.provider.type", &*wanted.provider.type_);
    if let Some(purpose) = stated(&wanted.purpose).or(input.creating.then_some("evaluation")) {
        shoot.set("spec.purpose", purpose);
    }
    if let Some(high) =
        wanted.control_plane.as_ref().and_then(|plane| plane.high_availability.as_ref())
    {
        let tolerance = &*high.failure_tolerance.type_;
        shoot.set("spec.controlPlane.highAvailability.failureTolerance.type", tolerance);
    }
    if input.creating || (input.config.kyma && input.enforces_config) {
        shoot.set("spec.provider.workersSettings.sshAccess.enabled", false);
    }
    kubernetes(input, shoot, findings);
    references(input, shoot);
    placement(input, shoot);
    networking(input, shoot, findings);
    if input.enforces_config {
        maintenance(input, shoot, findings);
    }
}

fn kubernetes(input: &RenderInput, shoot: &mut Value, findings: &mut Findings) {
    let config = input.config;
    if let Some(wanted) = input.kubernetes_version() {
        let live = input.live.text(KUBERNETES_VERSION);
        shoot.set(KUBERNETES_VERSION, never_lower(wanted, live, VERSION_FIELD, findings));
    } else if input.applies_defaults() {
        defaults::kubernetes_version(input, shoot, findings);
    }
    if input.creating {
        shoot.fill(KUBERNETES_VERSION, config.kubernetes_version.as_deref());
        choose_minor(input, shoot, findings);
        shoot.set(CLUSTER_KUBELET, json!({}));
        let tokens = config.max_token_expiration.map(
            |life| json!({"extendTokenExpiration": false, "maxTokenExpiration": format_duration(life)}),
        );
        shoot.fill("spec.kubernetes.kubeAPIServer.serviceAccountConfig", tokens);
    }
    let gates = [
        ("spec.kubernetes.kubelet.featureGates", &config.kubelet_gates),
        ("spec.kubernetes.kubeAPIServer.featureGates", &config.api_server_gates),
        ("spec.kubernetes.kubeAPIServer.runtimeConfig", &config.runtime_config),
    ];
    if input.applies_defaults() {
        defaults::retire_gates(input, &gates, shoot);
    }
    for (path, switches) in gates {
        if !switches.is_empty() && input.enforces_config {
            shoot.slot(path).overlay(json!(switches));
        }
    }
    if input.extras.trust_bundles && input.enforces_config {
        shoot.slot("spec.kubernetes").overlay(json!({
            "kubelet": {"featureGates": {"ClusterTrustBundleProjection": true}},
            "kubeAPIServer": {
                "featureGates": {"ClusterTrustBundle": true, "ClusterTrustBundleProjection": true},
                "runtimeConfig": {"certificates.k8s.io/v1beta1/clustertrustbundles": true},
            },
        }));
    }
}

/// Writes out the minor version that Gardener would choose, as it decides the kind of binding.
fn choose_minor(input: &RenderInput, shoot: &mut Value, findings: &mut Findings) {
    let wanted = shoot.text(KUBERNETES_VERSION);
    let major_only = wanted.is_some_and(|version| version.bytes().all(|b| b.is_ascii_digit()));
    if wanted.is_some() && !major_only {
        return;
    }
    if let Some((major, minor)) = minor_of(input.resolve_version(wanted.unwrap_or("1"))) {
        shoot.set(KUBERNETES_VERSION, format!("{major}.{minor}"));
    } else if major_only && input.profile.is_none() && !input.config.credentials_bindings {
        let summary = "Without the cloud profile, a major version alone does not tell which kind \
                       of binding the cluster needs.";
        findings.refuse(
            invalid("version-needs-minor", summary)
                .at(VERSION_FIELD)
                .with_remedy(r#"Name a minor version, such as "1.33"."#),
        );
    }
}

/// The cloud profile and the binding.
fn references(input: &RenderInput, shoot: &mut Value) {
    let old_ones_refused = minor_of(shoot.text(KUBERNETES_VERSION)) >= Some(WITHOUT_OLD_REFERENCES);
    let reference = |name: &str| json!({"kind": "CloudProfile", "name": name});
    if input.creating {
        shoot.fill("spec.cloudProfile", input.config.profile_name(input.runtime).map(reference));
    } else if let Some(name) = input.live.text("spec.cloudProfileName").filter(|_| old_ones_refused)
    {
        shoot.fill("spec.cloudProfile", Some(reference(name)));
        shoot.unset("spec.cloudProfileName");
    }

    let binding = &*input.wanted.secret_binding_name;
    let migrates = input.config.credentials_bindings && input.enforces_config;
    match input.live.text("spec.credentialsBindingName") {
        Some(live) if is_migrated_from(live, binding) => {}
        None if !migrates && !old_ones_refused => {
            shoot.set("spec.secretBindingName", binding);
        }
        _ => {
            shoot.set("spec.credentialsBindingName", binding);
            shoot.unset("spec.secretBindingName");
        }
    }
}

/// Whether Gardener's maintenance has made this CredentialsBinding from that SecretBinding.
pub(crate) fn is_migrated_from(credentials_binding: &str, secret_binding: &str) -> bool {
    credentials_binding.strip_prefix("force-migrated-") == Some(secret_binding)
}

/// What decides the seed, and who may support the cluster there.
fn placement(input: &RenderInput, shoot: &mut Value) {
    let (wanted, config) = (input.wanted, input.config);
    if wanted.enforce_seed_location == Some(true) {
        let labels = shoot.slot("spec.seedSelector.matchLabels");
        *labels.member(SEED_REGION) = json!(wanted.region);
    }
    if stated(&wanted.platform_region).is_some_and(|region| EU_PLATFORM_REGIONS.contains(&region)) {
        shoot.entry_mut("spec.accessRestrictions", "name", "eu-access-only").overlay(
            json!({"options": {
                "support.gardener.cloud/eu-access-for-cluster-addons": "true",
                "support.gardener.cloud/eu-access-for-cluster-nodes": "true",
            }}),
        );
    }
    if input.creating {
        shoot.fill(
            "spec.tolerations",
            config.tolerations.get(&wanted.region).map(|list| json!(list)),
        );
        if input.cloud == Some(Cloud::OpenStack) {
            shoot.fill("spec.exposureClassName", config.openstack.exposure_class.as_deref());
        }
    }
}

fn networking(input: &RenderInput, shoot: &mut Value, findings: &mut Findings) {
    for ((key, wanted), default) in input.networks().into_iter().zip(DEFAULT_NETWORKS) {
        if let Some(value) = wanted.or(input.creating.then_some(default)) {
            shoot.slot("spec.networking").set(key, value);
        }
    }
    if input.creating
        && input.cloud == Some(Cloud::Gdch)
        && shoot.at("spec.networking.type") == "calico"
    {
        let config = json!({
            "apiVersion": "calico.networking.extensions.gardener.cloud/v1alpha1",
            "kind": "NetworkConfig",
            "vxlan": {"enabled": true},
            "overlay": {"enabled": true},
        });
        shoot.set("spec.networking.providerConfig", config);
    }

    let asks_for_ipv6 =
        input.wanted.networking.as_ref().is_some_and(|n| n.dual_stack == Some(true));
    if asks_for_ipv6 && !shoot.texts("spec.networking.ipFamilies").contains(&"IPv6") {
        let obstacle = match input.cloud {
            _ if !input.creating => "It is decided when a cluster is created",
            _ if !input.config.dual_stack => "The operator's configuration does not allow it",
            Some(Cloud::Aws | Cloud::Gcp) => {
                return shoot.set("spec.networking.ipFamilies", json!(["IPv4", "IPv6"]));
            }
            _ => "Only AWS and GCP have it",
        };
        findings.warn(
            "spec.shoot.networking.dualStack",
            format!("{obstacle}, so the cluster has IPv4 alone."),
        );
    }
}

fn maintenance(input: &RenderInput, shoot: &mut Value, findings: &mut Findings) {
    let config = input.config;
    let switches = [
        ("kubernetesVersion", config.update_kubernetes),
        ("machineImageVersion", config.update_images),
    ];
    if switches.iter().any(|(_, switch)| switch.is_some()) {
        let auto_update = shoot.slot("spec.maintenance.autoUpdate");
        for (key, switch) in switches {
            // Beside a switch that is written, Gardener would take a missing one for false.
            if let Some(on) = switch.or(input.creating.then_some(true)) {
                auto_update.set(key, on);
            }
        }
    }

    let purpose = match input.applies_defaults() {
        true => shoot.text("spec.purpose"),
        false => input.changed(shoot, "spec.purpose"),
    };
    if let Some(windows) = config.windows.as_ref().filter(|_| purpose == Some("production")) {
        let region = &input.wanted.region;
        match windows.get(region) {
            Some(window) => shoot.set("spec.maintenance.timeWindow", json!(window)),
            None => findings.warn(
                "spec.shoot.region",
                format!(
                    "No maintenance window is configured for {}, so Gardener picks one.",
                    quote(region)
                ),
            ),
        }
    }
}
