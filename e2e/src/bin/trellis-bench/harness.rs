//! What every scenario works on: the servers, the operator and the fleet.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use serde_json::Value;
use tempfile::TempDir;
use trellis_e2e::{ApiServer, Json, Logged};
use trellis_sandbox::{Sandbox, install_landscape, remove_at_exit};

use crate::client::Client;
use crate::etcd::Etcd;
use crate::first_seen::FirstSeen;
use crate::fleet::{Member, Template};
use crate::operator::Operator;
use crate::paths::RUNTIMES;
use crate::usage;

/// Long enough for each of Gardener's tasks to be seen, and too short for timed progress.
const FIRST_OPERATION: Duration = Duration::from_secs(3);

pub(crate) struct Harness {
    pub(crate) operator: Operator,
    /// With every right, and past the fronts.
    pub(crate) admin: Client,
    /// The operator's own ways to the servers, for the baselines.
    pub(crate) control_plane: Client,
    pub(crate) garden: Client,
    pub(crate) template: Template,
    /// What provisioning the template took, as [`Operator::requests`] has it.
    pub(crate) first_requests: [Vec<Logged>; 2],
    pub(crate) size: usize,
    pub(crate) burst: usize,
    pub(crate) clusters: usize,
    pub(crate) server_version: String,
    pub(crate) sandbox: Sandbox,
    stored: usize,
    /// The members below this number have been changed by some scenario, or are the template.
    used: usize,
    /// How many members have been created besides the fleet.
    added: usize,
    folder: PathBuf,
}

impl Harness {
    /// Starts the servers, and has the operator provision the template.
    pub(crate) async fn start(
        command: &[String],
        size: usize,
        burst: usize,
        clusters: usize,
    ) -> anyhow::Result<Self> {
        // Even after Ctrl-C, the gigabytes in etcd must not stay behind.
        let folder = TempDir::with_prefix("trellis-bench-")?.keep();
        remove_at_exit(&folder)?;
        let server = Arc::new(ApiServer::start(&folder.join("servers")).await?);
        install_landscape(server.api()).await?;
        let sandbox = Sandbox::open(server, &folder, "kcp-system", "demo").await?;
        let link = sandbox.link("operator").await?;
        let mut operator = Operator::new(command, link, &folder.join("operator.log"))?;
        let client = async |file: &str| Client::from_kubeconfig(&folder.join(file)).await;
        let admin = client("kubeconfig").await?;

        operator.start().await?;
        operator.forget_requests();
        sandbox.gardener().set_operation_time(FIRST_OPERATION);
        let ready = FirstSeen::watch(&admin, RUNTIMES, is_ready).await?;
        admin.post(RUNTIMES, &Member::TEMPLATE.manifest()?).await?;
        ready.of(&Member::TEMPLATE.runtime()).await?;
        // What follows `Ready`, such as its event, belongs to the provisioning too.
        tokio::time::sleep(Duration::from_secs(1)).await;
        sandbox.gardener().set_operation_time(Duration::ZERO);

        Ok(Self {
            first_requests: operator.requests(),
            template: Template::read(&admin).await?,
            server_version: admin.get("/version").await?.text("gitVersion").to_owned(),
            control_plane: client("operator/kubeconfig").await?,
            garden: client("operator/garden.kubeconfig").await?,
            operator,
            admin,
            size,
            burst,
            clusters,
            sandbox,
            stored: 1,
            used: 1,
            added: 0,
            folder,
        })
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// The kube-apiserver and etcd.
    pub(crate) fn servers(&self) -> Vec<u32> {
        self.sandbox.server().process_ids()
    }

    /// Lays out what the fleet lacks to `size`, while the operator is stopped.
    pub(crate) async fn grow_to(&mut self, size: usize) -> anyhow::Result<()> {
        if self.stored < size {
            self.operator.stop().await?;
            let etcd = Etcd::behind(self.sandbox.server())?;
            self.template.copy(self.stored..size, &etcd, &self.admin).await?;
            self.stored = size;
        }
        self.settle().await
    }

    /// The whole fleet, and an operator that serves it. Returns the operator's process id.
    pub(crate) async fn serving(&mut self) -> anyhow::Result<u32> {
        self.grow_to(self.size).await?;
        if !self.operator.was_started() {
            self.operator.start().await?;
        }
        self.operator.id()
    }

    /// Waits until the servers have finished what came before.
    pub(crate) async fn settle(&self) -> anyhow::Result<()> {
        usage::idle(&self.servers()).await.map(drop)
    }

    /// Members that do not exist yet, for the caller to create.
    pub(crate) fn new_members(&mut self, count: usize) -> Range<usize> {
        self.added += count;
        self.size + self.added - count..self.size + self.added
    }

    /// Members that are still as they were laid out, for the caller to change.
    pub(crate) fn untouched(&mut self, count: usize) -> anyhow::Result<Range<usize>> {
        self.used += count;
        ensure!(self.used <= self.stored, "the fleet is too small for these scenarios");
        Ok(self.used - count..self.used)
    }
}

pub(crate) fn has_succeeded(shoot: &Value) -> bool {
    shoot.at("status.lastOperation.state") == "Succeeded"
}

pub(crate) fn is_ready(runtime: &Value) -> bool {
    runtime.at("status.state") == "Ready"
}
