//! What is put into the cluster.

use serde_json::json;

use crate::support::*;

#[test]
fn the_provisioning_info_describes_the_cluster() {
    let seeds =
        json!([{"metadata": {"name": "aws-eu1"}, "spec": {"provider": {"region": "eu-west-1"}}}]);
    let world = World { seeds: serde_json::from_value(seeds).unwrap(), ..World::kyma() };
    let manifest = (aws().more_pools(&["name: null, zones: [eu-central-1a]"]))
        .shoot("kubernetes: {kubeAPIServer: {acl: {allowedCIDRs: [203.0.113.0/24]}}}");
    let info = world.setup(&manifest, &fixture("kim-shoot.yaml")).provisioning_info;
    let metadata = "{name: kyma-provisioning-info, namespace: kyma-system, \
                    labels: {reconciler.kyma-project.io/managed-by: infrastructure-manager}}";
    assert_eq!(json!(info.metadata), yaml(metadata));
    insta::assert_snapshot!(info.data.unwrap()["details"]);
}

#[test]
fn absent_and_empty_lists_of_issuers_differ() {
    let own = "{issuerURL: 'https://a.example.com', clientID: a, signingAlgs: [ES256], jwks: e30=, caBundle: unused}";
    let shared = "{issuerURL: 'https://login.example.com', clientID: example-shared-client, groupsClaim: groups, \
                  usernameClaim: sub, usernamePrefix: '-', supportedSigningAlgs: [RS256]}";
    let written = "{issuerURL: 'https://a.example.com', clientID: a, usernameClaim: sub, supportedSigningAlgs: [ES256], jwks: {keys: e30=}}";
    let cases = [
        ("absent", "null".to_owned(), vec![shared]),
        ("empty", "[]".to_owned(), vec![]),
        ("two issuers", format!("[{own}, {own}]"), vec![written, written]),
        ("one is incomplete", format!("[{own}, {{clientID: b}}]"), vec![shared]),
    ];
    for (situation, list, expected) in cases {
        let manifest = aws()
            .shoot(&format!("kubernetes: {{kubeAPIServer: {{additionalOidcConfig: {list}}}}}"));
        let objects = World::kyma().setup(&manifest, &fixture("kim-shoot.yaml")).oidc.unwrap();
        let found: Vec<_> = objects
            .iter()
            .map(|object| json!([object["metadata"]["name"], object["spec"]]))
            .collect();
        let expected = expected
            .iter()
            .enumerate()
            .map(|(index, spec)| json!([format!("kyma-oidc-{index}"), yaml(spec)]));
        assert_eq!(found, expected.collect::<Vec<_>>(), "{situation}");
    }
}

#[test]
fn a_plain_cluster_gets_its_administrators_once_and_no_issuers() {
    let manifest = aws().with("/spec/security", "administrators: [b, a, '', b]");
    let setup = World::plain().setup(&manifest, &World::plain().running(&manifest));
    assert_eq!(setup.oidc, None);
    assert_eq!(Vec::from_iter(setup.administrators), ["a", "b"]);
}
