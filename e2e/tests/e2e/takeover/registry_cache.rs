//! Registry caches as KIM leaves them.

use trellis_e2e::*;

use super::kim::{KimCluster, Left};
use crate::keys::MAXIMUM;

/// A copy of credentials that KIM made for this Runtime.
fn copy(name: &str, runtime: &str) -> Value {
    let labels = json!({
        "app.kubernetes.io/managed-by": "infrastructure-manager",
        "kyma-project.io/registry-cache-id": "3f0c6a52",
        "kyma-project.io/runtime-id": runtime,
    });
    pull_secret("kims-password").with("metadata", json!({"name": name, "labels": labels}))
}

/// A settled cluster with one cache, whose credentials are in `reg-cache-<name>`.
pub(super) async fn lay_out(world: &World, mut kim: KimCluster) {
    let name = &kim.runtime.name().to_owned();
    let secret = format!("reg-cache-{name}");
    let config = cache_config("hub").with("metadata.uid", "3f0c6a52");
    let stored = config["spec"].clone().with("garbageCollection.ttl", "72h0m0s");
    let entry = json!({"name": "hub", "namespace": "default", "uid": "3f0c6a52", "config": stored});
    kim.runtime.set("spec.imageRegistryCache", vec![entry]);
    let extension = json!({"type": "registry-cache", "disabled": false, "providerConfig": {
        "apiVersion": "registry.extensions.gardener.cloud/v1alpha3",
        "kind": "RegistryConfig",
        "caches": [stored.with("secretReferenceName", &*secret)],
    }});
    let reference = json!({"apiVersion": "v1", "kind": "Secret", "name": secret});
    let resource = json!({"name": secret, "resourceRef": reference});
    for (list, entry) in [("spec.extensions", extension), ("spec.resources", resource)] {
        let entries = [kim.shoot.items(list), &[entry]].concat();
        kim.shoot.set(list, entries);
    }
    world.apply_to_garden(copy(&secret, name)).await;
    kim.lay_out(world, Left::Settled).await;

    let cluster = world.cluster(name).await;
    let objects = [pull_secret("kims-password"), config.with("spec.garbageCollection.ttl", "72h")];
    cache_module().into_iter().chain(objects).for_each(|object| cluster.put(object));
}

#[tokio::test]
async fn kims_caches_are_taken_over_without_a_write() {
    let world = World::builder().without_starting_the_operator().await;
    world.allow_registry_cache().await;
    lay_out(&world, KimCluster::new(&world, "shop")).await;
    (world.operator.set_flag("--registry-cache-config-controller-enabled"))
        .set_flag("--registry-cache-listener-port=0")
        .start()
        .await;

    let runtime = world.wait_for_condition("shop", "RegistryCacheConfigured", "True").await;
    assert_eq!((runtime.state(), runtime.number("metadata.generation")), ("Ready", 1));
    let writes = Requests::writes().except(Requests::create("shoots/adminkubeconfig"));
    assert_eq!(world.operator.garden.count(writes), 0);
}

#[tokio::test]
async fn without_the_flag_a_cache_is_kept_and_its_password_goes_with_its_cluster_alone() {
    let world = World::builder().without_starting_the_operator().await;
    world.allow_registry_cache().await;
    for name in ["shop", "kept"] {
        lay_out(&world, KimCluster::new(&world, name)).await;
    }
    // The second is labelled for the wrong Runtime, but in use. The third is another Shoot's.
    world.apply_to_garden(copy("reg-cache-stale", "shop")).await;
    world.apply_to_garden(copy("reg-cache-kept", "shop")).await;
    let theirs = json!({format!("{GROUP}/shoot"): "elsewhere"});
    world
        .apply_to_garden(copy("reg-cache-theirs", "shop").with("metadata.annotations", theirs))
        .await;
    world.apply_to_garden(copy("reg-cache-spare", "kept")).await;
    world.operator.set_flag("--create-settle-time=500ms").start().await;

    let running = caches_of(&world.shoot("shop").await).to_vec();
    world.wait_for_condition("shop", "Ready", "True").await;
    assert_eq!(world.operator.garden.count(Requests::writes().to("shoots")), 0);
    world.set("shop", MAXIMUM, 9).await;
    world.wait_for_state("shop", "Ready").await;
    assert_eq!(caches_of(&world.shoot("shop").await), running);

    world.annotate("kept", &format!("{GROUP}/deletion-policy"), "Orphan").await;
    for name in ["kept", "shop"] {
        world.delete_and_wait(name).await;
    }
    let left = world.cache_secrets().await;
    let left = Vec::from_iter(left.iter().map(Value::name));
    assert_eq!(left, ["reg-cache-kept", "reg-cache-spare", "reg-cache-theirs"]);
}
