//! The command line, and the files that are reloaded while the operator runs.

use std::fs;

use regex::Regex;
use tokio::process::Command;
use trellis_e2e::*;

use crate::keys::MAXIMUM;

/// Every flag of KIM but those that say where the servers, the files and the listeners are.
const KIMS_FLAGS: &str = "
    --leader-elect -minimal-rotation-time 0.6 -kubeconfig-expiration-time=24h
    --gardener-ctrl-reconcilation-timeout=60s --gardener-cluster-ctrl-workers-cnt=25
    --runtime-ctrl-workers-cnt 25 --gardener-request-timeout=1m30s --gardener-ratelimiter-qps=5
    --gardener-ratelimiter-burst=5 --status-requeue-delay=1s -audit-log-mandatory=false
    --dedicated-audit-logging-enabled=false --api-server-acl-enabled=false
    --network-restriction-enabled --registry-cache-config-controller-enabled=false
    --registry-cache-listener-port=8082 --registry-cache-reconcile-period=60m
    --runtime-bootstrapper-enabled=false
    --runtime-bootstrapper-manifests-config-map-name=runtime-bootstrapper-manifests
    --runtime-bootstrapper-kcp-config-name=rt-bootstrapper-config
    --runtime-bootstrapper-kcp-pull-secret-name= --runtime-bootstrapper-kcp-cluster-trust-bundle=
    --runtime-bootstrapper-skr-config-name=rt-bootstrapper-config
    --runtime-bootstrapper-skr-pull-secret-name=registry-credentials
    --runtime-bootstrapper-skr-cluster-trust-bundle= --runtime-bootstrapper-skr-namespace=kyma-system
    --runtime-bootstrapper-skr-deployment-name=rt-bootstrapper-controller-manager
    --zap-devel=false --zap-encoder=json --zap-log-level=debug --zap-stacktrace-level=panic
    --zap-time-encoding=rfc3339";

async fn wait_for_reload(world: &World, part: &str, result: &str) {
    let labels = [("part", part), ("result", result)];
    let look =
        async || world.operator.metrics().await.value("trellis_settings_reloads_total", &labels);
    eventually(&format!("a change of the {part} to be {result}"), look).await;
}

async fn is_valid(world: &World, part: &str) -> bool {
    world.operator.metrics().await.value("trellis_settings_valid", &[("part", part)]) == Some(1.0)
}

#[tokio::test]
async fn kims_command_line_runs_the_operator() {
    let world = World::builder().without_starting_the_operator().await;
    for word in KIMS_FLAGS.split_whitespace() {
        world.operator.add_flag(word);
    }
    world.operator.start().await;
    world.provision(minimal("stock")).await;

    assert!(world.find("leases", "f1c68560.kyma-project.io").await.is_some());
    assert!(world.operator.terminate().await.success());
    let log = world.operator.log();
    let is_json = |line| serde_json::from_str(line).is_ok_and(|line: Value| line.has("message"));
    assert!(log.contains("\"serving\"") && log.lines().all(is_json), "{log}");
}

#[tokio::test]
async fn kims_command_line_runs_it_with_every_feature_on() {
    let world = World::builder().without_starting_the_operator().await;
    world.allow_registry_cache().await;
    world.enable_audit_logs().await;
    world.enable_bootstrapper().await;
    let acl = json!({"kubeApiServer": {"acl": {"configMapName": "acl"}}});
    world.configure(json!({"converter": {"kubernetes": acl}}));
    let flags = KIMS_FLAGS.replace("-enabled=false", "-enabled=true").replace("=8082", "=0");
    for word in flags.split_whitespace() {
        world.operator.add_flag(word);
    }
    world.operator.start().await;

    let ready = world.provision(minimal("full")).await;

    assert_eq!(ready.verdict("RuntimeBootstrapperReady").0, "True");
}

#[tokio::test]
async fn bad_flags_are_all_named_at_the_start() {
    let flags = [
        "-runtime-bootstrapper-enabled",
        "-runtime-bootstrapper-skr-namespace=",
        "--gardener-request-timeout=3",
    ];
    let output = run(Command::new(binary("trellis-operator")).env_clear().args(flags)).await;
    let errors = output.exits_with(2).stderr;
    assert!(errors.contains("--runtime-bootstrapper-skr-namespace: "), "{errors}");
    assert!(errors.contains("'3' for '--gardener-request-timeout"), "{errors}");
}

#[tokio::test]
async fn a_changed_configuration_applies_and_a_broken_one_leaves_it_in_force() {
    let world = World::start().await;
    let default_to = |retries: &str| {
        let worker = json!({"defaultMaxEvictRetries": retries});
        world.configure(json!({"converter": {"provider": {"worker": worker}}}));
    };
    let retries_of_a_new_shoot = async |name| {
        world.provision(minimal(name)).await;
        let shoot = world.shoot(name).await;
        shoot.number("spec.provider.workers.0.machineControllerManager.maxEvictRetries")
    };

    default_to("7");
    wait_for_reload(&world, "configuration", "applied").await;
    assert_eq!(retries_of_a_new_shoot("good").await, 7);

    default_to("many");
    wait_for_reload(&world, "configuration", "refused").await;
    assert_eq!(retries_of_a_new_shoot("broken").await, 7);
    assert!(!is_valid(&world, "configuration").await);
    let log = world.operator.log();
    let complaints: Vec<_> = log.lines().filter(|line| line.contains("is broken")).collect();
    let [complaint] = complaints[..] else { panic!("{log}") };
    assert!(complaint.contains("converter-config.json"), "{complaint}");
    assert!(complaint.contains("defaultMaxEvictRetries"), "{complaint}");

    default_to("8");
    let mended = async || is_valid(&world, "configuration").await.then_some(());
    eventually("the mended configuration to apply", mended).await;
    assert_eq!(retries_of_a_new_shoot("mended").await, 8);
    let changes = Requests::writes().to("shoots").except(Requests::create("shoots"));
    assert_eq!(world.operator.garden.count(changes), 0, "a new default changed a running Shoot");
}

#[tokio::test]
async fn a_rotated_gardener_credential_applies_and_a_broken_one_is_not_logged() {
    const FILE: &str = "operator/garden.kubeconfig";
    let world = World::builder().without_starting_the_operator().await;
    let good = fs::read_to_string(world.file(FILE)).unwrap();
    let token = Regex::new(r"eyJ[\w.-]+\.[\w-]+").unwrap().find(&good).unwrap().as_str();
    world.write(FILE, good.replace(token, "revoked"));
    world.operator.start().await;
    world.apply(minimal("locked-out")).await;
    world.wait_for_cause("locked-out", "GardenerAccessDenied").await;

    world.write(FILE, &good);
    world.wait_for_state("locked-out", "Ready").await;

    world.write(FILE, format!("users: {token}"));
    wait_for_reload(&world, "gardener-kubeconfig", "refused").await;
    world.provision(minimal("later")).await;
    assert!(!world.operator.log().contains(&token[..20]));
}

#[tokio::test]
async fn a_new_rule_explains_a_standing_failure_and_a_broken_one_is_named() {
    let world = World::builder().without_starting_the_operator().await;
    let path = world.write("rules/own.yaml", "[]");
    world.operator.add_flag(&format!("--rules-path={}", path.trim_end_matches("/own.yaml")));
    world.operator.start().await;
    world.gardener().hold("odd");
    world.apply(minimal("odd")).await;
    let status = json!({
        "observedGeneration": 1,
        "lastErrors": [{"description": "FluxCapacitorEmpty"}],
        "lastOperation": {"type": "Create", "state": "Failed", "progress": 50,
            "description": "FluxCapacitorEmpty", "lastUpdateTime": "2026-01-01T00:00:00Z"},
    });
    world.script_shoot_status("odd", status).await;
    world.wait_for_cause("odd", "Unclassified").await;

    let rule = |cause| {
        format!("- {{id: flux, cause: {cause}, codes: [FluxCapacitorEmpty], summary: No flux.}}")
    };
    world.write("rules/own.yaml", rule("QuotaExceeded"));
    world.wait_for_cause("odd", "QuotaExceeded").await;

    world.write("rules/own.yaml", rule("QuotaExceded"));
    wait_for_reload(&world, "rules", "refused").await;
    let named = |line: &str| line.contains("own.yaml") && line.contains("flux");
    eventually("the log to name the rule", async || {
        world.operator.log().lines().any(named).then_some(())
    })
    .await;
    world.set("odd", MAXIMUM, 4).await;
    world.script_shoot_status("odd", json!({"observedGeneration": 2})).await;
    world.wait_for_cause("odd", "QuotaExceeded").await;
}
