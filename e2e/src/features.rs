//! What the dedicated audit log and the runtime bootstrapper need in a world.

use std::fs;

use serde_json::{Value, json};
use trellis_sandbox::{Json, documents};

use crate::{Manifest, OrFail, World, checkout, eventually};

const AUDIT_GROUP: &str = "auditlogmanager.kyma-project.io";
/// In every AuditLog's read credentials and in the pull Secret.
pub const PASSWORD: &str = "correct-horse-battery";

impl World {
    /// Installs the CRD and the rights, and sets the flag for the next start.
    pub async fn enable_audit_logs(&self) {
        let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let version = json!({"name": "v1beta1", "served": true, "storage": true,
            "schema": {"openAPIV3Schema": schema}});
        let crd = json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("auditlogs.{AUDIT_GROUP}")},
            "spec": {"group": AUDIT_GROUP, "scope": "Namespaced", "versions": [version],
                "names": {"kind": "AuditLog", "plural": "auditlogs"}},
        });
        self.api().apply(&crd).await.or_fail("install the AuditLog CRD");
        let path = self.audit_logs_path();
        eventually("AuditLogs to be served", async || self.api().get(&path).await.ok()).await;
        self.grant("dedicated-audit-log", AUDIT_GROUP, "auditlogs").await;
        self.operator.set_flag("--dedicated-audit-logging-enabled");
    }

    /// Adds a free AuditLog with the tenant `tenant-<name>` and read credentials to the pool.
    pub async fn add_audit_log(&self, name: &str, region: &str) -> Value {
        let credentials = format!("{name}-read");
        self.apply(json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": credentials},
            "stringData": {"password": PASSWORD}}))
            .await;
        let config = json!({"serviceURL": "https://dedicated.example.com",
            "gardenerSecretName": "audit-eu", "readCredsSecretName": credentials});
        self.apply(json!({
            "apiVersion": format!("{AUDIT_GROUP}/v1beta1"),
            "kind": "AuditLog",
            "metadata": {"name": name},
            "spec": {"subaccountID": format!("tenant-{name}"), "regions": [region], "config": config},
            "status": {"state": "SiemApproved"},
        }))
        .await
    }

    pub async fn audit_log(&self, name: &str) -> Value {
        let path = format!("{}/{name}", self.audit_logs_path());
        self.api().get(&path).await.or_fail(&format!("read {path}"))
    }

    pub async fn patch_audit_log(&self, name: &str, patch: Value) -> Value {
        let path = format!("{}/{name}", self.audit_logs_path());
        self.api().patch(&path, &patch).await.or_fail(&format!("patch {path}"))
    }

    fn audit_logs_path(&self) -> String {
        format!("/apis/{AUDIT_GROUP}/v1beta1/namespaces/{}/auditlogs", self.namespace())
    }

    /// Writes all four sources, at version 1, and sets the flags for the next start.
    pub async fn enable_bootstrapper(&self) {
        self.set_bootstrapper_manifests(&bootstrapper_manifests("1", "registry.example.com")).await;
        self.apply(json!({"apiVersion": "v1", "kind": "ConfigMap",
            "metadata": {"name": "rt-bootstrapper-config"}, "data": {"mirror": "one"}}))
            .await;
        self.set_pull_password(PASSWORD).await;
        let kubeconfig = fs::read_to_string(self.file("kubeconfig")).or_fail("read the kubeconfig");
        let authority = kubeconfig.as_str().into_value();
        let authority = decoded(authority.at("clusters.0.cluster.certificate-authority-data"));
        let bundle = json!({"apiVersion": "certificates.k8s.io/v1beta1", "kind": "ClusterTrustBundle",
            "metadata": {"name": self.namespace()}, "spec": {"trustBundle": authority}});
        self.api().apply(&bundle).await.or_fail("write the trust bundle");
        self.grant("trust-bundle", "certificates.k8s.io", "clustertrustbundles").await;
        self.operator
            .set_flag("--runtime-bootstrapper-enabled")
            .set_flag("--runtime-bootstrapper-kcp-pull-secret-name=pull")
            .set_flag(&format!(
                "--runtime-bootstrapper-kcp-cluster-trust-bundle={}",
                self.namespace()
            ))
            .set_flag("--runtime-bootstrapper-skr-cluster-trust-bundle=platform");
    }

    pub async fn set_bootstrapper_manifests(&self, text: &str) {
        self.apply(json!({"apiVersion": "v1", "kind": "ConfigMap",
            "metadata": {"name": "runtime-bootstrapper-manifests"}, "data": {"manifests.yaml": text}}))
            .await;
    }

    pub async fn set_pull_password(&self, password: &str) {
        let config = json!({"auths": {"registry.example.com": {"password": password}}});
        self.apply(json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "pull"},
            "type": "kubernetes.io/dockerconfigjson",
            "stringData": {".dockerconfigjson": config.to_string()}}))
            .await;
    }

    /// Applies the shipped RBAC of a component, and waits until it is in force.
    async fn grant(&self, component: &str, group: &str, resource: &str) {
        let (path, namespace) =
            (format!("config/components/{component}/rbac.yaml"), self.namespace());
        let text = fs::read_to_string(checkout().join(&path)).or_fail(&format!("read {path}"));
        let text =
            text.replace("kcp-system", namespace).replace("trellis-", &format!("{namespace}-"));
        for object in documents(&text).or_fail("read a role") {
            self.api().apply(&object).await.or_fail("grant a right");
        }
        let review = json!({"spec": {
            "user": format!("system:serviceaccount:{namespace}:trellis"),
            "resourceAttributes": {"group": group, "resource": resource, "verb": "list", "namespace": namespace},
        }});
        eventually("the right to be in force", async || {
            let reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
            self.api()
                .create(reviews, &review)
                .await
                .ok()
                .filter(|it| it["status"]["allowed"] == true)
        })
        .await;
    }

    /// Fails if a Runtime's statuses or events, or the operator's log, show a Secret of these.
    pub async fn assert_password_is_not_shown(&self, runtime: &str) {
        let shown = json!([self.history(runtime), self.events(runtime).await, self.operator.log()]);
        let secrets = self.list("secrets").await;
        let values = secrets.iter().flat_map(|it| it["data"].as_object().into_iter().flatten());
        let encoded = values.map(|(_, value)| value).filter(|it| decoded(it).contains(PASSWORD));
        let shown = shown.to_string();
        for password in encoded.filter_map(Value::as_str).chain([PASSWORD]) {
            assert!(!shown.contains(password), "{password} is in {shown}");
        }
    }
}

/// The text of a base64 value.
pub fn decoded(value: &Value) -> String {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let bytes = BASE64_STANDARD.decode(value.as_str().unwrap_or_default());
    String::from_utf8_lossy(&bytes.or_fail("decode a value")).into_owned()
}

/// The Deployment, and after it a ConfigMap without a namespace that has `---` in a value.
pub fn bootstrapper_manifests(version: &str, registry: &str) -> String {
    format!(
        "apiVersion: apps/v1
kind: Deployment
metadata:
  name: rt-bootstrapper-controller-manager
  namespace: kyma-system
  labels: {{app.kubernetes.io/version: '{version}'}}
spec:
  selector: {{matchLabels: {{app: bootstrapper}}}}
  template:
    metadata: {{labels: {{app: bootstrapper}}}}
    spec:
      containers: [{{name: manager, image: '{registry}/bootstrapper:{version}'}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {{name: release-notes}}
data:
  notes: '--- version {version} ---'
"
    )
}
