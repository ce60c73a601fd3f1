//! `trellis-sandbox`: the operator, a real kube-apiserver and a simulated or real Gardener, on loopback.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use clap::{Args, Parser, ValueEnum};
use k8s_openapi::jiff::SignedDuration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::signal::unix::{SignalKind, signal};
use trellis_sandbox::{
    ApiServer, BOOT_LOG, Port, Process, Sandbox, find_tool, install_cluster_api, install_landscape,
};

/// The operator, a real kube-apiserver and a simulated or real Gardener, on loopback.
#[derive(Parser)]
#[command(name = "trellis-sandbox", version)]
enum Cli {
    /// Start an empty sandbox, print "ready", and run until SIGINT or SIGTERM.
    Up(Up),
}

#[derive(Args)]
struct Up {
    /// Where kubeconfig, garden.kubeconfig, the logs and the servers' data go.
    #[arg(long)]
    dir: PathBuf,
    /// Which API server Gardener has. The scheduler and the gardenlet are simulated with both.
    #[arg(long, value_enum, default_value = "simulated")]
    gardener: GardenerKind,
    /// Add Cluster API's kinds, with sound and failing Clusters. No controller works on them.
    #[arg(long)]
    cluster_api: bool,
    /// Run no operator, and print the flags with which to run your own.
    #[arg(long)]
    no_operator: bool,
    /// How long Gardener takes to create, reconcile or delete a Shoot.
    #[arg(long, default_value = "10s", value_name = "DURATION", value_parser = duration)]
    operation_time: Duration,
    /// More flags for the operator.
    #[arg(last = true, value_name = "OPERATOR FLAG", conflicts_with = "no_operator")]
    operator_flags: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum GardenerKind {
    /// Built in.
    Simulated,
    /// gardener-apiserver, which `make conformance-tools` builds.
    Real,
}

fn duration(text: &str) -> anyhow::Result<Duration> {
    Ok(text.parse::<SignedDuration>()?.try_into()?)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Cli::Up(up) = Cli::parse();
    match until_signalled(&up).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("trellis-sandbox: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Dropping [`run`] at any point stops what it has started.
async fn until_signalled(up: &Up) -> anyhow::Result<()> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        failure = run(up) => failure,
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

async fn run(up: &Up) -> anyhow::Result<()> {
    let program = (!up.no_operator).then(find_operator).transpose()?;
    let _lock = lock(&up.dir)?;
    let folder = up.dir.canonicalize()?;
    let servers = folder.join("servers");
    let server = Arc::new(match up.gardener {
        GardenerKind::Simulated => ApiServer::start(&servers).await?,
        GardenerKind::Real => ApiServer::start_with_gardener(&servers).await?,
    });
    install_landscape(server.api()).await?;
    let sandbox = Sandbox::open(server, &folder, "kcp-system", "demo").await?;
    sandbox.allow_registry_cache().await?;
    sandbox.gardener().set_operation_time(up.operation_time);
    if up.cluster_api {
        install_cluster_api(sandbox.server().api(), sandbox.namespace()).await?;
        let log = folder.join("cloud-init-output.log");
        fs::write(&log, BOOT_LOG).with_context(|| format!("cannot write {}", log.display()))?;
    }

    let link = sandbox.link("operator").await?;
    let (metrics, health) = (Port::claim()?, Port::claim()?);
    let mut flags = link.flags.clone();
    flags.extend([
        "--loopback-only".to_owned(),
        "--gardener-ratelimiter-qps=200".to_owned(),
        "--gardener-ratelimiter-burst=400".to_owned(),
        format!("--metrics-bind-address={}", metrics.address()),
        format!("--health-probe-bind-address={}", health.address()),
    ]);
    flags.extend(up.cluster_api.then(|| "--source=runtimes,cluster-api".to_owned()));
    flags.retain(|ours| {
        !up.operator_flags.iter().any(|theirs| flag_name(theirs) == flag_name(ours))
    });
    flags.extend(up.operator_flags.iter().cloned());

    let shown = folder.display();
    say(&format!("control plane  {shown}/kubeconfig"));
    say(&format!("Gardener       {shown}/garden.kubeconfig"));
    let Some(program) = program else {
        say(&format!("operator flags {}\nready", flags.join(" ")));
        return std::future::pending().await;
    };
    let log = folder.join("operator.log");
    File::create(&log).with_context(|| format!("cannot write {}", log.display()))?;
    let mut operator = Process::spawn(Command::new(program).args(&flags), &log)?;
    say(&format!("operator log   {shown}/operator.log"));
    say(&format!("metrics        http://{}/metrics", metrics.address()));
    let announce = async {
        while !is_ready(&health).await.unwrap_or(false) {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        say("ready");
        std::future::pending().await
    };
    let status = tokio::select! { status = operator.exited() => status, never = announce => never };
    bail!("the operator ended with {status}. {}", operator.log_tail())
}

fn flag_name(flag: &str) -> Option<&str> {
    flag.trim_start_matches('-').split('=').next()
}

/// Whoever reads our output may stop at "ready", which must not stop the sandbox.
fn say(line: &str) {
    writeln!(io::stdout(), "{line}").ok();
}

fn find_operator() -> anyhow::Result<PathBuf> {
    let beside = std::env::current_exe()?.with_file_name("trellis-operator");
    let found = if beside.is_file() { Some(beside) } else { find_tool("trellis-operator").ok() };
    found.context(
        "trellis-operator is neither beside this program nor on PATH; install it, or pass --no-operator",
    )
}

/// A second sandbox in the same folder would wipe the first one's data.
fn lock(folder: &Path) -> anyhow::Result<File> {
    let shown = folder.display();
    let file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("sandbox.lock")));
    let file = file.with_context(|| format!("cannot write to {shown}"))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => bail!("another sandbox is running in {shown}"),
        Err(TryLockError::Error(error)) => Err(error).context(format!("cannot lock {shown}")),
    }
}

async fn is_ready(health: &Port) -> io::Result<bool> {
    let mut stream = TcpStream::connect(health.address()).await?;
    stream.write_all(b"GET /readyz HTTP/1.0\r\n\r\n").await?;
    let mut status_line = *b"HTTP/1.0 000";
    stream.read_exact(&mut status_line).await?;
    Ok(status_line.ends_with(b"200"))
}
