//! The worker pools: one for each work queue.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use strum::{EnumIter, IntoStaticStr};
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, error, info_span, warn};
use trellis_lifecycle::QueueKind;

use crate::config::Options;
use crate::context::Context;
use crate::kubeconfig;
use crate::ports::Measurement;
use crate::queue::{Queue, Queues};
use crate::reconcile::{reconcile_status, run_actions};
use crate::request::Failure;
use crate::store::Key;
use crate::takeover::Assessments;

/// Enough to keep the control plane's API server busy, and few enough that an update gets one soon.
const STATUS_WORKERS: usize = 16;

/// As a string, it is the `lane` label of the queue metrics.
#[derive(Clone, Copy, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Pool {
    #[strum(serialize = "report")]
    Status,
    Shoot,
    SetUp,
    Probe,
    Kubeconfig,
}

impl Pool {
    pub(crate) fn queue(self, queues: &Queues) -> &Queue {
        match self {
            Self::Status => &queues.status,
            Self::Shoot => &queues.shoot,
            Self::SetUp => &queues.set_up,
            Self::Probe => &queues.probe,
            Self::Kubeconfig => &queues.kubeconfig,
        }
    }

    fn size(self, options: &Options) -> usize {
        match self {
            Self::Status => STATUS_WORKERS,
            Self::Shoot | Self::SetUp => options.runtime_workers,
            Self::Probe => options.probe_workers,
            Self::Kubeconfig => options.kubeconfig_workers,
        }
    }

    /// Works until `stop`, and returns once the reconciles under way have ended.
    pub(crate) async fn run(
        self,
        cx: Arc<Context>,
        assessments: Arc<Assessments>,
        stop: CancellationToken,
    ) {
        let mut workers = JoinSet::new();
        let dispatch = async {
            loop {
                // A worker is free before a key is taken, so that the most urgent key gets it.
                if workers.len() >= self.size(&cx.options) {
                    workers.join_next().await;
                }
                let key = self.queue(&cx.queues).next().await;
                let span = info_span!("reconcile", lane = <&str>::from(self), object = &*key);
                let (cx, assessments) = (cx.clone(), assessments.clone());
                workers.spawn(
                    async move { self.work(&key, &cx, &assessments).await }.instrument(span),
                );
            }
        };
        stop.run_until_cancelled(dispatch).await;
        workers.join_all().await;
    }

    async fn work(self, key: &Key, cx: &Context, assessments: &Assessments) {
        let started = Instant::now();
        let result = AssertUnwindSafe(self.reconcile(key, cx, assessments)).catch_unwind().await;
        match &result {
            Ok(Ok(())) => {}
            // The watch is about to deliver the newer version.
            Ok(Err(failure)) if failure.is_conflict() => {}
            Ok(Err(failure)) => warn!(error = failure.for_log(), "the reconcile failed"),
            Err(_) => {
                error!("the reconcile panicked; this is a bug, and affects no other object");
                cx.metrics.record(Measurement::Panic);
            }
        }
        cx.metrics.record(Measurement::Reconcile { queue: self.into(), took: started.elapsed() });
        self.queue(&cx.queues).done(key, matches!(result, Ok(Ok(()))));
    }

    async fn reconcile(
        self,
        key: &Key,
        cx: &Context,
        assessments: &Assessments,
    ) -> Result<(), Failure> {
        match self {
            Self::Status if cx.options.observe_only => assessments.reconcile(key, cx).await?,
            _ if cx.options.observe_only => {}
            Self::Status => reconcile_status(key, cx).await?,
            Self::Shoot => run_actions(key, QueueKind::Shoot, cx).await,
            Self::SetUp => run_actions(key, QueueKind::SetUp, cx).await,
            Self::Probe => run_actions(key, QueueKind::Probe, cx).await,
            Self::Kubeconfig => kubeconfig::reconcile(key, cx).await?,
        }
        Ok(())
    }
}
