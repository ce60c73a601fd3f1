//! The real controller, run against a model of both servers.
//!
//! [`histories`] plays random histories through the [`model`], and [`decisions`] chosen ones.

mod decisions;
mod histories;
mod model;
