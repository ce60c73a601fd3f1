//! Merging into a live Shoot.

use serde_json::{Value, json};

use crate::support::*;

fn kim() -> Value {
    fixture("kim-shoot.yaml")
}

#[test]
fn an_unchanged_runtime_leaves_the_shoot_that_kim_made_as_it_is() {
    let plan = World::kyma().update(&aws(), &kim()).unwrap();
    assert_eq!(plan.changes, []);
    assert_eq!(plan.shoot, kim());
}

#[test]
fn a_change_touches_nothing_else() {
    let plan = World::kyma().update(&aws().pool("maximum: 30"), &kim()).unwrap();
    assert_eq!(plan.shoot, kim().live_pool("maximum: 30"));
    assert!(!plan.replaces_nodes() && !plan.changes_access());
}

#[test]
fn the_live_value_stays() {
    let bare = "name: null, maxSurge: null, maxUnavailable: null, volume: null, zones: null, machine: {image: null}";
    let silent = aws()
        .with("/spec", "security: null")
        .shoot("purpose: null, kubernetes: null, networking: null, controlPlane: null")
        .pool(bare);
    let defaults = "kubernetes: {defaultVersion: '1.31'}, machineImage: {defaultName: other, defaultVersion: 9.0.0}, \
                    provider: {aws: {enableIMDSv2: false, cloudProfileName: other}, worker: {defaultMaxEvictRetries: '9'}}, \
                    dns: {domainPrefix: other.example.com}, gardener: {enableCredentialBinding: false}";
    let dedicated = |live: Value| live.with("/spec/extensions/5/providerConfig", "tenantID: own");
    let cases = [
        ("the manifest is silent", World::kyma(), silent.clone(), kim()),
        ("the defaults have changed", World::configured(defaults), silent.clone(), kim()),
        ("the configuration is gone", World::plain(), silent.clone(), kim()),
        ("an unnamed pool has a name of its own", World::kyma(), silent, kim().live_pool("name: first")),
        ("maintenance has raised the minor version", World::kyma(), aws(), kim().with("/spec/kubernetes", "version: 1.30.6")),
        ("the manifest lowers the patch version", World::kyma(), aws().shoot("kubernetes: {version: 1.29.4}"), kim()),
        ("the zones are reordered, and one is dropped", World::kyma(), aws().pool("zones: [eu-central-1a, eu-central-1b]"), kim()),
        ("Gardener has migrated the binding", World::kyma(), aws(), kim().with("/spec", "credentialsBindingName: force-migrated-aws-account")),
        ("the audit log is dedicated", World::kyma(), aws(), dedicated(kim()).with("/spec/resources/0", "name: dedicated-auditlog-credentials")),
        ("it was dedicated under the shared name", World::kyma(), aws().with("/spec", "auditLogAccessEnabled: false"), dedicated(kim())),
        ("the ACL flag is off", World::plain(), aws(), kim().with("/spec/extensions/0", "type: acl")),
        (
            "Gardener spells it differently",
            World::kyma(),
            aws().pool("machineControllerManager: {machineDrainTimeout: 900s}, kubernetes: {kubelet: {kubeReserved: {cpu: '0.07', pid: 20000}}}, labels: {}, taints: []"),
            kim(),
        ),
        (
            "what runs is no longer offered",
            World::kyma(),
            aws().shoot("kubernetes: {version: 1.27.9}").pool("machine: {type: m1.gone, image: {version: 1312.3.0}}, volume: {type: gone, size: '5'}"),
            kim().with("/spec/kubernetes", "version: 1.27.9").live_pool("machine: {type: m1.gone, image: {version: 1312.3.0}}, volume: {type: gone, size: '5'}"),
        ),
    ];
    for (situation, world, manifest, live) in cases {
        assert_eq!(outcome(world.update(&manifest, &live)), [""; 0], "{situation}");
    }
}

#[test]
fn what_is_taken_out_of_a_pool_goes() {
    let extras = "labels: {a: b}, annotations: {c: d}, sysctls: {e: f}, taints: [{key: g, effect: NoSchedule}], priority: 5, \
                  dataVolumes: [{name: h, size: 50Gi}], kubeletDataVolumeName: h, providerConfig: {i: {j: 1}}, \
                  cri: {name: containerd, containerRuntimes: [{type: gvisor}]}, clusterAutoscaler: {scaleDownUnneededTime: 90s}, \
                  machineControllerManager: {machineHealthTimeout: 90s}, kubernetes: {version: '1.29'}";
    let (world, manifest) = (World::kyma(), sample("azure"));
    let bundle = format!("caBundle: {}", json!(read("tests/fixtures/certificate.pem")));
    let live = world.running(&manifest.clone().pool(extras).pool(&bundle));
    assert_eq!(world.update(&manifest, &live).unwrap().shoot, world.running(&manifest));
}

#[test]
fn pools_keep_their_live_order_and_new_ones_go_last() {
    let world = World::kyma();
    let live = world.running(&aws().more_pools(&["name: b", "name: c", "name: d"]));
    let plan = world.update(&aws().more_pools(&["name: e", "name: d", "name: b"]), &live).unwrap();
    assert_eq!(
        column(&plan.shoot["spec"]["provider"]["workers"], "name"),
        ["cpu-worker-0", "b", "d", "e"]
    );
    let paths =
        ["workers[0]", "additionalWorkers[2]", "additionalWorkers[1]", "additionalWorkers[0]"];
    assert_eq!(plan.pool_paths, paths.map(|path| format!("spec.shoot.provider.{path}")));
}

#[test]
fn an_unnamed_pool_survives_the_removal_of_a_named_one_before_it() {
    let (world, large) = (World::kyma(), "name: null, machine: {type: m6i.xlarge}");
    let live = world.running(&aws().more_pools(&["name: b", large]));
    let plan = world.update(&aws().more_pools(&[large]), &live).unwrap();
    assert_eq!(
        column(&plan.shoot["spec"]["provider"]["workers"], "name"),
        ["cpu-worker-0", "cpu-worker-2"]
    );
}

#[test]
fn an_unnamed_pool_keeps_its_nodes_when_unnamed_ones_come_and_go() {
    let (middle, last) = (
        "name: null, machine: {type: m6i.xlarge}",
        "name: null, machine: {type: g6.xlarge}, zones: [eu-central-1a]",
    );
    let cases = [
        (
            "one before it is removed",
            &[middle, last][..],
            &[last][..],
            &["cpu-worker-0", "cpu-worker-2"][..],
        ),
        (
            "one is put before it",
            &[last],
            &[middle, last],
            &["cpu-worker-0", "cpu-worker-1", "cpu-worker-2"],
        ),
    ];
    for (situation, before, after, names) in cases {
        let world = World::kyma();
        let live = world.running(&aws().more_pools(before));
        let plan = world.update(&aws().more_pools(after), &live).unwrap();
        assert_eq!(
            column(&plan.shoot["spec"]["provider"]["workers"], "name"),
            names,
            "{situation}"
        );
        assert!(
            plan.changes.iter().all(|change| change.impact != trellis_shoot::Impact::ReplacesNodes),
            "{situation}"
        );
    }
}

#[test]
fn each_change_says_what_it_does_to_the_cluster() {
    let acl =
        || aws().shoot("kubernetes: {kubeAPIServer: {acl: {allowedCIDRs: [203.0.113.0/24]}}}");
    let guarded = World::kyma().update(&acl(), &kim()).unwrap().shoot;
    let old_references = kim().with(
        "/spec",
        "credentialsBindingName: null, secretBindingName: aws-account, cloudProfile: null",
    );
    let cases = [
        ("scaling and labelling", aws().pool("minimum: 4, labels: {team: a}"), kim()),
        (
            "a patch version",
            aws().shoot("kubernetes: {version: 1.29.10}"),
            kim().with("/spec/kubernetes", "version: 1.29.4"),
        ),
        ("a minor version", aws().shoot("kubernetes: {version: '1.30'}"), kim()),
        (
            "a minor version while the pool is held",
            aws().shoot("kubernetes: {version: '1.30'}").pool("kubernetes: {version: 1.29.10}"),
            kim(),
        ),
        ("a machine of another architecture", aws().pool("machine: {type: m7g.large}"), kim()),
        ("a larger volume", aws().pool("volume: {size: 80Gi}"), kim()),
        (
            "kubelet settings",
            aws().pool("kubernetes: {kubelet: {maxPods: 64, evictionHard: {memoryAvailable: 5%}}}"),
            kim(),
        ),
        ("a renamed pool", aws().pool("name: main"), kim()),
        (
            "the filter off",
            aws().with("/spec/security/networking/filter", "egress: {enabled: false}"),
            kim(),
        ),
        ("an ACL", acl(), kim()),
        ("no ACL any more", aws(), guarded),
        ("another account", aws().shoot("secretBindingName: other"), kim()),
        ("the move to a CredentialsBinding", aws(), old_references.clone()),
        ("becoming production", aws(), kim().with("/spec", "purpose: evaluation")),
        (
            "a new shared tenant",
            aws(),
            kim().with("/spec/extensions/5/providerConfig", "tenantID: old"),
        ),
        ("a new DNS secret", aws(), kim().with("/spec/dns/providers/0", "secretName: old")),
    ];
    let cases = cases.map(|(situation, manifest, live)| {
        (situation, outcome(World::kyma().update(&manifest, &live)))
    });
    let plain = World::plain().without_profiles();
    let more = [
        (
            "the upgrade that ends SecretBindings",
            plain.update(
                &aws().shoot("kubernetes: {version: '1.34'}"),
                &old_references.with("/spec/kubernetes", "version: 1.33.1"),
            ),
        ),
        (
            "a withdrawn issuer",
            plain.update(&aws().shoot("kubernetes: null"), &plain.running(&aws())),
        ),
        (
            "another image",
            plain.update(&aws().pool("machine: {image: {name: suse, version: null}}"), &kim()),
        ),
        (
            "a wider range on GCP",
            plain.update(
                &sample("gcp").shoot("networking: {nodes: 10.250.0.0/15}"),
                &plain.running(&sample("gcp")),
            ),
        ),
    ];
    insta::assert_snapshot!(report(
        cases.into_iter().chain(more.map(|(situation, plan)| (situation, outcome(plan))))
    ));
}

#[test]
fn what_gardener_would_refuse_is_explained_first() {
    let world = World::kyma();
    let secret_binding = World::plain().running(&aws());
    let asleep = kim().with("/spec", "controlPlane: null, hibernation: {enabled: true}");
    let two_zones = world.running(&sample("gdch").pool("zones: [us-west1-a, us-west1-b]"));
    let unzoned = world.running(&sample("azure").pool("zones: null"));
    let cases = [
        (
            "the region",
            world.update(&aws().shoot("region: eu-west-2").pool("zones: [eu-west-2a]"), &kim()),
        ),
        ("the provider", world.update(&aws().shoot("provider: {type: gcp}"), &kim())),
        (
            "the networks",
            world.update(
                &aws()
                    .shoot("networking: {type: cilium, nodes: 10.250.0.0/16, pods: 10.112.0.0/13}"),
                &kim(),
            ),
        ),
        (
            "a SecretBinding",
            World::plain().update(&aws().shoot("secretBindingName: other"), &secret_binding),
        ),
        (
            "the failure tolerance",
            world.update(
                &aws().shoot("controlPlane: {highAvailability: {failureTolerance: {type: zone}}}"),
                &kim(),
            ),
        ),
        ("high availability while asleep", world.update(&aws(), &asleep)),
        (
            "a skipped minor version",
            world.update(&aws().shoot("kubernetes: {version: 1.31.2}"), &kim()),
        ),
        (
            "updates in place",
            world.update(&aws().pool("updateStrategy: AutoInPlaceUpdate"), &kim()),
        ),
        (
            "no pools",
            world.update(&aws().patch("/spec/shoot/provider", json!({"workers": []})), &kim()),
        ),
        (
            "a zone that lacks the machine type",
            world.update(
                &aws().pool("machine: {type: g6.xlarge}"),
                &kim().live_pool("machine: {type: g6.xlarge}, zones: [eu-central-1a]"),
            ),
        ),
        ("a zone that would shrink the others", world.update(&sample("gdch"), &two_zones)),
        (
            "zones for a cluster without",
            world.update(&sample("azure").pool("zones: ['1']"), &unzoned),
        ),
    ];
    insta::assert_snapshot!(report(
        cases.map(|(situation, plan)| (situation, outcome(Err(plan.expect_err(situation)))))
    ));
}

#[test]
fn holding_a_pool_back_does_not_lower_it() {
    let live = kim().with("/spec/kubernetes", "version: 1.30.6");
    let plan = World::kyma().update(&aws().pool("kubernetes: {version: '1.29'}"), &live).unwrap();
    assert_eq!(plan.shoot, live.live_pool("kubernetes: {version: 1.30.6}"));
    assert!(!plan.replaces_nodes());
}

#[test]
fn a_shoot_on_another_profile_is_not_judged_by_ours() {
    let live = kim().with("/spec/cloudProfile", "kind: NamespacedCloudProfile");
    let plan = World::kyma().update(&aws().pool("machine: {type: only.here}"), &live).unwrap();
    assert!(plan.replaces_nodes());
    assert_eq!(plan.shoot["spec"]["cloudProfile"], live["spec"]["cloudProfile"]);
}

#[test]
fn openshell_is_disabled_rather_than_removed() {
    let live = World::kyma().running(&aws().shoot("enableNvidiaOpenshell: true"));
    let plan = World::kyma().update(&aws(), &live).unwrap();
    assert_eq!(extension(&plan.shoot["spec"], "shoot-nvidia-openshell")["disabled"], true);
}

#[test]
fn what_is_not_granted_is_said() {
    let manifest = aws().pool("zones: [eu-central-1a, eu-central-1b], providerConfig: {iops: 1}");
    insta::assert_snapshot!(World::kyma().update(&manifest, &kim()).unwrap().warnings.join("\n"));
}
