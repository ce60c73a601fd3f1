//! The runtime bootstrapper: three copies, then the manifests, then the health of its Deployment.
//!
//! The sources are read for each set-up, so none of them is kept in memory.

mod deployment;
mod manifests;
mod sources;

use serde_json::{Value, json};
use trellis_api::{Cause, Diagnosis, Milestone, Owner};
use trellis_lifecycle::{Bootstrapper, Stop};

use self::deployment::Health;
use self::manifests::Manifests;
pub(crate) use self::sources::{Sources, Unusable};
use super::cluster::Cluster;
use super::copy;
use super::error::Error;
use super::steps::{NAMESPACE, name};
use crate::clients::ControlPlaneClient;
use crate::request::{Failure, Kind, Location, Verb, decode};

/// KIM's, so that an upgrade removes the fields that KIM applied and the manifests no longer have.
const FIELD_MANAGER: &str = "kim-bootstrapper";
/// Enough to find what is wrong.
const MOST_PODS: u32 = 20;

pub(super) async fn apply(cluster: Cluster<'_>) -> Result<(), Error> {
    let Some(names) = cluster.cx.options.policy.bootstrapper.as_deref() else { return Ok(()) };
    let sources = Sources::read(names, &cluster.cx.control_plane).await.map_err(unusable)?;
    write_copies(&sources, &names.namespace, cluster).await?;

    let get = Kind::Deployment.get(&names.deployment).in_namespace(&names.namespace);
    let mut live = cluster.get(get.clone()).await?;
    if deployment::is_outdated(live.as_ref(), &sources.manifests) {
        install(&sources.manifests, cluster).await?;
        live = cluster.get(get).await?;
    }
    let live = live.ok_or_else(|| not_in_manifests(names))?;

    let health = deployment::health(&live);
    if health == Health::Up {
        return Ok(());
    }
    let found = diagnose_pods(&live, &names.namespace, cluster).await?;
    let waiting = match live["metadata"]["generation"].as_i64() > Some(1) {
        true => Milestone::RuntimeBootstrapperUpgradeInProgress,
        false => Milestone::RuntimeBootstrapperInstallationInProgress,
    };
    let waiting = Stop::Waiting(waiting, "Waiting for the runtime bootstrapper's Deployment.");
    Err(deployment::diagnose(&health, found).map_or(waiting, Stop::Failed).into())
}

async fn write_copies(
    sources: &Sources,
    namespace: &str,
    cluster: Cluster<'_>,
) -> Result<(), Error> {
    if namespace != NAMESPACE && cluster.get(Kind::Namespace.get(namespace)).await?.is_none() {
        cluster.send(Kind::Namespace.create(&json!({"metadata": {"name": namespace}}))).await?;
    }
    for (kind, wanted) in &sources.copies {
        let live = match cluster.get(kind.get(name(wanted)).in_namespace(namespace)).await {
            Err(failure) if *kind == Kind::ClusterTrustBundle && failure.code() == Some(404) => {
                return Err(Stop::ShootOutdated(no_trust_bundles()).into());
            }
            live => live?,
        };
        copy::write((*kind, namespace), wanted, live, cluster).await?;
    }
    Ok(())
}

async fn install(manifests: &Manifests, cluster: Cluster<'_>) -> Result<(), Error> {
    for object in &manifests.objects {
        if let Err(failure) = apply_object(object, cluster).await {
            let failure =
                if object["kind"] == "Secret" { failure.without_message() } else { failure };
            let mut refused = Error::diagnose(&failure, &cluster.snapshot.settings.catalogue);
            let (kind, name) = (object["kind"].as_str().unwrap_or_default(), name(object));
            refused.summary =
                format!("The runtime bootstrapper's {kind} {name} cannot be applied.");
            if refused.cause == Cause::Unclassified {
                refused = (refused.retried_for(Owner::Platform))
                    .with_evidence(failure.to_string())
                    .with_remedy("If it lasts, correct that object in the manifests.");
            }
            return Err(refused.into());
        }
    }
    Ok(())
}

async fn apply_object(object: &Value, cluster: Cluster<'_>) -> Result<(), Failure> {
    let list = Verb::List { labels: None, limit: None, continue_token: None };
    let discover = Kind::Other.request("", list).at(Location::Path(manifests::group_path(object)));
    let served = decode(&cluster.send(discover).await?.body)?;
    let (path, object) = manifests::place(object, &served)
        .ok_or_else(|| Failure::NotSent("the cluster does not serve its kind".to_owned()))?;
    let name = name(&object).to_owned();
    let apply = Kind::Other.request(&name, Verb::Apply { manager: FIELD_MANAGER, object });
    cluster.send(apply.at(Location::Path(path))).await.map(drop)
}

async fn diagnose_pods(
    deployment: &Value,
    namespace: &str,
    cluster: Cluster<'_>,
) -> Result<Option<Diagnosis>, Failure> {
    let Some(labels) = deployment::selector(deployment) else { return Ok(None) };
    let list = Verb::List { labels: Some(labels), limit: Some(MOST_PODS), continue_token: None };
    let pods = cluster.list(Kind::Pod.request("", list).in_namespace(namespace)).await?;
    let catalogue = &cluster.snapshot.settings.catalogue;
    Ok(cluster.cx.clusters.diagnose_pods(namespace, &pods, catalogue).into_iter().next())
}

fn misconfigured(rule: &str, summary: String, remedy: &str) -> Diagnosis {
    Diagnosis::new(Cause::OperatorMisconfigured, rule, summary)
        .needs_action_by(Owner::Platform)
        .with_remedy(remedy)
}

fn unusable(why: Unusable) -> Diagnosis {
    match why {
        Unusable::Request(failure) => ControlPlaneClient::diagnose(&failure),
        Unusable::Source(fault) => misconfigured(
            "bootstrapper-source",
            format!("A source of the runtime bootstrapper is unusable: {fault}."),
            "Correct it in the control plane. Trellis goes on once it changes.",
        ),
    }
}

fn not_in_manifests(Bootstrapper { namespace, deployment, .. }: &Bootstrapper) -> Diagnosis {
    misconfigured(
        "bootstrapper-deployment-missing",
        format!(
            "The runtime bootstrapper's manifests make no Deployment {namespace}/{deployment}."
        ),
        "Correct the manifests, --runtime-bootstrapper-skr-deployment-name or \
         --runtime-bootstrapper-skr-namespace.",
    )
}

fn no_trust_bundles() -> Diagnosis {
    misconfigured(
        "bootstrapper-without-trust-bundles",
        "The cluster does not serve ClusterTrustBundles in certificates.k8s.io/v1beta1.".to_owned(),
        "It needs Kubernetes 1.33 or later, and the gates that keep-shoot-settings holds back.",
    )
}
