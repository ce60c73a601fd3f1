//! What a cluster's users and Kyma put into it to get a registry cache, and what becomes of that.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use trellis_sandbox::{Json, schemaless_crd};

use crate::{OrFail, World};

/// The two CRDs, and then a Kyma that has the module.
pub fn cache_module() -> [Value; 3] {
    let crd = |group: &str, version: &str, kind: &str| {
        let mut crd = schemaless_crd(&format!("{group}/{version}"), kind, "Namespaced");
        crd.set("spec.versions.0.subresources", json!({"status": {}}));
        crd
    };
    let kyma = json!({
        "apiVersion": "operator.kyma-project.io/v1beta2",
        "kind": "Kyma",
        "metadata": {"name": "default", "namespace": "kyma-system"},
        "spec": {"modules": [{"name": "registry-cache"}]},
    });
    [
        crd("operator.kyma-project.io", "v1beta2", "Kyma"),
        crd("core.kyma-project.io", "v1beta1", "RegistryCacheConfig"),
        kyma,
    ]
}

/// A RegistryCacheConfig in `default` for `<name>.example.com`, with the credentials `pull`.
pub fn cache_config(name: &str) -> Value {
    json!({
        "apiVersion": "core.kyma-project.io/v1beta1",
        "kind": "RegistryCacheConfig",
        "metadata": {"name": name, "namespace": "default"},
        "spec": {"upstream": format!("{name}.example.com"), "secretReferenceName": "pull"},
    })
}

/// The Secret `default/pull`.
pub fn pull_secret(password: &str) -> Value {
    let [username, password] = ["robot", password].map(|text| BASE64_STANDARD.encode(text));
    json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "pull", "namespace": "default"},
        "data": {"username": username, "password": password},
    })
}

/// The entries of a Shoot's registry-cache extension.
pub fn caches_of(shoot: &Value) -> &[Value] {
    let extension = shoot.entry("spec.extensions", "type", "registry-cache");
    extension.map_or(&[], |extension| extension.items("providerConfig.caches"))
}

impl World {
    /// The copies of registry credentials in the project.
    pub async fn cache_secrets(&self) -> Vec<Value> {
        let path = format!("/api/v1/namespaces/{}/secrets", self.gardener().namespace());
        let mut found = self.garden().list(&path).await.or_fail("list the project's Secrets");
        found.retain(|secret| secret.name().starts_with("reg-cache-"));
        found
    }

    /// Waits until the project's only copy has this password and the Runtime is `Ready`. Returns
    /// that copy, which the Shoot's first cache must refer to by then.
    pub async fn wait_for_cache_password(&self, name: &str, password: &str) -> Value {
        let look = async || {
            let [copy] = <[Value; 1]>::try_from(self.cache_secrets().await).ok()?;
            (copy["data"] == pull_secret(password)["data"]).then_some(copy)
        };
        let copy = crate::eventually("the password to be copied", look).await;
        self.wait_for_condition(name, "RegistryCacheConfigured", "True").await;
        self.wait_for_state(name, "Ready").await;

        let shoot = self.shoot(name).await;
        assert_eq!(caches_of(&shoot)[0].text("secretReferenceName"), copy.name());
        let resources = shoot.items("spec.resources").iter().map(|it| it.text("resourceRef.name"));
        let copies = resources.filter(|name| name.starts_with("reg-cache-"));
        assert_eq!(Vec::from_iter(copies), [copy.name()]);
        copy
    }
}
