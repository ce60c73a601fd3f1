//! The controller for RuntimeRollouts: kube's, around the reconcile in `trellis-controller`.

use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::{Stream, StreamExt, stream};
use kube::runtime::controller::{Action, Config, Error};
use kube::runtime::reflector::Store;
use kube::runtime::watcher;
use kube::{Api, Client};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use tracing::warn;
use trellis_api::rollout::RuntimeRollout;
use trellis_controller::request::Failure;
use trellis_controller::{Controller, Prerequisite};

use crate::adapters::watch_failure;
use crate::metrics::Metrics;

/// Each plan goes through the whole fleet, so changes that come close together share one.
const SPACING: Duration = Duration::from_millis(100);
const RETRY: Duration = Duration::from_secs(5);
const LONGEST_DELAY: Duration = Duration::from_secs(30);
const BACKOFF: ExponentialBuilder =
    ExponentialBuilder::new().with_max_delay(LONGEST_DELAY).without_max_times();

pub(crate) struct Rollouts {
    api: Api<RuntimeRollout>,
    controller: Controller,
    metrics: Metrics,
    prerequisite: Arc<Prerequisite>,
}

struct Context {
    controller: Controller,
    cache: Store<RuntimeRollout>,
    prerequisite: Arc<Prerequisite>,
}

impl Rollouts {
    pub(crate) fn new(
        client: Client,
        namespace: &str,
        controller: Controller,
        metrics: Metrics,
    ) -> Self {
        let advice =
            "No RuntimeRollout is carried out until config/crd and config/rbac are applied.";
        let prerequisite = Prerequisite::new("rollouts", advice, Arc::new(metrics.clone())).into();
        Self { api: Api::namespaced(client, namespace), controller, metrics, prerequisite }
    }

    /// After any failure of the watch it lists again, as the server may be back from a backup.
    pub(crate) async fn run(&self, stop: &CancellationToken) {
        let mut delays = BACKOFF.build();
        loop {
            let started = Instant::now();
            let Some(failure) = self.run_until_the_watch_fails(stop).await else { return };
            if !self.prerequisite.is_missing_by(&failure) {
                warn!(kind = "RuntimeRollout", error = failure.for_log(), "cannot watch");
            }
            if started.elapsed() > LONGEST_DELAY || !self.prerequisite.is_missing() {
                delays = BACKOFF.build();
            }
            let delay = sleep(delays.next().unwrap_or(LONGEST_DELAY));
            if stop.run_until_cancelled(delay).await.is_none() {
                return;
            }
        }
    }

    /// A reconcile may be cut short at any point, as each of its writes has a resource version.
    async fn run_until_the_watch_fails(&self, stop: &CancellationToken) -> Option<Failure> {
        let rollouts = kube::runtime::Controller::new(self.api.clone(), watcher::Config::default());
        let cache = rollouts.store();
        let context = Arc::new(Context {
            controller: self.controller.clone(),
            cache: cache.clone(),
            prerequisite: self.prerequisite.clone(),
        });
        let failures = rollouts
            .with_config(Config::default().concurrency(4))
            .reconcile_all_on(runtime_changes(context.clone()))
            .run(reconcile, retry, context)
            .filter_map(async |outcome| match outcome {
                Err(Error::QueueError(error)) => Some(watch_failure(error)),
                _ => None,
            });
        let listed = async {
            if cache.wait_until_ready().await.is_ok() {
                self.prerequisite.set_met();
                self.metrics.export_rollouts(cache.clone());
            }
            std::future::pending().await
        };
        let mut failures = std::pin::pin!(failures);
        tokio::select! {
            failure = failures.next() => failure,
            () = stop.cancelled() => None,
            never = listed => never,
        }
    }
}

fn runtime_changes(context: Arc<Context>) -> impl Stream<Item = ()> + Send + 'static {
    stream::unfold(context, |context| async move {
        context.controller.runtime_changed().await;
        sleep(SPACING).await;
        context.controller.retain_rollouts(&context.cache.state());
        Some(((), context))
    })
}

async fn reconcile(rollout: Arc<RuntimeRollout>, context: Arc<Context>) -> Result<Action, Failure> {
    let due = context.controller.reconcile_rollout(&rollout, &context.cache.state()).await?;
    context.prerequisite.set_met();
    Ok(due.map_or_else(Action::await_change, Action::requeue))
}

fn retry(_: Arc<RuntimeRollout>, failure: &Failure, context: Arc<Context>) -> Action {
    // After a conflict, a watch is about to deliver the newer version.
    if !failure.is_conflict() && !context.prerequisite.is_missing_by(failure) {
        warn!(error = failure.for_log(), "the reconcile failed");
    }
    Action::requeue(RETRY)
}
