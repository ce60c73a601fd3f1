//! Kubernetes objects as people save them.
//!
//! ```text
//! bytes -> source (text) -> yaml (trees with spans) -> Document -> schema -> Manifest
//! ```

mod document;
mod rollout;
mod runtime;
mod schema;
mod source;
mod tree;
mod yaml;

pub(crate) use document::{Document, of_kind, parse, read, read_all, read_kind};
pub(crate) use rollout::read_rollout;
pub(crate) use runtime::{Fault, Manifest, read_runtimes};
pub(crate) use source::{Malformed, Place, STANDARD_INPUT, files, is_manifest_name, read_bounded};
