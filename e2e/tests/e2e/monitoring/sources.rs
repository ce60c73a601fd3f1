//! The operator on Cluster API's objects alone. No controller of Cluster API runs.

use trellis_e2e::*;
use trellis_sandbox::install_cluster_api;

#[tokio::test]
async fn each_failure_reaches_a_metric_an_alert_and_the_history_without_a_write_to_its_objects() {
    let world = World::builder().without_starting_the_operator().await;
    let operator = &world.operator;
    install_cluster_api(world.api(), world.namespace()).await.unwrap();
    operator.remove_flag("--gardener-kubeconfig-path").remove_flag("--converter-config-filepath");
    operator.set_flag("--source=cluster-api").set_flag("--history-debounce=100ms");
    operator.set_flag(&format!("--cluster-api-namespace={}", world.namespace())).start().await;
    let prometheus = Prometheus::start(&world, &[], &[]).await;

    for (name, cause) in CLUSTER_API_FAILURES {
        let labels = format!(r#"kind="Cluster", name="{name}", cause="{cause}""#);
        prometheus.wait_for_data(&format!("trellis_cluster_diagnosis{{{labels}}}")).await;
        prometheus.wait_for_data(&format!("ALERTS{{{labels}}}")).await;
        world.wait_for_only_incident(&format!("cluster/{name}"), cause, "Ongoing").await;
    }
    let scrape = operator.metrics().await;
    assert_eq!(scrape.value("trellis_clusters", &[("state", "Ready")]), Some(1.0));
    assert_eq!(scrape.value("trellis_cluster_diagnosis", &[("name", "sound")]), None);
    assert!(!operator.log().contains(r#""name":"sound""#));

    let dashboard = shipped_yaml("dashboard-sources.json");
    for target in dashboard.items("panels").iter().flat_map(|panel| panel.items("targets")) {
        prometheus.wait_for_data(&target.text("expr").replace(" or vector(0)", "")).await;
    }

    world.join_nodes("no-node").await;
    world.wait_for_only_incident("cluster/no-node", "NodeJoinTimeout", "Recovered").await;
    // What is deleted while the operator is down is found at its next start.
    operator.kill();
    world.api().delete(&world.cluster_api_path("clusters/over-quota")).await.unwrap();
    operator.start().await;
    world.wait_for_only_incident("cluster/over-quota", "QuotaExceeded", "Deleted").await;
    let gone = world.trellis(&["explain", "cluster/over-quota"]).await.exits_with(1).stdout;
    assert!(gone.contains("over-quota is gone") && gone.contains("QuotaExceeded"), "{gone}");

    let incidents = Requests::any().to("runtimeincidents");
    let sent = |requests| operator.control_plane.requests(requests);
    assert_ne!(sent(Requests::writes()).len(), 0);
    let other_writes = sent(Requests::writes().except(incidents));
    assert!(other_writes.is_empty(), "{other_writes:#?}");
    for resource in ["runtimes", "secrets"] {
        assert_eq!(sent(Requests::any().to(resource)).len(), 0, "{resource}");
    }
    assert_eq!(operator.garden.count(Requests::any()), 0);
}
