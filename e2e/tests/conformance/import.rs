//! `kubectl trellis import`, of the Shoots that the other tests have made and of a foreign one.

use futures::{StreamExt, stream};
use trellis_e2e::*;

const GARDENER: &str = "--gardener-kubeconfig=operator/garden.kubeconfig";
const CONFIG: &str = "--config=converter-config.json";
const AT_ONCE: usize = 8;

/// Releases each of the world's Shoots, and has an imported Runtime adopt it again.
pub(crate) async fn assert_every_shoot_imports(world: &World) {
    let release = async |runtime: Value| {
        world.annotate(runtime.name(), &format!("{GROUP}/deletion-policy"), "Orphan").await;
        world.delete_and_wait(runtime.name()).await;
    };
    // Those without a Shoot go first, or one of them might adopt a released one.
    let runtimes = world.list("runtimes").await.into_iter();
    let (owners, others): (Vec<_>, Vec<_>) = runtimes.partition(|it| it.has("status.shoot"));
    for runtimes in [others, owners] {
        stream::iter(runtimes).for_each_concurrent(AT_ONCE, release).await;
    }
    let shoots = world.shoots().await;

    // Whether or not the importer has the operator's configuration.
    import(world, &[]).await;
    let imported = import(world, &[CONFIG, "-o=json"]).await;
    let imported: Value = serde_json::from_str(&imported).unwrap();
    let runtimes = imported["items"].as_array().cloned().unwrap_or(vec![imported]);
    assert_eq!(runtimes.len(), shoots.len());
    println!("Shoots to import: {}", shoots.len());

    let adopt = async |(runtime, before): (Value, Value)| {
        assert_adopts(world, &world.apply(runtime).await, &before).await;
    };
    stream::iter(runtimes.into_iter().zip(shoots)).for_each_concurrent(AT_ONCE, adopt).await;
}

/// Imports all Shoots into the file `imported`, which must pass `check` and diff clean.
async fn import(world: &World, flags: &[&str]) -> String {
    let imported =
        world.trellis(&[&["import", "--all", GARDENER], flags].concat()).await.exits_with(0);
    world.write("imported", &imported.stdout);
    world.trellis(&["check", "imported"]).await.success();
    world.trellis(&["diff", "imported", GARDENER, CONFIG]).await.success();
    imported.stdout
}

async fn assert_adopts(world: &World, runtime: &Value, before: &Value) {
    let uid = Some(runtime.text("metadata.uid"));
    let is_adopted = |shoot: &Value| shoot.annotation(&format!("{GROUP}/runtime-uid")) == uid;
    let after = world.wait_for_shoot(before.name(), "its new Runtime", is_adopted).await;
    assert_eq!(after["spec"], before["spec"]);
    assert_eq!(
        after.at("metadata.generation"),
        before.at("metadata.generation"),
        "{}",
        after.name()
    );
}

#[tokio::test]
async fn a_foreign_shoot_keeps_its_settings_under_kymas_configuration() {
    let world = World::builder().real_gardener().start().await;
    world
        .create_shoot(include_str!("../../../crates/shoot/tests/fixtures/foreign-shoot.yaml"))
        .await;
    let succeeded = |shoot: &Value| shoot.at("status.lastOperation.state") == "Succeeded";
    let before = world.wait_for_shoot("legacy", "success", succeeded).await;

    import(&world, &[]).await;
    world.trellis(&["check", "imported", "--server", GARDENER, CONFIG]).await.success();
    world.kubectl(&["apply", "--filename=imported"]).await.success();
    assert_adopts(&world, &world.runtime("legacy").await, &before).await;
    let ready = world.wait_for_state("legacy", "Ready").await;
    assert_eq!(ready.at("status.deletionPolicy"), "Protect");

    world.set("legacy", "spec.shoot.provider.workers.0.maximum", 6).await;
    world.wait_for_state("legacy", "Ready").await;
    let expected = before.with("spec.provider.workers.0.maximum", 6);
    assert_eq!(world.shoot("legacy").await["spec"], expected["spec"]);
}
