//! The sandbox's own tests, against one real etcd and kube-apiserver.

mod admission;
mod cluster;
mod front;
mod gardenlet;
mod replay;
mod up;

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;
use tokio::sync::OnceCell;
use trellis_sandbox::*;

const PATIENCE: Duration = Duration::from_secs(120);

struct Project {
    sandbox: Sandbox,
    folder: TempDir,
}

impl Project {
    async fn open(name: &str) -> Self {
        static SERVER: OnceCell<Arc<ApiServer>> = OnceCell::const_new();
        let server = SERVER.get_or_init(async || {
            let folder = TempDir::with_prefix("trellis-servers-").unwrap().keep();
            remove_at_exit(&folder).unwrap();
            let server = ApiServer::start(&folder).await.unwrap();
            install_landscape(server.api()).await.unwrap();
            server.into()
        });
        let (server, folder) = (server.await.clone(), TempDir::new().unwrap());
        let sandbox = Sandbox::open(server, folder.path(), &format!("kcp-{name}"), name).await;
        Self { sandbox: sandbox.unwrap(), folder }
    }

    fn gardener(&self) -> &Gardener {
        self.sandbox.gardener()
    }

    fn garden(&self) -> &Api {
        self.sandbox.garden()
    }

    fn path(&self, shoot: &str) -> String {
        format!("{}/{shoot}", self.gardener().shoots_path())
    }

    async fn create(&self, shoot: &Value) -> Result<Value, ApiError> {
        self.garden().create(&self.gardener().shoots_path(), shoot).await
    }

    async fn patch(&self, shoot: &str, patch: Value) -> Result<Value, ApiError> {
        self.garden().patch(&self.path(shoot), &patch).await
    }

    async fn annotate(&self, shoot: &str, key: &str, value: &str) -> Value {
        self.patch(shoot, json!({"metadata": {"annotations": {key: value}}})).await.unwrap()
    }

    /// Waits for an operation, given as `Type/State`, on the present generation.
    async fn wait_for(&self, name: &str, operation: &str) -> Value {
        eventually(&format!("{operation} on {name}"), async || {
            let shoot = self.garden().get(&self.path(name)).await.unwrap();
            let last = shoot.at("status.lastOperation");
            let current = last["state"] == "Pending"
                || shoot.at("status.observedGeneration") == shoot.at("metadata.generation");
            let found = format!("{}/{}", last.text("type"), last.text("state"));
            (current && found == operation).then_some(shoot)
        })
        .await
    }
}

/// A valid Shoot, with a merge patch over its spec.
fn shoot(name: &str, spec: Value) -> Value {
    let mut shoot = json!({
        "apiVersion": "core.gardener.cloud/v1beta1",
        "kind": "Shoot",
        "metadata": {"name": name},
        "spec": {
            "cloudProfile": {"name": "aws"},
            "region": "eu-central-1",
            "kubernetes": {"version": "1.30"},
            "secretBindingName": "aws-account",
            "networking": {"type": "calico", "nodes": "10.250.0.0/16", "pods": "10.96.0.0/13"},
            "provider": {"type": "aws", "workers": [{
                "name": "main", "minimum": 2, "maximum": 3, "zones": ["eu-central-1a"],
                "machine": {"type": "m6i.large"}, "volume": {"type": "gp3", "size": "50Gi"},
            }]},
        },
    });
    json_patch::merge(shoot.at_mut("spec"), &spec);
    shoot
}

async fn eventually<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let wait = async {
        loop {
            match look().await {
                Some(found) => return found,
                None => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    };
    tokio::time::timeout(PATIENCE, wait).await.unwrap_or_else(|_| panic!("no {what} in time"))
}

/// kubectl's output if it succeeds, else its complaint.
async fn kubectl(kubeconfig: &Path, arguments: &str) -> Result<String, String> {
    assert!(
        fs::exists(kubeconfig).unwrap(),
        "without {kubeconfig:?}, kubectl would guess a server"
    );
    let mut command = Command::new(find_tool("kubectl").unwrap());
    command.env_clear().env("HOME", kubeconfig.parent().unwrap()).env("KUBECONFIG", kubeconfig);
    let output = command.args(arguments.split(' ')).output().await.unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    if output.status.success() { Ok(stdout) } else { Err(stderr) }
}
