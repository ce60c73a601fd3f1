//! Support for the black-box tests. They run the built binaries, and know Trellis only by what a
//! user can see of it. `docs/sandbox.md` shows how to write one.
//!
//! Helpers panic when they fail, with what they saw last. A failing test also prints each
//! Runtime's history and the operator's log.

mod features;
mod history;
mod manifest;
mod metrics;
mod monitoring;
mod network;
mod operator;
mod programs;
mod registry_cache;
mod rollouts;
mod rules;
mod runtimes;
mod shoots;
mod sources;
mod status;
mod wait;
mod world;

pub use features::{PASSWORD, bootstrapper_manifests, decoded};
pub use manifest::{Manifest, minimal, sample};
pub use metrics::{Metrics, Series};
pub use monitoring::{Alertmanager, Prometheus, shipped_yaml};
pub use network::in_own_network;
pub use operator::{Operator, http_get};
pub use programs::{Output, binary, checkout, make, run, tool};
pub use registry_cache::{cache_config, cache_module, caches_of, pull_secret};
pub use rollouts::rollout;
pub use rules::broken_rules;
pub use serde_json::{Value, json};
pub use sources::CLUSTER_API_FAILURES;
pub use status::Status;
pub use trellis_sandbox::{
    Answer, Api, ApiError, ApiServer, Cluster, FAILURE_ANNOTATION, Fault, Front, Gardener, Held,
    Json, Logged, MANUAL_ANNOTATION, Pause, Port, Process, Requests, Rule, documents,
};
pub use wait::{PATIENCE, eventually, within};
pub use world::{Builder, World};

/// The prefix of Trellis's annotations, and the API group of its kinds.
pub const GROUP: &str = "infrastructuremanager.kyma-project.io";

/// Unwraps, with the error's whole chain in words.
trait OrFail<T> {
    fn or_fail(self, doing: &str) -> T;
}

impl<T, E: std::fmt::Display> OrFail<T> for Result<T, E> {
    #[track_caller]
    fn or_fail(self, doing: &str) -> T {
        match self {
            Ok(value) => value,
            Err(error) => panic!("cannot {doing}: {error:#}"),
        }
    }
}
