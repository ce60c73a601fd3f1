//! The versions that a cluster runs, and how long each is supported.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

use crate::gardener::Classification;

/// One version in the Shoot, with what its cloud profile says about it.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ComponentVersion {
    /// Kubernetes or MachineImage.
    #[schemars(with = "String")]
    pub component: Component,
    /// The worker pool; absent for the control plane's version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pool: Option<String>,
    /// The version in the Shoot.
    pub version: String,
    /// One of preview, supported, deprecated and expired; absent if the cloud profile is unknown
    /// or does not list the version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub classification: Option<Classification>,
    /// From this time on, Gardener forces an update in the next maintenance window.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Time>,
}

impl ComponentVersion {
    /// A version that is not classified, and belongs to no pool.
    pub fn new(component: Component, version: impl Into<String>) -> Self {
        let version = version.into();
        Self { component, pool: None, version, classification: None, expires_at: None }
    }
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[derive(Deserialize, Display, IntoStaticStr, Serialize)]
#[non_exhaustive]
pub enum Component {
    Kubernetes,
    MachineImage,
    /// A component from a later release.
    #[serde(other)]
    Other,
}
