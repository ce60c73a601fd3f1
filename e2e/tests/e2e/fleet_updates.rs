//! What reaches running clusters from the platform, where a flag asks for it.

use trellis_e2e::*;

use crate::keys::{MAXIMUM, RETRY, SUSPEND};

async fn set_platform_address(world: &World, address: &str) {
    let ranges =
        json!({"acl-list.json": "[]", "kcp-external-nat-ip.json": json!(address).to_string()});
    let metadata = json!({"name": "acl"});
    world
        .apply(
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": ranges}),
        )
        .await;
}

fn admits(shoot: &Value, address: &str) -> bool {
    let acl = shoot.entry("spec.extensions", "type", "acl");
    acl.is_some_and(|acl| acl.texts("providerConfig.rule.cidrs").contains(&address))
}

/// What `/takeover` says of each Runtime, under the flags that the operator has now.
async fn preview(world: &World) -> Value {
    world.operator.set_flag("--observe-only").start().await;
    let complete = async || {
        let (_, body) = world.operator.get("/takeover").await.ok()?;
        serde_json::from_str(&body).ok().filter(|report: &Value| report["unassessed"] == 0)
    };
    let mut report = eventually("every Runtime to be assessed", complete).await;
    world.operator.remove_flag("--observe-only");
    report["runtimes"].take()
}

#[tokio::test]
async fn a_new_platform_address_reaches_each_acl_under_the_brake() {
    let flags =
        ["--api-server-acl-enabled", "--node-rollouts-per-minute=0", "--max-failed-rollouts=0"];
    let builder = flags.into_iter().fold(World::builder(), Builder::flag);
    let world = builder.without_starting_the_operator().await;
    let acl = json!({}).with("converter.kubernetes.kubeApiServer.acl.configMapName", "acl");
    world.configure(acl);
    set_platform_address(&world, "192.0.2.1/32").await;
    world.operator.start().await;
    for name in ["first", "second"] {
        let field = "spec.shoot.kubernetes.kubeAPIServer.acl.allowedCIDRs";
        world.provision(minimal(name).with(field, vec!["203.0.113.0/24"])).await;
    }
    world.provision(minimal("open")).await;

    set_platform_address(&world, "192.0.2.2/32").await;
    let due = |report: Value| ["first", "open"].map(|name| report[name]["due"] == true);
    assert_eq!(due(preview(&world).await), [false, false]);
    world.operator.set_flag("--update-fleet-on-change");
    assert_eq!(due(preview(&world).await), [true, false]);

    world.annotate("second", SUSPEND, "true").await;
    world.fail("first", "quota");
    world.operator.start().await;
    world.wait_for_state("first", "Failed").await;
    assert!(admits(&world.shoot("first").await, "192.0.2.2/32"));

    // An ordinary update passes meanwhile, which takes longer than this one would.
    world.annotate("second", SUSPEND, None).await;
    world.set("open", MAXIMUM, 5).await;
    world.wait_for_state("open", "Ready").await;
    assert!(admits(&world.shoot("second").await, "192.0.2.1/32"));
    assert_eq!(world.states("second"), ["Pending", "Ready"]);

    world.gardener().mend("first");
    world.annotate("first", RETRY, "1").await;
    world.wait_for_shoot("second", "the new address", |it| admits(it, "192.0.2.2/32")).await;

    set_platform_address(&world, "192.0.2.3/32").await;
    for name in ["first", "second"] {
        world.wait_for_shoot(name, "the third address", |it| admits(it, "192.0.2.3/32")).await;
    }
    assert_eq!(world.states("open"), ["Pending", "Ready", "Pending", "Ready"]);
}

#[tokio::test]
async fn a_raised_default_comes_with_the_next_update_under_the_brake() {
    const DRAIN: &str = "spec.provider.workers.0.machineControllerManager.machineDrainTimeout";
    let builder = World::builder().flag("--node-rollouts-per-minute=0");
    let world = builder.flag("--max-failed-rollouts=0").start().await;
    for name in ["first", "second"] {
        world.provision(minimal(name)).await;
    }
    world.configure(json!({}).with("converter.provider.worker.defaultMachineDrainTimeout", "30m"));

    let diff = "diff --all --config=converter-config.json --gardener-kubeconfig=garden.kubeconfig";
    let mut diff: Vec<_> = diff.split(' ').collect();
    world.trellis(&diff).await.success();
    diff.push("--apply-defaults-on-update");
    assert!(world.trellis(&diff).await.exits_with(1).stdout.contains("machineDrainTimeout"));
    world.operator.set_flag("--apply-defaults-on-update");
    let next = preview(&world).await["first"].take();
    assert!(next["due"] == false && next.text("details.0").contains("30m0s"), "{next}");

    world.fail("first", "quota");
    world.operator.start().await;
    world.set("first", MAXIMUM, 5).await;
    world.wait_for_state("first", "Failed").await;
    world.set("second", MAXIMUM, 5).await;
    world
        .wait_for("second", "that it is held", |it| it.verdict("Ready").1 == "RolloutQueued")
        .await;

    world.gardener().mend("first");
    world.annotate("first", RETRY, "1").await;
    world.wait_for_state("second", "Ready").await;
    assert_eq!(world.shoot("second").await.text(DRAIN), "30m0s");
}

#[tokio::test]
async fn a_field_without_effect_gets_a_warning_although_the_shoot_stays() {
    let world = World::start().await;
    world.provision(minimal("shop")).await;
    let before = world.shoot("shop").await;
    let runtime = world.set("shop", "spec.shoot.networking.vpcNetwork", "stale").await;

    let event = world.wait_for_event("shop", "FieldWithoutEffect").await;
    assert!(event["type"] == "Warning" && event.text("message").contains("vpcNetwork"), "{event}");
    assert_eq!(world.shoot("shop").await["spec"], before["spec"]);
    let manifest =
        world.write("shop.json", minimal("shop").with("spec", runtime["spec"].clone()).to_string());
    let said = world.trellis(&["check", &manifest]).await.success();
    assert!(said.contains("vpcNetwork: It has no effect."), "{said}");
}
