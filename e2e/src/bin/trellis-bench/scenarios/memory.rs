//! Memory with a full history, and in one of several shards.

use anyhow::ensure;
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use trellis_e2e::{GROUP, Json, Metrics};

use super::sizes::LARGE;
use crate::etcd::{Etcd, key_of};
use crate::fleet::{Member, SHARDS};
use crate::harness::Harness;
use crate::report::Target::AtMost;
use crate::report::{Row, Rows};
use crate::usage;
use crate::wait::until;

const INCIDENTS_PER_RUNTIME: usize = 2;

pub(super) async fn shard(harness: &mut Harness) -> Rows {
    harness.grow_to(harness.size).await?;
    let (whole, _) = resident(harness, &[]).await?;
    let selector = format!("--shard-selector=shard={}", Member::TEMPLATE.shard());
    let (part, served) = resident(harness, &["--shard-name=first", &selector]).await?;
    let files = usage::resident_files(harness.operator.id()?)?;
    harness.operator.stop().await?;
    ensure!(served == harness.size.div_ceil(SHARDS), "the shard serves {served} Runtimes");
    let row = Row::new("One of four shards: resident", part / whole * 100.0, "%", AtMost(45.0))
        .detail(format!("{part:.0} MiB, of which {files:.0} are its binary, to {whole:.0} MiB"));
    Ok(vec![row.set_for(LARGE, harness.size)])
}

pub(super) async fn incidents(harness: &mut Harness) -> Rows {
    harness.grow_to(harness.size).await?;
    harness.operator.stop().await?;
    let (etcd, members) = (Etcd::behind(harness.sandbox.server())?, harness.size.min(LARGE));
    let template: Value = serde_json::from_str(&harness.template.runtime)?;
    let store = |member: Member| {
        let uid = member.uid(template.text("metadata.uid"));
        let incidents = (1..=INCIDENTS_PER_RUNTIME).map(move |n| incident(member, &uid, n));
        etcd.put(incidents.map(|incident| (key_of(&incident), incident.to_string())))
    };
    stream::iter(0..members).map(Member).map(store).buffer_unordered(4).try_collect::<()>().await?;
    harness.settle().await?;

    let (resident, _) = resident(harness, &[]).await?;
    let row = Row::new("With a full history: resident", resident, " MiB", AtMost(110.0))
        .detail(format!("{} incidents", members * INCIDENTS_PER_RUNTIME));
    Ok(vec![row.set_for(LARGE, harness.size)])
}

/// Of a new process that has read the history and been scraped, with the Runtimes that it serves.
async fn resident(harness: &mut Harness, flags: &[&str]) -> anyhow::Result<(f64, usize)> {
    harness.operator.start_with(flags).await?;
    let client = harness.operator.metrics()?;
    let scrape =
        async || anyhow::Ok(Metrics { text: client.text("/metrics", "text/plain").await? });
    until("the history to be read", async || {
        let available =
            scrape().await?.value("trellis_feature_available", &[("feature", "history")]);
        Ok(available == Some(1.0))
    })
    .await?;
    let scraped = scrape().await?.text;
    let served = scraped.lines().filter(|line| line.starts_with("trellis_runtime_info{")).count();
    Ok((usage::resident(harness.operator.id()?)?, served))
}

/// One that ended `number` days ago.
fn incident(member: Member, runtime_uid: &str, number: usize) -> Value {
    let until = Timestamp::now() - SignedDuration::from_hours(24 * number as i64);
    let [since, until] =
        [until - SignedDuration::from_mins(50), until].map(|it| format!("{it:.0}"));
    json!({
        "apiVersion": format!("{GROUP}/v1alpha1"),
        "kind": "RuntimeIncident",
        "metadata": {
            "name": format!("{}-{}-{number}", member.runtime(), &runtime_uid[..8]),
            "namespace": "kcp-system",
            "uid": member.uid(&format!("{number:08}-0000-4000-8000-0")),
            "creationTimestamp": since,
            "generation": 2,
        },
        "spec": {
            "runtime": member.runtime(),
            "runtimeUid": runtime_uid,
            "shoot": member.shoot(),
            "provider": "aws",
            "region": "eu-central-1",
            "operation": "Update",
            "step": "Workers",
            "cause": "QuotaExceeded",
            "rule": "aws-vcpu-limit",
            "owner": "Account",
            "retry": "NeedsAction",
            "summary": "The account has reached its limit of vCPUs in this region.",
            "evidence": "VcpuLimitExceeded: You have requested more vCPU capacity than your \
                current vCPU limit of 32 allows for the instance bucket that the specified \
                instance type belongs to.",
            "remedy": "Ask the provider to raise the quota, or lower the pool's maximum.",
            "since": since,
            "until": until,
            "outcome": "Recovered",
        },
    })
}
