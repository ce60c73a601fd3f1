//! Create or adopt, and what a deletion takes with it.

use trellis_api::keys::shoot::{RUNTIME_NAME, RUNTIME_UID};
use trellis_api::{DeletionPolicy, SignedDuration};
use trellis_controller::request::Kind;

use super::{APPLY, SCRIPTED, after, edit};
use crate::model::Edit::{DropAnnotations, Policy, Relabel, Rename, Set, Unset};
use crate::model::Event::*;
use crate::model::Opening::{Empty, LeftByKim, Ready};
use crate::model::{Aim, Event, Fate, Fault, Intruder, Machine, Switch, World};

const ALIKE: Event = Intrude("one", Intruder::Unmarked(Machine::Small));
const UNLIKE: Event = Intrude("one", Intruder::Unmarked(Machine::Large));
const FOREIGN: Event = Intrude("one", Intruder::Foreign);

const fn on_create(fate: Fate, crash: bool) -> Event {
    Arm(Fault { aim: Aim::ShootWrite, fate, crash })
}

#[test]
fn a_runtime_takes_and_deletes_only_a_shoot_that_is_its_own() {
    let (consent, recreate) = (edit(Set(Switch::Adopt)), edit(Set(Switch::Recreate)));
    let (stays, goes) = (true, false);
    let cases: [(&str, _, &[Event], _, _); _] = [
        ("there is no Shoot", Empty, &[APPLY], "Ready Ready", goes),
        ("it carries our id", LeftByKim, &[], "Ready Ready", goes),
        ("it knows the Runtime from before a restore", Ready, &[Restore("a")], "Ready Ready", goes),
        ("it has no id, and is alike", Empty, &[ALIKE, APPLY], "Ready Ready", stays),
        (
            "it has no id, and differs",
            Empty,
            &[UNLIKE, APPLY],
            "Failed AdoptionNeedsConsent",
            stays,
        ),
        ("it differs, and someone consents", Empty, &[UNLIKE, APPLY, consent], "Ready Ready", goes),
        ("it carries another id", Empty, &[FOREIGN, APPLY], "Failed ShootOwnedByOther", stays),
        (
            "consent does not reach another's Shoot",
            Empty,
            &[FOREIGN, APPLY, consent],
            "Failed ShootOwnedByOther",
            stays,
        ),
        (
            "another's is being deleted",
            Empty,
            &[SCRIPTED, FOREIGN, DeleteShoot("one"), APPLY],
            "Pending AwaitingShootName",
            stays,
        ),
        (
            "another's was deleted",
            Empty,
            &[FOREIGN, DeleteShoot("one"), APPLY],
            "Ready Ready",
            goes,
        ),
        ("ours is gone", Ready, &[DeleteShoot("one")], "Failed ShootVanished", goes),
        (
            "ours is gone, and a replacement is asked for",
            Ready,
            &[DeleteShoot("one"), Settle, recreate],
            "Ready Ready",
            goes,
        ),
        ("the spec renames it", Ready, &[edit(Rename("two"))], "Failed InvalidSpec", goes),
        ("the id label is edited", Ready, &[edit(Relabel("y"))], "Ready Ready", goes),
        (
            "the id label is edited, and the binding dropped",
            Ready,
            &[edit(Relabel("y")), edit(DropAnnotations)],
            "Ready Ready",
            goes,
        ),
    ];
    for (situation, opening, events, expected, shoot_stays) in cases {
        let mut world = after(opening, events);
        assert_eq!(world.shows("a"), expected, "{situation}");
        world.play(&[Delete("a")]);
        world.pass(SignedDuration::from_mins(2));
        let servers = world.servers();
        assert_eq!(servers.shoots.all().count(), usize::from(shoot_stays), "{situation}");
        assert_eq!(servers.runtimes.all().count(), 0, "{situation}");
        assert_eq!(
            servers.clusters.all().count() + servers.secrets.all().count(),
            0,
            "{situation}"
        );
    }
}

#[test]
fn a_twin_comes_and_goes_without_touching_the_original() {
    let cases = [
        ("a copy, with annotations and finalizer", Copy { from: "a", to: "b" }),
        ("the same Shoot and id", Apply { runtime: "b", shoot: "one", id: "x" }),
        ("the same Shoot under another id", Apply { runtime: "b", shoot: "one", id: "y" }),
        ("the same id for another Shoot", Apply { runtime: "b", shoot: "two", id: "x" }),
    ];
    for ((situation, twin), opening) in
        cases.into_iter().flat_map(|it| [(it, Ready), (it, LeftByKim)])
    {
        let mut world = after(opening, &[]);
        let versions = |world: &World| {
            let servers = world.servers();
            [servers.shoots.version(), servers.clusters.version(), servers.secrets.version()]
        };
        let before = versions(&world);
        world.then(&[twin]);
        assert_eq!(world.shows("b"), "Failed ShootOwnedByOther", "{situation}");
        world.then(&[Delete("b")]);
        assert!(world.servers().runtimes.get("b").is_none(), "{situation}");
        assert_eq!(
            (world.shows("a"), versions(&world)),
            ("Ready Ready".into(), before),
            "{situation}"
        );
    }
}

#[test]
fn a_twin_does_not_wait_for_a_deletion_that_is_refused() {
    let protect = edit(Policy(DeletionPolicy::Protect));
    let world = after(Ready, &[protect, Copy { from: "a", to: "b" }, Delete("a")]);
    assert_eq!(world.shows("a"), "Terminating DeletionProtected");
    assert_eq!(world.shows("b"), "Failed ShootOwnedByOther");
}

#[test]
fn the_finalizer_outlasts_a_create_that_nobody_has_seen_land() {
    let cases: [(&str, &[Event]); _] = [
        ("it lands late", &[on_create(Fate::Late, false)]),
        ("it lands late, after a restart", &[on_create(Fate::Late, true)]),
        (
            "it lands late, and the watch is behind",
            &[Settle, Freeze(Kind::Shoot), on_create(Fate::Late, false)],
        ),
        (
            "its answer is lost, and the watch is behind",
            &[Settle, Freeze(Kind::Shoot), on_create(Fate::AnswerLost, false)],
        ),
    ];
    for (situation, faults) in cases {
        let mut world = after(Empty, faults);
        world.play(&[APPLY, Settle, Delete("a")]);
        world.pass(SignedDuration::from_mins(2));
        assert!(world.journal().contains("sends DeleteShoot"), "{situation}");
        world.then(&[Thaw(Kind::Shoot)]);
        assert_eq!(world.shoot_uid(), None, "{situation}");
        assert!(world.servers().runtimes.get("a").is_none(), "{situation}");
    }
}

#[test]
fn a_change_that_awaits_its_window_still_does_under_the_next_owner() {
    let mut world = after(Empty, &[ALIKE, Settle, Confine("one"), APPLY]);
    world.then(&[Copy { from: "a", to: "b" }, Delete("a")]);
    assert_eq!(world.shows("b"), "Pending AwaitingMaintenanceWindow");
    world.then(&[Maintain("one")]);
    assert_eq!(world.shows("b"), "Ready Ready");
}

#[test]
fn a_runtime_that_lost_its_id_still_removes_its_authentication() {
    let lose = [DeleteShoot("one"), edit(DropAnnotations), edit(Relabel("y")), Delete("a")];
    let mut world = after(Ready, &lose);
    world.pass(SignedDuration::from_mins(2));
    assert!(world.servers().runtimes.get("a").is_none());
    assert_eq!(world.servers().config_maps.all().count(), 0);
}

#[test]
fn one_order_to_recreate_makes_one_replacement() {
    let mut world = after(Ready, &[]);
    let original = world.shoot_uid();
    world.then(&[DeleteShoot("one"), Settle, edit(Set(Switch::Recreate))]);
    assert!(world.shoot_uid().is_some() && world.shoot_uid() != original);
    world.then(&[DeleteShoot("one")]);
    assert_eq!((world.shows("a"), world.shoot_uid()), ("Failed ShootVanished".into(), None));
}

#[test]
fn a_runtime_that_lost_the_race_for_a_name_may_choose_another() {
    for (situation, winner) in [("it has another id", FOREIGN), ("it has none", UNLIKE)] {
        let mut world = after(Empty, &[on_create(Fate::Dropped, false), APPLY, Settle, winner]);
        world.play(&[edit(Rename("two"))]);
        world.pass(SignedDuration::from_mins(2));
        assert_eq!(world.shows("a"), "Ready Ready", "{situation}");
        assert_eq!(world.status("a").shoot.unwrap().name, "two", "{situation}");
    }
}

#[test]
fn a_lost_answer_or_a_late_request_leaves_nothing_behind() {
    let arm = |aim, fate| Arm(Fault { aim, fate, crash: false });
    let (late, recreate) = (on_create(Fate::Late, false), Switch::Recreate);
    let cases: [(&str, _, &[Event]); _] = [
        ("a GardenerCluster lands late", Empty, &[arm(Aim::KubeconfigWrite, Fate::Late), APPLY]),
        (
            "a create lands after another's Shoot was adopted, and has vanished",
            Empty,
            &[late, APPLY, Settle, ALIKE, Settle, DeleteShoot("one")],
        ),
        (
            "a create lands after its repeat and a restart",
            Empty,
            &[late, APPLY, Settle, Wait(2), Settle, Crash],
        ),
        (
            "a replacement lands late, and is no longer wanted",
            LeftByKim,
            &[
                Settle,
                DeleteShoot("one"),
                Settle,
                late,
                edit(Set(recreate)),
                Settle,
                edit(Unset(recreate)),
            ],
        ),
        (
            "the watch hides that a refused create has unbound the Runtime",
            Empty,
            &[
                BindingMissing(true),
                arm(Aim::ShootWrite, Fate::Dropped),
                APPLY,
                Settle,
                Wait(2),
                Settle,
                Freeze(Kind::Runtime),
                arm(Aim::RuntimeEdit, Fate::AnswerLost),
                Wait(75),
                Settle,
                BindingMissing(false),
                Wait(400),
                Settle,
            ],
        ),
    ];
    for (situation, opening, events) in cases {
        let mut world = World::new(opening);
        world.play(&[events, &[Settle, Delete("a")]].concat());
        world.converge();
        assert_eq!(world.violation(), None, "{situation}");
    }
}

#[test]
fn a_shoot_that_names_an_unknown_runtime_is_taken_once_the_server_knows_none_either() {
    let mut world = World::new(Ready);
    world.keep_journal();
    world.script("one", |shoot| {
        shoot["metadata"]["annotations"][RUNTIME_NAME] = "former".into();
        shoot["metadata"]["annotations"][RUNTIME_UID] = "its-uid".into();
    });
    world.then(&[]);
    assert!(world.journal().contains("sends GetRuntime former"));
    assert_eq!(world.shows("a"), "Ready Ready");
    let live = world.servers().shoots.get("one").unwrap();
    assert_eq!(live.shoot.annotation(RUNTIME_NAME), Some("a"));
}
