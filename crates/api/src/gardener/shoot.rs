//! What Trellis follows of a Shoot: its marks, a few switches, and its status.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::EnumString;

use super::pools::{Pool, PoolVersions, Provider, Versioned};
use super::references::{Acl, CacheSecrets};

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Shoot {
    pub metadata: ShootMeta,
    pub spec: ShootSpec,
    pub status: ShootStatus,
}

impl Shoot {
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata.annotations.get(key).map(String::as_str)
    }

    pub fn is_deleting(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    /// Asleep, going to sleep or waking up.
    pub fn is_hibernated(&self) -> bool {
        self.status.hibernated || self.spec.hibernation.enabled
    }

    /// Hibernation is switched off, but the cluster is not up yet.
    pub fn is_waking(&self) -> bool {
        self.status.hibernated && !self.spec.hibernation.enabled
    }

    /// When the latest rotation of the certificate authorities had its new ones in place.
    /// Kubeconfigs from before then stop working once the rotation is completed.
    pub fn authority_prepared_at(&self) -> Option<&Time> {
        let rotation = self.status.credentials.as_ref()?.rotation.as_ref()?;
        rotation.certificate_authorities.as_ref()?.last_initiation_finished_time.as_ref()
    }

    /// Whether the control plane is moving to another seed. Only a restore that succeeded ends it.
    pub fn is_migrating(&self) -> bool {
        let rescheduled = matches!(
            (&self.spec.seed_name, &self.status.seed_name),
            (Some(wanted), Some(actual)) if wanted != actual
        );
        rescheduled
            || self.status.last_operation.as_ref().is_some_and(|last| match last.kind() {
                OperationType::Migrate => true,
                OperationType::Restore => last.outcome() != OperationState::Succeeded,
                _ => false,
            })
    }

    /// The latest operation, unless it describes an older spec.
    pub fn current_operation(&self) -> Option<&LastOperation> {
        let current = self.status.observed_generation >= self.metadata.generation;
        self.status.last_operation.as_ref().filter(|_| current)
    }

    /// Whether Gardener retries a `Failed` operation by itself: after throttling, or in the next
    /// maintenance window.
    pub fn revives_itself(&self) -> bool {
        let mut codes = self.status.last_errors.iter().flat_map(|error| &error.codes);
        codes.any(|code| code == "ERR_INFRA_RATE_LIMITS_EXCEEDED")
            || self.annotation("maintenance.shoot.gardener.cloud/needs-retry-operation")
                == Some("true")
    }

    pub fn domain(&self) -> Option<&str> {
        self.spec.dns.domain.as_deref()
    }

    pub fn pools(&self) -> &[Pool] {
        &self.spec.provider.pools
    }

    pub fn kubernetes_version(&self) -> Option<&str> {
        self.spec.kubernetes.as_ref()?.version.as_deref()
    }

    pub fn pool_versions(&self) -> impl Iterator<Item = (&Pool, &PoolVersions)> {
        self.pools().iter().zip(&self.spec.provider.versions)
    }

    /// The name of its CloudProfile. `None` for a NamespacedCloudProfile, which may move expiry dates.
    pub fn cloud_profile(&self) -> Option<&str> {
        match &self.spec.cloud_profile {
            Some(profile) => (profile.kind != "NamespacedCloudProfile").then_some(&*profile.name),
            None => self.spec.cloud_profile_name.as_deref(),
        }
    }

    /// The pools whose nodes wait for someone to start their in-place update.
    pub fn pending_manual_updates(&self) -> &[String] {
        let pending = self.status.in_place_updates.as_ref();
        let pending = pending.and_then(|updates| updates.pending_worker_updates.as_ref());
        pending.and_then(|pending| pending.manual_in_place_update.as_deref()).unwrap_or_default()
    }

    /// Whether spec changes wait for the maintenance window.
    pub fn confines_updates(&self) -> bool {
        self.spec.maintenance.confine_spec_update_rollout
    }

    /// The client ranges that its API server admits. Empty without an ACL.
    pub fn allowed_ranges(&self) -> &[String] {
        &self.spec.acl.0
    }

    /// The copies of registry credentials that it refers to.
    pub fn cache_secrets(&self) -> &[String] {
        &self.spec.cache_secrets.0
    }

    /// The URLs of the cluster's API server, without its other advertised addresses.
    pub fn api_endpoints(&self) -> impl Iterator<Item = &str> {
        const API: [&str; 4] = ["external", "internal", "wildcard-tls-seed-bound", "unmanaged"];
        let addresses = self.status.advertised_addresses.iter();
        addresses.filter(|address| API.contains(&&*address.name)).map(|address| &*address.url)
    }
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ShootMeta {
    pub name: String,
    pub uid: String,
    pub resource_version: String,
    pub generation: i64,
    pub creation_timestamp: Option<Time>,
    pub deletion_timestamp: Option<Time>,
    pub annotations: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ShootSpec {
    pub seed_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    purpose: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cloud_profile: Option<ProfileReference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cloud_profile_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kubernetes: Option<Versioned>,
    dns: Dns,
    hibernation: Hibernation,
    maintenance: Maintenance,
    provider: Provider,
    #[serde(rename = "extensions", skip_serializing_if = "Acl::is_empty")]
    acl: Acl,
    #[serde(rename = "resources", skip_serializing_if = "CacheSecrets::is_empty")]
    cache_secrets: CacheSecrets,
}

impl ShootSpec {
    pub fn purpose(&self) -> Option<&str> {
        self.purpose.as_deref()
    }
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
struct Dns {
    domain: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
struct Hibernation {
    enabled: bool,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Maintenance {
    confine_spec_update_rollout: bool,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
struct ProfileReference {
    kind: String,
    name: String,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ShootStatus {
    /// The generation on which an attempt has started, not one that has succeeded.
    pub observed_generation: i64,
    pub last_operation: Option<LastOperation>,
    pub last_errors: Vec<LastError>,
    pub conditions: Vec<HealthCheck>,
    pub constraints: Vec<HealthCheck>,
    pub hibernated: bool,
    pub seed_name: Option<String>,
    pub advertised_addresses: Vec<Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_maintenance: Option<LastMaintenance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    in_place_updates: Option<InPlaceStatus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    credentials: Option<Credentials>,
}

/// What Gardener did in the latest maintenance window in which it had something to do.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct LastMaintenance {
    pub state: String,
    pub description: String,
    pub failure_reason: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct InPlaceStatus {
    pending_worker_updates: Option<PendingUpdates>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct PendingUpdates {
    manual_in_place_update: Option<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
struct Credentials {
    rotation: Option<Rotation>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Rotation {
    certificate_authorities: Option<AuthorityRotation>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct AuthorityRotation {
    last_initiation_finished_time: Option<Time>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LastOperation {
    /// Create, Reconcile, Delete, Migrate or Restore.
    #[serde(rename = "type", default)]
    pub type_: String,
    /// Pending, Processing, Error, Failed, Succeeded or Aborted.
    #[serde(default)]
    pub state: String,
    /// The tasks that are running, or the outcome.
    #[serde(default)]
    pub description: String,
    /// The share of tasks that are done, in percent.
    #[serde(default)]
    pub progress: i32,
    /// When Gardener last wrote this.
    #[serde(default)]
    pub last_update_time: Option<Time>,
}

impl LastOperation {
    pub fn kind(&self) -> OperationType {
        self.type_.parse().unwrap_or(OperationType::Other)
    }

    pub fn outcome(&self) -> OperationState {
        self.state.parse().unwrap_or(OperationState::Other)
    }
}

#[derive(Clone, Copy, Debug, EnumString, Eq, PartialEq)]
#[non_exhaustive]
pub enum OperationType {
    Create,
    Reconcile,
    Delete,
    Migrate,
    Restore,
    Other,
}

#[derive(Clone, Copy, Debug, EnumString, Eq, PartialEq)]
#[non_exhaustive]
pub enum OperationState {
    Pending,
    Processing,
    /// The attempt failed, and another follows.
    Error,
    /// Gardener gave up.
    Failed,
    Succeeded,
    Aborted,
    Other,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LastError {
    /// The error's text.
    #[serde(default)]
    pub description: String,
    /// The task that failed.
    #[serde(default, rename = "taskID", skip_serializing_if = "Option::is_none")]
    pub task_id: Option<String>,
    /// Gardener's guesses at the kind of error, such as ERR_INFRA_QUOTA_EXCEEDED.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub codes: Vec<String>,
    /// When Gardener last wrote this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_update_time: Option<Time>,
}

/// One of a Shoot's conditions or constraints. Its status may also be `Progressing`.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct HealthCheck {
    #[serde(rename = "type")]
    pub type_: String,
    pub status: String,
    pub reason: String,
    pub message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub codes: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Address {
    pub name: String,
    pub url: String,
}
