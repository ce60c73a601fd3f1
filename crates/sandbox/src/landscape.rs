//! The objects that a sandbox starts with. All are embedded, so that an installed binary works
//! outside the checkout.

use std::time::{Duration, Instant};

use anyhow::Context;
use futures::future::try_join_all;
use serde_json::{Value, json};

use crate::{Api, ApiError, Json, documents};

const TRELLIS_CRDS: &[&str] = &[
    include_str!("../../../config/crd/runtimes.yaml"),
    include_str!("../../../config/crd/gardenerclusters.yaml"),
    include_str!("../../../config/crd/runtimeincidents.yaml"),
    include_str!("../../../config/crd/runtimerollouts.yaml"),
];
const LANDSCAPE: [&str; 2] =
    [include_str!("../data/profiles.yaml"), include_str!("../data/landscape.yaml")];
const SEEDS: &str = include_str!("../data/seeds.yaml");
const PROJECT: &str = include_str!("../data/project.yaml");
const CONTROL_PLANE_RBAC: &str = include_str!("../../../config/rbac/control-plane.yaml");
const GARDEN_RBAC: &str = include_str!("../../../config/rbac/garden.yaml");
const REGISTRY_CACHE_RBAC: &str = include_str!("../../../config/rbac/garden-registry-cache.yaml");

const CORE: &str = "core.gardener.cloud/v1beta1";
const SECURITY: &str = "security.gardener.cloud/v1alpha1";
const PROVIDERS: [&str; 6] = ["aws", "azure", "gcp", "openstack", "alicloud", "gdch"];

/// Installs what all projects share: Trellis's kinds, the cloud profiles, the seeds and the
/// extensions. Where no real Gardener serves its kinds, CRDs stand in for them.
pub async fn install_landscape(api: &Api) -> anyhow::Result<()> {
    let mut kinds = documents(&TRELLIS_CRDS.join("\n---\n"))?;
    let simulated = api.find(&format!("/apis/{CORE}")).await?.is_none();
    if simulated {
        let global = ["CloudProfile", "Seed", "Project", "ControllerRegistration", "ExposureClass"];
        kinds.extend(global.map(|kind| schemaless_crd(CORE, kind, "Cluster")));
        kinds.extend([
            shoot_crd(),
            schemaless_crd(CORE, "SecretBinding", "Namespaced"),
            schemaless_crd(SECURITY, "CredentialsBinding", "Namespaced"),
        ]);
    }
    try_join_all(kinds.iter().map(|crd| install_crd(api, crd))).await?;
    apply_all(api, documents(&LANDSCAPE.join("\n---\n"))?).await?;

    let seeds: Value = serde_saphyr::from_str(SEEDS)?;
    for own in seeds.items("seeds") {
        let mut seed = seeds["common"].clone();
        json_patch::merge(&mut seed, own);
        apply(api, &seed).await?;
        if !simulated {
            let path = format!("{}/status", Api::path_of(&seed));
            let status = json!({"status": seed["status"]});
            api.patch(&path, &status).await.with_context(|| format!("cannot write {path}"))?;
        }
    }
    Ok(())
}

/// Installs a control-plane namespace, a Gardener project, and the shipped RBAC for both.
pub(crate) async fn install_project(
    api: &Api,
    namespace: &str,
    project: &str,
) -> anyhow::Result<()> {
    let garden = format!("garden-{project}");
    let mut objects = documents(&PROJECT.replace("demo", project))?;
    objects.push(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}));
    objects.extend(documents(&CONTROL_PLANE_RBAC.replace("kcp-system", namespace))?);
    objects.extend(documents(&GARDEN_RBAC.replace("garden-demo", &garden))?);
    for provider in PROVIDERS {
        let account = json!({"name": format!("{provider}-account"), "namespace": garden});
        let mut reference = account.clone();
        json_patch::merge(&mut reference, &json!({"apiVersion": "v1", "kind": "Secret"}));
        objects.extend([
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": account,
                   "stringData": {"note": "placeholder"}}),
            json!({"apiVersion": CORE, "kind": "SecretBinding", "metadata": account,
                   "provider": {"type": provider}, "secretRef": account}),
            json!({"apiVersion": SECURITY, "kind": "CredentialsBinding", "metadata": account,
                   "provider": {"type": provider}, "credentialsRef": reference}),
        ]);
    }
    apply_all(api, objects).await
}

/// Adds the shipped roles for the registry cache to a Gardener project's `namespace`.
pub(crate) async fn install_registry_cache_roles(api: &Api, namespace: &str) -> anyhow::Result<()> {
    apply_all(api, documents(&REGISTRY_CACHE_RBAC.replace("garden-demo", namespace))?).await
}

pub(crate) async fn apply_all(api: &Api, objects: Vec<Value>) -> anyhow::Result<()> {
    let (namespaces, rest): (Vec<_>, _) =
        objects.iter().partition(|one| one["kind"] == "Namespace");
    for batch in [namespaces, rest] {
        try_join_all(batch.into_iter().map(|object| apply(api, object))).await?;
    }
    Ok(())
}

async fn apply(api: &Api, object: &Value) -> anyhow::Result<()> {
    // Gardener's admission looks references up in caches, and refuses until they have caught up.
    // No answer, code 0, comes from an idle connection that the server has just closed.
    let attempt = || async {
        match api.apply(object).await {
            Err(error) if matches!(error.code, 0 | 403 | 404 | 500 | 503) => Err(error),
            outcome => Ok(outcome),
        }
    };
    let path = Api::path_of(object);
    settle(&path, attempt).await?.with_context(|| format!("cannot apply {path}"))?;
    Ok(())
}

/// Applies a CRD, and waits until its objects are served.
pub(crate) async fn install_crd(api: &Api, crd: &Value) -> anyhow::Result<()> {
    apply(api, crd).await?;
    let [group, version, plural] =
        ["spec.group", "spec.versions.0.name", "spec.names.plural"].map(|path| crd.text(path));
    let path = format!("/apis/{group}/{version}/{plural}?resourceVersion=0");
    settle(crd.name(), || api.get(&path)).await.map(drop)
}

/// Repeats a request until the servers' caches have caught up with a write, so that it succeeds.
pub(crate) async fn settle<T, F: Future<Output = Result<T, ApiError>>>(
    what: &str,
    attempt: impl Fn() -> F,
) -> anyhow::Result<T> {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        match attempt().await {
            Err(_) if Instant::now() < deadline => {
                tokio::time::sleep(Duration::from_millis(50)).await
            }
            last => return last.with_context(|| format!("{what} did not take effect")),
        }
    }
}

/// A CRD that stores whatever it is given.
pub fn schemaless_crd(api_version: &str, kind: &str, scope: &str) -> Value {
    let (group, version) = api_version.split_once('/').unwrap_or_default();
    let plural = crate::api::plural(kind);
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group,
            "scope": scope,
            "names": {"kind": kind, "plural": plural},
            "versions": [{
                "name": version,
                "served": true,
                "storage": true,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
            }],
        },
    })
}

fn shoot_crd() -> Value {
    let columns = [
        ("Provider", "string", ".spec.provider.type"),
        ("Region", "string", ".spec.region"),
        ("Version", "string", ".spec.kubernetes.version"),
        ("Operation", "string", ".status.lastOperation.type"),
        ("State", "string", ".status.lastOperation.state"),
        ("Progress", "integer", ".status.lastOperation.progress"),
        ("Age", "date", ".metadata.creationTimestamp"),
    ]
    .map(|(name, kind, path)| json!({"name": name, "type": kind, "jsonPath": path}));
    // Gardener serialises these even when they are empty.
    let status = json!({
        "x-kubernetes-preserve-unknown-fields": true,
        "default": {
            "gardener": {"id": "", "name": "", "version": ""},
            "hibernated": false, "technicalID": "", "uid": "",
        },
    });
    let mut crd = schemaless_crd(CORE, "Shoot", "Namespaced");
    let version = crd.at_mut("spec.versions.0");
    version.set("subresources.status", json!({}));
    version.set("additionalPrinterColumns", columns.to_vec());
    version.set("schema.openAPIV3Schema.properties.status", status);
    crd
}
