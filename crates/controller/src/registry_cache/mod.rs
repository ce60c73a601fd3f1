//! A look at a cluster's registry caches. `trellis_lifecycle::registry_cache` has its pure parts.
//!
//! ```text
//! configs ─► the Runtime's list ─► copies of credentials ─► clean-up ─► each config's status
//! ```
//!
//! A look that changes the Runtime's list ends there. The update that follows begins with another.

mod configs;
mod copies;
mod error;

use std::collections::BTreeMap;

use serde_json::Value;
use trellis_api::Runtime;
use trellis_api::gardener::Shoot;
use trellis_diagnose::Refusal;
use trellis_lifecycle::registry_cache::{Collected, ConfigState, Running, collect};
use trellis_lifecycle::{CacheSync, Outcome, Synced, UpdatePhase};

use self::copies::Project;
pub(crate) use self::copies::delete_all;
use self::error::{Error, tolerate};
use crate::clients::ControlPlaneClient;
use crate::context::Context;
use crate::probe;
use crate::request::{Failure, Kind, Verb, decode};
use crate::setup::{Cluster, retried};
use crate::snapshot::Snapshot;

pub(crate) async fn run(
    sync: &CacheSync,
    snapshot: &Snapshot,
    cx: &Context,
) -> Result<Outcome, Failure> {
    let stale = Ok(Outcome::Refused(Refusal::Stale));
    let Some(shoot) = snapshot.readable_shoot() else { return stale };
    let result = match probe::with_stored(shoot, false, snapshot, cx).await {
        Err(refusal) => return Ok(Outcome::Refused(refusal)),
        Ok((_, Some(api))) => look(sync, Cluster { api: &*api, snapshot, cx }).await,
        // `Reachable` says so, and that is all there is to say about a cluster without caches.
        Ok(_) if !sync.in_use => Ok(Synced::default()),
        Ok((probed, None)) => Err(probed.unreachable.map_or(Error::Stale, Error::Fault)),
    };
    match result {
        Ok(synced) => Ok(Outcome::Synced(synced)),
        Err(Error::Gardener(failure)) => Err(failure),
        Err(Error::Stale) => stale,
        Err(Error::Fault(fault)) => {
            let fault = Some(Box::new(retried(*fault)));
            Ok(Outcome::Synced(Synced { fault, in_use: sync.in_use, ..Synced::default() }))
        }
    }
}

async fn look(sync: &CacheSync, cluster: Cluster<'_>) -> Result<Synced, Error> {
    let Cluster { snapshot, cx, .. } = cluster;
    let configs = configs::read(cluster).await?;
    if configs.is_empty() && !sync.in_use {
        return Ok(Synced::default());
    }
    let (shoot, running) = read_shoot(snapshot, cx).await?;
    let collected = collect(&snapshot.runtime, &configs, &running.0);
    if write_list(&collected, snapshot, cx).await? {
        return Ok(Synced { in_use: true, ..Synced::default() });
    }

    let Collected { caches, rejected } = &collected;
    let project = Project { snapshot, cx };
    let copies = tolerate(project.list().await.map_err(copies::interpret))?;
    let (mut secrets, mut not_copied) = (BTreeMap::new(), BTreeMap::new());
    for cache in caches {
        let source = cache.config.secret_reference_name.as_deref().filter(|it| !it.is_empty());
        let copied = match (source, &copies) {
            (None, _) => continue,
            (Some(_), Err(fault)) => Err(fault.clone()),
            (Some(name), Ok(copies)) => {
                tolerate(project.copy(cache, name, copies, &shoot, cluster).await)?
            }
        };
        match copied {
            Ok(copy) => _ = secrets.insert(cache.uid.clone(), copy),
            Err(fault) => _ = not_copied.insert(&*cache.uid, *fault),
        }
    }
    let shoot_differs = running.differ_from(caches, &secrets);

    let may_clean_up = match sync.update {
        UpdatePhase::UnderWay => false,
        UpdatePhase::Refused(_) => true,
        UpdatePhase::RolledOut => !shoot_differs,
    };
    let is_clean = match copies {
        Ok(copies) if may_clean_up => tolerate(project.clean_up(&copies, &secrets, &shoot).await)?,
        copies => copies.map(|_| false),
    };

    let states = configs.iter().map(|config| {
        let uid = config["metadata"]["uid"].as_str().unwrap_or_default();
        let is_running = caches.iter().any(|it| it.uid == uid && running.has(it, &secrets));
        let state = (rejected.get(uid).map(ConfigState::NotRendered))
            .or(not_copied.get(uid).map(ConfigState::NotCopied))
            .unwrap_or_else(|| ConfigState::of(config, is_running, &sync.update));
        (config, state)
    });
    let is_reported = configs::report(states.collect(), cluster).await;

    let of_configs = not_copied.values().chain(rejected.values()).next().cloned();
    Ok(Synced {
        secrets,
        shoot_differs,
        lacks_credentials: !not_copied.is_empty(),
        in_use: !caches.is_empty() || is_clean != Ok(true),
        unfinished: (may_clean_up && is_clean == Ok(false)) || is_reported == Ok(false),
        fault: of_configs.map(Box::new).or(is_clean.err()).or(is_reported.err()),
    })
}

async fn read_shoot(snapshot: &Snapshot, cx: &Context) -> Result<(Shoot, Running), Error> {
    let name = snapshot.shoot_name();
    let get = cx.gardener.find(Kind::Shoot.get(name).made_for(&snapshot.key));
    let live = cx.stores.shoots.write_through(name, get).await.map_err(Error::Gardener)?;
    let live = live.ok_or(Error::Stale)?;
    let shoot: Shoot = decode(&live).map_err(Error::Gardener)?;
    let decided_on = snapshot.readable_shoot().map(|cached| &cached.metadata.uid);
    if shoot.is_deleting() || decided_on != Some(&shoot.metadata.uid) {
        return Err(Error::Stale);
    }
    let live: Value = decode(&live).map_err(Error::Gardener)?;
    Ok((shoot, Running(trellis_shoot::running_caches(&live))))
}

/// Returns whether the Runtime has a new generation. This is the only write of a Runtime's spec.
async fn write_list(
    collected: &Collected,
    Snapshot { key, runtime, .. }: &Snapshot,
    cx: &Context,
) -> Result<bool, Error> {
    let Some(patch) = collected.patch(runtime) else { return Ok(false) };
    let write = cx.control_plane.find(Kind::Runtime.request(key, Verb::MergePatch(patch)));
    let written = cx.stores.runtimes.write_through(key, write).await;
    let written = written.map_err(|failure| ControlPlaneClient::diagnose(&failure))?;
    let written: Runtime = written.and_then(|body| decode(&body).ok()).ok_or(Error::Stale)?;
    Ok(written.metadata.generation != runtime.metadata.generation)
}
