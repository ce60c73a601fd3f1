//! The status of clusters that Trellis did not create: Cluster API's, and Shoots without a Runtime.
//!
//! ```text
//! JSON ─► Inventory ─► Tree ─► cluster_api::read ─┬─► ClusterStatus
//! JSON ─► PlainShoot ────────► PlainShoot::read ──┘
//! ```
//!
//! Nothing here has a client or reads a clock. This crate is internal to Trellis.

mod clock;
pub mod cluster_api;
mod json;
mod shoot;
mod status;

pub use clock::Clock;
pub use shoot::PlainShoot;
pub use status::{ClusterStatus, Kind};
