//! The RuntimeIncident: one period in which one cause led a cluster's diagnoses.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoStaticStr};

use crate::{Diagnosis, Operation, StepName};

/// What went wrong, where, and for how long.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(
    group = "infrastructuremanager.kyma-project.io",
    version = "v1alpha1",
    kind = "RuntimeIncident",
    doc = "One period in which one cause led a Runtime's diagnoses. It outlives the Runtime.",
    namespaced,
    derive = "PartialEq",
    printcolumn(name = "Runtime", type_ = "string", json_path = ".spec.runtime"),
    printcolumn(name = "Operation", type_ = "string", json_path = ".spec.operation"),
    printcolumn(name = "Cause", type_ = "string", json_path = ".spec.cause"),
    printcolumn(name = "Owner", type_ = "string", json_path = ".spec.owner"),
    printcolumn(name = "Outcome", type_ = "string", json_path = ".spec.outcome"),
    printcolumn(name = "Since", type_ = "date", json_path = ".spec.since")
)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::duplicated_attributes, reason = "several columns have the same type")]
#[non_exhaustive]
pub struct Incident {
    /// The Runtime's name.
    pub runtime: String,
    /// Cluster or Shoot, if `runtime` names a cluster that Trellis did not create.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The Runtime's UID, which tells it from an earlier one of the same name.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub runtime_uid: String,
    /// When the Runtime was created.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runtime_created_at: Option<Time>,
    /// The Shoot's name, if there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shoot: Option<String>,
    /// The cloud provider.
    #[serde(default)]
    pub provider: String,
    /// The provider's region.
    #[serde(default)]
    pub region: String,
    /// The seed that hosted the control plane, if one was chosen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<String>,
    /// The cloud account, by the name of its binding in Gardener.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    /// What was under way when it began: Create, Update, Delete or Running.
    #[schemars(with = "String")]
    pub operation: Operation,
    /// The step that the operation was in; absent for a running cluster and a deletion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub step: Option<StepName>,
    #[serde(flatten)]
    pub diagnosis: Diagnosis,
    /// The worker pools that the errors name, or all of them if they name none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pools: Vec<IncidentPool>,
    /// When the cause first showed.
    pub since: Time,
    /// When it last showed; absent while it is ongoing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Time>,
    /// Ongoing, Recovered, Superseded by another cause, or Deleted with the Runtime.
    #[schemars(with = "String")]
    pub outcome: IncidentOutcome,
}

impl Incident {
    /// An ongoing incident. The other fields are set by assignment.
    pub fn new(
        runtime: impl Into<String>,
        operation: Operation,
        diagnosis: Diagnosis,
        since: Time,
    ) -> Self {
        Self {
            runtime: runtime.into(),
            kind: None,
            runtime_uid: String::new(),
            runtime_created_at: None,
            shoot: None,
            provider: String::new(),
            region: String::new(),
            seed: None,
            account: None,
            operation,
            step: None,
            diagnosis,
            pools: Vec::new(),
            since,
            until: None,
            outcome: IncidentOutcome::Ongoing,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct IncidentPool {
    /// The pool's name.
    pub name: String,
    /// The machine type that it asked for.
    pub machine_type: String,
    /// The zones that the errors name, or all of the pool's if they name none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub zones: Vec<String>,
}

impl IncidentPool {
    pub fn new(
        name: impl Into<String>,
        machine_type: impl Into<String>,
        zones: Vec<String>,
    ) -> Self {
        Self { name: name.into(), machine_type: machine_type.into(), zones }
    }
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[derive(Deserialize, Display, EnumIter, IntoStaticStr, Serialize)]
#[non_exhaustive]
pub enum IncidentOutcome {
    Ongoing,
    Recovered,
    /// Another cause took the lead.
    Superseded,
    /// The Runtime was deleted.
    Deleted,
}
