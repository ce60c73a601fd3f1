//! What the gardenlet writes, as merge patches of a Shoot's status.

use serde_json::{Value, json};

use super::failure::{Failure, Outcome, machine, technical_id};
use super::flow::{ADDRESSED, Flow, Task};
use crate::Json;
use crate::gardener::garden::Garden;
use crate::gardener::shoot::is_deleting;
use crate::json::now;

/// Each condition, with its reason and message when all is well.
const HEALTH: [(&str, &str, &str); 5] = [
    (
        "APIServerAvailable",
        "HealthzRequestSucceeded",
        "API server /healthz endpoint responded with success status code.",
    ),
    ("ControlPlaneHealthy", "ControlPlaneRunning", "All control plane components are healthy."),
    (
        "ObservabilityComponentsHealthy",
        "ObservabilityComponentsRunning",
        "All observability components are healthy.",
    ),
    ("EveryNodeReady", "EveryNodeReady", "All nodes are ready."),
    ("SystemComponentsHealthy", "SystemComponentsRunning", "All system components are healthy."),
];

pub(super) fn operation(kind: &str, state: &str, progress: i64, description: &str) -> Value {
    json!({
        "type": kind, "state": state, "progress": progress,
        "description": description, "lastUpdateTime": now(),
    })
}

pub(super) fn begun(garden: &Garden, shoot: &Value) -> Value {
    let last = shoot.at("status.lastOperation");
    let (kind, description) = match (last.text("type"), last["state"] == "Succeeded") {
        _ if is_deleting(shoot) => ("Delete", "Deletion of Shoot cluster in progress."),
        ("Migrate", _) | ("Restore", false) => {
            ("Restore", "Restoration of Shoot cluster initialized.")
        }
        ("", _) | ("Create", false) => ("Create", "Reconciliation of Shoot cluster initialized."),
        _ => ("Reconcile", "Reconciliation of Shoot cluster initialized."),
    };
    let mut status = json!({
        "lastOperation": operation(kind, "Processing", 0, description),
        "observedGeneration": shoot.number("metadata.generation"),
        "seedName": shoot.at("spec.seedName"),
        "technicalID": technical_id(garden, shoot),
        "uid": shoot.at("metadata.uid"),
        "gardener": {"id": "sandbox", "name": "gardenlet", "version": "v1.155.2"},
    });
    if !shoot.has("status.retryCycleStartTime")
        || shoot.at("status.observedGeneration") != shoot.at("metadata.generation")
    {
        status.set("retryCycleStartTime", now());
    }
    if !shoot.has("status.conditions") {
        let message =
            "The condition has been initialized but its semantic check has not been performed yet.";
        let unchecked =
            HEALTH.map(|(kind, ..)| check(shoot, kind, "Unknown", "ConditionInitialized", message));
        status.set("conditions", unchecked.to_vec());
    }
    status
}

pub(super) fn running(garden: &Garden, shoot: &Value, task: &Task) -> anyhow::Result<Value> {
    reached(garden, shoot, "Processing", task.progress, task.name)
}

pub(super) fn succeeded(garden: &Garden, shoot: &Value) -> anyhow::Result<Value> {
    let kind = shoot.text("status.lastOperation.type");
    let done = match kind {
        "Delete" => "deleted",
        "Migrate" => "prepared for migration",
        "Restore" => "restored",
        _ => "reconciled",
    };
    let description = format!("Shoot cluster has been successfully {done}.");
    let mut status = reached(garden, shoot, "Succeeded", 100, &description)?;
    status.set("lastErrors", Value::Null);
    status.set("retryCycleStartTime", Value::Null);
    if kind == "Delete" {
        return Ok(status);
    }

    garden.clusters.roll_out(shoot)?;
    let hibernated = shoot.at("spec.hibernation.enabled") == true;
    let conditions = HEALTH.map(|(kind, reason, message)| match hibernated {
        true => {
            check(shoot, kind, "True", "ConditionNotChecked", "Shoot cluster has been hibernated.")
        }
        false => check(shoot, kind, "True", reason, message),
    });
    let constraints = ["HibernationPossible", "MaintenancePreconditionsSatisfied"].map(|kind| {
        check(shoot, kind, "True", "NoProblematicWebhooks", "All webhooks are properly configured.")
    });
    status.set("hibernated", hibernated);
    status.set("conditions", conditions.to_vec());
    status.set("constraints", constraints.to_vec());
    Ok(status)
}

pub(super) fn failed(
    garden: &Garden,
    shoot: &Value,
    task: &Task,
    failure: &Failure,
) -> anyhow::Result<Value> {
    let kind = shoot.text("status.lastOperation.type");
    let error = format!("task {:?} failed: {}", task.name, failure.wrapped(garden, shoot));
    let description = format!("Flow {:?} encountered task errors: [{error}]", Flow::of(kind).name);
    let mut status = if failure.outcome == Outcome::Failed {
        let mut status = reached(garden, shoot, "Failed", task.progress, &description)?;
        status.set("retryCycleStartTime", Value::Null);
        status
    } else {
        reached(
            garden,
            shoot,
            "Error",
            task.progress,
            &format!("{description} Operation will be retried."),
        )?
    };
    let mut entry = json!({"description": error, "taskID": task.name, "lastUpdateTime": now()});
    if !failure.codes.is_empty() {
        entry.set("codes", failure.codes.clone());
    }
    status.set("lastErrors", vec![entry]);

    if failure.stage == "workers" && kind == "Create" {
        let report = format!(
            "Worker extension ({}/{}) reports failing health check: machine {:?} failed: {}",
            technical_id(garden, shoot),
            shoot.name(),
            machine(garden, shoot),
            failure.text(garden, shoot),
        );
        // Until a creation has succeeded, Gardener shows a failing check as Progressing.
        let conditions = HEALTH.map(|(kind, reason, message)| match kind {
            "EveryNodeReady" => check(shoot, kind, "Progressing", "WorkerUnhealthyReport", &report),
            _ => check(shoot, kind, "True", reason, message),
        });
        status.set("conditions", conditions.to_vec());
    }
    Ok(status)
}

fn reached(
    garden: &Garden,
    shoot: &Value,
    state: &str,
    progress: i64,
    description: &str,
) -> anyhow::Result<Value> {
    let kind = shoot.text("status.lastOperation.type");
    let mut status = json!({"lastOperation": operation(kind, state, progress, description)});
    if kind != "Delete" && progress >= ADDRESSED {
        status.set("advertisedAddresses", garden.clusters.addresses(shoot)?);
    }
    Ok(status)
}

/// A condition or constraint. One that has not changed keeps its times.
fn check(shoot: &Value, kind: &str, status: &str, reason: &str, message: &str) -> Value {
    let lists = ["status.conditions", "status.constraints"];
    match lists.iter().find_map(|list| shoot.entry(list, "type", kind)) {
        Some(last) if last["status"] == status && last["message"] == message => last.clone(),
        _ => json!({
            "type": kind, "status": status, "reason": reason, "message": message,
            "lastTransitionTime": now(), "lastUpdateTime": now(),
        }),
    }
}
