//! Several replicas: one writer at a time, and one for each Runtime.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use trellis_e2e::*;

use crate::keys::{FORCE_ROTATION, LIVE_MAXIMUM, MAXIMUM};

const KIMS_LEASE: &str = "f1c68560.kyma-project.io";
const LEASE: Duration = Duration::from_secs(10);

/// For the tests in which a Lease runs out.
const SHORT_LEASE: [&str; 4] = [
    "--leader-elect",
    "--leader-elect-lease-duration=10s",
    "--leader-elect-renew-deadline=8s",
    "--leader-elect-retry-period=1s",
];
/// Longer than any test waits, so that only a hand-over frees it.
const LONG_LEASE: [&str; 4] = [
    "--leader-elect",
    "--leader-elect-lease-duration=1h",
    "--leader-elect-renew-deadline=10m",
    "--leader-elect-retry-period=1s",
];

async fn start(operator: &Operator, flags: &[&str]) {
    for flag in flags {
        operator.set_flag(flag);
    }
    operator.start().await;
}

/// A world whose operator leads and has provisioned `cluster`, and a standby.
async fn two_replicas(flags: &[&str]) -> (World, Operator) {
    let world = World::builder().without_starting_the_operator().await;
    start(&world.operator, flags).await;
    world.provision(minimal("cluster")).await;
    world.wait_for_condition("cluster", "Reachable", "True").await;
    let standby = world.another_operator().await;
    start(&standby, flags).await;
    wait_for_looks_at_the_lease(&standby).await;
    (world, standby)
}

async fn wait_for_looks_at_the_lease(standby: &Operator) {
    let looks = || standby.control_plane.count(Requests::verb("get").to("leases"));
    let enough = looks() + 4;
    eventually("the standby to look at the Lease", async || (looks() >= enough).then_some(()))
        .await;
}

async fn leads(operator: &Operator) -> bool {
    operator.metrics().await.value("trellis_leader", &[]) == Some(1.0)
}

/// What a replica has written to either server, but for its Lease.
fn writes(operator: &Operator) -> Vec<Logged> {
    let work = Requests::writes().except(Requests::any().to("leases"));
    [operator.control_plane.requests(work.clone()), operator.garden.requests(work)].concat()
}

fn lease_writes(operator: &Operator) -> Vec<Instant> {
    let writes = operator.control_plane.requests(Requests::writes().to("leases"));
    writes.iter().filter(|write| write.code == Some(200)).map(|write| write.at).collect()
}

/// Gives whoever leads something to write until the standby has taken over and finished it.
async fn keep_scaling_until_takeover(world: &World, standby: &Operator) {
    let mut maximum = 3;
    eventually("the standby to take over", async || {
        maximum = if maximum == 4 { 5 } else { 4 };
        world.set("cluster", MAXIMUM, maximum).await;
        leads(standby).await.then_some(())
    })
    .await;
    world.set("cluster", MAXIMUM, 9).await;
    world.wait_for_state("cluster", "Ready").await;
    assert_eq!(world.shoot("cluster").await.number(LIVE_MAXIMUM), 9);
}

fn assert_never_two_writers(old: &Operator, new: &Operator) {
    let takeover = lease_writes(new)[0];
    let late: Vec<_> = writes(old).into_iter().filter(|write| write.at > takeover).collect();
    let early: Vec<_> = writes(new).into_iter().filter(|write| write.at < takeover).collect();
    assert!(late.is_empty(), "the old leader wrote after the takeover: {late:#?}");
    assert!(early.is_empty(), "the standby wrote before the takeover: {early:#?}");
}

/// The election's own tests hold the upper bound to half a second, on a clock that nothing delays.
fn assert_takeover_as_the_lease_ran_out(old: &Operator, new: &Operator) {
    let gap = lease_writes(new)[0] - *lease_writes(old).last().unwrap();
    assert!((LEASE..2 * LEASE).contains(&gap), "the takeover came {gap:?} after the last renewal");
    assert_never_two_writers(old, new);
}

#[tokio::test]
async fn a_killed_leader_is_replaced() {
    let (world, standby) = two_replicas(&SHORT_LEASE).await;
    world.operator.kill();
    keep_scaling_until_takeover(&world, &standby).await;
    assert_takeover_as_the_lease_ran_out(&world.operator, &standby);
}

#[tokio::test]
async fn a_frozen_leader_is_replaced_and_writes_nothing_when_it_thaws() {
    let (world, standby) = two_replicas(&SHORT_LEASE).await;
    world.operator.freeze();
    world.apply(minimal("meanwhile")).await;
    keep_scaling_until_takeover(&world, &standby).await;

    world.operator.thaw();
    assert!(!world.operator.exited().await.success());
    assert_takeover_as_the_lease_ran_out(&world.operator, &standby);
}

#[tokio::test]
async fn a_leader_cut_off_from_the_control_plane_is_replaced_and_exits() {
    let (world, standby) = two_replicas(&SHORT_LEASE).await;
    world.operator.control_plane.hang();
    keep_scaling_until_takeover(&world, &standby).await;

    assert!(!world.operator.exited().await.success());
    assert_takeover_as_the_lease_ran_out(&world.operator, &standby);
}

#[tokio::test]
async fn a_busy_leader_that_reaches_all_but_its_lease_stops_writing_in_time() {
    let (world, standby) = two_replicas(&SHORT_LEASE).await;
    world.operator.control_plane.on(Requests::any().to("leases")).always(Fault::Hang);
    let before = writes(&world.operator).len();
    keep_scaling_until_takeover(&world, &standby).await;

    assert!(writes(&world.operator).len() > before, "the leader had nothing to write");
    assert!(!world.operator.exited().await.success());
    assert_takeover_as_the_lease_ran_out(&world.operator, &standby);
}

#[tokio::test]
async fn a_clean_stop_hands_over_to_a_standby_with_warm_caches() {
    let (world, standby) = two_replicas(&LONG_LEASE).await;
    assert_eq!(served(&standby).await, BTreeSet::new());
    let watching = Requests::watches().to("shoots");
    let warm = async || (standby.garden.count(watching.clone()) > 0).then_some(());
    eventually("the standby to watch Shoots", warm).await;
    let lists = || {
        let of = |resource| Requests::verb("list").to(resource);
        standby.control_plane.count(of("runtimes")) + standby.garden.count(of("shoots"))
    };
    let before = lists();

    assert!(world.operator.terminate().await.success());
    keep_scaling_until_takeover(&world, &standby).await;

    assert_never_two_writers(&world.operator, &standby);
    assert_eq!(lists(), before);
    assert_eq!(served(&standby).await, names(&["cluster"]));
}

#[tokio::test]
async fn nothing_is_written_while_kim_holds_the_lease() {
    let world = World::builder().without_starting_the_operator().await;
    let lease = |holder: &str| {
        json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": KIMS_LEASE},
            "spec": {"holderIdentity": holder, "leaseDurationSeconds": 3600}})
    };
    world.apply(lease("infrastructure-manager-0")).await;
    world.apply(minimal("waiting")).await;
    start(&world.operator, &LONG_LEASE).await;
    wait_for_looks_at_the_lease(&world.operator).await;
    assert_eq!(writes(&world.operator).len() + lease_writes(&world.operator).len(), 0);

    world.apply(lease("")).await;
    world.wait_for_state("waiting", "Ready").await;
}

#[tokio::test]
async fn two_shards_split_a_fleet_and_respect_each_others_shoots() {
    let world = World::builder().without_starting_the_operator().await;
    let (blue, rest) = (&world.operator, &world.another_operator().await);
    blue.set_flag("--shard-name=blue").set_flag("--shard-selector=colour in (blue, navy)");
    rest.set_flag("--shard-name=rest").set_flag("--shard-selector=colour notin (blue, navy)");
    tokio::join!(start(blue, &LONG_LEASE), start(rest, &LONG_LEASE));

    let coloured = |colour| minimal(colour).with_label("colour", colour);
    let fleet = [coloured("blue"), coloured("navy"), coloured("red"), minimal("plain")];
    futures::future::join_all(fleet.map(|runtime| world.provision(runtime))).await;

    for (shard, own) in [(blue, names(&["blue", "navy"])), (rest, names(&["plain", "red"]))] {
        // The Secret, the authentication ConfigMap and each event are named after their Runtime.
        let written = writes(shard).into_iter().filter(|write| !write.name.is_empty());
        let about = |write: Logged| {
            write.name.rsplit('-').next().unwrap().split('.').next().unwrap().to_owned()
        };
        assert_eq!(written.map(about).collect::<BTreeSet<_>>(), own);
        assert_eq!(served(shard).await, own);
    }
    let leases = world.list("leases").await;
    let leases: Vec<_> = leases.iter().map(Json::name).collect();
    assert_eq!(leases, [format!("{KIMS_LEASE}-blue"), format!("{KIMS_LEASE}-rest")]);

    world.apply(minimal("twin").with("spec.shoot.name", "blue")).await;
    world.wait_for_cause("twin", "ShootOwnedByOther").await;
    world.delete_and_wait("twin").await;
    assert_eq!(rest.garden.count(Requests::writes().path_contains("blue")), 0);

    world.patch("navy", json!({"metadata": {"labels": {"colour": "green"}}})).await;
    world.set("navy", MAXIMUM, 9).await;
    world.wait_for_state("navy", "Ready").await;
    let updates = Requests::verb("update").to("shoots").named("navy");
    assert_eq!((blue.garden.count(updates.clone()), rest.garden.count(updates)), (0, 1));
    assert_eq!(served(blue).await, names(&["blue"]));
}

#[tokio::test]
async fn a_shard_reads_what_it_has_dropped_once_it_needs_it() {
    let world = World::start().await;
    for name in ["moved", "deleted", "abandoned", "elsewhere"] {
        world.provision(minimal(name)).await;
    }
    let shard = &world.operator;
    shard.set_flag("--shard-name=blue").set_flag("--shard-selector=colour=blue");
    shard.start().await;
    let orphans = async |count| {
        let counted = async || shard.metrics().await.value("trellis_orphaned_shoots", &[]);
        eventually("the orphans", async || (counted().await == Some(count)).then_some(())).await;
    };
    orphans(0.0).await;
    shard.control_plane.forget_requests();
    shard.garden.forget_requests();

    // No Shoot, GardenerCluster or Secret changes, so no watch delivers them again.
    let to_blue = || json!({"metadata": {"labels": {"colour": "blue"}}});
    world.patch("moved", to_blue()).await;
    let exported = async || {
        let expiry = "trellis_kubeconfig_expiry_timestamp_seconds";
        shard.metrics().await.value(expiry, &[("name", "moved")])
    };
    eventually("the kubeconfig's metric", exported).await;
    let reads = |resource| Requests::verb("get").to(resource).path_contains("moved");
    assert_eq!(shard.control_plane.count(reads("gardenerclusters")), 1);
    assert_eq!(writes(shard).len(), 0);

    let old = world.stored_kubeconfig("moved").await;
    let force = json!({"metadata": {"annotations": {FORCE_ROTATION: "true"}}});
    world.api().patch(&format!("{}/moved", world.path("gardenerclusters")), &force).await.unwrap();
    let rotated = async || (world.stored_kubeconfig("moved").await != old).then_some(());
    eventually("the rotation", rotated).await;
    assert_eq!(world.states("moved"), ["Pending", "Ready"]);

    world.delete("deleted").await;
    world.patch("deleted", to_blue()).await;
    world.wait_until_gone("deleted").await;
    assert!(world.find_shoot("deleted").await.is_none());
    assert!(world.stored_kubeconfig("deleted").await.is_none());

    world.patch("abandoned", json!({"metadata": {"finalizers": null}})).await;
    world.delete_and_wait("abandoned").await;
    orphans(1.0).await;
    let about_other = || Requests::any().path_contains("elsewhere");
    assert_eq!([&shard.control_plane, &shard.garden].map(|it| it.count(about_other())), [0, 0]);
}

/// The Runtimes that a replica exports metrics for.
async fn served(operator: &Operator) -> BTreeSet<String> {
    let series = operator.metrics().await.series("trellis_runtime_info", &[]);
    series.into_iter().map(|series| series.labels["name"].clone()).collect()
}

fn names(names: &[&str]) -> BTreeSet<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}
