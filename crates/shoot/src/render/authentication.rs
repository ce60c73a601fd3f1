//! The issuer that the API server trusts, as a structured authentication config.

use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};
use trellis_api::spec::OidcConfig;

use crate::extension::{OIDC_SERVICE, is_enabled};
use crate::findings::Findings;
use crate::input::RenderInput;
use crate::json::{Json, is_void, stated, to_yaml};
use crate::paths::API_SERVER_FIELD;

const REFERENCE: &str = "spec.kubernetes.kubeAPIServer.structuredAuthentication.configMapName";
const LEGACY: &str = "spec.kubernetes.kubeAPIServer.oidcConfig";

/// The ConfigMap in the Gardener project that holds a Shoot's issuer.
pub fn authentication_config_map_name(shoot: &str) -> String {
    format!("structured-auth-config-{shoot}")
}

/// Whether two such ConfigMaps say the same. KIM quotes and indents its YAML in another way.
pub fn same_authentication(one: &ConfigMap, other: &ConfigMap) -> bool {
    let meaning = |config_map: &ConfigMap| -> Vec<(String, Value)> {
        let read = |text: &str| serde_saphyr::from_str(text).unwrap_or_else(|_| text.into());
        config_map.data.iter().flatten().map(|(key, text)| (key.clone(), read(text))).collect()
    };
    one.data == other.data || meaning(one) == meaning(other)
}

/// Whether an issuer says enough to be used.
pub(crate) fn is_complete(issuer: &OidcConfig) -> bool {
    stated(&issuer.issuer_url).is_some() && stated(&issuer.client_id).is_some()
}

/// To `--oidc-username-prefix`, this meant no prefix. Structured authentication takes it literally.
const DASH: &str = "-";
const PREFIX: &str = "/jwt/0/claimMappings/username/prefix";
const FILE: &str = "config.yaml";

/// Writes a dash as no prefix, unless the cluster's users already go by names with a dash.
pub(crate) fn resolve_dash_prefix(mut wanted: ConfigMap, live: Option<&ConfigMap>) -> ConfigMap {
    let with_dash = |config_map: &ConfigMap| {
        let config: Value = serde_saphyr::from_str(config_map.data.as_ref()?.get(FILE)?).ok()?;
        (config.pointer(PREFIX)? == DASH).then_some(config)
    };
    if let Some(mut config) = with_dash(&wanted).filter(|_| live.and_then(with_dash).is_none()) {
        clear_prefix(&mut config);
        wanted.data.get_or_insert_default().insert(FILE.to_owned(), to_yaml(&config));
    }
    wanted
}

fn clear_prefix(config: &mut Value) {
    config["jwt"][0].set("claimMappings.username.prefix", "");
}

pub(super) fn write(
    input: &RenderInput,
    shoot: &mut Value,
    findings: &mut Findings,
) -> Option<ConfigMap> {
    let name = authentication_config_map_name(&input.identity.shoot);
    let own = input.api_server().and_then(|server| server.oidc_config.as_deref());
    warn_of_gaps(input, own, findings);

    // A default never displaces logins that someone else has set up.
    let live = input.live.text(REFERENCE);
    let foreign = live.is_some_and(|live| live != name) || !is_void(input.live.at(LEGACY));
    let default =
        input.config.operator_issuer.as_ref().filter(|_| !foreign && input.enforces_config);
    let Some(issuer) = own.filter(|own| is_complete(own)).or(default) else {
        // The user has withdrawn the issuer, unless it is the default of a Kyma configuration
        // that this operator was not given.
        if live == Some(&name) && !is_enabled(input.live, OIDC_SERVICE) {
            shoot.unset(REFERENCE);
        }
        return None;
    };
    shoot.set(REFERENCE, &*name);
    shoot.unset(LEGACY);
    let mut config = configuration(issuer);
    if issuer.username_prefix.as_deref() == Some(DASH) {
        match live == Some(&name) {
            true => findings.warn(
                format!("{API_SERVER_FIELD}.oidcConfig.usernamePrefix"),
                r#"If KIM or an earlier Trellis created the cluster, alice logs in as "-alice". Write "" for no prefix."#,
            ),
            false => clear_prefix(&mut config),
        }
    }
    Some(ConfigMap {
        metadata: ObjectMeta {
            name: Some(name),
            namespace: Some(input.namespace()),
            ..ObjectMeta::default()
        },
        data: Some([(FILE.to_owned(), to_yaml(&config))].into()),
        ..ConfigMap::default()
    })
}

fn configuration(issuer: &OidcConfig) -> Value {
    let text = |value: &Option<String>| value.clone().unwrap_or_default();
    let mut username = json!({"claim": text(&issuer.username_claim)});
    username.fill("prefix", issuer.username_prefix.as_deref());
    json!({
        "apiVersion": "apiserver.config.k8s.io/v1beta1",
        "kind": "AuthenticationConfiguration",
        "jwt": [{
            "issuer": {"url": issuer.issuer_url, "audiences": [issuer.client_id]},
            "claimMappings": {
                "username": username,
                "groups": {"claim": text(&issuer.groups_claim), "prefix": text(&issuer.groups_prefix)},
            },
        }],
    })
}

/// The issuer that this ConfigMap was written for, if it holds no more than that.
pub(crate) fn issuer_of(config_map: &ConfigMap) -> Option<OidcConfig> {
    let config: Value = serde_saphyr::from_str(config_map.data.as_ref()?.get(FILE)?).ok()?;
    let jwt = &config["jwt"][0];
    let issuer = json!({
        "issuerURL": jwt.at("issuer.url"),
        "clientID": jwt.at("issuer.audiences")[0],
        "usernameClaim": jwt.text("claimMappings.username.claim")?,
        "usernamePrefix": jwt.at("claimMappings.username.prefix").as_str()?,
        "groupsClaim": jwt.text("claimMappings.groups.claim"),
        "groupsPrefix": jwt.text("claimMappings.groups.prefix"),
    });
    serde_json::from_value(issuer).ok().filter(|issuer| configuration(issuer) == config)
}

fn warn_of_gaps(input: &RenderInput, own: Option<&OidcConfig>, findings: &mut Findings) {
    if own.is_some_and(|own| {
        !is_complete(own) && stated(&own.issuer_url).or(stated(&own.client_id)).is_some()
    }) {
        let sentence = "It is not used without both issuerURL and clientID.";
        findings.warn(format!("{API_SERVER_FIELD}.oidcConfig"), sentence);
    }

    let additional = input.api_server().and_then(|server| server.additional_oidc_config.as_deref());
    let additional = additional.unwrap_or_default();
    let served = is_enabled(input.live, OIDC_SERVICE) || (input.creating && input.config.kyma);
    if let Some(index) = additional.iter().position(|issuer| !is_complete(&issuer.oidc)) {
        let sentence = "It lacks issuerURL or clientID, so the whole list is not used.";
        findings.warn(format!("{API_SERVER_FIELD}.additionalOidcConfig[{index}]"), sentence);
    } else if !additional.is_empty() && !served {
        let sentence =
            format!("It is not used, because the Shoot lacks the extension {OIDC_SERVICE}.");
        findings.warn(format!("{API_SERVER_FIELD}.additionalOidcConfig"), sentence);
    }
}
