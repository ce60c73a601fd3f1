//! Each part's share of the flags.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use kube::config::{KubeConfigOptions, Kubeconfig};
use trellis_api::SignedDuration;
use trellis_controller::HistoryOptions;
use trellis_lifecycle::Policy;
use trellis_probe::{LoopbackOnly, Network, SystemNetwork};
use trellis_shoot::Features;

use super::flags::Flags;
use crate::values::{BindAddress, Source};
use crate::{election, http, logging, metrics, sources};

impl Flags {
    pub(crate) fn controller(&self) -> trellis_controller::Options {
        trellis_controller::Options {
            namespace: self.namespace.clone(),
            policy: self.policy(),
            features: Features {
                audit_log_mandatory: self.audit_log_mandatory,
                network_restriction: self.network_restriction_enabled,
                api_server_acl: self.api_server_acl_enabled,
            },
            observe_only: self.observe_only,
            shard: self.shard_selector.clone(),
            scale_probe_interval: self.probe_interval.is_none(),
            runtime_workers: self.runtime_ctrl_workers_cnt,
            probe_workers: self.probe_concurrency,
            kubeconfig_workers: self.gardener_cluster_ctrl_workers_cnt,
            renewal_timeout: self.gardener_ctrl_reconcilation_timeout,
            gardener_qps: self.gardener_ratelimiter_qps,
            gardener_burst: self.gardener_ratelimiter_burst,
            history: self.history(),
        }
    }

    pub(crate) fn serves(&self, source: Source) -> bool {
        self.source.contains(&source)
    }

    pub(crate) fn sources(&self) -> sources::Options {
        sources::Options {
            sources: self.source.clone(),
            cluster_api_namespace: self.cluster_api_namespace.clone(),
            history: self.history().filter(|_| !self.observe_only),
            docs_base_url: self.docs_base_url.clone().unwrap_or_default(),
        }
    }

    fn history(&self) -> Option<HistoryOptions> {
        (self.history_limit > 0).then(|| HistoryOptions {
            debounce: signed(self.history_debounce),
            retention: signed(self.history_retention),
            limit: self.history_limit,
        })
    }

    fn policy(&self) -> Policy {
        Policy {
            grace_period: signed(self.gardener_grace_period),
            recheck_interval: signed(self.recheck_interval),
            create_settle_time: signed(self.create_settle_time),
            automatic_retries: self.automatic_retries,
            automatic_retry_delay: signed(self.automatic_retry_delay),
            probe_interval: self.probe_interval.map_or(Policy::default().probe_interval, signed),
            step_budgets: self.step_budget.iter().map(|(step, it)| (*step, signed(*it))).collect(),
            kubeconfig_lifetime: signed(self.kubeconfig_expiration_time),
            rotation_ratio: self.minimal_rotation_time,
            version_expiry_warning: signed(self.version_expiry_warning),
            protect_purposes: self.protect_purposes.clone(),
            max_deletions_per_hour: self.max_deletions_per_hour.into(),
            max_failed_rollouts: self.max_failed_rollouts,
            apply_defaults: self.apply_defaults_on_update,
            update_fleet_on_change: self.update_fleet_on_change,
            registry_cache_period: (self.registry_cache_config_controller_enabled)
                .then(|| signed(self.registry_cache_reconcile_period)),
            restore_from: self.restore_from.clone(),
            dedicated_audit_log: self.features.dedicated_audit_logging_enabled,
            bootstrapper: self.features.bootstrapper().map(Arc::new),
            docs_base_url: self.docs_base_url.clone().unwrap_or_default(),
        }
    }

    /// `None` for a process that runs alone, or writes nothing.
    pub(crate) fn election(&self) -> Option<election::Options> {
        (self.leader_elect && !self.observe_only).then(|| election::Options {
            namespace: self.leader_elect_namespace.as_ref().unwrap_or(&self.namespace).clone(),
            shard: self.shard_name.clone(),
            lease_duration: self.leader_elect_lease_duration,
            renew_deadline: self.leader_elect_renew_deadline,
            retry_period: self.leader_elect_retry_period,
        })
    }

    pub(crate) fn metrics(&self) -> metrics::Options {
        metrics::Options {
            shard: self.shard_name.clone().unwrap_or_default(),
            conditions: self.metrics_conditions.clone(),
            labels: self.metrics_labels.clone().unwrap_or_default(),
            version_expiry_warning: self.version_expiry_warning,
            kubeconfig_lifetime: self.kubeconfig_expiration_time,
            rotation_ratio: self.minimal_rotation_time,
        }
    }

    pub(crate) fn http(&self) -> http::Options {
        http::Options {
            health_probe: self.health_probe_bind_address.clone(),
            metrics: self.metrics_bind_address.clone(),
            observe_only: self.observe_only,
        }
    }

    /// Where the clusters' notices about their registry caches arrive.
    pub(crate) fn notice_address(&self) -> BindAddress {
        match self.registry_cache_listener_port {
            _ if !self.registry_cache_config_controller_enabled || self.observe_only => {
                BindAddress::Off
            }
            0 => BindAddress::Off,
            port if self.loopback_only => BindAddress::Host("127.0.0.1".to_owned(), port),
            port => BindAddress::Port(port),
        }
    }

    pub(crate) fn logging(&self) -> logging::Options {
        logging::Options {
            development: self.zap_devel,
            encoder: self.zap_encoder,
            level: self.zap_log_level,
            time: self.zap_time_encoding,
        }
    }

    /// The way to workload clusters.
    pub(crate) fn network(&self) -> Arc<dyn Network> {
        match self.loopback_only {
            true => Arc::new(LoopbackOnly::new(self.resolve.iter().cloned())),
            false => Arc::new(SystemNetwork),
        }
    }

    pub(crate) async fn control_plane(&self) -> anyhow::Result<kube::Config> {
        let Some(path) = &self.kubeconfig else {
            return kube::Config::infer().await.map_err(|_| {
                anyhow!("no way to the control plane: this is no pod, and neither --kubeconfig, KUBECONFIG nor ~/.kube/config names a usable kubeconfig")
            });
        };
        // The parser's own message may quote a credential.
        std::fs::metadata(path).with_context(|| format!("--kubeconfig {}", path.display()))?;
        let file = Kubeconfig::read_from(path)
            .map_err(|_| anyhow!("--kubeconfig {} is no kubeconfig", path.display()))?;
        let config =
            kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await;
        config.with_context(|| format!("--kubeconfig {}", path.display()))
    }
}

fn signed(duration: Duration) -> SignedDuration {
    duration.try_into().unwrap_or(SignedDuration::MAX)
}
