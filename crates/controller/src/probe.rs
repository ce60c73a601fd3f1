//! Probing a cluster with the kubeconfig that its users have.

use std::time::Duration;

use k8s_openapi::api::core::v1::Secret;
use trellis_api::gardener::Shoot;
use trellis_api::{Cause, Diagnosis, Owner, SignedDuration};
use trellis_diagnose::Refusal;
use trellis_lifecycle::{EventRecord, Outcome, Probe, Probed};

use crate::clients::{ControlPlaneClient, Urgency};
use crate::context::Context;
use crate::ports;
use crate::queue::Priority;
use crate::request::{Failure, Kind, decode};
use crate::snapshot::Snapshot;
use crate::store::Key;

/// The shortest lifetime that Gardener grants.
const TEMPORARY_LIFETIME: SignedDuration = SignedDuration::from_mins(10);
/// One lost packet should not turn `Ready` off.
const RETRY_DELAY: Duration = Duration::from_secs(1);

pub(crate) async fn run(probe: Probe, snapshot: &Snapshot, cx: &Context) -> Outcome {
    let Some(shoot) = snapshot.readable_shoot() else { return Outcome::Refused(Refusal::Stale) };
    if probe.stored_kubeconfig {
        let probed = with_stored(shoot, probe.inside, snapshot, cx).await;
        return probed.map_or_else(Outcome::Refused, |(probed, _)| Outcome::Probed(probed));
    }
    let catalogue = &snapshot.settings.catalogue;
    Outcome::Probed(match temporary_kubeconfig(shoot, cx).await {
        Some(kubeconfig) => cx.clusters.probe(&kubeconfig, shoot, probe.inside, catalogue).await.0,
        None => Probed::default(),
    })
}

/// An error is the control plane's, and says nothing about the cluster.
pub(crate) async fn with_stored(
    shoot: &Shoot,
    inside: bool,
    snapshot: &Snapshot,
    cx: &Context,
) -> Result<ports::Probe, Refusal> {
    let stored = read_stored(snapshot, cx).await;
    let stored = stored.map_err(|it| Refusal::Passing(ControlPlaneClient::diagnose(&it)))?;
    let probe = || cx.clusters.probe(&stored, shoot, inside, &snapshot.settings.catalogue);
    let (mut probed, client) = probe().await;
    let Some(cause) = probed.unreachable.as_ref().map(|unreachable| unreachable.cause) else {
        return Ok((probed, client));
    };
    if matches!(cause, Cause::EndpointUnreachable | Cause::DnsNotResolving) {
        tokio::time::sleep(RETRY_DELAY).await;
        return Ok(probe().await);
    }
    let suspect = matches!(
        cause,
        Cause::EndpointStale | Cause::CertificateInvalid | Cause::ClusterUnauthorized
    );
    if (suspect || cx.clusters.endpoint(&stored).is_err())
        && let Some(stale) = replace_if_outdated(&stored, shoot, snapshot, cx).await
    {
        probed.unreachable = Some(Box::new(stale));
    }
    Ok((probed, client))
}

async fn read_stored(snapshot: &Snapshot, cx: &Context) -> Result<Vec<u8>, Failure> {
    let gone = || Failure::NotSent("the GardenerCluster is gone".to_owned());
    let target = &snapshot.cluster.as_ref().present().ok_or_else(gone)?.spec.kubeconfig.secret;
    let secret: Secret = decode(&cx.control_plane.send(Kind::Secret.get(&target.name)).await?)?;
    Ok(secret.data.and_then(|mut data| data.remove(&target.key)).unwrap_or_default().0)
}

/// A short-lived kubeconfig that is never stored.
async fn temporary_kubeconfig(shoot: &Shoot, cx: &Context) -> Option<Vec<u8>> {
    if cx.gardener.breaker.outage().is_some() {
        return None;
    }
    let name = &shoot.metadata.name;
    let granted = cx.gardener.admin_kubeconfig(name, TEMPORARY_LIFETIME, Urgency::Routine).await;
    Some(granted.ok()?.kubeconfig.0).filter(|kubeconfig| cx.clusters.endpoint(kubeconfig).is_ok())
}

/// A Secret's metadata does not show a changed authority or damaged content. Only a fresh
/// kubeconfig tells whether the fault is the stored one's or the cluster's.
async fn replace_if_outdated(
    stored: &[u8],
    shoot: &Shoot,
    snapshot: &Snapshot,
    cx: &Context,
) -> Option<Diagnosis> {
    let (fresh, catalogue) = (temporary_kubeconfig(shoot, cx).await?, &snapshot.settings.catalogue);
    let summary = if cx.clusters.endpoint(stored).is_err() {
        "The stored kubeconfig is damaged."
    } else if !cx.clusters.same_cluster(stored, &fresh) {
        "The stored kubeconfig no longer matches the cluster's address or authority."
    } else if cx.clusters.probe(&fresh, shoot, false, catalogue).await.0.unreachable.is_none() {
        "The cluster no longer accepts the stored kubeconfig."
    } else {
        return None;
    };
    let stale = Diagnosis::new(Cause::EndpointStale, "probe-kubeconfig-outdated", summary)
        .retried_for(Owner::Platform)
        .with_remedy("Trellis replaces it. Copies of it must be fetched again.");

    let cluster = Key::from(snapshot.entry.claim.runtime_id.as_str());
    cx.state.update_rotation(&cluster, |rotation| rotation.invalidate());
    cx.queues.kubeconfig.add(&cluster, Priority::Update);
    cx.events.record(&*snapshot.runtime, EventRecord::new(true, stale.cause, &stale.message()));
    Some(stale)
}
