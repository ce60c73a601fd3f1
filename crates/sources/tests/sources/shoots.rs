//! Shoots without a Runtime.

use serde_json::{Value, json};
use trellis_api::{
    Cause, ConditionStatus, ConditionType, Retry, RuntimeStatus, State, StepName, StepState,
};
use trellis_diagnose::Catalogue;
use trellis_sources::{Clock, PlainShoot};

use crate::builder::{QUOTA, time, timestamp};

fn shoot(state: &str, error: Option<&str>) -> Value {
    let pool = |name, type_| json!({"name": name, "machine": {"type": type_, "image": {"version": "1592.4.0"}}});
    let task = "Waiting until shoot worker nodes have been reconciled";
    let errors = Vec::from_iter(error.map(|error| json!({"description": error, "taskID": task})));
    json!({
        "metadata": {"name": "alpha", "namespace": "garden-demo", "generation": 1, "creationTimestamp": time("09:00")},
        "spec": {
            "seedName": "seed",
            "secretBindingName": "account",
            "provider": {"type": "aws", "workers": [pool("small", "m6i.large"), pool("big", "m9.huge")]},
        },
        "status": {
            "observedGeneration": 1,
            "lastOperation": {"type": "Create", "state": state, "description": task, "lastUpdateTime": time("09:10")},
            "lastErrors": errors,
        },
    })
}

fn read(shoot: &Value, at: &str) -> RuntimeStatus {
    PlainShoot::from_json(shoot)
        .unwrap()
        .read(&Catalogue::builtin(), Clock::at(timestamp(at)))
        .status
}

#[test]
fn state_and_retry_follow_gardener() {
    let trying = read(&shoot("Error", Some(QUOTA)), "09:15");
    assert_eq!((trying.state, trying.diagnoses[0].retry), (State::Pending, Retry::Automatic));

    let mut failed = shoot("Failed", Some(QUOTA));
    let status = read(&failed, "09:15");
    assert_eq!((status.state, status.diagnoses[0].cause), (State::Failed, Cause::QuotaExceeded));
    let command = "kubectl annotate shoot alpha -n garden-demo gardener.cloud/operation=retry";
    assert!(status.diagnoses[0].remedy.contains(command), "{status:#?}");
    let step = status.steps.iter().find(|step| step.state == StepState::Failed);
    assert_eq!(step.unwrap().name, StepName::Workers);

    failed["metadata"]["generation"] = 2.into();
    let edited = read(&failed, "23:00");
    assert_eq!((edited.state, edited.diagnoses), (State::Pending, Vec::new()));
}

#[test]
fn fields_are_paths_in_the_shoot() {
    let cases = [
        (
            "api error AuthFailure: AWS was not able to validate the provided access credentials",
            Some("spec.secretBindingName"),
        ),
        (
            "Unsupported: Your requested instance type (m9.huge) is not supported in your requested Availability Zone (eu-west-2c).",
            Some("spec.provider.workers[1].machine.type"),
        ),
        (
            "machine shoot--demo--alpha-big-z1-abc: InvalidAMIID.NotFound: The image id '[ami-1]' does not exist",
            Some("spec.provider.workers[1].machine.image.version"),
        ),
        (QUOTA, None),
    ];
    for (error, field) in cases {
        let status = read(&shoot("Error", Some(error)), "09:15");
        assert_eq!(status.diagnoses[0].field.as_deref(), field, "{:#?}", status.diagnoses);
    }
}

#[test]
fn a_create_is_quiet_until_it_stands_still() {
    let creating = shoot("Processing", None);
    assert_eq!(read(&creating, "09:30").diagnoses, []);
    assert_eq!(read(&creating, "09:45").diagnoses[0].cause, Cause::NoProgress);
}

#[test]
fn a_running_shoot_has_its_health() {
    let mut running = shoot("Succeeded", None);
    assert_eq!(
        read(&running, "23:00").condition(ConditionType::Ready).unwrap().status,
        ConditionStatus::True
    );

    let check = json!({"type": "EveryNodeReady", "status": "False", "reason": "NodeUnhealthy", "message": "kubelet has disk pressure"});
    running["status"]["conditions"] = json!([check]);
    let status = read(&running, "23:00");
    assert_eq!((status.state, status.diagnoses[0].cause), (State::Ready, Cause::DiskFull));
    assert_eq!(status.condition(ConditionType::Healthy).unwrap().reason, "DiskFull");
}
