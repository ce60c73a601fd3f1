//! Clusters that no Runtime stands for.

use serde_json::{Value, json};
use trellis_sandbox::Json;

use crate::{Manifest, OrFail, World, eventually, minimal};

/// The failing Clusters of [`trellis_sandbox::install_cluster_api`], with their causes.
pub const CLUSTER_API_FAILURES: [(&str, &str); 4] = [
    ("over-quota", "QuotaExceeded"),
    ("no-boot", "BootstrapFailed"),
    ("no-node", "NodeJoinTimeout"),
    ("stuck-drain", "DrainBlocked"),
];

impl World {
    /// The manifest of a Shoot that bears no mark of a Runtime.
    pub async fn plain_shoot(&self, name: &str) -> Value {
        let manifest = self.write("plain.json", minimal(name).to_string());
        let render = ["render", &manifest, "--config=converter-config.json", "-o=json"];
        let mut shoot = self.trellis(&render).await.exits_with(0).json();
        shoot.unset("spec.kubernetes.kubeAPIServer", "structuredAuthentication");
        shoot.with("metadata", json!({"name": name}))
    }

    /// The path of one of Cluster API's own resources in this world's namespace.
    pub fn cluster_api_path(&self, resource: &str) -> String {
        format!("/apis/cluster.x-k8s.io/v1beta2/namespaces/{}/{resource}", self.namespace())
    }

    /// Gives both workers of a Cluster a node, as Cluster API would once they have joined.
    pub async fn join_nodes(&self, cluster: &str) {
        let workers =
            format!("machines?labelSelector=cluster.x-k8s.io/deployment-name={cluster}-md");
        let workers = self.api().list(&self.cluster_api_path(&workers)).await;
        for name in workers.or_fail("list the workers").iter().map(Json::name) {
            let healthy = json!({"type": "NodeHealthy", "status": "True"});
            let patch = json!({"status": {"nodeRef": {"name": name}, "conditions": [healthy]}});
            let path = self.cluster_api_path(&format!("machines/{name}"));
            self.api().patch(&path, &patch).await.or_fail("give a Machine its node");
        }
    }

    /// Waits until the history of `cluster/NAME` or `shoot/NAME` is this one incident.
    pub async fn wait_for_only_incident(&self, id: &str, cause: &str, outcome: &str) {
        eventually(&format!("{id} to have only a {cause} that is {outcome}"), async || {
            let history = self.trellis(&["history", id, "-o=json"]).await.json();
            let [only] = history.items("incidents") else { return None };
            (only["cause"] == cause && only["outcome"] == outcome).then_some(())
        })
        .await;
    }
}
