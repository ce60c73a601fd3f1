//! A real kube-apiserver and etcd with a simulated Gardener.
//!
//! ```text
//! operator ── Front ─────────────────────────────► kube-apiserver ── etcd
//!    │                                                 ▲    ▲
//!    ├─────── Front ── Gardener's admission ───────────┘    │
//!    │                                         scheduler and gardenlet
//!    └─────── Front ── Cluster, one for each Shoot ◄────────┘
//! ```
//!
//! The kube-apiserver stores Gardener's kinds as schemaless custom resources. [`Gardener`] adds
//! their behaviour, and a [`Front`] makes any server misbehave on request.
//!
//! With [`ApiServer::start_with_gardener`], Gardener's own API server takes the place of those
//! resources and of our admission. The scheduler, the gardenlet and the clusters stay ours.
//!
//! It imports no other Trellis crate, so it cannot agree with a bug by sharing it.

mod aggregation;
mod api;
mod api_server;
mod background;
mod cluster;
mod cluster_api;
mod front;
mod gardener;
mod json;
mod landscape;
mod pki;
mod port;
mod process;
mod sandbox;
mod status;
mod wire;

pub use api::{Answer, Api, Change};
pub use api_server::ApiServer;
pub use background::Task;
pub use cluster::Cluster;
pub use cluster_api::{BOOT_LOG, Managers, Provider, install_cluster_api, recorded_clusters};
pub use front::{Fault, Front, Held, Logged, Pause, Requests, Rule, Selection};
pub use gardener::{FAILURE_ANNOTATION, Gardener, MANUAL_ANNOTATION};
pub use json::{Json, documents};
pub use landscape::{install_landscape, schemaless_crd};
pub use port::Port;
pub use process::{Process, find_tool, remove_at_exit};
pub use sandbox::{Link, Sandbox};
pub use status::ApiError;
