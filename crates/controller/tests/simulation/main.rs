//! The real controller, run against a model of both servers.
//!
//! [`histories`] plays random histories through the [`model`], and [`decisions`] chosen ones.

mod decisions;
mod histories;
mod model;

/// With the system's allocator, a quarter of each history's time goes into allocation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
