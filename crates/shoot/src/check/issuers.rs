//! The OIDC issuers. Gardener's webhook judges the main one, and the cluster the additional ones.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value};
use trellis_api::Diagnosis;
use trellis_api::spec::OidcConfig;

use crate::findings::{Findings, invalid, not_among};
use crate::input::RenderInput;
use crate::json::stated;
use crate::paths::API_SERVER_FIELD;
use crate::render::is_complete;

const ALGORITHMS: [&str; 9] =
    ["RS256", "RS384", "RS512", "ES256", "ES384", "ES512", "PS256", "PS384", "PS512"];

pub(super) fn check(input: &RenderInput, findings: &mut Findings) {
    let Some(server) = input.api_server() else { return };
    let mut refuse = |path: String, fault: Option<Diagnosis>| {
        let field = format!("{API_SERVER_FIELD}.{path}");
        fault.into_iter().for_each(|fault| findings.refuse(fault.at(&field)));
    };
    if let Some(issuer) = server.oidc_config.as_deref().filter(|issuer| is_complete(issuer)) {
        refuse("oidcConfig.issuerURL".into(), url(issuer));
        for (key, value, remedy) in [
            ("usernameClaim", stated(&issuer.username_claim), r#"Name a claim, such as "sub"."#),
            ("usernamePrefix", issuer.username_prefix.as_deref(), r#"Write "" for no prefix."#),
        ] {
            let fault = invalid("issuer-incomplete", format!("The API server needs a {key}."));
            refuse(format!("oidcConfig.{key}"), value.is_none().then(|| fault.with_remedy(remedy)));
        }
    }

    // The additional issuers of a running cluster are not in its Shoot, so their past is unknown.
    let additional = server.additional_oidc_config.iter().flatten().filter(|_| input.creating);
    for (index, entry) in additional.enumerate().filter(|(_, entry)| is_complete(&entry.oidc)) {
        let (path, issuer) = (format!("additionalOidcConfig[{index}]"), &entry.oidc);
        refuse(format!("{path}.jwks"), stated(&entry.jwks).and_then(key_set));
        refuse(format!("{path}.usernamePrefix"), reserved_prefix(&issuer.username_prefix));
        refuse(format!("{path}.groupsPrefix"), reserved_prefix(&issuer.groups_prefix));
        refuse(format!("{path}.issuerURL"), url(issuer));
        for (index, name) in issuer.signing_algs.iter().flatten().enumerate() {
            let fault = not_among("signing-algorithm-unknown", "algorithm", name, &ALGORITHMS);
            refuse(format!("{path}.signingAlgs[{index}]"), fault);
        }
    }
}

fn key_set(encoded: &str) -> Option<Diagnosis> {
    let json = BASE64_STANDARD.decode(encoded.replace(['\r', '\n'], "")).unwrap_or_default();
    serde_json::from_slice::<Map<String, Value>>(&json).is_err().then(|| {
        invalid("issuer-keys-syntax", "This is not a JSON Web Key Set in base64.")
            .with_remedy("Encode the issuer's JWKS document in base64, or leave it out.")
    })
}

fn reserved_prefix(prefix: &Option<String>) -> Option<Diagnosis> {
    stated(prefix)?.starts_with("system:").then(|| {
        invalid("issuer-prefix-reserved", r#"Names that start with "system:" are Kubernetes' own."#)
            .with_remedy("Use another prefix.")
    })
}

/// The URL is not quoted, since it could carry a password.
fn url(issuer: &OidcConfig) -> Option<Diagnosis> {
    let url = stated(&issuer.issuer_url)?.to_ascii_lowercase();
    let Some(rest) = url.strip_prefix("https://") else {
        let fault = invalid("issuer-not-https", "The issuer's URL does not use https.");
        return Some(fault.with_remedy(r#"Start it with "https://"."#));
    };
    let host = rest.split('/').next().unwrap_or_default();
    (host.is_empty() || host.contains(['@', ' ']) || rest.contains(['?', '#'])).then(|| {
        invalid("issuer-url-syntax", "The issuer's URL is not just a host and a path.")
            .with_remedy("Leave out any user, password, query and fragment.")
    })
}
