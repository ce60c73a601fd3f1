//! Serving GardenerClusters: each one's Secret holds a fresh kubeconfig, and goes with it.

use std::sync::Arc;

use k8s_openapi::api::core::v1::Secret;
use kube::{Resource, ResourceExt};
use serde_json::{Value, json};
use trellis_api::gardener::Shoot;
use trellis_api::{Diagnosis, GardenerCluster, GardenerClusterStatus, Timestamp, keys};
use trellis_diagnose::Refusal;
use trellis_lifecycle::kubeconfig::{self, Action, Granted, Observation, StoredKubeconfig};
use trellis_lifecycle::{Binding, EventRecord, Seen};
use trellis_probe::Access;

use crate::cache::{Index, Key};
use crate::operator::{Operator, until};
use crate::queue::Priority;
use crate::servers::{Failure, Garden, Plane, Urgency, decode};
use crate::triggers::report_on;

/// Why a renewal came to nothing. `None` if it only came too early.
type Setback = Option<(kubeconfig::Failure, Diagnosis)>;

pub(super) async fn pass(operator: &Operator, key: &Key) -> Result<(), Failure> {
    if operator.flags.observe_only {
        return Ok(());
    }
    let caches = &operator.caches;
    let Some(entry) = caches.clusters.get(key).present() else {
        operator.notes.kubeconfigs.lock().remove(key);
        return remove_secrets(operator, key).await;
    };
    if !operator.serves_cluster(key, &entry) {
        return Ok(());
    }

    let memory = operator
        .notes
        .kubeconfigs
        .lock()
        .get(key)
        .map(|notes| notes.memory.clone())
        .unwrap_or_default();
    let (cluster, secret) = (entry.cluster.unpack(), caches.secrets.get(&entry.secret).present());
    let (shoot, runtime_bound_here) = look_up(operator, key, &entry.shoot);
    let outage = operator.garden.breaker.outage();
    let observed = Observation {
        now: Timestamp::now(),
        policy: &operator.policy,
        cluster: &cluster,
        secret: secret.as_deref(),
        shoot: shoot.as_ref(),
        outage: outage.as_deref(),
        runtime_bound_here,
        state: &memory,
    };
    let decision = kubeconfig::decide(&observed);
    note_trouble(operator, key, decision.error);
    if let Some(wake) = decision.requeue_at {
        operator.queues.kubeconfig.push_in(key, until(wake));
    }
    let remember = |change: &dyn Fn(&mut kubeconfig::RotationState)| {
        change(&mut operator.notes.kubeconfigs.lock().entry(key.clone()).or_default().memory);
    };

    match (decision.action, observed.shoot) {
        (Some(Action::Renew { stale }), Seen::Present(shoot)) => {
            if let Some(stale) = stale {
                announce(
                    operator,
                    &cluster,
                    &EventRecord::new(true, stale.cause, &stale.message()),
                )
                .await;
            }
            let deadline = operator.flags.gardener_ctrl_reconcilation_timeout;
            match tokio::time::timeout(deadline, renew(operator, &cluster, shoot, secret.is_some()))
                .await
                .unwrap_or(Err(None))
            {
                Ok(()) => remember(&|memory| memory.renewed(&observed, Timestamp::now())),
                Err(setback) => {
                    remember(&|memory| memory.failed(&observed, setback.clone(), Timestamp::now()))
                }
            }
        }
        (Some(Action::ClearForce), _) => {
            clear_force(operator, key).await?;
            remember(&kubeconfig::RotationState::force_cleared);
        }
        (Some(Action::WriteStatus(status)), _) => {
            return write_status(operator, &cluster, &status).await;
        }
        (Some(Action::Renew { .. }) | None, _) => return Ok(()),
    }
    operator.queues.kubeconfig.push(key, Priority::Normal);
    Ok(())
}

/// The Shoot, and whether the Runtimes with this id, if any, mean the project that is served.
fn look_up(operator: &Operator, id: &str, shoot: &str) -> (Seen<Shoot>, Option<bool>) {
    let Some(landscape) = operator.caches.landscape.read().clone() else {
        return (Seen::Unknown, None);
    };
    let shoot = match operator.caches.shoots.get(shoot) {
        Seen::Present(entry) => {
            entry.0.as_ref().map_or(Seen::Unknown, |shoot| Seen::Present(shoot.unpack()))
        }
        Seen::Absent => Seen::Absent,
        Seen::Unknown => Seen::Unknown,
    };
    let settings = operator.settings.borrow().clone();
    let runtimes = operator.caches.runtimes.find(Index::RuntimeId, id);
    let here = runtimes.iter().map(|(_, entry)| {
        let binding = Binding::of(&entry.runtime.unpack());
        !matches!(binding, Ok(Some(binding)) if !landscape.contains(&binding, &settings.project))
    });
    (shoot, here.min())
}

fn note_trouble(operator: &Operator, key: &Key, trouble: Option<Diagnosis>) {
    let mut notes = operator.notes.kubeconfigs.lock();
    if notes.get(key).and_then(|notes| notes.trouble.as_deref()) != trouble.as_ref() {
        notes.entry(key.clone()).or_default().trouble = trouble.map(Arc::new);
        report_on(operator, Index::RuntimeId, key, None);
    }
}

/// The new kubeconfig replaces the old one in a single write, so that readers never find none.
async fn renew(
    operator: &Operator,
    cluster: &GardenerCluster,
    shoot: &Shoot,
    exists: bool,
) -> Result<(), Setback> {
    use kubeconfig::Failure::{Check, Create, Fetch, Update};
    let (plane, name) = (&operator.plane, &cluster.spec.kubeconfig.secret.name);
    let failed = |step| {
        move |failure: Failure| (!failure.is_conflict()).then(|| (step, Plane::diagnose(&failure)))
    };

    let issued = Timestamp::now();
    let grant = operator.garden.admin_kubeconfig(
        &shoot.metadata.name,
        operator.policy.kubeconfig_lifetime,
        Urgency::Rotation,
    );
    let grant = grant.await.map_err(|failure| {
        match Garden::interpret(
            &failure,
            &operator.settings.borrow().catalogue,
            &shoot.metadata.name,
            &[],
        ) {
            Refusal::Passing(diagnosis) => Some((Fetch, diagnosis)),
            Refusal::Definite(diagnoses) => {
                diagnoses.into_iter().next().map(|diagnosis| (Fetch, diagnosis))
            }
            _ => None,
        }
    })?;
    // Whatever Gardener sent, it must not replace a kubeconfig that works unless it is one.
    let access =
        Access::from_stored(&grant.kubeconfig.0).map_err(|unusable| Some((Fetch, unusable)))?;
    let granted = Granted {
        kubeconfig: grant.kubeconfig.0,
        endpoint: access.endpoint().to_owned(),
        issued,
        expires: grant.expiration_timestamp,
    };

    let live = match exists {
        true => plane.find(plane.secrets.get(name)).await.map_err(failed(Check))?,
        false => None,
    };
    let live: Option<Secret> = live.as_deref().map(decode).transpose().map_err(failed(Check))?;
    let written = match live {
        Some(live) if !StoredKubeconfig::of(&live.metadata).belongs_to(&cluster.name_any()) => {
            return Err(None);
        }
        Some(_) => {
            let secret = granted.into_secret(cluster, shoot, live);
            plane.send(plane.secrets.replace(name, &secret)).await.map_err(failed(Update))?
        }
        None => {
            let secret = granted.into_secret(cluster, shoot, None);
            plane.send(plane.secrets.create(&secret)).await.map_err(failed(Create))?
        }
    };
    operator.caches.secrets.offer(&written);
    Ok(())
}

/// By update, because KIM's role, which an operator may still run under, grants no patch.
async fn clear_force(operator: &Operator, name: &str) -> Result<(), Failure> {
    let plane = &operator.plane;
    let Some(live) = plane.find(plane.clusters.get(name)).await? else { return Ok(()) };
    let mut cluster: Value = decode(&live)?;
    let annotations = cluster.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut);
    let latest = match annotations
        .and_then(|annotations| annotations.remove(keys::kubeconfig::FORCE_ROTATION))
    {
        Some(_) => plane.send(plane.clusters.replace(name, &cluster)).await?,
        None => live,
    };
    operator.caches.clusters.offer(&latest);
    Ok(())
}

async fn write_status(
    operator: &Operator,
    cluster: &GardenerCluster,
    status: &GardenerClusterStatus,
) -> Result<(), Failure> {
    let body = json!({
        "apiVersion": GardenerCluster::api_version(&()),
        "kind": GardenerCluster::kind(&()),
        "metadata": {"name": cluster.name_any(), "resourceVersion": cluster.resource_version()},
        "status": status,
    });
    let written = operator
        .plane
        .find(operator.plane.clusters.replace_status(&cluster.name_any(), &body))
        .await?;
    written.inspect(|written| operator.caches.clusters.offer(written));
    Ok(())
}

/// Deletes the Secrets that were made for a GardenerCluster, once the server itself says that it is gone.
async fn remove_secrets(operator: &Operator, cluster: &str) -> Result<(), Failure> {
    let (plane, secrets) = (&operator.plane, operator.caches.secrets.find(Index::Cluster, cluster));
    if secrets.is_empty() || plane.find(plane.clusters.get(cluster)).await?.is_some() {
        return Ok(());
    }
    for (name, secret) in secrets {
        plane
            .find(plane.secrets.delete(&name, &secret.uid, Some(&secret.resource_version)))
            .await?;
    }
    Ok(())
}

/// On the cluster's Runtime, where people look, or else on the GardenerCluster.
async fn announce(operator: &Operator, cluster: &GardenerCluster, notice: &EventRecord) {
    let runtime = operator.caches.runtimes.find(Index::RuntimeId, &cluster.name_any()).pop();
    let regarding = runtime.map_or_else(
        || cluster.object_ref(&()),
        |(_, entry)| entry.runtime.unpack().object_ref(&()),
    );
    operator.plane.announce(regarding, notice).await;
}
