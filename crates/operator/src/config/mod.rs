//! The command line and the files that it names.

mod flags;
mod options;
mod settings;

pub(crate) use flags::Flags;
pub(crate) use settings::{Watched, load_and_watch};
