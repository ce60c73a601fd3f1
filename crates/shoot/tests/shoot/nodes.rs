//! Which updates replace nodes, and how a pool's own kubelet settings come and go.

use serde_json::{Value, json};

use crate::support::*;

fn kubelet(settings: &str) -> Value {
    current().pool(&format!("kubernetes: {{kubelet: {{{settings}}}}}"))
}

fn kubelet_after(manifest: &Value, live: &Value) -> Value {
    let plan = World::kyma().current().update(manifest, live).unwrap();
    plan.shoot["spec"]["provider"]["workers"][0]["kubernetes"]["kubelet"].clone()
}

#[test]
fn nodes_are_replaced_when_the_settings_that_gardener_hashes_change() {
    let inherited = "kubeReserved: {cpu: 80m, memory: 1024Mi, pid: 20000}";
    let pool = |patch| current().pool(patch);
    let volume = "dataVolumes: [{name: a, size: 50Gi, type: gp3}]";
    let in_place = || pool("updateStrategy: AutoInPlaceUpdate");
    let on = |provider, patch| sample(provider).pool(patch);
    let rows = [
        ("a first kubelet setting", current(), kubelet("maxPods: 200"), "true"),
        (
            "with the cluster's reservation",
            current(),
            kubelet(&format!("maxPods: 200, {inherited}")),
            "false",
        ),
        (
            "a second one",
            kubelet("maxPods: 200"),
            kubelet("maxPods: 100, registryBurst: 5"),
            "false",
        ),
        ("the last one goes", kubelet("maxPods: 200"), current(), "true"),
        (
            "an eviction level",
            kubelet("maxPods: 200"),
            kubelet("maxPods: 200, evictionHard: {memoryAvailable: 5%}"),
            "true",
        ),
        ("systemReserved", current(), kubelet("systemReserved: {memory: 1Gi}"), "false"),
        (
            "gVisor",
            current(),
            pool("cri: {name: containerd, containerRuntimes: [{type: gvisor}]}"),
            "false",
        ),
        (
            "the kubelet's volume",
            pool(volume),
            pool(volume).pool("kubeletDataVolumeName: a"),
            "false",
        ),
        ("the root volume's name", current(), pool("volume: {name: root}"), "false"),
        ("its encryption", current(), pool("volume: {encrypted: true}"), "true"),
        ("a data volume", current(), pool(volume), "true"),
        (
            "the image's settings",
            current(),
            pool("machine: {image: {providerConfig: {a: b}}}"),
            "false",
        ),
        (
            "a minor version in place",
            in_place(),
            in_place().shoot("kubernetes: {version: '1.34'}"),
            "false",
        ),
        ("a provider config on GCP", sample("gcp"), on("gcp", "providerConfig: {a: b}"), "true"),
        (
            "a provider config on Alicloud",
            sample("alicloud"),
            on("alicloud", "providerConfig: {a: b}"),
            "false",
        ),
        (
            "an OpenStack server group",
            sample("openstack"),
            on("openstack", "providerConfig: {serverGroup: {policy: affinity}}"),
            "true",
        ),
        (
            "an OpenStack machine label",
            sample("openstack"),
            on("openstack", "providerConfig: {machineLabels: [{name: a, value: b}]}"),
            "false",
        ),
    ];
    let world = World::kyma().without_profiles();
    assert_rows(rows.map(|(row, before, after, expected)| {
        let live = world.running(&before);
        let replaces = world.update(&after, &live).unwrap().replaces_nodes();
        let consent = world.run(&after, |runtime, identity, cx| {
            trellis_shoot::adoption_differences(runtime, identity, &live, cx)
        });
        assert_eq!(replaces, !consent.is_empty(), "{row}");
        (row, replaces.to_string(), expected)
    }));
}

#[test]
fn a_first_kubelet_setting_says_how_to_keep_the_nodes() {
    let world = World::kyma().current();
    let plan = world.update(&kubelet("maxPods: 200"), &world.running(&current())).unwrap();
    let advice = r#"kubeReserved to {"cpu":"80m","memory":"1Gi","pid":"20k"}"#;
    assert!(plan.warnings.iter().any(|warning| warning.contains(advice)), "{:?}", plan.warnings);
}

#[test]
fn kubelet_settings_can_be_taken_out_again() {
    let swap = "failSwapOn: false, featureGates: {NodeSwap: true}";
    let rows = [
        ("maxPods: 200", "", "null"),
        (swap, "", "null"),
        (swap, "maxPods: 200", r#"{"maxPods":200}"#),
        (swap, "failSwapOn: false", r#"{"failSwapOn":false}"#),
        (
            "serializeImagePulls: true",
            "maxParallelImagePulls: 5",
            r#"{"failSwapOn":true,"maxParallelImagePulls":5}"#,
        ),
        (
            "imageGCLowThresholdPercent: 70",
            "imageGCHighThresholdPercent: 60",
            r#"{"failSwapOn":true,"imageGCHighThresholdPercent":60}"#,
        ),
    ];
    assert_rows(rows.map(|(before, after, expected)| {
        let live = World::kyma().current().running(&kubelet(before));
        (before, kubelet_after(&kubelet(after), &live).to_string(), expected)
    }));
}

/// The last release left such blocks behind, and removing one would replace the nodes.
#[test]
fn a_leftover_kubelet_block_replaces_no_node() {
    let world = World::kyma().current();
    for leftover in ["failSwapOn: true", "failSwapOn: false", "imageGCHighThresholdPercent: 70"] {
        let plan = world.update(&current(), &world.running(&kubelet(leftover))).unwrap();
        assert!(!plan.replaces_nodes(), "{leftover}");
    }
}

#[test]
fn system_reserved_is_not_sent_and_the_user_is_told() {
    let (world, manifest) =
        (World::kyma().current(), kubelet("maxPods: 99, systemReserved: {memory: 1Gi}"));
    let plan = world.update(&manifest, &world.running(&manifest)).unwrap();
    assert_eq!(plan.changes, []);
    assert!(plan.warnings.iter().any(|warning| warning.contains("kubelet.systemReserved")));

    // An older Gardener still has the field.
    let live = world
        .running(&manifest)
        .live_pool("kubernetes: {kubelet: {systemReserved: {memory: 1Gi}}}");
    assert_eq!(kubelet_after(&manifest, &live)["systemReserved"], json!({"memory": "1Gi"}));
}
