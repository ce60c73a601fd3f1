//! The planner on chosen situations. Races are left to the simulation in `crates/controller`.

use kube::ResourceExt;
use serde_json::{Value, json};
use trellis_api::rollout::{Phase, RolloutStatus, RuntimeRollout};
use trellis_api::{Cause, Component, Diagnosis, Runtime, SignedDuration, Timestamp, keys};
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
fn a_soak_that_cannot_end_names_what_it_waits_for() {
    let mut rollout = rollout(json!({"stages": [{"name": "a", "soak": "1h"}]}));
    let mut unseen = runtime("one", "1.30.1", READY, Some("Finished"));
    let outage = Diagnosis::new(Cause::GardenerUnreachable, "outage", "Gardener does not answer.");
    unseen.status.as_mut().unwrap().diagnoses.push(outage);
    step(&mut rollout, &[unseen], 90);
    let message = &status(&rollout).conditions[0].message;
    assert_eq!(message, "The stage a waits for one (GardenerUnreachable).");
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

/// Only `canary` is in the first of two stages.
fn staged(first: Value) -> RuntimeRollout {
    let mut rollout = rollout(json!({"stages": [first, {"name": "b"}]}));
    let selector = json!({"matchLabels": {"tier": "canary"}});
    rollout.spec.stages[0].selector = serde_json::from_value(selector).unwrap();
    rollout
}

fn with_canary(mut canary: Runtime) -> [Runtime; 2] {
    canary.labels_mut().insert("tier".to_owned(), "canary".to_owned());
    [canary, runtime("rest", "1.29.4", READY, None)]
}

fn annotate(rollout: &mut RuntimeRollout, key: &str, value: &str) {
    rollout.annotations_mut().insert(key.to_owned(), value.to_owned());
}

fn place(rollout: &RuntimeRollout) -> (Phase, &str) {
    (status(rollout).phase.unwrap(), status(rollout).stage.as_deref().unwrap())
}

#[test]
fn a_stage_with_nothing_to_do_needs_its_approval_while_later_ones_have_work() {
    let gated = || staged(json!({"name": "a", "approval": true}));
    let runtimes = with_canary(runtime("canary", "1.30.1", READY, None));
    let mut rollout = gated();
    step(&mut rollout, &runtimes, 0);
    assert_eq!(place(&rollout), (Phase::AwaitingApproval, "a"));
    annotate(&mut rollout, keys::rollout::APPROVED_STAGES, "a");
    step(&mut rollout, &runtimes, 0);
    assert_eq!(place(&rollout), (Phase::Progressing, "b"));

    let mut rollout = gated();
    step(&mut rollout, &runtimes[..1], 0);
    assert_eq!(place(&rollout), (Phase::Complete, "b"));
}

#[test]
fn a_canary_that_is_retried_late_has_its_timeout_anew_from_the_resume() {
    let mut rollout = staged(json!({"name": "a", "soak": "1h"}));
    let canary = |health| with_canary(runtime("canary", "1.30.1", health, Some("Applied")));
    step(&mut rollout, &canary(STALLED), 1);
    annotate(&mut rollout, keys::rollout::RESUME, "now");
    for (minutes, phase) in
        [(600, Phase::Progressing), (719, Phase::Progressing), (720, Phase::Halted)]
    {
        step(&mut rollout, &canary(PENDING), minutes);
        assert_eq!(place(&rollout), (phase, "a"), "{minutes}");
    }
}

#[test]
fn a_change_that_is_refused_again_stays_accepted() {
    let mut rollout = staged(json!({"name": "a"}));
    let refused = |resume: Option<&str>| {
        let mut canary = runtime("canary", "1.29.4", READY, None);
        let value = json!({"rollout": "up", "runtime": "canary", "stage": "a", "startedAt": START,
            "wasHealthy": true, "resume": resume, "state": "Refused", "reason": "", "message": ""});
        let key = format!("{}own", keys::runtime::ROLLOUT_PREFIX);
        canary.annotations_mut().insert(key, value.to_string());
        with_canary(canary)
    };
    step(&mut rollout, &refused(None), 1);
    assert_eq!(place(&rollout), (Phase::Halted, "a"));
    annotate(&mut rollout, keys::rollout::RESUME, "now");
    step(&mut rollout, &refused(None), 2);
    assert_eq!(status(&rollout).in_progress, ["canary"]);
    step(&mut rollout, &refused(Some("now")), 3);
    assert_eq!(place(&rollout), (Phase::Progressing, "b"));

    step(&mut rollout, &with_canary(runtime("canary", "1.30.1", READY, Some("Finished"))), 4);
    assert_eq!(status(&rollout).failed, []);
}

#[test]
fn a_runtime_that_nobody_serves_is_skipped_after_the_timeout_of_its_own_stage() {
    let mut rollout = staged(json!({"name": "a"}));
    let mut runtimes = with_canary(runtime("canary", "1.29.4", READY, None));
    runtimes.iter_mut().for_each(|it| it.status = None);
    let due = step(&mut rollout, &runtimes, 0).requeue_at;
    assert_eq!(due, "2030-01-01T02:00:00Z".parse().ok());
    for (minutes, stage) in [(119, "a"), (120, "b"), (239, "b")] {
        step(&mut rollout, &runtimes, minutes);
        assert_eq!(place(&rollout), (Phase::Progressing, stage), "{minutes}");
    }
    step(&mut rollout, &runtimes, 240);
    let reasons = Vec::from_iter(status(&rollout).skipped.iter().map(|it| &*it.reason));
    assert_eq!((place(&rollout).0, reasons), (Phase::Complete, vec!["StageEnded", "NotReady"]));
}

#[test]
fn an_image_version_with_another_suffix_is_not_eligible() {
    let mut rollout = rollout(json!({}));
    rollout.spec.change =
        serde_json::from_value(json!({"machineImageVersion": "1592.4.0-rc1"})).unwrap();
    let mut one = runtime("one", "1592.4.0", READY, None);
    one.status.as_mut().unwrap().versions[0].component = Component::MachineImage;
    step(&mut rollout, &[one], 0);
    assert_eq!(status(&rollout).skipped[0].reason, "NotEligible");
}
