//! The steps of `docs/upgrading.md`, from the chart of release 0.1.0 as it was packaged.

use std::fs;

use trellis_e2e::*;

use super::pod::Installation;

const DEPLOYMENT: &str = "trellis";

/// Leaves the cluster with nothing of Trellis but what the released chart installs.
async fn install_release(Installation { bench, .. }: &Installation, values: &Value) {
    let chart = checkout().join("e2e/fixtures/trellis-0.1.0.tgz");
    fs::copy(chart, bench.path("released.tgz")).unwrap();
    // Every value is stated, as by someone who keeps an edited copy of values.yaml.
    let defaults = bench.run("helm show values released.tgz").await.success();
    let mut stated = defaults.as_str().into_value();
    json_patch::merge(&mut stated, values);
    bench.write("stated.json", stated);
    for line in [
        &format!("kubectl delete crd runtimeincidents.{GROUP} runtimerollouts.{GROUP}"),
        "kubectl delete -f config/rbac/control-plane.yaml",
        "helm install trellis released.tgz --values=stated.json --take-ownership --force-conflicts",
    ] {
        bench.run(line).await.success();
    }
}

/// The manual's commands. Those that wait for a kubelet are left out.
fn documented_steps(Installation { bench, .. }: &Installation) -> Vec<String> {
    let manual =
        bench.read("docs/upgrading.md").replace("\\\n", "").replace("\"$VERSION\"", "next");
    let steps = manual.split("```").find_map(|block| block.strip_prefix("sh\n")).unwrap();
    steps.lines().filter(|line| !line.contains("rollout status")).map(str::to_owned).collect()
}

#[tokio::test]
async fn the_release_is_upgraded_as_documented_and_no_shoot_is_written() {
    let installation = Installation::new().await;
    let Installation { bench, world } = &installation;
    let values = json!({
        "image": {"repository": "example.com/trellis", "tag": "0.1.0"},
        "gardener": {"project": "demo"},
        "admissionPolicy": {"denyOnCreate": true},
        "dashboard": {"enabled": true},
        "extraArgs": ["--probe-timeout=20s"],
    });
    install_release(&installation, &values).await;
    let has_old_schema = async || {
        let old = bench.run("kubectl explain runtime.status.deletionPolicy").await.code != Some(0);
        old.then_some(())
    };
    eventually("the released CRD to be served", has_old_schema).await;

    // Today's operator stands in for the released one, and stores what the released CRD can hold.
    installation.start(DEPLOYMENT).await;
    let running = world.provision(minimal("running")).await;
    assert!(!running.has("status.deletionPolicy"), "{running}");
    world.apply(minimal("broken").with("spec.shoot.secretBindingName", "nobody")).await;
    world.wait_for_cause("broken", "CredentialsMissing").await;
    world.operator.kill();
    let shoots = world.shoots().await;
    world.operator.garden.forget_requests();

    for step in documented_steps(&installation) {
        bench.run(&step).await.success();
    }
    let deployment = bench.get(&format!("deployment {DEPLOYMENT}")).await;
    let container = deployment.at("spec.template.spec.containers.0");
    assert_eq!(container["image"], "example.com/trellis:next");
    assert!(container.texts("args").contains(&"--probe-timeout=20s"), "{container}");
    bench.get("validatingadmissionpolicybinding trellis-deny").await;
    bench.run_until("kubectl explain runtime.status.deletionPolicy", |it| it.code == Some(0)).await;

    // The killed pod could not give its Lease up.
    bench.run("kubectl delete leases --all").await.success();
    installation.start(DEPLOYMENT).await;
    let upgraded = |it: &Value| it.has("status.deletionPolicy") && it.state() == "Ready";
    // Not from the watch: one that is older than the CRD lives on for a second, and prunes them.
    let stored = eventually("the new fields", async || {
        Some(world.runtime("running").await).filter(upgraded)
    })
    .await;
    assert_eq!(stored.at("metadata.uid"), running.at("metadata.uid"));
    let history = "kubectl-trellis history broken";
    bench.run_until(history, |it| it.stdout.contains("CredentialsMissing")).await;
    world.provision(minimal("new")).await;

    assert_eq!(world.states("running"), ["Pending", "Ready"]);
    assert_eq!(world.operator.garden.count(Requests::writes().to("shoots").named("running")), 0);
    assert_eq!([world.shoot("running").await], shoots[..]);

    // It gives the new templates the old chart's defaults, which lack the new values.
    bench.run("helm rollback trellis 1").await.success();
    bench.run("helm upgrade trellis charts/trellis --reuse-values").await.success();
    assert_eq!(world.runtime("running").await.at("metadata.uid"), running.at("metadata.uid"));
}
