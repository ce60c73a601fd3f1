//! A fleet in which nothing changes.

use std::time::{Duration, Instant};

use anyhow::ensure;
use tokio::time::sleep;
use trellis_e2e::Requests;

use super::requests::describe;
use super::sizes::{LARGE, MEDIUM};
use crate::fleet::Member;
use crate::harness::Harness;
use crate::report::Target::{AtMost, Under};
use crate::report::{Row, Rows, median, percentile};
use crate::usage;

pub(super) const WINDOW: Duration = Duration::from_secs(30);
const SCRAPES: usize = 10;
/// Trellis begins to probe three minutes after it starts. Another operator may never do so.
const PROBES_BEGIN_WITHIN: Duration = Duration::from_secs(200);

pub(super) async fn rest(harness: &mut Harness) -> Rows {
    let operator = harness.serving().await?;
    let cluster = harness.sandbox.gardener().cluster(&Member::TEMPLATE.shoot()).await?;
    let probes = || cluster.front().count(Requests::any().path_contains("/readyz"));
    // In a large fleet, probes are most of what an operator at rest does.
    cluster.front().forget_requests();
    let waiting = Instant::now();
    while harness.size >= LARGE && probes() == 0 && waiting.elapsed() < PROBES_BEGIN_WITHIN {
        sleep(Duration::from_secs(1)).await;
    }

    cluster.front().forget_requests();
    harness.operator.forget_requests();
    let (started, before) = (Instant::now(), usage::cpu(&[operator])?);
    sleep(WINDOW).await;
    let share = (usage::cpu(&[operator])? - before).div_duration_f64(started.elapsed());
    let round = started.elapsed().as_secs_f64() / 60.0 * harness.size as f64 / probes() as f64;
    let mut requests = harness.operator.requests().concat();
    // Each probe reads its kubeconfig first, and the last may still be on its way.
    sleep(Duration::from_secs(1)).await;
    let mut excused = probes();
    let during = format!("in {WINDOW:?}, with {excused} probes");
    requests.retain(|request| {
        let for_a_probe = request.verb == "get" && request.resource == "secrets" && excused > 0;
        excused -= usize::from(for_a_probe);
        !for_a_probe
    });
    let rows = [
        Row::count("At rest: other requests", requests.len(), 0)
            .detail(format!("{during} {}", describe(&requests)).trim_end()),
        Row::new("At rest: share of a core", share * 100.0, "%", Under(2.0)).detail(during),
        Row::new("At rest: resident", usage::resident(operator)?, " MiB", AtMost(128.0)),
    ];
    let probing = [
        Row::new("Probes: a round of the fleet", round, " min", AtMost(30.0)),
        Row::new("Probes: share of a core", share * 100.0, "%", AtMost(3.0)),
    ];
    let rows = rows.into_iter().chain(probing.into_iter().filter(|_| harness.size >= LARGE));
    Ok(rows.map(|row| row.set_for(LARGE, harness.size)).collect())
}

pub(super) async fn relist(harness: &mut Harness) -> Rows {
    let operator = harness.serving().await?;
    let (started, before) = (Instant::now(), usage::resident(operator)?);
    harness.operator.forget_requests();
    harness.operator.control_plane.expire_watches(Requests::any());
    harness.operator.garden.expire_watches(Requests::any());
    let took = harness.operator.caught_up().await? - started;
    let (peak, after) = (usage::peak_resident(operator)?, usage::resident(operator)?);
    let row = Row::new("Relist: peak resident", peak, " MiB", AtMost(200.0))
        .detail(format!("{before:.0} MiB before, {after:.0} MiB after; it took {took:.1?}"));
    Ok(vec![row.set_for(LARGE, harness.size)])
}

pub(super) async fn scrape(harness: &mut Harness) -> Rows {
    harness.serving().await?;
    let (metrics, last) = (harness.operator.metrics()?, Member(harness.size - 1).runtime());
    let (mut times, mut bytes) = (Vec::new(), 0);
    for _ in 0..SCRAPES {
        let started = Instant::now();
        let text = metrics.text("/metrics", "text/plain").await?;
        times.push(started.elapsed());
        ensure!(text.contains(&last), "the scrape does not cover the fleet");
        bytes = text.len();
    }
    let (typical, megabytes) = (median(&times), bytes as f64 / 1e6);
    let row = Row::time("Scrape, slowest", percentile(&times, 100), 200)
        .detail(format!("median {typical:.0?} of {SCRAPES}; {megabytes:.1} MB"));
    Ok(vec![row.set_for(MEDIUM, harness.size)])
}
