//! The inputs and outputs of a decision, and the state that is kept between reconciles.

mod action;
pub(crate) mod annotations;
pub(crate) mod audit_log;
pub(crate) mod backoff;
mod bootstrapper;
pub(crate) mod caches;
mod claim;
mod creates;
mod decision;
pub(crate) mod deletion;
pub(crate) mod diagnoses;
pub(crate) mod facts;
pub(crate) mod features;
pub(crate) mod hashes;
mod landscape;
mod live;
mod observation;
mod policy;
mod record;
pub(crate) mod restore;
pub(crate) mod secret;
mod seen;
mod state;
pub(crate) mod timing;
mod verdict;

pub use action::{
    Action, AnnotationChange, Edit, GardenKind, GardenObject, Outcome, Probe, Probed, QueueKind,
    Stop,
};
pub use annotations::{not_ready_since, replacing_nodes_since};
pub use audit_log::{AuditLog, AuditLogChange, AuditLogs};
pub use bootstrapper::{Bootstrapper, Copied};
pub use claim::Claim;
pub use decision::Decision;
pub use facts::is_unhealthy;
pub use landscape::Landscape;
pub use live::LiveReads;
pub use observation::{Observation, Outage};
pub use policy::Policy;
pub use restore::stored_hash;
pub use seen::Seen;
pub(crate) use state::DeletionSlot;
pub use state::ReconcileState;
pub(crate) use verdict::Progress;
pub use verdict::{Stage, Verdict};
