//! `/takeover` says what the real start does.

use serde_json::{Value, json};
use trellis_api::SignedDuration;

use super::{APPLY, SCALE, edit};
use crate::model::Edit::{Broken, Set};
use crate::model::Event::{Delete, Intrude};
use crate::model::Opening::{Empty, LeftByKim};
use crate::model::{Event, Intruder, Machine, Switch, World};

#[test]
fn a_write_is_due_exactly_when_the_real_start_makes_it() {
    let (force, suspend) = (edit(Set(Switch::Force)), edit(Set(Switch::Suspend)));
    let unmarked = Intrude("one", Intruder::Unmarked(Machine::Small));
    let cases: [(&str, _, &[Event], _); _] = [
        ("the Shoot has drifted", LeftByKim, &[], Value::Null),
        ("an update is forced", LeftByKim, &[force], json!("Update")),
        ("the spec has changed", LeftByKim, &[SCALE], json!("Update")),
        ("updates are suspended", LeftByKim, &[suspend, SCALE], Value::Null),
        ("suspension wins over force", LeftByKim, &[suspend, force], Value::Null),
        ("the spec is invalid", Empty, &[APPLY, edit(Broken(true))], Value::Null),
        ("there is no Shoot", Empty, &[APPLY], json!("Create")),
        ("the Shoot has no owner", Empty, &[unmarked, APPLY], json!("Update")),
        ("the Runtime is deleted", LeftByKim, &[Delete("a")], json!("Delete")),
    ];
    for (situation, opening, events, expected) in cases {
        let mut world = World::new(opening);
        world.play(events);
        world.script("one", |shoot| shoot["spec"]["provider"]["workers"][0]["minimum"] = json!(2));
        let preview = world.takeover()["runtimes"]["a"].take();

        let spec =
            |world: &World| world.servers().shoots.get("one").map(|it| it.whole["spec"].clone());
        let before = spec(&world);
        world.pass(SignedDuration::from_mins(2));
        let real = match (before, spec(&world)) {
            (None, Some(_)) => json!("Create"),
            (Some(_), None) => json!("Delete"),
            (before, after) if before != after => json!("Update"),
            _ => Value::Null,
        };
        assert_eq!(real, expected, "{situation}");
        assert_eq!(preview["due"], !real.is_null(), "{situation}");
        assert_eq!(preview["action"], real, "{situation}");
    }
}
