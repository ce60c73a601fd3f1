//! What holds for any Runtime and any history of edits.

use ipnet::Ipv4Net;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::*;

fn pool() -> impl Strategy<Value = Value> {
    let settings = vec![
        json!({"labels": {"a": "", "b": "1"}}),
        json!({"taints": [{"key": "a", "effect": "NoSchedule", "value": ""}]}),
        json!({"dataVolumes": [{"name": "data", "size": "60Gi", "type": "fast"}]}),
        json!({"volume": {"size": "80Gi"}}),
        json!({"machine": {"type": "large"}}),
        json!({"machine": {"image": {"name": "other", "version": "2.0.0"}}}),
        json!({"maxSurge": "50%"}),
        json!({"providerConfig": {"nested": {"iops": 1, "empty": {}}}}),
        json!({"cri": {"name": "containerd", "containerRuntimes": [{"type": "gvisor"}]}}),
        json!({"machineControllerManager": {"machineHealthTimeout": "90s"}}),
        json!({"clusterAutoscaler": {"scaleDownUtilizationThreshold": 1.0}}),
        json!({"kubernetes": {"version": "1.29"}}),
        json!({"kubernetes": {"kubelet": {"maxPods": 300}}}),
        json!({"kubernetes": {"kubelet": {"kubeReserved": {"memory": "1024Mi"}}}}),
    ];
    let zones = subsequence(vec!["1", "2", "3", "4", "5", "6", "7", "8"], 1..=3).prop_shuffle();
    (subsequence(settings, 0..6), zones).prop_map(|(settings, zones)| {
        let pool =
            json!({"machine": {"type": "small"}, "minimum": 1, "maximum": 9, "zones": zones});
        settings.into_iter().fold(pool, |pool, setting| pool.patch("", setting))
    })
}

/// The versions of one Runtime, oldest first.
fn history() -> impl Strategy<Value = Vec<Value>> {
    let names = subsequence(vec!["a", "b", "c", "", ""], 1..=4).prop_shuffle();
    let revision = (names, prop::collection::vec(pool(), 4), any::<[bool; 3]>());
    let revisions = prop::collection::vec(revision, 2..5);
    (select(&PROVIDERS[..]), 16..=24_u8, revisions).prop_map(|(provider, prefix, revisions)| {
        // A narrower range holds only three zones on AWS.
        let prefix = if provider == "aws" { prefix.min(22) } else { prefix };
        let manifest = |(names, pools, [filter, acl, openshell]): (Vec<&str>, Vec<Value>, [bool; 3])| {
            let mut pools: Vec<_> = pools.into_iter().zip(names).map(|(pool, name)| pool.patch("", json!({"name": name}))).collect();
            for pool in pools.iter_mut().filter(|_| provider == "alicloud") {
                pool["volume"]["type"] = json!("cloud_essd");
            }
            if provider == "gcp" {
                // The control plane's zone must stay in use.
                pools[0]["zones"] = json!(["1"]);
            }
            if provider == "gdch" {
                pools.iter_mut().for_each(|pool| pool["zones"] = json!(["1", "2", "3"]));
            }
            json!({"metadata": {"name": "any"}, "spec": {
                "security": {"networking": {"filter": {"egress": {"enabled": filter}, "ingress": {"enabled": acl}}}},
                "shoot": {
                    "region": "eu-central-1",
                    "secretBindingName": "account",
                    "enableNvidiaOpenshell": openshell,
                    "kubernetes": {"kubeAPIServer": {"acl": {"allowedCIDRs": acl.then_some(["203.0.113.0/24"])}}},
                    "networking": {"nodes": format!("10.250.0.0/{prefix}"), "pods": "10.96.0.0/23"},
                    "provider": {"type": provider, "workers": pools[..1], "additionalWorkers": pools[1..]},
                },
            }})
        };
        revisions.into_iter().map(manifest).collect()
    })
}

fn world_of(kyma: bool) -> World {
    if kyma { World::kyma() } else { World::plain() }.without_profiles()
}

fn zones(shoot: &Value) -> &[Value] {
    let zones = &shoot["spec"]["provider"]["infrastructureConfig"]["networks"]["zones"];
    zones.as_array().map_or(&[], Vec::as_slice)
}

/// The pointer to every value in `value`.
fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                pointers(field, format!("{at}/{}", key.replace('/', "~1")), found);
            }
        }
        Value::Array(items) => {
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| pointers(item, format!("{at}/{index}"), found));
        }
        _ => {}
    }
    found.push(at);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_unchanged_runtime_changes_nothing(history in history(), kyma in any::<bool>()) {
        let world = world_of(kyma);
        let mut live = world.running(&history[0]);
        for manifest in &history {
            live = admit(world.update(manifest, &live).unwrap().shoot);
            prop_assert_eq!(outcome(world.update(manifest, &live)), [""; 0]);
        }
        let created = world.running(&history[0]);
        prop_assert_eq!(world.update(&history[0], &created).unwrap().shoot, created);
    }

    #[test]
    fn merging_twice_equals_merging_once(history in history(), kyma in any::<bool>()) {
        let world = world_of(kyma);
        let once = world.update(&history[1], &world.running(&history[0])).unwrap().shoot;
        prop_assert_eq!(world.update(&history[1], &once).unwrap().shoot, once);
    }

    #[test]
    fn subnets_never_overlap_or_move(history in history()) {
        let world = world_of(true);
        let mut live = world.running(&history[0]);
        for manifest in &history[1..] {
            let next = world.update(manifest, &live).unwrap().shoot;
            prop_assert!(zones(&next).starts_with(zones(&live)));
            live = next;
        }
        let nodes: Ipv4Net = live["spec"]["networking"]["nodes"].as_str().unwrap().parse().unwrap();
        let values = zones(&live).iter().flat_map(|zone| zone.as_object().unwrap().values());
        let subnets: Vec<Ipv4Net> = values.filter_map(|value| value.as_str()?.parse().ok()).collect();
        for (index, subnet) in subnets.iter().enumerate() {
            prop_assert!(nodes.contains(subnet));
            prop_assert!(!subnets[..index].iter().any(|other| other.contains(subnet) || subnet.contains(other)));
        }
    }
}

#[test]
fn no_live_json_is_too_odd() {
    let (world, sound) = (World::kyma(), fixture("kim-shoot.yaml"));
    let manifest = aws().pool("labels: {a: b}").more_pools(&["name: null"]);
    let mut places = Vec::new();
    pointers(&sound, String::new(), &mut places);
    for place in places {
        for odd in
            [json!(null), json!(u64::MAX), json!("é"), json!([null, 1, []]), json!({"name": {}})]
        {
            let mut live = sound.clone();
            *live.pointer_mut(&place).unwrap() = odd.clone();
            match world.update(&manifest, &live) {
                Ok(plan) => assert_eq!(
                    plan.shoot["spec"]["provider"]["workers"].as_array().unwrap().len(),
                    2,
                    "{odd} at {place}"
                ),
                Err(faults) => assert!(faults[0].field.is_some(), "{odd} at {place}"),
            }
        }
    }
}
