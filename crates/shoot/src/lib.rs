//! Validates a Runtime, renders its Shoot and merges it into a live one.
//!
//! ```text
//! Runtime ─┐
//! Context ─┼─ Order ─ render ─ check ─ change ─ Plan, or every fault
//! live ────┘
//! ```
//!
//! Creating is merging into nothing, so one path serves both and they cannot drift apart. The
//! checks look at the merged Shoot, and only at what differs from the live one.
//!
//! The crate reads no clock, file or network.

mod acl;
mod adoption;
mod change;
mod check;
mod cloud;
mod config;
mod findings;
mod identity;
mod json;
mod order;
mod paths;
mod render;
mod setup;
mod units;
mod version;

use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::Value;
use trellis_api::gardener::{CloudProfile, Seed};

use trellis_api::{Diagnosis, Runtime, Timestamp};

pub use crate::acl::{AclError, AclRanges};
pub use crate::adoption::{adoption_differences, missing_features};
pub use crate::change::{Change, Impact};
pub use crate::config::{Config, ConfigError, ConfigErrors};
use crate::findings::Findings;
pub use crate::identity::{Identity, identity};
use crate::json::Json;
use crate::order::Order;
pub use crate::render::{authentication_config_map_name, same_authentication};
pub use crate::setup::{Setup, setup};

/// The operator's switches that bear on a Shoot.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Features {
    pub audit_log_mandatory: bool,
    pub network_restriction: bool,
    pub api_server_acl: bool,
}

/// Everything besides the Runtime that decides its Shoot. `None` means that it cannot be read.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    pub config: &'a Config,
    pub features: Features,
    pub project: &'a str,
    pub now: Timestamp,
    pub profile: Option<&'a CloudProfile>,
    pub seeds: Option<&'a [Seed]>,
    pub acl: Option<&'a AclRanges>,
}

/// What to write to Gardener.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The whole object. On update it is the live one merged, with its `resourceVersion`.
    pub shoot: Value,
    /// The ConfigMap that the Shoot refers to, which must be written first.
    pub authentication: Option<ConfigMap>,
    /// How `spec` differs from the live one. Empty on create.
    pub changes: Vec<Change>,
    /// The path in the Runtime of each pool of `shoot`, in order.
    pub pool_paths: Vec<String>,
    /// What the Runtime asks for and does not get, one sentence each.
    pub warnings: Vec<String>,
}

impl Plan {
    /// Whether nodes are replaced or a pool is removed.
    pub fn replaces_nodes(&self) -> bool {
        self.changes.iter().any(|change| change.impact.costs_nodes())
    }

    pub fn changes_access(&self) -> bool {
        self.changes.iter().any(|change| change.impact == Impact::ChangesAccess)
    }
}

/// Plans a new Shoot, or gives every fault that stands in its way.
pub fn create(
    runtime: &Runtime,
    identity: &Identity,
    cx: &Context,
) -> Result<Plan, Vec<Diagnosis>> {
    plan(&Order::new(runtime, identity, None, cx))
}

/// Plans the update of `live`, or gives every fault that stands in its way.
pub fn update(
    runtime: &Runtime,
    identity: &Identity,
    live: &Value,
    cx: &Context,
) -> Result<Plan, Vec<Diagnosis>> {
    plan(&Order::new(runtime, identity, Some(live), cx))
}

fn plan(order: &Order) -> Result<Plan, Vec<Diagnosis>> {
    if let Some(fault) = check::unworkable(order) {
        return Err(vec![fault]);
    }
    let mut rendering = Findings::default();
    let (mut shoot, authentication) = render::shoot(order, &mut rendering);
    let mut findings = check::shoot(order, &shoot);
    findings.append(rendering);
    let warnings = findings.into_result()?;

    let mut changes = Vec::new();
    if !order.creating {
        changes = change::between(order.live, &shoot);
        // Gardener raises the generation for any difference, even one that means nothing.
        if changes.is_empty() {
            *shoot.slot("spec") = order.live.at("spec").clone();
        }
    }
    let pool_paths = order.pools.iter().map(|pool| pool.path.clone()).collect();
    Ok(Plan { shoot, authentication, changes, pool_paths, warnings })
}
