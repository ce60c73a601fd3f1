//! Taking over from KIM: its statuses, its CRD, and the verdicts of `--observe-only`.

use serde_json::{Value, json};
use trellis_api::SignedDuration;
use trellis_api::State::{Pending, Ready};
use trellis_lifecycle::takeover::Effect;

use super::{APPLY, SCALE, after, edit};
use crate::model::Edit::{Broken, Machine};
use crate::model::Event::{Crash, Delete, Doom, GardenerDown, InstallKimsCrd, Resync, Settle};
use crate::model::Machine::Large;
use crate::model::Opening::{Empty, LeftByKim};
use crate::model::{Event, Trouble, World};

#[test]
fn a_cluster_that_kim_left_ready_is_taken_over_untouched() {
    let cases: [(&str, &[Event]); _] = [
        ("under our CRD", &[]),
        ("under KIM's CRD", &[InstallKimsCrd]),
        ("while Gardener is down", &[GardenerDown(true), Settle, GardenerDown(false)]),
    ];
    for (situation, events) in cases {
        let versions = |world: &World| {
            let servers = world.servers();
            [servers.shoots.version(), servers.clusters.version(), servers.secrets.version()]
        };
        let world = after(LeftByKim, events);
        assert_eq!(world.servers().oracle.states["a"], [Ready], "{situation}");
        assert_eq!(versions(&world), versions(&World::new(LeftByKim)), "{situation}");
    }
}

#[test]
fn kims_ready_counts_only_for_the_generation_that_the_shoot_has() {
    let cases: [(&str, &[Event], &[_]); _] = [
        ("a routine run is under way", &[Resync("one")], &[Ready]),
        ("the spec changed before the takeover", &[SCALE, Crash], &[Pending, Ready]),
        ("the spec changes after it", &[Settle, SCALE], &[Ready, Pending, Ready]),
    ];
    for (situation, events, expected) in cases {
        assert_eq!(after(LeftByKim, events).servers().oracle.states["a"], expected, "{situation}");
    }
}

#[test]
fn fields_that_kims_crd_prunes_cause_no_write_loop() {
    let cases: [(&str, &[Event], _); _] = [
        ("a create", &[APPLY], "Ready Ready"),
        ("an update", &[APPLY, Settle, SCALE], "Ready Ready"),
        ("a broken spec", &[APPLY, edit(Broken(true))], "Failed InvalidSpec"),
        ("a failed Shoot", &[Doom(Trouble::NoQuota), APPLY], "Failed QuotaExceeded"),
    ];
    for (situation, events, expected) in cases {
        let mut world = after(Empty, &[&[InstallKimsCrd], events].concat());
        assert_eq!(world.shows("a"), expected, "{situation}");
        let before = world.servers().writes();
        world.play(&[Crash]);
        world.pass(SignedDuration::from_hours(1));
        assert_eq!(world.servers().writes(), before, "{situation}");
        world.then(&[Delete("a")]);
        assert_eq!(world.shoot_uid(), None, "{situation}");
    }
}

#[test]
fn the_verdict_is_the_worst_that_the_next_write_would_do() {
    let untouched: fn(&mut Value) = |_| {};
    let other_logins: fn(&mut Value) =
        |shoot| shoot["spec"]["kubernetes"]["kubeAPIServer"] = json!({});
    let registry_cache: fn(&mut Value) =
        |shoot| shoot["spec"]["extensions"] = json!([{"type": "registry-cache"}]);
    let cases: [(&str, &[Event], _, _, _); _] = [
        ("the Shoot matches", &[], untouched, Effect::Nothing, false),
        ("the pool is to grow", &[SCALE], untouched, Effect::Harmless, true),
        ("the machines differ", &[edit(Machine(Large))], untouched, Effect::ReplacesNodes, true),
        ("the logins differ", &[], other_logins, Effect::ChangesAccess, false),
        ("it uses the registry cache", &[], registry_cache, Effect::Nothing, false),
        ("the spec would be refused", &[edit(Broken(true))], untouched, Effect::Nothing, false),
    ];
    for (situation, events, change, verdict, due) in cases {
        let mut world = World::new(LeftByKim);
        world.play(events);
        world.script("one", change);
        let assessment = world.takeover()["runtimes"]["a"].take();
        assert_eq!(
            json!([assessment["verdict"], assessment["due"]]),
            json!([verdict, due]),
            "{situation}"
        );
    }
}
