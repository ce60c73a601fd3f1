//! The work, in lanes that never wait for each other.
//!
//! ```text
//! watches ─► report ─┬─► shoot    Gardener and the Runtime's metadata ─┐
//!    │         ▲     ├─► set-up   objects inside a cluster ────────────┤
//!    │         │     └─► probe    a cluster's endpoint ────────────────┤
//!    │         └───────────────────────────────────────────────────────┘
//!    └─────► kubeconfig           GardenerClusters and their Secrets
//! ```
//!
//! Only `report` writes a Runtime's status, and it talks to the control plane
//! alone, so `Pending` is written at once however slow Gardener is.

mod act;
mod assess;
mod inside;
mod kubeconfig;
mod perform;
mod probe;
mod report;

use std::sync::Arc;
use std::time::Instant;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, error, info_span, warn};
use trellis_lifecycle::QueueKind as Kind;

pub(crate) use self::assess::takeover_report;
use crate::cache::Key;
use crate::flags::Flags;
use crate::operator::{Operator, Queues};
use crate::queue::Queue;
use crate::servers::Failure;

/// Enough to keep the control plane's API server busy, and few enough that an update gets a turn soon.
const REPORTERS: usize = 16;

pub(crate) struct Lane {
    pub(crate) name: &'static str,
    pub(crate) queue: fn(&Queues) -> &Queue,
    width: fn(&Flags) -> usize,
    /// One pass. After an error it is repeated, with backoff.
    pass: for<'a> fn(&'a Operator, &'a Key) -> BoxFuture<'a, Result<(), Failure>>,
}

pub(crate) static ALL: [Lane; 5] = [
    Lane {
        name: "report",
        queue: |queues| &queues.report,
        width: |_| REPORTERS,
        pass: |operator, key| match operator.flags.observe_only {
            true => assess::pass(operator, key).boxed(),
            false => report::pass(operator, key).boxed(),
        },
    },
    Lane {
        name: "shoot",
        queue: |queues| &queues.shoot,
        width: |flags| flags.runtime_ctrl_workers_cnt,
        pass: |operator, key| act::pass(operator, key, Kind::Shoot).map(Ok).boxed(),
    },
    Lane {
        name: "set_up",
        queue: |queues| &queues.set_up,
        width: |flags| flags.runtime_ctrl_workers_cnt,
        pass: |operator, key| act::pass(operator, key, Kind::SetUp).map(Ok).boxed(),
    },
    Lane {
        name: "probe",
        queue: |queues| &queues.probe,
        width: |flags| flags.probe_concurrency,
        pass: |operator, key| act::pass(operator, key, Kind::Probe).map(Ok).boxed(),
    },
    Lane {
        name: "kubeconfig",
        queue: |queues| &queues.kubeconfig,
        width: |flags| flags.gardener_cluster_ctrl_workers_cnt,
        pass: |operator, key| kubeconfig::pass(operator, key).boxed(),
    },
];

/// Works until `stop`, and returns once the passes under way have ended.
pub(crate) async fn run(operator: &Arc<Operator>, stop: &CancellationToken) {
    futures::future::join_all(
        ALL.iter().map(|lane| tokio::spawn(lane.run(operator.clone(), stop.clone()))),
    )
    .await;
}

impl Lane {
    async fn run(&'static self, operator: Arc<Operator>, stop: CancellationToken) {
        let width = u32::try_from((self.width)(&operator.flags)).unwrap_or(u32::MAX);
        let places = Arc::new(Semaphore::new(width as usize));
        let dispatch = async {
            // The place is taken first, so that the most urgent name at that moment gets it.
            while let Ok(place) = places.clone().acquire_owned().await {
                let key = (self.queue)(&operator.queues).next().await;
                let (operator, span) =
                    (operator.clone(), info_span!("pass", lane = self.name, object = &*key));
                let pass = async move {
                    self.work_on(&operator, &key).await;
                    drop(place);
                };
                tokio::spawn(pass.instrument(span));
            }
        };
        stop.run_until_cancelled(dispatch).await;
        places.acquire_many(width).await.ok();
    }

    async fn work_on(&self, operator: &Operator, key: &Key) {
        let started = Instant::now();
        let outcome = std::panic::AssertUnwindSafe((self.pass)(operator, key)).catch_unwind().await;
        match &outcome {
            Ok(Ok(())) => {}
            // The watch is about to bring what we had missed.
            Ok(Err(failure)) if failure.is_conflict() => {}
            Ok(Err(failure)) => warn!(
                error = trellis_diagnose::sanitize(&failure.to_string(), 512),
                "the pass failed"
            ),
            Err(_) => {
                error!("the pass panicked; this is a bug, and affects no other object");
                operator.metrics.unexpected_stop();
            }
        }
        operator.metrics.pass(self.name, started.elapsed());
        (self.queue)(&operator.queues).done(key, matches!(outcome, Ok(Ok(()))));
    }
}
