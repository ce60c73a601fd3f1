//! The reconcile of a GardenerCluster: its Secret holds a fresh kubeconfig, and is deleted with it.

use std::sync::Arc;

use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube::core::{DynamicObject, ObjectMeta, PartialObjectMeta};
use trellis_api::gardener::Shoot;
use trellis_api::{Diagnosis, GardenerCluster, Runtime, keys};
use trellis_diagnose::Refusal;
use trellis_lifecycle::kubeconfig::{
    self, Action, Granted, Observation, Owners, StoredKubeconfig, is_protected,
};
use trellis_lifecycle::{EventRecord, Seen};

use crate::clients::{ControlPlaneClient, GardenerClient, Urgency, found};
use crate::context::Context;
use crate::queue::Priority;
use crate::request::{Failure, Kind, decode};
use crate::store::{Index, Key};

/// Why a renewal stored nothing. Only `Failed` is reported; the others are just tried again.
enum NotRenewed {
    Failed(kubeconfig::Failure, Box<Diagnosis>),
    /// Gardener cannot issue a kubeconfig for this Shoot yet.
    TooEarly,
    /// The Secret or the Shoot is not as the cache showed it.
    Conflict,
    TimedOut,
}

pub(crate) async fn reconcile(key: &Key, cx: &Context) -> Result<(), Failure> {
    let stores = &cx.stores;
    if stores.is_foreign_id(key) {
        cx.state.kubeconfigs.lock().remove(key);
        return Ok(());
    }
    // An object that this shard had dropped brings another reconcile once it is read.
    let found = stores.clusters.require(key).known().zip(runtimes_with_id(key, cx));
    let Some((entry, runtimes)) = found else { return Ok(()) };
    let Some(entry) = entry else {
        cx.state.kubeconfigs.lock().remove(key);
        return delete_secrets(key, &runtimes, cx).await;
    };
    if !stores.serves_cluster(key, &entry) {
        return Ok(());
    }

    let state = cx.state.kubeconfigs.lock().get(key).cloned().unwrap_or_default();
    let Some(secret) = stores.secrets.require(&entry.secret).known() else { return Ok(()) };
    let cluster = entry.cluster.shared();
    let (landscape, settings) = (stores.landscape.read().clone(), cx.settings.borrow().clone());
    let shoot = match stores.shoots.require(&entry.shoot) {
        _ if landscape.is_none() => Seen::Unknown,
        Seen::Present(entry) => entry.shared().map_or(Seen::Unknown, Seen::Present),
        Seen::Absent => Seen::Absent,
        Seen::Unknown => Seen::Unknown,
    };
    let shoot = shoot.as_ref().map(AsRef::as_ref);
    let (control_plane, outage) = (cx.identity.get(), cx.gardener.breaker.outage());
    // Without a Runtime, nothing else would find out which control plane this is.
    let has_owner = |shoot: &Shoot| shoot.annotation(keys::shoot::CONTROL_PLANE).is_some();
    if runtimes.is_empty()
        && matches!(control_plane, Seen::Unknown)
        && shoot.present().is_some_and(has_owner)
    {
        cx.identity.read(&cx.options.namespace, &cx.control_plane).await?;
        cx.queues.kubeconfig.add(key, Priority::Normal);
        return Ok(());
    }
    let observed = Observation {
        now: cx.clock.now(),
        policy: &cx.options.policy,
        cluster: &cluster,
        secret: secret.as_deref(),
        shoot,
        outage: outage.as_deref(),
        owners: Owners {
            runtimes: &runtimes,
            landscape: landscape.as_deref(),
            project: &settings.project,
            control_plane: control_plane.as_ref().present().map(AsRef::as_ref),
            restore_from: &cx.options.policy.restore_from,
        },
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
            let clear = |metadata: &mut ObjectMeta| {
                metadata.annotations.as_mut().map(|it| it.remove(keys::kubeconfig::FORCE_ROTATION));
            };
            let edit = edit_metadata(Kind::GardenerCluster, key, clear, cx);
            stores.clusters.write_through(key, edit).await?;
            cx.state.update_rotation(key, |state| state.force_cleared());
        }
        (Some(Action::ProtectCluster(on)), _) => {
            let edit = edit_metadata(Kind::GardenerCluster, key, protect(on), cx);
            return stores.clusters.write_through(key, edit).await.map(drop);
        }
        (Some(Action::ProtectSecret(on)), _) => return protect_secret(&entry.secret, on, cx).await,
        (Some(Action::WriteStatus(status)), _) => {
            let write = cx.control_plane.write_status(Kind::GardenerCluster, &*cluster, &status);
            return stores.clusters.write_through(key, write).await.map(drop);
        }
        (Some(Action::Renew { .. }) | None, _) => return Ok(()),
    }
    cx.queues.kubeconfig.add(key, Priority::Normal);
    Ok(())
}

fn runtimes_with_id(id: &str, cx: &Context) -> Option<Vec<Arc<Runtime>>> {
    let runtimes = &cx.stores.runtimes;
    let whole =
        |name: &Key| Some(runtimes.require(name).present()?.content.as_ref()?.runtime.shared());
    runtimes.find(Index::RuntimeId, id).iter().map(|(name, _)| whole(name)).collect()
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
    let key = &cluster.spec.kubeconfig.secret.key;
    let old = live.as_ref().and_then(|live| live.data.as_ref()?.get(key));
    if !old.is_some_and(|old| cx.clusters.same_cluster(&old.0, &granted.kubeconfig)) {
        confirm_shoot(shoot, cx).await?;
    }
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
    let granted = granted.map_err(|failure| refused(&failure, name, cx))?;
    // Whatever Gardener sent, it must not replace a kubeconfig that works unless it is one.
    let endpoint = cx.clusters.endpoint(&granted.kubeconfig.0).map_err(failed)?;
    let (kubeconfig, expires) = (granted.kubeconfig.0, granted.expiration_timestamp);
    Ok(Granted { kubeconfig, endpoint, issued, expires })
}

/// By update, because KIM's role, which an operator may still run under, grants no patch.
async fn edit_metadata(
    kind: Kind,
    name: &str,
    edit: impl FnOnce(&mut ObjectMeta),
    cx: &Context,
) -> Result<Option<String>, Failure> {
    let Some(live) = cx.control_plane.find(kind.get(name)).await? else { return Ok(None) };
    let mut object: DynamicObject = decode(&live)?;
    let before = object.metadata.clone();
    edit(&mut object.metadata);
    match object.metadata == before {
        true => Ok(Some(live)),
        false => cx.control_plane.find(kind.update(name, &object)).await,
    }
}

fn protect(on: bool) -> impl FnOnce(&mut ObjectMeta) {
    move |metadata| {
        let finalizers = metadata.finalizers.get_or_insert_default();
        finalizers.retain(|name| name != keys::PROTECTION_FINALIZER);
        finalizers.extend(on.then(|| keys::PROTECTION_FINALIZER.to_owned()));
    }
}

async fn protect_secret(name: &str, on: bool, cx: &Context) -> Result<(), Failure> {
    let edit = edit_metadata(Kind::Secret, name, protect(on), cx);
    cx.stores.secrets.write_through(name, edit).await.map(drop)
}

/// A kubeconfig is requested by name, and the name may have passed to another Shoot unseen.
async fn confirm_shoot(shoot: &Shoot, cx: &Context) -> Result<(), NotRenewed> {
    let name = &shoot.metadata.name;
    let get =
        async { found(name, cx.gardener.send_as(Urgency::Rotation, Kind::Shoot.get(name)).await) };
    let live = cx
        .stores
        .shoots
        .write_through(name, get)
        .await
        .map_err(|failure| refused(&failure, name, cx))?;
    let uid = live.and_then(|live| decode::<PartialObjectMeta>(&live).ok()?.metadata.uid);
    (uid.as_ref() == Some(&shoot.metadata.uid)).then_some(()).ok_or(NotRenewed::Conflict)
}

fn refused(failure: &Failure, shoot: &str, cx: &Context) -> NotRenewed {
    let failed = |why| NotRenewed::Failed(kubeconfig::Failure::Fetch, Box::new(why));
    match GardenerClient::interpret(failure, &cx.settings.borrow().catalogue, shoot) {
        Refusal::Passing(why) => failed(why),
        Refusal::Definite(why) => why.into_iter().next().map_or(NotRenewed::TooEarly, failed),
        _ => NotRenewed::TooEarly,
    }
}

/// Deletes the Secrets of a GardenerCluster, once the server itself says that it is gone.
async fn delete_secrets(
    cluster: &str,
    runtimes: &[Arc<Runtime>],
    cx: &Context,
) -> Result<(), Failure> {
    let (client, secrets) = (&cx.control_plane, cx.stores.secrets_of(cluster).unwrap_or_default());
    if secrets.is_empty()
        || is_protected(runtimes, None)
        || client.find(Kind::GardenerCluster.get(cluster)).await?.is_some()
    {
        return Ok(());
    }
    for (name, secret) in secrets {
        if secret.protected {
            return protect_secret(&name, false, cx).await;
        }
        client
            .find(Kind::Secret.delete(&name, &secret.uid, Some(&secret.resource_version)))
            .await?;
    }
    Ok(())
}

/// On the cluster's Runtime, where people look, or else on the GardenerCluster.
fn record_event(cluster: &GardenerCluster, event: EventRecord, cx: &Context) {
    match runtimes_with_id(&cluster.name_any(), cx).unwrap_or_default().pop() {
        Some(runtime) => cx.events.record(&*runtime, event),
        None => cx.events.record(cluster, event),
    }
}
