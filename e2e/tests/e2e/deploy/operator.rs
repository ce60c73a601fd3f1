//! The built operator, started as the chart's pod would start it: with its arguments, its
//! account, and its volumes laid out as the kubelet does.

use std::fs;
use std::os::unix::fs::symlink;

use trellis_e2e::*;

use super::workbench::{Printed, Workbench, shards};

/// The sandbox has the name `trellis` for the account from `config/rbac`.
const RELEASE: &str = "trellis-chart";

/// The folder that stands for the container's root.
const ROOT: &str = "pod";

struct Installation {
    bench: Workbench,
    world: World,
}

impl Installation {
    async fn new() -> Self {
        let world = World::builder().private_server().without_starting_the_operator().await;
        let bench = Workbench::new();
        world.server().write_kubeconfig(&bench.path("kubeconfig"), world.namespace()).unwrap();
        Self { bench, world }
    }

    /// The sandbox's configuration, naming the files where `values.yaml` says that they are.
    fn converter(&self) -> Value {
        let text = read(&self.world, "converter-config.json");
        let mut converter: Value = serde_json::from_str(&text).unwrap();
        for (key, path) in [
            ("auditLogging.tenantConfigPath", "/gardener/tenant/config"),
            ("maintenanceWindow.windowMapPath", "/maintenance-window-config/config"),
        ] {
            converter.set(&format!("converter.{key}"), self.in_pod(path));
        }
        converter
    }

    fn in_pod(&self, path: &str) -> String {
        format!("{}{path}", self.bench.path(ROOT).display())
    }

    /// Rolls the chart out, and starts the operator as a pod of that Deployment.
    async fn start(&self, mut values: Value, deployment: &str) {
        let Self { bench, world } = self;
        world.operator.kill();
        values.set("crds.install", false);
        bench.helm(&format!("upgrade --install {RELEASE}"), &values).await.success();
        let pod =
            bench.get(&format!("deployment {deployment}")).await.at("spec.template.spec").clone();
        self.mount_volumes(&pod).await;

        let account = pod.text("serviceAccountName");
        let token = bench.run(&format!("kubectl create token {account}")).await.success();
        let mut login = documents(&read(world, "operator/kubeconfig")).unwrap().remove(0);
        login.set("users.0.user.token", token.trim());
        bench.write("account.kubeconfig", login);

        // Of the harness's flags, only those stay that keep the listeners on loopback.
        for flag in world.operator.flags().iter().filter(|flag| !flag.contains("-bind-address=")) {
            world.operator.remove_flag(flag);
        }
        world
            .operator
            .add_flag(&format!("--kubeconfig={}", bench.path("account.kubeconfig").display()));
        for argument in pod.texts("containers.0.args") {
            world.operator.add_flag(&argument.replacen("=/", &format!("={}", self.in_pod("/")), 1));
        }
        world.operator.start().await;

        for probe in ["livenessProbe", "readinessProbe"] {
            let path = pod.at("containers.0").at(probe).text("httpGet.path");
            assert_eq!(world.operator.get_health(path).await.unwrap().0, 200, "{probe}");
        }
        let help = bench.run("trellis-operator --help").await.success();
        for (port, flag) in
            [("metrics", "--metrics-bind-address"), ("health", "--health-probe-bind-address")]
        {
            let port =
                pod.entry("containers.0.ports", "name", port).unwrap().number("containerPort");
            let default = help.split_once(flag).unwrap().1.split(['[', ']']).nth(1).unwrap();
            assert_eq!(default.split_whitespace().last().unwrap(), format!(":{port}"), "{flag}");
        }
    }

    /// Each key is a link into `..data`, which is what the kubelet swaps to make a change.
    async fn mount_volumes(&self, pod: &Value) {
        fs::remove_dir_all(self.bench.path(ROOT)).ok();
        for mount in pod.items("containers.0.volumeMounts") {
            assert!(!mount.has("subPath"), "the kubelet would never refresh {mount}");
            let volume = pod.entry("volumes", "name", mount.text("name")).unwrap();
            let data = match volume.at("configMap.name").as_str() {
                Some(name) => self.bench.get(&format!("configmap {name}")).await["data"].take(),
                None => json!({"kubeconfig": read(&self.world, "operator/garden.kubeconfig")}),
            };
            let folder = format!("{ROOT}{}", mount.text("mountPath"));
            for (key, text) in data.as_object().unwrap() {
                self.bench.write(&format!("{folder}/..data/{key}"), text.as_str().unwrap());
                symlink(format!("..data/{key}"), self.bench.path(&folder).join(key)).unwrap();
            }
        }
    }
}

fn read(world: &World, name: &str) -> String {
    fs::read_to_string(world.file(name)).unwrap()
}

#[tokio::test]
async fn operator_provisions_and_observes_with_what_the_chart_gives_it() {
    let installation = Installation::new().await;
    let Installation { bench, world } = &installation;
    let converter = installation.converter();

    installation.start(json!({}), RELEASE).await;
    world.apply(minimal("plain")).await;
    world.wait_for_state("plain", "Ready").await;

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
            "converter": {"content": converter},
            "auditTenants": {"content": {"gcp": {"europe-west3": tenant}}},
            "maintenanceWindows": {"content": {"eu-central-1": window}},
            "rules": {"content": {"house.yaml": rule.to_string()}},
        },
    });
    installation.start(everything, &format!("{RELEASE}-rest")).await;
    let mut runtime = sample("minimal");
    runtime.set("metadata.labels.tenant", "a");
    runtime.set("spec.shoot.purpose", "production");
    bench.write("runtime.json", runtime);
    bench.run("kubectl create -f runtime.json").await.success();
    world.wait_for_state("minimal", "Ready").await;
    world.wait_for("minimal", "protection", |it| it.at("status.deletionPolicy") == "Protect").await;
    assert_eq!(world.shoot("minimal").await.at("spec.maintenance.timeWindow"), &window);

    assert!(!world.operator.log().contains("a rule is broken"));
    bench.write(&format!("{ROOT}/rules/..data/house.yaml"), "- id: [");
    let is_reloaded = async || world.operator.log().contains("house.yaml").then_some(());
    eventually("the operator to read the changed rule file", is_reloaded).await;

    installation.start(json!({"observeOnly": true}), RELEASE).await;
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

    installation.start(values, RELEASE).await;
    let history = "kubectl-trellis history cluster/over-quota -n fleet";
    bench.run_until(history, |output| output.stdout.contains("QuotaExceeded")).await;
}
