//! Reading and scripting the Gardener side of a world.

use std::sync::Arc;

use serde_json::{Value, json};
use trellis_sandbox::{ApiServer, Cluster, Json};

use crate::{Manifest, OrFail, World, eventually};

impl World {
    pub async fn shoots(&self) -> Vec<Value> {
        self.garden().list(&self.gardener().shoots_path()).await.or_fail("list Shoots")
    }

    pub async fn find_shoot(&self, name: &str) -> Option<Value> {
        self.garden().find(&self.shoot_path(name)).await.or_fail(&format!("read Shoot {name}"))
    }

    /// The Shoot as Gardener has it now.
    pub async fn shoot(&self, name: &str) -> Value {
        self.find_shoot(name).await.unwrap_or_else(|| panic!("there is no Shoot {name}"))
    }

    /// Waits until a Shoot exists and passes a test.
    pub async fn wait_for_shoot(
        &self,
        name: &str,
        what: &str,
        holds: impl Fn(&Value) -> bool,
    ) -> Value {
        let look = async || self.find_shoot(name).await.filter(&holds);
        eventually(&format!("Shoot {name} to show {what}"), look).await
    }

    pub async fn wait_until_shoot_is_gone(&self, name: &str) {
        let look = async || self.find_shoot(name).await.is_none().then_some(());
        eventually(&format!("Shoot {name} to be gone"), look).await;
    }

    /// The ConfigMaps in the project, but for the audit policy that every project starts with.
    pub async fn garden_config_maps(&self) -> Vec<Value> {
        let path = format!("/api/v1/namespaces/{}/configmaps", self.gardener().namespace());
        let mut found = self.garden().list(&path).await.or_fail("list ConfigMaps");
        found.retain(|config_map| config_map.name() != "example-audit-policy");
        found
    }

    /// Creates or updates a Secret, a binding or the like in the project.
    pub async fn apply_to_garden(&self, manifest: impl Manifest) -> Value {
        let object = manifest.with("metadata.namespace", self.gardener().namespace());
        self.garden().apply(&object).await.or_fail("write to Gardener")
    }

    /// Creates a Shoot through admission. The gardenlet takes it from there.
    pub async fn create_shoot(&self, manifest: impl Manifest) -> Value {
        let shoot = manifest.with("metadata.namespace", self.gardener().namespace());
        self.garden().create(&self.gardener().shoots_path(), &shoot).await.or_fail("create a Shoot")
    }

    /// Stores a Shoot as if it had been running for long: see [`Gardener::lay_out`](crate::Gardener::lay_out).
    pub async fn lay_out_shoot(&self, manifest: impl Manifest) -> Value {
        self.gardener().lay_out(manifest.into_value()).await.or_fail("lay out a Shoot")
    }

    /// Sends a merge patch through admission, as another owner would.
    pub async fn patch_shoot(&self, name: &str, patch: Value) -> Value {
        self.garden()
            .patch(&self.shoot_path(name), &patch)
            .await
            .or_fail(&format!("patch Shoot {name}"))
    }

    /// Reads, changes and replaces a Shoot, through admission.
    pub async fn edit_shoot(&self, name: &str, change: impl Fn(&mut Value)) -> Value {
        self.replace(&self.shoot_path(name), change).await.or_fail(&format!("edit Shoot {name}"))
    }

    /// Confirms a Shoot's deletion and asks for it, behind the operator's back.
    pub async fn delete_shoot(&self, name: &str) {
        let confirmation = json!({"confirmation.gardener.cloud/deletion": "true"});
        self.patch_shoot(name, json!({"metadata": {"annotations": confirmation}})).await;
        self.garden().delete(&self.shoot_path(name)).await.or_fail(&format!("delete Shoot {name}"));
    }

    /// Takes a Shoot from the gardenlet, waiting for it to exist, and merges a patch into its
    /// status. `world.gardener().release(name)` hands it back.
    pub async fn script_shoot_status(&self, name: &str, status: Value) -> Value {
        self.gardener().hold(name);
        self.wait_for_shoot(name, "that it exists", |_| true).await;
        let (path, patch) =
            (format!("{}/status", self.shoot_path(name)), json!({"status": status}));
        self.garden().patch(&path, &patch).await.or_fail(&format!("script Shoot {name}"))
    }

    /// Changes one health condition of a running Shoot. The gardenlet heals it with its next
    /// operation.
    pub async fn set_shoot_condition(
        &self,
        name: &str,
        kind: &str,
        status: &str,
        reason: &str,
        message: &str,
    ) {
        let change = |shoot: &mut Value| {
            let conditions = shoot.items("status.conditions");
            let index = conditions.iter().position(|condition| condition["type"] == kind);
            let index = index.unwrap_or_else(|| panic!("Shoot {name} has no condition {kind}"));
            let update = json!({"status": status, "reason": reason, "message": message});
            json_patch::merge(shoot.at_mut(&format!("status.conditions.{index}")), &update);
        };
        let path = format!("{}/status", self.shoot_path(name));
        self.replace(&path, change).await.or_fail(&format!("script Shoot {name}"));
    }

    /// Makes a Shoot's operations fail in one of the ways that `docs/sandbox.md` lists, until
    /// `world.gardener().mend(shoot)`. The Shoot need not exist yet.
    pub fn fail(&self, shoot: &str, failure: &str) {
        self.gardener().fail(shoot, failure).or_fail("script a failure");
    }

    /// Starts a reconcile of an unchanged Shoot, as Gardener does by itself, and makes it fail.
    pub async fn fail_routine_reconcile(&self, shoot: &str, failure: &str) {
        self.fail(shoot, failure);
        let order = json!({"metadata": {"annotations": {"gardener.cloud/operation": "reconcile"}}});
        self.patch_shoot(shoot, order).await;
    }

    /// A Shoot's in-memory cluster.
    pub async fn cluster(&self, shoot: &str) -> Arc<Cluster> {
        self.gardener().cluster(shoot).await.or_fail(&format!("find the cluster of {shoot}"))
    }

    /// Starts a real kube-apiserver as the cluster of a Shoot that does not exist yet.
    pub async fn real_cluster(&self, shoot: &str) -> Arc<ApiServer> {
        let server = ApiServer::start(&self.file(&format!("cluster-{shoot}"))).await;
        let server = Arc::new(server.or_fail("start a second kube-apiserver"));
        self.gardener()
            .use_as_cluster(shoot, server.clone())
            .await
            .or_fail("prepare a real cluster");
        server
    }

    pub fn shoot_path(&self, name: &str) -> String {
        format!("{}/{name}", self.gardener().shoots_path())
    }
}
