//! A status is written only when its meaning changed.

use serde_json::{Value, json};
use trellis_api::SignedDuration;

use super::{APPLY, SCALE, SCRIPTED, after, edit, operation};
use crate::model::Edit::{Broken, Machine};
use crate::model::Event::Crash;
use crate::model::Machine::Unheard;
use crate::model::{Event, Opening, World};

fn writes(world: &World) -> usize {
    world.servers().runtimes.version()
}

fn erring(text: &str, time: &str) -> Value {
    let mut last = operation("Create", "Error", text);
    last["lastUpdateTime"] = json!(time);
    let errors = [json!({"description": text, "lastUpdateTime": time})];
    json!({"observedGeneration": 1, "lastOperation": last, "lastErrors": errors})
}

fn running(task: &str, progress: i32) -> Value {
    let mut last = operation("Create", "Processing", task);
    last["progress"] = json!(progress);
    json!({"observedGeneration": 1, "lastOperation": last})
}

#[test]
fn request_ids_and_times_are_no_change_of_meaning() {
    let text = |error, id, time| format!("{error} at {time}\n\tstatus code: 400, request id: {id}");
    let (limit, denied) = ("VcpuLimitExceeded: too many vCPUs", "AuthFailure: not authorized");
    let (first, second) =
        ("7c1f0a52-93be-4d10-8a77-0d5e3b6c9f21", "e48b26d9-105a-4c3e-b6f4-92a7c8d1e035");
    let (early, late) = ("2030-01-01T00:00:10Z", "2030-01-01T00:00:50Z");
    let cases = [
        ("the request id differs", erring(&text(limit, second, early), early), 0),
        ("the times differ", erring(&text(limit, first, late), late), 0),
        ("the error differs", erring(&text(denied, first, early), early), 1),
    ];
    for (situation, again, expected) in cases {
        let mut world = after(Opening::Empty, &[SCRIPTED, APPLY]);
        world.gardener_says(&erring(&text(limit, first, early), early));
        let before = writes(&world);
        world.gardener_says(&again);
        world.pass(SignedDuration::from_mins(2));
        assert_eq!(writes(&world) - before, expected, "{situation}");
    }
}

#[test]
fn progress_is_written_once_per_step_or_thirty_seconds() {
    let mut world = after(Opening::Empty, &[SCRIPTED, APPLY]);
    let moments = [
        ("a step begins", 0, "Deploying Shoot infrastructure", 10, 10),
        ("it moves on", 10, "Waiting until Shoot infrastructure has been reconciled", 15, 10),
        ("and on", 19, "Waiting until Shoot infrastructure has been reconciled", 18, 10),
        (
            "thirty seconds are up",
            1,
            "Waiting until Shoot infrastructure has been reconciled",
            18,
            18,
        ),
        ("the next step begins", 1, "Deploying Kubernetes API server", 30, 30),
    ];
    for (moment, seconds, task, progress, shown) in moments {
        world.pass(SignedDuration::from_secs(seconds));
        world.gardener_says(&running(task, progress));
        assert_eq!(world.status("a").progress, Some(shown), "{moment}");
    }
}

#[test]
fn what_stands_still_causes_no_request() {
    let cases: [(&str, _, &[Event]); _] = [
        ("a cluster is ready", Opening::Ready, &[SCALE]),
        ("our checks refuse a create", Opening::Empty, &[APPLY, edit(Broken(true))]),
        ("our checks refuse an update", Opening::Ready, &[edit(Broken(true))]),
        ("Gardener refuses a create", Opening::Empty, &[APPLY, edit(Machine(Unheard))]),
        ("Gardener refuses an update", Opening::Ready, &[edit(Machine(Unheard))]),
    ];
    for (situation, opening, events) in cases {
        let mut world = after(opening, events);
        let before = world.requests();
        // Up to the earliest probe that can fall due.
        world.pass(SignedDuration::from_mins(2));
        assert_eq!(world.requests(), before, "{situation}");
    }
}

#[test]
fn a_restart_costs_a_ready_runtime_no_request() {
    assert_eq!(after(Opening::Ready, &[Crash]).requests(), 0);
}
