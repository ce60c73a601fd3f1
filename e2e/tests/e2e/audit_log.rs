//! The dedicated audit log.

use futures::future::{join_all, select};
use trellis_e2e::*;

use crate::faults::{crash_at, size};
use crate::keys::{LIVE_MAXIMUM, MAXIMUM};

const ASKS: &str = "spec.auditLogAccessEnabled";
const REGION: &str = "eu-central-1";
const CREDENTIALS: &str = "kyma-system/auditlog-read-credentials";
const RESERVED_FOR: &str = "reserved-for-runtime-id";
const POLICY: &str = "infrastructuremanager.kyma-project.io/deletion-policy";

/// With a shared tenant, these AuditLogs, and an operator that is not started yet.
async fn world_with(logs: &[&str]) -> World {
    let builder = World::builder().flag("--create-settle-time=500ms");
    let world = builder.without_starting_the_operator().await;
    let shared = json!({"tenantID": "shared", "serviceURL": "https://audit.example.com", "secretName": "audit-eu"});
    world.write("audit-tenants.json", json!({"aws": {REGION: shared}}).to_string());
    world.enable_audit_logs().await;
    for name in logs {
        world.add_audit_log(name, REGION).await;
    }
    world
}

fn asking(name: &str) -> Value {
    minimal(name).with(ASKS, true)
}

async fn tenant(world: &World, shoot: &str) -> String {
    let shoot = world.shoot(shoot).await;
    let service = shoot.entry("spec.extensions", "type", "shoot-auditlog-service").unwrap();
    service.text("providerConfig.tenantID").to_owned()
}

/// Whom an AuditLog is reserved for and assigned to, and whether it is orphaned.
async fn standing(world: &World, name: &str) -> Value {
    let log = world.audit_log(name).await;
    let (labels, spec) = (log.at("metadata.labels"), &log["spec"]);
    json!([labels[RESERVED_FOR], spec["assignedToRuntimeID"], spec["orphaned"]])
}

fn free() -> Value {
    json!([null, null, null])
}

async fn whole_life(world: &World, name: &str) {
    world.gardener().release(name);
    let ready = world.wait_for_state(name, "Ready").await;
    assert_eq!(ready.verdict("CustomAuditLogConfigured"), ("True", "CustomAuditLogConfigured"));
    assert_eq!(ready.verdict("AuditLogCredentialsCopied"), ("True", "CredentialsCopied"));
    let shoot = world.shoot(name).await;
    assert_eq!(shoot.number("status.observedGeneration"), shoot.number("metadata.generation"));
    let dedicated = tenant(world, name).await;
    let (own, spare) = if dedicated == "tenant-a" { ("a", "b") } else { ("b", "a") };
    assert_eq!(dedicated, format!("tenant-{own}"));
    assert_eq!(standing(world, own).await, json!([name, name, null]));
    let cluster = world.cluster(name).await;
    let password = || decoded(cluster.object("secrets", CREDENTIALS).unwrap().at("data.password"));
    assert_eq!(password(), PASSWORD);

    let source = format!("{}/{own}-read", world.path("secrets"));
    let rotated = format!("{PASSWORD}-2");
    world.api().patch(&source, &json!({"stringData": {"password": rotated}})).await.unwrap();
    world
        .edit(name, |runtime| *runtime = runtime.take().with(ASKS, Value::Null).with(MAXIMUM, 9))
        .await;
    world.wait_for_state(name, "Ready").await;
    assert_eq!(world.shoot(name).await.number(LIVE_MAXIMUM), 9);
    assert_eq!((tenant(world, name).await, password()), (dedicated, rotated));

    world.delete_and_wait(name).await;
    assert_eq!(standing(world, own).await, json!([name, name, true]));
    assert_eq!(standing(world, spare).await, free());
    assert_eq!(world.states(name), ["Pending", "Ready", "Pending", "Ready", "Terminating"]);
    world.assert_password_is_not_shown(name).await;
}

#[tokio::test]
async fn a_crash_at_any_write_leaves_one_audit_log_claimed_and_then_orphaned() {
    // The short form leaves out the writes that every Runtime has.
    let servers = [
        ("the control plane", Requests::writes().to("auditlogs"), size(6, 26)),
        ("Gardener", Requests::verb("update").to("shoots"), size(4, 14)),
        ("the cluster", Requests::writes().to("secrets"), size(4, 8)),
    ];
    join_all(servers.map(async |(server, own_writes, at_least)| {
        let (world, name, mut crashes) = (world_with(&["a", "b"]).await, "audited", 0);
        world.gardener().hold(name);
        world.operator.start().await;
        let cluster = tokio::sync::SetOnce::new();
        let life = async {
            world.apply(asking(name)).await;
            world.wait_for_shoot(name, "that it exists", |_| true).await;
            assert_eq!(tenant(&world, name).await, "shared");
            cluster.set(world.cluster(name).await).ok();
            // `select` polls the crashes first, so they are armed before the gardenlet starts.
            tokio::task::yield_now().await;
            whole_life(&world, name).await;
        };
        let crash = async {
            let front = match server {
                "the control plane" => &world.operator.control_plane,
                "Gardener" => &world.operator.garden,
                _ => cluster.wait().await.front(),
            };
            crash_at(size(own_writes, Requests::writes()), &world, front, &mut crashes).await;
        };
        select(Box::pin(crash), Box::pin(life)).await;
        assert!(crashes >= at_least, "only {crashes} crashes at writes to {server}");
    }))
    .await;
}

#[tokio::test]
async fn two_shards_share_no_audit_log_and_an_empty_pool_is_reported_until_it_is_refilled() {
    let world = world_with(&["a", "b"]).await;
    world.add_audit_log("far", "us-east-1").await;
    let other = world.another_operator().await;
    other.set_flag("--dedicated-audit-logging-enabled").set_flag("--create-settle-time=500ms");
    for (operator, shard) in [(&world.operator, "0"), (&other, "1")] {
        operator.set_flag(&format!("--shard-name=s{shard}"));
        operator.set_flag(&format!("--shard-selector=shard={shard}")).start().await;
    }
    let free_here = async || {
        world.operator.metrics().await.value("trellis_audit_logs_free", &[("region", REGION)])
    };
    assert_eq!(free_here().await, Some(2.0));
    let names = ["r0", "r1", "r2", "r3"];
    let apply = |(name, index): (&str, usize)| {
        world.apply(asking(name).with_label("shard", &(index % 2).to_string()))
    };
    join_all(names.into_iter().zip(0..).map(apply)).await;

    let ended = |runtime: &Value| matches!(runtime.state(), "Ready" | "Failed");
    let ended = join_all(names.map(|name| world.wait_for(name, "an end", ended))).await;
    let short: Vec<_> = ended.iter().filter(|runtime| runtime.state() == "Failed").collect();
    assert_eq!((short.len(), world.shoots().await.len(), free_here().await), (2, 2, Some(0.0)));
    for runtime in short {
        assert_eq!(runtime.verdict("Stalled"), ("True", "AuditLogPoolEmpty"));
        assert_eq!(runtime.diagnosis()["owner"], "Platform");
    }

    join_all(["c", "d"].map(|name| world.add_audit_log(name, REGION))).await;
    join_all(names.map(|name| world.wait_for_state(name, "Ready"))).await;
    let mut tenants = join_all(names.map(|name| tenant(&world, name))).await;
    tenants.sort();
    assert_eq!(tenants, ["tenant-a", "tenant-b", "tenant-c", "tenant-d"]);
    assert_eq!(standing(&world, "far").await, free());
}

#[tokio::test]
async fn a_reservation_that_never_became_a_claim_is_released() {
    let world = world_with(&["a", "kims"]).await;
    let labels = json!({RESERVED_FOR: "long-gone", "reserved-for-runtime-at": "1700000000"});
    world.patch_audit_log("kims", json!({"metadata": {"labels": labels}})).await;
    world.operator.start().await;
    let released = async |log| {
        eventually("the release", async || (standing(&world, log).await == free()).then_some(()))
            .await
    };

    world.apply(asking("refused").with("spec.shoot.secretBindingName", "absent")).await;
    world.wait_for_state("refused", "Failed").await;
    released("a").await;
    assert_eq!(world.operator.control_plane.count(Requests::writes().to("auditlogs")), 2);
    world.delete_and_wait("refused").await;

    world.fail("doomed", "quota");
    world.apply(asking("doomed")).await;
    world.wait_for_cause("doomed", "QuotaExceeded").await;
    world.operator.set_flag("--recheck-interval=1s").start().await;
    released("kims").await;
    assert_eq!(standing(&world, "a").await, json!(["doomed", null, null]));
    world.gardener().mend("doomed");
    world.operator.set_flag("--recheck-interval=1h").start().await;
    world.delete_and_wait("doomed").await;
    assert_eq!(standing(&world, "a").await, free());
}

#[tokio::test]
async fn a_running_cluster_gets_one_and_keeps_it_whatever_happens_around_it() {
    let world = world_with(&[]).await;
    world.operator.start().await;
    let plain = world.provision(minimal("late")).await;
    assert!(plain.condition("CustomAuditLogConfigured").is_null());
    let about_one =
        Requests::any().to("auditlogs").matching(|it| it.path.contains("labelSelector"));
    assert_eq!(world.operator.control_plane.count(about_one), 0);

    world.edit("late", |runtime| *runtime = runtime.take().with(ASKS, true).with(MAXIMUM, 9)).await;
    let short = world.wait_for_state("late", "Failed").await;
    assert_eq!(short.verdict("CustomAuditLogConfigured"), ("False", "AuditLogPoolEmpty"));
    assert_eq!(world.shoot("late").await.number(LIVE_MAXIMUM), 9, "the rest is not held back");

    let cluster = world.cluster("late").await;
    let quoting = Fault::refusal(400, "BadRequest", &format!("a webhook dislikes {PASSWORD}"));
    let refusal = cluster.front().on(Requests::create("secrets")).always(quoting);
    world.add_audit_log("a", REGION).await;
    world.wait_for_condition("late", "AuditLogCredentialsCopied", "False").await;
    refusal.lift();
    world.wait_for_state("late", "Ready").await;
    world.assert_password_is_not_shown("late").await;
    let claimed = json!(["late", "late", null]);

    let twin = asking("twin").with_label("kyma-project.io/runtime-id", "late");
    world.apply(twin).await;
    world.wait_for_cause("twin", "ShootOwnedByOther").await;
    world.delete_and_wait("twin").await;
    assert_eq!(standing(&world, "a").await, claimed);

    world.operator.remove_flag("--dedicated-audit-logging-enabled").start().await;
    world.set("late", MAXIMUM, 7).await;
    world.wait_for_event("late", "FieldWithoutEffect").await;
    world.set("late", ASKS, Value::Null).await;
    world.wait_for_state("late", "Ready").await;
    assert_eq!(tenant(&world, "late").await, "tenant-a");

    world.operator.set_flag("--dedicated-audit-logging-enabled").start().await;
    world.annotate("late", POLICY, "Orphan").await;
    world.delete_and_wait("late").await;
    assert_eq!(
        (standing(&world, "a").await, tenant(&world, "late").await),
        (claimed, "tenant-a".into())
    );
}

#[tokio::test]
async fn one_that_kim_reserved_and_wrote_to_the_shoot_does_not_return_to_the_pool() {
    let world = world_with(&["a"]).await;
    world.operator.start().await;
    world.provision(minimal("used")).await;
    world.operator.kill();
    world.patch_audit_log("a", json!({"metadata": {"labels": {RESERVED_FOR: "used"}}})).await;
    let point_at_it = |shoot: &mut Value| {
        *shoot =
            serde_json::from_str(&shoot.to_string().replace("\"shared\"", "\"tenant-a\"")).unwrap();
    };
    world.edit_shoot("used", point_at_it).await;
    world.delete("used").await;

    world.operator.start().await;

    world.wait_until_gone("used").await;
    assert_eq!(standing(&world, "a").await, json!(["used", "used", true]));
}
