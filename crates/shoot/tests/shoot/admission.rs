//! Gardener's own rules, field by field. Each row is a patch and the field that is refused, if any.

use serde_json::{Value, json};

use crate::support::*;

fn world() -> World {
    World::kyma().current()
}

/// Each patch must get the same verdict in a new Shoot and in a running one.
fn assert_verdicts(rows: &[(&str, &str)], patch: impl Fn(&str) -> Value) {
    let (world, live) = (world(), world().running(&current()));
    assert_rows(rows.iter().flat_map(|(row, field)| {
        [world.create(&patch(row)), world.update(&patch(row), &live)]
            .map(|plan| (*row, refused_at(plan).replace("kubernetes.kubelet.", ""), *field))
    }));
}

#[test]
fn kubelet_settings_are_judged_as_gardener_does() {
    let rows = [
        ("cpuManagerPolicy: Static", "cpuManagerPolicy"),
        ("cpuManagerPolicy: static, podPidsLimit: 100, containerLogMaxFiles: 2", ""),
        ("podPidsLimit: 99", "podPidsLimit"),
        ("containerLogMaxFiles: 1", "containerLogMaxFiles"),
        ("containerLogMaxSize: -1", "containerLogMaxSize"),
        ("containerLogMaxSize: '+1Gi', imageMinimumGCAge: '+90s'", ""),
        ("registryBurst: -1, registryPullQPS: 0", "registryBurst"),
        ("evictionMaxPodGracePeriod: -1", "evictionMaxPodGracePeriod"),
        ("evictionHard: {memoryAvailable: lots}", "evictionHard.memoryAvailable"),
        ("evictionSoft: {nodeFSAvailable: 101%}", "evictionSoft.nodeFSAvailable"),
        ("evictionSoft: {imageFSAvailable: 1.5%}", "evictionSoft.imageFSAvailable"),
        ("evictionHard: {memoryAvailable: 200Mi, nodeFSAvailable: 100%}", ""),
        (
            "evictionMinimumReclaim: {memoryAvailable: -1Mi}",
            "evictionMinimumReclaim.memoryAvailable",
        ),
        ("evictionHard: {nodeFSInodesFree: 2.5%}", ""),
        ("evictionHard: {nodeFSInodesFree: lots}", "evictionHard.nodeFSInodesFree"),
        ("imageGCHighThresholdPercent: 101", "imageGCHighThresholdPercent"),
        ("imageGCHighThresholdPercent: 30", ""),
        (
            "imageGCHighThresholdPercent: 60, imageGCLowThresholdPercent: 60",
            "imageGCLowThresholdPercent",
        ),
        ("streamingConnectionIdleTimeout: 29s", "streamingConnectionIdleTimeout"),
        ("streamingConnectionIdleTimeout: 4h", ""),
        ("maxParallelImagePulls: 0", "maxParallelImagePulls"),
        ("maxParallelImagePulls: 5", ""),
        ("maxParallelImagePulls: 5, serializeImagePulls: true", "maxParallelImagePulls"),
        ("memorySwap: {swapBehavior: NoSwap}", "memorySwap"),
        ("memorySwap: {swapBehavior: NoSwap}, failSwapOn: false", "memorySwap"),
        (
            "memorySwap: {swapBehavior: NoSwap}, failSwapOn: false, featureGates: {NodeSwap: true}",
            "",
        ),
        (
            "memorySwap: {swapBehavior: All}, failSwapOn: false, featureGates: {NodeSwap: true}",
            "memorySwap.swapBehavior",
        ),
        ("featureGates: {NoSuchGate: true}", "featureGates"),
        ("featureGates: {APIListChunking: true}", "featureGates"),
        ("featureGates: {AnyVolumeDataSource: false}", "featureGates"),
        ("featureGates: {AllowServiceExternalIPs: true}", "featureGates"),
        ("featureGates: {AnyVolumeDataSource: true}", ""),
        ("kubeReserved: {cpu: 2}", "kubeReserved.cpu"),
        ("kubeReserved: {cpu: 1999m, memory: 8Gi}", "kubeReserved.memory"),
        ("kubeReserved: {pid: -1}", "kubeReserved.pid"),
    ];
    assert_verdicts(&rows, |row| current().pool(&format!("kubernetes: {{kubelet: {{{row}}}}}")));
}

#[test]
fn pool_settings_are_judged_as_gardener_does() {
    let certificate = format!("caBundle: {}", json!(read("tests/fixtures/certificate.pem")));
    let rows = [
        ("annotations: {my note: a}", "annotations"),
        ("annotations: {Example.com/Note: any text}", ""),
        (
            "taints: [{key: node.gardener.cloud/critical-components-not-ready, effect: NoSchedule}]",
            "taints[0].key",
        ),
        ("sysctls: {vm.max_map_count: ''}", "sysctls"),
        ("sysctls: {'vm max': '1'}", "sysctls"),
        ("sysctls: {'net.ipv4.conf.*.rp_filter': '1'}", ""),
        ("caBundle: not a certificate", "caBundle"),
        (
            r#"caBundle: "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n""#,
            "caBundle",
        ),
        (&certificate, ""),
        ("priority: -2", "priority"),
        ("priority: -1", ""),
        ("maxSurge: '+5%'", "maxSurge"),
        ("controlPlane: {}", "controlPlane"),
        ("cri: {name: docker}", "cri.name"),
        ("cri: {name: containerd, containerRuntimes: [{type: gvisor}]}", ""),
        (
            "cri: {name: containerd, containerRuntimes: [{type: kata}]}",
            "cri.containerRuntimes[0].type",
        ),
        (
            "cri: {name: containerd, containerRuntimes: [{type: gvisor}, {type: gvisor}]}",
            "cri.containerRuntimes[1].type",
        ),
        (
            "machineControllerManager: {maxEvictRetries: -1}",
            "machineControllerManager.maxEvictRetries",
        ),
        (
            "machineControllerManager: {inPlaceUpdateTimeout: 1h}",
            "machineControllerManager.inPlaceUpdateTimeout",
        ),
        (
            "machineControllerManager: {disableHealthTimeout: true}",
            "machineControllerManager.disableHealthTimeout",
        ),
        ("machineControllerManager: {disableHealthTimeout: false}", ""),
        (
            "machineControllerManager: {machineHealthTimeout: 1h0}",
            "machineControllerManager.machineHealthTimeout",
        ),
        (
            "clusterAutoscaler: {scaleDownUtilizationThreshold: 50}",
            "clusterAutoscaler.scaleDownUtilizationThreshold",
        ),
        ("clusterAutoscaler: {scaleDownGpuUtilizationThreshold: 1}", ""),
        ("volume: {name: Root}", "volume.name"),
        ("volume: {type: gp3}, machine: {type: i4i.large}", "volume.size"),
        ("dataVolumes: [{name: a, size: 500Gi, type: st1}, {name: b, size: 10Gi, type: gp3}]", ""),
        (
            "machine: {image: {providerConfig: {apiVersion: a.example.com/__internal, kind: B}}}",
            "machine.image.providerConfig",
        ),
        ("machine: {type: c7n.large, image: {name: suse, version: null}}", "machine.image"),
        ("machine: {type: m7g.large, image: {name: suse, version: 15.6.0}}", "machine.image"),
        ("machine: {image: {name: suse, version: null}}", ""),
    ];
    assert_verdicts(&rows, |row| current().pool(row));
}

#[test]
fn the_image_that_gardener_would_pick_is_judged() {
    let gvisor = "cri: {name: containerd, containerRuntimes: [{type: gvisor}]}";
    let image = |version| current().pool(&format!("machine: {{image: {{version: {version}}}}}"));
    let rows = [
        ("a partial version with a v", image("v1443.9"), ""),
        ("a full version with a v", image("v1443.9.0"), "machine.image"),
        (
            "a partial version without a name",
            image("'1443.9'").pool("machine: {image: {name: null}}"),
            "",
        ),
        ("a runtime that it lacks", image("'1443'").pool(gvisor), "cri.containerRuntimes[0].type"),
        ("a runtime of the newest", image("null").pool(gvisor), ""),
        ("a kubelet that it supports", image("1400.0.0"), ""),
        (
            "a kubelet too new for it",
            image("1400.0.0").shoot("kubernetes: {version: '1.34'}"),
            "machine.image",
        ),
        (
            "no updates in place",
            image("1400.0.0").pool("updateStrategy: AutoInPlaceUpdate"),
            "updateStrategy",
        ),
    ];
    let world = World::plain().current();
    assert_rows(
        rows.map(|(row, manifest, field)| (row, refused_at(world.create(&manifest)), field)),
    );

    let live = world.running(&image("1443.9.0"));
    assert_eq!(world.update(&image("v1443.9"), &live).unwrap().changes, []);
}

#[test]
fn a_pool_is_never_ahead_of_its_control_plane() {
    let rows = [
        ("1.33.4", "kubernetes: {version: 1.33.9}", "kubernetes.version"),
        ("1.33.4", "kubernetes: {version: '1.33'}", "kubernetes.version"),
        ("1.33.4", "kubernetes: {version: '1'}", "kubernetes.version"),
        ("'1.33'", "kubernetes: {version: 1.33.9}", ""),
    ];
    assert_rows(rows.map(|(cluster, pool, field)| {
        let manifest = current().shoot(&format!("kubernetes: {{version: {cluster}}}")).pool(pool);
        (pool, refused_at(world().create(&manifest)), field)
    }));
}

#[test]
fn a_pool_that_updates_in_place_keeps_its_machines() {
    let base = || {
        current().pool("updateStrategy: AutoInPlaceUpdate, maxSurge: null, maxUnavailable: null")
    };
    let rows = [
        ("machine: {type: m6i.xlarge}", "machine.type"),
        ("volume: {size: 80Gi}", "volume"),
        ("dataVolumes: [{name: a, size: 50Gi}]", "dataVolumes"),
        ("updateStrategy: ManualInPlaceUpdate", ""),
        ("updateStrategy: ManualInPlaceUpdate, maxSurge: 1", "maxSurge"),
        ("machineControllerManager: {inPlaceUpdateTimeout: 1h}", ""),
    ];
    let live = world().running(&base());
    assert_rows(
        rows.map(|(row, field)| (row, refused_at(world().update(&base().pool(row), &live)), field)),
    );
    assert_eq!(refused_at(world().create(&base().pool("maxUnavailable: 0"))), "maxSurge");

    let old = world().running(&base().pool("machine: {image: {version: 1443.9.0}}"));
    assert_eq!(refused_at(world().update(&base(), &old)), "machine.image");
}

#[test]
fn a_small_pool_needs_the_one_that_covers_its_zones() {
    let small = || current().pool("minimum: 1, maximum: 1");
    let live = world().running(&small().more_pools(&["name: b, maximum: 3"]));
    let plan = world().update(
        &small().more_pools(&["name: b, maximum: 3, systemComponents: {allow: false}"]),
        &live,
    );
    assert_eq!(refused_at(plan), "maximum");
}

#[test]
fn cluster_settings_are_judged_as_gardener_does() {
    let rows = [
        ("platformRegion: cf-eu11", ""),
        (
            "platformRegion: cf-eu11, region: eu-west-2, provider: {additionalWorkers: []}",
            "platformRegion",
        ),
        ("networking: {type: Calico}", "networking.type"),
        ("networking: {type: 'my cni'}", "networking.type"),
        ("networking: {type: antrea}", ""),
    ];
    assert_rows(rows.map(|(row, field)| {
        let zones = if row.contains("west") { "zones: [eu-west-2a]" } else { "" };
        (row, refused_at(world().create(&current().shoot(row).pool(zones))), field)
    }));
}

#[test]
fn a_running_cluster_cannot_ask_for_another_seed() {
    let seed = |region| {
        let seed = json!([{"metadata": {"name": "aws-eu1"}, "spec": {"provider": {"type": "aws", "region": region}}}]);
        World { seeds: serde_json::from_value(seed).unwrap(), ..world() }
    };
    let rows = [
        ("eu-west-2", "enforceSeedLocation: true", "enforceSeedLocation"),
        ("eu-central-1", "enforceSeedLocation: true", ""),
        ("eu-central-1", "platformRegion: cf-eu11", "platformRegion"),
    ];
    let live = world().running(&current());
    assert_rows(rows.map(|(region, row, field)| {
        (row, refused_at(seed(region).update(&current().shoot(row), &live)), field)
    }));
}

#[test]
fn what_a_later_step_would_refuse_is_refused_before_the_create() {
    let issuer = "issuerURL: 'https://id.example.com', clientID: a";
    let additional = |patch| {
        current().shoot(&format!(
            "kubernetes: {{kubeAPIServer: {{additionalOidcConfig: [{{{issuer}, {patch}}}]}}}}"
        ))
    };
    let rows = [
        (
            "a platform region that is no label",
            current().shoot("platformRegion: EU (Frankfurt)"),
            "platformRegion",
        ),
        ("a region that is no label", current().shoot("region: EU Central"), "region"),
        (
            "an account that is no label",
            current().with("/metadata/labels", "kyma-project.io/global-account-id: A Team"),
            "metadata.labels",
        ),
        (
            "an unknown algorithm",
            additional("signingAlgs: [HS256]"),
            "kubernetes.kubeAPIServer.additionalOidcConfig[0].signingAlgs[0]",
        ),
        (
            "a reserved prefix",
            additional("groupsPrefix: 'system:'"),
            "kubernetes.kubeAPIServer.additionalOidcConfig[0].groupsPrefix",
        ),
        (
            "keys that are no JSON",
            additional("jwks: a2V5"),
            "kubernetes.kubeAPIServer.additionalOidcConfig[0].jwks",
        ),
        (
            "an ACL that no step applies",
            sample("gcp").shoot("kubernetes: {kubeAPIServer: {acl: {allowedCIDRs: [office]}}}"),
            "",
        ),
    ];
    let world = world().without_profiles();
    assert_rows(
        rows.map(|(row, manifest, field)| (row, refused_at(world.create(&manifest)), field)),
    );
}
