//! The plugin's verbs that talk to a cluster.

mod daily;
mod deletion;
mod history;
mod sources;

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::process::{Child, Command};
use trellis_e2e::*;

use crate::keys::{LIVE_MAXIMUM, POOL, SUSPEND};

const GARDENER: &str = "--gardener-kubeconfig=garden.kubeconfig --config=converter-config.json";

async fn trellis(world: &World, words: &str) -> Output {
    world.trellis(&words.split(' ').collect::<Vec<_>>()).await
}

/// Starts the plugin, for a story that goes on while it runs.
fn spawn(world: &World, words: &str) -> Child {
    let mut command = world.command(Command::new(binary("kubectl-trellis")));
    command
        .args(words.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command.kill_on_drop(true).spawn().unwrap()
}

/// Reads up to the line that has `expected`, and no byte further.
async fn read_until(stream: &mut Option<impl AsyncRead + Unpin>, expected: &str) {
    let mut lines = BufReader::with_capacity(1, stream.as_mut().unwrap()).lines();
    let read = async { while !lines.next_line().await.unwrap().unwrap().contains(expected) {} };
    within(&format!("the plugin to print {expected:?}"), read).await;
}

/// The exit code and the standard output.
async fn finish(child: Child) -> (i32, String) {
    let output = within("the plugin to end", child.wait_with_output()).await.unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

fn in_london(name: &str) -> Value {
    let runtime = minimal(name).with("spec.shoot.region", "eu-west-2");
    runtime.with(&format!("{POOL}.zones"), json!(["eu-west-2a"]))
}

#[tokio::test]
async fn fleet_tells_a_broken_region_from_a_bad_manifest() {
    let world = World::start().await;
    assert_says(&trellis(&world, "fleet").await.success(), &["No Runtimes in namespace"]);

    let starved = ["west-1", "west-2", "west-3"];
    for name in starved {
        world.fail(name, "no-capacity");
        world.apply(in_london(name)).await;
    }
    world.apply(minimal("typo").with(&format!("{POOL}.volume.size"), "50")).await;
    world.provision(minimal("fine").with_label("team", "search")).await;
    world.wait_for_cause("typo", "InvalidSpec").await;
    for name in starved {
        world.wait_for_cause(name, "CapacityUnavailable").await;
    }

    let expected = [
        "5 Runtimes: 1 ready, 4 in trouble",
        "3 of 3 in eu-west-2: CapacityUnavailable, ",
        "1 of 2 in eu-central-1: InvalidSpec, ",
        "Next: kubectl trellis explain west-",
    ];
    assert_says(&trellis(&world, "fleet").await.exits_with(1).stdout, &expected);
    let selected = trellis(&world, "fleet -l team=search -o json").await.exits_with(0).json();
    assert_eq!((selected.number("total"), selected.items("seeds").len()), (1, 1));
}

#[tokio::test]
async fn fleet_follows_changes() {
    let world = World::builder().without_starting_the_operator().await;
    world.apply(minimal("one")).await;
    let mut watching = spawn(&world, "fleet --watch");
    read_until(&mut watching.stdout, "1 Runtime: 1 pending").await;
    world.apply(minimal("two")).await;
    read_until(&mut watching.stdout, "2 Runtimes: 2 pending").await;

    drop(watching.stdout.take());
    world.delete("one").await;
    assert_eq!(finish(watching).await.0, 0, "it ends once nobody reads");
}

#[tokio::test]
async fn a_quota_failure_is_waited_for_explained_and_retried() {
    let world = World::start().await;
    world.fail("c-123", "quota");
    let runtime = minimal("big").with("spec.shoot.name", "c-123");
    let runtime = runtime.with_label("kyma-project.io/runtime-id", "id-1");
    world.apply(runtime.with_label("kyma-project.io/instance-id", "instance-1")).await;

    let stalled = trellis(&world, "wait big").await.exits_with(1).stdout;
    assert_says(&stalled, &["big has stalled in step Workers", "QuotaExceeded"]);

    world.wait_for_event("big", "QuotaExceeded").await;
    for id in ["big", "id-1", "instance-1", "c-123"] {
        let told = trellis(&world, &format!("explain {id} --deadline 60m")).await.exits_with(1);
        let next = "Next: kubectl trellis retry big\n";
        assert_says(
            &told.stdout,
            &["✗ Workers", "VcpuLimitExceeded", "gives up in", "Events", next],
        );
    }
    world.write("saved.yaml", world.kubectl(&["get", "runtimes,events", "-oyaml"]).await.success());
    let saved = trellis(&world, "explain saved.yaml").await.exits_with(1).stdout;
    assert_says(&saved, &["✗ Workers", "Events"]);

    world.gardener().mend("c-123");
    assert_eq!(trellis(&world, "retry c-123").await.success(), "✓ big asked to retry\n");
    world.wait_for_state("big", "Ready").await;
    assert_eq!(trellis(&world, "wait big").await.success(), "✓ big is ready\n");
    assert_says(&trellis(&world, "explain big").await.success(), &["big is Ready"]);
}

#[tokio::test]
async fn wait_follows_a_runtime_from_creation_to_deletion() {
    let world = World::start().await;
    world.gardener().hold("slow");
    world.apply(minimal("slow")).await;
    world.wait_for("slow", "its Shoot", |runtime| runtime.has("status.shoot")).await;

    let late = trellis(&world, "wait slow --timeout 0").await.exits_with(1).stdout;
    assert_says(&late, &["slow timed out in step ", "Now "]);

    let mut waiting = spawn(&world, "wait --all");
    read_until(&mut waiting.stderr, "slow").await;
    world.gardener().release("slow");
    assert_eq!(finish(waiting).await, (0, "✓ slow is ready\n".to_owned()));

    let mut waiting = spawn(&world, "wait slow --for delete");
    read_until(&mut waiting.stderr, "slow").await;
    world.delete("slow").await;
    assert_eq!(finish(waiting).await, (0, "✓ slow is deleted\n".to_owned()));
    trellis(&world, "wait slow --for delete").await.success();
    assert_says(&trellis(&world, "wait slow").await.exits_with(2).stderr, &["no Runtime"]);
}

#[tokio::test]
async fn validate_names_the_stage_and_waits_for_recovery() {
    let world = World::start().await;
    world.provision(minimal("sick")).await;
    // It would mend some of what follows.
    world.operator.kill();
    let cluster = world.cluster("sick").await;
    let cause = async |more: &str| {
        let words = format!("validate sick --loopback-only -o json{more}");
        let report = trellis(&world, &words).await.exits_with(1).json();
        report.text("diagnoses.0.cause").to_owned()
    };

    let passing = ["✓ TLS", "✓ Login", "cpu-worker-0 has 1, needs 1", "The cluster passes."];
    assert_says(&trellis(&world, "validate sick --loopback-only").await.success(), &passing);
    world.write("sick.kubeconfig", world.stored_kubeconfig("sick").await.unwrap());
    trellis(&world, "validate --loopback-only --kubeconfig=sick.kubeconfig").await.success();

    cluster.fail_readyz(Some("etcd"));
    let mut waiting = spawn(&world, "validate sick --loopback-only --wait --interval 100ms");
    read_until(&mut waiting.stderr, "EtcdUnhealthy").await;
    cluster.fail_readyz(None);
    assert_eq!(finish(waiting).await.0, 0);

    let pressure = json!({"type": "DiskPressure", "status": "True"});
    cluster.set_node_condition(cluster.objects("nodes")[0].name(), pressure).unwrap();
    assert_eq!(cause("").await, "DiskFull");
    cluster.revoke_credentials();
    assert_eq!(cause("").await, "ClusterUnauthorized");
    cluster.move_to_new_address().unwrap();
    world.gardener().advertise("sick").await.unwrap();
    assert_eq!(cause(" --gardener-kubeconfig=garden.kubeconfig").await, "EndpointStale");
}

#[tokio::test]
async fn check_with_server_finds_what_only_gardener_knows_and_writes_nothing() {
    let world = World::start().await;
    let check = async |manifest: Value| {
        world.write("runtime.json", manifest.to_string());
        trellis(&world, &format!("check runtime.json --server -o json {GARDENER}")).await
    };

    check(minimal("new")).await.success();
    let unbound = check(minimal("new").with("spec.shoot.secretBindingName", "nobody")).await;
    let report = unbound.exits_with(1).json();
    assert_eq!(report.text("diagnoses.0.cause"), "CredentialsMissing");
    assert_eq!(report.text("diagnoses.0.field"), "spec.shoot.secretBindingName");
    assert_eq!(world.shoots().await.len(), 0);

    world.provision(minimal("old")).await;
    check(minimal("old").with(&format!("{POOL}.maximum"), 9)).await.success();
    assert_eq!(world.shoot("old").await.number(LIVE_MAXIMUM), 3);
    let moved = check(in_london("old")).await.exits_with(1).json();
    assert_eq!(moved.text("diagnoses.0.field"), "spec.shoot.region");
}

#[tokio::test]
async fn diff_agrees_with_the_operator_and_previews_a_configuration() {
    let world = World::start().await;
    world.apply(minimal("one")).await;
    world.provision(minimal("two")).await;
    world.wait_for_state("one", "Ready").await;
    let fleet = format!("diff --all {GARDENER}");
    assert_says(&trellis(&world, &fleet).await.success(), &["2 Runtimes: 2 up to date"]);

    let larger = minimal("one").with(&format!("{POOL}.machine.type"), "m6i.xlarge");
    world.write("next.json", format!("{larger}\n{}", minimal("three")));
    let shown = trellis(&world, &format!("diff next.json {GARDENER}")).await.exits_with(1).stdout;
    assert_says(&shown, &["machine.type (replaces nodes)", "Shoot three would be created"]);

    world.operator.kill();
    world.configure(
        json!({"converter": {"kubernetes": {"enableMachineImageVersionAutoUpdate": true}}}),
    );
    let shown = trellis(&world, &fleet).await.exits_with(1).stdout;
    assert_says(&shown, &["autoUpdate.machineImageVersion", "in 2 of 2: one, two"]);
}

#[tokio::test]
async fn suspend_and_resume_touch_only_what_they_select() {
    let world = World::builder().without_starting_the_operator().await;
    world.apply(minimal("ours").with_label("team", "search")).await;
    world.apply(minimal("theirs")).await;
    let suspended = async || {
        let runtimes = world.list("runtimes").await.into_iter();
        let held = runtimes.filter(|runtime| runtime["metadata"]["annotations"][SUSPEND] == "true");
        held.map(|runtime| runtime.name().to_owned()).collect::<Vec<_>>()
    };

    for dry_run in ["--dry-run", "--dry-run=server"] {
        let said = trellis(&world, &format!("suspend -l team=search {dry_run}")).await.success();
        assert_eq!(said, "· ours would be suspended\n");
    }
    assert_says(&trellis(&world, "suspend ours nobody").await.exits_with(2).stderr, &["nobody"]);
    assert!(suspended().await.is_empty());

    trellis(&world, "suspend -l team=search").await.success();
    assert_eq!(suspended().await, ["ours"]);
    let said = trellis(&world, "resume --all").await.success();
    assert_eq!(said, "✓ ours resumed\n· theirs already resumed\n");
    assert!(suspended().await.is_empty());
}

#[tokio::test]
async fn adopt_consents_only_where_consent_is_asked_for() {
    let world = World::start().await;
    let larger = minimal("found").with(&format!("{POOL}.machine.type"), "m6i.xlarge");
    world.write("larger.json", larger.to_string());
    let rendered =
        trellis(&world, "render larger.json --config=converter-config.json -o json").await;
    world
        .lay_out_shoot(rendered.exits_with(0).json().with("metadata.annotations", json!({})))
        .await;

    world.apply(minimal("found")).await;
    world.provision(minimal("bystander")).await;
    world.wait_for_cause("found", "AdoptionNeedsConsent").await;
    let told = trellis(&world, "explain found").await.exits_with(1).stdout;
    assert_says(&told, &["Next: kubectl trellis adopt found\n"]);

    let report = trellis(&world, "adopt --all -o json").await.exits_with(0).json();
    assert_eq!((report.text("runtimes.0.name"), report.number("passedOver")), ("found", 1));
    let adopted = world.wait_for_state("found", "Ready").await;
    assert_eq!(adopted.text("status.shoot.origin"), "Adopted");
}

#[tokio::test]
async fn reading_runtimes_is_enough_and_what_else_is_missing_is_named() {
    let world = World::start().await;
    world.provision(minimal("seen")).await;
    let role = ["create", "role", "reader", "--verb=get,list,watch", "--resource=runtimes"];
    world.kubectl(&role).await.success();
    world
        .kubectl(&["create", "rolebinding", "reader", "--role=reader", "--user=reader"])
        .await
        .success();
    let as_reader = async |words: &str| trellis(&world, &format!("{words} --as=reader")).await;
    eventually("the role to hold", async || {
        (as_reader("fleet").await.code == Some(0)).then_some(())
    })
    .await;

    as_reader("wait seen").await.success();
    assert_says(&as_reader("explain seen").await.exits_with(0).stderr, &["events are left out"]);
    let error = as_reader("validate seen --loopback-only").await.exits_with(2).stderr;
    assert_says(&error, &["needs the Runtime's kubeconfig", "forbidden"]);
    assert_says(&as_reader("suspend seen").await.exits_with(1).stdout, &["cannot patch"]);
    assert_says(&as_reader("fleet -A").await.exits_with(2).stderr, &["cannot list Runtimes"]);
}
