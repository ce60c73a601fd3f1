//! Conditions: their wire form, their types, and the reasons that are no failure.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumMessage, EnumString, IntoStaticStr};

/// One aspect of the object's state.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// The aspect that this condition describes.
    #[serde(rename = "type")]
    #[schemars(length(max = 316))]
    pub type_: String,
    /// True, False or Unknown.
    pub status: ConditionStatus,
    /// A cause when something is wrong, otherwise a milestone.
    #[schemars(length(min = 1, max = 1024), pattern(r"^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$"))]
    pub reason: String,
    /// The same, for people.
    #[schemars(length(max = 32768))]
    pub message: String,
    /// The generation of the object that was judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub observed_generation: Option<i64>,
    /// When `status` last changed.
    pub last_transition_time: Time,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[derive(Deserialize, Display, IntoStaticStr, JsonSchema, Serialize)]
pub enum ConditionStatus {
    True,
    False,
    Unknown,
}

/// The conditions of a Runtime, in the order in which status lists them.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[derive(Display, EnumIter, EnumMessage, EnumString, IntoStaticStr)]
#[non_exhaustive]
pub enum ConditionType {
    /// `state` is `Ready`, `Healthy` is not `False`, and nothing is `Stalled`.
    Ready,
    /// Present only while true: something is under way or retrying.
    Reconciling,
    /// Present only while true: someone must act.
    Stalled,
    /// Present only while true: an annotation keeps Trellis from updating the Shoot.
    Suspended,
    /// The spec passed Trellis's checks and Gardener's.
    SpecValid,
    /// The Shoot has succeeded with this generation of the spec.
    Provisioned,
    /// The kubeconfig is stored in its Secret.
    KubeconfigReady,
    /// The namespace `kyma-system` exists in the cluster.
    KymaSystemNSCreated,
    /// The provisioning info and the OpenIDConnect objects are in the cluster.
    OidcAndConfigMapConfigured,
    /// The administrators are bound to `cluster-admin`.
    Configured,
    /// Present with collected registry caches: the Shoot has them, with their current credentials.
    RegistryCacheConfigured,
    /// Present during deletion: how far it has come.
    Deprovisioned,
    /// Gardener can reach the cluster's API server.
    APIServerAvailable,
    /// Gardener finds the control plane healthy.
    ControlPlaneHealthy,
    /// Gardener finds monitoring and logging healthy.
    ObservabilityComponentsHealthy,
    /// Gardener finds every node ready.
    EveryNodeReady,
    /// Gardener finds the system components healthy.
    SystemComponentsHealthy,
    /// Trellis can reach the cluster with the stored kubeconfig.
    Reachable,
    /// The summary of Gardener's five health conditions and `Reachable`.
    Healthy,
    /// No version expires soon, and the latest maintenance did not fail. No input of `Ready`.
    VersionsSupported,
    /// Present only while true: nodes wait for someone to update them in place. No input of `Ready`.
    ManualUpdatePending,
    /// With a dedicated audit log: the Shoot writes to it.
    CustomAuditLogConfigured,
    /// With a dedicated audit log: the credentials to read it are in the cluster.
    AuditLogCredentialsCopied,
    /// With the runtime bootstrapper: its Deployment is current and up.
    RuntimeBootstrapperReady,
}

impl ConditionType {
    /// The conditions that are mirrored from the Shoot.
    pub const SHOOT_HEALTH: [Self; 5] = [
        Self::APIServerAvailable,
        Self::ControlPlaneHealthy,
        Self::ObservabilityComponentsHealthy,
        Self::EveryNodeReady,
        Self::SystemComponentsHealthy,
    ];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// A condition's reason when nothing is wrong. A failure's reason is its [`Cause`](crate::Cause).
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[derive(Display, EnumIter, EnumMessage, EnumString, IntoStaticStr)]
#[non_exhaustive]
pub enum Milestone {
    /// The cluster is ready.
    Ready,
    /// An earlier step has to finish first.
    Waiting,
    /// The spec was accepted.
    SpecAccepted,
    /// The Shoot is being created.
    Creating,
    /// The Shoot is being brought in line with the spec.
    Updating,
    /// The force annotation asks for an update.
    UpdateForced,
    /// The suspend annotation holds updates back.
    UpdatesSuspended,
    /// The update falls under the rollout limit, and waits for its turn in the fleet.
    RolloutQueued,
    /// The Shoot takes changes only in its maintenance window.
    AwaitingMaintenanceWindow,
    /// The control plane is moving to another seed.
    Migrating,
    /// Another Shoot of this name has to finish deleting.
    AwaitingShootName,
    /// Gardener created the Shoot.
    ShootCreationCompleted,
    /// Gardener reconciled the Shoot.
    ConfigurationCompleted,
    /// The kubeconfig has been asked for.
    GardenerClusterCRCreated,
    /// The kubeconfig is stored.
    GardenerClusterCRReady,
    /// The cluster is being set up.
    SettingUp,
    /// The namespace `kyma-system` exists.
    KymaSystemNSReady,
    /// The provisioning info and the OpenIDConnect objects are written.
    OidcAndConfigMapsConfigured,
    /// The administrators' bindings match the spec.
    AdministratorsConfigured,
    /// The Shoot has the cluster's registry caches.
    RegistryCacheConfigured,
    /// The GardenerCluster and its Secret are being deleted.
    GardenerClusterCRDeleted,
    /// The Shoot is being deleted.
    GardenerShootDeleted,
    /// The check passed.
    Healthy,
    /// Gardener's check has no verdict yet.
    Progressing,
    /// Nothing has been checked yet.
    NotChecked,
    /// The cluster is hibernated, so it is neither checked nor set up.
    Hibernated,
    /// No version of the cluster expires soon.
    Supported,
    /// The Shoot writes to its dedicated audit log.
    CustomAuditLogConfigured,
    /// The audit log's read credentials are in the cluster.
    CredentialsCopied,
    /// The runtime bootstrapper is installed, and not up yet.
    RuntimeBootstrapperInstallationInProgress,
    /// The runtime bootstrapper is upgraded, and not up yet.
    RuntimeBootstrapperUpgradeInProgress,
    /// The runtime bootstrapper is running.
    RuntimeBootstrapperConfigured,
}

impl Milestone {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
