//! Annotations that someone edits, removes or keeps dropping.

use trellis_e2e::*;

use super::*;
use crate::keys::{FORCE_ROTATION, MAXIMUM};

#[tokio::test]
async fn an_edited_binding_affects_no_other_cluster() {
    let world = World::builder().flag("--create-settle-time=1s").start().await;
    // They are older than the victim, so they would win a tie.
    let edits = [
        ("a-id", json!({"runtimeID": "victim"})),
        ("b-both", json!({"runtimeID": "victim", "shoot": "victim"})),
        ("c-project", json!({"runtimeID": "victim", "project": "another"})),
    ];
    for name in edits.iter().map(|(name, _)| *name).chain(["victim"]) {
        world.provision(minimal(name)).await;
    }
    world.operator.kill();
    let shoot = hand_to_kim(&world, "victim").await;
    for (name, edit) in &edits {
        edit_binding(&world, name, |binding| json_patch::merge(binding, edit)).await;
    }
    world.delete("b-both").await;
    world.operator.start().await;

    world.wait_until_gone("b-both").await;
    assert!(is_running(&world, "victim").await);
    assert_eq!(world.find_shoot("b-both").await, None);
    world.delete_and_wait("a-id").await;
    assert_eq!(world.find_shoot("a-id").await, None);

    let secret = async || world.find("secrets", "kubeconfig-victim").await.unwrap();
    let before = secret().await;
    let force = json!({"metadata": {"annotations": {FORCE_ROTATION: "true"}}});
    world.api().patch(&format!("{}/victim", world.path("gardenerclusters")), &force).await.unwrap();
    eventually("a rotation", async || (secret().await != before).then_some(())).await;
    assert_eq!(world.shoot("victim").await["metadata"], shoot["metadata"]);
    assert_eq!(world.states("victim"), ["Pending", "Ready"]);
}

#[tokio::test]
async fn a_shoot_that_loses_its_annotations_is_still_deleted_with_its_runtime() {
    let world = World::start().await;
    let losses: [(&str, &[&str]); _] = [
        ("id", &["runtime-id"]),
        ("all", &["runtime-id", "runtime-generation", "runtime-name", "runtime-uid", "origin"]),
    ];
    for (name, lost) in losses {
        world.provision(minimal(name)).await;
        remove_from_shoot(&world, name, lost).await;
        let repaired = |shoot: &Value| shoot.annotation(&key("runtime-id")) == Some(name);
        let shoot = world.wait_for_shoot(name, "its id", repaired).await;
        assert_eq!(shoot.annotation(&key("origin")), Some("created"), "{name}");
        world.delete_and_wait(name).await;
        assert_eq!(world.find_shoot(name).await, None, "{name}");
    }
}

#[tokio::test]
async fn an_annotation_that_never_stays_gets_a_few_writes_and_then_a_diagnosis() {
    let world = World::start().await;
    world.provision(minimal("mutated")).await;
    let updates = || world.operator.garden.count(Requests::verb("update").to("shoots"));
    let keep_dropping = async || {
        if world.shoot("mutated").await.annotation(&key("runtime-generation")).is_some() {
            remove_from_shoot(&world, "mutated", &["runtime-generation"]).await;
        }
        assert!(updates() <= 5, "it keeps writing");
        Some(world.runtime("mutated").await).filter(|runtime| runtime.state() == "Failed")
    };
    let failed = eventually("a diagnosis", keep_dropping).await;
    assert_eq!(failed.cause(), "OperatorMisconfigured");
    assert!(failed.diagnosis().text("evidence").contains("runtime-generation"), "{failed:#}");

    world.set("mutated", MAXIMUM, 4).await;
    assert_eq!(outcome(&world, "mutated").await, "Ready");
}
