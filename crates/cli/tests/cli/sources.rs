//! Saved objects of Cluster API, and saved Shoots.

use insta::assert_snapshot;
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

#[test]
fn explain_gives_each_tree_exactly_its_diagnosis() {
    for (file, at, expected) in cases() {
        let run = run(&format!("explain -f {TREES}/{file} --at {at} -o json"));
        assert_eq!(
            (causes(&run), run.json()["kind"].take()),
            (expected, "Cluster".into()),
            "{file}"
        );
    }
}

#[test]
fn a_quota_four_objects_down_is_shown_at_its_step() {
    let words = format!("explain cluster/birch -f {TREES} --at 2026-03-04T09:30:00Z");
    assert_snapshot!(run(&words).exits(1).stdout);
}

#[test]
fn a_file_with_several_clusters_asks_which() {
    let error = run(&format!("explain -f {TREES}")).exits(2).stderr;
    assert!(error.contains("several clusters") && error.contains("cluster/alder"), "{error}");
    let error = run(&format!("explain shoot/birch -f {TREES}")).exits(2).stderr;
    assert!(error.contains("there is no Shoot \"birch\""), "{error}");
}

#[test]
fn a_boot_log_turns_a_failed_extension_into_its_cause() {
    let explain = format!("explain alder -f {TREES} --at 2026-03-04T09:25:00Z -o json");
    let log = "../../../../diagnose/tests/fixtures/evidence/capz-cloud-init-output.log";
    let in_log = causes(&run(&format!("diagnose {log} -o json"))).remove(0);
    let found = causes(&run(&format!("{explain} --logs {log}")));
    assert_eq!(found, [in_log, "BootstrapFailed".into()]);

    let error = run(&format!("{explain} --logs no-such.log")).exits(2).stderr;
    assert!(error.contains("cannot read the logs in no-such.log"), "{error}");
}

#[test]
fn a_kind_that_was_not_saved_is_unknown() {
    let mut items = documents("aws-vcpu-quota.v1beta2.yaml");
    items.retain(|object| object["kind"] != "AWSMachine");
    let list = json!({"kind": "List", "items": items}).to_string();
    let view = pipe("explain -f - --at 2026-03-04T09:30:00Z -o json", list).json();
    assert_eq!(view["unknown"], json!(["AWSMachine"]));
}

#[test]
fn a_saved_shoot_is_explained_and_reported() {
    let run = pipe("explain -f - -o json", shoot().to_string());
    assert_eq!(causes(&run), ["CredentialsInvalid"]);
    assert_eq!(run.json()["diagnoses"][0]["field"], "spec.credentialsBindingName");
    assert!(
        pipe("report -f -", shoot().to_string()).exits(0).stdout.contains("CredentialsInvalid")
    );
}
