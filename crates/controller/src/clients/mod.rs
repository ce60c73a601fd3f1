//! The ports, behind the write fence and the check of each response.

mod breaker;
mod control_plane;
mod fenced;
mod gardener;
mod limiter;

pub(crate) use breaker::Breaker;
pub(crate) use control_plane::ControlPlaneClient;
pub(crate) use fenced::{found, send};
pub(crate) use gardener::GardenerClient;
pub use limiter::Pacer;
pub(crate) use limiter::{Limiter, Urgency, backoff};
