//! Validates a Runtime, renders its Shoot and merges it into a live one.
//!
//! ```text
//! Runtime ─┐
//! Context ─┼─ RenderInput ─ render ─ check ─ change ─ Plan, or every fault
//! live ────┘
//! ```
//!
//! Creating is merging into nothing, so one path serves both and they cannot drift apart. The
//! checks look at the merged Shoot, and only at what differs from the live one.
//!
//! The crate reads no clock, file or network.

mod acl;
mod adoption;
mod audit_tenant;
mod body;
mod change;
mod check;
mod cloud;
mod config;
mod context;
mod extension;
mod feature_gates;
mod findings;
mod identity;
mod import;
mod input;
mod json;
mod nodes;
mod outdated_acl;
mod paths;
mod plan;
mod registry_cache;
mod render;
mod rollout;
mod setup;
mod units;
mod unused;
mod version;

pub use crate::acl::{AclError, AclRanges};
pub use crate::adoption::{adoption_differences, missing_features};
pub use crate::audit_tenant::AuditTenant;
pub use crate::body::request_body;
pub use crate::change::{Change, Impact};
pub use crate::check::cache_faults;
pub use crate::config::{Config, ConfigError, ConfigErrors};
pub use crate::context::{Context, Extras, Features};
pub use crate::identity::{Identity, identity};
pub use crate::import::{Import, import};
pub use crate::outdated_acl::has_outdated_acl;
pub use crate::plan::{Plan, create, create_with, update, update_with};
pub use crate::registry_cache::{running_caches, same_cache};
pub use crate::render::{authentication_config_map_name, same_authentication};
pub use crate::rollout::{VersionGap, roll_out, roll_out_with};
pub use crate::setup::{Setup, setup};
pub use crate::unused::fields_without_effect;
