//! The planner on chosen situations. Races are left to the simulation in `crates/controller`.

use kube::ResourceExt;
use serde_json::{Value, json};
use trellis_api::rollout::{Phase, RolloutStatus, RuntimeRollout};
use trellis_api::{Runtime, SignedDuration, Timestamp, keys};
use trellis_rollout::{Member, Observation, Plan, Rules, plan};

const START: &str = "2030-01-01T00:00:00Z";

fn rollout(mut spec: Value) -> RuntimeRollout {
    spec["selector"] = json!({});
    spec["change"] = json!({"kubernetesVersion": "1.30"});
    let metadata = json!({"name": "up", "uid": "a-own", "generation": 1});
    serde_json::from_value(json!({"metadata": metadata, "spec": spec})).unwrap()
}

/// `health` is its state and the status of its `Ready` condition, which has a cause unless true.
fn runtime(name: &str, version: &str, health: (&str, &str), assignment: Option<&str>) -> Runtime {
    let condition = |type_, status| {
        json!({"type": type_, "status": status, "reason": "QuotaExceeded", "message": "No quota. ".repeat(99),
            "observedGeneration": 1, "lastTransitionTime": START})
    };
    let mut conditions = vec![condition("Ready", health.1)];
    conditions.extend((health.0 == "Failed").then(|| condition("Stalled", "True")));
    let status = json!({"state": health.0, "provisioningCompleted": true, "conditions": conditions,
        "versions": [{"component": "Kubernetes", "version": version}]});
    let metadata = json!({"name": name, "generation": 1});
    let mut runtime: Runtime =
        serde_json::from_value(json!({"metadata": metadata, "status": status})).unwrap();
    if let Some(state) = assignment {
        let value = json!({"rollout": "up", "runtime": name, "stage": "a", "startedAt": START,
            "wasHealthy": true, "state": state, "finishedAt": START});
        let key = format!("{}own", keys::runtime::ROLLOUT_PREFIX);
        runtime.annotations_mut().insert(key, value.to_string());
    }
    runtime
}

const READY: (&str, &str) = ("Ready", "True");
const ILL: (&str, &str) = ("Ready", "False");
const PENDING: (&str, &str) = ("Pending", "False");
const STALLED: (&str, &str) = ("Failed", "False");

/// Plans, and stores the status.
fn step(rollout: &mut RuntimeRollout, runtimes: &[Runtime], minutes: i64) -> Plan {
    let rules = Rules::of(&rollout.spec).unwrap();
    let members: Vec<_> =
        runtimes.iter().filter_map(|it| Member::of(it, rollout, &rules)).collect();
    let now = START.parse::<Timestamp>().unwrap() + SignedDuration::from_mins(minutes);
    let plan =
        plan(&Observation { rollout, members: &Vec::from_iter(&members), rollouts: &[], now });
    rollout.status = plan.status.clone().or(rollout.status.take());
    plan
}

fn status(rollout: &RuntimeRollout) -> &RolloutStatus {
    rollout.status.as_ref().unwrap()
}

#[test]
fn a_runtime_is_done_failed_or_skipped_by_its_status_and_the_time() {
    let (applied, finished) = (Some("Applied"), Some("Finished"));
    let cases = [
        ("it needs the change", "1.29.4", READY, None, 0, "updating Updating"),
        ("it has an update of its own", "1.29.4", PENDING, None, 0, "waiting Waiting"),
        ("it has the change", "1.30.1", READY, None, 0, "done Complete"),
        ("it is further", "1.31.0", READY, None, 0, "skipped Complete"),
        ("it would skip a minor version", "1.28.9", READY, None, 0, "skipped Complete"),
        ("it was in trouble before", "1.29.4", ILL, None, 0, "skipped Complete"),
        ("Gardener works", "1.30.1", PENDING, applied, 119, "updating Updating"),
        ("Gardener takes too long", "1.30.1", PENDING, applied, 120, "failed TimedOut"),
        ("it stalls", "1.30.1", STALLED, applied, 1, "failed QuotaExceeded"),
        ("it soaks", "1.30.1", READY, finished, 59, "soaking Soaking"),
        ("it falls ill in the soak", "1.30.1", ILL, finished, 59, "failed QuotaExceeded"),
        ("it has soaked", "1.30.1", READY, finished, 60, "done Complete"),
    ];
    for (situation, version, health, assignment, minutes, expected) in cases {
        let mut rollout = rollout(json!({"stages": [{"name": "a", "soak": "1h"}]}));
        let runtimes = [runtime("one", version, health, assignment)];
        step(&mut rollout, &runtimes, minutes);
        let counts = status(&rollout).runtimes.unwrap();
        let (state, _) = counts.by_state().find(|(_, count)| *count == 1).unwrap();
        let reason = &status(&rollout).conditions[0].reason;
        assert_eq!(format!("{state} {reason}"), expected, "{situation}");
        assert_eq!(step(&mut rollout, &runtimes, minutes).status, None, "{situation}");
    }
}

#[test]
fn a_resume_accepts_the_failures_so_far_and_no_later_one() {
    let mut rollout = rollout(json!({"stages": [{"name": "a"}], "maxFailures": 1}));
    let mut phase_with = |failures: usize, resume: &str| {
        rollout.annotations_mut().insert(keys::rollout::RESUME.to_owned(), resume.to_owned());
        let runtimes = (0..9).map(|number| match number < failures {
            true => runtime(&number.to_string(), "1.30.1", STALLED, Some("Applied")),
            false => runtime(&number.to_string(), "1.29.4", READY, None),
        });
        step(&mut rollout, &Vec::from_iter(runtimes), 1);
        status(&rollout).phase.unwrap()
    };
    assert_eq!(phase_with(1, "first"), Phase::Progressing);
    assert_eq!(phase_with(2, "first"), Phase::Halted);
    assert_eq!(phase_with(2, "second"), Phase::Progressing);
    assert_eq!(phase_with(3, "second"), Phase::Progressing);
    assert_eq!(phase_with(4, "second"), Phase::Halted);
    assert_eq!(phase_with(0, "second"), Phase::Halted);
}

#[test]
fn a_failure_counts_although_the_runtime_has_lost_its_annotation() {
    let mut rollout = rollout(json!({}));
    step(&mut rollout, &[runtime("one", "1.29.4", READY, None)], 0);
    for _ in 0..2 {
        step(&mut rollout, &[runtime("one", "1.30.1", STALLED, None)], 1);
        assert_eq!(
            (status(&rollout).phase, status(&rollout).failed.len()),
            (Some(Phase::Halted), 1)
        );
    }
}

#[test]
fn the_largest_status_stays_under_64_kb() {
    let mut stages = vec![json!({"name": "a", "maxConcurrent": "100%"})];
    stages.extend((1..20).map(|number| json!({"name": format!("{number:063}")})));
    let mut rollout = rollout(json!({"stages": stages, "maxFailures": 1000}));
    let runtimes = (0..1000).map(|number| {
        let name = format!("{number:0253}");
        match number % 3 {
            0 => runtime(&name, "1.29.4", READY, None),
            1 => runtime(&name, "1.29.4", STALLED, None),
            _ => runtime(&name, "1.30.1", STALLED, Some("Applied")),
        }
    });
    step(&mut rollout, &Vec::from_iter(runtimes), 1);
    let status = status(&rollout);
    assert_eq!((status.in_progress.len(), status.failed.len()), (150, 20));
    let bytes = json!(status).to_string().len();
    assert!((50_000..64_000).contains(&bytes), "{bytes}");
}
