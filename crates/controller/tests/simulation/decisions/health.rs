//! The traps in a Shoot's status.

use serde_json::{Value, json};
use trellis_api::ConditionType::{EveryNodeReady, Healthy, Ready};
use trellis_api::{SignedDuration, State};

use super::{APPLY, SCALE, SCRIPTED, after, edit, operation};
use crate::model::Event::{Crash, GardenerDown, Hibernate, Settle};
use crate::model::{Edit, Opening, Switch};

fn failed(generation: i64, codes: &[&str]) -> Value {
    json!({
        "observedGeneration": generation,
        "lastOperation": operation("Reconcile", "Failed", "The flow failed."),
        "lastErrors": [{"description": "the cloud said no", "codes": codes}],
    })
}

fn nodes(status: &str) -> Value {
    let message = "not enough ready worker nodes registered in the cluster (0/1)";
    json!([{"type": "EveryNodeReady", "status": status, "reason": "MissingNodes", "message": message}])
}

#[test]
fn an_update_is_judged_only_by_a_run_on_its_own_generation() {
    let (quota, throttled) = ("ERR_INFRA_QUOTA_EXCEEDED", "ERR_INFRA_RATE_LIMITS_EXCEEDED");
    let run =
        |kind, state| json!({"observedGeneration": 2, "lastOperation": operation(kind, state, "")});
    let cases = [
        ("the success is the old spec's", json!({"observedGeneration": 1}), "Pending Updating"),
        ("the failure is the old spec's", failed(1, &[quota]), "Pending Updating"),
        ("the run has only started", run("Reconcile", "Processing"), "Pending Updating"),
        ("its state is unknown to us", run("Reconcile", "Pondering"), "Pending Updating"),
        (
            "a migration has taken the control plane down",
            run("Migrate", "Succeeded"),
            "Pending Migrating",
        ),
        ("it is being restored", run("Restore", "Processing"), "Pending Migrating"),
        ("Gardener gave up", failed(2, &[quota]), "Failed QuotaExceeded"),
        ("Gardener gave up, and names no cause", failed(2, &[]), "Failed Unclassified"),
        ("Gardener will revive it by itself", failed(2, &[throttled]), "Pending RateLimited"),
    ];
    for (situation, status, expected) in cases {
        let mut world = after(Opening::Ready, &[SCRIPTED, SCALE]);
        world.gardener_says(&status);
        world.pass(SignedDuration::from_mins(5));
        assert_eq!(world.shows("a"), expected, "{situation}");
        assert!(!world.journal().contains("Retry"), "{situation}");
    }
}

#[test]
fn an_update_waits_for_a_migration_to_end() {
    let mut world = after(Opening::Ready, &[SCRIPTED]);
    world.gardener_says(&json!({"lastOperation": operation("Migrate", "Processing", "")}));
    world.then(&[SCALE]);
    assert_eq!(world.shows("a"), "Pending Migrating");
    assert!(!world.journal().contains("UpdateShoot"));
    world.gardener_says(&json!({"lastOperation": operation("Restore", "Succeeded", "")}));
    assert!(world.journal().contains("UpdateShoot"));
}

#[test]
fn a_ready_cluster_keeps_its_state_and_only_trouble_turns_ready_off() {
    let routine = operation("Reconcile", "Processing", "Deploying Kubernetes API server");
    let cases = [
        ("a routine run", json!({"lastOperation": routine}), "True", "True"),
        ("a routine run fails", failed(1, &["ERR_INFRA_QUOTA_EXCEEDED"]), "False", "True"),
        (
            "a check has no verdict after a run",
            json!({"conditions": nodes("Progressing")}),
            "True",
            "Unknown",
        ),
        ("a check fails", json!({"conditions": nodes("False")}), "False", "False"),
    ];
    for (situation, status, ready, healthy) in cases {
        let mut world = after(Opening::Ready, &[SCRIPTED]);
        let sound = world.servers().shoots.get("one").unwrap().whole["status"].clone();
        world.gardener_says(&status);
        assert_eq!(world.status("a").state, State::Ready, "{situation}");
        assert!(world.condition(Ready).starts_with(ready), "{situation}");
        assert!(world.condition(Healthy).starts_with(healthy), "{situation}");
        world.gardener_says(&sound);
        assert_eq!(world.condition(Ready), "True Ready", "{situation}, and passes");
    }
}

#[test]
fn progressing_is_a_failure_only_while_a_create_or_delete_masks_one() {
    let cases = [
        ("a create is under way", "Create", "Processing", "False"),
        ("a delete is failing", "Delete", "Error", "False"),
        ("a later run is under way", "Reconcile", "Processing", "Unknown"),
    ];
    for (situation, kind, state, expected) in cases {
        let mut world = after(Opening::Empty, &[SCRIPTED, APPLY]);
        world.gardener_says(&json!({
            "observedGeneration": 1,
            "lastOperation": operation(kind, state, ""),
            "conditions": nodes("Progressing"),
        }));
        assert!(world.condition(EveryNodeReady).starts_with(expected), "{situation}");
    }
}

#[test]
fn an_unschedulable_shoot_is_not_taken_for_a_healthy_one() {
    let why =
        "Failed to schedule Shoot: none out of the 3 seeds has a matching provider for \"aws\"";
    let mut world = after(Opening::Empty, &[SCRIPTED, APPLY]);
    world.gardener_says(&json!({"lastOperation": operation("Create", "Pending", why)}));
    assert_eq!(world.shows("a"), "Pending NoSeedAvailable");
}

#[test]
fn a_hibernated_cluster_is_ready_of_unknown_health_and_set_up_when_it_wakes() {
    let mut world = after(Opening::Ready, &[Hibernate("one", true), Settle, SCALE]);
    assert_eq!(world.shows("a"), "Ready Hibernated");
    assert_eq!(world.condition(Healthy), "Unknown Hibernated");
    assert!(!world.journal().contains("SetUp"));
    world.then(&[Hibernate("one", false)]);
    assert_eq!(world.condition(Healthy), "True Healthy");
    assert!(world.journal().contains("SetUp"));
}

#[test]
fn gardeners_last_word_on_health_counts_for_the_grace_period() {
    let mut world = after(Opening::Ready, &[Settle, GardenerDown(true)]);
    assert_eq!(world.condition(Healthy), "True Healthy");
    world.pass(SignedDuration::from_mins(2));
    assert_eq!(world.condition(Healthy), "Unknown GardenerUnreachable");
    assert_eq!(world.condition(Ready), "True Ready");
    world.then(&[GardenerDown(false)]);
    assert_eq!(world.condition(Healthy), "True Healthy");
}

#[test]
fn a_set_up_that_waits_for_the_cluster_to_wake_outlasts_a_shoot_that_cannot_be_seen() {
    let mut world =
        after(Opening::Ready, &[Hibernate("one", true), Settle, SCALE, GardenerDown(true), Crash]);
    world.pass(SignedDuration::from_mins(3));
    world.then(&[GardenerDown(false), Hibernate("one", false)]);
    assert!(world.journal().contains("SetUp"));
}

#[test]
fn an_update_that_is_held_up_hides_no_sickness() {
    let mut world = after(Opening::Ready, &[SCRIPTED, edit(Edit::Set(Switch::Suspend)), SCALE]);
    world.gardener_says(&json!({"conditions": nodes("False")}));
    assert_eq!(world.shows("a"), "Pending ComponentUnhealthy");
}

#[test]
fn a_step_is_overdue_only_once_it_stands_still() {
    let mut world = after(Opening::Ready, &[SCRIPTED, SCALE]);
    for progress in [70, 75, 80] {
        let mut last = operation("Reconcile", "Processing", "Configuring worker pools");
        last["progress"] = json!(progress);
        world.gardener_says(&json!({"observedGeneration": 2, "lastOperation": last}));
        world.pass(SignedDuration::from_mins(20));
        assert_eq!(world.shows("a"), "Pending Updating", "at {progress}%");
    }
    world.pass(SignedDuration::from_mins(11));
    assert_eq!(world.shows("a"), "Pending NoProgress");
}
