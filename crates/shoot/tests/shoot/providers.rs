//! What the provider and filter extensions demand.

use serde_json::json;

use crate::support::*;

#[test]
fn azure_without_zones_gets_one_subnet() {
    let spec = World::plain().spec(&sample("azure").pool("zones: null"));
    let networks = json!({"vnet": {"cidr": "10.250.0.0/16"}, "workers": "10.250.0.0/16"});
    assert_eq!(spec["provider"]["infrastructureConfig"]["networks"], networks);
}

#[test]
fn no_aws_subnet_is_smaller_than_aws_allows() {
    let world = World::plain().without_profiles();
    let zones = "zones: [eu-central-1c, eu-central-1b, eu-central-1a, eu-central-1d]";
    assert_rows([("22", ""), ("23", "zones[3]"), ("24", "zones[3]")].into_iter().flat_map(
        |(prefix, field)| {
            let manifest = aws().shoot(&format!("networking: {{nodes: 10.250.0.0/{prefix}}}"));
            let (live, manifest) = (world.running(&manifest), manifest.pool(zones));
            [world.create(&manifest), world.update(&manifest, &live)]
                .map(|plan| (prefix, refused_at(plan), field))
        },
    ));
}

#[test]
fn gcp_keeps_a_pool_in_the_control_planes_zone() {
    let world = World::plain();
    let live =
        world.running(&sample("gcp").pool("zones: [a]").more_pools(&["name: b, zones: [b]"]));
    let plan = world.update(&sample("gcp").pool("name: b, zones: [b]"), &live);
    assert_eq!(refused_at(plan), "provider.workers");
}

#[test]
fn volumes_are_as_each_provider_needs_them() {
    let rows = [
        ("alicloud", "volume: {type: null}", "volume.type"),
        ("alicloud", "dataVolumes: [{name: data, size: 50Gi}]", "dataVolumes[0].type"),
        ("azure", "volume: {encrypted: true}", "volume.encrypted"),
        ("openstack", "volume: {type: null}", ""),
    ];
    let world = World::plain();
    assert_rows(rows.map(|(provider, row, field)| {
        (row, refused_at(world.create(&sample(provider).pool(row))), field)
    }));

    let spec = world.spec(&aws().pool("dataVolumes: [{name: data, size: 50Gi}]"));
    assert_eq!(spec["provider"]["workers"][0]["dataVolumes"][0]["type"], "gp3");
}

/// Without the key, the extension takes the landscape's default, which blocks ingress too.
#[test]
fn ingress_filtering_is_switched_off_explicitly() {
    let world = World::kyma();
    let filter = |patch| aws().with("/spec/security/networking/filter", patch);
    let blackholing = |plan: Result<trellis_shoot::Plan, _>| {
        let plan: trellis_shoot::Plan = plan.map_err(|_: Vec<_>| ()).unwrap();
        let filter = extension(&plan.shoot["spec"], "shoot-networking-filter");
        filter["providerConfig"]["egressFilter"]["blackholingEnabled"].to_string()
    };
    let from = |patch| world.update(&aws(), &world.running(&filter(patch)));
    assert_rows([
        ("a new cluster", blackholing(world.create(&aws())), "false"),
        ("egress comes on", blackholing(from("egress: {enabled: false}")), "false"),
        ("ingress goes off", blackholing(from("ingress: {enabled: true}")), "false"),
        ("a running filter", blackholing(world.update(&aws(), &fixture("kim-shoot.yaml"))), "null"),
    ]);
}
