//! Divides text into records: log entries, table rows, conditions and stretches of other text.

mod condition;
mod header;
mod level;
mod splitter;
mod table;

pub(crate) use condition::Condition;
pub(crate) use header::{Time, component, message_start, process};
pub(crate) use level::Level;
pub(crate) use splitter::{Kind, Record, Splitter};
