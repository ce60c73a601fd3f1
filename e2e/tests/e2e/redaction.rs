//! A credential in an error from Gardener reaches nothing that Trellis writes or prints.

#[path = "../../../crates/diagnose/tests/diagnose/leaks.rs"]
mod leaks;

use trellis_e2e::*;

use leaks::{Leak, SHAPES};

/// Whether the status quotes the error of that number. Evidence may be its start or its end.
fn quotes(runtime: &Value, number: usize) -> bool {
    runtime["status"].to_string().contains(&format!("case {number}"))
}

/// Sends a leak in every shape to the operator, and looks for it everywhere.
async fn leak_through(world: &World, send: impl AsyncFn(usize, &str) -> String) {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut leaks, mut shown) = (Vec::new(), String::new());
    for (number, shape) in SHAPES.iter().enumerate() {
        let leak = Leak::new(shape, &mut random);
        let name = send(number, &format!("case {number}: {}, case {number}.", leak.text)).await;
        let runtime = world.wait_for(&name, "the error", |runtime| quotes(runtime, number)).await;
        shown += &runtime.to_string();
        shown += &world.operator.metrics().await.text;
        shown += &world.trellis(&["explain", &name]).await.stdout;
        shown += &world.trellis(&["diagnose", &world.write("error.txt", &leak.text)]).await.stdout;
        leaks.push(leak);
    }
    shown += &world.trellis(&["fleet", "-ojson"]).await.stdout;
    let events = world.list("events").await;
    assert!(!events.is_empty());
    shown += &json!(events).to_string();
    shown += &world.operator.log();

    assert!(shown.contains("[redacted]") && shown.contains(leaks::BEFORE));
    for leak in leaks {
        assert_eq!(shown.lines().find(|line| leak.shows_in(line)), None, "{}", leak.text);
    }
}

#[tokio::test]
async fn a_secret_in_a_shoots_status_is_shown_nowhere() {
    let world = World::start().await;
    world.provision(minimal("leaky")).await;
    world
        .patch_shoot("leaky", json!({"metadata": {"annotations": {MANUAL_ANNOTATION: "true"}}}))
        .await;
    leak_through(&world, async |_, error| {
        let check = "ControlPlaneHealthy";
        world.set_shoot_condition("leaky", check, "False", "DeploymentUnhealthy", error).await;
        let failed = json!({
            "lastOperation": {"state": "Failed", "description": error},
            "lastErrors": [{"description": error}],
        });
        world.script_shoot_status("leaky", failed).await;
        "leaky".to_owned()
    })
    .await;
}

#[tokio::test]
async fn a_secret_in_a_refusal_is_shown_nowhere() {
    let world = World::start().await;
    leak_through(&world, async |number, error| {
        let name = format!("r{number}");
        let (code, reason) = [(400, "BadRequest"), (403, "Forbidden")][number % 2];
        let creation = world.operator.garden.on(Requests::create("shoots").named(&name));
        creation.always(Fault::refusal(code, reason, error));
        world.apply(minimal(&name)).await;
        name
    })
    .await;
}
