//! What Gardener's status shows of a running cluster: runs, rolling updates, waking and migration.

use serde_json::{Value, json};
use trellis_api::ConditionType::{EveryNodeReady, Stalled};
use trellis_api::{SignedDuration, StepName, StepState};

use super::{SCALE, SCRIPTED, after, edit, operation};
use crate::model::Event::{Crash, Delete};
use crate::model::{Edit, Opening, World};

fn run(generation: i64, task: &str) -> Value {
    let last = operation("Reconcile", "Processing", task);
    json!({"observedGeneration": generation, "lastOperation": last})
}

fn step(world: &World) -> StepName {
    world.status("a").steps.iter().find(|step| step.state == StepState::Running).unwrap().name
}

#[test]
fn a_routine_run_does_not_make_an_unhealthy_cluster_ready() {
    let nodes = |status, reason| {
        let message = "not enough ready worker nodes registered in the cluster (0/1)";
        json!([{"type": "EveryNodeReady", "status": status, "reason": reason, "message": message}])
    };
    let mut world = after(Opening::Ready, &[SCRIPTED]);
    world.gardener_says(&json!({"conditions": nodes("False", "MissingNodes")}));
    let before = world.status("a");

    let mut masked = run(1, "Deploying Kubernetes API server");
    masked["conditions"] = nodes("Progressing", "MissingNodes");
    world.gardener_says(&masked);
    world.then(&[Crash]);
    let during = world.status("a");
    assert_eq!((during.conditions, during.diagnoses), (before.conditions, before.diagnoses));

    world.gardener_says(&json!({"conditions": nodes("Progressing", "EveryNodeReady")}));
    assert_eq!(world.condition(EveryNodeReady), "Unknown Progressing");
    assert_eq!(world.shows("a"), "Ready Ready");
}

#[test]
fn a_rolling_update_is_overdue_only_once_no_machine_moves() {
    let waits: [fn(u32) -> String; 2] = [
        |done| {
            format!(
                "Waiting until machines are available (9/10 desired machine(s) available, \
                 {done}/10 machine(s) updated, 1 machine(s) pending)..."
            )
        },
        |done| {
            format!(
                "Waiting until all old machines are drained and terminated. \
                 Waiting for {} machine(s)...",
                10 - done
            )
        },
    ];
    for wait in waits {
        let task = "Waiting until worker pools have been reconciled";
        let mut world = after(Opening::Ready, &[SCRIPTED, SCALE]);
        for done in 1..6 {
            let mut status = run(2, task);
            let error = format!(
                "task {task:?} failed: retry failed with context deadline exceeded, last error: {}",
                wait(done)
            );
            status["lastErrors"] = json!([{"taskID": task, "description": error}]);
            world.gardener_says(&status);
            world.pass(SignedDuration::from_mins(12));
            assert_eq!(world.shows("a"), "Pending Updating", "{}", wait(done));
        }
        world.pass(SignedDuration::from_mins(20));
        assert_eq!(world.shows("a"), "Pending NoProgress");
    }
}

#[test]
fn steps_follow_gardeners_flow_and_never_go_back() {
    use StepName::*;
    let flow = [
        ("Deploying control plane namespace", Infrastructure),
        ("Deploying seed system resources", Infrastructure),
        ("Waiting until Shoot infrastructure has been reconciled", Infrastructure),
        ("Deploying extension resources before kube-apiserver", ControlPlane),
        ("Cleaning up stale Istio ingress namespaces of Kubernetes API server", ControlPlane),
        ("Waiting until shoot namespaces have been reconciled", ControlPlane),
        ("Configuring worker pools", Workers),
        ("Deploying external domain DNS record", Workers),
        ("Deploying control plane blackbox-exporter", SystemComponents),
        ("Restarting control plane pods", SystemComponents),
    ];
    let mut world = after(Opening::Ready, &[SCRIPTED, SCALE]);
    for (task, expected) in flow {
        world.gardener_says(&run(2, task));
        assert_eq!(step(&world), expected, "{task}");
    }

    let task = "Waiting until extension resources handled after kube-apiserver are ready";
    let mut world = after(Opening::Ready, &[SCRIPTED, SCALE]);
    let mut failing = run(2, "Deploying control plane namespace");
    failing["lastErrors"] = json!([{"taskID": task, "description": "it is broken"}]);
    world.gardener_says(&failing);
    assert_eq!(step(&world), ControlPlane);
}

#[test]
fn a_failed_migration_is_reported_and_retried_for_whatever_waits_for_it() {
    for (waiting, state) in [(Delete("a"), "Terminating"), (SCALE, "Failed")] {
        let failed = |code| {
            json!({
                "lastOperation": operation("Restore", "Failed", "The flow failed."),
                "lastErrors": [{"description": "the cloud said no", "codes": [code]}],
            })
        };
        let generation =
            |world: &World| world.servers().shoots.get("one").unwrap().shoot.metadata.generation;

        let mut world = after(Opening::Ready, &[SCRIPTED]);
        world.gardener_says(&failed("ERR_INFRA_QUOTA_EXCEEDED"));
        world.then(&[waiting]);
        assert_eq!(world.shows("a"), format!("{state} QuotaExceeded"));
        assert_eq!(world.condition(Stalled), "True QuotaExceeded");
        assert_eq!(world.status("a").diagnoses.len(), 1);
        world.then(&[edit(Edit::Retry)]);
        assert_eq!(generation(&world), 2, "a retry on request, while {state}");

        let mut world = after(Opening::Ready, &[SCRIPTED]);
        world.gardener_says(&failed("ERR_INFRA_RESOURCES_DEPLETED"));
        world.play(&[waiting]);
        world.pass(SignedDuration::from_mins(10));
        assert_eq!(generation(&world), 2, "an automatic retry, while {state}");
    }
}

#[test]
fn a_kubeconfig_is_renewed_once_when_a_new_authority_is_prepared() {
    for (situation, skew) in [("the clocks agree", 0), ("Gardener's clock is ahead", 3600)] {
        let mut world = after(Opening::Ready, &[SCRIPTED]);
        let version = |world: &World| world.servers().secrets.version();
        let before = version(&world);
        let rotation = |authorities| json!({"credentials": {"rotation": {"certificateAuthorities": authorities}}});

        let now = world.servers().now + SignedDuration::from_secs(skew);
        world.gardener_says(&rotation(json!({"phase": "Preparing", "lastInitiationTime": now})));
        assert_eq!(version(&world), before, "{situation}");
        let prepared = json!({"phase": "Prepared", "lastInitiationFinishedTime": now});
        world.gardener_says(&rotation(prepared));
        world.then(&[Crash]);
        assert_eq!(version(&world), before + 1, "{situation}");
    }
}

#[test]
fn an_update_waits_for_a_waking_cluster_unless_that_fails() {
    let awake = json!({"hibernated": false});
    let stuck = json!({"lastErrors": [{"description": "the cloud said no"}]});
    for end in [awake, stuck] {
        let mut world = after(Opening::Ready, &[SCRIPTED]);
        world.gardener_says(&json!({"hibernated": true}));
        let version = world.servers().shoots.version();
        world.then(&[SCALE]);
        assert_eq!(world.servers().shoots.version(), version);
        assert_eq!(world.shows("a"), "Pending Waiting");
        world.gardener_says(&end);
        assert_eq!(world.servers().shoots.get("one").unwrap().shoot.metadata.generation, 2);
    }
}
