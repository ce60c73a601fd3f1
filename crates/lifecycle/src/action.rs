//! The things that the operator can do about a Runtime, and what can come of them.

use k8s_openapi::api::core::v1::ConfigMap;
use kube::ResourceExt;
use serde_json::{Map, Value, json};
use trellis_api::gardener::Shoot;
use trellis_api::{Diagnosis, GardenerCluster, Runtime, Timestamp, keys};
use trellis_diagnose::Refusal;
use trellis_shoot::Plan;

use crate::{Binding, Probed, Stage, marks};

#[derive(Clone, Debug)]
pub enum Action {
    /// Remember that nothing can be done until an input changes.
    RecordTerminalError(Vec<Diagnosis>),
    /// Remember that a restored Runtime differs from its Shoot.
    RecordDrift,
    /// Take a place in the fleet's queue of updates that replace nodes.
    BookRollout,

    ReadRuntime {
        name: String,
    },
    EditRuntime(Edit),
    ReadCluster,
    CreateCluster(Box<GardenerCluster>),
    DeleteCluster {
        uid: String,
    },

    ReadShoot,
    CreateShoot(Box<Plan>),
    UpdateShoot {
        plan: Box<Plan>,
        adopts: bool,
    },
    /// A merge patch of the Shoot's annotations.
    AnnotateShoot {
        change: AnnotationChange,
        patch: Value,
    },
    DeleteShoot {
        uid: String,
        resource_version: String,
    },
    ReadAuthentication,
    /// Replaces the ConfigMap if it has a resource version, and creates it otherwise.
    WriteAuthentication(Box<ConfigMap>),
    DeleteAuthentication {
        uid: String,
    },

    SetUp,
    Probe(Probe),
}

/// Work is queued by what it waits for, so that one slow server delays no other work.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum QueueKind {
    Shoot,
    SetUp,
    Probe,
}

impl Action {
    pub fn queue(&self) -> QueueKind {
        match self {
            Self::SetUp => QueueKind::SetUp,
            Self::Probe(_) => QueueKind::Probe,
            _ => QueueKind::Shoot,
        }
    }

    pub fn calls_gardener(&self) -> bool {
        self.writes_shoot()
            || matches!(
                self,
                Self::ReadShoot
                    | Self::ReadAuthentication
                    | Self::WriteAuthentication(_)
                    | Self::DeleteAuthentication { .. }
                    | Self::SetUp
                    | Self::Probe(Probe { stored_kubeconfig: false, .. })
            )
    }

    pub fn only_reads(&self) -> bool {
        matches!(
            self,
            Self::ReadRuntime { .. }
                | Self::ReadCluster
                | Self::ReadShoot
                | Self::ReadAuthentication
        )
    }

    /// Whether it would leave something without an owner, were it to land after the Runtime is gone.
    pub(crate) fn creates_object(&self) -> bool {
        matches!(
            self,
            Self::CreateShoot(_)
                | Self::UpdateShoot { adopts: true, .. }
                | Self::CreateCluster(_)
                | Self::WriteAuthentication(_)
        )
    }

    /// A pass ends with such a write, and what it had read is void.
    pub fn writes_shoot(&self) -> bool {
        matches!(
            self,
            Self::CreateShoot(_)
                | Self::UpdateShoot { .. }
                | Self::AnnotateShoot { .. }
                | Self::DeleteShoot { .. }
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    /// Look at nodes and system pods too.
    pub inside: bool,
    /// False for a cluster stuck in creation, which is probed with a short-lived kubeconfig.
    pub stored_kubeconfig: bool,
    /// What ailed the Shoot when the probe was ordered.
    pub(crate) symptoms_hash: u64,
}

/// A change to a Runtime's metadata. Its spec is never written.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Record the binding and add the finalizer.
    Bind(Binding),
    /// Take both away again, as no Shoot came of it.
    Unbind,
    /// Remove an annotation that has been acted on.
    Clear(&'static str),
    RemoveFinalizer,
}

impl Edit {
    /// A merge patch that applies only to the version of `runtime` that was judged.
    pub fn patch(&self, runtime: &Runtime) -> Value {
        let mut finalizers = runtime.finalizers().to_vec();
        let mut metadata = match self {
            Self::Bind(binding) => {
                // The server refuses a new finalizer once deletion has begun.
                let deleting = runtime.metadata.deletion_timestamp.is_some();
                if !deleting && !finalizers.iter().any(|name| name == keys::FINALIZER) {
                    finalizers.push(keys::FINALIZER.to_owned());
                }
                json!({"annotations": {keys::runtime::BOUND_SHOOT: json!(binding).to_string()}})
            }
            Self::Unbind => json!({"annotations": {keys::runtime::BOUND_SHOOT: null}}),
            Self::Clear(annotation) => json!({"annotations": {*annotation: null}}),
            Self::RemoveFinalizer => json!({}),
        };
        if matches!(self, Self::Unbind | Self::RemoveFinalizer) {
            finalizers.retain(|name| name != keys::FINALIZER);
        }
        metadata["finalizers"] = json!(finalizers);
        metadata["resourceVersion"] = json!(runtime.resource_version());
        json!({"metadata": metadata})
    }
}

/// A change to a Shoot's annotations.
#[derive(Clone, Debug, PartialEq)]
pub enum AnnotationChange {
    /// Someone asked for a retry with this value. Only a Shoot that has failed is revived.
    Retry {
        value: String,
        revives: bool,
    },
    AutomaticRetry {
        generation: i64,
        attempt: u32,
    },
    ConfirmDeletion,
    /// Leave the Shoot to itself.
    Release,
}

impl AnnotationChange {
    pub(crate) fn on(self, shoot: &Shoot) -> Action {
        let mut annotations = Map::new();
        let mut set = |key: &str, value: Value| annotations.insert(key.to_owned(), value);
        match &self {
            Self::Retry { value, revives } => {
                set(keys::shoot::HANDLED_RETRY, json!(value));
                set(keys::shoot::AUTOMATIC_RETRIES, Value::Null);
                if *revives {
                    set(keys::shoot::OPERATION, json!("retry"));
                }
            }
            Self::AutomaticRetry { generation, attempt } => {
                set(keys::shoot::AUTOMATIC_RETRIES, json!(format!("{generation}/{attempt}")));
                set(keys::shoot::OPERATION, json!("retry"));
            }
            Self::ConfirmDeletion => {
                set(keys::shoot::CONFIRM_DELETION, json!("true"));
            }
            Self::Release => {
                annotations.extend(marks::ALL.map(|key| (key.to_owned(), Value::Null)));
                // Nothing else would tell the next owner that the spec is not rolled out yet.
                if marks::awaits_maintenance(shoot) {
                    annotations.remove(keys::shoot::CONFINED_AT);
                }
            }
        }
        let version = &shoot.metadata.resource_version;
        let patch = json!({"metadata": {"resourceVersion": version, "annotations": annotations}});
        Action::AnnotateShoot { change: self, patch }
    }
}

/// What came of an [`Action`].
#[derive(Debug)]
pub enum Outcome {
    Done,
    /// Gardener stored the Shoot, at this generation.
    Written {
        generation: i64,
    },
    /// The rollout may start at this time.
    Booked(Timestamp),
    Probed(Probed),
    /// The set-up went through, or stopped at a stage.
    SetUp {
        probed: Option<Probed>,
        stopped: Option<(Stage, Diagnosis)>,
    },
    /// The server said no, or nothing. After a passing fault, a write may still take effect.
    Refused(Refusal),
    /// The request never left.
    NotSent(Diagnosis),
}
