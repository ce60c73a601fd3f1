//! The inputs and outputs of a decision, and the state that is kept between reconciles.

mod action;
pub(crate) mod annotations;
pub(crate) mod backoff;
mod creates;
mod decision;
pub(crate) mod diagnoses;
pub(crate) mod facts;
pub(crate) mod hashes;
mod landscape;
mod live;
mod observation;
pub(crate) mod ownership;
mod policy;
mod record;
pub(crate) mod secret;
mod seen;
mod state;
pub(crate) mod timing;
mod verdict;

pub use action::{Action, AnnotationChange, Edit, Outcome, Probe, Probed, QueueKind};
pub use decision::Decision;
pub use facts::is_unhealthy;
pub use landscape::Landscape;
pub use live::LiveReads;
pub use observation::{Observation, Outage};
pub use ownership::Claim;
pub use policy::Policy;
pub use seen::Seen;
pub use state::ReconcileState;
pub(crate) use verdict::Progress;
pub use verdict::{Stage, Verdict};
