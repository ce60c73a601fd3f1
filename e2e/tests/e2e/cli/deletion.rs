//! `protect`, `unprotect`, `release`, and the orphans in `fleet`.

use tokio::io::AsyncWriteExt;
use trellis_e2e::*;

use super::{assert_says, finish, spawn, trellis};

const POLICY: &str = "infrastructuremanager.kyma-project.io/deletion-policy";

async fn policies(world: &World) -> Vec<Value> {
    let runtimes = world.list("runtimes").await.into_iter();
    runtimes.map(|runtime| runtime["metadata"]["annotations"][POLICY].clone()).collect()
}

#[tokio::test]
async fn unprotect_makes_no_cluster_deletable_that_was_not_protected() {
    let world = World::builder().without_starting_the_operator().await;
    for name in ["a", "b", "c", "d"] {
        world.apply(minimal(name).with("metadata.finalizers", json!(["example.com/hold"]))).await;
    }
    world.annotate("b", POLICY, "Orphan").await;
    assert_eq!(trellis(&world, "protect a d").await.success(), "✓ a protected\n✓ d protected\n");
    world.delete("d").await;

    assert_says(&trellis(&world, "unprotect --all").await.success(), &["✓ a", "3 Runtimes passed"]);
    assert_eq!(trellis(&world, "unprotect b").await.success(), "· b already unprotected\n");
    assert_eq!(json!(policies(&world).await), json!(["Delete", "Orphan", null, "Protect"]));
    let named = trellis(&world, "unprotect d").await.exits_with(0);
    assert_says(&named.stderr, &["its cluster is deleted next"]);
}

#[tokio::test]
async fn release_asks_first_and_leaves_the_cluster() {
    let world = World::start().await;
    world.provision(minimal("shop")).await;
    trellis(&world, "protect shop").await.success();
    world.wait_for("shop", "its policy", |it| it.at("status.deletionPolicy") == "Protect").await;
    assert_says(&trellis(&world, "explain shop").await.success(), &["Deletion  Protect"]);

    assert_says(&trellis(&world, "release shop").await.exits_with(2).stderr, &["--yes"]);
    for dry_run in ["--dry-run", "--dry-run=server"] {
        let said = trellis(&world, &format!("release shop {dry_run}")).await.success();
        assert_eq!(said, "· shop would be released\n");
    }
    assert_eq!(policies(&world).await, ["Protect"]);

    let mut asking = spawn(&world, "release shop");
    asking.stdin.take().unwrap().write_all(b"y\n").await.unwrap();
    assert_eq!(finish(asking).await, (0, "✓ shop released\n".to_owned()));
    world.wait_until_gone("shop").await;
    assert!(!world.shoot("shop").await.has("metadata.deletionTimestamp"));
    assert!(world.stored_kubeconfig("shop").await.is_some());
    trellis(&world, "fleet --gardener-kubeconfig=garden.kubeconfig").await.success();
}

#[tokio::test]
async fn release_deletes_nothing_until_an_operator_confirms_the_policy() {
    let world = World::builder().without_starting_the_operator().await;
    world.apply(minimal("shop")).await;
    let refused = trellis(&world, "release shop --yes --timeout 1s").await.exits_with(1);
    assert_says(&refused.stdout, &["no operator has confirmed"]);
    assert!(!world.runtime("shop").await.has("metadata.deletionTimestamp"));
}

#[tokio::test]
async fn fleet_shows_the_shoots_whose_runtime_is_gone() {
    let world = World::start().await;
    world.provision(minimal("lost").with("spec.shoot.name", "c-1")).await;
    world.provision(minimal("kept")).await;
    world.operator.kill();
    world.patch("lost", json!({"metadata": {"finalizers": null}})).await;
    world.delete_and_wait("lost").await;
    let others = [
        ("unmarked", json!({})),
        (
            "elsewhere",
            json!({format!("{GROUP}/runtime-id"): "a", format!("{GROUP}/runtime-namespace"): "b"}),
        ),
    ];
    for (name, annotations) in others {
        let metadata = json!({"name": name, "annotations": annotations});
        let mut copy = world.shoot("kept").await.with("metadata", metadata);
        copy.unset("spec", "cloudProfileName");
        world.lay_out_shoot(copy).await;
    }

    assert!(!trellis(&world, "fleet -o json").await.exits_with(0).json().has("orphans"));
    let fleet = "fleet --gardener-kubeconfig=garden.kubeconfig";
    let shown = trellis(&world, fleet).await.exits_with(1).stdout;
    assert_says(&shown, &["1 Runtime: 1 ready", "1 orphaned Shoot", "c-1, of Runtime lost"]);
    let report =
        trellis(&world, &format!("{fleet} -l team=none -o json")).await.exits_with(1).json();
    assert_eq!((report.items("orphans").len(), report.text("orphans.0.shoot")), (1, "c-1"));
}
