//! A fleet's Runtimes, counted by place and grouped by cause.

mod entry;
mod filter;
mod orphan;
mod summary;

pub use entry::Entry;
pub use filter::Filter;
pub use orphan::Orphan;
pub use summary::{Counts, Place, Problem, Row, Summary, Upkeep};
