//! Creating clusters.

use std::time::{Duration, Instant};

use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;
use tokio::sync::Notify;
use trellis_e2e::Json;

use super::requests::{count_by_kind, describe, is_write};
use super::sizes::SMALL;
use super::{bare, latency};
use crate::first_seen::FirstSeen;
use crate::fleet::Member;
use crate::harness::{Harness, has_succeeded, is_ready};
use crate::paths::{INCIDENTS, RUNTIMES, SHOOTS};
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{Row, Rows, median, percentile};
use crate::usage;

/// How many creates the broker has in flight.
const SUBMITTERS: usize = 16;
const SMALL_BURST: usize = 200;
const SPEC_CHANGES: usize = 200;
const SPEC_CHANGE_SPACING: Duration = Duration::from_millis(500);

pub(super) fn requests(harness: &Harness) -> Vec<Row> {
    let [control_plane, garden] = &harness.first_requests;
    let writes = garden.iter().filter(|request| is_write(request));
    vec![
        Row::count("One provisioning: writes to Gardener", writes.clone().count(), 3)
            .detail(describe(writes)),
        Row::count("One provisioning: requests to the control plane", control_plane.len(), 20)
            .detail(describe(control_plane)),
    ]
}

pub(super) async fn finish(harness: &mut Harness) -> Rows {
    harness.serving().await?;
    let members = harness.new_members(SMALL_BURST).map(Member);
    let manifests = members.clone().map(Member::manifest).collect::<anyhow::Result<Vec<_>>>()?;
    harness.settle().await?;
    let succeeded = FirstSeen::watch(&harness.admin, SHOOTS, has_succeeded).await?;
    let ready = FirstSeen::watch(&harness.admin, RUNTIMES, is_ready).await?;

    let (started, mut times) = (Instant::now(), Vec::new());
    submit(harness, &manifests).await?;
    for member in members {
        times.push(ready.of(&member.runtime()).await? - succeeded.of(&member.shoot()).await?);
    }
    let measure = "Burst of 200: Gardener's success to Ready";
    Ok(vec![
        Row::time(&format!("{measure}, median"), median(&times), 2000)
            .detail(format!("all were ready after {:.1?}", started.elapsed())),
        Row::time(&format!("{measure}, worst"), percentile(&times, 100), 5000),
    ])
}

async fn submit(harness: &Harness, manifests: &[Value]) -> anyhow::Result<()> {
    let creates = stream::iter(manifests).map(|manifest| harness.admin.post(RUNTIMES, manifest));
    creates.buffer_unordered(SUBMITTERS).map_ok(drop).try_collect().await
}

pub(super) async fn burst(harness: &mut Harness) -> Rows {
    let operator = harness.serving().await?;
    let (count, changed) = (harness.burst, harness.untouched(SPEC_CHANGES)?);
    let members = harness.new_members(count).map(Member);
    let manifests = members.clone().map(Member::manifest).collect::<anyhow::Result<Vec<_>>>()?;
    harness.settle().await?;
    harness.operator.forget_requests();
    let ready = FirstSeen::watch(&harness.admin, RUNTIMES, is_ready).await?;
    let cpu = || anyhow::Ok([usage::cpu(&[operator])?, usage::cpu(&harness.servers())?]);

    let began_at = Timestamp::now();
    let (started, before, over) = (Instant::now(), cpu()?, Notify::new());
    let provision = async {
        submit(harness, &manifests).await?;
        for member in members {
            ready.of(&member.runtime()).await?;
        }
        over.notify_one();
        anyhow::Ok((started.elapsed(), cpu()?))
    };
    let changes = latency::resize(&harness.admin, changed, SPEC_CHANGE_SPACING, over.notified());
    let ((took, after), (pending, delivered)) = tokio::try_join!(provision, changes)?;
    let (ours, servers) = (after[0] - before[0], after[1] - before[1]);
    let peak = usage::peak_resident(operator)?;
    let breakdown = pending.breakdown(&delivered, &harness.operator.control_plane).await?;
    drop((ready, delivered));

    harness.settle().await?;
    let mut writes = harness.operator.requests().concat();
    harness.operator.stop().await?;
    // Incidents have a row of their own.
    writes.retain(|request| is_write(request) && request.resource != "runtimeincidents");
    let sent = writes.len();
    // A write that was refused is the operator's own waste.
    writes.retain(|write| write.code.is_some_and(|code| code < 300));
    let incidents = incidents_since(harness, began_at).await?;
    let others = harness.new_members(count);
    let bare = bare::provision(harness, others, count_by_kind(&writes)).await?;

    let (landed, percent) = (writes.len(), |a: Duration, b| a.div_duration_f64(b) * 100.0);
    let rows = [
        incidents,
        pending.p99("Spec change to Pending in a burst", 1000),
        Row::new(
            "Spec change to Pending in a burst, to the patch",
            pending.to_stored(),
            "×",
            AtMost(2.0),
        )
        .detail(breakdown),
        Row::new("Burst: rate, to a bare client's", percent(bare, took), "%", AtLeast(80.0))
            .detail(format!(
                "{count} in {took:.1?}, to {bare:.1?}; {landed} of {sent} writes landed"
            )),
        Row::new("Burst: CPU, to the servers'", percent(ours, servers), "%", AtMost(12.0))
            .detail(format!("{ours:.1?} to {servers:.1?}; at most {peak:.0} MiB resident")),
    ];
    Ok(rows.map(|row| row.set_for(SMALL, count)).into())
}

/// Nothing is meant to fail, and a Runtime that does may hold the whole burst up.
async fn incidents_since(harness: &Harness, time: Timestamp) -> anyhow::Result<Row> {
    let list = harness.admin.get(INCIDENTS).await?;
    let is_new = |it: &&Value| it.text("spec.since").parse().is_ok_and(|at: Timestamp| at >= time);
    let incidents = Vec::from_iter(list.items("items").iter().filter(is_new));
    let first = incidents.first().map(|incident| incident["spec"].to_string());
    Ok(Row::count("Burst: incidents", incidents.len(), 0).detail(first.unwrap_or_default()))
}
