//! The operator's configuration: the converter file, and the two files that it names.

mod load;
mod reader;

use std::collections::BTreeMap;
use std::time::Duration;

pub use reader::{ConfigError, ConfigErrors};
use serde::Serialize;
use trellis_api::Runtime;
use trellis_api::spec::OidcConfig;

use crate::audit_tenant::AuditTenant;
use crate::cloud::Cloud;

/// What a platform adds to every Shoot. The default adds nothing: a plain Gardener project.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// Whether Shoots get Kyma's extensions, annotations and names.
    pub(crate) kyma: bool,
    pub(crate) project: Option<String>,
    pub(crate) credentials_bindings: bool,
    pub(crate) profiles: BTreeMap<Cloud, String>,

    pub(crate) kubernetes_version: Option<String>,
    pub(crate) update_kubernetes: Option<bool>,
    pub(crate) update_images: Option<bool>,
    pub(crate) api_server_gates: BTreeMap<String, bool>,
    pub(crate) runtime_config: BTreeMap<String, bool>,
    pub(crate) kubelet_gates: BTreeMap<String, bool>,
    pub(crate) max_token_expiration: Option<Duration>,

    pub(crate) operator_issuer: Option<OidcConfig>,
    pub(crate) shared_issuer: Option<OidcConfig>,
    pub(crate) acl_config_map: Option<String>,
    pub(crate) dns: Option<Dns>,
    pub(crate) dual_stack: bool,

    pub(crate) image_name: Option<String>,
    pub(crate) image_version: Option<String>,
    pub(crate) max_evict_retries: Option<i32>,
    pub(crate) drain_timeout: Option<Duration>,
    pub(crate) aws_imds_v2: bool,
    pub(crate) openstack: OpenStack,
    pub(crate) gdch_parent: Option<ParentReference>,

    pub(crate) audit: Option<Audit>,
    /// By region. `None` where no file is named.
    pub(crate) windows: Option<BTreeMap<String, Window>>,
    /// By region.
    pub(crate) tolerations: BTreeMap<String, Vec<Toleration>>,
}

impl Config {
    /// The Gardener project, if the file names one.
    pub fn project(&self) -> Option<&str> {
        self.project.as_deref()
    }

    /// Whether it configures Kyma's platform, and not a plain Gardener project.
    pub fn is_kyma(&self) -> bool {
        self.kyma
    }

    /// The control plane's ConfigMap of ranges that every ACL admits.
    pub fn acl_config_map(&self) -> Option<&str> {
        self.acl_config_map.as_deref()
    }

    /// The cloud profile for this Runtime's provider; `None` for an unknown provider.
    pub fn profile_name(&self, runtime: &Runtime) -> Option<&str> {
        let cloud = Cloud::named(runtime.provider())?;
        Some(match (self.profiles.get(&cloud), cloud) {
            (Some(configured), _) => configured,
            (None, Cloud::Azure) => "az",
            (None, Cloud::OpenStack) if self.kyma => "converged-cloud-kyma",
            (None, Cloud::Gdch) if self.kyma => "cat",
            (None, cloud) => cloud.name(),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dns {
    pub(crate) secret: String,
    pub(crate) suffix: String,
    pub(crate) provider: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct OpenStack {
    pub(crate) floating_pool: Option<String>,
    pub(crate) load_balancer: Option<String>,
    pub(crate) exposure_class: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct ParentReference {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    type_: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Audit {
    pub(crate) policy: String,
    /// By provider, then by region.
    pub(crate) tenants: BTreeMap<String, BTreeMap<String, AuditTenant>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Window {
    begin: String,
    end: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Toleration {
    key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
}
