//! Updates whose outcome depends on details of the real API server.

use http::Method;
use trellis_e2e::*;

use crate::import::assert_every_shoot_imports;
use crate::support::*;

/// JSON with its keys in descending order. As in what Go writes, `kind` precedes `apiVersion`.
fn unsorted(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .rev()
                .map(|(key, value)| format!("{}:{}", json!(key), unsorted(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(unsorted).collect::<Vec<_>>().join(","))
        }
        _ => value.to_string(),
    }
}

#[tokio::test]
async fn a_forced_update_starts_no_reconcile_of_a_shoot_that_kim_wrote() {
    let world = World::builder().real_gardener().without_starting_the_operator().await;
    let text = include_str!("../e2e/takeover/kim.yaml").replace("NAMESPACE", world.namespace());
    let objects = documents(&text.replace("NAME", "old")).unwrap();
    let object = |kind: &str| objects.iter().find(|object| object["kind"] == kind).unwrap();
    world.apply_to_garden(object("ConfigMap")).await;
    let (path, shoot) = (world.gardener().shoots_path(), unsorted(object("Shoot")));
    let created =
        world.garden().exchange(Method::POST, &path, "application/json", &shoot).await.unwrap();
    assert_eq!(created.code, 201, "{}", created.text);
    world
        .wait_for_shoot("old", "success", |shoot| {
            shoot.at("status.lastOperation.state") == "Succeeded"
        })
        .await;
    world.apply(object("Runtime")).await;
    world.operator.start().await;
    ready(&world, "old").await;

    assert_forced_update_starts_no_reconcile(&world, "old").await;
    assert_every_shoot_imports(&world).await;
}

#[tokio::test]
async fn a_changed_issuer_is_pending_until_gardener_has_reconciled() {
    const ISSUER: &str = "spec.shoot.kubernetes.kubeAPIServer.oidcConfig";
    let world = World::builder().real_gardener().start().await;
    let issuer = json!({
        "issuerURL": "https://old.example.com", "clientID": "client",
        "usernameClaim": "sub", "usernamePrefix": "-",
    });
    world.provision(minimal("login").with(ISSUER, issuer)).await;
    let before = world.shoot("login").await.number("metadata.generation");
    world.gardener().hold("login");

    world.set("login", &format!("{ISSUER}.issuerURL"), "https://new.example.com").await;

    let asked = |shoot: &Value| shoot.number("metadata.generation") > before;
    tokio::select! {
        _ = world.wait_for_shoot("login", "a reconcile to be due", asked) => {}
        _ = world.wait_for_state("login", "Ready") => panic!("Ready while the old issuer is trusted"),
    }
    world.wait_for_state("login", "Pending").await;
    assert_eq!(world.states("login"), ["Pending", "Ready", "Pending"]);
    world.gardener().release("login");
    assert_eq!(ready(&world, "login").await.number("status.observedGeneration"), before + 1);
    assert_every_shoot_imports(&world).await;
}

#[tokio::test]
async fn high_availability_on_a_waking_cluster_ends_ready() {
    const TOLERANCE: &str = "controlPlane.highAvailability.failureTolerance.type";
    let world = World::builder().real_gardener().start().await;
    world.provision(minimal("asleep")).await;
    hibernate(&world, "asleep", true).await;
    world.set("asleep", &format!("spec.shoot.{TOLERANCE}"), "node").await;
    let refused = world
        .wait_for("asleep", "a diagnosis", |runtime| {
            runtime.is_current() && !runtime.cause().is_empty()
        })
        .await;
    assert_eq!(refused.diagnosis().text("field"), format!("spec.shoot.{TOLERANCE}"));

    // Its spec says awake for a while before its status does.
    world.gardener().set_operation_time(std::time::Duration::from_secs(3));
    hibernate(&world, "asleep", false).await;

    world.wait_for_state("asleep", "Ready").await;
    assert_eq!(ready(&world, "asleep").await["spec"].text(TOLERANCE), "node");
    assert_every_shoot_imports(&world).await;
}

#[tokio::test]
async fn swap_can_be_taken_out_again() {
    const KUBELET: &str = "spec.shoot.provider.workers.0.kubernetes.kubelet";
    let world = World::builder().real_gardener().start().await;
    let swap = json!({"failSwapOn": false, "featureGates": {"NodeSwap": true}});
    world.provision(minimal("swap").with(KUBELET, swap)).await;
    let behaviour = "spec.provider.workers.0.kubernetes.kubelet.memorySwap.swapBehavior";
    assert_eq!(world.shoot("swap").await.text(behaviour), "LimitedSwap");

    assert!(!update(&world, "swap", KUBELET, json!({})).await.has(behaviour));
    assert_every_shoot_imports(&world).await;
}

#[tokio::test]
async fn a_warning_header_reaches_check_an_event_and_the_log() {
    const WARNING: &str = "secretBindingName is deprecated";
    let world = World::builder().real_gardener().start().await;
    let file = world.write("runtime.json", minimal("warned").to_string());
    let check = [
        "check",
        &file,
        "--server",
        "--config=converter-config.json",
        "--gardener-kubeconfig=operator/garden.kubeconfig",
        "-o=json",
    ];
    let checked = world.trellis(&check).await.exits_with(0).json();
    assert!(checked["warnings"].to_string().contains(WARNING), "{checked:#}");

    world.provision(minimal("warned")).await;

    assert!(world.operator.log().contains(WARNING));
    let warns = |event: &Value| event.text("message").contains(WARNING);
    eventually("an event", async || world.events("warned").await.into_iter().find(warns)).await;
    assert_every_shoot_imports(&world).await;
}
