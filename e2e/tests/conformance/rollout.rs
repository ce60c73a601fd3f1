//! One rollout over every provider.

use trellis_e2e::*;

use crate::support::*;

const PROVIDERS: [&str; 6] = ["aws", "azure", "gcp", "openstack", "alicloud", "gdch"];

#[tokio::test]
async fn one_rollout_takes_all_six_providers_up_a_minor_version() {
    let world = World::builder().real_gardener().flag("--node-rollouts-per-minute=0").start().await;
    futures::future::join_all(PROVIDERS.map(|provider| world.provision(sample(provider)))).await;
    let upgrade = rollout("upgrade", json!({"kubernetesVersion": "1.30"}));

    world.apply(upgrade.with("spec.stages", json!([{"name": "all", "maxConcurrent": 3}]))).await;

    let has_ended = |it: &Value| matches!(it.text("status.phase"), "Complete" | "Halted");
    let ended = world.wait_for_rollout("upgrade", has_ended).await;
    assert_eq!(ended.number("status.runtimes.done"), 6, "{ended:#}");
    for provider in PROVIDERS {
        let shoot = ready(&world, provider).await;
        assert!(shoot.text("spec.kubernetes.version").starts_with("1.30."), "{provider}");
        assert_eq!(world.runtime(provider).await.text("spec.shoot.kubernetes.version"), "1.29");
        assert_forced_update_starts_no_reconcile(&world, provider).await;
    }
}
