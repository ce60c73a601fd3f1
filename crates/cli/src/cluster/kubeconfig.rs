//! The kubeconfig that the operator stores for a Runtime.

use k8s_openapi::api::core::v1::Secret;
use kube::{Resource, ResourceExt};
use trellis_api::keys::kubeconfig::{EXPIRES_AT, LAST_SYNC};
use trellis_api::{GardenerCluster, Runtime, Timestamp};
use trellis_lifecycle::identity;

use super::runtimes::ControlPlane;

pub(crate) struct Stored {
    pub(crate) content: Vec<u8>,
    /// `None` for one that KIM wrote.
    pub(crate) expires_at: Option<Timestamp>,
}

impl ControlPlane {
    pub(crate) async fn kubeconfig(&self, runtime: &Runtime) -> anyhow::Result<Option<Stored>> {
        let (namespace, identity) = (runtime.namespace(), identity(runtime));
        let path = GardenerCluster::url_path(&(), namespace.as_deref());
        let cluster = self.server.get::<GardenerCluster>(&path, &identity.runtime_id).await?;
        // A copied manifest may still have the id of the original, whose cluster is another.
        let Some(cluster) = cluster.filter(|it| it.spec.shoot.name == identity.shoot) else {
            return Ok(None);
        };
        let target = cluster.spec.kubeconfig.secret;
        let path = Secret::url_path(&(), namespace.as_deref());
        let Some(secret) = self.server.get::<Secret>(&path, &target.name).await? else {
            return Ok(None);
        };
        let time = |key| secret.annotations().get(key)?.parse::<Timestamp>().ok();
        // KIM renews a kubeconfig and leaves the former expiry behind.
        let expires_at = time(EXPIRES_AT).filter(|expiry| Some(*expiry) > time(LAST_SYNC));
        let content = secret.data.and_then(|mut data| data.remove(&target.key));
        Ok(content.map(|content| Stored { content: content.0, expires_at }))
    }
}
