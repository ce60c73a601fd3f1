//! A fleet's Runtimes, counted by place and grouped by cause.

mod entry;
mod summary;

pub use entry::Entry;
pub use summary::{Counts, Name, Place, Problem, Row, Summary};
