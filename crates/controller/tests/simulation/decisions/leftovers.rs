//! A Runtime takes with it all that it should, and nothing is made for one that is gone.

use kube::ResourceExt;
use trellis_api::DeletionPolicy::Protect;
use trellis_api::keys;
use trellis_controller::request::Kind;

use super::{APPLY, after, edit};
use crate::model::Edit::{Policy, Rebind};
use crate::model::Etcd::ControlPlane;
use crate::model::Event::*;
use crate::model::Intruder::Unmarked;
use crate::model::Machine::Small;
use crate::model::Opening::{Empty, Ready};
use crate::model::{Aim, Event, Fate, Fault, World};

#[test]
fn nothing_is_left_without_its_runtime() {
    let lost = Arm(Fault { aim: Aim::RuntimeEdit, fate: Fate::AnswerLost, crash: false });
    let held_up = Arm(Fault { aim: Aim::ConfigMapWrite, fate: Fate::Late, crash: false });
    let cases: [(&str, _, &[Event]); _] = [
        (
            "only the cache still has the Runtime whose create is tried again",
            Empty,
            &[lost, APPLY, Settle, Freeze(Kind::Runtime), RollBack(ControlPlane), Wait(75), Settle],
        ),
        (
            "a Shoot that was adopted without consent is released after a restore",
            Empty,
            &[Intrude("one", Unmarked(Small)), APPLY, Settle, Restore("a"), Delete("a")],
        ),
        (
            "a protected Runtime that never had a Shoot is deleted, and a copy wants its name",
            Empty,
            &[
                held_up,
                APPLY,
                Settle,
                Delete("a"),
                edit(Policy(Protect)),
                Copy { from: "a", to: "b" },
            ],
        ),
        (
            "the backup has a binding whose id was edited",
            Ready,
            &[edit(Rebind("one", "y")), Restore("a"), Delete("a")],
        ),
    ];
    for (situation, opening, events) in cases {
        let mut world = World::new(opening);
        world.play(events);
        world.converge();
        assert_eq!(world.violation(), None, "{situation}");
    }
}

#[test]
fn an_edited_binding_does_not_cost_a_deleted_runtimes_kubeconfig_its_protection() {
    let world = after(Ready, &[edit(Rebind("one", "y")), edit(Policy(Protect)), Delete("a")]);
    let secret = world.servers().secrets.get("kubeconfig-x").unwrap();
    assert_eq!(secret.finalizers(), [keys::PROTECTION_FINALIZER]);
}
