//! A registry cache's whole life. Gardener checks that each Secret exists and may be read.

use trellis_e2e::*;

use crate::support::*;

#[tokio::test]
async fn gardener_accepts_a_cache_its_new_password_and_its_removal() {
    let world = landscape_for("aws").await;
    world.allow_registry_cache().await;
    (world.operator.set_flag("--registry-cache-config-controller-enabled"))
        .set_flag("--registry-cache-reconcile-period=500ms")
        .set_flag("--registry-cache-listener-port=0")
        .start()
        .await;
    world.apply(sample("aws")).await;
    let before = ready(&world, "aws").await;

    let cluster = world.cluster("aws").await;
    let config = cache_config("hub")
        .with("spec.volume.size", "20Gi")
        .with("spec.garbageCollection.ttl", "72h")
        .with("spec.proxy.httpsProxy", "http://proxy.example.com:3128");
    let objects = cache_module().into_iter().chain([pull_secret("first-password"), config]);
    objects.for_each(|object| cluster.put(object));
    world.wait_for_cache_password("aws", "first-password").await;
    assert_forced_update_starts_no_reconcile(&world, "aws").await;

    cluster.put(pull_secret("second-password"));
    world.wait_for_cache_password("aws", "second-password").await;

    cluster.remove("registrycacheconfigs", "default/hub");
    world.wait_for("aws", "no caches", |it| !it.has("spec.imageRegistryCache")).await;
    assert_eq!(ready(&world, "aws").await["spec"], before["spec"]);
    assert_eq!(world.cache_secrets().await.len(), 0);
}
