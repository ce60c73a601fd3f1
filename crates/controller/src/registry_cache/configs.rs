//! Requests to the cluster: its RegistryCacheConfigs, their status and their credentials.

use k8s_openapi::api::core::v1::Secret;
use serde::Deserialize;
use serde_json::Value;
use trellis_api::names::is_dns_name;
use trellis_api::spec::RegistryCache;
use trellis_api::{Cause, Diagnosis, Owner};
use trellis_lifecycle::registry_cache::{
    ConfigState, MAX_CONFIGS, has_module, missing_secret, too_many_configs, with_state,
};

use crate::clients::found;
use crate::request::{Failure, Kind, Location, Verb, decode, encode};
use crate::setup::{Cluster, retried};

const KYMA_CRD: &str = "kymas.operator.kyma-project.io";
const CONFIG_CRD: &str = "registrycacheconfigs.core.kyma-project.io";

/// The list is empty only if the API server itself says so, or that the module is off: an empty
/// list removes every cache, and its volume with it.
pub(super) async fn read(cluster: Cluster<'_>) -> Result<Vec<Value>, Diagnosis> {
    #[derive(Deserialize)]
    struct List {
        items: Vec<Value>,
        #[serde(default)]
        metadata: Value,
    }
    let failed = |failure| request_failed(&failure, cluster);
    // Both are normal while Kyma or its module is being installed, and then there is nothing to lose.
    let not_installed = |what: &str| match &cluster.snapshot.runtime.spec.image_registry_cache {
        Some(caches) if !caches.is_empty() => Err(module_incomplete(what)),
        _ => Ok(Vec::new()),
    };

    let kyma = match cluster.get(Kind::Kyma.get("default")).await {
        Err(failure) if lacks_crd(KYMA_CRD, &failure, cluster).await => return Ok(Vec::new()),
        kyma => kyma.map_err(failed)?,
    };
    match kyma.as_ref().and_then(has_module) {
        None => return not_installed("a readable Kyma kyma-system/default"),
        Some(false) => return Ok(Vec::new()),
        Some(true) => {}
    }

    let list = Verb::List { labels: None, limit: Some(MAX_CONFIGS + 1), continue_token: None };
    let list = Kind::RegistryCacheConfig.request("", list).at(Location::AllNamespaces);
    let List { items, metadata } = match cluster.send(list).await {
        Err(failure) if lacks_crd(CONFIG_CRD, &failure, cluster).await => {
            return not_installed(&format!("the CRD {CONFIG_CRD}"));
        }
        list => list.and_then(|list| decode(&list.body)).map_err(failed)?,
    };
    let is_partial = metadata["continue"].as_str().is_some_and(|token| !token.is_empty());
    if is_partial || items.len() > MAX_CONFIGS as usize {
        return Err(too_many_configs());
    }
    Ok(items)
}

/// A 404 may also come from a proxy, or from a server that is still starting.
async fn lacks_crd(name: &str, failure: &Failure, cluster: Cluster<'_>) -> bool {
    failure.code() == Some(404)
        && matches!(cluster.get(Kind::CustomResourceDefinition.get(name)).await, Ok(None))
}

pub(super) async fn read_secret(
    cache: &RegistryCache,
    name: &str,
    cluster: Cluster<'_>,
) -> Result<Secret, Diagnosis> {
    // It becomes part of a path, and a running cache keeps its entry even if that is faulty.
    if !is_dns_name(name) {
        return Err(missing_secret(cache, name));
    }
    let sent = cluster.send(Kind::Secret.get(name).in_namespace(&cache.namespace)).await;
    let secret = found(name, sent).and_then(|body| body.as_deref().map(decode).transpose());
    let secret = secret.map_err(|failure| request_failed(&failure, cluster))?;
    secret.ok_or_else(|| missing_secret(cache, name))
}

/// Returns whether every config shows its state. One that has changed meanwhile does not.
pub(super) async fn report(
    states: Vec<(&Value, ConfigState<'_>)>,
    cluster: Cluster<'_>,
) -> Result<bool, Box<Diagnosis>> {
    let mut is_complete = true;
    for (config, state) in states {
        let Some(changed) = with_state(config, state, cluster.cx.clock.now()) else { continue };
        let text = |key| config["metadata"][key].as_str().unwrap_or_default();
        let write = Verb::UpdateStatus(encode(&changed));
        let write = Kind::RegistryCacheConfig.request(text("name"), write);
        match cluster.get(write.in_namespace(text("namespace"))).await {
            Err(failure) if failure.is_conflict() => is_complete = false,
            written => _ = written.map_err(|failure| request_failed(&failure, cluster))?,
        }
    }
    Ok(is_complete)
}

fn module_incomplete(lacks: &str) -> Diagnosis {
    let summary = format!("The cluster lacks {lacks}, so its registry caches stay as they are.");
    Diagnosis::new(Cause::ExtensionUnavailable, "cache-module-incomplete", summary)
        .retried_for(Owner::Platform)
        .with_remedy("If it lasts, look at the cluster's Kyma installation.")
}

fn request_failed(failure: &Failure, cluster: Cluster) -> Diagnosis {
    let known = cluster.snapshot.settings.catalogue.diagnose_error(&failure.to_string());
    let known = known.into_iter().find(|found| found.cause != Cause::Unclassified);
    let diagnosis = known.unwrap_or_else(|| {
        let summary = "A request about the cluster's registry caches failed.";
        Diagnosis::new(Cause::Unclassified, "cache-request-failed", summary)
            .retried_for(Owner::Platform)
            .with_evidence(failure.to_string())
            .with_remedy(
                "The caches stay as they are. If it lasts, look at the cluster's API server.",
            )
    });
    retried(diagnosis)
}
