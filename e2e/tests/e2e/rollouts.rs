//! RuntimeRollouts, and the brake for edits in bulk.

use std::time::Duration;

use futures::{StreamExt, stream};
use trellis_e2e::*;

use crate::keys::{MAXIMUM, POOL, SUSPEND};

const VERSION: &str = "spec.shoot.kubernetes.version";
const LIVE_VERSION: &str = "spec.kubernetes.version";

fn old(name: &str) -> Value {
    minimal(name).with(VERSION, "1.29")
}

fn upgrade() -> Value {
    rollout("upgrade", json!({"kubernetesVersion": "1.30"}))
}

fn unpaced() -> Builder {
    World::builder().flag("--node-rollouts-per-minute=0")
}

async fn provision_all(world: &World, runtimes: impl IntoIterator<Item = Value>) {
    futures::future::join_all(runtimes.into_iter().map(|runtime| world.provision(runtime))).await;
}

async fn upgraded(world: &World) -> Vec<String> {
    let shoots = world.shoots().await;
    let upgraded = shoots.iter().filter(|shoot| shoot.text(LIVE_VERSION).starts_with("1.30"));
    upgraded.map(|shoot| shoot.name().to_owned()).collect()
}

#[tokio::test]
async fn a_bad_change_over_30_clusters_breaks_one_and_completes_after_the_fix() {
    let world = unpaced().start().await;
    let tier = |number| if number < 3 { "canary" } else { "rest" };
    provision_all(&world, (0..30).map(|n| old(&format!("c{n:02}")).with_label("tier", tier(n))))
        .await;
    world.operator.garden.forget_requests();
    let stages = json!([
        {"name": "canary", "selector": {"matchLabels": {"tier": "canary"}}, "soak": "1s"},
        {"name": "rest", "maxConcurrent": "30%", "approval": true},
    ]);
    let manifest = upgrade().with("spec.stages", stages);

    world.fail("c01", "quota");
    world.apply(&manifest).await;

    let halted = world.wait_for_phase("upgrade", "Halted").await;
    assert_eq!(halted.verdict("Stalled"), ("True", "QuotaExceeded"));
    assert!(halted.condition("Ready").text("message").contains("QuotaExceeded on c01"));
    assert_eq!(world.wait_for_event("upgrade", "Halted").await["type"], "Warning");
    let table = world.kubectl(&["get", "runtimerollouts"]).await.success();
    assert!(table.contains("Halted") && table.contains("QuotaExceeded"), "{table}");
    let failed = ["get", "runtimes", "--field-selector=status.state=Failed", "-o=name"];
    assert_eq!(world.kubectl(&failed).await.success(), format!("runtime.{GROUP}/c01\n"));
    let said =
        world.trellis(&["rollout", "status", "upgrade", "--watch"]).await.exits_with(1).stdout;
    assert!(said.contains("Next: kubectl trellis explain c01"), "{said}");
    let labels = [("phase", "Halted"), ("reason", "QuotaExceeded")];
    let exported = async || world.operator.metrics().await.value("trellis_rollout_phase", &labels);
    eventually("the halt to be exported", exported).await;

    // A restart, now with a standby. Neither that nor the fix ends the halt.
    let standby = world.another_operator().await;
    world.operator.set_flag("--leader-elect").start().await;
    world.gardener().mend("c01");
    world.trellis(&["retry", "c01"]).await.success();
    let mended =
        world.wait_for_rollout("upgrade", |it| it.number("status.runtimes.done") == 2).await;
    assert_eq!(mended.text("status.phase"), "Halted");
    assert_eq!(upgraded(&world).await, ["c00", "c01"]);
    standby.set_flag("--node-rollouts-per-minute=0").set_flag("--leader-elect").start().await;

    world.trellis(&["rollout", "resume", "upgrade"]).await.success();
    world.wait_for_phase("upgrade", "AwaitingApproval").await;
    assert_eq!(upgraded(&world).await, ["c00", "c01", "c02"]);

    _ = world.trellis(&["rollout", "approve", "upgrade", "--stage=canary"]).await.exits_with(2);
    world.trellis(&["rollout", "pause", "upgrade"]).await.success();
    world.wait_for_phase("upgrade", "Paused").await;
    world.trellis(&["rollout", "resume", "upgrade"]).await.success();
    world.wait_for_phase("upgrade", "AwaitingApproval").await;

    // A failover, with eight updates under way.
    world.gardener().hold_all();
    world.trellis(&["rollout", "approve", "upgrade"]).await.success();
    eventually("eight more", async || (upgraded(&world).await.len() >= 11).then_some(())).await;
    assert!(world.operator.terminate().await.success());
    assert_eq!(upgraded(&world).await.len(), 11);
    world.gardener().release_all();

    let complete = world.wait_for_phase("upgrade", "Complete").await;
    assert_eq!(
        (complete.verdict("Ready").0, complete.number("status.runtimes.done")),
        ("True", 30)
    );
    world.trellis(&["rollout", "status", "upgrade", "--watch"]).await.success();
    let accepted = Requests::verb("update").to("shoots").matching(|it| it.code == Some(200));
    assert_eq!(world.operator.garden.count(accepted.clone()) + standby.garden.count(accepted), 30);
    assert_eq!(world.count_runtimes(|it| it.number("metadata.generation") == 1), 30);

    world.set("c07", MAXIMUM, 5).await;
    world.wait_for_state("c07", "Ready").await;
    assert_eq!(upgraded(&world).await.len(), 30);
}

#[tokio::test]
async fn the_plan_foretells_what_is_changed_and_what_is_skipped() {
    let world = unpaced().start().await;
    let image = format!("{POOL}.machine.image");
    let fleet = [
        old("plain").with(&image, json!({"name": "gardenlinux", "version": "1443.9.0"})),
        old("suspended"),
        old("there").with(VERSION, "1.30"),
        old("newer").with(VERSION, "1.32"),
    ];
    provision_all(&world, fleet).await;
    world.annotate("suspended", SUSPEND, "true").await;
    world.apply(old("broken").with(&format!("{POOL}.machine.type"), "m0.none")).await;
    world.wait_for_state("broken", "Failed").await;
    let reasons = |skipped: &[Value]| {
        Vec::from_iter(
            skipped.iter().map(|it| format!("{} {}", it.text("name"), it.text("reason"))),
        )
    };
    let skipped = ["broken InTrouble", "newer NotEligible", "suspended Suspended"];

    let file = world.write("upgrade.json", upgrade().to_string());
    for gardener in [&[][..], &["--gardener-kubeconfig=garden.kubeconfig"]] {
        let words = [&["rollout", "plan", "-o=json", "-f", &file], gardener].concat();
        let plan = world.trellis(&words).await.exits_with(0).json();
        assert_eq!(reasons(plan.items("skipped")), skipped);
        assert_eq!(plan.texts("stages.0.runtimes.0.replacedPools"), ["cpu-worker-0"]);
        assert_eq!(plan.at("stages.0.runtimes.1.upToDate"), true);
    }

    world.apply(upgrade().with("spec.paused", true)).await;
    world.wait_for_phase("upgrade", "Paused").await;
    assert_eq!(upgraded(&world).await, ["there"]);
    world.trellis(&["rollout", "resume", "upgrade"]).await.success();
    let complete = world.wait_for_phase("upgrade", "Complete").await;
    assert_eq!(reasons(complete.items("status.skipped")), skipped);

    // Each of the other changes, side by side. Only the cloud profile knows that 1.31 is a preview.
    world.configure(
        json!({"converter": {"kubernetes": {"enableKubernetesVersionAutoUpdate": false}}}),
    );
    let reloaded = async || {
        let metrics = world.operator.metrics().await;
        metrics.value("trellis_settings_reloads_total", &[("result", "applied")])
    };
    eventually("the new configuration", reloaded).await;
    world.apply(rollout("image", json!({"machineImageVersion": "1592.4.0"}))).await;
    world.apply(rollout("settings", json!({"reapplyConfiguration": true}))).await;
    world.apply(rollout("preview", json!({"kubernetesVersion": "1.31"}))).await;
    for (name, done) in [("image", 3), ("settings", 3), ("preview", 0)] {
        let complete = world.wait_for_phase(name, "Complete").await;
        assert_eq!(complete.number("status.runtimes.done"), done, "{complete:#}");
    }
    let shoot = world.shoot("plain").await;
    assert_eq!(shoot.text("spec.provider.workers.0.machine.image.version"), "1592.4.0");
    assert_eq!(shoot.at("spec.maintenance.autoUpdate.kubernetesVersion"), false);
    assert_eq!(shoot.text(LIVE_VERSION), "1.30.6");
    assert!(!world.states("plain").contains(&"Failed".to_owned()));
}

#[tokio::test]
async fn a_change_that_gardener_refuses_halts_the_rollout_and_leaves_the_runtime_ready() {
    let world = unpaced().start().await;
    world.provision(old("one")).await;
    let denial = "admission webhook \"freeze.example.com\" denied the request: no upgrades today";
    let updates = Requests::verb("update").to("shoots");
    world.operator.garden.on(updates).always(Fault::refusal(400, "BadRequest", denial));

    world.apply(upgrade()).await;

    let halted = world.wait_for_phase("upgrade", "Halted").await;
    assert!(halted.text("status.failed.0.message").contains("no upgrades today"), "{halted:#}");
    world.wait_for_state("one", "Ready").await;
    world.operator.garden.heal();
    world.trellis(&["rollout", "resume", "upgrade"]).await.success();
    assert_eq!(world.wait_for_phase("upgrade", "Complete").await.number("status.runtimes.done"), 1);
}

#[tokio::test]
async fn a_bad_selector_or_change_is_refused_with_its_field() {
    let world = World::start().await;
    let expression = |operator| json!([{"key": "tier", "operator": operator}]);
    let cases = [
        ("spec.change", json!({})),
        ("spec.change", json!({"kubernetesVersion": "1.30", "reapplyConfiguration": true})),
        ("spec.change.kubernetesVersion", json!("latest")),
        ("spec.selector.matchExpressions", expression("Near")),
        ("spec.selector.matchExpressions", expression("NotIn")),
        ("spec.stages", json!([{"name": "a"}, {"name": "a"}])),
        ("spec.stages", json!([{"name": "a", "maxConcurrent": 0}])),
        ("spec.stages", json!([{"name": "a", "maxConcurrent": "101%"}])),
        ("spec.timeout", json!("2 days")),
    ];
    for (field, value) in cases {
        let manifest = upgrade().with(field, value.clone());
        let refusal = world.api().create(&world.path("runtimerollouts"), &manifest).await;
        let refusal = refusal.expect_err(field).to_string();
        assert!(refusal.contains(field), "{value}: {refusal}");
    }

    // The API server cannot judge the keys of a map.
    world.apply(upgrade().with("spec.selector.matchLabels", json!({"no key": "a"}))).await;
    let halted = world.wait_for_phase("upgrade", "Halted").await;
    assert_eq!(halted.verdict("Stalled"), ("True", "InvalidSpec"));
    assert!(halted.condition("Stalled").text("message").contains("spec.selector.matchLabels"));
    world.apply(upgrade()).await;
    world.wait_for_phase("upgrade", "Complete").await;
    let (path, change) = (world.path("runtimerollouts"), json!({"kubernetesVersion": "1.31"}));
    let edit =
        world.api().patch(&format!("{path}/upgrade"), &json!({"spec": {"change": change}})).await;
    assert!(edit.unwrap_err().to_string().contains("cannot be changed"));
}

#[tokio::test]
async fn without_the_right_the_operator_says_so_once_and_serves_runtimes() {
    let world = unpaced().without_starting_the_operator().await;
    let (front, rollouts) = (&world.operator.control_plane, Requests::any().to("runtimerollouts"));
    front.on(rollouts.clone()).always(Fault::status(403));
    world.operator.start().await;
    world.provision(old("one")).await;
    world.apply(upgrade()).await;
    eventually("a second try", async || (front.count(rollouts.clone()) > 1).then_some(())).await;

    front.heal();

    world.wait_for_phase("upgrade", "Complete").await;
    assert_eq!(world.operator.log().matches("No RuntimeRollout is carried out").count(), 1);
}

/// The Runtimes belong to a shard that does not run, so every request is the rollout's.
#[tokio::test]
async fn a_rollout_over_1000_runtimes_has_a_small_status_and_waits_without_a_request() {
    let world = World::builder().flag("--shard-name=other").flag("--shard-selector=shard=other");
    let world = world.without_starting_the_operator().await;
    let ready = json!({"state": "Ready", "observedGeneration": 1, "provisioningCompleted": true, "conditions": [{
        "type": "Ready", "status": "True", "reason": "Ready", "message": "",
        "observedGeneration": 1, "lastTransitionTime": "2030-01-01T00:00:00Z",
    }]});
    let (template, path) = (old("template"), world.path("runtimes"));
    let create = async |number: usize| {
        let name = format!("{number:036}");
        let runtime = (&template).with("metadata", json!({"name": name}));
        let runtime = if number.is_multiple_of(4) {
            runtime.with_annotation(SUSPEND, "true")
        } else {
            runtime
        };
        world.api().create(&path, &runtime).await.unwrap();
        if number < 200 {
            world.script_runtime_status(&name, ready.clone()).await;
        }
    };
    stream::iter(0..1000).for_each_concurrent(16, create).await;
    world
        .apply(upgrade().with("spec.stages", json!([{"name": "all", "maxConcurrent": "10%"}])))
        .await;

    world.operator.start().await;

    let is_assigned = |it: &Value| it.at("metadata.annotations").to_string().contains("Requested");
    eventually("100 assignments", async || {
        (world.count_runtimes(is_assigned) == 100).then_some(())
    })
    .await;
    let waiting = world.wait_for_phase("upgrade", "Progressing").await;
    let counts = ["selected", "updating", "skipped"]
        .map(|it| waiting.number(&format!("status.runtimes.{it}")));
    assert_eq!(counts, [1000, 100, 250]);
    let bytes = waiting["status"].to_string().len();
    println!("the status has {bytes} bytes");
    assert!(bytes < 64_000, "{bytes}");

    let requests =
        || world.operator.control_plane.count(Requests::any().except(Requests::watches()));
    let start = requests();
    eventually("two seconds without a request, although Runtimes change", async || {
        let before = requests();
        world.annotate(&format!("{:036}", 999), "example.com/touched", &*before.to_string()).await;
        tokio::time::sleep(Duration::from_secs(2)).await;
        assert!(requests() - start < 10, "a stream of requests");
        (requests() == before).then_some(())
    })
    .await;
}

#[tokio::test]
async fn updates_that_replace_nodes_wait_while_too_many_are_failing() {
    let world = unpaced().flag("--max-failed-rollouts=0").start().await;
    provision_all(&world, ["first", "second", "scaled"].map(old)).await;
    world.fail("first", "quota");
    world.set("first", VERSION, "1.30").await;
    world.wait_for_state("first", "Failed").await;

    world.set("second", VERSION, "1.30").await;
    world.set("scaled", MAXIMUM, 5).await;

    let is_held =
        |it: &Value| it.condition("Ready").text("message").contains("--max-failed-rollouts");
    let held = world.wait_for("second", "that it is held", is_held).await;
    assert_eq!(held.verdict("Ready"), ("False", "RolloutQueued"));
    world.wait_for_state("scaled", "Ready").await;
    assert_eq!(upgraded(&world).await, ["first"]);

    // The cure replaces nodes too.
    world.gardener().mend("first");
    world.set("first", &format!("{POOL}.machine.type"), "m6i.xlarge").await;
    world.wait_for_state("first", "Ready").await;
    world.wait_for_state("second", "Ready").await;
}
