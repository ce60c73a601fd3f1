//! The process that is measured, known only by its command line, its ports and its requests.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use rustix::process::Signal;
use trellis_e2e::{Front, Logged, Port, Process, Requests, binary};
use trellis_sandbox::Link;

use crate::client::Client;
use crate::usage;
use crate::wait::until;

pub(crate) struct Operator {
    pub(crate) control_plane: Front,
    pub(crate) garden: Front,
    command: Vec<String>,
    flags: Vec<String>,
    metrics: Port,
    health: Port,
    log: PathBuf,
    process: Option<Process>,
    /// What it must watch in the control plane and in Gardener before it counts as serving.
    follows: [&'static [&'static str]; 2],
}

impl Operator {
    pub(crate) fn new(command: &[String], link: Link, log: &Path) -> anyhow::Result<Self> {
        let mut command = command.to_vec();
        if command.is_empty() {
            command.push(binary("trellis-operator").display().to_string());
            command.extend(["--loopback-only", "--gardener-ratelimiter-qps=0"].map(String::from));
        }
        let (metrics, health, mut flags) = (Port::claim()?, Port::claim()?, link.flags);
        flags.extend([
            format!("--metrics-bind-address={}", metrics.address()),
            format!("--health-probe-bind-address={}", health.address()),
            "--leader-elect=true".to_owned(),
        ]);
        let (control_plane, garden, log) = (link.control_plane, link.garden, log.to_owned());
        let (process, follows) = (None, [&["runtimes"][..], &["shoots"]]);
        Ok(Self { control_plane, garden, command, flags, metrics, health, log, process, follows })
    }

    /// The same program, with Cluster API as its only source.
    pub(crate) fn for_cluster_api(&self, link: Link, log: &Path) -> anyhow::Result<Self> {
        let mut other = Self::new(&self.command, link, log)?;
        other.flags.extend(["--source=cluster-api", "--history-debounce=1s"].map(String::from));
        other.follows = [&["clusters", "machines", "awsmachines", "kubeadmconfigs"], &[]];
        Ok(other)
    }

    pub(crate) fn command_line(&self) -> String {
        let line = self.command.join(" ");
        let folder = self.command[0].rfind('/').map_or(0, |slash| slash + 1);
        line[folder..].to_owned()
    }

    pub(crate) fn was_started(&self) -> bool {
        self.process.is_some()
    }

    /// Its process id, or else why it ended.
    pub(crate) fn id(&mut self) -> anyhow::Result<u32> {
        let process = self.process.as_mut().context("the operator is not running")?;
        match process.exit_status() {
            Some(status) => bail!("the operator ended with {status}. {}", process.log_tail()),
            None => Ok(process.id()),
        }
    }

    pub(crate) fn metrics(&self) -> anyhow::Result<Client> {
        Client::from_url(&format!("http://{}", self.metrics.address()))
    }

    /// Starts it anew, and says how long it took to serve.
    pub(crate) async fn start(&mut self) -> anyhow::Result<Duration> {
        self.start_with(&[]).await
    }

    pub(crate) async fn start_with(&mut self, flags: &[&str]) -> anyhow::Result<Duration> {
        self.stop().await?;
        self.forget_requests();
        let started = Instant::now();
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).args(&self.flags).args(flags).env_remove("RUST_BACKTRACE");
        self.process = Some(Process::spawn(&mut command, &self.log)?);
        Ok(self.caught_up().await? - started)
    }

    /// Waits until it is ready, has listed and begun to watch its kinds since the
    /// requests were last forgotten, and has nothing left to compute. Says when that was.
    pub(crate) async fn caught_up(&mut self) -> anyhow::Result<Instant> {
        let id = self.id()?;
        let health = Client::from_url(&format!("http://{}", self.health.address()))?;
        let follows = |front: &Front, resource: &str| {
            let requests = front.requests(Requests::any().to(resource));
            requests.last().is_some_and(|last| last.verb == "watch")
                && requests.iter().any(|request| request.verb == "list")
        };
        until("the operator to serve", async || {
            self.id()?;
            Ok(self.follows[0].iter().all(|resource| follows(&self.control_plane, resource))
                && self.follows[1].iter().all(|resource| follows(&self.garden, resource))
                && health.text("/readyz", "*/*").await.is_ok())
        })
        .await?;
        usage::idle(&[id]).await
    }

    /// By SIGTERM, so that it gives the Lease up.
    pub(crate) async fn stop(&mut self) -> anyhow::Result<()> {
        let Some(mut process) = self.process.take() else { return Ok(()) };
        process.signal(Signal::TERM);
        until("the operator to end", async || Ok(process.exit_status().is_some())).await
    }

    pub(crate) fn forget_requests(&self) {
        self.control_plane.forget_requests();
        self.garden.forget_requests();
    }

    /// Its requests to the control plane and to Gardener, but for watches and the Lease.
    pub(crate) fn requests(&self) -> [Vec<Logged>; 2] {
        let work = Requests::any().except(Requests::watches()).except(Requests::any().to("leases"));
        [&self.control_plane, &self.garden].map(|front| front.requests(work.clone()))
    }
}
