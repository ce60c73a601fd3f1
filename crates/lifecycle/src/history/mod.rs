//! Which RuntimeIncidents to write, and which to delete.
//!
//! ```text
//! status ─► ClusterState ─► Timeline ─► Write        list of incidents ─► Retention ─► Prune
//!                              ▲          │
//!                              └ response ┘
//! ```
//!
//! Only `runtime` knows what a Runtime is. Another kind of cluster needs only its [`ClusterState`].

mod retention;
mod runtime;
mod state;
#[cfg(test)]
mod tests;
mod timeline;

pub use retention::{Candidate, Prune, Retention};
pub use state::{ClusterState, Presence, Problem};
pub use timeline::{Timeline, Write};
