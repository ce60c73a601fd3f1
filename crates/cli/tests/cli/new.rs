//! `options` and `new`.

use insta::assert_snapshot;
use serde_json::json;

use crate::plugin::{pipe, run};

const NEW: &str = "new shop --provider aws --binding account --cloud-profile profile.yaml";

#[test]
fn options_show_what_a_region_offers() {
    assert_snapshot!(
        run("options --region eu-central-1 --cloud-profile profile.yaml").exits(0).stdout
    );
}

#[test]
fn options_leave_out_what_cannot_be_had_and_give_each_expiry() {
    let profile = json!({"kind": "CloudProfile", "metadata": {"name": "ours"}, "spec": {
        "type": "aws",
        "regions": [{"name": "north", "zones": [{"name": "a", "unavailableMachineTypes": ["rare"]}]}],
        "machineTypes": [{"name": "rare"}, {"name": "retired", "usable": false}, {"name": "usual"}],
        "kubernetes": {"versions": [
            {"version": "1.9.0", "lifecycle": [{}, {"classification": "expired", "startTime": "2099-01-01T00:00:00Z"}]},
            {"version": "1.10.0"},
            {"version": "1.11.0", "lifecycle": [{"startTime": "2099-01-01T00:00:00Z"}]},
        ]},
    }});
    let report = pipe("options --region north --cloud-profile - -o json", profile.to_string())
        .exits(0)
        .json();
    let offer = &report["providers"][0];
    assert_eq!(
        (&offer["machineTypes"][0]["name"], offer["machineTypes"].get(1)),
        (&json!("usual"), None)
    );
    let versions = json!([
        {"version": "1.10.0", "classification": "supported", "expiresAt": null},
        {"version": "1.9.0", "classification": "supported", "expiresAt": "2099-01-01T00:00:00Z"},
    ]);
    assert_eq!(offer["kubernetesVersions"], versions);
}

#[test]
fn options_name_the_alternatives_to_what_is_unknown() {
    for (flag, expected) in
        [("--provider asw", "there are aws"), ("--region eu-west2", "are eu-west-2,")]
    {
        let error = run(&format!("options --cloud-profile profile.yaml {flag}")).exits(2).stderr;
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_new_manifest_passes_check() {
    let new =
        run(&format!("{NEW} --region eu-west-2 --purpose production --kubernetes-version 1.30"));
    let new = new.exits(0);
    assert_eq!(new.stderr, "");
    pipe("check --cloud-profile profile.yaml", &new.stdout).exits(0);
    assert_snapshot!(new.stdout);
}

#[test]
fn default_zones_are_those_that_have_the_machine_type() {
    let words =
        format!("{NEW} --region eu-central-1 --purpose production --machine-type g6.xlarge");
    let runtime = run(&format!("{words} -o json")).exits(0).json();
    let zones = &runtime["spec"]["shoot"]["provider"]["workers"][0]["zones"];
    assert_eq!(*zones, json!(["eu-central-1a", "eu-central-1b"]));
}

#[test]
fn a_bad_value_is_laid_on_its_flag_and_nothing_is_printed() {
    for (flag, value) in [
        ("--machine-type", "m6i.lrage"),
        ("--zones", "eu-west-2a,eu-central-1a"),
        ("--kubernetes-version", "1.27.9"),
        ("--image", "windows"),
        ("--image-version", "1312.3.0 --image gardenlinux"),
        ("--volume-type", "gp9"),
        ("--volume-size", "50"),
        ("--max", "1 --min 2"),
        ("--purpose", "fun"),
        ("--shoot-name", "Shop"),
    ] {
        let refused = run(&format!("{NEW} --region eu-west-2 {flag} {value}")).exits(1);
        assert_eq!(refused.stdout, "");
        let named = refused.stderr.lines().filter_map(|line| line.strip_prefix("  Flag      "));
        assert!(named.flat_map(|it| it.split(", ")).any(|it| it == flag), "{}", refused.stderr);
    }
}

#[test]
fn a_misspelt_region_is_the_only_fault_and_an_empty_value_is_bad_usage() {
    let refused = run(&format!("{NEW} --region eu-wset-2")).exits(1).stderr;
    assert_eq!(refused.matches('✗').count(), 1, "{refused}");
    assert!(refused.contains(r#"Did you mean "eu-west-2"?"#), "{refused}");
    run(&format!("{NEW} --region eu-west-2 --admin=")).exits(2);
}

#[test]
fn without_a_profile_new_asks_for_what_it_cannot_choose() {
    let words = "new shop --provider aws --region eu-west-2 --binding account";
    let asked = run(words).exits(1).stderr;
    assert!(asked.contains("--machine-type") && asked.contains("--zones"), "{asked}");
    let unchecked = run(&format!("{words} --machine-type m6i.large --zones eu-west-2a")).exits(0);
    assert!(unchecked.stderr.contains("not checked"), "{}", unchecked.stderr);
}
