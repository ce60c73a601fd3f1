//! Reads a Cluster API `Cluster` and the objects below it, in v1beta1 or v1beta2.
//!
//! ```text
//! object, condition, event ─► inventory ─► tree ─┬─► progress ─────────────────┐
//!                                                └─► inspect ─► select ─► remedy ─► reader
//! ```
//!
//! `inspect` gives each object at most one finding, children first. It asks `message` what a text
//! means, and `contract` what Cluster API's own reasons and fields mean. Provider kinds are an
//! open set, so only `remedy` knows any by name.

mod condition;
mod contract;
mod event;
mod finding;
mod inspect;
mod inventory;
mod message;
mod object;
mod progress;
mod reader;
mod remedy;
mod select;
mod tree;

pub use event::Event;
pub use inventory::Inventory;
pub use object::{CLUSTER_LABEL, GROUP, KINDS, Reference};
pub use reader::{Reading, read};
pub use select::PoolCauses;
pub use tree::Tree;
