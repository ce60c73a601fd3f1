//! `render`, and `diff` against a saved Shoot.

use std::fs;

use insta::assert_snapshot;
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::plugin::{Run, command, finish, fixture, pipe, run};

/// `diff` of `manifest` against the Shoot as it is once `runtime.yaml` has been written over it.
fn diff(words: &str, manifest: String) -> Run {
    let live = NamedTempFile::new().unwrap();
    fs::write(&live, run("render runtime.yaml --live shoot.yaml").exits(0).stdout).unwrap();
    finish(command(words).arg("--live").arg(live.path()), manifest)
}

#[test]
fn render_prints_the_shoot_and_nothing_else() {
    let outcome = run("render runtime.yaml --project demo").exits(0);
    assert_eq!(outcome.stderr, "");
    assert_snapshot!(outcome.stdout);
}

#[test]
fn render_over_a_live_shoot_keeps_what_gardener_set() {
    let live: Value = serde_saphyr::from_str(&fixture("shoot.yaml")).unwrap();
    let merged = run("render runtime.yaml --live shoot.yaml -o json").exits(0).json();
    for kept in
        ["/metadata/resourceVersion", "/spec/kubernetes/version", "/spec/maintenance/timeWindow"]
    {
        assert_eq!(merged.pointer(kept), Some(live.pointer(kept).unwrap()), "{kept}");
    }
}

#[test]
fn render_prints_no_shoot_while_any_manifest_has_a_fault() {
    let outcome = run("render runtime.yaml slips.yaml").exits(1);
    assert_eq!(outcome.stdout, "");
    assert!(outcome.stderr.contains("slips.yaml:10:5"));
}

#[test]
fn a_saved_shoot_of_another_name_is_not_taken_for_no_shoot() {
    let renamed = fixture("runtime.yaml").replace("name: probe", "name: other");
    let outcome = pipe("diff --live shoot.yaml", renamed).exits(2);
    assert_eq!(outcome.stderr, "error: --live holds no Shoot named other\n");
}

#[test]
fn diff_finds_nothing_in_a_shoot_that_is_up_to_date() {
    let outcome = diff("diff", fixture("runtime.yaml")).exits(0);
    assert_eq!(outcome.stdout, "probe: Shoot probe is up to date\n");
}

#[test]
fn diff_marks_what_replaces_nodes() {
    let changed = fixture("runtime.yaml").replace("maximum: 20", "maximum: 30");
    let changed = changed.replace("m6i.large", "m6i.xlarge");
    assert_snapshot!(diff("diff", changed.clone()).exits(1).stdout);
    assert_snapshot!("diff_as_json", diff("diff -o json", changed).exits(1).stdout);
}

#[test]
fn diff_fails_only_on_what_it_is_told_to() {
    let issuer = "      kubeAPIServer: {oidcConfig: {issuerURL: 'https://a.example.com', \
                  clientID: a, usernameClaim: sub, usernamePrefix: ''}}\n      version:";
    let cases = [
        ("more nodes", "maximum: 20", "maximum: 30", [1, 0, 0]),
        ("another machine type", "m6i.large", "m6i.xlarge", [1, 1, 1]),
        ("a renamed pool", "cpu-worker-0", "other", [1, 1, 1]),
        ("an issuer", "      version:", issuer, [1, 0, 1]),
        ("a refused change", "10.250.0.0/22", "10.180.0.0/22", [1, 1, 1]),
    ];
    for (situation, from, to, expected) in cases {
        let codes = ["any", "replace", "access,replace"].map(|what| {
            diff(&format!("diff --fail-on={what}"), fixture("runtime.yaml").replace(from, to)).code
        });
        assert_eq!(codes, expected, "{situation}");
    }
}

#[test]
fn diff_shows_what_is_refused() {
    let moved = fixture("runtime.yaml").replace("10.250.0.0/22", "10.180.0.0/22");
    assert_snapshot!(diff("diff", moved).exits(1).stdout);
}

#[test]
fn diff_refuses_the_shoot_of_another_runtime() {
    let label = "  labels: {kyma-project.io/runtime-id: stranger}\nspec:";
    let report =
        diff("diff -o json", fixture("runtime.yaml").replace("spec:", label)).exits(1).json();
    assert_eq!(report["runtimes"][0]["diagnoses"][0]["cause"], "ShootOwnedByOther");
}
