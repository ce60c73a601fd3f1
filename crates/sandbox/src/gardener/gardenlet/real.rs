//! The writes that only the real API server needs of the scheduler and the gardenlet.

use serde_json::{Value, json};

use crate::gardener::garden::Garden;
use crate::gardener::shoot::CORE;
use crate::pki::RsaKey;
use crate::{ApiError, Json};

/// Publishes a cluster's authorities, of which the API server makes kubeconfigs.
pub(super) async fn publish_authorities(
    garden: &Garden,
    shoot: &Value,
    key: &RsaKey,
) -> anyhow::Result<()> {
    let [client_ca, cluster_ca] = garden.clusters.in_memory(shoot)?.ensure_client_ca(key)?;
    let metadata = |suffix: &str| json!({"name": format!("{}.{suffix}", shoot.name()), "namespace": garden.namespace});
    let secret = json!({
        "apiVersion": "core.gardener.cloud/v1beta1",
        "kind": "InternalSecret",
        "metadata": metadata("ca-client"),
        "stringData": {"ca.crt": client_ca, "ca.key": key.pkcs1_pem()?},
    });
    let config_map = json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": metadata("ca-cluster"),
        "data": {"ca.crt": cluster_ca},
    });
    garden.api.apply(&secret).await?;
    garden.api.apply(&config_map).await?;
    Ok(())
}

/// In a landscape the garbage collector does this, and none runs here.
pub(super) async fn delete_authorities(garden: &Garden, shoot: &Value) -> Result<(), ApiError> {
    let (namespace, name) = (&garden.namespace, shoot.name());
    for path in [
        format!("{CORE}/namespaces/{namespace}/internalsecrets/{name}.ca-client"),
        format!("/api/v1/namespaces/{namespace}/configmaps/{name}.ca-cluster"),
    ] {
        match garden.api.delete(&path).await {
            Err(error) if error.code != 404 => return Err(error),
            _ => {}
        }
    }
    Ok(())
}
