//! Runs the rules over the records of a text of any length, in bounded memory.

mod budget;
mod index;
mod judge;
mod literal_set;
mod locate;
mod matches;
mod reading;
mod recent;
mod scanner;
mod shape;
mod tone;
mod unknown;

pub(crate) use index::Index;
pub(crate) use locate::line_of;
pub(crate) use scanner::{Scan, Scanner};
pub(crate) use unknown::gives_no_reason;
