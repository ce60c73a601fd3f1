//! The subnets are those that KIM lays out, so that either operator can follow the other.

use serde_json::json;

use crate::support::*;

/// The subnets of a new cluster without their first two octets: zones apart by `|`.
fn layout(provider: &str, nodes: &str, zones: usize) -> String {
    let names: Vec<_> = (1..=zones).map(|zone| zone.to_string()).collect();
    let manifest = (sample(provider).shoot(&format!("networking: {{nodes: {nodes}}}")))
        .pool(&format!("maximum: 9, zones: {}", json!(names)));
    let spec = World::kyma().without_profiles().spec(&manifest);
    let zones = spec["provider"]["infrastructureConfig"]["networks"]["zones"].as_array().unwrap();
    let subnets = zones.iter().map(|zone| {
        let ranges = ["workers", "public", "internal", "cidr", "CIDR"]
            .iter()
            .filter_map(|key| zone[key].as_str());
        ranges.map(|range| range.splitn(3, '.').last().unwrap()).collect::<Vec<_>>().join(" ")
    });
    subnets.collect::<Vec<_>>().join("|")
}

#[test]
fn a_zones_subnets_follow_from_its_position_whatever_the_count() {
    let aws = [
        (
            "10.250.0.0/16",
            "0.0/19 32.0/20 48.0/20|64.0/19 96.0/20 112.0/20|128.0/19 160.0/20 176.0/20|\
          192.0/22 196.0/22 200.0/22|204.0/22 208.0/22 212.0/22|216.0/22 220.0/22 224.0/22|\
          228.0/22 232.0/22 236.0/22|240.0/22 244.0/22 248.0/22",
        ),
        (
            "10.250.0.0/22",
            "0.0/25 0.128/26 0.192/26|1.0/25 1.128/26 1.192/26|2.0/25 2.128/26 2.192/26|\
          3.0/28 3.16/28 3.32/28|3.48/28 3.64/28 3.80/28|3.96/28 3.112/28 3.128/28|\
          3.144/28 3.160/28 3.176/28|3.192/28 3.208/28 3.224/28",
        ),
        (
            "10.250.0.0/24",
            "0.0/27 0.32/28 0.48/28|0.64/27 0.96/28 0.112/28|0.128/27 0.160/28 0.176/28",
        ),
    ];
    let eighths = [
        ("10.250.0.0/16", "0.0/19|32.0/19|64.0/19|96.0/19|128.0/19|160.0/19|192.0/19|224.0/19"),
        ("10.180.0.0/17", "0.0/20|16.0/20|32.0/20"),
        ("10.250.0.0/22", "0.0/25|0.128/25|1.0/25|1.128/25|2.0/25|2.128/25|3.0/25|3.128/25"),
        ("10.250.0.0/24", "0.0/27|0.32/27|0.64/27|0.96/27|0.128/27|0.160/27|0.192/27|0.224/27"),
    ];
    for (provider, cases) in [("aws", &aws[..]), ("azure", &eighths), ("alicloud", &eighths)] {
        for (nodes, expected) in cases {
            let rows: Vec<_> = expected.split('|').collect();
            for zones in 1..=rows.len() {
                assert_eq!(
                    layout(provider, nodes, zones),
                    rows[..zones].join("|"),
                    "{provider} in {nodes}"
                );
            }
        }
    }
}

#[test]
fn gdch_splits_the_range_among_its_first_zones() {
    let cases = [
        ("10.72.0.0/19", 1, "0.0/19"),
        ("10.72.0.0/19", 2, "0.0/20|16.0/20"),
        ("10.72.0.0/19", 3, "0.0/21|8.0/21|16.0/21"),
        ("10.72.0.0/24", 3, "0.0/26|0.64/26|0.128/26"),
    ];
    for (nodes, zones, expected) in cases {
        assert_eq!(layout("gdch", nodes, zones), expected, "{zones} zones in {nodes}");
    }
}

#[test]
fn a_new_zone_takes_the_first_free_place_and_a_left_one_keeps_its_own() {
    let world = World::kyma().without_profiles();
    let base = aws().pool("zones: [a]");
    let live = world.running(&base.clone().more_pools(&["name: two, zones: [b]"]));
    let plan = world.update(&base.more_pools(&["name: three, zones: [c]"]), &live).unwrap();
    let zones = &plan.shoot["spec"]["provider"]["infrastructureConfig"]["networks"]["zones"];
    assert_eq!(column(zones, "name"), ["a", "b", "c"]);
    assert_eq!(column(zones, "workers"), ["10.250.0.0/25", "10.250.1.0/25", "10.250.2.0/25"]);
}

#[test]
fn an_azure_cluster_with_one_subnet_keeps_it() {
    let (world, manifest) = (World::kyma(), sample("azure").pool("zones: ['1']"));
    let config = "/spec/provider/infrastructureConfig";
    let live =
        world.running(&manifest).with(config, "networks: {zones: null, workers: 10.250.0.0/16}");
    let plan = world.update(&sample("azure"), &live).unwrap();
    assert_eq!(plan.shoot.pointer(config), live.pointer(config));
}
