//! A rollout's change, which is in the Shoot and not in the Runtime.

use serde_json::{Value, json};
use trellis_api::Diagnosis;
use trellis_shoot::Plan;

use crate::support::*;

fn roll_out(manifest: &Value, live: &Value, change: Value) -> Result<Plan, Vec<Diagnosis>> {
    let change = serde_json::from_value(change).unwrap();
    World::kyma().current().run(manifest, |runtime, identity, cx| {
        trellis_shoot::roll_out(runtime, identity, live, cx, &change)
    })
}

#[test]
fn the_next_update_undoes_no_upgrade_nor_what_came_with_it() {
    let world = World::kyma().current();
    let manifest = current().shoot("kubernetes: {version: 1.32.11}");
    let mut live = world.running(&manifest);
    // 1.34 and 1.35 retire fields that the Runtime's own version would be rendered with.
    for version in ["1.33.9", "1.34.6", "1.35.4"] {
        let plan = roll_out(&manifest, &live, json!({"kubernetesVersion": version})).unwrap();
        assert_eq!(plan.replaced_pools(&live).len(), 1);
        live = admit(plan.shoot);
        assert_eq!(live["spec"]["kubernetes"]["version"], version);
        assert_eq!(world.update(&manifest, &live).unwrap().changes, [], "{version}");
    }
}

#[test]
fn an_image_version_goes_to_the_pools_whose_image_has_it_and_stays() {
    let world = World::kyma().current();
    let other = &world.profiles[0].spec.machine_images[1].name;
    let other = format!("name: other, machine: {{image: {{name: {other}, version: 15.6.0}}}}");
    let manifest = current().pool("machine: {image: {version: 1443.9.0}}").more_pools(&[&other]);
    let live = world.running(&manifest);

    let plan = roll_out(&manifest, &live, json!({"machineImageVersion": "1592.4.0"})).unwrap();

    let pools = plan.shoot["spec"]["provider"]["workers"].as_array().unwrap();
    let versions: Vec<_> = pools.iter().map(|pool| &pool["machine"]["image"]["version"]).collect();
    assert_eq!(versions, ["1592.4.0", "15.6.0"]);
    assert_eq!(plan.replaced_pools(&live), [pools[0]["name"].as_str().unwrap()]);
    assert_eq!(world.update(&manifest, &admit(plan.shoot)).unwrap().changes, []);
    assert!(roll_out(&manifest, &live, json!({"machineImageVersion": "9999.0.0"})).is_err());
}

#[test]
fn an_image_version_that_differs_only_in_its_suffix_is_not_written() {
    let manifest = current().pool("machine: {image: {version: 1443.9.0}}");
    let mut live = World::kyma().current().running(&manifest);
    live["spec"]["provider"]["workers"][0]["machine"]["image"]["version"] = json!("1592.4.0-gen2");

    let faults =
        roll_out(&manifest, &live, json!({"machineImageVersion": "1592.4.0"})).unwrap_err();

    assert_eq!(faults[0].summary, "1592.4.0-gen2 and 1592.4.0 differ only in their suffix.");
}
