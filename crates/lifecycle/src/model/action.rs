//! What the operator can do about a Runtime, and the outcome of doing it.

use std::collections::BTreeMap;

use kube::ResourceExt;
use serde_json::{Map, Value, json};
use trellis_api::gardener::Shoot;
use trellis_api::{
    Binding, DeletionPolicy, Diagnosis, GardenerCluster, Milestone, Retry, Runtime, Timestamp, keys,
};
use trellis_diagnose::Refusal;
use trellis_shoot::{Plan, authentication_config_map_name};

use super::annotations;
use super::audit_log::AuditLogChange;
use super::caches::{CacheSync, Synced};
use super::verdict::Stage;

#[derive(Clone, Debug)]
pub enum Action {
    /// Remember that nothing can be done until an input changes.
    RecordTerminalError(Vec<Diagnosis>),
    /// Remember that the Shoot needs an update, although it is marked with this generation.
    RecordDrift,
    /// Book a start time for an update that replaces nodes.
    BookRollout,
    /// Take a place in an update of the whole fleet.
    BookFleetUpdate,
    /// Count this deletion against the limit, or learn when to ask again.
    BookDeletion,

    ReadControlPlane,
    ReadRuntime {
        name: String,
    },
    EditRuntime(Edit),
    /// Ask a RuntimeRollout for its change, and whether this Runtime may have it now.
    ReadRollout {
        name: String,
        id: String,
    },
    ReadCluster,
    CreateCluster(Box<GardenerCluster>),
    DeleteCluster {
        uid: String,
    },
    ReadAuditLogs,
    EditAuditLog {
        name: String,
        resource_version: String,
        change: AuditLogChange,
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
    ReadGardenObject(GardenObject),
    /// Replaces the object if `body` has a resource version, and creates it otherwise.
    WriteGardenObject {
        object: GardenObject,
        body: Value,
    },
    DeleteGardenObject {
        object: GardenObject,
        uid: String,
    },
    /// Delete the copies of registry credentials that no Shoot needs.
    DeleteCacheSecrets,

    SetUp,
    SyncCaches(CacheSync),
    Probe(Probe),
}

/// An object in the Gardener project that a Shoot refers to.
#[derive(Clone, Debug, PartialEq)]
pub struct GardenObject {
    pub kind: GardenKind,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GardenKind {
    ConfigMap,
}

impl GardenObject {
    /// The API server's structured authentication.
    pub fn authentication(shoot: &str) -> Self {
        Self { kind: GardenKind::ConfigMap, name: authentication_config_map_name(shoot) }
    }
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
            Self::SetUp | Self::SyncCaches(_) => QueueKind::SetUp,
            Self::Probe(_) => QueueKind::Probe,
            _ => QueueKind::Shoot,
        }
    }

    pub fn calls_gardener(&self) -> bool {
        self.writes_shoot()
            || matches!(
                self,
                Self::ReadShoot
                    | Self::ReadGardenObject(_)
                    | Self::WriteGardenObject { .. }
                    | Self::DeleteGardenObject { .. }
                    | Self::DeleteCacheSecrets
                    | Self::SetUp
                    | Self::SyncCaches(_)
                    | Self::Probe(Probe { stored_kubeconfig: false, .. })
            )
    }

    pub fn only_reads(&self) -> bool {
        matches!(
            self,
            Self::ReadControlPlane
                | Self::ReadRuntime { .. }
                | Self::ReadRollout { .. }
                | Self::ReadCluster
                | Self::ReadAuditLogs
                | Self::ReadShoot
                | Self::ReadGardenObject(_)
        )
    }

    /// Whether it would leave an orphan if it took effect after the Runtime is gone.
    pub(crate) fn creates_object(&self) -> bool {
        matches!(
            self,
            Self::CreateShoot(_)
                | Self::UpdateShoot { adopts: true, .. }
                | Self::CreateCluster(_)
                | Self::WriteGardenObject { .. }
        )
    }

    /// Whether it could harm a cluster, give its kubeconfig away, or create what nobody will delete,
    /// if the Runtime is out of date.
    pub(crate) fn needs_latest_runtime(&self) -> bool {
        use AnnotationChange::{Claim, Release};
        matches!(
            self,
            Self::CreateShoot(_)
                | Self::UpdateShoot { .. }
                | Self::DeleteShoot { .. }
                | Self::AnnotateShoot { change: Claim | Release, .. }
                | Self::WriteGardenObject { .. }
                | Self::CreateCluster(_)
                | Self::DeleteCluster { .. }
        )
    }

    /// Such a write ends the reconcile, and its live reads are discarded.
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
    /// The Shoot's symptoms when the probe was decided on.
    pub(crate) symptoms_hash: u64,
}

/// What a probe found.
#[derive(Clone, Debug, Default)]
pub struct Probed {
    pub unreachable: Option<Box<Diagnosis>>,
    pub findings: Vec<Diagnosis>,
}

/// A change to a Runtime's metadata.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Record the binding and add the finalizer.
    Bind(Box<Binding>),
    /// The same for a restored Runtime. Any consent that came with the backup is removed.
    BindRestored(Box<Binding>),
    /// Record `--cascade=orphan` as the deletion policy.
    Orphan,
    /// Remove both again, as no Shoot was created.
    Unbind,
    /// Remove an annotation that has been acted on.
    Clear(&'static str),
    /// Set these annotations, and remove those without a value.
    Annotate(BTreeMap<String, Option<String>>),
    RemoveFinalizer,
}

impl Edit {
    /// A merge patch that applies only to the version of `runtime` that was observed.
    pub fn patch(&self, runtime: &Runtime) -> Value {
        let mut finalizers = runtime.finalizers().to_vec();
        let mut metadata = match self {
            Self::Bind(binding) | Self::BindRestored(binding) => {
                // The server refuses a new finalizer once deletion has begun.
                let deleting = runtime.metadata.deletion_timestamp.is_some();
                if !deleting && !finalizers.iter().any(|name| name == keys::FINALIZER) {
                    finalizers.push(keys::FINALIZER.to_owned());
                }
                json!({"annotations": {keys::runtime::BOUND_SHOOT: json!(binding).to_string()}})
            }
            Self::Orphan => {
                json!({"annotations": {keys::runtime::DELETION_POLICY: DeletionPolicy::Orphan}})
            }
            Self::Unbind => json!({"annotations": {keys::runtime::BOUND_SHOOT: null}}),
            Self::Clear(annotation) => json!({"annotations": {*annotation: null}}),
            Self::Annotate(annotations) => json!({"annotations": annotations}),
            Self::RemoveFinalizer => json!({}),
        };
        if matches!(self, Self::BindRestored(_)) {
            metadata["annotations"][keys::runtime::ADOPT_SHOOT] = Value::Null;
        }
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
    /// With the new value of the annotation that counts them.
    AutomaticRetry {
        count: String,
    },
    /// A running cluster has recovered, so its next failure gets all retries again.
    ResetRetries,
    /// Name the Runtime as the owner, and change nothing else.
    Claim,
    ConfirmDeletion,
    /// Remove the annotations that tie the Shoot to its Runtime.
    Release,
}

impl AnnotationChange {
    pub(crate) fn on(self, shoot: &Shoot) -> Action {
        self.with(Map::new(), shoot)
    }

    /// Also sets the annotations in `patch`.
    pub(crate) fn with(self, mut patch: Map<String, Value>, shoot: &Shoot) -> Action {
        let mut set = |key: &str, value: Value| patch.insert(key.to_owned(), value);
        match &self {
            Self::Retry { value, revives } => {
                set(keys::shoot::HANDLED_RETRY, json!(value));
                set(keys::shoot::AUTOMATIC_RETRIES, Value::Null);
                if *revives {
                    set(keys::shoot::OPERATION, json!("retry"));
                }
            }
            Self::AutomaticRetry { count } => {
                set(keys::shoot::AUTOMATIC_RETRIES, json!(count));
                set(keys::shoot::OPERATION, json!("retry"));
            }
            Self::ResetRetries => {
                set(keys::shoot::AUTOMATIC_RETRIES, Value::Null);
            }
            Self::Claim => {}
            Self::ConfirmDeletion => {
                set(keys::shoot::CONFIRM_DELETION, json!("true"));
            }
            Self::Release => {
                set(keys::shoot::CONFIRM_DELETION, Value::Null);
                patch.extend(annotations::ALL.map(|key| (key.to_owned(), Value::Null)));
                // Nothing else would tell the next owner that the spec is not rolled out yet.
                if annotations::awaits_maintenance(shoot) {
                    patch.remove(keys::shoot::CONFINED_AT);
                }
            }
        }
        let version = &shoot.metadata.resource_version;
        let patch = json!({"metadata": {"resourceVersion": version, "annotations": patch}});
        Action::AnnotateShoot { change: self, patch }
    }
}

/// Why a set-up has not finished.
#[derive(Clone, Debug)]
pub enum Stop {
    Failed(Diagnosis),
    /// The step needs an update of the Shoot. If that does not help, it fails with this.
    ShootOutdated(Diagnosis),
    /// Nothing is wrong, and the step is looked at again soon.
    Waiting(Milestone, &'static str),
}

impl Stop {
    pub(crate) fn needs_action(&self) -> bool {
        matches!(self, Self::Failed(diagnosis) if diagnosis.retry == Retry::NeedsAction)
    }
}

/// The result of an [`Action`].
#[derive(Debug)]
pub enum Outcome {
    Done,
    /// Gardener stored the Shoot, at this generation.
    Written {
        generation: i64,
    },
    /// The rollout may start, or the deletion may ask again, at this time.
    Booked(Timestamp),
    Probed(Probed),
    Synced(Synced),
    /// The set-up finished, or stopped at a stage.
    SetUp {
        probed: Option<Probed>,
        stopped: Option<(Stage, Stop)>,
    },
    /// An error or no response. After a transient error, a write may still take effect.
    Refused(Refusal),
    /// The request was not sent.
    NotSent(Diagnosis),
}
