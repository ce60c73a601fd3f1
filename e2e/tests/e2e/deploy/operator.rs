//! The image, run as the chart's pod.

use trellis_e2e::*;

use super::image::AUTHORITIES;
use super::pod::{Installation, VOLUMES, read};
use super::workbench::{Printed, shards};

/// The sandbox has the name `trellis` for the account from `config/rbac`.
const RELEASE: &str = "trellis-chart";

/// Rolls the chart out, and starts a pod of one of its Deployments.
async fn deploy(installation: &Installation, values: Value, deployment: &str) {
    installation.world.operator.kill();
    let values = values.with("crds.install", false);
    installation.bench.helm(&format!("upgrade --install {RELEASE}"), &values).await.success();
    installation.start(deployment).await;
}

/// The sandbox's configuration, naming the files where `values.yaml` says that they are.
fn converter(world: &World) -> Value {
    read(world, "converter-config.json")
        .as_str()
        .with("converter.auditLogging.tenantConfigPath", "/gardener/tenant/config")
        .with("converter.maintenanceWindow.windowMapPath", "/maintenance-window-config/config")
}

/// The pod's listeners are moved in these tests, so no run shows that they are where it says.
async fn assert_ports_are_the_defaults(Installation { bench, .. }: &Installation) {
    let deployment = bench.get(&format!("deployment {RELEASE}")).await;
    let help = bench.run("trellis-operator --help").await.success();
    for (port, flag) in
        [("metrics", "--metrics-bind-address"), ("health", "--health-probe-bind-address")]
    {
        let port = deployment.entry("spec.template.spec.containers.0.ports", "name", port);
        let port = port.unwrap().number("containerPort");
        let default = help.split_once(flag).unwrap().1.split(['[', ']']).nth(1).unwrap();
        assert_eq!(default.split_whitespace().last().unwrap(), format!(":{port}"), "{flag}");
    }
}

#[tokio::test]
async fn operator_provisions_and_observes_with_what_the_chart_gives_it() {
    let installation = Installation::new().await;
    let Installation { bench, world } = &installation;

    deploy(&installation, json!({}), RELEASE).await;
    world.provision(minimal("plain")).await;
    let [lease] = world.list("leases").await.try_into().unwrap();
    assert!(lease.text("spec.holderIdentity").starts_with("the-pod"), "{lease}");
    assert_ports_are_the_defaults(&installation).await;

    // A kubeconfig without an authority relies on the image's. The sandbox's stands in for them.
    let mut garden = bench.read("garden.kubeconfig").as_str().into_value();
    bench.write("own-authority.kubeconfig", &garden);
    assert!(garden.has("clusters.0.cluster.certificate-authority-data"));
    garden.unset("clusters.0.cluster", "certificate-authority-data");
    bench.write("garden.kubeconfig", garden);
    bench.write("authorities.crt", read(world, "servers/ca.crt"));
    // Or the next pod would wait for the Lease to run out.
    world.operator.kill();
    bench.run(&format!("kubectl delete lease {}", lease.name())).await.success();
    installation.start_with(RELEASE, &[("authorities.crt", AUTHORITIES)]).await;
    world.provision(minimal("public")).await;
    bench.write("garden.kubeconfig", bench.read("own-authority.kubeconfig"));

    let tenant = json!({"tenantID": "t-1", "serviceURL": "https://audit.example.com", "secretName": "audit"});
    let window = json!({"begin": "210000+0000", "end": "230000+0000"});
    let rule = json!([{
        "id": "house-rule", "cause": "QuotaExceeded", "codes": ["HouseLimit"],
        "summary": "The house limit is reached.", "examples": ["api error HouseLimit: no more"],
    }]);
    let everything = json!({
        "shards": shards(),
        "docsBaseUrl": "https://example.com/trellis",
        "deletion": {"protectPurposes": ["testing", "production"], "maxPerHour": 5},
        "extraArgs": ["--audit-log-mandatory=false"],
        "files": {
            "converter": {"content": converter(world)},
            "auditTenants": {"content": {"gcp": {"europe-west3": tenant}}},
            "maintenanceWindows": {"content": {"eu-central-1": window}},
            "rules": {"content": {"house.yaml": rule.to_string()}},
        },
    });
    deploy(&installation, everything, &format!("{RELEASE}-rest")).await;
    let mut runtime = sample("minimal");
    runtime.set("metadata.labels.tenant", "a");
    runtime.set("spec.shoot.purpose", "production");
    bench.write("runtime.json", runtime);
    bench.run("kubectl create -f runtime.json").await.success();
    world.wait_for_state("minimal", "Ready").await;
    world.wait_for("minimal", "protection", |it| it.at("status.deletionPolicy") == "Protect").await;
    assert_eq!(world.shoot("minimal").await.at("spec.maintenance.timeWindow"), &window);

    assert!(!world.operator.log().contains("a rule is broken"));
    bench.write(&format!("{VOLUMES}/rules/..data/house.yaml"), "- id: [");
    let is_reloaded = async || world.operator.log().contains("house.yaml").then_some(());
    eventually("the operator to read the changed rule file", is_reloaded).await;

    deploy(&installation, json!({"observeOnly": true}), RELEASE).await;
    let complete_report = async || {
        let report: Value =
            serde_json::from_str(&world.operator.get("/takeover").await.ok()?.1).ok()?;
        (report["unassessed"] == 0).then_some(report)
    };
    let report = eventually("the takeover report", complete_report).await;
    assert_eq!(report.text("runtimes.plain.verdict"), "Nothing", "{report}");
}

#[tokio::test]
async fn the_read_only_release_diagnoses_every_namespace_and_may_write_only_its_own() {
    let installation = Installation::new().await;
    let Installation { bench, world } = &installation;
    bench.run("kubectl create namespace fleet").await.success();
    trellis_sandbox::install_cluster_api(world.api(), "fleet").await.unwrap();
    let values = json!({"sources": ["cluster-api"], "gardener": {"project": ""}});
    let objects = bench.helm("template trellis", &values).await.objects();
    let names = |kind| objects.iter().filter(move |it| it["kind"] == kind).map(Json::name);
    assert!(names("CustomResourceDefinition").eq([&*format!("runtimeincidents.{GROUP}")]));
    assert_eq!(names("ValidatingAdmissionPolicy").count(), 0);
    let is_bound = |role: &&Value| objects.iter().any(|it| it.at("roleRef.name") == role.name());
    for rule in objects.iter().filter(is_bound).flat_map(|role| role.items("rules")) {
        let (groups, resources) = (rule.texts("apiGroups"), rule.texts("resources"));
        let only_reads = rule.texts("verbs").iter().all(|it| ["get", "list", "watch"].contains(it));
        let is_cluster_api = groups.iter().all(|group| group.ends_with("cluster.x-k8s.io"));
        let is_own = resources == ["runtimeincidents"] || resources == ["leases"];
        assert!(is_own || (only_reads && (is_cluster_api || resources == ["events"])), "{rule}");
    }

    deploy(&installation, values, RELEASE).await;
    let history = "kubectl-trellis history cluster/over-quota -n fleet";
    bench.run_until(history, |output| output.stdout.contains("QuotaExceeded")).await;
}
