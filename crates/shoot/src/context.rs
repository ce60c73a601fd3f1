//! What decides a Shoot besides the Runtime's spec.

use std::collections::BTreeMap;

use trellis_api::Timestamp;
use trellis_api::gardener::{CloudProfile, Seed};

use crate::acl::AclRanges;
use crate::audit_tenant::AuditTenant;
use crate::config::Config;

/// The operator's switches that affect a Shoot.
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

/// What the optional features add to a [`Context`]. The default switches none of them on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Extras {
    /// Whether an update applies the configuration's defaults again.
    pub apply_defaults: bool,
    /// The tenant of the dedicated audit log that the Runtime has claimed.
    pub audit_tenant: Option<AuditTenant>,
    /// Whether the cluster is to serve ClusterTrustBundles, and project them into pods.
    pub trust_bundles: bool,
    /// The copy in Gardener of each registry cache's credentials, by the cache's `uid`. A cache
    /// that is not listed keeps the copy that the Shoot has.
    pub cache_secrets: BTreeMap<String, String>,
}
