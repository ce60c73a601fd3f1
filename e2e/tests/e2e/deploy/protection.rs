//! A protected cluster and its kubeconfig outlive every wrong deletion, with Kubernetes' own
//! namespace controller and garbage collector at work.

use std::process::Command;

use trellis_e2e::*;
use trellis_sandbox::find_tool;

use super::workbench::{Printed, RUNTIME_CRD, Workbench};

const CLUSTER_CRD: &str = "gardenerclusters.infrastructuremanager.kyma-project.io";

/// A release of the chart, and a protected Runtime `shop`.
struct Installation {
    _controllers: Process,
    bench: Workbench,
    world: World,
    shoot_uid: String,
}

impl Installation {
    async fn new(with_policies: bool) -> Self {
        let (world, bench) = (World::builder().private_server().start().await, Workbench::new());
        world.server().write_kubeconfig(&bench.path("kubeconfig"), world.namespace()).unwrap();
        let mut controllers = Command::new(find_tool("kube-controller-manager").unwrap());
        controllers.env_clear().arg("--kubeconfig").arg(bench.path("kubeconfig")).args([
            "--controllers=namespace-controller,garbage-collector-controller",
            "--leader-elect=false",
            "--secure-port=0",
        ]);
        let _controllers =
            Process::spawn(&mut controllers, &bench.path("controllers.log")).unwrap();

        let values = json!({"admissionPolicy": {"enabled": with_policies}, "crds": {"protect": with_policies}});
        let install = "install trellis-chart --take-ownership --force-conflicts";
        bench.helm(install, &values).await.success();
        world.provision(minimal("shop")).await;
        bench.run("kubectl-trellis protect shop").await.success();
        eventually("the kubeconfig to be protected", async || {
            world
                .find("secrets", "kubeconfig-shop")
                .await?
                .at("metadata.finalizers.0")
                .as_str()
                .map(drop)
        })
        .await;
        let shoot_uid = world.shoot("shop").await.text("metadata.uid").to_owned();
        Self { _controllers, bench, world, shoot_uid }
    }

    async fn assert_cluster_survives(&self) {
        let Self { bench, world, shoot_uid, .. } = self;
        let shoot = world.shoot("shop").await;
        assert_eq!(shoot.text("metadata.uid"), shoot_uid);
        assert!(!shoot.has("metadata.deletionTimestamp"));
        assert!(world.find("gardenerclusters", "shop").await.is_some());
        bench
            .write("shop.kubeconfig", world.stored_kubeconfig("shop").await.expect("a kubeconfig"));
        bench
            .run("kubectl-trellis validate --loopback-only --kubeconfig=shop.kubeconfig")
            .await
            .success();
    }

    async fn wait_until_deleting(&self, resource: &str, name: &str) {
        let is_deleting = async || {
            let object = self.world.find(resource, name).await;
            let object = object.unwrap_or_else(|| panic!("{resource}/{name} is gone"));
            object.has("metadata.deletionTimestamp").then_some(())
        };
        eventually(&format!("the deletion of {resource}/{name} to begin"), is_deleting).await;
    }
}

#[tokio::test]
async fn the_policies_refuse_each_deletion_and_an_uninstall_deletes_nothing() {
    let installation = Installation::new(true).await;
    let Installation { bench, world, .. } = &installation;
    let refused = async |what: &str, reason: &str| {
        let deletion = format!("kubectl delete {what} --wait=false");
        bench.run_until(&format!("{deletion} --dry-run=server"), |it| it.failed_with(reason)).await;
        assert!(bench.run(&deletion).await.failed_with(reason), "{what}");
    };
    refused("runtime shop", "kubectl trellis unprotect shop").await;
    refused("runtime shop --cascade=orphan", "is protected").await;
    refused("namespace kcp-system", "this namespace would delete every cluster").await;
    refused(&format!("crd {RUNTIME_CRD}"), "this CRD would delete every cluster").await;
    refused(&format!("crd {CLUSTER_CRD}"), "this CRD would delete every cluster").await;
    assert!(world.api().delete(&world.path("runtimes")).await.is_err(), "the whole collection");
    world.annotate("shop", &format!("{GROUP}/deletion-policy"), "delete").await;
    refused("runtime shop", "is protected").await;
    bench.run("kubectl delete namespace garden-demo --dry-run=server").await.success();

    bench.run("helm uninstall trellis-chart").await.success();
    assert!(!world.runtime("shop").await.has("metadata.deletionTimestamp"));
    installation.assert_cluster_survives().await;
}

#[tokio::test]
async fn the_policy_follows_the_purpose_and_holds_an_orphaning_until_the_operator_sees_it() {
    let installation = Installation::new(true).await;
    let Installation { bench, world, .. } = &installation;
    world.operator.kill();
    world.operator.set_flag("--protect-purposes=production").start().await;
    world.provision(minimal("live").with("spec.shoot.purpose", "production")).await;
    let deletion = "kubectl delete runtime live --dry-run=server";
    bench.run_until(deletion, |it| it.failed_with("is protected")).await;
    bench.run("kubectl-trellis unprotect live shop").await.success();
    bench.run(deletion).await.success();

    world.operator.kill();
    bench.run("kubectl delete runtime shop --cascade=orphan --wait=false").await.success();
    let is_refused = async || bench.read("controllers.log").contains("stays until").then_some(());
    eventually("the garbage collector to be refused", is_refused).await;
    world.operator.start().await;
    world.wait_until_gone("shop").await;
    installation.assert_cluster_survives().await;
}

#[tokio::test]
async fn without_policies_a_cluster_survives_an_uninstall_its_runtime_and_the_crds() {
    let installation = Installation::new(false).await;
    let Installation { bench, world, .. } = &installation;
    bench.run("helm uninstall trellis-chart").await.success();
    installation.assert_cluster_survives().await;

    world.provision(minimal("other")).await;
    bench.run("kubectl-trellis protect other").await.success();
    bench.run("kubectl delete runtime other --wait=false").await.success();
    world.wait_for_cause("other", "DeletionProtected").await;
    bench.run("kubectl-trellis validate other --loopback-only").await.success();

    bench
        .run(&format!("kubectl delete crd {RUNTIME_CRD} {CLUSTER_CRD} --wait=false"))
        .await
        .success();
    installation.wait_until_deleting("gardenerclusters", "shop").await;
    world.wait_for_cause("shop", "DeletionProtected").await;
    installation.assert_cluster_survives().await;
    assert!(!world.shoot("other").await.has("metadata.deletionTimestamp"));
}

#[tokio::test]
async fn without_policies_a_cluster_survives_its_namespace() {
    let installation = Installation::new(false).await;
    let bench = &installation.bench;
    bench.run("kubectl delete namespace kcp-system --wait=false").await.success();
    let is_held = |it: &Output| it.stdout.contains("SomeFinalizersRemain");
    bench.run_until("kubectl get namespace kcp-system --output=json", is_held).await;
    for (resource, name) in
        [("runtimes", "shop"), ("gardenerclusters", "shop"), ("secrets", "kubeconfig-shop")]
    {
        installation.wait_until_deleting(resource, name).await;
    }
    installation.assert_cluster_survives().await;
}
