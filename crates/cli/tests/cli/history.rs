//! What reads incidents: `history`, `explain` for a Runtime that is gone, and `check --fleet`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::plugin::{fixture, run};
use crate::server::{run_on_fleet, run_serving};

const SAVED: &str = "-f fleet.yaml --at 2025-03-10T12:00:00Z";

#[test]
fn incidents_are_listed_counted_or_told_in_full() {
    let shown = ["", "--by cause", "--by owner", "--by region", "billing"].map(|words| {
        format!("$ history {words}\n{}", run(&format!("history {words} {SAVED}")).stdout)
    });
    assert_snapshot!(shown.join("\n"));
}

#[test]
fn ids_causes_and_times_narrow_the_history() {
    let cases = [
        ("instance-9", 0, "billing"),
        ("c-b111", 0, "billing"),
        ("--cause QuotaExceeded", 1, "billing ledger"),
        ("--since 7d", 1, "billing ledger revoked search"),
        ("--since 2h", 1, "ledger revoked search"),
        ("shop --since 7d", 0, ""),
    ];
    for (words, code, expected) in cases {
        let found = run(&format!("history {words} {SAVED} -o json")).exits(code).json();
        let incidents = found["incidents"].as_array().unwrap().iter();
        let names: Vec<_> = incidents.map(|it| it["runtime"].as_str().unwrap()).collect();
        assert_eq!(names.join(" "), expected, "{words}");
    }
}

#[test]
fn an_incident_is_flat_json() {
    let incident = &run_on_fleet("history billing -o json").exits(0).json()["incidents"][0];
    let expected = json!({
        "runtime": "billing", "provider": "aws", "region": "eu-west-2", "operation": "Create",
        "step": "Workers", "cause": "QuotaExceeded", "owner": "Account", "outcome": "Deleted",
        "since": "2025-03-04T09:12:00Z", "until": "2025-03-04T10:02:00Z",
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&incident[key], value, "{key}");
    }
}

#[test]
fn a_runtime_that_is_gone_is_explained_from_its_incidents() {
    assert_snapshot!(run(&format!("explain billing {SAVED}")).exits(1).stdout);
    for id in ["billing", "instance-9", "c-b111"] {
        let view = run_on_fleet(&format!("explain {id} -o json")).exits(1).json();
        assert_eq!(view["gone"], true, "{id}");
        assert_eq!(view["diagnoses"][0]["cause"], "QuotaExceeded", "{id}");
    }
    assert!(run_on_fleet("explain nobody").exits(2).stderr.contains("no Runtime"));
}

#[test]
fn a_running_cluster_shows_its_versions_and_history_and_keeps_commands_whole() {
    let shown = ["shop", "revoked"].map(|name| run(&format!("explain {name} {SAVED}")).stdout);
    assert_snapshot!(shown.join("\n"));
}

#[test]
fn without_the_crd_only_history_fails() {
    let run = |words| run_serving(words, &["Runtime", "Event"]);
    assert!(run("history").exits(2).stderr.contains("their CRD is not installed"));
    assert_eq!(run("explain shop").exits(0).stderr, "");
    for words in ["check runtime.yaml --fleet", "report"] {
        assert!(run(words).exits(0).stderr.contains("left out: cannot list"), "{words}");
    }
}

/// The fleet's warnings for `runtime.yaml`, with some of its words replaced.
fn warnings(replacements: &[(&str, &str)]) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let replace = |text: String, (old, new): &(&str, &str)| text.replace(old, new);
    std::fs::write(&file, replacements.iter().fold(fixture("runtime.yaml"), replace)).unwrap();
    let words = format!("check {} --fleet -o json", file.path().display());
    let report: Value = run_on_fleet(&words).exits(0).json();
    let warnings = report["warnings"].as_object().unwrap().keys();
    warnings.filter(|warning| warning.contains("lately")).cloned().collect()
}

#[test]
fn check_names_the_recent_incidents_and_refuses_nothing() {
    assert_eq!(
        warnings(&[]),
        [
            "It asks for m6i.large in eu-central-1b, which has lately failed with \
             CapacityUnavailable in 1 incident: search-1 (of search, ongoing).",
            "It asks for more from the account aws-account in eu-central-1, which has lately failed \
             with QuotaExceeded in 1 incident: ledger-1 (of ledger, ongoing).",
        ]
    );
}

#[test]
fn check_warns_only_of_what_the_manifest_shares_with_an_incident() {
    let cases: [(&str, &[_], _); 7] = [
        ("another machine type", &[("m6i.large", "m5.large")], (false, true)),
        ("a zone whose incident is long over", &[(" eu-central-1b,", "")], (false, true)),
        ("another account", &[("aws-account", "spare")], (true, false)),
        ("another region", &[("eu-central-1", "us-east-1")], (false, false)),
        ("its own incident", &[("name: probe", "name: search")], (false, true)),
        ("no more nodes than it has", &[("name: probe", "name: shop")], (true, false)),
        ("more nodes", &[("name: probe", "name: shop"), ("mum: 20", "mum: 30")], (true, true)),
    ];
    for (situation, replacements, expected) in cases {
        let said = warnings(replacements).concat();
        assert_eq!((said.contains("Capacity"), said.contains("Quota")), expected, "{situation}");
    }
}
