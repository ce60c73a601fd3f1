//! The command line: every flag of KIM, in Go's syntax, and Trellis's own.

mod features;
mod go_syntax;
mod selector;
#[cfg(test)]
mod tests;

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{ArgAction, CommandFactory, FromArgMatches, Parser};
use kube::core::Selector;
use tracing::Level;
use trellis_api::StepName;

use self::features::FeatureFlags;
use crate::values::{
    self, BindAddress, ConditionTypes, LabelKeys, LogEncoder, Source, TimeEncoding,
};

pub(crate) const DEFAULT_CONVERTER_CONFIG: &str = "/converter-config/converter_config.json";
pub(crate) const DEFAULT_PROJECT: &str = "gardener-project";

/// Turns Runtimes into Gardener clusters, and says why when that fails.
#[derive(Clone, Debug, Parser)]
#[command(name = "trellis-operator", version, args_override_self = true)]
pub(crate) struct Flags {
    /// Kubeconfig of the control plane. Without it: `KUBECONFIG`, the home directory, the pod's
    /// service account.
    #[arg(long, value_name = "FILE", help_heading = "Control plane")]
    pub(crate) kubeconfig: Option<PathBuf>,
    /// The namespace whose Runtimes are served.
    #[arg(long, default_value = "kcp-system", value_name = "NAME", value_parser = values::dns_label)]
    #[arg(help_heading = "Control plane")]
    pub(crate) namespace: String,
    /// The clusters to serve: `runtimes`, `cluster-api` or `shoots`. The last two are only read.
    #[arg(long, default_value = "runtimes", value_name = "SOURCE", value_delimiter = ',')]
    #[arg(hide_possible_values = true, help_heading = "Control plane")]
    pub(crate) source: Vec<Source>,
    /// The namespace whose Cluster API objects are read. Without it: all.
    #[arg(long, value_name = "NAME", value_parser = values::dns_label)]
    #[arg(help_heading = "Control plane")]
    pub(crate) cluster_api_namespace: Option<String>,
    /// Write nothing and take no Lease. `/takeover` on the metrics address says what a real run
    /// would do.
    #[arg(long, default_value = "false", help_heading = "Control plane")]
    pub(crate) observe_only: bool,
    /// How many Runtimes are worked on at once.
    #[arg(long, default_value = "25", value_name = "COUNT", value_parser = values::count)]
    #[arg(help_heading = "Control plane")]
    pub(crate) runtime_ctrl_workers_cnt: usize,
    /// How long one watch request lasts. A watch that went silent is noticed 5s after that.
    #[arg(long, default_value = "1m", value_name = "DURATION", value_parser = values::period)]
    #[arg(help_heading = "Control plane")]
    pub(crate) watch_timeout: Duration,

    /// Kubeconfig of the Gardener project. Reloaded when it changes.
    #[arg(long, default_value = "/gardener/kubeconfig/kubeconfig", value_name = "FILE")]
    #[arg(help_heading = "Gardener")]
    pub(crate) gardener_kubeconfig_path: PathBuf,
    /// The Gardener project. Without it: the configuration's, else the one whose namespace the
    /// Gardener kubeconfig names, else `gardener-project`.
    #[arg(long, value_name = "NAME", value_parser = values::dns_label, help_heading = "Gardener")]
    pub(crate) gardener_project_name: Option<String>,
    /// How long one request to Gardener may take.
    #[arg(long, default_value = "3s", value_name = "DURATION", value_parser = values::period)]
    #[arg(help_heading = "Gardener")]
    pub(crate) gardener_request_timeout: Duration,
    /// Requests to Gardener per second; 0 turns the limit off.
    #[arg(long, default_value = "5", value_name = "COUNT", help_heading = "Gardener")]
    pub(crate) gardener_ratelimiter_qps: u32,
    /// Requests to Gardener that may go out at once after a quiet spell.
    #[arg(long, default_value = "5", value_name = "COUNT", help_heading = "Gardener")]
    pub(crate) gardener_ratelimiter_burst: u32,
    /// How long Gardener may be out of reach before a cluster's health turns Unknown.
    #[arg(long, default_value = "2m", value_name = "DURATION", value_parser = values::duration)]
    #[arg(help_heading = "Gardener")]
    pub(crate) gardener_grace_period: Duration,

    /// The converter configuration. Without it: `/converter-config/converter_config.json` if that
    /// exists, else a plain Gardener project. Reloaded when it changes.
    #[arg(long, value_name = "FILE", help_heading = "Shoots")]
    pub(crate) converter_config_filepath: Option<PathBuf>,
    /// How often the configuration, the rules and the Gardener kubeconfig are checked for changes.
    #[arg(long, default_value = "5s", value_name = "DURATION", value_parser = values::period)]
    #[arg(help_heading = "Shoots")]
    pub(crate) reload_interval: Duration,
    /// Fail a Runtime for whose region the configuration has no audit-log tenant.
    #[arg(long, default_value = "true", help_heading = "Shoots")]
    pub(crate) audit_log_mandatory: bool,
    /// Manage the networking-filter extension.
    #[arg(long, default_value = "true", help_heading = "Shoots")]
    pub(crate) network_restriction_enabled: bool,
    /// Manage the API server's list of admitted client ranges.
    #[arg(long, default_value = "false", help_heading = "Shoots")]
    pub(crate) api_server_acl_enabled: bool,
    /// Each update also raises a cluster to the configuration's default versions, and applies its
    /// drain settings and production window again, where the Runtime states none.
    #[arg(long, default_value = "false", help_heading = "Shoots")]
    pub(crate) apply_defaults_on_update: bool,
    /// Update the clusters that a change of the platform's ACL ranges or of a bootstrapper source
    /// concerns, within the rollout limit.
    #[arg(long, default_value = "false", help_heading = "Shoots")]
    pub(crate) update_fleet_on_change: bool,
    /// How many updates that replace nodes may start per minute; 0 turns the limit off.
    #[arg(long, default_value = "10", value_name = "COUNT", help_heading = "Shoots")]
    pub(crate) node_rollouts_per_minute: u32,
    /// Updates that replace nodes wait while more than this many are failing. By default they do not.
    #[arg(long, value_name = "COUNT", help_heading = "Shoots")]
    pub(crate) max_failed_rollouts: Option<usize>,
    /// Purposes whose clusters are protected from deletion by default, once they have been ready.
    #[arg(long, value_name = "PURPOSE,...", value_delimiter = ',', help_heading = "Shoots")]
    #[arg(value_parser = ["evaluation", "testing", "development", "production"])]
    pub(crate) protect_purposes: Vec<String>,
    /// How many deletions of clusters may start within an hour, up to 2000; 0 turns the limit off.
    #[arg(long, default_value = "0", value_name = "COUNT", help_heading = "Shoots")]
    #[arg(value_parser = clap::value_parser!(u16).range(..=2000))]
    pub(crate) max_deletions_per_hour: u16,
    /// Lets Runtimes that were restored from this lost control plane take over its Shoots.
    #[arg(long, value_name = "ID,...", value_delimiter = ',', help_heading = "Shoots")]
    pub(crate) restore_from: Vec<String>,
    /// How long a create request that got no answer may still take effect.
    #[arg(long, default_value = "70s", value_name = "DURATION", value_parser = values::duration)]
    #[arg(help_heading = "Shoots")]
    pub(crate) create_settle_time: Duration,
    /// How often a refusal is tried again whose cure lies elsewhere, such as a missing binding.
    #[arg(long, default_value = "5m", value_name = "DURATION", value_parser = values::period)]
    #[arg(help_heading = "Shoots")]
    pub(crate) recheck_interval: Duration,
    /// How often Gardener is asked to retry after it gave up on a passing cause.
    #[arg(long, default_value = "3", value_name = "COUNT", help_heading = "Shoots")]
    pub(crate) automatic_retries: u32,
    /// The pause before the first such retry. It doubles for each further one.
    #[arg(long, default_value = "2m", value_name = "DURATION", value_parser = values::duration)]
    #[arg(help_heading = "Shoots")]
    pub(crate) automatic_retry_delay: Duration,

    /// Collect each cluster's RegistryCacheConfigs into its Runtime, and copy their credentials to
    /// Gardener.
    #[arg(long, default_value = "false", help_heading = "Registry cache")]
    pub(crate) registry_cache_config_controller_enabled: bool,
    /// How often each cluster's configs and credentials are read.
    #[arg(long, default_value = "60m", value_name = "DURATION", value_parser = values::period)]
    #[arg(help_heading = "Registry cache")]
    pub(crate) registry_cache_reconcile_period: Duration,
    /// Where notices of a change arrive, from a proxy that verifies their sender; 0 turns them off.
    #[arg(long, default_value = "8082", value_name = "PORT", help_heading = "Registry cache")]
    pub(crate) registry_cache_listener_port: u16,

    /// The lifetime to ask for in a cluster's kubeconfig.
    #[arg(long, default_value = "24h", value_name = "DURATION", value_parser = values::period)]
    #[arg(help_heading = "Kubeconfigs")]
    pub(crate) kubeconfig_expiration_time: Duration,
    /// The fraction of its lifetime by which a kubeconfig is rotated.
    #[arg(long, default_value = "0.6", value_name = "FRACTION", value_parser = values::fraction)]
    #[arg(help_heading = "Kubeconfigs")]
    pub(crate) minimal_rotation_time: f64,
    /// How many GardenerClusters are worked on at once.
    #[arg(long, default_value = "25", value_name = "COUNT", value_parser = values::count)]
    #[arg(help_heading = "Kubeconfigs")]
    pub(crate) gardener_cluster_ctrl_workers_cnt: usize,
    /// How long the renewal of one kubeconfig may take.
    #[arg(long, default_value = "60s", value_name = "DURATION", value_parser = values::period)]
    #[arg(help_heading = "Kubeconfigs")]
    pub(crate) gardener_ctrl_reconcilation_timeout: Duration,

    /// A file of rules that add to or replace the built-in ones, or a folder of such files.
    /// Reloaded when they change.
    #[arg(long, value_name = "PATH", help_heading = "Diagnosis")]
    pub(crate) rules_path: Vec<PathBuf>,
    /// Where the documentation is served. It is put before each diagnosis's `docs` link.
    #[arg(long, value_name = "URL", value_parser = values::url, help_heading = "Diagnosis")]
    pub(crate) docs_base_url: Option<String>,
    /// How long a step may run before it counts as making no progress, such as `Workers=30m`.
    #[arg(long, value_name = "STEP=DURATION", value_parser = values::step_budget)]
    #[arg(help_heading = "Diagnosis")]
    pub(crate) step_budget: Vec<(StepName, Duration)>,
    /// How often a cluster is probed with its stored kubeconfig. Without it, every 30 minutes, or
    /// less often where that would take more than six probes a second.
    #[arg(long, value_name = "DURATION", value_parser = values::period)]
    #[arg(help_heading = "Diagnosis")]
    pub(crate) probe_interval: Option<Duration>,
    /// How long a probe may take.
    #[arg(long, default_value = "10s", value_name = "DURATION", value_parser = values::period)]
    #[arg(help_heading = "Diagnosis")]
    pub(crate) probe_timeout: Duration,
    /// How many clusters are probed at once.
    #[arg(long, default_value = "32", value_name = "COUNT", value_parser = values::count)]
    #[arg(help_heading = "Diagnosis")]
    pub(crate) probe_concurrency: usize,
    /// Reach clusters on loopback addresses only, and look up no name. For the sandbox and tests.
    #[arg(long, default_value = "false", help_heading = "Diagnosis")]
    pub(crate) loopback_only: bool,
    /// With `--loopback-only`: the address that a cluster's name stands for.
    #[arg(long, value_name = "NAME=IP", value_parser = values::host, help_heading = "Diagnosis")]
    pub(crate) resolve: Vec<(String, IpAddr)>,

    /// How long before a version expires `VersionsSupported` turns false and the alert fires.
    #[arg(long, default_value = "30d", value_name = "DURATION", value_parser = values::days)]
    #[arg(help_heading = "Versions and history")]
    pub(crate) version_expiry_warning: Duration,
    /// How long a RuntimeIncident is kept after its end.
    #[arg(long, default_value = "30d", value_name = "DURATION", value_parser = values::days)]
    #[arg(help_heading = "Versions and history")]
    pub(crate) history_retention: Duration,
    /// How many RuntimeIncidents are kept; 0 writes none and deletes none.
    #[arg(long, default_value = "20000", value_name = "COUNT")]
    #[arg(help_heading = "Versions and history")]
    pub(crate) history_limit: usize,
    /// How long a cause that is retried must last to open an incident, and any cause be absent to
    /// close it. A passing cause or a symptom must last six times as long.
    #[arg(long, default_value = "10s", value_name = "DURATION", value_parser = values::period)]
    #[arg(help_heading = "Versions and history")]
    pub(crate) history_debounce: Duration,

    /// Write only while holding the Lease. Needed with more than one replica.
    #[arg(long, default_value = "false", help_heading = "High availability")]
    pub(crate) leader_elect: bool,
    /// The namespace of the Lease. Without it: `--namespace`.
    #[arg(long, value_name = "NAME", value_parser = values::dns_label)]
    #[arg(help_heading = "High availability")]
    pub(crate) leader_elect_namespace: Option<String>,
    /// How long a standby waits for a silent leader.
    #[arg(long, default_value = "15s", value_name = "DURATION", value_parser = values::period)]
    #[arg(help_heading = "High availability")]
    pub(crate) leader_elect_lease_duration: Duration,
    /// How long a leader goes on writing after its last renewal. Shorter than the lease.
    #[arg(long, default_value = "10s", value_name = "DURATION", value_parser = values::period)]
    #[arg(help_heading = "High availability")]
    pub(crate) leader_elect_renew_deadline: Duration,
    /// How often the leader renews the Lease. Shorter than the renew deadline.
    #[arg(long, default_value = "2s", value_name = "DURATION", value_parser = values::period)]
    #[arg(help_heading = "High availability")]
    pub(crate) leader_elect_retry_period: Duration,
    /// This shard's name, which gives it a Lease of its own.
    #[arg(long, value_name = "NAME", value_parser = values::dns_label)]
    #[arg(help_heading = "High availability")]
    pub(crate) shard_name: Option<String>,
    /// The Runtimes of this shard, as a label selector in kubectl's syntax.
    #[arg(long, value_name = "SELECTOR", value_parser = selector::parse)]
    #[arg(help_heading = "High availability")]
    pub(crate) shard_selector: Option<Selector>,

    /// Where `/metrics` is served; `0` turns it off.
    #[arg(
        long,
        default_value = ":8080",
        value_name = "ADDRESS",
        help_heading = "Metrics and logs"
    )]
    pub(crate) metrics_bind_address: BindAddress,
    /// Where `/healthz` and `/readyz` are served; `0` turns them off.
    #[arg(
        long,
        default_value = ":8081",
        value_name = "ADDRESS",
        help_heading = "Metrics and logs"
    )]
    pub(crate) health_probe_bind_address: BindAddress,
    /// The condition types that are exported per Runtime, separated by commas; or `all`, or `none`.
    #[arg(long, default_value = "Ready,Reconciling,Stalled,Suspended,Healthy")]
    #[arg(value_name = "TYPES", help_heading = "Metrics and logs")]
    pub(crate) metrics_conditions: ConditionTypes,
    /// The Runtime labels that are exported and carried onto alerts, separated by commas. `team`
    /// becomes `label_team`.
    #[arg(long, value_name = "KEYS", help_heading = "Metrics and logs")]
    pub(crate) metrics_labels: Option<LabelKeys>,
    /// Log for a person: the console encoder and the debug level, unless set otherwise.
    #[arg(long, default_value = "false", help_heading = "Metrics and logs")]
    pub(crate) zap_devel: bool,
    /// `json` or `console`. Without it: `json`.
    #[arg(long, value_name = "ENCODER", ignore_case = true, hide_possible_values = true)]
    #[arg(help_heading = "Metrics and logs")]
    pub(crate) zap_encoder: Option<LogEncoder>,
    /// `debug`, `info`, `warn`, `error`, or a verbosity from 1 up. Without it: `info`.
    #[arg(long, value_name = "LEVEL", value_parser = values::log_level)]
    #[arg(help_heading = "Metrics and logs")]
    pub(crate) zap_log_level: Option<Level>,
    /// `rfc3339`, `rfc3339nano`, `iso8601`, `epoch`, `millis` or `nanos`.
    #[arg(long, default_value = "iso8601", value_name = "ENCODING", hide_possible_values = true)]
    #[arg(help_heading = "Metrics and logs")]
    pub(crate) zap_time_encoding: TimeEncoding,

    #[command(flatten)]
    pub(crate) features: FeatureFlags,
}

/// KIM's flags that have no effect here, and what kind of value each must still have.
const IGNORED: [(&str, &str); 2] =
    [("status-requeue-delay", "DURATION"), ("zap-stacktrace-level", "LEVEL")];

impl Flags {
    /// Reads the process's arguments, or names every bad one and exits with status 2.
    pub(crate) fn from_args() -> Self {
        let arguments = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        Self::read(arguments).unwrap_or_else(|error| error.exit())
    }

    pub(crate) fn read<S: AsRef<str>>(
        arguments: impl IntoIterator<Item = S>,
    ) -> Result<Self, clap::Error> {
        let mut command = Self::definition();
        let (mut good, mut faults) = (Vec::new(), Vec::new());
        // clap stops at the first fault, so each argument is tried alone.
        for argument in go_syntax::normalise(&command, arguments) {
            match command.try_get_matches_from_mut([&argument]) {
                Ok(_) => good.push(argument),
                Err(error) if error.use_stderr() => faults.push(one_line(&error)),
                Err(help) => return Err(help),
            }
        }
        let flags = Self::from_arg_matches(&command.try_get_matches_from_mut(good)?)?;
        faults.extend(flags.features.faults());
        // A default that stands in for a bad value would make for contradictions nobody wrote.
        if faults.is_empty() {
            faults.extend(flags.contradictions().map(str::to_owned));
        }
        if faults.is_empty() {
            return Ok(flags);
        }
        Err(clap::Error::raw(ErrorKind::ValueValidation, faults.join("\nerror: ") + "\n"))
    }

    fn definition() -> clap::Command {
        let ignored = IGNORED.map(|(name, kind)| {
            let flag = clap::Arg::new(name).long(name).value_name(kind).help("No effect.");
            let flag = flag.help_heading("Accepted for KIM's sake");
            match kind {
                "DURATION" => flag.value_parser(values::period),
                "LEVEL" => flag.value_parser(values::log_level),
                _ => flag,
            }
        });
        Self::command().no_binary_name(true).args(ignored).mut_args(|flag| {
            match flag.get_action() {
                ArgAction::SetTrue => go_syntax::boolean(flag),
                _ => flag,
            }
        })
    }

    fn contradictions(&self) -> impl Iterator<Item = &'static str> {
        let rules = [
            (
                self.leader_elect_renew_deadline >= self.leader_elect_lease_duration,
                "--leader-elect-renew-deadline must be shorter than --leader-elect-lease-duration, \
                 or a standby could start while the leader still writes",
            ),
            (
                self.leader_elect_retry_period >= self.leader_elect_renew_deadline,
                "--leader-elect-retry-period must be shorter than --leader-elect-renew-deadline",
            ),
            (
                self.shard_name.is_some() != self.shard_selector.is_some(),
                "--shard-name and --shard-selector go together: one names the shard's Lease, \
                 the other its Runtimes",
            ),
            (
                self.gardener_ratelimiter_qps > 0 && self.gardener_ratelimiter_burst == 0,
                "--gardener-ratelimiter-burst=0 would let no request through; \
                 --gardener-ratelimiter-qps=0 turns the limit off",
            ),
            (
                self.shard_name.is_some() && self.source.iter().any(|it| *it != Source::Runtimes),
                "only --source=runtimes can be sharded: each shard would report every other cluster",
            ),
            (
                self.cluster_api_namespace.is_some() && !self.source.contains(&Source::ClusterApi),
                "--cluster-api-namespace needs --source=cluster-api",
            ),
            (!self.resolve.is_empty() && !self.loopback_only, "--resolve needs --loopback-only"),
        ];
        rules.into_iter().filter_map(|(broken, fault)| broken.then_some(fault))
    }
}

/// clap's message and its tip, without the usage that follows them.
fn one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let message = lines.take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For "));
    message.collect::<Vec<_>>().join("; ").trim_start_matches("error: ").to_owned()
}
