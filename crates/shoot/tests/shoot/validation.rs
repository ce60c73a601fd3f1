//! The faults of a new Runtime.

use serde_json::{Value, json};
use trellis_api::Cause::*;
use trellis_api::{Owner, Retry};

use crate::support::*;

fn faults(world: &World, manifest: &Value) -> Vec<String> {
    outcome(world.create(manifest))
}

/// Each row is a request that a real Gardener refused. Its empty pool name and its absent network
/// type are no faults here, because defaults fill them.
#[test]
fn what_gardener_refused_is_found_before_it_is_asked() {
    let pool = |patch| aws().pool(patch);
    let cases = [
        (
            "worker-name-too-long",
            pool("name: a-very-long-worker-name"),
            InvalidSpec,
            "provider.workers[0].name",
            1,
        ),
        (
            "worker-name-twice",
            aws().more_pools(&[""]),
            InvalidSpec,
            "provider.additionalWorkers[0].name",
            1,
        ),
        (
            "volume-size-no-unit",
            fixture("runtimes/volume-without-unit.yaml"),
            InvalidSpec,
            "provider.workers[0].volume.size",
            1,
        ),
        (
            "volume-size-gb",
            pool("volume: {size: 50GB}"),
            InvalidSpec,
            "provider.workers[0].volume.size",
            1,
        ),
        (
            "volume-type-unknown",
            pool("volume: {type: gp9}"),
            InvalidSpec,
            "provider.workers[0].volume.type",
            1,
        ),
        (
            "image-version-unknown",
            pool("machine: {image: {version: 9999.0.0}}"),
            UnsupportedVersion,
            "provider.workers[0].machine.image",
            1,
        ),
        (
            "machine-type-unknown",
            pool("machine: {type: m6i.lrage}"),
            MachineTypeUnavailable,
            "provider.workers[0].machine.type",
            1,
        ),
        (
            "machine-type-not-in-zone",
            pool("machine: {type: g6.xlarge}"),
            MachineTypeUnavailable,
            "provider.workers[0].machine.type",
            1,
        ),
        (
            "minimum-above-maximum",
            pool("minimum: 30"),
            InvalidSpec,
            "provider.workers[0].maximum",
            1,
        ),
        (
            "zone-of-other-region",
            pool("zones: [eu-west-2a]"),
            InvalidSpec,
            "provider.workers[0].zones[0]",
            1,
        ),
        ("region-unknown", aws().shoot("region: eu-centrall-1"), InvalidSpec, "region", 1),
        (
            "cidr-overlap",
            aws().shoot("networking: {services: 10.96.0.0/16}"),
            NetworkConflict,
            "networking.services",
            1,
        ),
        (
            "cidr-malformed",
            aws().shoot("networking: {pods: 10.96.0.0}"),
            InvalidSpec,
            "networking.pods",
            1,
        ),
        (
            "kubernetes-version-unknown",
            aws().shoot("kubernetes: {version: '1.99'}"),
            UnsupportedVersion,
            "kubernetes.version",
            1,
        ),
        (
            "kubernetes-version-expired",
            aws().shoot("kubernetes: {version: 1.27.9}"),
            UnsupportedVersion,
            "kubernetes.version",
            1,
        ),
        ("purpose-unknown", aws().shoot("purpose: prod"), InvalidSpec, "purpose", 1),
        ("name-too-long", aws().shoot("name: a-name-that-is-far-too-long"), InvalidSpec, "name", 1),
        (
            "three-faults-at-once",
            pool("machine: {type: m6i.lrage}, volume: {type: gp9}, zones: [eu-central-1z]"),
            MachineTypeUnavailable,
            "provider.workers[0].machine.type",
            3,
        ),
    ];
    let mut wording = Vec::new();
    for (situation, manifest, cause, field, count) in cases {
        let found = World::kyma().create(&manifest).expect_err(situation);
        let first = &found[0];
        assert_eq!(
            (first.cause, first.owner, first.retry),
            (cause, Owner::User, Retry::NeedsAction),
            "{situation}"
        );
        assert_eq!(
            (&first.field, found.len()),
            (&Some(format!("spec.shoot.{field}")), count),
            "{situation}"
        );
        wording.push((situation, outcome(Err(found))));
    }
    insta::assert_snapshot!(report(wording));
}

#[test]
fn every_fault_names_its_place_and_its_fix() {
    let pool = |patch| aws().pool(patch);
    let shoot = |patch| aws().shoot(patch);
    let cases = [
        ("no spec", aws().with("", "spec: null")),
        ("only a name", aws().with("", "spec: null").with("", "spec: {shoot: {name: a}}")),
        ("a provider in capitals", shoot("provider: {type: AWS}")),
        (
            "a Runtime's name that is no Shoot's",
            sample("minimal").with("/metadata", "name: my.first--cluster"),
        ),
        (
            "an id that is no name",
            aws().with("/metadata/labels", "kyma-project.io/runtime-id: Team_A"),
        ),
        ("a version with a v", shoot("kubernetes: {version: v1.30}")),
        ("a preview by its minor version", shoot("kubernetes: {version: '1.31'}")),
        (
            "an unknown failure tolerance",
            shoot("controlPlane: {highAvailability: {failureTolerance: {type: zones}}}"),
        ),
        (
            "an issuer without TLS",
            shoot(
                "kubernetes: {kubeAPIServer: {oidcConfig: {issuerURL: 'http://id.example.com'}}}",
            ),
        ),
        (
            "an address for a range",
            shoot("kubernetes: {kubeAPIServer: {acl: {allowedCIDRs: [203.0.113.7, office]}}}"),
        ),
        ("host bits", shoot("networking: {nodes: 10.250.1.0/22}")),
        ("a reserved range", shoot("networking: {pods: 242.0.0.0/13}")),
        (
            "a range that overlaps a default",
            sample("minimal").shoot("networking: {nodes: 10.100.0.0/16}"),
        ),
        ("a nodes' range too small to cut", shoot("networking: {nodes: 10.250.0.0/25}")),
        (
            "no room for a pod in each pool",
            shoot("networking: {pods: 10.96.0.0/32}")
                .pool("kubernetes: {kubelet: {maxPods: 9}}")
                .more_pools(&["name: b"]),
        ),
        ("a pool name in capitals", pool("name: GPU_Pool")),
        ("no machine type and no zone", pool("machine: {type: ''}, zones: []")),
        ("a zone twice", pool("zones: [eu-central-1a, eu-central-1a]")),
        ("a machine type that is withdrawn", pool("machine: {type: m4.large}")),
        ("the wrong architecture", pool("machine: {architecture: arm64}")),
        ("an image that does not run on the machine", pool("machine: {type: m7g.large}")),
        ("a misspelt image", pool("machine: {image: {name: gardenlinx}}")),
        ("an expired image", pool("machine: {image: {version: 1312.3.0}}")),
        ("a pool ahead of the control plane", pool("kubernetes: {version: '1.30'}")),
        ("a small volume", pool("volume: {size: 10Gi}")),
        (
            "bad data volumes",
            pool(
                "dataVolumes: [{name: a, size: 1.5Ti}, {name: a, size: big}], kubeletDataVolumeName: b",
            ),
        ),
        ("fewer nodes than zones", pool("minimum: 1, maximum: 2")),
        ("a negative minimum", pool("minimum: -1")),
        ("no nodes at all", pool("minimum: 0, maximum: 0")),
        ("a quoted surge, and too much unavailable", pool("maxSurge: '3', maxUnavailable: 120%")),
        ("a rollout that cannot move", pool("maxSurge: 0")),
        ("an unknown strategy", pool("updateStrategy: RollingUpdate")),
        ("bad labels", pool("labels: {'a b': c, team: 'x y'}")),
        (
            "bad taints",
            pool(
                "taints: [{key: a, effect: NoSchedul}, {key: b, effect: NoExecute}, {key: b, effect: NoExecute}]",
            ),
        ),
        (
            "bad units",
            pool(
                "machineControllerManager: {machineDrainTimeout: 2d}, kubernetes: {kubelet: {maxPods: 0, kubeReserved: {memory: 1GB}}}",
            ),
        ),
        (
            "a fault in an additional pool",
            aws().more_pools(&["name: b", "name: c, volume: {size: '80'}"]),
        ),
        ("a fourth zone on GDCH", sample("gdch").more_pools(&["name: b, zones: [us-west1-d]"])),
        (
            "a pool without zones in a zoned Azure cluster",
            sample("azure").more_pools(&["name: b, zones: null"]),
        ),
        ("the sample with two typos", sample("broken/typos")),
        ("the sample without a unit", sample("broken/no-unit")),
    ];
    insta::assert_snapshot!(report(
        cases.map(|(situation, manifest)| (situation, faults(&World::kyma(), &manifest)))
    ));
}

#[test]
fn faults_of_the_platform_are_not_laid_on_the_user() {
    let mut strict = World::kyma();
    strict.features.audit_log_mandatory = true;
    let blind = World { acl: None, ..World::kyma() };
    let cases = [
        ("no audit tenant", strict, sample("azure")),
        (
            "no ACL ranges",
            blind,
            aws().shoot("kubernetes: {kubeAPIServer: {acl: {allowedCIDRs: [203.0.113.0/24]}}}"),
        ),
        (
            "an expired default version",
            World::configured("kubernetes: {defaultVersion: '1.27'}"),
            sample("minimal"),
        ),
        (
            "an unknown default image",
            World::configured("machineImage: {defaultVersion: 1.0.0}"),
            sample("minimal"),
        ),
        (
            "the profile of another cloud",
            World::configured("provider: {aws: {cloudProfileName: az}}"),
            aws(),
        ),
    ];
    insta::assert_snapshot!(report(
        cases.map(|(situation, world, manifest)| (situation, faults(&world, &manifest)))
    ));
}

#[test]
fn what_gardener_accepts_passes() {
    let cases = [
        ("the AWS case", aws()),
        ("the Azure case", fixture("runtimes/azure.yaml")),
        ("a missing binding, which only Gardener sees", sample("broken/no-binding")),
        ("a preview by its full name", aws().shoot("kubernetes: {version: 1.31.2}")),
        ("a deprecated version by its full name", aws().shoot("kubernetes: {version: 1.29.4}")),
        ("a partial image version", aws().pool("machine: {image: {version: '1592'}}")),
        (
            "a small pool beside one that covers its zones",
            aws().more_pools(&["name: b, minimum: 0, maximum: 1"]),
        ),
        (
            "empty strings from a Go client",
            aws()
                .shoot("purpose: '', kubernetes: {version: ''}")
                .pool("machine: {image: {name: '', version: ''}}"),
        ),
    ];
    for (situation, manifest) in cases {
        assert_eq!(faults(&World::kyma(), &manifest), [""; 0], "{situation}");
    }
    let unchecked = faults(&World::kyma().without_profiles(), &sample("broken/typos"));
    assert_eq!(unchecked, [""; 0], "without the profile, Gardener judges");
}

#[test]
fn an_enforced_seed_location_needs_a_usable_seed() {
    let seed = yaml(
        "{spec: {provider: {type: aws, region: eu-central-1}}, status: {lastOperation: {}, conditions: [{type: GardenletReady, status: 'True'}]}}",
    );
    let cases = [
        ("it is ready", "", None),
        ("it is elsewhere", "spec: {provider: {region: eu-west-2}}", Some(Retry::NeedsAction)),
        ("it is of another cloud", "spec: {provider: {type: alicloud}}", Some(Retry::NeedsAction)),
        (
            "it is hidden",
            "spec: {settings: {scheduling: {visible: false}}}",
            Some(Retry::NeedsAction),
        ),
        ("its gardenlet is silent", "status: {conditions: null}", Some(Retry::Automatic)),
        ("its backup is not ready", "spec: {backup: {provider: aws}}", Some(Retry::Automatic)),
    ];
    for (situation, patch, expected) in cases {
        let seeds = serde_json::from_value(json!([seed.clone().with("", patch)])).unwrap();
        let found = World { seeds, ..World::kyma() }
            .create(&aws().shoot("enforceSeedLocation: true"))
            .err();
        let found = found.map(|faults| (faults[0].cause, faults[0].retry));
        assert_eq!(found, expected.map(|retry| (NoSeedAvailable, retry)), "{situation}");
    }
}

#[test]
fn an_overlap_is_reported_at_the_range_that_was_chosen() {
    let cases = [
        ("{pods: 10.104.0.0/14}", "pods"),
        ("{pods: 10.104.0.0/14, services: 10.104.0.0/13}", "pods"),
        ("{nodes: 10.96.0.0/16, pods: 10.96.0.0/13}", "nodes"),
        ("{nodes: 10.104.0.0/16, services: 10.104.0.0/13}", "nodes"),
        ("{pods: 10.96.0.0/13, services: 10.96.0.0/16}", "services"),
        ("{pods: 10.64.0.0/13, services: 10.64.0.0/16}", "services"),
    ];
    for (ranges, at_fault) in cases {
        let runtime = sample("minimal").shoot(&format!("networking: {ranges}"));
        let found = World::kyma().create(&runtime).unwrap_err();
        let fields: Vec<_> = found.into_iter().filter_map(|fault| fault.field).collect();
        assert_eq!(fields, [format!("spec.shoot.networking.{at_fault}")], "{ranges}");
    }
}

#[test]
fn hostile_input_gives_a_short_and_printable_answer() {
    let text = "\u{1b}[2J\u{202e}é\n".repeat(5000);
    let labels: serde_json::Map<_, _> =
        (0..1000).map(|index| (format!("{index} "), json!(""))).collect();
    let pool = json!({"name": text, "machine": {"type": text}, "volume": {"size": text}, "labels": labels});
    let manifest = aws()
        .patch("/spec/shoot/provider/workers/0", pool)
        .patch("/spec/shoot", json!({"name": text, "purpose": text}));
    let found = faults(&World::kyma(), &manifest);
    assert_eq!(found.len(), 100);
    for line in found {
        assert!(line.len() < 600 && !line.contains(['\u{1b}', '\u{202e}', '\n']), "{line}");
    }

    let zones: Vec<_> = (0..50_000).map(|zone| zone.to_string()).collect();
    let found = World::kyma()
        .create(&aws().patch("/spec/shoot/provider/workers/0", json!({"zones": zones})));
    assert_eq!(found.unwrap_err()[0].rule, "list-too-long");
}
