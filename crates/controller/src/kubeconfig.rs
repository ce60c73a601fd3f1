//! The reconcile of a GardenerCluster: its Secret holds a fresh kubeconfig, and is deleted with it.

use std::sync::Arc;

use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use serde_json::Value;
use trellis_api::gardener::Shoot;
use trellis_api::{Binding, Diagnosis, GardenerCluster, keys};
use trellis_diagnose::Refusal;
use trellis_lifecycle::kubeconfig::{self, Action, Granted, Observation, StoredKubeconfig};
use trellis_lifecycle::{EventRecord, Seen};

use crate::clients::{ControlPlaneClient, GardenerClient, Urgency};
use crate::context::Context;
use crate::queue::Priority;
use crate::request::{Failure, Kind, decode};
use crate::store::{Index, Key};

/// Why a renewal stored nothing. Only `Failed` is reported; the others are just tried again.
enum NotRenewed {
    Failed(kubeconfig::Failure, Box<Diagnosis>),
    /// Gardener cannot issue a kubeconfig for this Shoot yet.
    TooEarly,
    /// The Secret is not as the cache showed it.
    Conflict,
    TimedOut,
}

pub(crate) async fn reconcile(key: &Key, cx: &Context) -> Result<(), Failure> {
    let stores = &cx.stores;
    let Some(entry) = stores.clusters.get(key).present() else {
        cx.state.kubeconfigs.lock().remove(key);
        return delete_secrets(key, cx).await;
    };
    if !stores.serves_cluster(key, &entry) {
        return Ok(());
    }

    let state = cx.state.kubeconfigs.lock().get(key).cloned().unwrap_or_default();
    let (cluster, secret) = (entry.cluster.unpack(), stores.secrets.get(&entry.secret).present());
    let (shoot, runtime_bound_here) = look_up(key, &entry.shoot, cx);
    let outage = cx.gardener.breaker.outage();
    let observed = Observation {
        now: cx.clock.now(),
        policy: &cx.options.policy,
        cluster: &cluster,
        secret: secret.as_deref(),
        shoot: shoot.as_ref(),
        outage: outage.as_deref(),
        runtime_bound_here,
        state: &state.rotation,
    };
    let decision = kubeconfig::decide(&observed);
    if decision.error.as_ref() != state.error.as_deref() {
        cx.state.kubeconfigs.lock().entry(key.clone()).or_default().error =
            decision.error.map(Arc::new);
        for (runtime, _) in stores.runtimes.find(Index::RuntimeId, key) {
            cx.queues.status.add(&runtime, Priority::Normal);
        }
    }
    if let Some(time) = decision.requeue_at {
        cx.queues.kubeconfig.add_after(key, cx.until(time));
    }

    match (decision.action, observed.shoot) {
        (Some(Action::Renew { stale }), Seen::Present(shoot)) => {
            if let Some(stale) = stale {
                record_event(&cluster, EventRecord::new(true, stale.cause, &stale.message()), cx);
            }
            let renewal = renew(&cluster, shoot, secret.is_some(), cx);
            let renewed = tokio::time::timeout(cx.options.renewal_timeout, renewal).await;
            let now = cx.clock.now();
            cx.state.update_rotation(key, |state| {
                match renewed.unwrap_or(Err(NotRenewed::TimedOut)) {
                    Ok(()) => state.renewed(&observed, now),
                    Err(NotRenewed::Failed(step, why)) => {
                        state.failed(&observed, Some((step, *why)), now)
                    }
                    Err(_) => state.failed(&observed, None, now),
                }
            });
        }
        (Some(Action::ClearForce), _) => {
            stores.clusters.write_through(key, clear_force(key, cx)).await?;
            cx.state.update_rotation(key, |state| state.force_cleared());
        }
        (Some(Action::WriteStatus(status)), _) => {
            let write = cx.control_plane.write_status(Kind::GardenerCluster, &cluster, &status);
            return stores.clusters.write_through(key, write).await.map(drop);
        }
        (Some(Action::Renew { .. }) | None, _) => return Ok(()),
    }
    cx.queues.kubeconfig.add(key, Priority::Normal);
    Ok(())
}

/// The Shoot, and whether the Runtimes with this id, if any, mean the project that is served.
fn look_up(id: &str, shoot: &str, cx: &Context) -> (Seen<Shoot>, Option<bool>) {
    let Some(landscape) = cx.stores.landscape.read().clone() else { return (Seen::Unknown, None) };
    let shoot = match cx.stores.shoots.get(shoot) {
        Seen::Present(entry) => entry.unpack().map_or(Seen::Unknown, Seen::Present),
        Seen::Absent => Seen::Absent,
        Seen::Unknown => Seen::Unknown,
    };
    let settings = cx.settings.borrow().clone();
    let runtimes = cx.stores.runtimes.find(Index::RuntimeId, id);
    let here = runtimes.iter().map(|(_, entry)| {
        let binding = Binding::of(&entry.runtime.unpack());
        !matches!(binding, Ok(Some(binding)) if !landscape.contains(&binding, &settings.project))
    });
    (shoot, here.min())
}

/// The new kubeconfig replaces the old one in a single write, so that readers never find none.
async fn renew(
    cluster: &GardenerCluster,
    shoot: &Shoot,
    exists: bool,
    cx: &Context,
) -> Result<(), NotRenewed> {
    use kubeconfig::Failure::{Check, Create, Update};
    let name = &cluster.spec.kubeconfig.secret.name;
    let failed = |step| {
        move |failure: Failure| match failure.is_conflict() {
            true => NotRenewed::Conflict,
            false => NotRenewed::Failed(step, Box::new(ControlPlaneClient::diagnose(&failure))),
        }
    };
    let granted = fetch(shoot, cx).await?;
    let live = match exists {
        true => cx.control_plane.find(Kind::Secret.get(name)).await.map_err(failed(Check))?,
        false => None,
    };
    let live: Option<Secret> = live.as_deref().map(decode).transpose().map_err(failed(Check))?;
    let (step, request) = match live {
        Some(live) if !StoredKubeconfig::of(&live.metadata).belongs_to(&cluster.name_any()) => {
            return Err(NotRenewed::Conflict);
        }
        Some(_) => (Update, Kind::Secret.update(name, &granted.into_secret(cluster, shoot, live))),
        None => (Create, Kind::Secret.create(&granted.into_secret(cluster, shoot, None))),
    };
    let write = async { cx.control_plane.send(request).await.map(Some) };
    cx.stores.secrets.write_through(name, write).await.map(drop).map_err(failed(step))
}

async fn fetch(shoot: &Shoot, cx: &Context) -> Result<Granted, NotRenewed> {
    let failed = |why| NotRenewed::Failed(kubeconfig::Failure::Fetch, Box::new(why));
    let (name, lifetime) = (&shoot.metadata.name, cx.options.policy.kubeconfig_lifetime);
    let issued = cx.clock.now();
    let granted = cx.gardener.admin_kubeconfig(name, lifetime, Urgency::Rotation).await;
    let granted = granted.map_err(|failure| {
        match GardenerClient::interpret(&failure, &cx.settings.borrow().catalogue, name) {
            Refusal::Passing(why) => failed(why),
            Refusal::Definite(why) => why.into_iter().next().map_or(NotRenewed::TooEarly, failed),
            _ => NotRenewed::TooEarly,
        }
    })?;
    // Whatever Gardener sent, it must not replace a kubeconfig that works unless it is one.
    let endpoint = cx.clusters.endpoint(&granted.kubeconfig.0).map_err(failed)?;
    let (kubeconfig, expires) = (granted.kubeconfig.0, granted.expiration_timestamp);
    Ok(Granted { kubeconfig, endpoint, issued, expires })
}

/// By update, because KIM's role, which an operator may still run under, grants no patch.
async fn clear_force(name: &str, cx: &Context) -> Result<Option<String>, Failure> {
    let Some(live) = cx.control_plane.find(Kind::GardenerCluster.get(name)).await? else {
        return Ok(None);
    };
    let mut cluster: Value = decode(&live)?;
    let annotations = cluster.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut);
    match annotations.and_then(|it| it.remove(keys::kubeconfig::FORCE_ROTATION)) {
        Some(_) => cx.control_plane.find(Kind::GardenerCluster.update(name, &cluster)).await,
        None => Ok(Some(live)),
    }
}

/// Deletes the Secrets of a GardenerCluster, once the server itself says that it is gone.
async fn delete_secrets(cluster: &str, cx: &Context) -> Result<(), Failure> {
    let (client, secrets) = (&cx.control_plane, cx.stores.secrets.find(Index::Cluster, cluster));
    if secrets.is_empty() || client.find(Kind::GardenerCluster.get(cluster)).await?.is_some() {
        return Ok(());
    }
    for (name, secret) in secrets {
        client
            .find(Kind::Secret.delete(&name, &secret.uid, Some(&secret.resource_version)))
            .await?;
    }
    Ok(())
}

/// On the cluster's Runtime, where people look, or else on the GardenerCluster.
fn record_event(cluster: &GardenerCluster, event: EventRecord, cx: &Context) {
    match cx.stores.runtimes.find(Index::RuntimeId, &cluster.name_any()).pop() {
        Some((_, entry)) => cx.events.record(&entry.runtime.unpack(), event),
        None => cx.events.record(cluster, event),
    }
}
