//! One test's share of the servers.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{fs, thread};

use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;
use tokio::sync::{OnceCell, watch};
use trellis_sandbox::{Api, ApiServer, Gardener, Sandbox, Task, install_landscape, remove_at_exit};

use crate::history::History;
use crate::{GROUP, Operator, OrFail, Output, binary, run, tool};

/// A control-plane namespace, a Gardener project and an operator, for one test.
///
/// It watches its Runtimes, and fails the test if any status breaks [a rule](crate::broken_rules).
/// Cloud profiles, seeds and CRDs are shared between worlds: change them only on
/// [a private server](Builder::private_server).
pub struct World {
    pub operator: Operator,
    pub(crate) history: watch::Receiver<History>,
    pub(crate) recorder: watch::Sender<History>,
    _watch: Task,
    sandbox: Sandbox,
    folder: TempDir,
}

/// A world that differs from [`World::start`]'s.
#[derive(Default)]
#[must_use]
pub struct Builder {
    private: bool,
    real_gardener: bool,
    flags: Vec<String>,
}

impl Builder {
    /// Adds `--name=value` to the operator's flags, in place of the flag of that name.
    pub fn flag(mut self, flag: &str) -> Self {
        self.flags.push(flag.to_owned());
        self
    }

    /// Gives the world an etcd and a kube-apiserver of its own, at the cost of some seconds. Its
    /// namespace is then `kcp-system`, and its project `demo`.
    pub fn private_server(self) -> Self {
        Self { private: true, ..self }
    }

    /// Runs Gardener's own API server in place of the simulated one. Only the conformance tests
    /// do, as `make test` does not build it.
    pub fn real_gardener(self) -> Self {
        Self { real_gardener: true, ..self }
    }

    pub async fn start(self) -> World {
        let world = self.without_starting_the_operator().await;
        world.operator.start().await;
        world
    }

    /// For setting the scene first. `world.operator.start()` does the rest.
    pub async fn without_starting_the_operator(self) -> World {
        let folder = TempDir::with_prefix("trellis-world-").or_fail("make a folder");
        let (server, namespace, project) = if self.private {
            (
                start_server(&folder.path().join("servers"), self.real_gardener).await,
                "kcp-system".into(),
                "demo".into(),
            )
        } else {
            let number = next_number();
            (shared_server(self.real_gardener).await, format!("kcp-{number}"), format!("p{number}"))
        };
        let sandbox = Sandbox::open(server, folder.path(), &namespace, &project).await;
        let sandbox = sandbox.or_fail("open a sandbox");

        let (recorder, history) = watch::channel(History::default());
        let record = recorder.clone();
        let record = move |change| record.send_modify(|history| history.record(change));
        let watch = sandbox.server().api().follow(&own_path(&namespace, "runtimes"), record).await;

        let operator = new_operator(&sandbox, folder.path(), "operator").await;
        for flag in &self.flags {
            operator.set_flag(flag);
        }
        World {
            operator,
            history,
            recorder,
            _watch: watch.or_fail("watch Runtimes"),
            sandbox,
            folder,
        }
    }
}

impl World {
    /// A world with its operator running.
    pub async fn start() -> Self {
        Self::builder().start().await
    }

    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Another replica, with the default flags. It is not started yet.
    pub async fn another_operator(&self) -> Operator {
        new_operator(&self.sandbox, self.folder.path(), &format!("operator-{}", next_number()))
            .await
    }

    /// Applies `config/rbac/garden-registry-cache.yaml`.
    pub async fn allow_registry_cache(&self) {
        self.sandbox.allow_registry_cache().await.or_fail("grant the registry cache's rights");
    }

    /// Where Runtimes live.
    pub fn namespace(&self) -> &str {
        self.sandbox.namespace()
    }

    pub fn gardener(&self) -> &Gardener {
        self.sandbox.gardener()
    }

    pub fn server(&self) -> &ApiServer {
        self.sandbox.server()
    }

    /// A client with every right. It writes Shoots past the simulated admission, however broken.
    pub fn api(&self) -> &Api {
        self.server().api()
    }

    /// A client with every right, through Gardener's admission.
    pub fn garden(&self) -> &Api {
        self.sandbox.garden()
    }

    /// The path of one of Trellis's resources, of `leases` or of a core resource in this world's
    /// namespace.
    pub fn path(&self, resource: &str) -> String {
        let namespace = self.namespace();
        match resource {
            "runtimes" | "gardenerclusters" => own_path(namespace, resource),
            "runtimeincidents" | "runtimerollouts" => {
                format!("/apis/{GROUP}/v1alpha1/namespaces/{namespace}/{resource}")
            }
            "leases" => format!("/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases"),
            _ => format!("/api/v1/namespaces/{namespace}/{resource}"),
        }
    }

    /// The objects at [`Self::path`].
    pub async fn list(&self, resource: &str) -> Vec<Value> {
        self.api().list(&self.path(resource)).await.or_fail(&format!("list {resource}"))
    }

    pub async fn find(&self, resource: &str, name: &str) -> Option<Value> {
        let path = format!("{}/{name}", self.path(resource));
        self.api().find(&path).await.or_fail(&format!("read {path}"))
    }

    /// A path in this world's folder, which starts with `kubeconfig`, `garden.kubeconfig`,
    /// `converter-config.json`, `audit-tenants.json`, and the operator's two kubeconfigs under
    /// `operator/`.
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Replaces a file in one step, as a kubelet does, and returns its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let (path, draft) = (self.file(name), self.file(".draft"));
        let written = fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| fs::write(&draft, content))
            .and_then(|()| fs::rename(&draft, &path));
        written.or_fail(&format!("write {name}"));
        path.display().to_string()
    }

    /// Merges a patch into the converter configuration.
    pub fn configure(&self, patch: Value) {
        let text = fs::read(self.file("converter-config.json")).or_fail("read the configuration");
        let mut config = serde_json::from_slice(&text).or_fail("parse the configuration");
        json_patch::merge(&mut config, &patch);
        self.write("converter-config.json", format!("{config:#}"));
    }

    /// Points a command at this world: its folder is the home and working directory, and
    /// `kubeconfig` the default.
    pub fn command(&self, mut command: Command) -> Command {
        let folder = self.folder.path();
        command.current_dir(folder).env("HOME", folder).env("KUBECONFIG", self.file("kubeconfig"));
        command
    }

    /// Runs kubectl on the control plane, or on Gardener with `--kubeconfig=garden.kubeconfig`.
    pub async fn kubectl(&self, arguments: &[&str]) -> Output {
        run(self.command(tool("kubectl")).args(arguments)).await
    }

    /// Runs `kubectl trellis`.
    pub async fn trellis(&self, arguments: &[&str]) -> Output {
        run(self.command(Command::new(binary("kubectl-trellis"))).args(arguments)).await
    }

    /// Has the plugin read one of the world's logs, which must hold something and show no failure.
    pub async fn assert_log_is_healthy(&self, name: &str) {
        let path = self.file(name).display().to_string();
        let said = self.trellis(&["diagnose", "--explain", &path]).await.success();
        assert!(said.contains("No failure found."), "{name}: {said}");
    }

    pub(crate) fn assert_rules_hold(&self) {
        if let Some(first) = self.history.borrow().violations.first() {
            panic!("a status broke this rule: {first}");
        }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if thread::panicking() || !self.history.borrow().violations.is_empty() {
            eprint!("--- history ---\n{}", self.history.borrow().tell());
        }
        if !thread::panicking() {
            self.assert_rules_hold();
        }
    }
}

fn own_path(namespace: &str, resource: &str) -> String {
    format!("/apis/{GROUP}/v1/namespaces/{namespace}/{resource}")
}

fn next_number() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    NEXT.fetch_add(1, Relaxed)
}

async fn new_operator(sandbox: &Sandbox, folder: &Path, name: &str) -> Operator {
    let link = sandbox.link(name).await.or_fail("link an operator");
    Operator::new(link, folder.join(format!("{name}.log")))
}

async fn start_server(folder: &Path, real_gardener: bool) -> Arc<ApiServer> {
    let server = match real_gardener {
        true => ApiServer::start_with_gardener(folder).await,
        false => ApiServer::start(folder).await,
    };
    let server = server.or_fail("start the servers");
    install_landscape(server.api()).await.or_fail("install the landscape");
    server.into()
}

/// Started by the first test that needs it. It ends with the process.
async fn shared_server(real_gardener: bool) -> Arc<ApiServer> {
    static SERVERS: [OnceCell<Arc<ApiServer>>; 2] = [const { OnceCell::const_new() }; 2];
    let start = || async {
        let folder = TempDir::with_prefix("trellis-servers-").or_fail("make a folder").keep();
        remove_at_exit(&folder).or_fail("arrange for cleaning up");
        start_server(&folder, real_gardener).await
    };
    SERVERS[usize::from(real_gardener)].get_or_init(start).await.clone()
}
