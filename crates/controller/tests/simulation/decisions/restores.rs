//! One side loses what the other still knows.

use trellis_api::{DeletionPolicy, keys};
use trellis_controller::request::Kind;

use super::{APPLY, SCALE, edit};
use crate::model::Edit::{Policy, Retry};
use crate::model::Etcd::{ControlPlane, Gardener};
use crate::model::Event::*;
use crate::model::Neighbour::{Deletes, Restores};
use crate::model::Opening::{Empty, LeftByKim, Ready};
use crate::model::{Event, Intruder, World};

#[test]
fn a_restored_server_or_a_dropped_annotation_breaks_no_invariant() {
    let twin = Apply { runtime: "b", shoot: "one", id: "x" };
    let cases: [(&str, _, &[Event]); _] = [
        (
            "a generation is used again for another spec",
            LeftByKim,
            &[Settle, SCALE, RollBack(ControlPlane), Resync("one"), SCALE],
        ),
        ("the same, under KIM's status", LeftByKim, &[SCALE, RollBack(ControlPlane), SCALE]),
        (
            "the cache has a Shoot that the restore took away",
            Empty,
            &[
                Settle,
                Freeze(Kind::Shoot),
                APPLY,
                RollBack(Gardener),
                RollBack(ControlPlane),
                twin,
                Settle,
            ],
        ),
        (
            "a restore takes a restored Runtime back to before it claimed its Shoot",
            Ready,
            &[Restore("a"), BackUp, RollBack(ControlPlane)],
        ),
        (
            "the cache has another's Shoot that the restore took away",
            Empty,
            &[
                Intrude("one", Intruder::Foreign),
                Settle,
                Freeze(Kind::Shoot),
                RollBack(Gardener),
                APPLY,
                Settle,
            ],
        ),
        (
            "the cache has a Runtime that the restore took away",
            Empty,
            &[APPLY, Settle, Freeze(Kind::Runtime), RollBack(ControlPlane), Settle],
        ),
        (
            "a webhook drops KIM's only mark from the confirmation of a deletion",
            LeftByKim,
            &[Webhook(Some(keys::shoot::RUNTIME_ID)), Delete("a"), Settle],
        ),
        (
            "another control plane's GardenerCluster outlives its Runtime and its Shoot",
            Empty,
            &[Neighbour(Restores), RollBack(Gardener), APPLY, Settle, Neighbour(Deletes)],
        ),
        (
            "another control plane takes the name and the id of a Shoot that has vanished",
            Ready,
            &[DeleteShoot("one"), Neighbour(Restores), Settle, Delete("a")],
        ),
        (
            "a GardenerCluster without Runtime or Secret names another control plane's Shoot",
            Ready,
            &[
                edit(Policy(DeletionPolicy::Orphan)),
                Delete("a"),
                Settle,
                DeleteShoot("one"),
                Settle,
                Neighbour(Restores),
                Settle,
                DeleteSecret("x"),
            ],
        ),
        (
            "a webhook drops KIM's only mark from a retry, and another control plane is waiting",
            LeftByKim,
            &[
                Settle,
                Neighbour(Restores),
                Webhook(Some(keys::shoot::RUNTIME_ID)),
                Crash,
                edit(Retry),
                Run { moves: 24, seed: 12297 },
            ],
        ),
    ];
    for (situation, opening, events) in cases {
        let mut world = World::new(opening);
        world.play(events);
        world.converge();
        assert_eq!(world.violation(), None, "{situation}");
    }
}
