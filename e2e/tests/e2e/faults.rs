//! Crashes, a storm, an outage and poison. `TRELLIS_SOAK=1` runs the long forms.

use std::time::Duration;

use futures::future::{join_all, select};
use futures::{StreamExt, stream};
use trellis_e2e::*;

use crate::keys::{FORCE_ROTATION, LIVE_MAXIMUM, MAXIMUM};

pub(crate) fn size<T>(quick: T, long: T) -> T {
    if std::env::var_os("TRELLIS_SOAK").is_some() { long } else { quick }
}

fn names(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|index| format!("{prefix}{index}")).collect()
}

async fn assert_nothing_is_left(world: &World) {
    assert_eq!(world.shoots().await.len(), 0);
    assert_eq!(world.garden_config_maps().await.len(), 0);
    assert_eq!(world.list("gardenerclusters").await.len(), 0);
    assert_eq!(
        world
            .list("secrets")
            .await
            .iter()
            .filter(|secret| secret.name().starts_with("kubeconfig-"))
            .count(),
        0
    );
}

/// Creation, update, rotation and deletion, with the invariants checked in between.
async fn whole_life(world: &World, name: &str) {
    world.provision(minimal(name)).await;
    let uids = async || {
        let cluster = world.find("gardenerclusters", name).await.unwrap();
        [world.shoot(name).await, cluster].map(|object| object["metadata"]["uid"].clone())
    };
    let before = uids().await;

    world.set(name, MAXIMUM, 9).await;
    world.wait_for_state(name, "Ready").await;
    let shoot = world.shoot(name).await;
    assert_eq!(shoot.number(LIVE_MAXIMUM), 9);
    assert_eq!(shoot.number("status.observedGeneration"), shoot.number("metadata.generation"));

    let old = world.stored_kubeconfig(name).await.unwrap();
    let cluster = format!("{}/{name}", world.path("gardenerclusters"));
    world
        .api()
        .patch(&cluster, &json!({"metadata": {"annotations": {FORCE_ROTATION: "true"}}}))
        .await
        .unwrap();
    eventually("the rotation", async || {
        let forced = world.api().get(&cluster).await.unwrap().annotation(FORCE_ROTATION).is_some();
        let stored = world.stored_kubeconfig(name).await.unwrap();
        assert!(stored.contains("server"), "the kubeconfig is empty");
        (!forced && stored != old).then_some(())
    })
    .await;
    assert_eq!(uids().await, before);

    world.delete_and_wait(name).await;
    assert_eq!(world.states(name), ["Pending", "Ready", "Pending", "Ready", "Terminating"]);
    assert_nothing_is_left(world).await;
}

/// Kills the operator at each of its writes in turn: first just before the
/// server sees it, and, when the next process repeats it, just after.
pub(crate) async fn crash_at_every_write(world: &World, front: &Front, crashes: &mut usize) {
    crash_at(Requests::writes(), world, front, crashes).await;
}

/// The same for some of the writes.
pub(crate) async fn crash_at(writes: Requests, world: &World, front: &Front, crashes: &mut usize) {
    // Events are not repeated after a crash, and nothing depends on them.
    let writes = || writes.clone().except(Requests::create("events"));
    let renewal = |write: &Logged| {
        matches!(
            (write.verb, &*write.resource),
            (_, "shoots/adminkubeconfig") | ("update", "secrets")
        )
    };
    let mut pause = front.on(writes()).pause_before();
    let (mut spare_renewal, mut applied) = (false, None);
    for took_effect in [false, true].into_iter().cycle() {
        let held = pause.reached().await;
        world.operator.kill();
        // A renewal that is cut short starts over, and must then get through to the next write.
        if took_effect {
            spare_renewal = front.requests(writes()).last().is_some_and(renewal);
            // So does the installation of manifests.
            applied = Some(held.request.path.clone()).filter(|path| path.contains("force=true"));
        }
        held.discard();
        *crashes += 1;
        let applied = applied.clone();
        let next = front.on(writes().matching(move |write| {
            !(spare_renewal && renewal(write)) && applied.as_ref() != Some(&write.path)
        }));
        pause = if took_effect { next.pause_before() } else { next.pause_after() };
        world.operator.spawn();
    }
}

#[tokio::test]
async fn a_crash_before_or_after_any_write_loses_nothing() {
    let servers = [("the control plane", 20), ("Gardener", 14)];
    join_all(servers.map(async |(server, at_least)| {
        let world = World::builder().flag("--create-settle-time=500ms").start().await;
        let front = if server == "Gardener" {
            &world.operator.garden
        } else {
            &world.operator.control_plane
        };
        for name in names("crash", size(1, 10)) {
            let mut crashes = 0;
            select(
                Box::pin(whole_life(&world, &name)),
                Box::pin(crash_at_every_write(&world, front, &mut crashes)),
            )
            .await;
            assert!(crashes >= at_least, "only {crashes} crashes at writes to {server}");
            world.operator.start().await;
        }
    }))
    .await;
}

#[tokio::test]
async fn a_storm_delays_the_fleet_and_harms_none_of_it() {
    let flags = ["--gardener-request-timeout=2s", "--watch-timeout=3s", "--create-settle-time=3s"];
    let world =
        flags.into_iter().fold(World::builder().private_server(), Builder::flag).start().await;
    let Operator { garden, control_plane, .. } = &world.operator;
    let faults = [
        Fault::throttled(1),
        Fault::status(500),
        Fault::status(503),
        Fault::Reset,
        Fault::DropAnswer,
        Fault::Hang,
        Fault::html_page(502),
    ];
    // Seven independent shares of 3.15% strike a fifth of the requests.
    let rules: Vec<_> = faults
        .into_iter()
        .zip(1..)
        .map(|(fault, seed)| garden.on(Requests::any()).share(0.0315, seed, fault))
        .collect();
    let fleet = names("storm", size(24, 200));
    for name in &fleet {
        world.apply(minimal(name)).await;
    }

    let troubles = [Front::cut_watches, Front::expire_watches, Front::silence_watches];
    for (trouble, done) in troubles.into_iter().zip([1, fleet.len() / 4, fleet.len() / 2]) {
        let ready = async || {
            (world.count_runtimes(|runtime| runtime.state() == "Ready") >= done).then_some(())
        };
        eventually("part of the fleet to be ready", ready).await;
        trouble(garden, Requests::watches());
        trouble(control_plane, Requests::watches());
    }
    world.server().restart().await.unwrap();
    for name in &fleet {
        world.wait_for_state(name, "Ready").await;
    }
    assert_eq!(world.shoots().await.len(), fleet.len());

    for name in &fleet {
        world.delete(name).await;
    }
    for name in &fleet {
        world.wait_until_gone(name).await;
        assert_eq!(world.states(name), ["Pending", "Ready", "Terminating"], "{name}");
    }
    assert_nothing_is_left(&world).await;
    assert!(rules.iter().map(Rule::hits).sum::<usize>() >= fleet.len());
}

/// Provisions in batches, so that no single wait depends on the size of the fleet.
async fn provision_all(world: &World, fleet: &[String]) {
    stream::iter(fleet)
        .for_each_concurrent(50, async |name| _ = world.provision(minimal(name)).await)
        .await;
    for name in fleet {
        world.wait_for_condition(name, "Healthy", "True").await;
    }
}

#[tokio::test]
async fn an_outage_costs_one_status_write_each_way_and_flips_no_state() {
    let (fleet, outage) = size((names("out", 20), 5), (names("out", 5000), 300));
    let world = World::builder()
        .flag(size("--gardener-grace-period=1s", "--gardener-grace-period=2m"))
        .start()
        .await;
    let Operator { garden, control_plane, .. } = &world.operator;
    provision_all(&world, &fleet).await;
    let status_writes = || control_plane.count(Requests::writes().to("runtimes/status"));
    let before = status_writes();

    garden.forget_requests();
    garden.on(Requests::any()).always(Fault::status(503));
    garden.cut_watches(Requests::watches());
    tokio::time::sleep(Duration::from_secs(outage)).await;
    for name in &fleet {
        let waiting = world.wait_for_condition(name, "Healthy", "Unknown").await;
        assert_eq!(waiting.verdict("Healthy").1, "GardenerUnreachable");
    }
    assert_eq!(status_writes() - before, fleet.len());

    garden.heal();
    for name in &fleet {
        world.wait_for_condition(name, "Healthy", "True").await;
        assert_eq!(world.states(name), ["Pending", "Ready"], "{name}");
    }
    assert_eq!(status_writes() - before, 2 * fleet.len());
    let per_runtime = Requests::any().except(Requests::watches()).except(Requests::verb("list"));
    assert_eq!(garden.count(per_runtime), 0, "neither during the outage nor after it");
}

#[tokio::test]
async fn dead_clusters_hold_up_no_other_runtime() {
    // No probe of a dead cluster ends while the test runs, so waiting for one would be waiting for ever.
    let flags = ["--probe-timeout=1h", "--probe-concurrency=4"];
    let world = flags.into_iter().fold(World::builder(), Builder::flag).start().await;
    let dead = names("dead", size(8, 400));
    provision_all(&world, &dead).await;
    for name in &dead {
        world.cluster(name).await.front().hang();
        world
            .set_shoot_condition(
                name,
                "APIServerAvailable",
                "False",
                "APIServerDown",
                "Could not reach API server.",
            )
            .await;
    }
    let queued = async || {
        let depth =
            world.operator.metrics().await.value("trellis_queue_depth", &[("lane", "probe")]);
        (depth == Some(dead.len() as f64 - 4.0)).then_some(())
    };
    eventually("every prober to hang", queued).await;

    world.provision(minimal("alive")).await;
    world.set("alive", MAXIMUM, 9).await;
    world.wait_for_state("alive", "Ready").await;
    world.delete_and_wait("alive").await;
}

#[tokio::test]
async fn poison_affects_its_own_runtime_alone_and_shows_in_its_status() {
    let world = World::builder().flag("--create-settle-time=1s").start().await;
    let fleet = ["garbled", "novel", "verbose", "overflow", "bystander"].map(str::to_owned);
    provision_all(&world, &fleet).await;

    world
        .script_shoot_status("garbled", json!({"lastOperation": {"progress": "nearly done"}}))
        .await;
    let novel = json!({"type": "LiveMigrate", "state": "Pondering", "description": "Thinking"});
    world.script_shoot_status("novel", json!({"lastOperation": novel})).await;
    let text = format!("task \"Deploying\" failed: {}", "é, and more ".repeat(80_000));
    let error = json!({"lastOperation": {"type": "Reconcile", "state": "Error"}, "lastErrors": [{"description": text}]});
    world.script_shoot_status("verbose", error).await;
    // The CRD admits any integer for an int-or-string, and a Kubernetes one has 32 bits.
    world.set("overflow", "spec.shoot.provider.workers.0.maxSurge", 1_i64 << 40).await;
    // The lists must get past them as well as the watches.
    world.operator.start().await;

    let garbled = world.wait_for_cause("garbled", "Unclassified").await;
    assert!(garbled.diagnosis().text("evidence").contains("status.lastOperation.progress"));
    let novel = |runtime: &Value| runtime.text("status.shootLastOperation.state") == "Pondering";
    world.wait_for("novel", "the unknown state", novel).await;
    let verbose = world.wait_for_cause("verbose", "Unclassified").await;
    assert!(verbose["status"].to_string().len() < 20_000);
    let overflow = world.wait_for_cause("overflow", "InvalidSpec").await;
    assert!(overflow.diagnosis().to_string().contains("maxSurge"), "{:#}", overflow.diagnosis());

    world.set("bystander", MAXIMUM, 9).await;
    world.wait_for_state("bystander", "Ready").await;
    for name in ["garbled", "novel", "verbose"] {
        assert_eq!(world.states(name), ["Pending", "Ready"], "{name}");
    }
    world.delete_and_wait("overflow").await;
    assert!(world.find_shoot("overflow").await.is_none());
}
