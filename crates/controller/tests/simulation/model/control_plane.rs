//! The control plane's API server. Its only refusals are about existence and versions.

use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;
use serde::Deserialize;
use serde_json::Value;
use trellis_api::{Binding, GardenerCluster, Runtime, RuntimeStatus};

use super::objects::LiveRuntime;
use super::servers::Servers;
use super::status::{Rejection, Reply, at_version};
use super::table::{Object, Stored, Table};

/// The object that a write with this `metadata` applies to.
fn target<T: Object>(table: &Table<T>, name: &str, metadata: &Value) -> Reply<Stored<T>> {
    at_version(table.get(name).ok_or(Rejection::NotFound)?, metadata["resourceVersion"].as_str())
}

impl Servers {
    /// Returns the response, which shows the Runtime even if that was the end of it.
    pub(super) fn store_runtime(&mut self, live: LiveRuntime) -> String {
        if live.runtime.finalizers().is_empty() {
            self.oracle.bound.remove(live.name());
        } else if matches!(Binding::of(&live.runtime), Ok(Some(_))) {
            self.oracle.bound.insert(live.name().to_owned(), live.claim.clone());
        }
        if live.is_deleting() && live.runtime.finalizers().is_empty() {
            self.check_removal(&live);
            self.runtimes.remove(live.name());
            return live.to_json();
        }
        self.runtimes.put(live).json()
    }

    pub(super) fn patch_runtime(&mut self, name: &str, patch: &Value) -> Reply<String> {
        let patch = &patch["metadata"];
        let live = target(&self.runtimes, name, patch)?;
        let mut runtime = live.runtime.clone();
        for (key, value) in patch["annotations"].as_object().into_iter().flatten() {
            match value.as_str() {
                Some(value) => runtime.annotations_mut().insert(key.clone(), value.to_owned()),
                None => runtime.annotations_mut().remove(key),
            };
        }
        runtime.metadata.finalizers = Deserialize::deserialize(&patch["finalizers"]).unwrap();
        if runtime.metadata == live.runtime.metadata {
            return Ok(live.json());
        }
        Ok(self.store_runtime(LiveRuntime::new(runtime, live.order)))
    }

    pub(super) fn update_status(&mut self, name: &str, body: &Value) -> Reply<String> {
        let live = target(&self.runtimes, name, &body["metadata"])?;
        let mut status = RuntimeStatus::deserialize(&body["status"]).unwrap();
        if !self.is_neighbour {
            self.check_status(&live, &status);
        }
        if self.prunes {
            prune(&mut status);
        }
        let runtime = Runtime { status: Some(status), ..live.runtime.clone() };
        Ok(self.store_runtime(LiveRuntime::new(runtime, live.order)))
    }

    pub(super) fn create_cluster(&mut self, mut cluster: GardenerCluster) -> Reply<String> {
        if self.clusters.get(cluster.name()).is_some() {
            return Err(Rejection::AlreadyExists);
        }
        cluster.metadata.uid = Some(self.uid());
        Ok(self.clusters.put(cluster).json())
    }

    pub(super) fn update_cluster(&mut self, cluster: GardenerCluster) -> Reply<String> {
        let live = self.clusters.get(cluster.name()).ok_or(Rejection::NotFound)?;
        at_version(live, cluster.metadata.resource_version.as_deref())?;
        Ok(self.store_cluster(cluster))
    }

    pub(super) fn update_cluster_status(&mut self, name: &str, body: &Value) -> Reply<String> {
        let live = target(&self.clusters, name, &body["metadata"])?;
        let status = Deserialize::deserialize(&body["status"]).unwrap();
        Ok(self.store_cluster(GardenerCluster { status, ..(*live).clone() }))
    }

    pub(super) fn store_cluster(&mut self, cluster: GardenerCluster) -> String {
        if cluster.metadata.deletion_timestamp.is_some() && cluster.finalizers().is_empty() {
            self.clusters.remove(cluster.name());
            return cluster.to_json();
        }
        self.clusters.put(cluster).json()
    }

    /// Returns the GardenerCluster if a finalizer holds it.
    pub(super) fn delete_cluster(&mut self, name: &str, uid: &str) -> Reply<Option<String>> {
        let mut cluster = (*self.clusters.get(name).ok_or(Rejection::NotFound)?).clone();
        if cluster.uid().as_deref() != Some(uid) {
            return Err(Rejection::Conflict);
        }
        self.check_cluster_deletion(&cluster);
        cluster.metadata.deletion_timestamp.get_or_insert(Time(self.now));
        let held = !cluster.finalizers().is_empty();
        Ok(Some(self.store_cluster(cluster)).filter(|_| held))
    }

    /// Updates the Secret if it has a resource version, and creates it otherwise.
    pub(super) fn write_secret(&mut self, mut secret: Secret) -> Reply<String> {
        match (self.secrets.get(secret.name()), secret.resource_version()) {
            (None, None) => secret.metadata.uid = Some(self.uid()),
            (None, Some(_)) => return Err(Rejection::NotFound),
            (Some(_), None) => return Err(Rejection::AlreadyExists),
            (Some(live), Some(version)) => _ = at_version(live, Some(&version))?,
        }
        self.check_secret(&secret);
        Ok(self.secrets.put(secret).json())
    }

    pub(super) fn delete_secret(&mut self, name: &str, version: Option<&str>) -> Reply<()> {
        at_version(self.secrets.get(name).ok_or(Rejection::NotFound)?, version)?;
        self.secrets.remove(name);
        Ok(())
    }
}
/// Leaves what KIM's CRD has room for.
pub(super) fn prune(status: &mut RuntimeStatus) {
    (status.observed_generation, status.progress) = (None, None);
    (status.shoot, status.last_handled_retry) = (None, None);
    (status.diagnoses, status.steps) = (Vec::new(), Vec::new());
    (status.deletion_policy, status.versions) = (None, Vec::new());
}
