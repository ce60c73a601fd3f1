//! The deletion policies, and the limit on deletions.

use trellis_e2e::*;

use super::*;

/// Whether the Shoot, the GardenerCluster and the Secret exist.
async fn remains(world: &World, name: &str) -> [bool; 3] {
    let cluster = world.find("gardenerclusters", name).await;
    [
        is_running(world, name).await,
        cluster.is_some(),
        world.stored_kubeconfig(name).await.is_some(),
    ]
}

#[tokio::test]
async fn a_protected_cluster_is_untouched_until_its_policy_changes() {
    let world = World::start().await;
    for (name, value) in [("protected", "Protect"), ("misspelt", "delete")] {
        world.provision(minimal(name).with_annotation(&key("deletion-policy"), value)).await;
        wait_for_policy(&world, name, "Protect").await;
        let objects =
            [("gardenerclusters", name.to_owned()), ("secrets", format!("kubeconfig-{name}"))];
        for (resource, object) in objects {
            let held = async || {
                world.find(resource, &object).await.filter(|it| it.has("metadata.finalizers"))
            };
            eventually("the finalizer", held).await;
            // As the deletion of their namespace does.
            world.api().delete(&format!("{}/{object}", world.path(resource))).await.unwrap();
        }
        world.delete(name).await;
        let held = world.wait_for_cause(name, "DeletionProtected").await;
        assert_eq!((held.state(), held.verdict("Stalled").0), ("Terminating", "True"));
        assert_eq!(remains(&world, name).await, [true; 3], "{name}");

        world.annotate(name, &key("deletion-policy"), "Delete").await;
        world.wait_until_gone(name).await;
        assert_eq!(remains(&world, name).await, [false; 3], "{name}");
    }
    assert_eq!(world.wait_for_event("misspelt", "UnknownDeletionPolicy").await["type"], "Warning");
}

#[tokio::test]
async fn protection_that_the_watch_has_not_shown_yet_still_counts() {
    let world = World::start().await;
    world.provision(minimal("saved")).await;
    let mut read = world.operator.garden.on(Requests::verb("get").to("shoots")).pause_before();
    world.delete("saved").await;
    let read = read.reached().await;
    world.operator.control_plane.silence_watches(Requests::watches().to("runtimes"));
    world.annotate("saved", &key("deletion-policy"), "Protect").await;
    read.release();

    world.wait_for_cause("saved", "DeletionProtected").await;
    assert_eq!(remains(&world, "saved").await, [true; 3]);
}

#[tokio::test]
async fn an_orphaned_cluster_keeps_its_kubeconfig_and_can_be_adopted() {
    let world = World::start().await;
    for (name, cascades) in [("annotated", false), ("cascaded", true)] {
        world.provision(minimal(name)).await;
        wait_for_policy(&world, name, "Delete").await;
        let kubeconfig = world.stored_kubeconfig(name).await;
        if cascades {
            // The garbage collector removes its finalizer before the operator gets to act.
            world.operator.freeze();
            let delete = ["delete", "runtime", name, "--cascade=orphan", "--wait=false"];
            world.kubectl(&[&delete[..], &["-n", world.namespace()]].concat()).await.success();
            let collect = |runtime: &mut Value| {
                let finalizers = runtime.at_mut("metadata.finalizers").as_array_mut().unwrap();
                finalizers.retain(|name| name != "orphan");
            };
            world.edit(name, collect).await;
            world.operator.thaw();
        } else {
            world.annotate(name, &key("deletion-policy"), "Orphan").await;
            world.delete(name).await;
        }
        world.wait_until_gone(name).await;
        assert_eq!(remains(&world, name).await, [true; 3], "{name}");
        let annotations = world.shoot(name).await.at("metadata.annotations").to_string();
        assert!(!annotations.contains(GROUP), "{annotations}");

        world.provision(minimal(name)).await;
        wait_for_policy(&world, name, "Orphan").await;
        assert_eq!(world.stored_kubeconfig(name).await, kubeconfig);
    }
    assert_eq!(world.garden_config_maps().await.len(), 2);
}

#[tokio::test]
async fn a_purpose_protects_only_a_cluster_that_has_been_ready() {
    let world = World::builder().flag("--protect-purposes=production").start().await;
    let production = |name| minimal(name).with("spec.shoot.purpose", "production");
    world.provision(production("live")).await;
    world.provision(minimal("trial")).await;
    world.gardener().hold("unfinished");
    world.apply(production("unfinished")).await;
    world.wait_for_shoot("unfinished", "that it exists", |_| true).await;

    for name in ["live", "trial", "unfinished"] {
        world.delete(name).await;
    }
    world.gardener().release("unfinished");
    world.wait_until_shoot_is_gone("unfinished").await;
    world.wait_until_gone("trial").await;
    world.wait_for_cause("live", "DeletionProtected").await;
    assert_eq!(remains(&world, "live").await, [true; 3]);
}

#[tokio::test]
async fn deletions_past_the_limit_wait_also_after_a_restart() {
    let world = World::builder().flag("--max-deletions-per-hour=1");
    let world = world.flag("--create-settle-time=1s").start().await;
    for name in ["first", "second"] {
        world.provision(minimal(name)).await;
    }
    world.delete_and_wait("first").await;
    world.operator.start().await;
    world.delete("second").await;
    let queued = world.wait_for_cause("second", "DeletionQueued").await;
    assert_eq!(queued.verdict("Reconciling").0, "True");
    assert_eq!(remains(&world, "second").await, [true; 3]);

    // An hour later.
    let age = |lease: &Value| {
        let entries = lease["metadata"]["annotations"].as_object().unwrap().keys();
        Value::from_iter(entries.map(|key| (key.clone(), "2020-01-01T00:00:00Z")))
    };
    let aged = age(&world.find("leases", "trellis-deletions").await.unwrap());
    let lease = format!("{}/trellis-deletions", world.path("leases"));
    world.api().patch(&lease, &json!({"metadata": {"annotations": aged}})).await.unwrap();
    world.operator.start().await;
    world.wait_until_gone("second").await;
    assert_eq!(remains(&world, "second").await, [false; 3]);
}
