//! Taking a fleet over from KIM, under the eyes of the broker.

mod features;
mod kim;
mod registry_cache;

use std::collections::BTreeMap;
use std::time::Duration;

use futures::future::join_all;
use futures::{StreamExt, stream};
use tokio::time::sleep;
use trellis_e2e::*;

use self::kim::{KimCluster, Left};
use crate::keys::{LIVE_MAXIMUM, MAXIMUM, POOL};

const FLEET: usize = 200;
/// How long nothing must happen for a test to believe that nothing will.
const QUIET: Duration = Duration::from_secs(2);

/// Two clusters in each unusual situation, and settled ones for the rest.
fn fleet() -> Vec<(String, Left)> {
    use Left::*;
    let unusual = [
        Hibernated,
        InRoutineReconcile,
        BeforeCreate,
        Creating,
        OutOfQuota,
        BeforeKubeconfig,
        BeforeDelete,
        Deleting,
        AfterDelete,
    ];
    let situation = |index: usize| unusual.get(index / 2).copied().unwrap_or(Settled);
    (0..FLEET).map(|index| (format!("c{index:03}"), situation(index))).collect()
}

/// The Shoots' generations, and the versions of the Secrets and GardenerClusters.
async fn versions(world: &World) -> BTreeMap<String, Value> {
    let kinds = [
        ("shoot", world.shoots().await, "metadata.generation"),
        ("secret", world.list("secrets").await, "metadata.resourceVersion"),
        ("cluster", world.list("gardenerclusters").await, "metadata.resourceVersion"),
    ];
    let entries = kinds.iter().flat_map(|(kind, objects, version)| {
        objects.iter().map(move |one| (format!("{kind}/{}", one.name()), one.at(version).clone()))
    });
    entries.collect()
}

fn writes(world: &World) -> Vec<String> {
    let fronts = [&world.operator.control_plane, &world.operator.garden];
    let writes = fronts.into_iter().flat_map(|front| front.requests(Requests::writes()));
    writes.map(|write| write.to_string()).collect()
}

async fn take_over(world: &World) {
    use Left::*;
    let fleet = fleet();
    world.gardener().hold_all();
    let lay_out =
        |(name, left): &(String, Left)| KimCluster::new(world, name).lay_out(world, *left);
    stream::iter(&fleet).for_each_concurrent(16, lay_out).await;
    let before = versions(world).await;

    world.operator.set_flag("--probe-timeout=60s").start().await;
    for (name, _) in fleet.iter().filter(|(_, left)| matches!(left, Creating | InRoutineReconcile))
    {
        world.wait_for(name, "Trellis's status", |one| !one.condition("Ready").is_null()).await;
    }
    world.gardener().release_all();

    for (name, left) in &fleet {
        match left {
            BeforeDelete | Deleting | AfterDelete => world.wait_until_gone(name).await,
            OutOfQuota => {
                let failed = world.wait_for_state(name, "Failed").await;
                assert_eq!(failed.verdict("Stalled"), ("True", "QuotaExceeded"));
            }
            Hibernated => _ = world.wait_for_condition(name, "Ready", "True").await,
            _ => {
                world.wait_for_condition(name, "Healthy", "True").await;
                world.wait_for_condition(name, "Ready", "True").await;
            }
        }
    }
    // A write loop would never let a window pass in silence.
    let silence = async || {
        let so_far = writes(world).len();
        sleep(QUIET).await;
        (writes(world).len() == so_far).then_some(())
    };
    eventually("the operator to stop writing", silence).await;

    let after = versions(world).await;
    for (name, left) in &fleet {
        let objects = [
            format!("shoot/{name}"),
            format!("secret/kubeconfig-{name}"),
            format!("cluster/{name}"),
        ];
        let [then, now] = [&before, &after].map(|all| objects.each_ref().map(|key| all.get(key)));
        match left {
            Settled | Hibernated | InRoutineReconcile => {
                assert_eq!(now, then, "{name}, {left:?}");
                assert_eq!(world.operator.garden.count(Requests::writes().named(name)), 0);
                assert_eq!(world.states(name)[1..], ["Ready"], "{name}, {left:?}");
                assert!(world.history(name).iter().all(|one| one.verdict("Ready").0 != "False"));
            }
            BeforeDelete | Deleting | AfterDelete => assert_eq!(now, [None; 3], "{name}, {left:?}"),
            Creating | OutOfQuota | BeforeKubeconfig => assert_eq!(now[0], then[0], "{name}"),
            BeforeCreate => assert!(now.iter().all(Option::is_some), "{name}"),
        }
    }
    assert_eq!(world.garden_config_maps().await.len(), world.shoots().await.len());
    let invalid = Requests::writes().matching(|write| write.code == Some(422));
    assert_eq!(world.operator.control_plane.count(invalid), 0);

    // The first update of a cluster that KIM made changes what was asked, and nothing else.
    let (last, _) = &fleet[FLEET - 1];
    let expected = world.shoot(last).await.with(LIVE_MAXIMUM, 5);
    world.set(last, MAXIMUM, 5).await;
    world.wait_for_state(last, "Ready").await;
    assert_eq!(world.shoot(last).await["spec"], expected["spec"]);
}

#[tokio::test]
async fn a_fleet_is_taken_over_without_a_stir() {
    take_over(&World::builder().without_starting_the_operator().await).await;
}

#[tokio::test]
async fn a_fleet_is_taken_over_while_kims_crd_is_still_installed() {
    let world = World::builder().private_server().without_starting_the_operator().await;
    kim::install_crd(&world).await;

    take_over(&world).await;

    assert_eq!(
        world.count_runtimes(|runtime| runtime.has("status.steps")),
        0,
        "nothing was pruned"
    );
}

#[tokio::test]
async fn observing_gives_each_verdict_and_writes_nothing() {
    let builder = World::builder().flag("--observe-only").flag("--leader-elect");
    let world = builder.without_starting_the_operator().await;
    let cases = [
        ("same", "Nothing", MAXIMUM, json!(3)),
        ("scaled", "Harmless", MAXIMUM, json!(5)),
        ("resized", "ReplacesNodes", &format!("{POOL}.machine.type"), json!("m6i.xlarge")),
        (
            "filtered",
            "ChangesAccess",
            "spec.security.networking.filter.egress.enabled",
            json!(true),
        ),
        ("audited", "NeedsFeature", "spec.auditLogAccessEnabled", json!(true)),
    ];
    world.gardener().hold_all();
    for (name, _, path, value) in &cases {
        let mut cluster = KimCluster::new(&world, name);
        cluster.runtime.set(path, value.clone());
        cluster.lay_out(&world, Left::Settled).await;
    }
    // With each of these, a real run would have work to do at once.
    let busy = [Left::BeforeCreate, Left::BeforeKubeconfig, Left::BeforeDelete, Left::AfterDelete];
    for (index, left) in busy.into_iter().enumerate() {
        KimCluster::new(&world, &format!("busy-{index}")).lay_out(&world, left).await;
    }
    world.set("scaled", MAXIMUM, 6).await;

    world.operator.start().await;

    let report = eventually("a whole report", async || {
        let (_, body) = world.operator.get("/takeover").await.ok()?;
        serde_json::from_str::<Value>(&body).ok().filter(|report| report["unassessed"] == 0)
    })
    .await;
    for (name, verdict, ..) in cases {
        let found = &report["runtimes"][name];
        assert_eq!(found["verdict"], verdict, "{name}: {found:#}");
        assert_eq!(found["due"], name == "scaled", "{name}: {found:#}");
        assert_eq!(found.items("details").is_empty(), name == "same", "{name}: {found:#}");
    }
    sleep(QUIET).await;
    world.operator.terminate().await;
    assert_eq!(writes(&world), [""; 0]);
    assert_eq!(world.operator.control_plane.count(Requests::any().to("leases")), 0);
}

/// What the broker does on an update, and the state that it then takes for the outcome.
async fn update_as_the_broker(world: &World, name: &str) -> String {
    let rewrite = |runtime: &mut Value| {
        runtime.set(MAXIMUM, 5);
        // Its own types drop the status fields that they do not know.
        runtime.set("status", json!({"state": runtime.state()}));
    };
    world.edit(name, rewrite).await;
    sleep(Duration::from_secs(4)).await;
    world.runtime(name).await.state().to_owned()
}

#[tokio::test]
async fn the_broker_sees_no_stale_ready_and_no_passing_failed() {
    fn on_updates(world: &World, fault: Fault) {
        world.operator.garden.on(Requests::verb("update").to("shoots")).always(fault);
    }
    type Trouble = fn(&World);
    let troubles: [(&str, Trouble); 7] = [
        ("the rollout takes long", |world| world.gardener().hold_all()),
        ("Gardener is down", |world| world.operator.garden.down()),
        ("Gardener is silent", |world| world.operator.garden.hang()),
        ("the update times out", |world| on_updates(world, Fault::Hang)),
        ("the update meets a 503", |world| on_updates(world, Fault::status(503))),
        ("the update is throttled", |world| on_updates(world, Fault::throttled(1))),
        ("the update conflicts", |world| {
            on_updates(world, Fault::refusal(409, "Conflict", "stale"))
        }),
    ];
    let names = ["was-ready", "was-failed"];
    let worlds = join_all(troubles.map(async |_| {
        let world = World::builder().flag("--gardener-request-timeout=3s").start().await;
        join_all(names.map(|name| world.provision(minimal(name)))).await;
        world.set("was-failed", MAXIMUM, 0).await;
        world.wait_for_state("was-failed", "Failed").await;
        world
    }))
    .await;

    join_all(troubles.iter().zip(&worlds).map(async |((situation, begin), world)| {
        begin(world);
        let seen = join_all(names.map(|name| update_as_the_broker(world, name))).await;
        assert_eq!(seen, ["Pending"; 2], "{situation}");
    }))
    .await;

    join_all(troubles.iter().zip(&worlds).map(async |((situation, _), world)| {
        world.gardener().release_all();
        world.operator.garden.heal();
        world.operator.garden.up().unwrap();
        for name in names {
            let generation =
                world.wait_for_state(name, "Ready").await["metadata"]["generation"].take();
            assert_eq!(world.shoot(name).await.number(LIVE_MAXIMUM), 5, "{situation}");
            let failed = |one: &Value| {
                one.state() == "Failed" && one["metadata"]["generation"] == generation
            };
            assert!(!world.history(name).iter().any(failed), "{situation}");
        }
    }))
    .await;
}
