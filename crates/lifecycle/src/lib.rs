//! What to do next about a Runtime, and what its status says.
//!
//! ```text
//!                    ┌─► Action ─► (the controller) ─► Outcome ─► ReconcileState ─┐
//! Observation ─► decide                                                           │
//!      ▲             └─► Verdict ─► status_update ─► status, events               │
//!      └──────────────────────────────────────────────────────────────────────────┘
//! ```
//!
//! `model` holds the data. `decide`, `status`, `kubeconfig`, `history` and `registry_cache` are
//! functions over it, and do not import each other. Nothing here has a client or reads a clock.
//!
//! This crate is internal to the operator. Its enums are exhaustive, so that the compiler finds
//! every place that a new variant affects.

mod decide;
pub mod deletion_limit;
pub mod history;
pub mod kubeconfig;
mod model;
pub mod registry_cache;
mod status;
pub mod takeover;

pub use decide::decide;
pub use model::caches::{CacheSync, Synced, UpdatePhase};
pub use model::{
    Action, AnnotationChange, AuditLog, AuditLogChange, AuditLogs, Bootstrapper, Claim, Copied,
    Decision, Edit, GardenKind, GardenObject, Landscape, LiveReads, Observation, Outage, Outcome,
    Policy, Probe, Probed, QueueKind, ReconcileState, Seen, Stage, Stop, Verdict, is_unhealthy,
    not_ready_since, replacing_nodes_since, stored_hash,
};
pub use status::{
    EventRecord, StatusUpdate, deletion_event, shoot_step, status_events, status_update,
};
pub use trellis_api::Binding;
pub use trellis_shoot::identity;
