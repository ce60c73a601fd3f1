//! The flags of the dedicated audit log and of the runtime bootstrapper.

use clap::Args;
use trellis_lifecycle::{Bootstrapper, Copied};

use crate::values;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Dedicated audit log and runtime bootstrapper")]
pub(crate) struct FeatureFlags {
    /// Give each Runtime with `auditLogAccessEnabled` an AuditLog from the pool.
    #[arg(long, default_value = "false")]
    pub(crate) dedicated_audit_logging_enabled: bool,
    /// Install the runtime bootstrapper in each cluster.
    #[arg(long, default_value = "false")]
    runtime_bootstrapper_enabled: bool,
    /// The ConfigMap whose `manifests.yaml` is applied.
    #[arg(long, default_value = "runtime-bootstrapper-manifests", value_name = "NAME")]
    runtime_bootstrapper_manifests_config_map_name: String,
    /// The ConfigMap to copy.
    #[arg(long, default_value = "rt-bootstrapper-config", value_name = "NAME")]
    runtime_bootstrapper_kcp_config_name: String,
    /// The pull Secret to copy, if any.
    #[arg(long, value_name = "NAME")]
    runtime_bootstrapper_kcp_pull_secret_name: Option<String>,
    /// The ClusterTrustBundle to copy, if any. It switches on that API in each Shoot.
    #[arg(long, value_name = "NAME")]
    runtime_bootstrapper_kcp_cluster_trust_bundle: Option<String>,
    /// The name of the ConfigMap's copy.
    #[arg(long, default_value = "rt-bootstrapper-config", value_name = "NAME")]
    runtime_bootstrapper_skr_config_name: String,
    /// The name of the pull Secret's copy.
    #[arg(long, default_value = "registry-credentials", value_name = "NAME")]
    runtime_bootstrapper_skr_pull_secret_name: String,
    /// The name of the ClusterTrustBundle's copy. Without it: that of its source.
    #[arg(long, value_name = "NAME")]
    runtime_bootstrapper_skr_cluster_trust_bundle: Option<String>,
    /// The namespace of the copies and of the Deployment.
    #[arg(long, default_value = "kyma-system", value_name = "NAME")]
    runtime_bootstrapper_skr_namespace: String,
    /// The Deployment that tells whether the bootstrapper runs.
    #[arg(long, default_value = "rt-bootstrapper-controller-manager", value_name = "NAME")]
    runtime_bootstrapper_skr_deployment_name: String,
}

impl FeatureFlags {
    pub(crate) fn bootstrapper(&self) -> Option<Bootstrapper> {
        // KIM's deployments pass an empty value for what they do not name.
        let copied = |source: &str, target: &str| Copied {
            source: source.to_owned(),
            target: if target.is_empty() { source } else { target }.to_owned(),
        };
        let optional = |source: &Option<String>, target| {
            source.as_deref().filter(|it| !it.is_empty()).map(|source| copied(source, target))
        };
        self.runtime_bootstrapper_enabled.then(|| Bootstrapper {
            manifests: self.runtime_bootstrapper_manifests_config_map_name.clone(),
            config: copied(
                &self.runtime_bootstrapper_kcp_config_name,
                &self.runtime_bootstrapper_skr_config_name,
            ),
            pull_secret: optional(
                &self.runtime_bootstrapper_kcp_pull_secret_name,
                &self.runtime_bootstrapper_skr_pull_secret_name,
            ),
            trust_bundle: optional(
                &self.runtime_bootstrapper_kcp_cluster_trust_bundle,
                self.runtime_bootstrapper_skr_cluster_trust_bundle.as_deref().unwrap_or_default(),
            ),
            namespace: self.runtime_bootstrapper_skr_namespace.clone(),
            deployment: self.runtime_bootstrapper_skr_deployment_name.clone(),
        })
    }

    /// The names go unchecked while the bootstrapper is off, as they have no effect then.
    pub(super) fn faults(&self) -> Vec<String> {
        let Some(names) = self.bootstrapper() else { return Vec::new() };
        let required = [
            ("manifests-config-map-name", &names.manifests),
            ("kcp-config-name", &names.config.source),
            ("skr-deployment-name", &names.deployment),
        ];
        let empty = required.into_iter().filter(|(_, name)| name.is_empty());
        let namespace = values::dns_label(&names.namespace).err().map(|it| it.to_string());
        (empty.map(|(flag, _)| (flag, "a name is required".to_owned())))
            .chain(namespace.map(|fault| ("skr-namespace", fault)))
            .map(|(flag, fault)| format!("--runtime-bootstrapper-{flag}: {fault}"))
            .collect()
    }
}
