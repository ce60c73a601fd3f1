//! Whole trees of real providers, as `kubectl` prints them.

use serde_json::Value;
use trellis_api::{Cause, State, StepName, StepState};
use trellis_sources::Clock;
use trellis_sources::cluster_api::{Inventory, PoolCauses};

use crate::builder::{Objects, causes};

fn fixture(name: &str) -> Vec<Value> {
    let path = format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    serde_saphyr::from_multiple(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// Each tree, when it was seen, and its cause if it has one.
fn cases() -> Vec<(String, Objects, Clock, Vec<Cause>)> {
    let case = |case: &Value| {
        let file = case["file"].as_str().unwrap();
        let clock = Clock::at(case["seenAt"].as_str().unwrap().parse().unwrap());
        let cause = case["cause"].as_str().map(|cause| cause.parse().unwrap());
        (file.to_owned(), Objects(fixture(file)), clock, Vec::from_iter(cause))
    };
    fixture("expected.yaml")[0].as_array().unwrap().iter().map(case).collect()
}

#[test]
fn each_tree_gets_exactly_its_diagnosis_in_any_order() {
    for (file, mut objects, clock, expected) in cases() {
        let reading = objects.read_after(&PoolCauses::default(), clock);
        assert_eq!(causes(&reading), expected, "{file}: {:#?}", reading.cluster.status.diagnoses);
        objects.0.reverse();
        let reversed = objects.read_after(&PoolCauses::default(), clock);
        assert_eq!(reversed.cluster.status, reading.cluster.status, "{file}");
    }
}

#[test]
fn the_diagnosis_needs_no_exact_time() {
    for (file, objects, _, expected) in cases() {
        let mut inventory = Inventory::default();
        objects.0.iter().for_each(|object| drop(inventory.insert(object)));
        let clock = Clock::some_time_after(inventory.latest_time().unwrap());
        assert_eq!(causes(&objects.read_after(&PoolCauses::default(), clock)), expected, "{file}");
    }
}

#[test]
fn it_names_the_deepest_objects_and_the_step() {
    let expected = [
        ("AzureMachine alder-cp-k2v9d: ", "az vm boot-diagnostics", StepName::ControlPlane),
        (
            "AWSMachines birch-md-0-5tn8c-f6hjq, birch-md-0-5tn8c-r2m7s: ",
            "quota",
            StepName::Workers,
        ),
        ("Machine elm-md-0-9wd2l-h4xps: ", "ledger", StepName::Workers),
        (
            "Machines fir-cp-k2v9d, fir-md-0-q8l5r-z9c4w: ",
            "clusterctl get kubeconfig fir -n fleet",
            StepName::ControlPlane,
        ),
    ];
    for ((file, objects, clock, _), (subject, remedy, step)) in cases().into_iter().zip(expected) {
        let status = objects.read_after(&PoolCauses::default(), clock).cluster.status;
        let diagnosis = &status.diagnoses[0];
        assert!(diagnosis.summary.starts_with(subject), "{diagnosis:#?}");
        assert!(
            diagnosis.remedy.contains(remedy) && !diagnosis.remedy.contains("retry"),
            "{diagnosis:#?}"
        );
        let unfinished = status.steps.iter().find(|step| step.state != StepState::Done);
        assert_eq!(unfinished.map(|step| step.name), Some(step), "{file}");
        assert_ne!(status.state, State::Ready, "{file}");
    }
}

#[test]
fn clusters_in_one_namespace_keep_their_objects_apart() {
    let mut inventory = Inventory::default();
    let mut expected = Vec::new();
    for (_, objects, ..) in cases() {
        objects.0.iter().for_each(|object| drop(inventory.insert(object)));
        expected.push(objects.0.iter().filter(|object| object["kind"] != "Event").count());
    }
    let sizes: Vec<_> = inventory.trees().map(|tree| tree.objects().count()).collect();
    assert_eq!(sizes, expected);
}

#[test]
fn a_trees_revision_follows_its_own_objects_only() {
    let (quota, other) =
        (fixture("aws-vcpu-quota.v1beta2.yaml"), fixture("still-creating.v1beta2.yaml"));
    let mut inventory = Inventory::default();
    quota.iter().for_each(|object| drop(inventory.insert(object)));
    let revision = |inventory: &Inventory| inventory.trees().next().unwrap().revision();
    let (first, listed) = (revision(&inventory), inventory.revision());

    other.iter().for_each(|object| drop(inventory.insert(object)));
    assert_eq!(revision(&inventory), first);
    let event = quota.last().unwrap();
    inventory.insert(event);
    assert!(revision(&inventory).0 == first.0 && revision(&inventory) != first);
    inventory.remove_stale("", "Event", listed);
    assert_eq!(revision(&inventory).0, first.0 - 1);
    inventory.remove(event);
    inventory.remove_stale("infrastructure.cluster.x-k8s.io", "AWSMachine", listed);
    assert_eq!((revision(&inventory).0, inventory.missing().len()), (first.0 - 5, 3));
}

#[test]
fn a_field_of_any_type_is_no_panic() {
    fn paths(value: &Value, path: &str, all: &mut Vec<String>) {
        all.push(path.to_owned());
        for (key, child) in
            value.as_object().into_iter().flatten().filter(|(key, _)| !key.contains('/'))
        {
            paths(child, &format!("{path}/{key}"), all);
        }
    }
    let objects = fixture("still-creating.v1beta2.yaml");
    for (index, object) in objects.iter().enumerate() {
        let mut all = Vec::new();
        paths(object, "", &mut all);
        for (path, odd) in all
            .iter()
            .flat_map(|path| [(path, Value::from(-1)), (path, "9999-12-30T22:00:00Z".into())])
        {
            let mut spoilt = objects.clone();
            *spoilt[index].pointer_mut(path).unwrap() = odd;
            let mut inventory = Inventory::default();
            spoilt.iter().for_each(|object| drop(inventory.insert(object)));
            let clock = Clock::some_time_after(inventory.latest_time().unwrap());
            for tree in inventory.trees() {
                let reading = trellis_sources::cluster_api::read(
                    &tree,
                    &Default::default(),
                    clock,
                    &PoolCauses::default(),
                );
                assert!(reading.cluster.status.diagnoses.len() <= 1, "{path}");
            }
        }
    }
}
