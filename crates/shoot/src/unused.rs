//! The fields that a Runtime may have and that nothing reads.

use serde_json::json;
use trellis_api::Runtime;

use crate::json::is_void;
use crate::paths::API_SERVER_FIELD;
use crate::registry_cache::{FIELD, caches};

/// A warning for each field that this Runtime sets in vain.
///
/// KIM never read them either. Runtimes carry stale values there, and honouring those would change
/// the networks of running clusters.
pub fn fields_without_effect(runtime: &Runtime) -> Vec<String> {
    let shoot = &runtime.spec.shoot;
    let mut warnings = Vec::new();
    let mut check = |field: &str, value: serde_json::Value, instead: &str| {
        if !is_void(&value) && value != "" {
            warnings.push(format!("{field}: It has no effect. {instead}"));
        }
    };

    check(
        "spec.shoot.provider.infrastructureConfig",
        json!(shoot.provider.infrastructure_config),
        "The subnets follow from networking.nodes and the pools' zones.",
    );
    check(
        "spec.shoot.provider.controlPlaneConfig",
        json!(shoot.provider.control_plane_config),
        "Trellis writes the provider's settings itself.",
    );
    check(
        "spec.shoot.networking.vpcNetwork",
        json!(shoot.networking.as_ref().map(|networking| &networking.vpc_network)),
        "Each cluster gets a network of its own.",
    );

    let server = json!(shoot.kubernetes.as_ref().map(|it| &it.kube_api_server));
    let additional = server["additionalOidcConfig"].as_array().into_iter().flatten().enumerate();
    let additional = additional.map(|(index, it)| (format!("additionalOidcConfig[{index}]"), it));
    for (place, issuer) in additional.chain([("oidcConfig".to_owned(), &server["oidcConfig"])]) {
        for (key, instead) in [
            ("caBundle", "The issuer needs a certificate that the cluster trusts already."),
            ("clientAuthentication", "Put it in the users' kubeconfigs."),
        ] {
            check(&format!("{API_SERVER_FIELD}.{place}.{key}"), issuer[key].clone(), instead);
        }
    }
    for (index, cache) in caches(runtime).iter().enumerate() {
        let field = format!("{FIELD}[{index}].config.http");
        check(&field, json!(cache.config.http), "Gardener decides how a cache serves.");
    }
    warnings
}
