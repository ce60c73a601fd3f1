//! The resources that Trellis serves, the Gardener resources that it reads,
//! and the vocabulary of its status: conditions, causes and diagnoses.

mod binding;
mod cause;
mod condition;
mod crd;
mod deletion;
mod diagnosis;
pub mod gardener;
mod gardener_cluster;
mod incident;
pub mod keys;
pub mod names;
pub mod rollout;
mod runtime;
pub mod spec;
mod status;
mod versions;

pub use binding::{Backend, Binding};
pub use cause::{Cause, CauseGroup};
pub use condition::{Condition, ConditionStatus, ConditionType, Milestone};
pub use deletion::DeletionPolicy;
pub use diagnosis::{Diagnosis, Owner, Retry};
pub use gardener_cluster::{
    GardenerCluster, GardenerClusterSpec, GardenerClusterStatus, KubeconfigTarget, SecretTarget,
    ShootName,
};
pub use incident::{Incident, IncidentOutcome, IncidentPool, RuntimeIncident};
pub use k8s_openapi::jiff::{SignedDuration, Timestamp};
pub use runtime::Runtime;
pub use spec::RuntimeSpec;
pub use status::{
    Operation, Origin, RuntimeStatus, ShootReference, State, Step, StepName, StepState,
};
pub use versions::{Component, ComponentVersion};
