//! What a RuntimeRollout does next, and what its status says.
//!
//! ```text
//! RuntimeRollout ─► Rules ─┐
//! each Runtime ──► Member ─┴─► Progress of each ─► Plan ─┬─► status, with inProgress
//!                    ▲                                   └─► Assignment, on a Runtime in that list
//!                    └── the Runtime's own reconcile writes the Shoot, and updates the Assignment
//! ```
//!
//! A Runtime gets the change after two writes, each with a resource version. The first adds it to
//! `status.inProgress`, and so is ordered against every pause, halt and other start, whichever
//! shard makes it. The second puts the [`Assignment`] on the Runtime, which keeps other rollouts off.
//!
//! Nothing here has a client or reads a clock. The crate is internal: its items may change in any
//! release.

mod assignment;
mod conditions;
mod controls;
mod member;
mod plan;
mod progress;
mod readiness;
mod rules;

pub use assignment::{Assignment, AssignmentState};
pub use controls::{admits, approved_stages, is_complete, is_current, rollout_id};
pub use member::Member;
pub use plan::{Plan, plan};
pub use progress::{Observation, Progress};
pub use readiness::{Note, Readiness, is_healthy};
pub use rules::{Rules, StageRules};
