//! A fleet and its history as one document, for readers without kubectl.

mod cluster;
mod document;
mod html;
mod levels;

pub use cluster::{Cluster, Standing};
pub use document::{Fleet, Report};
pub use html::html;
