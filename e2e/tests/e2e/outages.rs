//! Faults of either server that look like success, and what the operator must still notice.

use std::time::{Duration, Instant};

use futures::future::join_all;
use trellis_e2e::*;

use crate::keys::{LIVE_MAXIMUM, MAXIMUM};

async fn metric_becomes(world: &World, metric: &str, value: f64) {
    let has_value =
        async || (world.operator.metrics().await.value(metric, &[]) == Some(value)).then_some(());
    eventually(&format!("{metric} to be {value}"), has_value).await;
}

#[tokio::test]
async fn an_outage_that_answers_200_is_an_outage() {
    let error =
        json!({"type": "ERROR", "object": {"kind": "Status", "code": 503, "message": "no"}});
    let faults = [
        ("a login page", Fault::html_page(200)),
        ("other JSON", Fault::json(200, &json!({"error": "session expired"}))),
        ("a watch that opens and sends an error", Fault::json(200, &error)),
    ];
    let world = World::builder().flag("--gardener-grace-period=1s").start().await;
    let garden = &world.operator.garden;
    world.provision(minimal("shop")).await;
    for (situation, fault) in faults {
        world.wait_for_condition("shop", "Healthy", "True").await;
        let rule = garden.on(Requests::any()).always(fault);
        garden.cut_watches(Requests::watches());
        let blind = world.wait_for_condition("shop", "Healthy", "Unknown").await;
        assert_eq!(blind.verdict("Healthy").1, "GardenerUnreachable", "{situation}");
        metric_becomes(&world, "trellis_gardener_reachable", 0.0).await;

        // A slow machine only makes for fewer requests.
        let before = rule.hits();
        tokio::time::sleep(Duration::from_secs(8)).await;
        assert!(rule.hits() - before < 45, "{situation}: {} requests", rule.hits() - before);
        garden.heal();
    }
}

#[tokio::test]
async fn an_operator_that_may_not_watch_runtimes_is_not_ready() {
    let world = World::start().await;
    let operator = &world.operator;
    let answers = async |code| {
        let has_code = async || operator.get_health("/readyz").await.ok().filter(|it| it.0 == code);
        eventually(&format!("/readyz to answer {code}"), has_code).await
    };
    let denial = Fault::refusal(403, "Forbidden", "runtimes is forbidden");
    operator.control_plane.on(Requests::any().to("runtimes")).always(denial);
    operator.control_plane.cut_watches(Requests::watches());
    assert!(answers(503).await.1.contains("refuses"));
    operator.control_plane.heal();
    answers(200).await;
}

#[tokio::test]
async fn a_control_plane_that_was_restored_from_backup_is_listed_again() {
    let world = World::builder().private_server().start().await;
    world.provision(minimal("shop")).await;
    world.server().back_up().await.unwrap();
    // Far enough ahead that the restored server does not soon reach these resource versions.
    let path = format!("{}/shop", world.path("runtimes"));
    for count in 0..200 {
        let patch = json!({"metadata": {"annotations": {"count": count.to_string()}}});
        world.api().patch(&path, &patch).await.unwrap();
    }
    world.server().restore().await.unwrap();

    world.api().create(&world.path("runtimes"), &minimal("later")).await.unwrap();
    // The simulated gardenlet does not notice the restore, so the Shoot gets no further.
    eventually("the new Runtime's Shoot", async || world.find_shoot("later").await).await;
}

#[tokio::test]
async fn a_plain_text_429_is_waited_out_and_blames_no_proxy() {
    let world = World::start().await;
    let headers = vec![("retry-after".to_owned(), "2".to_owned())];
    let body = "Too many requests, please try again later.\n".to_owned();
    let garden = &world.operator.garden;
    garden.on(Requests::create("shoots")).times(2, Fault::Respond { code: 429, headers, body });
    world.provision(minimal("shop")).await;

    let creates = garden.requests(Requests::create("shoots"));
    assert!(creates[1].at - creates[0].at >= Duration::from_secs(2));
    assert!(!json!(world.history("shop")).to_string().contains("other than Gardener"));
}

#[tokio::test]
async fn gardener_is_told_who_calls_and_its_address_is_kept_without_a_password() {
    let world = World::builder().without_starting_the_operator().await;
    let file = "operator/garden.kubeconfig";
    let kubeconfig = std::fs::read_to_string(world.file(file)).unwrap();
    world.write(file, kubeconfig.replace("https://", "https://robot:hunter2@"));
    let nameless = Fault::refusal(403, "Forbidden", "configmaps is forbidden");
    world.operator.garden.on(Requests::any().named("cluster-identity")).always(nameless);
    world.operator.start().await;

    let runtime = world.provision(minimal("shop")).await;
    assert!(!format!("{runtime}{}", world.operator.log()).contains("hunter2"));
    for request in world.operator.garden.requests(Requests::any()) {
        assert!(request.user_agent.starts_with("trellis-operator/"), "{}", request.path);
    }
}

/// An API server that has just started denies everyone for a moment.
#[tokio::test]
async fn a_denial_fails_a_runtime_only_once_it_has_lasted_the_grace_period() {
    const GRACE: Duration = Duration::from_secs(6);
    const DENIAL: &str = r#"shoots.core.gardener.cloud is forbidden: User "trellis" cannot list resource "shoots" in API group "core.gardener.cloud" in the namespace "garden-demo""#;
    let outlasts = [false, true].map(async |after_long_outage| {
        let world = World::builder().flag("--gardener-grace-period=6s").start().await;
        let garden = &world.operator.garden;
        world.provision(minimal("running")).await;
        garden.on(Requests::create("shoots/adminkubeconfig")).always(Fault::status(503));
        world.apply(minimal("waiting")).await;
        world.wait_for_condition("waiting", "KubeconfigReady", "False").await;
        if after_long_outage {
            garden.on(Requests::any()).always(Fault::status(503));
            garden.cut_watches(Requests::watches());
            world.wait_for_condition("running", "Healthy", "Unknown").await;
        }

        let denied_at = Instant::now();
        garden.heal();
        garden.on(Requests::any().except(Requests::writes())).always(Fault::refusal(
            403,
            "Forbidden",
            DENIAL,
        ));
        garden.on(Requests::writes()).always(Fault::status(503));
        garden.cut_watches(Requests::watches());
        let failed = world.wait_for_state("waiting", "Failed").await;
        assert_eq!(failed.cause(), "GardenerAccessDenied");
        denied_at.elapsed() >= GRACE
    });
    assert_eq!(join_all(outlasts).await, [true, true]);
}

#[tokio::test]
async fn a_shoot_whose_runtime_is_gone_is_counted_and_left_alone() {
    let world = World::start().await;
    world.provision(minimal("shop")).await;
    world.set("shop", MAXIMUM, 9).await;
    world.wait_for_state("shop", "Ready").await;
    metric_becomes(&world, "trellis_orphaned_shoots", 0.0).await;

    world.operator.kill();
    world.patch("shop", json!({"metadata": {"finalizers": null}})).await;
    world.delete_and_wait("shop").await;
    world.operator.garden.forget_requests();
    world.operator.start().await;
    metric_becomes(&world, "trellis_orphaned_shoots", 1.0).await;
    let labels = [("shoot", "shop"), ("runtime", "shop")];
    assert_eq!(
        world.operator.metrics().await.value("trellis_orphaned_shoot_info", &labels),
        Some(1.0)
    );
    assert_eq!(world.operator.garden.count(Requests::writes().to("shoots")), 0);
    assert_eq!(world.shoot("shop").await.number(LIVE_MAXIMUM), 9);
}
