//! The writer of RuntimeIncidents, for one namespace.
//!
//! It is told each cluster's state and writes from a task of its own, so it holds no status up. It
//! watches nothing: it lists the incidents once, page by page, and keeps only what it may still
//! have to write. Only `runtimes` knows what a Runtime is.

mod incidents;
mod prune;
mod runtimes;
mod subjects;
#[cfg(test)]
mod tests;
mod timelines;
mod writer;

pub(crate) use runtimes::Runtimes;
pub use subjects::{Subjects, Whereabouts};
pub use writer::{History, HistoryOptions};
