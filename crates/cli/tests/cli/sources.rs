//! Saved objects of Cluster API, and saved Shoots.

use serde_json::{Value, json};

use crate::plugin::{Run, fixture, pipe, run};

const TREES: &str = "../../../../sources/tests/fixtures";

fn documents(file: &str) -> Vec<Value> {
    serde_saphyr::from_multiple(&fixture(&format!("{TREES}/{file}"))).unwrap()
}

/// Each tree's file, when it was seen, and its cause if it has one.
fn cases() -> Vec<(String, String, Vec<Value>)> {
    let case = |case: &Value| {
        let [file, at] = ["file", "seenAt"].map(|key| case[key].as_str().unwrap().to_owned());
        (file, at, Vec::from_iter(case["cause"].as_str().map(Value::from)))
    };
    documents("expected.yaml")[0].as_array().unwrap().iter().map(case).collect()
}

fn causes(run: &Run) -> Vec<Value> {
    let view = run.json();
    let diagnoses = view["diagnoses"].as_array().unwrap();
    assert_eq!(run.code, i32::from(!diagnoses.is_empty()), "{run:?}");
    diagnoses.iter().map(|diagnosis| diagnosis["cause"].clone()).collect()
}

fn shoot() -> Value {
    let error =
        "api error AuthFailure: AWS was not able to validate the provided access credentials";
    json!({
        "apiVersion": "core.gardener.cloud/v1beta1",
        "kind": "Shoot",
        "metadata": {"name": "alpha", "namespace": "garden-demo"},
        "spec": {"seedName": "aws-eu1", "credentialsBindingName": "account"},
        "status": {
            "lastOperation": {"type": "Create", "state": "Failed"},
            "lastErrors": [{"description": error}],
        },
    })
}

#[test]
fn diagnose_gives_each_tree_exactly_its_diagnosis() {
    for (file, _, expected) in cases() {
        assert_eq!(causes(&run(&format!("diagnose {TREES}/{file} -o json"))), expected, "{file}");
    }
}

#[test]
fn diagnose_keeps_what_other_objects_of_a_list_say() {
    let mut items = documents("aws-vcpu-quota.v1beta2.yaml");
    items.push(shoot());
    let run = pipe("diagnose -o json", json!({"kind": "List", "items": items}).to_string());
    let mut causes = causes(&run);
    causes.sort_by_key(Value::to_string);
    assert_eq!(causes, ["CredentialsInvalid", "QuotaExceeded"]);
    assert!(run.stdout.contains("spec.credentialsBindingName"), "{}", run.stdout);
}
