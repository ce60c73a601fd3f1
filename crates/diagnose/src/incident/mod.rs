//! Reads files and streams of any kind and size as the evidence of one failure.

mod document;
mod lines;
mod object;
mod reader;

pub use lines::ReadError;
pub use reader::{Incident, Place};
