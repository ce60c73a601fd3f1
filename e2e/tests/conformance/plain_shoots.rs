//! Shoots that no Runtime stands for.

use trellis_e2e::*;

#[tokio::test]
async fn a_failing_shoot_reaches_explain_a_metric_and_an_alert_and_is_never_written_to() {
    let builder = World::builder().real_gardener().flag("--source=shoots");
    let world = builder.flag("--history-debounce=100ms").start().await;
    let prometheus = Prometheus::start(&world, &[], &[]).await;
    world.fail("big", "quota");
    for name in ["sound", "big"] {
        world.create_shoot(world.plain_shoot(name).await).await;
    }
    let garden = "--gardener-kubeconfig=garden.kubeconfig";
    world.trellis(&["wait", "shoot/sound", garden]).await.success();
    let _ = world.trellis(&["wait", "shoot/big", garden]).await.exits_with(1);
    let view = world.trellis(&["explain", "shoot/big", garden, "-o=json"]).await.json();
    assert_eq!((view.text("state"), view.text("diagnoses.0.cause")), ("Failed", "QuotaExceeded"));

    let labels = r#"kind="Shoot", name="big", cause="QuotaExceeded""#;
    prometheus.wait_for_data(&format!("trellis_cluster_diagnosis{{{labels}}}")).await;
    let firing = r#"alertname="TrellisClusterStalled", alertstate="firing""#;
    prometheus.wait_for_data(&format!("ALERTS{{{firing}, {labels}}}")).await;
    prometheus.wait_for_data(r#"trellis_clusters{kind="Shoot", state="Ready"}"#).await;
    world.wait_for_only_incident("shoot/big", "QuotaExceeded", "Ongoing").await;

    // The operator logs each change of a leading cause.
    let log = world.operator.log();
    assert!(log.contains(r#""name":"big""#) && !log.contains(r#""name":"sound""#), "{log}");
    assert_eq!(world.operator.garden.count(Requests::writes()), 0);
}
