//! The Trellis operator: configuration and adapters around `trellis-controller`.

mod adapters;
mod config;
mod election;
#[cfg(test)]
mod generated;
mod http;
mod logging;
mod metrics;
mod notices;
mod rollouts;
mod sources;
mod values;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use futures::future::OptionFuture;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};
use trellis_controller::ports::{Ports, WriteFence};
use trellis_controller::{Controller, Pacer};

use crate::adapters::{Clusters, Server, SystemClock, connect};
use crate::config::{Flags, Watched};
use crate::election::Leadership;
use crate::metrics::Metrics;
use crate::rollouts::Rollouts;
use crate::sources::Sources;
use crate::values::Source;

const CONTROL_PLANE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the reconciles under way get to end. Any of them can be cut short without harm.
const STOP_TIMEOUT: Duration = Duration::from_secs(8);

/// A reconcile makes many small allocations, on which glibc's allocator spends a fifth of the time.
#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

// The work is mostly waiting. Each further thread costs wake-ups, and an allocator arena.
#[tokio::main(worker_threads = 1)]
async fn main() -> anyhow::Result<()> {
    let flags = Flags::from_args();
    logging::init(flags.logging());
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let metrics = Metrics::new(flags.metrics());
    let Watched { settings, rules } = config::load_and_watch(&flags, metrics.clone()).await?;
    let project = settings.as_ref().map(|settings| settings.borrow().project.clone());
    let control_plane = flags.control_plane().await?;
    let (leadership, campaign) =
        election::campaign(connect(control_plane.clone())?, flags.election());

    let client = connect(control_plane.clone())?;
    let namespace = flags.namespace.clone();
    let server = Server::new(control_plane, namespace, CONTROL_PLANE_TIMEOUT, flags.watch_timeout)?;
    let fence =
        Arc::new(Fence { leadership: leadership.clone(), observe_only: flags.observe_only });
    let started = settings.clone().filter(|_| flags.serves(Source::Runtimes)).map(|settings| {
        let ports = ports(&flags, server.clone(), fence.clone(), metrics.clone());
        Controller::start(flags.controller(), settings, ports)
    });
    let (controller, background) = started.unzip();
    let mut background = background.unwrap_or_default();
    if let Some(controller) = &controller {
        let missing = controller.missing_prerequisites().await;
        anyhow::ensure!(missing.is_empty(), missing.join("\n"));
    }
    let rollouts =
        controller.clone().map(|it| Rollouts::new(client, &flags.namespace, it, metrics.clone()));
    let sources =
        Arc::new(Sources::start(flags.sources(), server, rules, settings, &mut background));
    let endpoints = http::Endpoints {
        controller: controller.clone(),
        sources: sources.clone(),
        leadership: leadership.clone(),
        metrics: metrics.clone(),
    };
    http::serve(flags.http(), endpoints).await?;
    if let Some(controller) = &controller {
        notices::serve(&flags.notice_address(), controller.clone(), fence.clone()).await?;
    }

    // A standby keeps its caches synced, so that it can take over at once.
    let stop = CancellationToken::new();
    let mut work = std::pin::pin!(async {
        if stop.run_until_cancelled(leadership.acquired()).await.is_some() {
            info!(
                namespace = flags.namespace,
                project,
                observe_only = flags.observe_only,
                "serving"
            );
            let runtimes = OptionFuture::from(controller.as_ref().map(async |controller| {
                controller.reconcile(&stop).await;
                stop.cancel();
            }));
            let rollouts =
                rollouts.as_ref().filter(|_| !flags.observe_only).map(|it| it.run(&stop));
            let history = sources.keep_history(fence, Arc::new(metrics), &stop);
            tokio::join!(runtimes, OptionFuture::from(rollouts), history);
        }
    });
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        () = &mut work => bail!("the workers stopped by themselves"),
        () = leadership.lost() => bail!("the Lease could not be renewed, so another replica may lead"),
        Some(Err(error)) = background.join_next() => return Err(error).context("a watch died"),
    }

    info!("stopping");
    stop.cancel();
    if tokio::time::timeout(STOP_TIMEOUT, work).await.is_err() {
        warn!("some reconciles were cut short");
        // A write of theirs may still take effect, so the next leader has to wait the Lease out.
        campaign.abandon();
        return Ok(());
    }
    campaign.resign().await;
    Ok(())
}

fn ports(flags: &Flags, server: Server, fence: Arc<Fence>, metrics: Metrics) -> Ports {
    Ports {
        control_plane: Arc::new(server),
        clusters: Arc::new(Clusters::new(flags.network(), flags.probe_timeout)),
        clock: Arc::new(SystemClock),
        fence,
        rollouts: Arc::new(Pacer::new(flags.node_rollouts_per_minute, Duration::from_secs(60), 1)),
        metrics: Arc::new(metrics.clone()),
        sinks: vec![Arc::new(metrics)],
    }
}

struct Fence {
    leadership: Leadership,
    observe_only: bool,
}

impl WriteFence for Fence {
    fn may_write(&self) -> bool {
        !self.observe_only && self.leadership.is_leader()
    }
}
