//! Whether a change of the platform's ranges has reached a Shoot.

use std::collections::BTreeSet;

use trellis_api::Runtime;
use trellis_api::gardener::Shoot;

use crate::acl::allowed_cidrs;
use crate::cloud::Cloud;
use crate::context::Context;

/// Whether an update would change which ranges the Shoot's ACL admits. Never for a Shoot or a
/// Runtime without an ACL, nor while the platform's ranges cannot be read.
pub fn has_outdated_acl(runtime: &Runtime, shoot: &Shoot, cx: &Context) -> bool {
    let (own, running) = (allowed_cidrs(runtime), shoot.allowed_ranges());
    let is_managed = cx.features.api_server_acl
        && Cloud::named(runtime.provider()).is_some_and(Cloud::supports_acl);
    cx.acl.filter(|_| is_managed && !own.is_empty() && !running.is_empty()).is_some_and(
        |platform| BTreeSet::from_iter(own.iter().chain(&platform.0)) != running.iter().collect(),
    )
}
