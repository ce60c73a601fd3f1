//! Rotation, on a driven clock.

use kube::ResourceExt;
use trellis_api::{SignedDuration, State, keys};
use trellis_lifecycle::Policy;
use trellis_lifecycle::kubeconfig::StoredKubeconfig;

use super::{APPLY, after};
use crate::model::Event::{Crash, DeleteSecret, ForceRotation, GardenerDown};
use crate::model::{Opening, World};

/// The last rotation can be 57% of the lifetime ago, which leaves a little over four minutes.
const OUTAGE_SECONDS: i64 = 240;
const TICK: SignedDuration = SignedDuration::from_secs(5);

#[test]
fn a_ten_minute_kubeconfig_outlasts_an_outage_whenever_it_begins() {
    let policy = Policy { kubeconfig_lifetime: SignedDuration::from_mins(10), ..Policy::default() };
    for (begins, restarts) in (0..600).step_by(20).flat_map(|it| [(it, false), (it, true)]) {
        let mut world = World::with_policy(Opening::Empty, policy.clone());
        world.then(&[APPLY]);
        let uid = world.servers().secrets.get("kubeconfig-x").unwrap().uid();
        for second in (0..1500).step_by(5) {
            match second - begins {
                0 => world.play(&[GardenerDown(true)]),
                100 if restarts => world.play(&[Crash]),
                OUTAGE_SECONDS => world.play(&[GardenerDown(false)]),
                _ => {}
            }
            world.pass(TICK);
            // That it is never empty is an invariant.
            let secret = world.servers().secrets.get("kubeconfig-x").unwrap();
            let lifetime = StoredKubeconfig::of(&secret.metadata).lifetime(&policy).unwrap();
            let now = world.servers().now;
            assert!(now + TICK < lifetime.end, "it lapses at {now}, with an outage from {begins}s");
            assert_eq!(secret.uid(), uid, "it is rotated in place");
        }
        assert_eq!(world.servers().oracle.states["a"], [State::Pending, State::Ready]);
    }
}

#[test]
fn a_kubeconfig_is_written_once_for_each_reason() {
    let cases = [
        ("a restart is no reason", Crash, 1, 0),
        ("the rotation is forced", ForceRotation("x"), 1, 1),
        ("the Secret is deleted", DeleteSecret("x"), 1, 1),
        ("half of its 24 hours have passed", Crash, 12, 0),
        ("60% of them have", Crash, 15, 1),
    ];
    for (situation, event, hours, expected) in cases {
        let mut world = after(Opening::Ready, &[event]);
        world.pass(SignedDuration::from_hours(hours));
        assert_eq!(
            world.journal().matches("sends AdminKubeconfig").count(),
            expected,
            "{situation}"
        );
        let servers = world.servers();
        assert!(servers.secrets.get("kubeconfig-x").is_some(), "{situation}");
        let cluster = servers.clusters.get("x").unwrap();
        assert!(
            !cluster.annotations().contains_key(keys::kubeconfig::FORCE_ROTATION),
            "{situation}"
        );
    }
}
