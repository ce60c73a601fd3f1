//! One rule of the catalogue: how it is read from a file, and how it matches a record.

mod definition;
mod file;
mod literals;
mod pattern;
mod template;

pub(crate) use definition::{Rule, Strength};
pub use file::RuleError;
pub(crate) use file::{Entry, Examples, read};
pub(crate) use literals::skeleton;
pub(crate) use pattern::{Captures, Trigger};
