//! Cluster API's kinds without its managers, and Clusters as the managers have left them.

use std::collections::BTreeSet;

use anyhow::Context;
use futures::future::try_join_all;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{CORE, grant_role};
use crate::json::time;
use crate::landscape::{apply_all, install_crd, schemaless_crd};
use crate::{Api, Json};

/// What a worker of the Cluster `no-boot` has logged.
pub const BOOT_LOG: &str = include_str!("../../data/cluster-api/cloud-init-output.log");

const RECORDED: &str = include_str!("../../data/cluster-api/recorded.jsonl");

/// How long ago the last change was: longer than a drain or a node may take.
const AGE: SignedDuration = SignedDuration::from_mins(45);

/// The objects of the sound and the failing Clusters, as if they had last changed 45 minutes ago.
pub fn recorded_clusters() -> anyhow::Result<Vec<Value>> {
    let objects = RECORDED.lines().map(serde_json::from_str::<Value>).collect::<Result<Value, _>>();
    let mut objects = objects.context("the recording is damaged")?;
    let mut latest = Timestamp::UNIX_EPOCH;
    each_time(&mut objects, &mut |time, _| latest = latest.max(time));
    let shift = (Timestamp::now() - AGE).duration_since(latest);
    each_time(&mut objects, &mut |recorded, value| *value = time(recorded + shift));
    Ok(serde_json::from_value(objects)?)
}

/// Visits the times that have passed. The others are dates of expiry.
fn each_time(value: &mut Value, visit: &mut impl FnMut(Timestamp, &mut Value)) {
    match value {
        Value::Object(fields) => fields
            .iter_mut()
            .filter(|(key, _)| !key.to_lowercase().contains("expiry"))
            .for_each(|(_, it)| each_time(it, visit)),
        Value::Array(items) => items.iter_mut().for_each(|it| each_time(it, visit)),
        Value::String(text) if let Ok(time) = text.parse() => visit(time, value),
        _ => {}
    }
}

/// Installs the kinds, the operator's right to read them, and the Clusters in `namespace`. The kinds
/// have no schema and no status subresource, so that `kubectl apply` stores a status too.
pub async fn install_cluster_api(api: &Api, namespace: &str) -> anyhow::Result<()> {
    grant_role(api, namespace).await?;
    let mut objects = recorded_clusters()?;
    for object in &mut objects {
        object.set("metadata.namespace", namespace);
        // These are the server's to set, and no manager would remove a finalizer.
        for key in [
            "uid",
            "creationTimestamp",
            "deletionTimestamp",
            "deletionGracePeriodSeconds",
            "managedFields",
            "finalizers",
        ] {
            object.unset("metadata", key);
        }
        // Without a subresource, each edit of a status raises the generation.
        object.unset("status", "observedGeneration");
    }

    let kinds = objects.iter().map(|object| (object.text("apiVersion"), object.text("kind")));
    let kinds: BTreeSet<_> = kinds.chain([(CORE, "MachinePool")]).collect();
    let crds: Vec<_> = kinds.into_iter().map(|(version, kind)| crd(version, kind)).collect();
    try_join_all(crds.iter().map(|crd| install_crd(api, crd))).await?;
    apply_all(api, objects).await
}

/// A kind in v1beta2 is served in v1beta1 too, unconverted, so that any saved tree can be applied.
fn crd(api_version: &str, kind: &str) -> Value {
    let mut crd = schemaless_crd(api_version, kind, "Namespaced");
    crd.set("spec.names.categories", vec!["cluster-api"]);
    if api_version.ends_with("v1beta2") {
        let (newer, mut older) = (crd.at("spec.versions.0"), crd.at("spec.versions.0").clone());
        json_patch::merge(&mut older, &json!({"name": "v1beta1", "storage": false}));
        let versions = json!([newer, older]);
        crd.set("spec.versions", versions);
    }
    crd
}
