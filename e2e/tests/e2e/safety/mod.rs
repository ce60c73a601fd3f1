//! Mishaps that must not harm a cluster, and the deletion policies.

mod annotations;
mod backups;
mod deletion;
mod two_operators;
mod updates;

use trellis_e2e::*;

use crate::keys::POOL;

fn key(name: &str) -> String {
    format!("{GROUP}/{name}")
}

fn with_second_pool(runtime: &mut Value) {
    let pool = runtime.at(POOL).clone().with("name", "extra");
    runtime.set("spec.shoot.provider.additionalWorkers", json!([pool]));
}

async fn pools(world: &World, shoot: &str) -> usize {
    world.shoot(shoot).await.items("spec.provider.workers").len()
}

/// An object as a backup tool restores it: without its status, and without what the server sets.
fn backup_of(object: &Value) -> Value {
    let mut backup = object.clone();
    backup.as_object_mut().unwrap().remove("status");
    for field in ["uid", "resourceVersion", "creationTimestamp", "generation", "managedFields"] {
        backup.unset("metadata", field);
    }
    backup
}

/// Removes a Runtime while no operator runs, so that its cluster stays.
async fn lose(world: &World, name: &str) {
    world.operator.kill();
    world.patch(name, json!({"metadata": {"finalizers": null}})).await;
    world.delete_and_wait(name).await;
}

async fn remove_from_shoot(world: &World, shoot: &str, annotations: &[&str]) -> Value {
    let nulls = annotations.iter().map(|name| (key(name), Value::Null));
    world.patch_shoot(shoot, json!({"metadata": {"annotations": Value::from_iter(nulls)}})).await
}

/// Leaves the Shoot with only the annotations that KIM writes.
async fn hand_to_kim(world: &World, shoot: &str) -> Value {
    remove_from_shoot(world, shoot, &["runtime-name", "runtime-uid", "origin"]).await;
    remove_from_shoot(world, shoot, &["runtime-namespace", "control-plane", "spec-hash"]).await
}

async fn edit_binding(world: &World, name: &str, change: impl Fn(&mut Value)) {
    let runtime = world.runtime(name).await;
    let mut binding = runtime.annotation(&key("bound-shoot")).unwrap().parse().unwrap();
    change(&mut binding);
    world.annotate(name, &key("bound-shoot"), &*binding.to_string()).await;
}

/// Leaves a Runtime and its Shoot as release 0.1.0 stores them.
async fn as_released(world: &World, name: &str) {
    world.operator.kill();
    remove_from_shoot(world, name, &["runtime-namespace", "control-plane", "spec-hash"]).await;
    let released = ["landscape", "project", "shoot", "runtimeID", "runtime"];
    let prune = |binding: &mut Value| {
        binding.as_object_mut().unwrap().retain(|field, _| released.contains(&&**field));
    };
    edit_binding(world, name, prune).await;
    let mut runtime = world.runtime(name).await;
    runtime.unset("status", "deletionPolicy");
    world.script_runtime_status(name, runtime["status"].clone()).await;
}

async fn is_running(world: &World, shoot: &str) -> bool {
    world.find_shoot(shoot).await.is_some_and(|shoot| !shoot.has("metadata.deletionTimestamp"))
}

async fn wait_for_policy(world: &World, name: &str, policy: &str) {
    world.wait_for(name, policy, |runtime| runtime.text("status.deletionPolicy") == policy).await;
}

/// Waits until a generation is `Ready` or `Failed`, and gives the state and the cause.
async fn outcome(world: &World, name: &str) -> String {
    let ended = |it: &Value| it.is_current() && matches!(it.state(), "Ready" | "Failed");
    let runtime = world.wait_for(name, "an outcome", ended).await;
    format!("{} {}", runtime.state(), runtime.cause()).trim_end().to_owned()
}
