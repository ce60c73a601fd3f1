//! What several tests do.

use trellis_e2e::*;

pub(crate) const MAXIMUM: &str = "spec.shoot.provider.workers.0.maximum";

/// A world as in a Kyma landscape: with DNS, and an audit log for a sample's region.
pub(crate) async fn landscape_for(provider: &str) -> World {
    let builder = World::builder().real_gardener().flag("--audit-log-mandatory=true");
    let world = builder.without_starting_the_operator().await;
    let tenant = json!({"tenantID": "eu", "serviceURL": "https://audit.example.com", "secretName": "audit-eu"});
    let region = sample(provider).text("spec.shoot.region").to_owned();
    world.write("audit-tenants.json", json!({provider: {region: tenant}}).to_string());
    let domain = format!("{}.kyma.example.com", world.gardener().project());
    let dns =
        json!({"secretName": "dns-account", "domainPrefix": domain, "providerType": "aws-route53"});
    world.configure(json!({"converter": {"dns": dns}}));
    // Each upgrade replaces nodes, and would be queued.
    world.operator.set_flag("--node-rollouts-per-minute=0").start().await;
    world
}

/// Waits for `Ready`, and returns the Shoot, which must be reconciled by then.
pub(crate) async fn ready(world: &World, name: &str) -> Value {
    let ended =
        |runtime: &Value| runtime.is_current() && matches!(runtime.state(), "Ready" | "Failed");
    let runtime = world.wait_for(name, "Ready", ended).await;
    assert_eq!(runtime.state(), "Ready", "{:#}", runtime.diagnosis());
    let shoot = world.shoot(name).await;
    assert_eq!(shoot.at("status.observedGeneration"), shoot.at("metadata.generation"));
    assert_eq!(shoot.at("status.lastOperation.state"), "Succeeded");
    shoot
}

pub(crate) async fn update(
    world: &World,
    name: &str,
    path: &str,
    value: impl Into<Value>,
) -> Value {
    world.set(name, path, value).await;
    ready(world, name).await
}

pub(crate) async fn hibernate(world: &World, name: &str, enabled: bool) {
    world.patch_shoot(name, json!({"spec": {"hibernation": {"enabled": enabled}}})).await;
    world
        .wait_for_shoot(name, "its hibernation", |shoot| shoot.at("status.hibernated") == enabled)
        .await;
}

pub(crate) async fn assert_forced_update_starts_no_reconcile(world: &World, name: &str) {
    const FORCE: &str = "operator.kyma-project.io/force-patch-reconciliation";
    let before = world.shoot(name).await;
    world.annotate(name, FORCE, "true").await;
    world
        .wait_for(name, "the annotation used", |runtime| runtime.annotation(FORCE).is_none())
        .await;

    let after = ready(world, name).await;
    assert_eq!(after["spec"], before["spec"]);
    assert_eq!(after.at("metadata.generation"), before.at("metadata.generation"));
    assert_eq!(after.annotation("shoot.gardener.cloud/tasks"), None);
}
