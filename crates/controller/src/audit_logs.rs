//! Requests about AuditLogs, and the release of reservations whose Runtime is gone.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use serde_json::Value;
use tracing::{info, warn};
use trellis_api::{GardenerCluster, Runtime, keys};
use trellis_diagnose::Refusal;
use trellis_lifecycle::{AuditLog, AuditLogChange, AuditLogs, Claim, Outcome};

use crate::context::Context;
use crate::request::{Failure, Kind, Verb, decode};
use crate::store::{Entry, Index, Stores};

impl Entry for AuditLog {
    fn decode(json: &str) -> Self {
        Self::of(&serde_json::from_str(json).unwrap_or_default())
    }

    fn indexed_as(&self) -> Vec<(Index, &str)> {
        let regions = self.regions.iter().filter(|_| self.is_free());
        let free = regions.map(|region| (Index::FreeIn, region.as_str()));
        free.chain(self.holder().map(|id| (Index::RuntimeId, id))).collect()
    }
}

pub(crate) fn of(
    runtime: &Runtime,
    claim: &Claim,
    cluster: Option<&GardenerCluster>,
    stores: &Stores,
) -> AuditLogs {
    let find = |index, value: &str| -> Vec<Arc<AuditLog>> {
        stores.audit_logs.find(index, value).into_iter().map(|(_, log)| log).collect()
    };
    let free = match runtime.spec.audit_log_access_enabled {
        Some(true) => find(Index::FreeIn, runtime.region()),
        _ => Vec::new(),
    };
    AuditLogs::of(claim, cluster, find(Index::RuntimeId, &claim.runtime_id), free)
}

/// Brings the cache up to date on those that were reserved for a runtime id.
pub(crate) async fn read(runtime_id: &str, cx: &Context) -> Result<(), Failure> {
    let labels = Some(format!("{}={runtime_id}", keys::audit_log::RESERVED_FOR));
    let list = Kind::AuditLog.request("", Verb::List { labels, limit: None, continue_token: None });
    let list: Value = decode(&cx.control_plane.send(list).await?)?;
    for live in list["items"].as_array().into_iter().flatten().map(AuditLog::of) {
        let cached = cx.stores.audit_logs.get(&live.name).present();
        if cached.is_none_or(|cached| cached.resource_version != live.resource_version) {
            get(&live.name, cx).await?;
        }
    }
    Ok(())
}

async fn get(name: &str, cx: &Context) -> Result<Option<Value>, Failure> {
    let get = cx.control_plane.find(Kind::AuditLog.get(name));
    cx.stores.audit_logs.write_through(name, get).await?.as_deref().map(decode).transpose()
}

/// Changes that very version. It replaces the object, as KIM's role has no right to patch.
pub(crate) async fn edit(
    name: &str,
    resource_version: &str,
    change: &AuditLogChange,
    cx: &Context,
) -> Result<Outcome, Failure> {
    let live = get(name, cx).await?;
    let Some(mut object) = live.filter(|it| it["metadata"]["resourceVersion"] == resource_version)
    else {
        return Ok(Outcome::Refused(Refusal::Stale));
    };
    change.apply(&mut object);
    let update = cx.control_plane.find(Kind::AuditLog.update(name, &object));
    cx.stores.audit_logs.write_through(name, update).await?;
    Ok(Outcome::Done)
}

/// KIM releases no reservation, and neither does a Runtime whose finalizer was removed by hand.
/// Every shard may do this, as each sees all Runtimes.
pub(crate) async fn release_abandoned(cx: &Context) -> Infallible {
    loop {
        tokio::time::sleep(cx.options.policy.recheck_interval.unsigned_abs()).await;
        for log in abandoned(cx) {
            match edit(&log.name, &log.resource_version, &AuditLogChange::Release, cx).await {
                Ok(Outcome::Done) => info!(name = log.name, "released an abandoned AuditLog"),
                Ok(_) => {}
                Err(failure) => {
                    warn!(name = log.name, error = failure.for_log(), "cannot release an AuditLog");
                }
            }
        }
    }
}

fn abandoned(cx: &Context) -> Vec<Arc<AuditLog>> {
    let (stores, now) = (&cx.stores, cx.clock.now());
    // A newer reservation's Runtime may not have reached this cache yet.
    let is_old = |log: &AuditLog| {
        log.reserved_at.is_none_or(|at| now.duration_since(at) > cx.options.policy.recheck_interval)
    };
    let has_runtime = |log: &AuditLog| {
        let runtimes = stores.runtimes.find(Index::RuntimeId, log.holder().unwrap_or_default());
        runtimes.iter().any(|(_, runtime)| log.may_be_for(&runtime.claim))
    };
    let mut logs: Vec<_> = stores.audit_logs.all().into_iter().map(|(_, log)| log).collect();
    logs.retain(|log| log.is_only_reserved() && is_old(log) && !has_runtime(log));
    let shoots = (!logs.is_empty()).then(|| stores.shoots_of_no_other_shard());
    let Some(shoots) = shoots.flatten() else { return Vec::new() };
    for (name, entry) in shoots {
        let shoot = entry.unpack().ok();
        logs.retain(|log| !log.may_serve(&name, shoot.as_ref()));
    }
    logs
}

/// How many are free in each region that any of them names.
pub(crate) fn free_by_region(stores: &Stores) -> BTreeMap<String, usize> {
    let mut free = BTreeMap::new();
    for (_, log) in stores.audit_logs.all() {
        for region in &log.regions {
            *free.entry(region.clone()).or_default() += usize::from(log.is_free());
        }
    }
    free
}
