//! The status of a Runtime.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoStaticStr};

use crate::gardener::{LastError, LastOperation};
use crate::{ComponentVersion, Condition, ConditionType, DeletionPolicy, Diagnosis, Milestone};

/// Where the cluster stands, and why.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RuntimeStatus {
    /// Pending while something is under way or retrying, Ready once the spec is rolled out,
    /// Failed when someone must act, Terminating during deletion.
    pub state: State,
    /// The generation that this status describes; -1 until one has been looked at.
    // The CRD defaults it, so it is absent only while KIM's CRD is installed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// Readiness, the steps of provisioning, and the cluster's health.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// What is wrong, the deepest cause first; at most five.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnoses: Vec<Diagnosis>,
    /// How far the operation under way has come, in percent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<i32>,
    /// The steps from a spec to a usable cluster.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// The Shoot that belongs to this Runtime.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shoot: Option<ShootReference>,
    /// The versions of Kubernetes and of the machine images in the Shoot, with their expiry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<ComponentVersion>,
    /// What deleting the Runtime would do to its cluster now: Delete, Protect or Orphan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub deletion_policy: Option<DeletionPolicy>,
    /// Set when the Runtime first becomes Ready, and never cleared.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub provisioning_completed: bool,
    /// The last value of the retry annotation that was acted on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_handled_retry: Option<String>,
    /// Gardener's latest operation on the Shoot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shoot_last_operation: Option<LastOperation>,
    /// The errors of Gardener's latest attempt, redacted and bounded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shoot_last_errors: Vec<LastError>,
    /// Not written by Trellis; kept for existing clients.
    #[serde(default, rename = "auditLogCR", skip_serializing_if = "Option::is_none")]
    pub audit_log_cr: Option<String>,
}

impl RuntimeStatus {
    pub fn condition(&self, type_: ConditionType) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.type_ == type_.as_str())
    }

    /// Whether the cluster is asleep, going to sleep or waking up.
    pub fn is_hibernated(&self) -> bool {
        let reachable = self.condition(ConditionType::Reachable);
        reachable.is_some_and(|reachable| reachable.reason == Milestone::Hibernated.as_str())
    }

    /// What is being done to the cluster.
    pub fn operation(&self) -> Operation {
        match self.state {
            State::Terminating => Operation::Delete,
            State::Ready => Operation::Running,
            _ if self.provisioning_completed => Operation::Update,
            _ => Operation::Create,
        }
    }
}

/// What is being done to a cluster.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[derive(Deserialize, Display, EnumIter, IntoStaticStr, Serialize)]
#[non_exhaustive]
pub enum Operation {
    Create,
    Update,
    Delete,
    /// Nothing: the cluster has its spec.
    Running,
}

#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[derive(Deserialize, Display, EnumIter, IntoStaticStr, JsonSchema, Serialize)]
pub enum State {
    #[default]
    Pending,
    Ready,
    Failed,
    Terminating,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct ShootReference {
    /// The Shoot's name in the Gardener project.
    pub name: String,
    /// The Shoot's UID.
    pub uid: String,
    /// The seed that hosts the control plane, once one is chosen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<String>,
    /// Created by Trellis, or Adopted.
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Deserialize, Display, Eq, JsonSchema, PartialEq, Serialize)]
#[non_exhaustive]
pub enum Origin {
    Created,
    Adopted,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Step {
    /// Validation, Scheduling, Infrastructure, ControlPlane, Workers, SystemComponents, Access
    /// or SetUp.
    #[schemars(with = "String")]
    pub name: StepName,
    /// Waiting, Running, Done or Failed.
    #[schemars(with = "String")]
    pub state: StepState,
    /// When the step entered this state; absent while it waits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<Time>,
    /// When a running step last made progress, if it has since it began.
    #[serde(default, rename = "movedAt", skip_serializing_if = "Option::is_none")]
    pub moved_at: Option<Time>,
}

/// The steps, in the order in which a cluster is built.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[derive(Deserialize, Display, EnumIter, IntoStaticStr, Serialize)]
#[non_exhaustive]
pub enum StepName {
    Validation,
    Scheduling,
    Infrastructure,
    ControlPlane,
    Workers,
    SystemComponents,
    Access,
    SetUp,
}

impl StepName {
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        <Self as strum::IntoEnumIterator>::iter()
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Display, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub enum StepState {
    Waiting,
    Running,
    Done,
    Failed,
}
