//! The issuers that a cluster trusts.

use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::Value;

use crate::support::*;

fn issuer(patch: &str) -> Value {
    aws().with("/spec/shoot/kubernetes/kubeAPIServer/oidcConfig", patch)
}

fn prefix(config_map: Option<ConfigMap>) -> String {
    let config = yaml(&config_map.unwrap().data.unwrap()["config.yaml"]);
    config["jwt"][0]["claimMappings"]["username"]["prefix"].as_str().unwrap().to_owned()
}

#[test]
fn an_issuer_that_the_api_server_cannot_use_is_refused() {
    let rows = [
        ("usernameClaim: null", "usernameClaim"),
        ("usernamePrefix: null", "usernamePrefix"),
        ("usernamePrefix: ''", ""),
        ("issuerURL: 'https://id.example.com?tenant=a'", "issuerURL"),
        ("issuerURL: 'https://id.example.com#a'", "issuerURL"),
        ("issuerURL: 'https://me:secret@id.example.com'", "issuerURL"),
        ("issuerURL: 'https://'", "issuerURL"),
        ("issuerURL: 'https://id.example.com:8443/a@b/'", ""),
    ];
    assert_rows(rows.map(|(row, field)| {
        let place = refused_at(World::kyma().create(&issuer(row)));
        (row, place.replace("kubernetes.kubeAPIServer.oidcConfig.", ""), field)
    }));
}

#[test]
fn a_dash_means_no_prefix_in_a_new_cluster() {
    assert_eq!(prefix(World::kyma().create(&aws()).unwrap().authentication), "");
}

#[test]
fn a_running_cluster_keeps_what_its_dash_has_meant() {
    let world = World::kyma();
    let stored = |text: &str| {
        let manifest = issuer(&format!("usernamePrefix: 'x{text}x'"));
        let mut config_map = world.create(&manifest).unwrap().authentication.unwrap();
        for config in config_map.data.iter_mut().flat_map(|data| data.values_mut()) {
            *config = config.replace(&format!("x{text}x"), &format!("'{text}'"));
        }
        config_map
    };
    let rows = [("-", "-", "-"), ("-", "", ""), ("-", "old", ""), ("", "-", "")];
    assert_rows(rows.map(|(wanted, live, expected)| {
        let manifest = issuer(&format!("clientID: other, usernamePrefix: '{wanted}'"));
        let plan = world.update(&manifest, &fixture("kim-shoot.yaml")).unwrap();
        (live, prefix(plan.authentication_over(Some(&stored(live)))), expected)
    }));
}

#[test]
fn an_additional_issuer_always_has_a_username_claim() {
    let manifest = aws().shoot("kubernetes: {kubeAPIServer: {additionalOidcConfig: [{issuerURL: 'https://id.example.com', clientID: a}]}}");
    let setup = World::kyma().setup(&manifest, &fixture("kim-shoot.yaml"));
    assert_eq!(setup.oidc.unwrap()[0]["spec"]["usernameClaim"], "sub");
}
