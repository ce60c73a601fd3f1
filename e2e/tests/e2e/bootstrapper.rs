//! The runtime bootstrapper.

use futures::future::{join_all, select};
use trellis_e2e::*;

use crate::faults::{crash_at_every_write, size};
use crate::keys::{MAXIMUM, RETRY, SUSPEND};

const CONDITION: &str = "RuntimeBootstrapperReady";
const DEPLOYMENT: &str = "kyma-system/rt-bootstrapper-controller-manager";
const SOURCES: &str = "infrastructuremanager.kyma-project.io/bootstrapper-sources";
const GOOD: &str = "registry.example.com";
/// No pod of an in-memory cluster can pull from there.
const BAD: &str = "registry.invalid";

async fn world() -> World {
    let builder = World::builder().flag("--create-settle-time=500ms");
    let world = builder.without_starting_the_operator().await;
    world.enable_bootstrapper().await;
    world
}

async fn release(world: &World, version: &str, registry: &str) {
    world.set_bootstrapper_manifests(&bootstrapper_manifests(version, registry)).await;
}

/// The Deployment's version, which the object after it in the manifests must have too.
fn version(cluster: &Cluster) -> String {
    let deployment = cluster.object("deployments", DEPLOYMENT).unwrap();
    let version = deployment.at("metadata.labels")["app.kubernetes.io/version"].as_str().unwrap();
    let notes = cluster.object("configmaps", "default/release-notes").unwrap();
    assert_eq!(notes.text("data.notes"), format!("--- version {version} ---"));
    version.to_owned()
}

fn pull_config(cluster: &Cluster) -> String {
    let secret = cluster.object("secrets", "kyma-system/registry-credentials").unwrap();
    assert_eq!(secret["type"], "kubernetes.io/dockerconfigjson");
    decoded(&secret["data"][".dockerconfigjson"])
}

async fn whole_life(world: &World, name: &str) {
    world.gardener().release(name);
    let ready = world.wait_for_state(name, "Ready").await;
    assert_eq!(ready.verdict(CONDITION), ("True", "RuntimeBootstrapperConfigured"));
    let cluster = world.cluster(name).await;
    let config = cluster.object("configmaps", "kyma-system/rt-bootstrapper-config").unwrap();
    let bundle = cluster.object("clustertrustbundles", "platform").unwrap();
    assert_eq!((version(&cluster), config.text("data.mirror")), ("1".into(), "one"));
    assert!(pull_config(&cluster).contains(PASSWORD));
    assert!(bundle.text("spec.trustBundle").contains("CERTIFICATE"));
    let shoot = world.shoot(name).await;
    assert_eq!(shoot.at("spec.kubernetes.kubelet.featureGates.ClusterTrustBundleProjection"), true);

    release(world, "2", GOOD).await;
    world.set_pull_password(&format!("{PASSWORD}-2")).await;
    world.set(name, MAXIMUM, 9).await;
    world.wait_for_state(name, "Ready").await;
    assert_eq!(version(&cluster), "2");
    assert!(pull_config(&cluster).contains(&format!("{PASSWORD}-2")));

    world.delete_and_wait(name).await;
    assert_eq!(world.states(name), ["Pending", "Ready", "Pending", "Ready", "Terminating"]);
    world.assert_password_is_not_shown(name).await;
}

#[tokio::test]
async fn a_crash_at_any_write_leaves_no_installation_half_done() {
    // It writes nothing of its own to the control plane, so only the long form crashes there.
    let servers =
        size(vec![("the cluster", 12)], vec![("the cluster", 12), ("the control plane", 16)]);
    join_all(servers.into_iter().map(async |(server, at_least)| {
        let (world, name, mut crashes) = (world().await, "booted", 0);
        world.gardener().hold(name);
        world.operator.start().await;
        world.apply(minimal(name)).await;
        world.wait_for_shoot(name, "that it exists", |_| true).await;
        let cluster = world.cluster(name).await;
        let front =
            if server == "the cluster" { cluster.front() } else { &world.operator.control_plane };
        let crash = crash_at_every_write(&world, front, &mut crashes);
        select(Box::pin(crash), Box::pin(whole_life(&world, name))).await;
        assert!(crashes >= at_least, "only {crashes} crashes at writes to {server}");
    }))
    .await;
}

#[tokio::test]
async fn a_deployment_that_does_not_come_up_is_diagnosed_and_does_not_block_its_upgrade() {
    let world = world().await;
    release(&world, "1", BAD).await;
    world.operator.start().await;

    world.apply(minimal("stuck")).await;
    let pulling = world.wait_for_cause("stuck", "ImagePullFailed").await;
    assert_eq!(
        (pulling.state(), pulling.verdict(CONDITION)),
        ("Pending", ("False", "ImagePullFailed"))
    );
    assert_eq!(pulling.verdict("Configured").0, "True");
    assert_eq!(pulling.diagnosis()["owner"], "Platform");
    assert!(pulling.diagnosis().text("summary").contains("registry.invalid/bootstrapper:1"));

    let cluster = world.cluster("stuck").await;
    let late =
        json!([{"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"}]);
    cluster.put(cluster.object("deployments", DEPLOYMENT).unwrap().with("status.conditions", late));
    let failed = world.wait_for_state("stuck", "Failed").await;
    assert_eq!(failed.verdict("Stalled"), ("True", "ImagePullFailed"));

    world.set_bootstrapper_manifests("kind: [").await;
    world.wait_for_cause("stuck", "OperatorMisconfigured").await;
    release(&world, "1", GOOD).await;
    world.wait_for_state("stuck", "Ready").await;
}

#[tokio::test]
async fn a_real_cluster_takes_the_copies_and_loses_what_kim_applied_and_the_manifests_dropped() {
    let world = world().await;
    let cluster = world.real_cluster("real").await;
    let notes = "/api/v1/namespaces/default/configmaps/release-notes";
    let kims = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "release-notes"},
        "data": {"dropped": "yes"}});
    let (as_kim, patch) =
        (format!("{notes}?fieldManager=kim-bootstrapper"), "PATCH".parse().unwrap());
    cluster.api().request(patch, &as_kim, "application/apply-patch+yaml", &kims).await.unwrap();
    world.operator.start().await;

    world.apply(minimal("real")).await;

    let coming = ("Unknown", "RuntimeBootstrapperInstallationInProgress");
    world.wait_for("real", "the installation", |it| it.verdict(CONDITION) == coming).await;
    assert_eq!(
        cluster.api().get(notes).await.unwrap()["data"],
        json!({"notes": "--- version 1 ---"})
    );
    cluster
        .api()
        .get("/apis/certificates.k8s.io/v1beta1/clustertrustbundles/platform")
        .await
        .unwrap();
    let up = json!({"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1,
        "conditions": [{"type": "Available", "status": "True"}]});
    let path =
        format!("/apis/apps/v1/namespaces/{}/status", DEPLOYMENT.replace('/', "/deployments/"));
    cluster.api().patch(&path, &json!({"status": up})).await.unwrap();
    world.annotate("real", RETRY, "now").await;
    world.wait_for_state("real", "Ready").await;
}

#[tokio::test]
async fn a_changed_source_reaches_the_fleet_in_turns_and_a_bad_one_is_stopped() {
    let world = world().await;
    world.operator.start().await;
    let fleet = ["one", "two", "three"];
    join_all(fleet.map(|name| world.provision(minimal(name)))).await;
    let clusters = join_all(fleet.map(|name| world.cluster(name))).await;
    let versions = || Vec::from_iter(clusters.iter().map(|cluster| version(cluster)));
    let is_queued = |runtime: &Value| runtime.verdict(CONDITION) == ("True", "RolloutQueued");
    let is_failing = |runtime: &Value| runtime.verdict(CONDITION) == ("False", "ImagePullFailed");
    let restart = async |per_minute: &str| {
        let flag = format!("--node-rollouts-per-minute={per_minute}");
        world.operator.set_flag(&flag).start().await;
    };
    world.operator.set_flag("--update-fleet-on-change").set_flag("--max-failed-rollouts=0");
    world.operator.garden.forget_requests();

    // The limit lets one through.
    release(&world, "2", BAD).await;
    restart("1").await;
    let one_failing = async || {
        ((world.count_runtimes(is_failing), world.count_runtimes(is_queued)) == (1, 2))
            .then_some(())
    };
    eventually("one to fail and two to wait", one_failing).await;
    let flags = ["diff", "--all", "--gardener-kubeconfig=garden.kubeconfig", "-o", "json"];
    let shown = world.trellis(&flags).await.stdout;
    assert_eq!(shown.matches("runtime bootstrapper").count(), 2, "{shown}");

    // Without a limit, the brake holds the others while the failing one is tried twice more.
    restart("0").await;
    let looks = || {
        clusters.iter().map(|it| it.front().count(Requests::verb("list").to("pods"))).sum::<usize>()
    };
    let before = looks();
    eventually("further attempts", async || (looks() >= before + 3).then_some(())).await;
    assert_eq!(versions().iter().filter(|version| *version == "1").count(), 2);

    let waiting = fleet[versions().iter().position(|version| version == "1").unwrap()];
    world.annotate(waiting, SUSPEND, "true").await;
    world.wait_for_condition(waiting, "Suspended", "True").await;
    release(&world, "3", GOOD).await;
    let done = async |count| {
        let is_done = |runtime: &Value| {
            runtime.annotation(SOURCES).is_some() && runtime.verdict(CONDITION).0 == "True"
        };
        eventually("the update", async || (world.count_runtimes(is_done) == count).then_some(()))
            .await
    };
    done(2).await;
    assert_eq!(version(&*world.cluster(waiting).await), "1");
    world.annotate(waiting, SUSPEND, None).await;
    done(3).await;
    assert_eq!(versions(), ["3"; 3]);
    assert_eq!(world.operator.garden.count(Requests::writes().to("shoots")), 0);
    assert_eq!(fleet.map(|name| world.states(name)), [["Pending", "Ready"]; 3]);
}

#[tokio::test]
async fn a_shoot_without_the_trust_bundles_gates_gets_them_in_a_fleet_update() {
    let world = World::builder().flag("--node-rollouts-per-minute=0").start().await;
    world.provision(minimal("old")).await;
    let cluster = world.cluster("old").await;
    let unserved = cluster.front().on(Requests::any().to("clustertrustbundles"));
    let unserved = unserved.always(Fault::proxy_not_found());
    world.gardener().hold("old");
    world.enable_bootstrapper().await;

    world.operator.set_flag("--update-fleet-on-change").start().await;

    let gate = "spec.kubernetes.kubeAPIServer.featureGates.ClusterTrustBundle";
    world.wait_for_shoot("old", "the gate", |shoot| shoot.at(gate) == true).await;
    world.gardener().release("old");
    let failed = world.wait_for_state("old", "Failed").await;
    assert_eq!(failed.diagnosis()["rule"], "bootstrapper-without-trust-bundles");
    assert_eq!(world.operator.garden.count(Requests::verb("update").to("shoots")), 1);
    unserved.lift();
    world.annotate("old", RETRY, "now").await;
    world.wait_for_condition("old", CONDITION, "True").await;
}

#[tokio::test]
async fn what_a_feature_lacks_is_named_at_the_start() {
    let world = world().await;
    let refusal = async |flag: &str, words: &str| {
        world.operator.add_flag(flag).spawn();
        assert_eq!(world.operator.exited().await.code(), Some(1));
        let log = world.operator.log();
        assert!(log.contains(words), "{log}");
    };
    let no_kind = world.operator.control_plane.on(Requests::any().to("auditlogs"));
    no_kind.always(Fault::proxy_not_found());
    refusal("--dedicated-audit-logging-enabled", "the CRD auditlogs.").await;
    world.set_bootstrapper_manifests("a: b\nc: ]\n").await;
    refusal("--dedicated-audit-logging-enabled=false", "manifests is not YAML at line 2").await;
    world.apply("{apiVersion: v1, kind: Secret, metadata: {name: plain}}").await;
    refusal("--runtime-bootstrapper-kcp-pull-secret-name=plain", "the Secret plain is not a").await;
    refusal("--runtime-bootstrapper-kcp-config-name=absent", "the ConfigMap absent does not").await;
}
