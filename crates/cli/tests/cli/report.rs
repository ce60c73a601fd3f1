//! The data of a report. `e2e/tests/report` drives its page in a browser.

use serde_json::json;

use crate::plugin::{command, finish, run};
use crate::server::run_on_fleet;

const SAVED: &str = "report -f fleet.yaml --at 2025-03-10T12:00:00Z";

#[test]
fn a_report_lists_the_clusters_that_live_and_those_that_are_gone() {
    let report = run(&format!("{SAVED} --since 7d -o json")).exits(0).json();
    let clusters = report["clusters"].as_array().unwrap().iter();
    let standings: Vec<_> = clusters.map(|it| json!([it["name"], it["standing"]])).collect();
    let expected = json!([
        ["shop", "Ready"],
        ["asleep", "Hibernated"],
        ["revoked", "Troubled"],
        ["billing", "Gone"],
        ["ledger", "Gone"],
        ["search", "Gone"],
    ]);
    assert_eq!(json!(standings), expected);
    assert_eq!(report["incidents"].as_array().unwrap().len(), 4, "one is older than 7 days");
}

#[test]
fn service_levels_leave_out_what_users_and_accounts_caused() {
    let levels = &run(&format!("{SAVED} -o json")).exits(0).json()["serviceLevels"];
    assert_eq!(levels["creates"], json!({"good": 4, "total": 6}), "two lacked capacity");
    let running = 3 * (9 * 24 + 12) * 3600;
    assert_eq!(levels["runningSeconds"], json!({"good": running, "total": running}));
    assert_eq!(levels["operations"][0]["owners"], json!({"Account": 2, "Cloud": 2}));
    assert_eq!(levels["operations"][0]["recoverySeconds"]["median"], 3000);
}

#[test]
fn a_selector_narrows_the_history_too() {
    let report = run_on_fleet("report -l team=none -o json").exits(0).json();
    assert_eq!((&report["clusters"], &report["incidents"]), (&json!([]), &json!([])));
}

#[test]
fn a_file_and_a_pipe_get_the_same_page() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("fleet.html");
    assert!(finish(command(SAVED).arg(&file), "").exits(0).stdout.starts_with("✓ Wrote"));
    assert_eq!(std::fs::read_to_string(file).unwrap(), run(SAVED).exits(0).stdout);
}
