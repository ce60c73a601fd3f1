//! What becomes of a Deployment in an in-memory cluster.

use serde_json::{Value, json};

use super::store::Store;
use crate::Json;

/// Stores it as rolled out. If an image is from a registry under `.invalid`, it has instead one pod
/// that cannot pull that image.
pub(super) fn roll_out(store: &mut Store, mut deployment: Value, generation: i64) -> Value {
    let (namespace, pod) =
        (deployment.text("metadata.namespace"), format!("{}-0", deployment.name()));
    store.remove("pods", namespace, &pod);
    let containers = deployment.items("spec.template.spec.containers");
    let failing = containers.iter().find(|it| it.text("image").contains(".invalid/"));
    if let Some(container) = failing {
        let message = format!("Back-off pulling image {}", container["image"]);
        let waiting = json!({"reason": "ImagePullBackOff", "message": message});
        let status = json!({"name": container["name"], "image": container["image"], "state": {"waiting": waiting}});
        let labels = deployment.at("spec.template.metadata.labels");
        store.put(json!({
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": pod, "namespace": namespace, "labels": labels},
            "status": {"phase": "Pending", "containerStatuses": [status]},
        }));
    }
    let replicas = deployment.at("spec.replicas").as_i64().unwrap_or(1);
    let (ready, available) = if failing.is_some() { (0, "False") } else { (replicas, "True") };
    deployment.set("metadata.generation", generation);
    deployment["status"] = json!({
        "observedGeneration": generation,
        "replicas": replicas,
        "updatedReplicas": replicas,
        "readyReplicas": ready,
        "conditions": [
            {"type": "Available", "status": available},
            {"type": "Progressing", "status": "True"},
        ],
    });
    store.put(deployment)
}
