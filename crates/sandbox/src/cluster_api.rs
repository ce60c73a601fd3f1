//! Cluster API's kinds without its controllers, and Clusters as they would have left them.

use std::collections::BTreeSet;

use futures::future::try_join_all;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::json::time;
use crate::landscape::{apply_all, install_crd, schemaless_crd};
use crate::{Api, Json, documents};

/// What a worker of the Cluster `no-boot` has logged.
pub const BOOT_LOG: &str = include_str!("../data/cloud-init-output.log");

const CLUSTERS: &str = include_str!("../data/clusters.yaml");
const RBAC: &str = include_str!("../../../config/sources/cluster-api.yaml");

const CORE: &str = "cluster.x-k8s.io/v1beta2";
const CONTROL_PLANE: &str = "controlplane.cluster.x-k8s.io/v1beta2";
const BOOTSTRAP: &str = "bootstrap.cluster.x-k8s.io/v1beta2";
const WORKERS: usize = 2;

/// Installs the kinds, the operator's right to read them, and the Clusters in `namespace`. The kinds
/// have no schema and no status subresource, so that `kubectl apply` stores a status too.
pub async fn install_cluster_api(api: &Api, namespace: &str) -> anyhow::Result<()> {
    let rbac = RBAC.replace("kcp-system", namespace);
    let own_name = format!("trellis-cluster-api:{namespace}");
    apply_all(api, documents(&rbac.replace("trellis-cluster-api", &own_name))?).await?;

    let clusters: Vec<Value> = serde_saphyr::from_str(CLUSTERS)?;
    let now = Timestamp::now();
    let mut objects: Vec<_> = clusters.iter().flat_map(tree).collect();
    for object in &mut objects {
        object.set("metadata.namespace", namespace);
        for condition in object.at_mut("status.conditions").as_array_mut().into_iter().flatten() {
            let ago = SignedDuration::from_mins(condition.number("lastTransitionTime"));
            condition.set("lastTransitionTime", time(now - ago));
        }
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

/// The objects of one entry in `clusters.yaml`.
fn tree(entry: &Value) -> Vec<Value> {
    let (name, provider) = (entry.text("name"), entry.text("provider"));
    // As in the real providers, whose versions differ within one group.
    let version = if provider == "AWS" { "v1beta2" } else { "v1beta1" };
    let providers = format!("infrastructure.cluster.x-k8s.io/{version}");
    let object = |version: &str, kind: &str, own_name: &str, spec: Value, status: Value| {
        let metadata = json!({"name": own_name, "labels": {"cluster.x-k8s.io/cluster-name": name}});
        json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec, "status": status})
    };
    let met = |types: &[&str], ago: i64| -> Vec<Value> {
        types
            .iter()
            .map(|type_| json!({"type": type_, "status": "True", "lastTransitionTime": ago}))
            .collect()
    };
    let ready = || json!({"ready": true, "conditions": met(&["Ready"], 52)});
    let machine = |owner: &Value, own_name: &str| {
        let mut infrastructure =
            object(&providers, &format!("{provider}Machine"), own_name, json!({}), ready());
        let mut config = object(BOOTSTRAP, "KubeadmConfig", own_name, json!({}), ready());
        let spec = json!({
            "clusterName": name,
            "providerID": format!("sandbox:///{own_name}"),
            "infrastructureRef": reference(&infrastructure),
            "bootstrap": {"configRef": reference(&config)},
        });
        let conditions = met(&["Ready", "InfrastructureReady", "NodeHealthy"], 50);
        let status = json!({"nodeRef": {"name": own_name}, "conditions": conditions});
        let mut machine = object(CORE, "Machine", own_name, spec, status);
        set_owner(&mut machine, owner);
        set_owner(&mut infrastructure, &machine);
        set_owner(&mut config, &machine);
        [machine, infrastructure, config]
    };

    let region = if provider == "Azure" { "location" } else { "region" };
    let infrastructure = object(
        &providers,
        &format!("{provider}Cluster"),
        name,
        json!({region: entry["region"]}),
        ready(),
    );
    let control_plane = object(
        CONTROL_PLANE,
        "KubeadmControlPlane",
        &format!("{name}-cp"),
        json!({"replicas": 1, "version": "v1.34.1"}),
        json!({"readyReplicas": 1, "conditions": met(&["Available"], 50)}),
    );
    let is_sound = !entry.has("machine");
    let mut conditions = met(&["InfrastructureReady"], 55);
    conditions.extend(met(
        &["ControlPlaneInitialized", "ControlPlaneAvailable", "RemoteConnectionProbe"],
        50,
    ));
    let workers = json!({
        "type": "WorkersAvailable",
        "status": if is_sound { "True" } else { "False" },
        "reason": if is_sound { "Available" } else { "NotAvailable" },
        "lastTransitionTime": 48,
    });
    conditions.push(workers);
    let spec = json!({"infrastructureRef": reference(&infrastructure), "controlPlaneRef": reference(&control_plane)});
    let cluster = object(
        CORE,
        "Cluster",
        name,
        spec,
        json!({"phase": "Provisioned", "conditions": conditions}),
    );
    let pool = |kind, own_name: &str| {
        let status = json!({"readyReplicas": if is_sound { WORKERS } else { 0 }, "conditions": []});
        object(CORE, kind, own_name, json!({"clusterName": name, "replicas": WORKERS}), status)
    };
    let deployment = pool("MachineDeployment", &format!("{name}-md"));
    let mut set = pool("MachineSet", &format!("{name}-md-1"));
    set_owner(&mut set, &deployment);

    let mut objects = Vec::from(machine(&control_plane, &format!("{name}-cp-0")));
    for index in 0..WORKERS {
        let mut worker = machine(&set, &format!("{name}-md-1-{index}"));
        for (object, key) in worker.iter_mut().zip(["machine", "infrastructure"]) {
            json_patch::merge(object, entry.get(key).unwrap_or(&json!({})));
        }
        objects.extend(worker);
    }
    objects.extend([cluster, infrastructure, control_plane, deployment, set]);
    objects
}

fn reference(object: &Value) -> Value {
    let group = object.text("apiVersion").split('/').next();
    json!({"apiGroup": group, "kind": object["kind"], "name": object.name()})
}

/// No garbage collector runs, so the UID need not be the owner's.
fn set_owner(object: &mut Value, owner: &Value) {
    let (version, kind, name) = (&owner["apiVersion"], &owner["kind"], owner.name());
    let reference = json!({"apiVersion": version, "kind": kind, "name": name, "uid": name});
    object.set("metadata.ownerReferences", vec![reference]);
}
