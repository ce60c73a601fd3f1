//! Writes what the Runtime asks for over the live Shoot, or over nothing.
//!
//! A value comes from the Runtime, else from the live Shoot, else from a default. Whatever no
//! module here names stays as it is.

mod audit;
mod authentication;
mod cluster;
mod defaults;
mod dns;
mod extensions;
mod infrastructure;
mod kubelet;
mod max_pods;
mod pool;
mod registry_cache;
mod retired;
mod subnets;

pub(crate) use audit::{has_dedicated_log, has_experimental_policy};
pub use authentication::{authentication_config_map_name, same_authentication};
pub(crate) use authentication::{is_complete, issuer_of, resolve_dash_prefix};
pub(crate) use cluster::{DEFAULT_NETWORKS, SEED_REGION, is_migrated_from};
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::Value;
pub(crate) use subnets::overlap;
use trellis_api::gardener::{GROUP, VERSION};
use trellis_api::keys::{label, shoot as annotation};

use crate::findings::Findings;
use crate::input::RenderInput;
use crate::json::{Json, stated};
use crate::paths::WORKERS;

/// The Shoot, and the authentication ConfigMap that it refers to.
pub(crate) fn shoot(input: &RenderInput, findings: &mut Findings) -> (Value, Option<ConfigMap>) {
    let mut shoot = input.live.clone();
    metadata(input, &mut shoot);
    cluster::write(input, &mut shoot, findings);

    let mut pools: Vec<_> =
        input.pools.iter().map(|pool| pool::merge(input, pool, findings)).collect();
    max_pods::limit(input, &shoot, &mut pools, findings);
    shoot.set(WORKERS, pools);
    infrastructure::write(input, &mut shoot, findings);

    let authentication = authentication::write(input, &mut shoot, findings);
    extensions::write(input, &mut shoot, findings);
    retired::remove(input, &mut shoot, findings);
    (shoot, authentication)
}

fn metadata(input: &RenderInput, shoot: &mut Value) {
    let runtime = input.runtime;
    shoot.set("apiVersion", format!("{GROUP}/{VERSION}"));
    shoot.set("kind", "Shoot");
    shoot.set("metadata.name", &*input.identity.shoot);
    shoot.set("metadata.namespace", input.namespace());

    for (key, source) in
        [("account", label::GLOBAL_ACCOUNT_ID), ("subaccount", label::SUBACCOUNT_ID)]
    {
        if let Some(value) = runtime.label(source) {
            shoot.slot("metadata.labels").set(key, value);
        }
    }

    let annotations = shoot.slot("metadata.annotations");
    let mut annotate = |key: &str, value: &str| *annotations.member(key) = value.into();
    annotate(annotation::RUNTIME_ID, &input.identity.runtime_id);
    annotate(annotation::RUNTIME_GENERATION, &runtime.metadata.generation.unwrap_or(1).to_string());
    if let Some(uid) = stated(&runtime.metadata.uid) {
        annotate(annotation::RUNTIME_NAME, runtime.metadata.name.as_deref().unwrap_or_default());
        annotate(annotation::RUNTIME_UID, uid);
    }
    if let Some(licence) = stated(&input.wanted.licence_type) {
        annotate(annotation::LICENCE_TYPE, licence);
    }
    if input.config.kyma && input.enforces_config {
        for (what, seconds) in
            [("extended-apis", "120"), ("kubernetes-resources", "120"), ("webhooks", "60")]
        {
            annotate(
                &format!("shoot.gardener.cloud/cleanup-{what}-finalize-grace-period-seconds"),
                seconds,
            );
        }
    }
}
