//! What to do next about a Runtime, and what to say about it.
//!
//! ```text
//!                    ┌────────► Action ──► (the operator) ──► Answer ──► Memory ─┐
//! Observation ─► decide                                                          │
//!      ▲             └────────► Verdict ─► report ─► status, events              │
//!      └─────────────────────────────────────────────────────────────────────────┘
//! ```
//!
//! Nothing here has a client or reads a clock, so the operator and the
//! simulation in this crate's tests run the very same decisions.
//!
//! This crate is the inside of the operator, not an interface to build on: its
//! enums are exhaustive so that the compiler finds every place a new case touches.

mod action;
mod binding;
mod decide;
mod denials;
mod findings;
pub mod kubeconfig;
mod look;
mod marks;
mod memory;
mod observation;
mod ownership;
mod pace;
mod policy;
mod report;
pub mod takeover;
mod verdict;

pub use action::{Action, AnnotationChange, Edit, Outcome, Probe, QueueKind};
pub use binding::{Binding, Landscape, identity};
pub use decide::{Decision, decide, is_unhealthy};
pub use look::LiveReads;
pub use memory::{Probed, ReconcileState};
pub use observation::{Observation, Outage, Seen};
pub use ownership::Claim;
pub use policy::Policy;
pub use report::{EventRecord, StatusUpdate, deletion_event, status_events, status_update};
pub use verdict::{Stage, Verdict};
