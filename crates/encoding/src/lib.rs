//! The one place where a file's bytes become UTF-8. This crate is internal to Trellis.

mod decode;
mod files;

pub use decode::{text, utf8};
pub use files::yaml_files;
