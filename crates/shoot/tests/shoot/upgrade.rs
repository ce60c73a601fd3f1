//! What a Kubernetes version no longer takes.

use serde_json::{Value, json};

use crate::support::*;

fn at(version: &str) -> Value {
    current().shoot(&format!("kubernetes: {{version: '{version}'}}"))
}

#[test]
fn the_write_that_reaches_1_35_drops_the_fields_that_it_forbids() {
    let world = World::kyma().current();
    let clean = world.running(&at("1.34.6"));
    let old = clean
        .clone()
        .with("/spec", "addons: {nginxIngress: {enabled: true}}")
        .with("/spec/dns/providers/0", "secretName: example-dns-credentials")
        .with("/spec/kubernetes", "kubeScheduler: {kubeMaxPDVols: '9'}, kubeAPIServer: {enableAnonymousAuthentication: true, watchCacheSizes: {default: 5}}");
    assert_eq!(world.update(&at("1.34"), &old).unwrap().changes, []);

    let expected = world.update(&at("1.35"), &clean).unwrap().shoot;
    let plan = world.update(&at("1.35"), &old).unwrap();
    assert_eq!(plan.shoot, expected);
    assert!(plan.warnings.iter().any(|warning| warning.contains("spec.addons")));

    let older = old.with("/spec/dns/providers/0", "credentialsRef: null");
    assert_eq!(world.update(&at("1.35"), &older).unwrap().shoot, expected);
}

#[test]
fn an_upgrade_drops_the_feature_gates_that_the_new_version_refuses() {
    let gates = "featureGates: {APIListChunking: true, AnyVolumeDataSource: false, APIServerIdentity: true}";
    let world = World::configured(&format!("kubernetes: {{kubeApiServer: {{{gates}}}}}")).current();
    let live =
        world.running(&at("1.32.11")).with("/spec/kubernetes", &format!("kubeProxy: {{{gates}}}"));
    assert_eq!(world.update(&at("1.32"), &live).unwrap().changes, []);

    let shoot = world.update(&at("1.33"), &live).unwrap().shoot;
    for component in ["kubeAPIServer", "kubeProxy"] {
        let left = &shoot["spec"]["kubernetes"][component]["featureGates"];
        assert_eq!(*left, json!({"APIServerIdentity": true}), "{component}");
    }
}

#[test]
fn a_gate_of_the_runtime_is_judged_again_by_an_upgrade() {
    let (world, gate) =
        (World::kyma().current(), "kubernetes: {kubelet: {featureGates: {APIListChunking: true}}}");
    let live = world.running(&at("1.32.11").pool(gate));
    assert_eq!(
        refused_at(world.update(&at("1.33").pool(gate), &live)),
        "kubernetes.kubelet.featureGates"
    );
}

#[test]
fn an_unknown_gate_in_the_configuration_is_the_platforms_fault_alone() {
    let world = World::configured("kubernetes: {kubelet: {featureGates: {NoSuchGate: true}}}");
    let manifest = current().pool("kubernetes: {version: '1.32'}");
    assert_eq!(refused_at(world.clone().current().create(&manifest)), "Platform");
    assert_eq!(
        refused_at(world.without_profiles().create(&at("1.99"))),
        "",
        "a later version may have it"
    );
}

#[test]
fn a_major_version_alone_gets_the_binding_of_the_version_that_it_stands_for() {
    let spec = World::plain().current().spec(&at("1"));
    assert_eq!(spec["credentialsBindingName"], "aws-account");
    assert_eq!(
        refused_at(World::plain().without_profiles().create(&at("1"))),
        "kubernetes.version"
    );
}
