//! `fleet` on running clusters: stalls, hibernation, versions and upkeep.

use serde_json::json;

use crate::server::run_on_fleet;

#[test]
fn a_stalled_running_cluster_is_in_trouble_and_a_hibernated_one_is_not() {
    let shown = run_on_fleet("fleet").exits(1).stdout;
    for line in [
        "3 Runtimes: 2 ready (1 hibernated), 1 in trouble",
        "✗ 1 of 3 in eu-central-1: CredentialsInvalid",
        "! 1 Runtime: Kubernetes 1.9.4 expired",
        "! 1 Runtime: MaintenanceFailed",
        "Next: kubectl trellis explain revoked",
    ] {
        assert!(shown.contains(line), "{line}\n{shown}");
    }
}

#[test]
fn versions_are_counted_in_the_order_of_their_numbers() {
    let shown = run_on_fleet("fleet --by version").exits(1).stdout;
    let table = "\
VERSION  EXPIRES     TOTAL  READY  HIBERNATED  PENDING  TERMINATING  IN TROUBLE
1.9.4    2025-03-22      1      1           -        -            -           -
1.33.4   2199-01-31      2      1           1        -            -           1
";
    assert!(shown.contains(table), "{shown}");
}

#[test]
fn a_filter_keeps_the_runtimes_that_it_asks_for() {
    let cases = [
        ("--expiring 30d", 1, "/expiring/0/runtimes/0/name", json!("shop")),
        ("--expiring 100000d", 3, "/expiring/1/version", json!("1.33.4")),
        ("--cause credentialsinvalid", 1, "/problems/0/total", json!(3)),
        ("--cause MaintenanceFailed", 1, "/upkeep/0/runtimes/0/name", json!("asleep")),
        ("--cause CredentialsInvalid --expiring 30d", 0, "/problems", json!([])),
    ];
    for (flags, total, pointer, expected) in cases {
        let summary = run_on_fleet(&format!("fleet {flags} -o json")).exits(total.min(1)).json();
        assert_eq!(summary["total"], total, "{flags}");
        assert_eq!(summary.pointer(pointer), Some(&expected), "{flags}");
    }
    let none = run_on_fleet("fleet --cause DiskFull").exits(0).stdout;
    assert_eq!(none, "No Runtimes in namespace kcp-system with DiskFull.\n");
}

#[test]
fn wait_ends_at_a_stalled_running_cluster() {
    let shown = run_on_fleet("wait revoked").exits(1).stdout;
    assert!(shown.starts_with("✗ revoked runs, but has stalled"), "{shown}");
}
