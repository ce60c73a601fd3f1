//! Starting on a fleet that exists.

use std::time::{Duration, Instant};

use anyhow::ensure;

use super::requests::{describe, is_write};
use super::sizes::{LARGE, SMALL};
use crate::client::{JSON, METADATA};
use crate::harness::Harness;
use crate::paths::{CLUSTERS, RUNTIMES, SECRETS, SHOOTS};
use crate::report::Target::AtMost;
use crate::report::{Row, Rows, median};
use crate::usage;

/// The longer one round takes, the less it varies.
fn rounds(size: usize) -> usize {
    if size <= SMALL { 3 } else { 1 }
}

pub(super) async fn restart(harness: &mut Harness) -> Rows {
    harness.grow_to(harness.size).await?;
    let (mut lists, mut starts, mut requests) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..rounds(harness.size) {
        harness.operator.stop().await?;
        lists.push(bare_list(harness).await?);
        harness.settle().await?;
        starts.push(harness.operator.start().await?);
        harness.settle().await?;
        requests.extend(harness.operator.requests().into_iter().flatten());
    }
    let (list, start) = (median(&lists), median(&starts));
    let cpu = usage::cpu(&[harness.operator.id()?])?;
    let writes: Vec<_> = requests.iter().filter(|request| is_write(request)).collect();
    let reads = requests.iter().filter(|request| request.verb == "get");
    let reads: Vec<_> = reads.filter(|request| request.name != "cluster-identity").collect();
    let rows = [
        Row::new("Restart, to a bare list", start.div_duration_f64(list), "×", AtMost(1.5))
            .detail(format!("{start:.2?} with {cpu:.2?} of CPU, to {list:.2?}")),
        Row::count("Restart: writes", writes.len(), 0).detail(describe(writes)),
        Row::count("Restart: reads of single objects", reads.len(), 0).detail(describe(reads)),
    ];
    Ok(rows.map(|row| row.set_for(LARGE, harness.size)).into())
}

async fn bare_list(harness: &Harness) -> anyhow::Result<Duration> {
    let started = Instant::now();
    let counts = tokio::try_join!(
        harness.control_plane.read_through(RUNTIMES, JSON),
        harness.control_plane.read_through(CLUSTERS, JSON),
        harness.control_plane.read_through(SECRETS, METADATA),
        harness.garden.read_through(SHOOTS, JSON),
    )?;
    ensure!(<[_; 4]>::from(counts) == [harness.size; 4], "the lists hold {counts:?} objects");
    Ok(started.elapsed())
}

/// What an operator with one Runtime needs is taken off first. Spread over a larger fleet, it would
/// hide any growth.
pub(super) async fn growth(harness: &mut Harness) -> Rows {
    ensure!(harness.size > SMALL, "this needs more than {SMALL} Runtimes");
    let fixed = cost(harness, 1).await?;
    let (small, large) = (cost(harness, SMALL).await?, cost(harness, harness.size).await?);
    let measures = [("time to serve", "ms"), ("memory", "KiB")].into_iter().enumerate();
    let rows = measures.map(|(index, (measure, unit))| {
        let [before, after] = [(small, SMALL), (large, harness.size)]
            .map(|(cost, size)| (cost[index] - fixed[index]) / (size - 1) as f64);
        let growth = (after / before - 1.0) * 100.0;
        Row::new(&format!("Growth per Runtime: {measure}"), growth, "%", AtMost(20.0))
            .detail(format!("{before:.2} {unit} at {SMALL}, {after:.2} {unit} at {}", harness.size))
            .set_for(LARGE, harness.size)
    });
    Ok(rows.collect())
}

/// The milliseconds until it serves, and the KiB that are then resident.
async fn cost(harness: &mut Harness, size: usize) -> anyhow::Result<[f64; 2]> {
    let mut starts = Vec::new();
    for _ in 0..rounds(size) {
        harness.grow_to(size).await?;
        starts.push(harness.operator.start().await?);
    }
    Ok([median(&starts).as_secs_f64() * 1e3, usage::resident(harness.operator.id()?)? * 1024.0])
}
