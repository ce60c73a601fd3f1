//! Checks a cluster's health, and names the first stage that fails.
//!
//! ```text
//! kubeconfig -> name -> address -> TCP -> TLS -> login -> /readyz  |  nodes, system pods
//! ---------------------- Report::unreachable --------------------- | -- Report::findings --
//! ```
//!
//! Every connection is made through a [`Network`], under a deadline, and every answer is bounded.
//! A diagnosis holds no duration, resolved address or local port, so a cluster that stays unhealthy in
//! the same way gives the same report.

mod access;
mod api;
mod client;
mod dial;
mod endpoint;
mod failure;
mod inside;
mod network;
mod prober;
mod report;

pub use access::Access;
pub use inside::diagnose_pods;
pub use network::{LoopbackOnly, Network, SystemNetwork};
pub use prober::Prober;
pub use report::{Outcome, Report, Stage, StageResult};
