//! What a reader is shown of clusters, as data: a fleet's summary, one cluster's explanation, their
//! history, and a report of all three.
//!
//! It has no client, clock or terminal, so any front end can print or serialize these views. This
//! crate is internal to Trellis; only the JSON of the plugin is a stable interface.

mod escape;
mod expiry;
mod explanation;
pub mod fleet;
pub mod history;
mod name;
mod next;
pub mod prose;
mod redact;
pub mod report;
pub mod status;
mod suggest;

pub use escape::{escape, is_unsafe, quote};
pub use expiry::{Expiring, expiry};
pub use explanation::{EventView, Explanation, StepView};
pub use name::Name;
pub use redact::redact;
pub use suggest::Suggest;
