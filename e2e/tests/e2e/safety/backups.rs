//! A Runtime that comes back from a backup, or from an earlier release.

use trellis_e2e::*;

use super::*;
use crate::keys::{LIVE_MAXIMUM, MAXIMUM};

#[tokio::test]
async fn an_older_backup_needs_fresh_consent_to_remove_a_pool() {
    let world = World::builder().flag("--create-settle-time=1s").start().await;
    let manifest = minimal("aged").with_annotation(&key("adopt-shoot"), "true");
    let backup = backup_of(&world.provision(manifest).await);
    world.edit("aged", with_second_pool).await;
    world.wait_for_state("aged", "Ready").await;
    let restore = async || {
        world.apply(&backup).await;
        world.operator.start().await;
        assert_eq!(outcome(&world, "aged").await, "Failed AdoptionNeedsConsent");
    };

    lose(&world, "aged").await;
    restore().await;
    // Edits raise the generation past the Shoot's, which proves nothing.
    for maximum in [4, 5] {
        world.set("aged", MAXIMUM, maximum).await;
        assert_eq!(outcome(&world, "aged").await, "Failed AdoptionNeedsConsent");
    }
    wait_for_policy(&world, "aged", "Orphan").await;
    world.delete_and_wait("aged").await;
    assert!(is_running(&world, "aged").await && world.stored_kubeconfig("aged").await.is_some());

    restore().await;
    assert_eq!(pools(&world, "aged").await, 2);
    world.annotate("aged", &key("adopt-shoot"), "true").await;
    world.wait_for_state("aged", "Ready").await;
    assert_eq!(pools(&world, "aged").await, 1);
    world.delete_and_wait("aged").await;
    assert_eq!(world.shoots().await.len(), 0);
}

#[tokio::test]
async fn a_reused_generation_still_reaches_the_shoot() {
    let world = World::start().await;
    let shoot = world.provision(minimal("reused")).await;
    let shoot = world.shoot(shoot.name()).await;
    world.operator.kill();
    // As after a restore of etcd: the Shoot was written for another generation 2.
    let hash = shoot.annotation(&key("spec-hash")).map(|hash| hash.replacen("1/", "2/", 1));
    let annotations = json!({key("runtime-generation"): "2", key("spec-hash"): hash});
    world.patch_shoot("reused", json!({"metadata": {"annotations": annotations}})).await;
    world.set("reused", MAXIMUM, 7).await;

    world.operator.start().await;
    world.wait_for_state("reused", "Ready").await;
    assert_eq!(world.shoot("reused").await.number(LIVE_MAXIMUM), 7);
}

#[tokio::test]
async fn a_twin_does_not_take_the_shoot_of_a_runtime_that_awaits_its_restore() {
    let world = World::start().await;
    let backup = backup_of(&world.provision(minimal("first")).await);
    lose(&world, "first").await;
    let twin = minimal("twin").with("spec.shoot.name", "first");
    world.apply(twin.with_label("kyma-project.io/runtime-id", "first")).await;
    world.operator.start().await;
    assert_eq!(outcome(&world, "twin").await, "Failed ShootOwnedByOther");

    world.provision(backup).await;
    world.delete_and_wait("twin").await;
    assert!(is_running(&world, "first").await);
}

#[tokio::test]
async fn what_the_release_stored_is_taken_over_without_a_write_to_a_shoot() {
    let world = World::builder().flag("--create-settle-time=1s").start().await;
    let fleet = ["updated", "deleted"];
    for name in fleet {
        world.provision(minimal(name)).await;
    }
    for name in fleet {
        as_released(&world, name).await;
    }
    let kubeconfig = world.stored_kubeconfig("updated").await;
    world.operator.garden.forget_requests();

    world.operator.start().await;
    for name in fleet {
        wait_for_policy(&world, name, "Delete").await;
        let upgraded = |it: &Value| it.annotation(&key("bound-shoot")).unwrap().contains("UID");
        world.wait_for(name, "a current binding", upgraded).await;
        assert_eq!(world.states(name), ["Pending", "Ready"]);
    }
    assert_eq!(world.operator.garden.count(Requests::writes()), 0);

    world.set("updated", &format!("{POOL}.machine.type"), "m6i.xlarge").await;
    assert_eq!(outcome(&world, "updated").await, "Ready");
    let shoot = world.shoot("updated").await;
    assert_eq!(shoot.text("spec.provider.workers.0.machine.type"), "m6i.xlarge");
    assert_eq!(shoot.annotation(&key("runtime-namespace")), Some(world.namespace()));
    let namespace = world.api().get(&format!("/api/v1/namespaces/{}", world.namespace())).await;
    assert_eq!(
        shoot.annotation(&key("control-plane")),
        namespace.unwrap()["metadata"]["uid"].as_str()
    );
    assert_eq!(world.stored_kubeconfig("updated").await, kubeconfig);

    assert_eq!(world.operator.garden.count(Requests::writes().named("deleted")), 0);
    world.delete_and_wait("deleted").await;
    assert_eq!(world.find_shoot("deleted").await, None);
}
