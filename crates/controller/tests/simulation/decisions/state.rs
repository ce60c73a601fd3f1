//! When `state` is what. The broker reads nothing else.

use trellis_api::State::{Failed, Pending, Terminating};
use trellis_api::{SignedDuration, State};

use super::{APPLY, SCALE, SCRIPTED, after, edit};
use crate::model::Edit::{Broken, Machine, Retry, Set, Unset};
use crate::model::Event::*;
use crate::model::Machine::{Large, Unheard};
use crate::model::Opening::{Empty, Ready};
use crate::model::Trouble::{Hiccup, NoCapacity, NoQuota};
use crate::model::{Aim, Event, Fate, Fault, Switch};

const DONE: State = State::Ready;

#[test]
fn state_passes_through_exactly_these_values() {
    let fault = |fate| Arm(Fault { aim: Aim::ShootWrite, fate, crash: false });
    let (suspend, resume) = (edit(Set(Switch::Suspend)), edit(Unset(Switch::Suspend)));
    let recreate = edit(Set(Switch::Recreate));
    let cases: [(&str, _, &[Event], &[State]); _] = [
        ("a create", Empty, &[APPLY], &[Pending, DONE]),
        ("its answer is lost", Empty, &[fault(Fate::AnswerLost), APPLY], &[Pending, DONE]),
        ("it times out, and lands later", Empty, &[fault(Fate::Late), APPLY], &[Pending, DONE]),
        (
            "it lands just after the next process has looked for it",
            Empty,
            &[
                Settle,
                Arm(Fault { aim: Aim::ShootWrite, fate: Fate::Late, crash: true }),
                APPLY,
                Run { moves: 26, seed: 54965 },
                Land,
                Run { moves: 20, seed: 55544 },
            ],
            &[Pending, DONE],
        ),
        ("Gardener is down", Empty, &[GardenerDown(true), APPLY], &[Pending]),
        ("Gardener retries an error", Empty, &[Doom(Hiccup), APPLY], &[Pending, DONE]),
        (
            "Gardener gives up on a passing cause",
            Empty,
            &[Doom(NoCapacity), APPLY],
            &[Pending, DONE],
        ),
        ("Gardener gives up on a quota", Empty, &[Doom(NoQuota), APPLY], &[Pending, Failed]),
        (
            "the quota is raised, and someone asks for a retry",
            Empty,
            &[Doom(NoQuota), APPLY, Settle, edit(Retry)],
            &[Pending, Failed, Pending, DONE],
        ),
        ("our checks refuse the spec", Empty, &[Settle, APPLY, edit(Broken(true))], &[Failed]),
        ("Gardener refuses the spec", Empty, &[APPLY, edit(Machine(Unheard))], &[Pending, Failed]),
        (
            "a missing binding appears",
            Empty,
            &[BindingMissing(true), APPLY, Settle, BindingMissing(false)],
            &[Pending, Failed, Pending, DONE],
        ),
        ("an update", Ready, &[SCALE], &[Pending, DONE]),
        ("an update that replaces nodes", Ready, &[edit(Machine(Large))], &[Pending, DONE]),
        ("a forced update", Ready, &[edit(Set(Switch::Force))], &[Pending, DONE]),
        ("an update while Gardener is down", Ready, &[GardenerDown(true), SCALE], &[Pending]),
        ("a suspended update", Ready, &[suspend, SCALE], &[Pending]),
        ("a resumed update", Ready, &[suspend, SCALE, Settle, resume], &[Pending, DONE]),
        (
            "a broken update is corrected",
            Ready,
            &[edit(Broken(true)), Settle, edit(Broken(false))],
            &[Pending, Failed, Pending, DONE],
        ),
        (
            "an update of a hibernated cluster",
            Ready,
            &[Hibernate("one", true), SCALE],
            &[Pending, DONE],
        ),
        ("an update waits for its window", Ready, &[Confine("one"), SCALE], &[Pending]),
        (
            "the window comes",
            Ready,
            &[Confine("one"), SCALE, Settle, Maintain("one")],
            &[Pending, DONE],
        ),
        (
            "the window has come, but its run has not begun",
            Ready,
            &[Confine("one"), SCALE, Settle, SCRIPTED, Maintain("one")],
            &[Pending],
        ),
        (
            "the answer to a replacement is lost",
            Ready,
            &[SCALE, Settle, DeleteShoot("one"), Settle, fault(Fate::AnswerLost), recreate],
            &[Pending, DONE, Failed, Pending, DONE],
        ),
        ("a routine run fails", Ready, &[Doom(NoQuota), Resync("one")], &[DONE]),
        ("Gardener is down for long", Ready, &[Settle, GardenerDown(true)], &[DONE]),
        ("the Secret is deleted", Ready, &[DeleteSecret("x")], &[DONE]),
        ("a deletion is stuck", Ready, &[Doom(NoQuota), Delete("a")], &[Terminating]),
    ];
    for (situation, opening, events, expected) in cases {
        let mut world = after(opening, events);
        world.pass(SignedDuration::from_mins(10));
        assert_eq!(world.servers().oracle.states["a"], expected, "{situation}");
    }
}

#[test]
fn a_passing_failure_is_retried_three_times_with_growing_pauses() {
    let mut world = after(Empty, &[Doom(NoCapacity), APPLY]);
    for (retries, minutes) in [2, 4, 8].into_iter().enumerate() {
        world.play(&[Doom(NoCapacity)]);
        world.pass(SignedDuration::from_mins(minutes - 1));
        assert_eq!(world.journal().matches("sends AutomaticRetry").count(), retries);
        assert_eq!(world.shows("a"), "Pending CapacityUnavailable");
        // The count is on the Shoot.
        world.play(&[Crash]);
        world.pass(SignedDuration::from_mins(1));
    }
    world.pass(SignedDuration::from_hours(1));
    assert_eq!(world.journal().matches("sends AutomaticRetry").count(), 3);
    assert_eq!(world.shows("a"), "Failed CapacityUnavailable");
}

#[test]
fn a_retry_is_asked_for_once_per_value() {
    let mut world = after(Empty, &[Doom(NoQuota), APPLY, Settle, Doom(NoQuota), edit(Retry)]);
    world.then(&[Crash]);
    assert_eq!(world.shows("a"), "Failed QuotaExceeded");
    let remedy = world.status("a").diagnoses.remove(0).remedy;
    assert_eq!(remedy.matches(trellis_api::keys::runtime::RETRY).count(), 1, "{remedy}");
    world.then(&[edit(Retry)]);
    assert_eq!(world.shows("a"), "Ready Ready");
}

#[test]
fn no_progress_is_timed_across_a_restart() {
    let mut world = after(Empty, &[SCRIPTED, APPLY]);
    world.pass(SignedDuration::from_mins(9));
    world.play(&[Crash]);
    world.pass(SignedDuration::from_secs(20));
    assert_eq!(world.shows("a"), "Pending Creating");
    world.pass(SignedDuration::from_secs(20));
    assert_eq!(world.shows("a"), "Pending NoProgress");

    let stuck = world.status("a");
    assert!(
        stuck.diagnoses[0]
            .summary
            .contains("Scheduling has stood still since 2030-01-01T00:00:00Z")
    );
    world.then(&[Crash]);
    assert_eq!(world.status("a"), stuck);
    world.then(&[GardenletPaused(false)]);
    assert_eq!(world.shows("a"), "Ready Ready");
}

#[test]
fn a_refusal_is_checked_again_once_its_inputs_have_changed_and_changed_back() {
    let mut world = after(Ready, &[BindingMissing(true), SCALE]);
    assert_eq!(world.shows("a"), "Failed CredentialsMissing");
    world.play(&[edit(Set(Switch::Recreate)), GardenerDown(true), Settle]);
    world.then(&[BindingMissing(false), GardenerDown(false)]);
    assert_eq!(world.shows("a"), "Ready Ready");
}
