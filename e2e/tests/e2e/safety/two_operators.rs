//! Two control planes on one Gardener project, and a replica with a stale cache.

use trellis_e2e::*;

use super::*;
use crate::keys::{LIVE_MAXIMUM, MAXIMUM};

/// Another namespace, whose operator is configured for `first`'s project but not yet started.
async fn second_control_plane(first: &World) -> World {
    let second = World::builder().flag("--create-settle-time=1s");
    let second = second.without_starting_the_operator().await;
    for flag in first.operator.flags() {
        if flag.starts_with("--gardener-") || flag.starts_with("--converter-") {
            second.operator.set_flag(&flag);
        }
    }
    second
}

#[tokio::test]
async fn a_second_release_in_another_namespace_does_not_get_the_cluster() {
    let first = World::start().await;
    let second = second_control_plane(&first).await;
    for name in ["shop", "older"] {
        first.provision(minimal(name)).await;
    }
    as_released(&first, "older").await;
    second.operator.start().await;

    for name in ["shop", "older"] {
        let before = first.shoot(name).await;
        second.apply(minimal(name).with_annotation(&key("adopt-shoot"), "true")).await;
        assert_eq!(outcome(&second, name).await, "Failed ShootOwnedByOther", "{name}");
        assert_eq!(second.stored_kubeconfig(name).await, None);
        second.delete_and_wait(name).await;
        assert_eq!(first.shoot(name).await["metadata"], before["metadata"]);
    }
}

/// The steps of "Restoring into a new control plane" in `docs/operating.md`.
#[tokio::test]
async fn a_restored_fleet_needs_one_consent_and_no_unchanged_shoot_is_changed() {
    let old = World::start().await;
    let fleet = ["current", "released", "kims", "grown"];
    for name in fleet {
        old.provision(minimal(name)).await;
    }
    as_released(&old, "released").await;
    as_released(&old, "kims").await;
    hand_to_kim(&old, "kims").await;
    old.operator.start().await;
    let mut backup = Vec::new();
    for name in fleet {
        let upgraded = |it: &Value| it.annotation(&key("bound-shoot")).unwrap().contains("UID");
        backup.push(backup_of(&old.wait_for(name, "a current binding", upgraded).await));
    }
    old.edit("grown", with_second_pool).await;
    old.wait_for_state("grown", "Ready").await;
    let specs = async || {
        let shoots = old.shoots().await.into_iter();
        shoots.map(|it| (it["spec"].clone(), it.number("metadata.generation"))).collect::<Vec<_>>()
    };
    let before = specs().await;
    old.operator.kill();
    // An ordinary update would apply this.
    let auto_update =
        !before[0].0["maintenance"]["autoUpdate"]["kubernetesVersion"].as_bool().unwrap();
    old.configure(
        json!({"converter": {"kubernetes": {"enableKubernetesVersionAutoUpdate": auto_update}}}),
    );

    let new = second_control_plane(&old).await;
    for runtime in backup {
        new.apply(runtime).await;
    }
    old.operator.garden.forget_requests();
    new.operator.start().await;
    for name in fleet {
        assert_eq!(outcome(&new, name).await, "Failed ShootOwnedByOther", "{name}");
    }
    assert_eq!(old.operator.garden.count(Requests::writes()), 0, "a drill writes nothing");

    let refused = new.runtime("current").await;
    let id = refused.diagnosis().text("summary").rsplit('"').nth(1).unwrap();
    new.operator.set_flag(&format!("--restore-from={id}")).start().await;
    for name in &fleet[..3] {
        new.wait_for_state(name, "Ready").await;
        assert!(new.stored_kubeconfig(name).await.is_some(), "{name}");
    }
    new.wait_for_cause("grown", "AdoptionNeedsConsent").await;
    assert_eq!(specs().await, before);
    new.operator.remove_flag("--restore-from").start().await;
    new.edit("grown", with_second_pool).await;

    new.wait_for_state("grown", "Ready").await;
    assert_eq!(pools(&old, "grown").await, 2);

    // Should the old control plane come back, it has lost the fleet.
    old.operator.set_flag("--create-settle-time=1s").start().await;
    for name in fleet {
        old.wait_for_cause(name, "ShootOwnedByOther").await;
        old.delete_and_wait(name).await;
        assert!(is_running(&old, name).await, "{name}");
    }
}

#[tokio::test]
async fn a_standby_with_a_stale_cache_removes_no_pool() {
    let world = World::builder().flag("--leader-elect=true").start().await;
    world.provision(minimal("busy")).await;
    world.gardener().hold("busy");
    world.set("busy", MAXIMUM, 4).await;
    world.wait_for_shoot("busy", "the update", |shoot| shoot.number(LIVE_MAXIMUM) == 4).await;
    let standby = world.another_operator().await;
    standby.set_flag("--leader-elect=true").start().await;
    standby.control_plane.silence_watches(Requests::watches().to("runtimes"));

    world.edit("busy", with_second_pool).await;
    let grown = |shoot: &Value| shoot.items("spec.provider.workers").len() == 2;
    world.wait_for_shoot("busy", "the second pool", grown).await;
    world.operator.terminate().await;
    let updates = || standby.garden.count(Requests::writes().to("shoots"));
    let patches = || standby.control_plane.count(Requests::verb("patch").to("runtimes"));
    eventually("the standby to act", async || (updates() + patches() > 0).then_some(())).await;

    standby.control_plane.resume_watches(Requests::watches());
    world.gardener().release("busy");
    assert_eq!(updates(), 0);
    world.wait_for_state("busy", "Ready").await;
    assert_eq!((pools(&world, "busy").await, updates()), (2, 0));
}

#[tokio::test]
async fn an_update_that_was_withdrawn_unseen_is_not_written() {
    let world = World::start().await;
    world.provision(minimal("undone")).await;
    let generation = world.shoot("undone").await.number("metadata.generation");
    let (garden, control_plane) = (&world.operator.garden, &world.operator.control_plane);
    let mut read = garden.on(Requests::verb("get").to("shoots")).pause_before();
    world.set("undone", &format!("{POOL}.machine.type"), "m6i.xlarge").await;
    let read = read.reached().await;
    control_plane.silence_watches(Requests::watches().to("runtimes"));
    world.set("undone", &format!("{POOL}.machine.type"), "m6i.large").await;
    read.release();

    let written = |shoot: &Value| shoot.annotation(&key("runtime-generation")) != Some("1");
    let shoot = world.wait_for_shoot("undone", "a write", written).await;
    assert_eq!(shoot.text("spec.provider.workers.0.machine.type"), "m6i.large");
    assert_eq!(shoot.number("metadata.generation"), generation);
}
