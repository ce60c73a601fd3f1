//! Running clusters: their failures, their versions and their history.

use futures::future::join_all;
use trellis_e2e::*;

use crate::keys::{MAXIMUM, RETRY, VOLUME_SIZE};

const INCIDENTS: &str = "runtimeincidents";
const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

/// Waits until the history is exactly this: each incident's Runtime, operation, cause and outcome.
async fn history_becomes(world: &World, expected: &[&str]) -> Vec<Value> {
    let describe = |incident: &Value| {
        ["runtime", "operation", "cause", "outcome"].map(|key| incident["spec"].text(key)).join(" ")
    };
    eventually(&format!("the history to be {expected:?}"), async || {
        let incidents = world.list(INCIDENTS).await;
        (incidents.iter().map(describe).collect::<Vec<_>>() == expected).then_some(incidents)
    })
    .await
}

#[tokio::test]
async fn revoked_credentials_stall_a_running_cluster_until_it_is_retried() {
    let world = World::builder().flag("--history-debounce=200ms").start().await;
    world.provision(minimal("shop")).await;

    world.fail_routine_reconcile("shop", "bad-credentials").await;
    let stalled = world.wait_for_condition("shop", "Stalled", "True").await;
    assert_eq!(stalled.verdict("Ready"), ("False", "CredentialsInvalid"));
    assert!(
        world.wait_for_event("shop", "CredentialsInvalid").await.text("message").contains(RETRY)
    );
    history_becomes(&world, &["shop Running CredentialsInvalid Ongoing"]).await;

    world.gardener().mend("shop");
    world.annotate("shop", RETRY, "new key").await;
    world.wait_for_condition("shop", "Ready", "True").await;
    history_becomes(&world, &["shop Running CredentialsInvalid Recovered"]).await;
    assert_eq!(world.states("shop"), ["Pending", "Ready"]);
}

#[tokio::test]
async fn versions_and_their_expiry_show_in_status_and_kubectl_get() {
    let world = World::builder().flag("--version-expiry-warning=40000d").start().await;
    world.provision(minimal("old").with("spec.shoot.kubernetes.version", "1.29.4")).await;

    let old = world.wait_for_condition("old", "VersionsSupported", "False").await;
    let kubernetes = json!({
        "component": "Kubernetes", "version": "1.29.4",
        "classification": "deprecated", "expiresAt": "2099-01-01T00:00:00Z",
    });
    assert_eq!(old.at("status.versions.0"), &kubernetes);
    assert_eq!(old.text("status.versions.1.pool"), "cpu-worker-0");
    assert_eq!(old.verdict("Ready").0, "True");
    assert!(world.wait_for_event("old", "VersionExpiring").await.text("message").contains("2099"));
    let table = world.kubectl(&["get", "runtimes", "-o=wide"]).await.success();
    assert_eq!(table.split_whitespace().last(), Some("1.29.4"));
}

#[tokio::test]
async fn a_failed_create_leaves_one_incident_whatever_befalls_its_writes() {
    let world = World::start().await;
    let writes = || world.operator.control_plane.on(Requests::writes().to(INCIDENTS));
    let mut pause = writes().pause_before();
    world.fail("big", "quota");
    world.apply(minimal("big")).await;

    // Before and after the create, then before and after the patch that closes it.
    for crash in 1..=4 {
        let held = within("a write of the incident", pause.reached()).await;
        world.operator.kill();
        held.discard();
        if crash == 2 {
            // While the operator is down, or a slow retry's symptoms would be an incident too.
            world.gardener().mend("big");
            let retry = json!({"metadata": {"annotations": {"gardener.cloud/operation": "retry"}}});
            world.patch_shoot("big", retry).await;
            let is_sound = |shoot: &Value| {
                let checks = shoot["status"]["conditions"].as_array();
                shoot.at("status.lastOperation.state") == "Succeeded"
                    && checks.is_some_and(|all| all.iter().all(|it| it["status"] == "True"))
            };
            world.wait_for_shoot("big", "its recovery", is_sound).await;
            world.operator.set_flag("--history-debounce=200ms");
        }
        if crash < 4 {
            pause = if crash == 2 { writes().pause_before() } else { writes().pause_after() };
        }
        world.operator.start().await;
    }
    world.wait_for_state("big", "Ready").await;

    let incident = history_becomes(&world, &["big Create QuotaExceeded Recovered"]).await.remove(0);
    assert_eq!((incident.text("spec.step"), incident.text("spec.owner")), ("Workers", "Account"));
    assert!(!incident.has("metadata.ownerReferences"));
}

#[tokio::test]
async fn a_cause_that_flaps_is_one_incident() {
    let world = World::start().await;
    world.provision(minimal("shaky")).await;
    let (check, complaint) =
        ("ControlPlaneHealthy", r#"Etcd extension resource "etcd-main" is unhealthy"#);
    // The unit tests of the history play 50.
    for _ in 0..5 {
        for (status, reason, message) in [("False", "EtcdUnhealthy", complaint), ("True", "Up", "")]
        {
            world.set_shoot_condition("shaky", check, status, reason, message).await;
            world.wait_for_condition("shaky", check, status).await;
        }
    }
    world.set_shoot_condition("shaky", check, "False", "EtcdUnhealthy", complaint).await;
    history_becomes(&world, &["shaky Running EtcdUnhealthy Ongoing"]).await;
}

#[tokio::test]
async fn at_the_limit_the_oldest_go_and_a_new_incident_outlives_its_runtime() {
    let flags = World::builder().flag("--history-limit=255").flag("--history-retention=40000d");
    let world = flags.without_starting_the_operator().await;
    // More than a page, and the oldest come last in it.
    let incident = |number: u32| {
        let time = format!("{}-01-01T00:00:00Z", 2025 - number / 252);
        json!({
            "apiVersion": format!("{GROUP}/v1alpha1"), "kind": "RuntimeIncident",
            "metadata": {"name": format!("past-{number:03}")},
            "spec": {
                "runtime": "past", "operation": "Create", "cause": "DiskFull", "rule": "", "summary": "",
                "owner": "User", "retry": "Unknown", "since": time, "until": time, "outcome": "Deleted",
            },
        })
    };
    for some in Vec::from_iter(0..257).chunks(32) {
        join_all(some.iter().map(|number| world.apply(incident(*number)))).await;
    }
    world.operator.start().await;
    world.apply(minimal("typo").with(VOLUME_SIZE, "50")).await;

    let mut expected = vec!["past Create DiskFull Deleted"; 254];
    expected.push("typo Create InvalidSpec Ongoing");
    assert_eq!(history_becomes(&world, &expected).await[251].name(), "past-251");

    world.delete_and_wait("typo").await;
    expected[254] = "typo Create InvalidSpec Deleted";
    history_becomes(&world, &expected).await;
}

#[tokio::test]
async fn with_the_last_releases_crds_and_role_it_says_once_what_is_missing() {
    let world = World::builder().private_server().without_starting_the_operator().await;
    let (api, operator) = (world.api(), &world.operator);
    let status = "spec.versions.0.schema.openAPIV3Schema.properties.status.properties";
    let mut crd = api.get(&format!("{CRDS}/runtimes.{GROUP}")).await.unwrap();
    ["versions", "deletionPolicy"].into_iter().for_each(|field| crd.unset(status, field));
    api.replace(&format!("{CRDS}/runtimes.{GROUP}"), &crd).await.unwrap();
    api.delete(&format!("{CRDS}/{INCIDENTS}.{GROUP}")).await.unwrap();
    let path = "/apis/rbac.authorization.k8s.io/v1/namespaces/kcp-system/roles/trellis";
    let mut role = api.get(path).await.unwrap();
    let is_newer = |rule: &Value| {
        let resource = rule.text("resources.0");
        resource == "namespaces" || resource == INCIDENTS || resource.starts_with("runtimerollouts")
    };
    role["rules"].as_array_mut().unwrap().retain(|rule| !is_newer(rule));
    api.replace(path, &role).await.unwrap();
    operator.start().await;

    let ready = world.provision(minimal("shop")).await;
    assert!(!ready.has("status.versions") && ready.verdict("VersionsSupported").0 == "True");
    world.set("shop", MAXIMUM, 7).await;
    world.wait_for_state("shop", "Ready").await;
    world.fail_routine_reconcile("shop", "bad-credentials").await;
    world.wait_for_condition("shop", "Stalled", "True").await;
    world.gardener().mend("shop");
    world.delete_and_wait("shop").await;

    let (log, metrics) = (operator.log(), operator.metrics().await);
    for (feature, advice) in [("history", "runtimeincidents.yaml"), ("versions", "runtimes.yaml")] {
        assert_eq!(log.matches(advice).count(), 1, "{log}");
        assert_eq!(metrics.value("trellis_feature_available", &[("feature", feature)]), Some(0.0));
    }
    assert!(!log.contains("cannot keep the history"), "{log}");
    let writes = operator.control_plane.count(Requests::writes().to("runtimes/status"));
    let conflicts = Requests::writes().to("runtimes/status").matching(|it| it.code != Some(200));
    let idle = (writes - operator.control_plane.count(conflicts))
        .saturating_sub(world.history("shop").len());
    assert!(idle <= 1, "{idle} status writes changed nothing");
}

#[tokio::test]
async fn each_attempt_is_counted_with_the_owner_of_its_failure() {
    let world = World::start().await;
    world.apply(minimal("shop").with(VOLUME_SIZE, "50")).await;
    world.wait_for_state("shop", "Failed").await;
    for (path, value) in [(VOLUME_SIZE, json!("50Gi")), (MAXIMUM, json!(7))] {
        world.set("shop", path, value).await;
        world.wait_for_state("shop", "Ready").await;
    }
    world.delete_and_wait("shop").await;

    eventually("one count for each attempt", async || {
        let series = world.operator.metrics().await.series("trellis_operations_total", &[]);
        let counted = series.iter().filter(|it| it.value > 0.0);
        let counted = counted
            .map(|it| format!("{} {} {}", it.labels["operation"], it.labels["owner"], it.value));
        let expected = ["create None 1", "create User 1", "delete None 1", "update None 1"];
        (counted.collect::<Vec<_>>() == expected).then_some(())
    })
    .await;
}
