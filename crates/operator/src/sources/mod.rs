//! Clusters that Trellis did not create. They are watched and read, and never written to.
//!
//! ```text
//! cluster_api ─┬─► outlet ─┬─► table ─► /metrics
//! shoots ──────┘           └─► history ─► RuntimeIncidents
//! ```
//!
//! What an object means is decided by `trellis-sources`, as in the plugin.

mod cluster_api;
mod history;
mod outlet;
mod shoots;
mod start;
mod table;

pub(crate) use start::{Options, Sources};
pub(crate) use table::Table;
