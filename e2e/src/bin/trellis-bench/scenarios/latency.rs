//! From a change to the status that shows it.
//!
//! The clock starts before the change is sent, and stops when a watch delivers the status. Changes
//! are sent on a schedule, so that a slow answer does not thin the load out.

use std::collections::HashMap;
use std::future::pending;
use std::ops::Range;
use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::{interval, sleep};
use trellis_e2e::{Front, Json, Requests};

use super::bare;
use crate::client::Client;
use crate::first_seen::FirstSeen;
use crate::fleet::Member;
use crate::harness::Harness;
use crate::paths::{RUNTIMES, SHOOTS};
use crate::report::Target::AtMost;
use crate::report::{Row, Rows, median, percentile};

const TWENTY_A_SECOND: Duration = Duration::from_millis(50);
const SHOOT_CHANGES: usize = 250;
const SPEC_CHANGES: usize = 100;
const TASK: &str = "Deploying Kubernetes API server";

/// One change. Each duration counts from the moment that it was sent.
struct Sample {
    runtime: String,
    sent: Instant,
    /// Until the server answered. No operator has a part in that.
    stored: Duration,
    shown: Duration,
}

pub(super) struct Samples(Vec<Sample>);

/// Makes one change to each member, until `over`.
async fn sample(
    members: Range<usize>,
    spacing: Duration,
    over: impl Future<Output = ()>,
    shown: &FirstSeen,
    change: impl AsyncFn(Member) -> anyhow::Result<Value>,
) -> anyhow::Result<Samples> {
    let ticks = stream::unfold(interval(spacing), async |mut ticks| {
        ticks.tick().await;
        Some(((), ticks))
    });
    let one = async |(number, ())| {
        let (runtime, sent) = (Member(number).runtime(), Instant::now());
        change(Member(number)).await?;
        let (stored, shown) = (sent.elapsed(), shown.of(&runtime).await? - sent);
        anyhow::Ok(Sample { runtime, sent, stored, shown })
    };
    let schedule = stream::iter(members).zip(ticks).take_until(over);
    schedule.map(one).buffer_unordered(usize::MAX).try_collect().await.map(Samples)
}

impl Samples {
    fn stored(&self) -> Vec<Duration> {
        self.0.iter().map(|sample| sample.stored).collect()
    }

    fn shown(&self) -> Vec<Duration> {
        self.0.iter().map(|sample| sample.shown).collect()
    }

    /// The p99 until the status showed, to that of the change alone.
    pub(super) fn to_stored(&self) -> f64 {
        percentile(&self.shown(), 99).div_duration_f64(percentile(&self.stored(), 99))
    }

    pub(super) fn p99(&self, measure: &str, under_ms: u32) -> Row {
        let shown = self.shown();
        Row::time(&format!("{measure}, p99"), percentile(&shown, 99), under_ms).detail(format!(
            "median {:.1?} of {}; the change alone has a p99 of {:.1?}",
            median(&shown),
            shown.len(),
            percentile(&self.stored(), 99)
        ))
    }

    /// Where the time went: to the change and its watch event, to the operator until it sent its
    /// status write, or to that write and its watch event.
    pub(super) async fn breakdown(
        &self,
        delivered: &FirstSeen,
        operator: &Front,
    ) -> anyhow::Result<String> {
        let writes = operator.requests(Requests::writes().to("runtimes/status"));
        let mut parts = Vec::new();
        for Sample { runtime, sent, shown, .. } in &self.0 {
            let write = writes.iter().find(|write| write.name == *runtime && write.at > *sent);
            let written = write.with_context(|| format!("{runtime} got no status write"))?.at;
            // The operator's watch may be ahead of ours.
            let delivered = delivered.of(runtime).await?.min(written);
            parts.push([delivered - *sent, written - delivered, *sent + *shown - written]);
        }
        let [change, own, status] = parts
            .iter()
            .max_by_key(|parts| parts.iter().sum::<Duration>())
            .context("no change was made")?;
        let ours = Vec::from_iter(parts.iter().map(|[_, own, _]| *own));
        Ok(format!(
            "the operator's part: median {:.1?}, p99 {:.1?}; the slowest took {change:.0?} to be \
             delivered, {own:.0?} in the operator, and {status:.0?} for its status; {} lists",
            median(&ours),
            percentile(&ours, 99),
            operator.requests(Requests::any()).iter().filter(|it| it.verb == "list").count(),
        ))
    }
}

pub(super) async fn spec_change(harness: &mut Harness) -> Rows {
    harness.serving().await?;
    let (first, second) = (harness.untouched(SPEC_CHANGES)?, harness.untouched(SPEC_CHANGES)?);
    let measure = async |members| {
        let resized = resize(&harness.admin, members, TWENTY_A_SECOND * 2, pending()).await;
        resized.map(|(samples, _)| samples)
    };
    let calm = measure(first).await?;
    harness.settle().await?;
    // The worst outage is the one that is not noticed at once: every request waits for its deadline.
    harness.operator.garden.hang();
    let outage = measure(second).await;
    harness.operator.garden.up()?;
    // The next scenario must not measure the recovery, so it gets a new process.
    harness.operator.stop().await?;
    Ok(vec![
        calm.p99("Spec change to Pending", 1000),
        outage?.p99("Spec change to Pending in an outage", 1000),
    ])
}

/// Raises the maximum of a pool in each member, until `over`. Also says when a watch delivered that.
pub(super) async fn resize(
    admin: &Client,
    members: Range<usize>,
    spacing: Duration,
    over: impl Future<Output = ()>,
) -> anyhow::Result<(Samples, FirstSeen)> {
    fn is_changed(runtime: &Value) -> bool {
        runtime.number("metadata.generation") > 1
    }
    let pending = |runtime: &Value| runtime.at("status.state") == "Pending" && is_changed(runtime);
    let [delivered, shown] = FirstSeen::watch_each(admin, RUNTIMES, [is_changed, pending]).await?;
    let patch =
        json!([{"op": "replace", "path": "/spec/shoot/provider/workers/0/maximum", "value": 21}]);
    let change = async |member: Member| admin.patch(&member.runtime_path(), &patch).await;
    Ok((sample(members, spacing, over, &shown, change).await?, delivered))
}

pub(super) async fn shoot_change(harness: &mut Harness) -> Rows {
    harness.serving().await?;
    let (first, second) = (harness.untouched(SHOOT_CHANGES)?, harness.untouched(SHOOT_CHANGES)?);
    harness.settle().await?;
    let samples = begin_reconciles(&harness.admin, first).await?;
    harness.operator.stop().await?;

    let mut runtimes = HashMap::new();
    for member in second.clone().map(Member) {
        runtimes.insert(member.shoot(), harness.admin.get(&member.runtime_path()).await?);
    }
    let shoots = pin!(harness.garden.watch(SHOOTS).await?);
    let mirror = shoots.try_for_each_concurrent(None, |shoot| {
        let (runtime, client) = (runtimes.get(shoot.name()), &harness.control_plane);
        async move {
            let runtime = runtime.context("another Shoot changed")?;
            let mut status = runtime["status"].clone();
            status.set("shootLastOperation", shoot.at("status.lastOperation").clone());
            bare::write_status(client, runtime, status).await.map(drop)
        }
    });
    let bare = tokio::select! {
        samples = async {
            sleep(Duration::from_secs(1)).await;
            begin_reconciles(&harness.admin, second).await
        } => samples?,
        ended = mirror => bail!("the bare client's watch ended: {ended:?}"),
    };

    let (ours, floor) = (percentile(&samples.shown(), 99), percentile(&bare.shown(), 99));
    let measure = "Shoot change to status, to a bare round trip";
    Ok(vec![
        samples.p99("Shoot change to status", 250),
        Row::new(measure, ours.div_duration_f64(floor), "×", AtMost(3.0))
            .detail(format!("bare p99 {floor:.1?}, median {:.1?}", median(&bare.shown()))),
    ])
}

/// Reports a routine reconcile on each member's Shoot, as a gardenlet does.
async fn begin_reconciles(admin: &Client, members: Range<usize>) -> anyhow::Result<Samples> {
    let mirrored = |runtime: &Value| runtime.at("status.shootLastOperation.description") == TASK;
    let shown = FirstSeen::watch(admin, RUNTIMES, mirrored).await?;
    let patch = json!({"status": {"lastOperation": {
        "type": "Reconcile", "state": "Processing", "progress": 40,
        "description": TASK, "lastUpdateTime": format!("{:.0}", Timestamp::now()),
    }}});
    let change =
        async |member: Member| admin.patch(&(member.shoot_path() + "/status"), &patch).await;
    sample(members, TWENTY_A_SECOND, pending(), &shown, change).await
}
