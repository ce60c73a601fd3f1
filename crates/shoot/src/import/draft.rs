//! All that a manifest can say of a Shoot.

use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::{Value, json};
use trellis_api::DeletionPolicy;
use trellis_api::keys::{self, label};

use crate::context::Context;
use crate::extension::{ACL, BLACKHOLING, NETWORK_FILTER, OIDC_SERVICE, OPENSHELL};
use crate::extension::{find, is_enabled};
use crate::json::Json;
use crate::paths::{KUBERNETES_VERSION, WORKERS};
use crate::render::{self, SEED_REGION, authentication_config_map_name};

pub(super) const ISSUER: &str = "spec.shoot.kubernetes.kubeAPIServer.oidcConfig";
pub(super) const ALLOWED_CIDRS: &str = "spec.shoot.kubernetes.kubeAPIServer.acl.allowedCIDRs";
pub(super) const FILTER: &str = "spec.security.networking.filter";

/// Under `spec` in a Shoot, and under `spec.shoot` in a Runtime.
const SHARED: [&str; 8] = [
    "region",
    "purpose",
    "provider.type",
    "networking.type",
    "networking.nodes",
    "networking.pods",
    "networking.services",
    "controlPlane.highAvailability.failureTolerance.type",
];

pub(super) fn manifest(shoot: &Value, authentication: Option<&ConfigMap>, cx: &Context) -> Value {
    let mut manifest = json!({"metadata": metadata(shoot), "spec": {"shoot": settings(shoot)}});

    let name = authentication_config_map_name(shoot.text("metadata.name").unwrap_or_default());
    if shoot.at("spec.kubernetes.kubeAPIServer.structuredAuthentication.configMapName") == &name {
        manifest.fill(ISSUER, authentication.and_then(render::issuer_of).map(|it| json!(it)));
    } else if is_enabled(shoot, OIDC_SERVICE) {
        // Without a list, the cluster would come to trust the operator's shared issuer.
        manifest.set("spec.shoot.kubernetes.kubeAPIServer.additionalOidcConfig", json!([]));
    }
    manifest.fill(ALLOWED_CIDRS, allowed_cidrs(shoot, cx));
    if let Some(extension) = enabled(shoot, NETWORK_FILTER) {
        let filter = manifest.slot(FILTER);
        filter.set("egress.enabled", true);
        filter.fill("ingress.enabled", extension.at(BLACKHOLING).as_bool());
    }
    manifest
}

/// A Shoot that has had a Runtime is adopted only under that one's name and id.
fn metadata(shoot: &Value) -> Value {
    let id = annotation(shoot, keys::shoot::RUNTIME_ID);
    let name = annotation(shoot, keys::shoot::RUNTIME_NAME).or(id).or(shoot.text("metadata.name"));
    let mut metadata = json!({
        "name": name,
        "namespace": annotation(shoot, keys::shoot::RUNTIME_NAMESPACE),
        "annotations": {
            keys::runtime::DELETION_POLICY: DeletionPolicy::Protect,
            keys::runtime::KEEP_SHOOT_SETTINGS: "true",
        },
    });
    if render::has_experimental_policy(shoot) {
        metadata["annotations"][keys::runtime::EXPERIMENTAL_AUDIT_POLICY] = "true".into();
    }
    for (key, value) in [
        (label::RUNTIME_ID, id),
        (label::GLOBAL_ACCOUNT_ID, shoot.text("metadata.labels.account")),
        (label::SUBACCOUNT_ID, shoot.text("metadata.labels.subaccount")),
    ] {
        if let Some(value) = value {
            metadata["labels"][key] = value.into();
        }
    }
    metadata
}

fn settings(shoot: &Value) -> Value {
    let (spec, mut settings) = (&shoot["spec"], json!({}));
    for path in SHARED {
        settings.fill(path, spec.text(path));
    }
    settings.fill("name", shoot.text("metadata.name"));
    settings.fill("kubernetes.version", shoot.text(KUBERNETES_VERSION));
    settings.fill("licenceType", annotation(shoot, keys::shoot::LICENCE_TYPE));
    let binding = spec.text("credentialsBindingName").or(spec.text("secretBindingName"));
    settings.fill("secretBindingName", binding);

    let families = spec.texts("networking.ipFamilies");
    for (path, is_on) in [
        ("networking.dualStack", families.contains(&"IPv4") && families.contains(&"IPv6")),
        ("enforceSeedLocation", spec.at("seedSelector.matchLabels")[SEED_REGION] == spec["region"]),
        ("enableNvidiaOpenshell", is_enabled(shoot, OPENSHELL)),
    ] {
        settings.fill(path, is_on.then_some(true));
    }

    let mut pools = shoot.list(WORKERS).iter().map(without_defaults);
    settings.set("provider.workers", Vec::from_iter(pools.next()));
    settings.fill("provider.additionalWorkers", (pools.len() > 0).then(|| Vec::from_iter(pools)));
    settings
}

/// A pool without what Gardener would fill in again, as its author would have written it.
pub(super) fn without_defaults(pool: &Value) -> Value {
    let mut pool = pool.clone();
    for (path, default) in [
        ("cri", json!({"name": "containerd"})),
        ("machine.architecture", json!("amd64")),
        ("maxSurge", json!(1)),
        ("maxUnavailable", json!(0)),
        ("systemComponents", json!({"allow": true})),
        ("updateStrategy", json!("AutoRollingUpdate")),
    ] {
        if *pool.at(path) == default {
            pool.unset(path);
        }
    }
    pool
}

/// The operator appends the platform's ranges, so only a list that ends with them can be stated.
fn allowed_cidrs<'a>(shoot: &'a Value, cx: &'a Context) -> Option<Vec<&'a str>> {
    let rule = enabled(shoot, ACL)?.at("providerConfig.rule");
    let platform: Vec<_> = cx.acl?.0.iter().map(String::as_str).collect();
    let own = rule.texts("cidrs").strip_suffix(&platform[..])?.to_vec();
    (rule["action"] == "ALLOW" && rule["type"] == "remote_ip" && !own.is_empty()).then_some(own)
}

fn enabled<'a>(shoot: &'a Value, extension: &str) -> Option<&'a Value> {
    find(shoot, extension).filter(|_| is_enabled(shoot, extension))
}

fn annotation<'a>(shoot: &'a Value, key: &str) -> Option<&'a str> {
    shoot.at("metadata.annotations")[key].as_str().filter(|value| !value.is_empty())
}
