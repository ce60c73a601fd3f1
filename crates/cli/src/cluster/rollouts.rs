//! Reading and steering RuntimeRollouts.

use anyhow::{Context, ensure};
use kube::api::{ListParams, Patch, PatchParams};
use kube::core::Request;
use kube::{Resource, ResourceExt};
use serde_json::Value;
use trellis_api::names::is_dns_name;
use trellis_api::rollout::RuntimeRollout;

use super::runtimes::{ControlPlane, Scope};

impl ControlPlane {
    pub(crate) async fn rollouts(
        &self,
        namespace: Option<&str>,
    ) -> anyhow::Result<Vec<RuntimeRollout>> {
        let path = RuntimeRollout::url_path(&(), namespace);
        self.server.list(&path, ListParams::default()).await.context("cannot list RuntimeRollouts")
    }

    pub(crate) async fn rollout(&self, name: &str) -> anyhow::Result<RuntimeRollout> {
        ensure!(is_dns_name(name), "{name:?} is not the name of a RuntimeRollout");
        let scope = Scope::default();
        let path = RuntimeRollout::url_path(&(), self.namespace(&scope));
        let found = self.server.get(&path, name).await;
        let found = found.with_context(|| format!("cannot read RuntimeRollout {name}"))?;
        found.with_context(|| format!("there is no RuntimeRollout {name} {}", self.place(&scope)))
    }

    /// Sends a merge patch. Returns false if the rollout has changed since it was read.
    pub(crate) async fn patch_unchanged(
        &self,
        rollout: &RuntimeRollout,
        mut patch: Value,
    ) -> anyhow::Result<bool> {
        patch["metadata"]["resourceVersion"] = rollout.resource_version().into();
        let path = RuntimeRollout::url_path(&(), rollout.namespace().as_deref());
        let name = rollout.name_any();
        let request =
            Request::new(&path).patch(&name, &PatchParams::default(), &Patch::Merge(patch))?;
        match self.server.send(self.server.client.request_text(request)).await? {
            Ok(body) => {
                self.server.decode::<RuntimeRollout>(&path, &name, body.as_bytes()).map(|_| true)
            }
            Err(status) if status.code == 409 => Ok(false),
            Err(status) => Err(self.server.refusal(&status)),
        }
    }
}
