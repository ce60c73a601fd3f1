//! Cluster API's own managers. Each Cluster has a kube-apiserver too, so one test has them all.

mod recording;
mod timeline;

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use trellis_e2e::*;
use trellis_sandbox::{Managers, Provider};

use self::timeline::Timeline;

/// Each Cluster's name, its provider, and how its workers fail.
const CLUSTERS: [(&str, &str, Option<&str>); 5] = [
    ("sound", "AWS", None),
    ("over-quota", "AWS", Some("quota")),
    ("no-boot", "Azure", Some("bootstrap")),
    ("no-node", "Acme", Some("no-node")),
    ("stuck-drain", "AWS", None),
];

/// Longer than a drain or a node may take. Trellis's clock is put forward by this much.
const OVERDUE: Duration = Duration::from_mins(21);

#[tokio::test]
async fn each_failure_is_diagnosed_and_normal_work_is_not() {
    in_own_network("cluster_api::each_failure_is_diagnosed_and_normal_work_is_not", async {
        let world = World::builder().private_server().without_starting_the_operator().await;
        let mut managers = Managers::start(world.server(), world.namespace()).await.unwrap();
        let mut provider = Provider::install(world.server(), world.namespace()).await.unwrap();
        let timeline = Timeline::start(&world).await;
        let operator = &world.operator;
        operator
            .remove_flag("--gardener-kubeconfig-path")
            .remove_flag("--converter-config-filepath");
        operator.set_flag("--source=cluster-api").set_flag("--history-debounce=100ms");
        operator.set_clock_ahead(Duration::ZERO).start().await;
        let prometheus = Prometheus::start(&world, &[], &[]).await;

        for (name, kind, failure) in CLUSTERS {
            provider.create(name, kind, failure).await.unwrap();
        }
        for name in ["sound", "stuck-drain"] {
            await_available(&mut managers, &timeline, name).await;
            trellis(&world, &["wait", &format!("cluster/{name}")]).await.success();
        }
        let worker = timeline.workers("stuck-drain").remove(0);
        provider.run_unevictable_pod("stuck-drain", worker.name()).await.unwrap();
        world.api().delete(&Api::path_of(&worker)).await.unwrap();

        // These two count at once, and the others only when they are overdue.
        let (at_once, overdue) = CLUSTER_API_FAILURES.split_at(2);
        for (name, cause) in at_once {
            assert_reported(&world, &prometheus, name, cause, Duration::ZERO).await;
        }
        eventually("the drain to be refused", async || {
            let machine = world.api().get(&Api::path_of(&worker)).await.unwrap();
            let deleting = machine.entry("status.conditions", "type", "Deleting")?;
            deleting.text("message").contains("disruption budget").then_some(())
        })
        .await;
        for (name, _) in overdue {
            assert!(!has_logged(&world, name), "{}", operator.log());
        }
        operator.set_clock_ahead(OVERDUE);
        for (name, cause) in overdue {
            assert_reported(&world, &prometheus, name, cause, OVERDUE).await;
        }
        let sound = trellis(&world, &["explain", "cluster/sound", &at(OVERDUE)]).await.success();
        assert!(sound.contains("4 checks pass"), "{sound}");
        assert_old_version_reads_alike(&world).await;
        recording::assert_is_current(&timeline).await;

        // When it is killed, libfaketime leaves its shared memory behind.
        assert!(operator.terminate().await.success());
        operator.set_clock_ahead(Duration::ZERO).start().await;
        world.api().delete(&world.cluster_api_path("clusters/sound")).await.unwrap();
        assert_causes_outlast_replacements(&world, &timeline).await;
        trellis(&world, &["wait", "cluster/sound", "--for=delete"]).await.success();

        assert!(!has_logged(&world, "sound"), "{}", operator.log());
        timeline.assert_no_moment_has_a_diagnosis(&world, "sound").await;
        let incidents = Requests::any().to("runtimeincidents");
        let writes = operator.control_plane.requests(Requests::writes().except(incidents));
        assert!(writes.is_empty(), "{writes:#?}");
        assert_eq!(operator.control_plane.count(Requests::any().to("secrets")), 0);
        assert!(operator.terminate().await.success());
    })
    .await;
}

/// Waits for Cluster API's own word on the Cluster, both pools and the three Machines. On a busy
/// machine that takes minutes, so each further true condition renews the patience.
async fn await_available(managers: &mut Managers, timeline: &Timeline, name: &str) {
    let mut most = 0;
    loop {
        let (available, all) = eventually(&format!("{name} to come further"), async || {
            managers.ensure_running().unwrap();
            let types = timeline.true_conditions(name);
            let available = types.iter().filter(|type_| *type_ == "Available").count();
            (available == 6 || types.len() > most).then_some((available, types.len()))
        })
        .await;
        if available == 6 {
            return;
        }
        most = all;
    }
}

/// The plugin, with the operator's rights and through its front, which logs every request.
async fn trellis(world: &World, arguments: &[&str]) -> Output {
    world.trellis(&[arguments, &["--kubeconfig=operator/kubeconfig"]].concat()).await
}

/// The operator logs each change of a leading cause.
fn has_logged(world: &World, name: &str) -> bool {
    world.operator.log().contains(&format!(r#""name":"{name}""#))
}

fn causes(view: &Value) -> Vec<&str> {
    view.items("diagnoses").iter().map(|diagnosis| diagnosis.text("cause")).collect()
}

fn at(ahead: Duration) -> String {
    format!("--at={}", Timestamp::now() + ahead)
}

async fn assert_reported(
    world: &World,
    prometheus: &Prometheus,
    name: &str,
    cause: &str,
    ahead: Duration,
) {
    let id = format!("cluster/{name}");
    let labels = format!(r#"kind="Cluster", name="{name}", cause="{cause}""#);
    prometheus.wait_for_data(&format!("trellis_cluster_diagnosis{{{labels}}}")).await;
    prometheus.wait_for_data(&format!(r#"ALERTS{{alertstate="firing", {labels}}}"#)).await;
    world.wait_for_only_incident(&id, cause, "Ongoing").await;
    let view = trellis(world, &["explain", &id, &at(ahead), "-o=json"]).await.exits_with(1).json();
    assert_eq!(causes(&view), [cause], "{view:#}");
}

/// A health check deletes the failed workers, and their replacements fail in the same way.
async fn assert_causes_outlast_replacements(world: &World, timeline: &Timeline) {
    let failures = [("over-quota", "QuotaExceeded"), ("no-node", "NodeJoinTimeout")];
    let (log_before, first) =
        (world.operator.log().len(), failures.map(|it| timeline.workers(it.0)));
    for (name, _) in failures {
        let selector = json!({"cluster.x-k8s.io/deployment-name": format!("{name}-md")});
        let check = json!({
            "apiVersion": "cluster.x-k8s.io/v1beta2",
            "kind": "MachineHealthCheck",
            "metadata": {"name": name, "namespace": world.namespace()},
            "spec": {"clusterName": name, "selector": {"matchLabels": selector}, "checks": {"nodeStartupTimeoutSeconds": 30}},
        });
        world.api().apply(&check).await.unwrap();
    }
    for ((name, cause), first) in failures.into_iter().zip(first) {
        eventually(&format!("the workers of {name} to be replaced"), async || {
            let is_new = |it: &Value| first.iter().all(|old| old.name() != it.name());
            let now = timeline.workers(name);
            (!now.is_empty() && now.iter().all(is_new)).then_some(())
        })
        .await;
        let labels = [("name", name), ("cause", cause)];
        eventually(&format!("{name} to have {cause}"), async || {
            world.operator.metrics().await.value("trellis_cluster_diagnosis", &labels)
        })
        .await;
        let (log, own) = (world.operator.log(), format!(r#""name":"{name}""#));
        let mut changes = log[log_before..].lines().filter(|line| line.contains(&own));
        assert!(changes.all(|line| line.contains(cause)), "{log}");
    }
}

/// Trellis asks for the newest version. The managers' webhooks convert to the older.
async fn assert_old_version_reads_alike(world: &World) {
    let mut items = Vec::new();
    for collection in timeline::collections(world, "v1beta1") {
        items.extend(world.api().list(&collection).await.unwrap());
    }
    let file = world.write("v1beta1.json", json!({"kind": "List", "items": items}).to_string());
    for (name, ..) in CLUSTERS {
        let view = world.trellis(&["explain", name, "-f", &file, &at(OVERDUE), "-o=json"]).await;
        let expected = CLUSTER_API_FAILURES.iter().filter(|it| it.0 == name).map(|it| it.1);
        assert_eq!(causes(&view.json()), Vec::from_iter(expected), "{}", view.stdout);
    }
}
