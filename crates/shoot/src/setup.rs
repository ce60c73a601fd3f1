//! What is put into a cluster once it runs.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};
use trellis_api::Runtime;
use trellis_api::keys::label;
use trellis_api::spec::{OidcConfig, Worker};

use crate::cloud::Cloud;
use crate::context::Context;
use crate::extension::{OIDC_SERVICE, is_enabled};
use crate::identity::Identity;
use crate::input::RenderInput;
use crate::json::{Json, stated, to_yaml};
use crate::render::is_complete;

/// The objects that a cluster should hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    /// `kyma-system/kyma-provisioning-info`.
    pub provisioning_info: ConfigMap,
    /// Whole OpenIDConnect objects. `None` where the Shoot lacks the extension that serves them.
    pub oidc: Option<Vec<Value>>,
    /// The users to bind to `cluster-admin`.
    pub administrators: BTreeSet<String>,
}

/// What the cluster of `live` should hold.
pub fn setup(runtime: &Runtime, identity: &Identity, live: &Value, cx: &Context) -> Setup {
    let input = RenderInput::new(runtime, identity, Some(live), cx);
    let administrators =
        runtime.spec.security.iter().flat_map(|security| security.administrators.iter().flatten());
    Setup {
        provisioning_info: ConfigMap {
            metadata: ObjectMeta {
                name: Some("kyma-provisioning-info".into()),
                namespace: Some("kyma-system".into()),
                labels: Some([(label::RECONCILED_BY.into(), label::MANAGER.into())].into()),
                ..ObjectMeta::default()
            },
            data: Some([("details".to_owned(), to_yaml(&details(&input)))].into()),
            ..ConfigMap::default()
        },
        oidc: is_enabled(live, OIDC_SERVICE).then(|| issuers(&input)),
        administrators: administrators.filter(|name| !name.is_empty()).cloned().collect(),
    }
}

fn details(input: &RenderInput) -> Value {
    let (runtime, live) = (input.runtime, input.live);
    let seed = input
        .cx
        .seeds
        .unwrap_or_default()
        .iter()
        .find(|seed| live.at("spec.seedName") == &seed.metadata.name);
    let mut details = json!({});
    for (key, value) in [
        ("environmentInstanceID", runtime.label(label::INSTANCE_ID)),
        ("instanceID", runtime.label(label::INSTANCE_ID)),
        ("instanceName", runtime.label(label::KYMA_NAME)),
        ("globalAccountID", runtime.label(label::GLOBAL_ACCOUNT_ID)),
        ("subaccountID", runtime.label(label::SUBACCOUNT_ID)),
        ("runtimeID", Some(&input.identity.runtime_id)),
        ("region", Some(runtime.region())),
        ("platformRegion", stated(&input.wanted.platform_region)),
        ("seedRegion", seed.map(|seed| seed.region())),
        ("lastReconcileTime", live.text("status.lastOperation.lastUpdateTime")),
    ] {
        details.fill(key, value.filter(|value| !value.is_empty()));
    }
    let infrastructure = live.at("spec.provider.infrastructureConfig");
    details.fill("infrastructureConfig", infrastructure.as_object().cloned());

    let mut families = live.texts("spec.networking.ipFamilies");
    families.sort_unstable();
    details.set("networkDetails.dualStackIPEnabled", families == ["IPv4", "IPv6"]);
    if input.cloud.is_some_and(Cloud::supports_acl) && !input.allowed_cidrs().is_empty() {
        details.set("networkDetails.kubeAPIServer.acl", input.allowed_cidrs());
    }

    let mut pools = input.wanted.provider.pools().map(|worker| pool(input, worker));
    details.fill("workerPools.kyma", pools.next());
    details.fill(
        "workerPools.custom",
        Some(pools.collect::<Vec<_>>()).filter(|pools| !pools.is_empty()),
    );
    details
}

fn pool(input: &RenderInput, worker: &Worker) -> Value {
    let pool = input.pools.iter().find(|pool| std::ptr::eq(pool.wanted, worker));
    let zones = worker.zones.as_ref().map_or(0, Vec::len);
    json!({
        "name": pool.map(|pool| &pool.name),
        "machineType": worker.machine.type_,
        "autoScalerMin": worker.minimum,
        "autoScalerMax": worker.maximum,
        "haZones": zones >= 3 && zones % 2 == 1,
    })
}

fn issuers(input: &RenderInput) -> Vec<Value> {
    let own = input.api_server().and_then(|server| server.additional_oidc_config.as_deref());
    let issuers: Vec<_> = match own.filter(|own| own.iter().all(|issuer| is_complete(&issuer.oidc)))
    {
        Some(own) => own.iter().map(|issuer| (&issuer.oidc, stated(&issuer.jwks))).collect(),
        None => input.config.shared_issuer.iter().map(|issuer| (issuer, None)).collect(),
    };
    issuers
        .into_iter()
        .enumerate()
        .map(|(index, (issuer, jwks))| open_id_connect(index, issuer, jwks))
        .collect()
}

/// The position matters: it is in the object's name, which prefixes users' names by default.
fn open_id_connect(index: usize, issuer: &OidcConfig, jwks: Option<&str>) -> Value {
    let mut spec = json!({"issuerURL": issuer.issuer_url, "clientID": issuer.client_id});
    // The OpenIDConnect's schema requires it.
    spec.set("usernameClaim", stated(&issuer.username_claim).unwrap_or("sub"));
    spec.fill("usernamePrefix", issuer.username_prefix.as_deref());
    spec.fill("groupsClaim", issuer.groups_claim.as_deref());
    spec.fill("groupsPrefix", issuer.groups_prefix.as_deref());
    let claims = issuer.required_claims.as_ref().filter(|claims| !claims.is_empty());
    spec.fill("requiredClaims", claims.map(|claims| json!(claims)));
    spec.fill(
        "supportedSigningAlgs",
        issuer.signing_algs.as_deref().filter(|names| !names.is_empty()),
    );
    spec.fill("jwks.keys", jwks);
    json!({
        "apiVersion": "authentication.gardener.cloud/v1alpha1",
        "kind": "OpenIDConnect",
        "metadata": {"name": format!("kyma-oidc-{index}"), "labels": {label::MANAGED_BY: label::MANAGER}},
        "spec": spec,
    })
}
