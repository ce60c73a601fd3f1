//! A fleet's Runtimes, counted by place and grouped by cause.

mod entry;
mod orphan;
mod summary;

pub use entry::Entry;
pub use orphan::Orphan;
pub use summary::{Counts, Name, Place, Problem, Row, Summary};
