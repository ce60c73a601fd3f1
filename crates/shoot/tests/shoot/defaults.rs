//! What reaches a running cluster from the platform, and what never does from its Runtime.

use serde_json::{Value, json};
use trellis_shoot::{AclRanges, Extras, Plan, has_outdated_acl};

use crate::support::*;

const RAISED: &str = "provider: {worker: {defaultMachineDrainTimeout: 30m}}";

fn with_defaults(world: &World, manifest: &Value, live: &Value) -> Plan {
    let mut extras = Extras::default();
    extras.apply_defaults = true;
    world.update_with(manifest, live, &extras).unwrap()
}

fn changed(plan: &Plan) -> String {
    let keys = plan.changes.iter().map(|change| change.path.rsplitn(3, '.').collect::<Vec<_>>());
    keys.map(|keys| format!("{}.{}", keys[1], keys[0])).collect::<Vec<_>>().join(" ")
}

fn without_versions() -> Value {
    aws().shoot("kubernetes: {version: ''}").pool("machine: {image: {version: null}}")
}

#[test]
fn a_raised_default_reaches_only_what_the_runtime_leaves_open() {
    let (world, live) = (World::configured(RAISED), World::kyma().running(&aws()));
    let drain = "machineControllerManager.machineDrainTimeout";
    let all = format!("kubernetes.version image.version {drain}");
    let keep = "annotations: {infrastructuremanager.kyma-project.io/keep-shoot-settings: 'true'}";
    let rows = [
        ("it states no version", without_versions(), &*all),
        ("it states both", aws(), drain),
        ("it states all", aws().pool("machineControllerManager: {machineDrainTimeout: 15m}"), ""),
    ];
    assert_rows(rows.map(|(situation, manifest, expected)| {
        assert_eq!(world.update(&manifest, &live).unwrap().changes, [], "{situation}");
        (situation, changed(&with_defaults(&world, &manifest, &live)), expected)
    }));
    let imported = without_versions().with("/metadata", keep);
    assert_eq!(with_defaults(&world, &imported, &live).changes, []);
}

#[test]
fn an_adoption_applies_no_default() {
    let mut foreign = World::kyma().running(&aws());
    foreign["metadata"]["annotations"] = json!({});
    assert_eq!(
        with_defaults(&World::configured(RAISED), &without_versions(), &foreign).changes,
        []
    );
}

#[test]
fn a_default_lowers_no_version_and_skips_none() {
    let live = World::kyma().running(&without_versions());
    for (version, warns) in [("1.29", false), ("1.30", false), ("1.32", true)] {
        let world = World::configured(&format!(
            "kubernetes: {{defaultVersion: '{version}'}}, machineImage: {{defaultVersion: 1443.9.0}}"
        ));
        let plan = with_defaults(&world, &without_versions(), &live);
        assert_eq!(plan.changes, [], "{version}");
        assert_eq!(plan.warnings.iter().any(|it| it.contains("one minor version")), warns);
    }
}

#[test]
fn the_production_window_is_applied_again() {
    let world = World::kyma();
    let live = world.running(&aws()).with("/spec/maintenance/timeWindow", "begin: '200000+0000'");
    assert_eq!(changed(&with_defaults(&world, &aws(), &live)), "timeWindow.begin");
}

#[test]
fn a_gate_goes_when_it_leaves_the_configuration_and_anothers_stays() {
    let (plain, gates) = (World::kyma(), "/spec/kubernetes/kubelet/featureGates");
    let gated =
        World::configured("kubernetes: {kubelet: {featureGates: {GracefulNodeShutdown: true}}}");
    let live = with_defaults(&gated.without_profiles(), &aws(), &plain.running(&aws())).shoot;
    let live = live.with(gates, "NodeSwap: true");
    let shoot = with_defaults(&plain, &aws(), &live).shoot;
    assert_eq!(shoot.pointer(gates), Some(&json!({"NodeSwap": true})));
    assert!(!shoot.to_string().contains("configured-gates"));
}

#[test]
fn an_acl_is_outdated_only_if_an_update_would_change_its_ranges() {
    let guarded =
        aws().shoot("kubernetes: {kubeAPIServer: {acl: {allowedCIDRs: [203.0.113.0/24]}}}");
    let (before, mut after) = (World::kyma(), World::kyma());
    let ranges = [("acl-list.json", "[]"), ("kcp-external-nat-ip.json", r#""198.51.100.2/32""#)];
    after.acl =
        AclRanges::parse(&ranges.map(|(key, value)| (key.into(), value.into())).into()).ok();
    let unreadable = World { acl: None, ..World::kyma() };
    let (open, closed) = (before.running(&aws()), before.running(&guarded));
    let rows = [
        ("the platform moved", &after, &guarded, &closed, true),
        ("nothing changed", &before, &guarded, &closed, false),
        ("the ranges cannot be read", &unreadable, &guarded, &closed, false),
        ("the ACL is someone else's", &after, &aws(), &closed, false),
        ("the Shoot has none", &after, &guarded, &open, false),
    ];
    for (situation, world, manifest, live, expected) in rows {
        let shoot = serde_json::from_value(live.clone()).unwrap();
        let outdated = world.run(manifest, |runtime, _, cx| has_outdated_acl(runtime, &shoot, cx));
        assert_eq!(outdated, expected, "{situation}");
    }
}

#[test]
fn a_field_without_effect_changes_nothing_and_gets_a_warning() {
    let world = World::kyma();
    let stale = aws().shoot(
        "networking: {vpcNetwork: old}, provider: {controlPlaneConfig: {zone: a}, \
         infrastructureConfig: {networks: {vpc: {id: vpc-1}}}}",
    );
    let unused = |plan: &Plan| {
        let fields = plan.warnings.iter().filter_map(|it| it.split_once(": It has no effect."));
        fields.map(|(field, _)| field.replace("spec.shoot.", "")).collect::<Vec<_>>()
    };
    let (created, updated) =
        (world.create(&stale).unwrap(), world.update(&stale, &world.running(&aws())).unwrap());
    assert_eq!((&created.shoot["spec"], updated.changes.len()), (&world.spec(&aws()), 0));
    let fields =
        ["provider.infrastructureConfig", "provider.controlPlaneConfig", "networking.vpcNetwork"];
    assert_eq!([unused(&created), unused(&updated)], [fields; 2]);

    let blank = aws().shoot("networking: {vpcNetwork: ''}, provider: {controlPlaneConfig: {}}");
    assert_eq!(unused(&world.create(&blank).unwrap()), [""; 0]);
}
