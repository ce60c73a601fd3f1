//! The plugin on clusters that Trellis did not create. No operator runs.

use trellis_e2e::*;
use trellis_sandbox::{BOOT_LOG, install_cluster_api};

use super::{assert_says, finish, read_until, spawn, trellis};

async fn with_clusters() -> World {
    let world = World::builder().without_starting_the_operator().await;
    install_cluster_api(world.api(), world.namespace()).await.unwrap();
    world
}

fn causes(view: &Value) -> Vec<&str> {
    view.items("diagnoses").iter().map(|diagnosis| diagnosis.text("cause")).collect()
}

#[tokio::test]
async fn each_verb_finds_the_cause_below_a_cluster() {
    let world = with_clusters().await;
    for (name, cause) in CLUSTER_API_FAILURES {
        let view = trellis(&world, &format!("explain cluster/{name} -o json")).await.exits_with(1);
        assert_eq!((causes(&view.json()), &*view.stderr), (vec![cause], ""), "{name}");
    }
    assert_says(&trellis(&world, "explain cluster/sound").await.success(), &["sound is Ready"]);
    let absent = trellis(&world, "explain cluster/nothing").await.exits_with(2);
    assert_says(&absent.stderr, &["there is no Cluster \"nothing\" in namespace"]);

    world.write("logs/cloud-init-output.log", BOOT_LOG);
    let view = trellis(&world, "explain cluster/no-boot --logs logs -o json").await.json();
    assert_eq!(causes(&view), ["DnsNotResolving", "BootstrapFailed"]);

    let fleet = trellis(&world, "fleet --source cluster-api").await.exits_with(1).stdout;
    assert_says(&fleet, &["5 Clusters: 1 ready, 4 in trouble", "kubectl trellis explain cluster/"]);
    let report = trellis(&world, "report --source cluster-api").await.success();
    assert_says(&report, &CLUSTER_API_FAILURES.map(|(_, cause)| cause));

    trellis(&world, "wait cluster/sound").await.success();
    let stalled = trellis(&world, "wait cluster/over-quota").await.exits_with(1).stdout;
    assert_says(&stalled, &["has stalled in step Workers", "explain cluster/over-quota"]);

    let mut waiting = spawn(&world, "wait cluster/no-node");
    read_until(&mut waiting.stderr, "Workers: NodeJoinTimeout").await;
    world.join_nodes("no-node").await;
    assert_eq!(finish(waiting).await, (0, "✓ no-node is ready\n".to_owned()));
}

#[tokio::test]
async fn a_kind_that_may_not_be_listed_is_unknown_and_nothing_is_written() {
    let world = with_clusters().await;
    let front = &world.operator.control_plane;
    front.on(Requests::any().to("awsmachines")).always(Fault::status(403));
    // With the operator's rights, and through its front.
    let explain = "explain cluster/over-quota --kubeconfig operator/kubeconfig -o json";
    let view = eventually("the role to take effect", async || {
        let view = trellis(&world, explain).await;
        (view.code != Some(2)).then_some(view)
    })
    .await;
    assert_eq!(view.json().texts("unknown"), ["AWSMachine"]);
    assert_says(&view.stderr, &["AWSMachines are unknown"]);
    assert_eq!(view.json().text("state"), "Pending");
    assert_eq!(front.count(Requests::writes()), 0);
}

#[tokio::test]
async fn a_shoot_needs_no_runtime() {
    let world = World::builder().without_starting_the_operator().await;
    world.fail("big", "quota");
    world.create_shoot(world.plain_shoot("big").await).await;
    let garden = "--gardener-kubeconfig garden.kubeconfig";
    let stalled = trellis(&world, &format!("wait shoot/big {garden}")).await.exits_with(1).stdout;
    assert_says(&stalled, &["QuotaExceeded", "explain shoot/big --gardener-kubeconfig="]);

    let view = trellis(&world, "explain shoot/big --kubeconfig garden.kubeconfig -o json").await;
    assert_eq!(causes(&view.exits_with(1).json())[0], "QuotaExceeded");
    let fleet = trellis(&world, &format!("fleet --source shoots {garden}")).await.exits_with(1);
    assert_says(&fleet.stdout, &["1 Shoot: 1 in trouble"]);
}
