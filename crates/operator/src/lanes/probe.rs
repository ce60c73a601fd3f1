//! Asking a cluster how it is, with the kubeconfig that its users have.

use std::time::Duration;

use k8s_openapi::api::core::v1::Secret;
use kube::Client;
use trellis_api::gardener::Shoot;
use trellis_api::{Cause, Diagnosis, Owner, SignedDuration};
use trellis_diagnose::Refusal;
use trellis_lifecycle::{EventRecord, Outcome, Probe, Probed};
use trellis_probe::Access;

use crate::cache::Key;
use crate::queue::Priority;
use crate::servers::{Failure, Plane, Urgency, decode};
use crate::snapshot::Snapshot;

/// The shortest lifetime that Gardener grants.
const BORROWED_LIFETIME: SignedDuration = SignedDuration::from_mins(10);
/// One lost packet should not turn `Ready` off.
const SECOND_CHANCE: Duration = Duration::from_secs(1);

pub(super) async fn run(snapshot: &Snapshot<'_>, order: Probe) -> Outcome {
    let Some(shoot) = snapshot.readable_shoot() else { return Outcome::Refused(Refusal::Stale) };
    if !order.stored_kubeconfig {
        let probed = match borrow_access(snapshot, shoot).await {
            Some(access) => once(snapshot, shoot, &access, order.inside).await.0,
            None => Probed::default(),
        };
        return Outcome::Probed(probed);
    }
    match with_stored(snapshot, shoot, order.inside).await {
        Ok((probed, _)) => Outcome::Probed(probed),
        // Our trouble with the control plane says nothing about the cluster.
        Err(failure) => Outcome::Refused(Refusal::Passing(Plane::diagnose(&failure))),
    }
}

/// Probes with the stored kubeconfig, and returns a client if it works.
pub(super) async fn with_stored(
    snapshot: &Snapshot<'_>,
    shoot: &Shoot,
    inside: bool,
) -> Result<(Probed, Option<Client>), Failure> {
    let stored = Access::from_stored(&read_stored(snapshot).await?);
    let (mut probed, mut client) = match &stored {
        Ok(access) => once(snapshot, shoot, access, inside).await,
        Err(unusable) => {
            (Probed { unreachable: Some(Box::new(unusable.clone())), findings: Vec::new() }, None)
        }
    };
    let cause = probed.unreachable.as_ref().map(|unreachable| unreachable.cause);
    match (cause, &stored) {
        (None, _) => {}
        (Some(Cause::EndpointUnreachable | Cause::DnsNotResolving), Ok(access)) => {
            tokio::time::sleep(SECOND_CHANCE).await;
            (probed, client) = once(snapshot, shoot, access, inside).await;
        }
        (
            Some(Cause::EndpointStale | Cause::CertificateInvalid | Cause::ClusterUnauthorized),
            _,
        )
        | (_, Err(_)) => {
            if let Some(stale) = replace_if_outdated(snapshot, shoot, stored.as_ref().ok()).await {
                probed.unreachable = Some(Box::new(stale));
            }
        }
        (Some(_), Ok(_)) => {}
    }
    Ok((probed, client))
}

async fn once(
    snapshot: &Snapshot<'_>,
    shoot: &Shoot,
    access: &Access,
    inside: bool,
) -> (Probed, Option<Client>) {
    let advertised: Vec<_> = shoot.api_endpoints().collect();
    let pools = inside.then(|| shoot.pools());
    let (report, client) = snapshot
        .operator
        .prober
        .enter(access, &advertised, pools, &snapshot.settings.catalogue)
        .await;
    (Probed { unreachable: report.unreachable.map(Box::new), findings: report.findings }, client)
}

async fn read_stored(snapshot: &Snapshot<'_>) -> Result<Vec<u8>, Failure> {
    let plane = &snapshot.operator.plane;
    let cluster = snapshot.cluster.as_ref().present();
    let target = &cluster
        .ok_or_else(|| Failure::NotSent("the GardenerCluster is gone".to_owned()))?
        .spec
        .kubeconfig
        .secret;
    let secret: Secret = decode(&plane.send(plane.secrets.get(&target.name)).await?)?;
    Ok(secret.data.and_then(|mut data| data.remove(&target.key)).unwrap_or_default().0)
}

/// A short-lived kubeconfig that is never stored.
async fn borrow_access(snapshot: &Snapshot<'_>, shoot: &Shoot) -> Option<Access> {
    let garden = &snapshot.operator.garden;
    if garden.breaker.outage().is_some() {
        return None;
    }
    let grant = garden
        .admin_kubeconfig(&shoot.metadata.name, BORROWED_LIFETIME, Urgency::Routine)
        .await
        .ok()?;
    Access::from_stored(&grant.kubeconfig.0).ok()
}

/// A Secret's metadata does not show a changed authority or damaged content.
/// Only a fresh kubeconfig tells whether the fault is the stored one's or the cluster's.
async fn replace_if_outdated(
    snapshot: &Snapshot<'_>,
    shoot: &Shoot,
    stored: Option<&Access>,
) -> Option<Diagnosis> {
    let fresh = borrow_access(snapshot, shoot).await?;
    let summary = match stored {
        None => "The stored kubeconfig is damaged.",
        Some(stored) if !stored.same_cluster(&fresh) => {
            "The stored kubeconfig no longer matches the cluster's address or authority."
        }
        Some(_) if once(snapshot, shoot, &fresh, false).await.0.unreachable.is_none() => {
            "The cluster no longer accepts the stored kubeconfig."
        }
        Some(_) => return None,
    };
    let stale = Diagnosis::new(Cause::EndpointStale, "probe-kubeconfig-outdated", summary)
        .retried_for(Owner::Platform)
        .with_remedy("Trellis replaces it. Copies of it must be fetched again.");

    let (operator, cluster) =
        (snapshot.operator, Key::from(snapshot.entry.claim.runtime_id.as_str()));
    operator.notes.kubeconfigs.lock().entry(cluster.clone()).or_default().memory.invalidate();
    operator.queues.kubeconfig.push(&cluster, Priority::Update);
    operator
        .plane
        .announce(snapshot.reference(), &EventRecord::new(true, stale.cause, &stale.message()))
        .await;
    Some(stale)
}
