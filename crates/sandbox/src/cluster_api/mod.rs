//! Cluster API, in two ways.
//!
//! ```text
//! Managers ─► kube-apiserver ◄─ Provider ─► a kube-apiserver for each Cluster
//!                   │
//!                   └─► recorded.jsonl ─► install_cluster_api
//! ```
//!
//! The conformance test runs Cluster API's own [`Managers`], with the sandbox as their
//! [`Provider`]. All else needs no Go, and gets the objects that this test has recorded.

mod managers;
mod provider;
mod recording;
mod workload;

pub use managers::Managers;
pub use provider::Provider;
pub use recording::{BOOT_LOG, install_cluster_api, recorded_clusters};

use crate::landscape::apply_all;
use crate::{Api, documents};

const RBAC: &str = include_str!("../../../../config/sources/cluster-api.yaml");
const CORE: &str = "cluster.x-k8s.io/v1beta2";

/// Gives the operator's account in `namespace` the shipped role for `--source cluster-api`.
async fn grant_role(api: &Api, namespace: &str) -> anyhow::Result<()> {
    let rbac = RBAC.replace("kcp-system", namespace);
    let own_name = format!("trellis-cluster-api:{namespace}");
    apply_all(api, documents(&rbac.replace("trellis-cluster-api", &own_name))?).await
}
