//! A folder in which helm, kustomize and kubectl see the checkout, and nothing of the developer's.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use tempfile::TempDir;
use tokio::process::Command;
use trellis_e2e::*;

pub(super) const RUNTIME_CRD: &str = "runtimes.infrastructuremanager.kyma-project.io";

/// The chart, and the two values that it requires.
const CHART: &str =
    "charts/trellis --namespace=kcp-system --values=required.json --values=values.json";

pub(super) struct Workbench(TempDir);

impl Workbench {
    pub(super) fn new() -> Self {
        let bench = Self(TempDir::new().unwrap());
        for folder in ["charts", "config", "docs"] {
            symlink(checkout().join(folder), bench.path(folder)).unwrap();
        }
        let required = json!({"image": {"repository": "IMAGE"}, "gardener": {"project": "demo"}});
        bench.write("required.json", required);
        bench
    }

    /// Starts a server for this test alone, since CRDs and policies apply to a whole cluster.
    pub(super) async fn start_server(&self) -> ApiServer {
        let server = ApiServer::start(&self.path("servers")).await.unwrap();
        server.write_kubeconfig(&self.path("kubeconfig"), "kcp-system").unwrap();
        self.run("kubectl create namespace kcp-system").await.success();
        server
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(super) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(super) fn write(&self, name: &str, content: impl ToString) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content.to_string()).unwrap();
    }

    /// Runs a command line, whose words hold no spaces.
    pub(super) async fn run(&self, line: &str) -> Output {
        let mut words = line.split_whitespace();
        let mut command = match words.next().unwrap() {
            ours @ ("kubectl-trellis" | "trellis-operator") => Command::new(binary(ours)),
            name => tool(name),
        };
        command.args(words).current_dir(self.0.path()).env_clear();
        run(command.env("HOME", self.0.path()).env("KUBECONFIG", self.path("kubeconfig"))).await
    }

    /// Repeats a command until its output is as wanted. The server takes a moment to act on a new
    /// CRD, role or policy.
    pub(super) async fn run_until(&self, line: &str, wanted: impl Fn(&Output) -> bool) {
        eventually(line, async || {
            let output = self.run(line).await;
            // Shown only if the test fails.
            eprint!("{}", output.stderr);
            wanted(&output).then_some(())
        })
        .await;
    }

    /// Runs `helm <words>` on the chart.
    pub(super) async fn helm(&self, words: &str, values: &Value) -> Output {
        self.write("values.json", values);
        self.run(&format!("helm {words} {CHART}")).await
    }

    pub(super) async fn get(&self, what: &str) -> Value {
        self.run(&format!("kubectl get {what} --output=json")).await.objects().remove(0)
    }

    /// The kustomization that the manual tells users to write.
    pub(super) fn documented_overlay(&self) -> Value {
        let manual = self.read("docs/install.md").replace("PROJECT", "demo");
        let manual = manual.replace("VERSION", env!("CARGO_PKG_VERSION"));
        let overlay = manual.split("```").find_map(|block| block.strip_prefix("yaml\n"));
        documents(overlay.unwrap()).unwrap().remove(0)
    }
}

pub(super) trait Printed {
    /// The YAML documents of a program that must have succeeded.
    fn objects(self) -> Vec<Value>;
    fn succeeded(&self) -> bool;
    fn failed_with(&self, text: &str) -> bool;
}

impl Printed for Output {
    #[track_caller]
    fn objects(self) -> Vec<Value> {
        documents(&self.success()).unwrap()
    }

    fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    fn failed_with(&self, text: &str) -> bool {
        !self.succeeded() && self.stderr.contains(text)
    }
}

/// Two shards that use every kind of requirement, and leave out the plan `trial`.
pub(super) fn shards() -> Value {
    json!([
        {"name": "aws", "selector": {"matchLabels": {"example.com/plan": "aws"}}},
        {"name": "rest", "selector": {"matchExpressions": [
            {"key": "example.com/plan", "operator": "NotIn", "values": ["aws", "trial"]},
            {"key": "tenant", "operator": "Exists"},
            {"key": "parked", "operator": "DoesNotExist"},
        ]}},
    ])
}
