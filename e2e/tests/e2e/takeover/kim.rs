//! Clusters as KIM leaves them, and KIM's CRD.

use std::fs;

use k8s_openapi::jiff::Timestamp;
use trellis_e2e::*;

/// How far KIM had come with a cluster when it was stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Left {
    Settled,
    Hibernated,
    InRoutineReconcile,
    BeforeCreate,
    Creating,
    /// KIM waits for ever on a Shoot that ran out of quota.
    OutOfQuota,
    BeforeKubeconfig,
    BeforeDelete,
    Deleting,
    AfterDelete,
}

/// The objects of one cluster, to be changed before they are laid out.
pub(super) struct KimCluster {
    pub(super) runtime: Value,
    pub(super) shoot: Value,
    /// Those of the optional features.
    pub(super) conditions: Vec<Value>,
    authentication: Value,
    cluster: Value,
    secret: Value,
}

impl KimCluster {
    pub(super) fn new(world: &World, name: &str) -> Self {
        let text = include_str!("kim.yaml").replace("NAMESPACE", world.namespace());
        let [runtime, shoot, authentication, cluster, secret] =
            documents(&text.replace("NAME", name)).unwrap().try_into().unwrap();
        Self { runtime, shoot, conditions: Vec::new(), authentication, cluster, secret }
    }

    /// The gardenlet should be held meanwhile, or it finishes what is meant to be under way.
    pub(super) async fn lay_out(self, world: &World, left: Left) {
        use Left::*;
        let name = self.runtime.name();
        world.apply(&self.runtime).await;
        if !matches!(left, BeforeCreate | AfterDelete) {
            world.lay_out_shoot(shoot_as(left, self.shoot.clone())).await;
        }
        if !matches!(left, Deleting | AfterDelete) {
            world.apply_to_garden(&self.authentication).await;
        }
        match left {
            Settled | Hibernated | InRoutineReconcile | BeforeDelete => self.store(world).await,
            BeforeKubeconfig => _ = world.apply(&self.cluster).await,
            OutOfQuota => world.fail(name, "quota"),
            Deleting => world.delete_shoot(name).await,
            BeforeCreate | Creating | AfterDelete => {}
        }
        if matches!(left, BeforeDelete | Deleting | AfterDelete) {
            world.delete(name).await;
        }
        world.script_runtime_status(name, status_as(left, &self.conditions)).await;
    }

    /// The GardenerCluster, and its Secret with a kubeconfig that works.
    async fn store(&self, world: &World) {
        let path = format!("{}/adminkubeconfig", world.shoot_path(self.shoot.name()));
        let request = json!({"spec": {"expirationSeconds": 86400}});
        let granted = world.garden().create(&path, &request).await.unwrap();
        let secret = (&self.secret).with("data.config", granted.text("status.kubeconfig"));
        let now = format!("{:.0}", Timestamp::now());
        world.apply(secret.with_annotation("operator.kyma-project.io/last-sync", &now)).await;

        let path = format!("{}/status", Api::path_of(&world.apply(&self.cluster).await));
        let stored = condition("KubeconfigManagement", "True", "KubeconfigSecretCreated");
        let status = json!({"status": {"state": "Ready", "conditions": [stored]}});
        world.api().patch(&path, &status).await.unwrap();
    }
}

fn shoot_as(left: Left, shoot: Value) -> Value {
    let under_way = |kind| json!({"type": kind, "state": "Processing", "progress": 14});
    match left {
        Left::Hibernated => shoot.with("spec.hibernation.enabled", true),
        Left::InRoutineReconcile => shoot.with("status.lastOperation", under_way("Reconcile")),
        Left::Creating | Left::OutOfQuota => {
            shoot.with("status.lastOperation", under_way("Create"))
        }
        _ => shoot,
    }
}

fn status_as(left: Left, of_features: &[Value]) -> Value {
    let created = condition("Provisioned", "True", "ShootCreationCompleted");
    let pending = |conditions: &[Value]| json!({"state": "Pending", "conditions": conditions});
    let mut done = vec![
        created.clone(),
        condition("KubeconfigReady", "True", "GardenerClusterCRReady"),
        condition("KymaSystemNSCreated", "True", "KymaSystemNSReady"),
        condition("OidcAndConfigMapConfigured", "True", "OidcAndConfigMapsConfigured"),
        condition("Configured", "True", "AdministratorsConfigured"),
    ];
    done.extend_from_slice(of_features);
    let state = match left {
        Left::BeforeCreate => {
            return pending(&[condition("Provisioned", "Unknown", "Initialised")]);
        }
        Left::Creating | Left::OutOfQuota => {
            return pending(&[condition("Provisioned", "Unknown", "Pending")]);
        }
        Left::BeforeKubeconfig => {
            let asked = condition("KubeconfigReady", "Unknown", "GardenerClusterCRCreated");
            return pending(&[created, asked]);
        }
        Left::Deleting | Left::AfterDelete => {
            done.push(condition("Deprovisioned", "True", "GardenerClusterCRDeleted"));
            "Terminating"
        }
        Left::Settled | Left::Hibernated | Left::InRoutineReconcile | Left::BeforeDelete => "Ready",
    };
    json!({"state": state, "provisioningCompleted": true, "conditions": done})
}

pub(super) fn condition(kind: &str, status: &str, reason: &str) -> Value {
    json!({
        "type": kind, "status": status, "reason": reason, "message": "Written by KIM",
        "lastTransitionTime": "2025-01-01T00:00:00Z",
    })
}

/// Gives Runtimes KIM's schema. The world needs a private server.
pub(super) async fn install_crd(world: &World) {
    let path = format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/runtimes.{GROUP}");
    let version = json!({
        "name": "v1", "served": true, "storage": true, "subresources": {"status": {}},
        "schema": {"openAPIV3Schema": schema()},
    });
    world.api().patch(&path, &json!({"spec": {"versions": [version]}})).await.unwrap();

    let (dry_run, incomplete) = (world.path("runtimes") + "?dryRun=All", minimal("incomplete"));
    let refused = async || {
        let outcome = world.api().create(&dry_run, &incomplete).await;
        outcome.err().filter(|error| error.code == 422)
    };
    eventually("KIM's schema to be in force", refused).await;
}

fn schema() -> Value {
    let fields = checkout().join("crates/api/tests/fixtures/wire-fields.tsv");
    let mut root = json!({"type": "object"});
    for line in fs::read_to_string(fields).unwrap().lines() {
        let ["Runtime", path, kind, presence] = line.split('\t').collect::<Vec<_>>()[..] else {
            continue;
        };
        let (mut node, mut parts) = (&mut root, path.split('.').peekable());
        while let Some(part) = parts.next() {
            if parts.peek().is_none() && presence == "required" {
                node["required"] = [node.texts("required"), vec![part]].concat().into();
            }
            node = match (part, part.strip_suffix("[]")) {
                ("*", _) => &mut node["additionalProperties"],
                (_, Some(list)) => &mut node["properties"][list]["items"],
                _ => &mut node["properties"][part],
            };
        }
        *node = match kind {
            "int-or-string" => json!({"x-kubernetes-int-or-string": true}),
            "raw" => json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true}),
            _ => json!({"type": kind}),
        };
    }
    let states = json!(["Pending", "Ready", "Failed", "Terminating"]);
    root.with("properties.status.properties.state.enum", states)
}
