//! An operator that only reads Cluster API's objects, in which nothing changes.

use std::time::Instant;

use anyhow::ensure;
use tokio::time::sleep;
use trellis_e2e::{CLUSTER_API_FAILURES, Metrics, Requests};
use trellis_sandbox::install_cluster_api;

use super::requests::describe;
use super::rest::WINDOW;
use super::sizes::SMALL;
use crate::etcd::Etcd;
use crate::harness::Harness;
use crate::paths::INCIDENTS;
use crate::report::Target::AtMost;
use crate::report::{Row, Rows};
use crate::trees::{MACHINES, Template};
use crate::usage;
use crate::wait::until;

pub(super) async fn rest(harness: &mut Harness) -> Rows {
    harness.operator.stop().await?;
    let (server, size) = (harness.sandbox.server(), harness.clusters);
    // It brings the kinds, the role, and some failing Clusters.
    install_cluster_api(server.api(), harness.sandbox.namespace()).await?;
    let template = Template::recorded()?;
    template.copy(size, &Etcd::behind(server)?, &harness.admin).await?;
    harness.settle().await?;

    let link = harness.sandbox.link("reader").await?;
    let mut operator = harness.operator.for_cluster_api(link, &harness.file("reader.log"))?;
    let took = operator.start().await?;
    let (id, first) = (operator.id()?, usage::peak_resident(operator.id()?)?);
    operator.forget_requests();
    operator.control_plane.expire_watches(Requests::any());
    operator.caught_up().await?;
    let scrape = Metrics { text: operator.metrics()?.text("/metrics", "text/plain").await? };
    let ready = scrape.value("trellis_clusters", &[("state", "Ready")]).unwrap_or_default();
    ensure!(ready as usize > size, "only {ready} Clusters are ready");

    // The failing Clusters' incidents are written once their causes have lasted.
    until("the incidents", async || {
        Ok(server.api().list(INCIDENTS).await?.len() >= CLUSTER_API_FAILURES.len())
    })
    .await?;
    harness.settle().await?;
    operator.forget_requests();
    let (started, before) = (Instant::now(), usage::cpu(&[id])?);
    sleep(WINDOW).await;
    let share = (usage::cpu(&[id])? - before).div_duration_f64(started.elapsed()) * 100.0;
    let requests = operator.requests().concat();
    let (resident, peak) = (usage::resident(id)?, usage::peak_resident(id)?);
    operator.stop().await?;

    let rows = [
        Row::new("Cluster API: peak resident", peak, " MiB", AtMost(128.0)).detail(format!(
            "{size} Clusters of {MACHINES} Machines and {} KB; {first:.0} MiB when it served, after \
             {took:.1?}; {resident:.0} MiB at rest",
            template.bytes() / 1000
        )),
        Row::count("Cluster API at rest: other requests", requests.len(), 0).detail(
            format!("in {WINDOW:?}, with {share:.1}% of a core {}", describe(&requests)).trim_end(),
        ),
    ];
    Ok(rows.map(|row| row.set_for(SMALL, size)).into())
}
