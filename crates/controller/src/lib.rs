//! The operator's control loop: caches, work queues and reconciles around the decisions of
//! `trellis-lifecycle`.
//!
//! ```text
//! watches ─► store ─► triggers ─► status queue ─┬─► shoot queue ──┐
//!              ▲          │            ▲        ├─► set-up queue ─┤
//!              │          │            │        └─► probe queue ──┤
//!          responses      │            └──────────────────────────┘
//!                         └──────► kubeconfig queue
//! ```
//!
//! It opens no socket. The operator implements the [`ports`] with kube, and the simulation in this
//! crate's tests implements them with a model. Start reading at `reconcile.rs`.
//!
//! This crate is internal: its items may change in any release.

mod audit_logs;
mod clients;
mod config;
mod context;
mod controller;
mod deletions;
mod events;
mod gardener;
mod history;
mod identity;
mod informer;
mod kubeconfig;
pub mod label;
pub mod ports;
mod prerequisite;
mod probe;
mod queue;
mod reconcile;
mod registry_cache;
pub mod request;
mod rollouts;
pub mod sample;
mod setup;
mod snapshot;
mod startup;
mod state;
mod store;
mod takeover;
mod triggers;
mod workers;

pub use clients::Pacer;
pub use config::{Options, Settings};
pub use controller::Controller;
pub use history::{History, HistoryOptions, Subjects, Whereabouts};
pub use prerequisite::Prerequisite;
