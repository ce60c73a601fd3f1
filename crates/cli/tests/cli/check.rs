//! `check`.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::plugin::{FIXTURES, fixture, pipe, run};

const SAMPLES: &str = "../../../../../config/samples";

#[test]
fn every_slip_is_underlined_at_once() {
    assert_snapshot!(run("check slips.yaml").exits(1).stdout);
}

#[test]
fn a_clean_manifest_is_told_what_was_not_checked() {
    assert_snapshot!(run("check runtime.yaml").exits(0).stdout);
}

#[test]
fn json_gives_each_fault_its_place() {
    let broken = fixture("runtime.yaml").replace("m6i.large", "m6i.lrage");
    assert_snapshot!(pipe("check -o json --cloud-profile profile.yaml", broken).exits(1).stdout);
}

#[test]
fn every_sample_passes() {
    let entries = fs::read_dir(format!("{FIXTURES}/{SAMPLES}")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let samples = names.filter(|name| name.ends_with(".yaml"));
    let samples: Vec<_> = samples.map(|name| format!("{SAMPLES}/{name}")).collect();
    let report = run(&format!("check -o json --cloud-profile profile.yaml {}", samples.join(" ")));
    assert_eq!(report.exits(0).json()["checked"], samples.len());
}

/// The Runtime that asks for `shoot`.
fn runtime_of(shoot: &Value) -> String {
    let mut spec = shoot["spec"].clone();
    spec.as_object_mut().unwrap().remove("cloudProfileName");
    spec["name"] = shoot["metadata"]["name"].clone();
    let more = spec["provider"]["workers"].as_array_mut().unwrap().split_off(1);
    spec["provider"]["additionalWorkers"] = more.into();
    let runtime = json!({
        "apiVersion": "infrastructuremanager.kyma-project.io/v1",
        "kind": "Runtime",
        "metadata": {"name": "probe"},
        "spec": {"shoot": spec},
    });
    runtime.to_string()
}

/// `refused-shoots.jsonl` has Shoots that a Gardener API server refused, each with the cause and
/// the field of that refusal (model-labelled). An update is one of `shoot.yaml`.
#[test]
fn what_gardener_refused_is_found_without_it() {
    const POOL: &str = "spec.shoot.provider.workers[0]";
    for line in fixture("refused-shoots.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let text = |key: &str| case[key].as_str().unwrap();
        let expected = match text("name") {
            // Trellis has a default for what these leave out.
            "worker-name-empty" | "networking-type-absent" => None,
            // A version is never lowered: the Shoot keeps its own.
            "patch-version-down" => None,
            "two-schema-faults-at-once" => Some(("InvalidSpec", format!("{POOL}.maximum"))),
            // Here Gardener's answer named no field, or one that only followed from the fault.
            "wrong-json-type" => Some(("InvalidSpec", format!("{POOL}.minimum"))),
            "patch-region" => Some(("InvalidSpec", "spec.shoot.region".to_owned())),
            _ => Some((text("cause"), text("field").to_owned())),
        };
        let verb = if case["update"] == true { "render --live shoot.yaml" } else { "check" };
        let words = format!("{verb} -o json --cloud-profile profile.yaml");
        let report = pipe(&words, runtime_of(&case["shoot"])).json();
        let found = report["diagnoses"].as_array().cloned().unwrap_or_default();
        let holds = match &expected {
            None => found.is_empty(),
            Some((cause, field)) => found.iter().any(|fault| {
                fault["cause"] == *cause && fault["field"].as_str().unwrap().starts_with(field)
            }),
        };
        assert!(holds, "{}: expected {expected:?} in {report:#}", text("name"));
    }
}

#[test]
fn one_slip_is_one_fault_and_never_passed_over() {
    let cases = [
        ("a misspelt kind", "kind: Runtime", "kind: Runtim", "kind"),
        ("no kind", "kind: Runtime\n", "", "kind"),
        ("a version that is not served", ".io/v1", ".io/v2", "apiVersion"),
        ("no name", "  name: probe\n", "", "metadata.name"),
        ("a name with capitals", "name: probe", "name: Probe", "metadata.name"),
        ("a misspelt parent", "  shoot:", "  shot:", "spec.shot"),
        (
            "a map as text",
            "{type: m6i.large}",
            "m6i.large",
            "spec.shoot.provider.workers[0].machine",
        ),
        (
            "a huge number",
            "maximum: 20",
            "maximum: 3000000000",
            "spec.shoot.provider.workers[0].maximum",
        ),
        ("an unknown provider", "type: aws", "type: hetzner", "spec.shoot.provider.type"),
    ];
    for (situation, from, to, field) in cases {
        let report = pipe("check -o json", fixture("runtime.yaml").replace(from, to)).json();
        let faults = report["diagnoses"].as_array().unwrap();
        let fields: Vec<_> = faults.iter().map(|fault| &fault["field"]).collect();
        assert_eq!(fields, [field], "{situation}");
    }
}

#[test]
fn two_runtimes_may_not_ask_for_one_shoot() {
    let original = fixture("runtime.yaml").replace("  shoot:\n", "  shoot:\n    name: shared\n");
    let both = format!("{original}---\n{}", original.replace("name: probe", "name: copy"));
    let report = pipe("check -o json", both).exits(1).json();
    assert_eq!(report["diagnoses"][0]["cause"], "ShootOwnedByOther");
    assert_eq!(report["diagnoses"][0]["runtime"], "copy");
}

#[test]
fn an_unreadable_file_does_not_hide_the_faults_of_the_others() {
    let outcome = run("check missing.yaml slips.yaml").exits(2);
    assert!(outcome.stderr.starts_with("error: cannot read missing.yaml"), "{}", outcome.stderr);
    assert!(outcome.stdout.contains("slips.yaml:10:5"));
}

#[test]
fn without_a_project_a_name_is_too_long_only_if_it_fits_none() {
    let named = |length: usize| {
        let mut runtime: Value = serde_saphyr::from_str(&fixture("runtime.yaml")).unwrap();
        runtime["spec"]["shoot"]["name"] = "n".repeat(length).into();
        runtime.to_string()
    };
    pipe("check", named(17)).exits(0);
    pipe("check --project demo", named(17)).exits(0);
    pipe("check --project demos", named(17)).exits(1);
    pipe("check", named(21)).exits(1);
}
