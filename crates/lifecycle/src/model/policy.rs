//! Intervals and limits, as set by the operator's flags.

use std::collections::BTreeMap;
use std::sync::Arc;

use trellis_api::{SignedDuration, StepName};

use super::bootstrapper::Bootstrapper;

#[derive(Clone, Debug)]
pub struct Policy {
    /// How long Gardener may be unreachable before health becomes `Unknown`.
    pub grace_period: SignedDuration,
    /// How often a refusal that is cured elsewhere, such as a missing binding, is tried again.
    pub recheck_interval: SignedDuration,
    /// How long a create request that got no response may still take effect.
    pub create_settle_time: SignedDuration,
    /// How often Gardener is asked to retry after it gave up on a transient cause.
    pub automatic_retries: u32,
    /// The pause before the first of those retries. Each further one waits twice as long.
    pub automatic_retry_delay: SignedDuration,
    pub probe_interval: SignedDuration,
    /// Overrides of how long a step may take before it is called stuck.
    pub step_budgets: BTreeMap<StepName, SignedDuration>,
    /// The lifetime that kubeconfigs are asked for.
    pub kubeconfig_lifetime: SignedDuration,
    /// The share of its lifetime within which a kubeconfig is replaced.
    pub rotation_ratio: f64,
    /// How long before a version's expiry `VersionsSupported` turns false.
    pub version_expiry_warning: SignedDuration,
    /// Put before each diagnosis's runbook link.
    pub docs_base_url: String,
    /// The purposes whose default deletion policy is `Protect`.
    pub protect_purposes: Vec<String>,
    /// Zero means no limit.
    pub max_deletions_per_hour: usize,
    /// How many updates that replace nodes may be failing before the queued ones wait.
    pub max_failed_rollouts: Option<usize>,
    /// Whether each update applies the configuration's defaults again.
    pub apply_defaults: bool,
    /// Whether a change of the platform's ACL ranges or bootstrapper sources starts updates by itself.
    pub update_fleet_on_change: bool,
    /// How often a cluster's registry caches are collected. `None` leaves them to the Runtime.
    pub registry_cache_period: Option<SignedDuration>,
    /// The other control planes whose Shoots a restored Runtime may take over.
    pub restore_from: Vec<String>,
    pub dedicated_audit_log: bool,
    pub bootstrapper: Option<Arc<Bootstrapper>>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            grace_period: SignedDuration::from_mins(2),
            recheck_interval: SignedDuration::from_mins(5),
            create_settle_time: SignedDuration::from_secs(70),
            automatic_retries: 3,
            automatic_retry_delay: SignedDuration::from_mins(2),
            probe_interval: SignedDuration::from_mins(30),
            step_budgets: BTreeMap::new(),
            kubeconfig_lifetime: SignedDuration::from_hours(24),
            rotation_ratio: 0.6,
            version_expiry_warning: SignedDuration::from_hours(30 * 24),
            docs_base_url: String::new(),
            protect_purposes: Vec::new(),
            max_deletions_per_hour: 0,
            max_failed_rollouts: None,
            apply_defaults: false,
            update_fleet_on_change: false,
            registry_cache_period: None,
            restore_from: Vec::new(),
            dedicated_audit_log: false,
            bootstrapper: None,
        }
    }
}

impl Policy {
    /// Keeps the routine probes of a large fleet at six a second. Each is a full TLS handshake
    /// with a client certificate, and together they are nearly all that an operator at rest computes.
    #[must_use]
    pub fn paced_for(self, runtimes: usize) -> Self {
        let round = SignedDuration::from_secs((runtimes / 6).try_into().unwrap_or(i64::MAX));
        Self { probe_interval: self.probe_interval.max(round), ..self }
    }

    /// Each default lies past Gardener's own limit for the step, so that its error comes first.
    pub fn budget(&self, step: StepName) -> SignedDuration {
        let minutes = match step {
            StepName::Infrastructure => 15,
            StepName::ControlPlane | StepName::SystemComponents => 20,
            StepName::Workers => 30,
            _ => 10,
        };
        self.step_budgets.get(&step).copied().unwrap_or(SignedDuration::from_mins(minutes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_fleet_is_probed_more_slowly() {
        for (runtimes, seconds) in [(0, 1800), (10_000, 1800), (30_000, 5000)] {
            let interval = Policy::default().paced_for(runtimes).probe_interval;
            assert_eq!(interval.as_secs(), seconds, "{runtimes} Runtimes");
        }
    }
}
