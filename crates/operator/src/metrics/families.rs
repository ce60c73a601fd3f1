//! Every metric's name, labels and meaning. The exposition and the manual are both made from this.

#[derive(Clone, Copy, Debug, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Kind {
    Counter,
    Gauge,
    Histogram,
}

#[derive(Debug)]
pub(super) struct Family<const LABELS: usize> {
    pub(super) name: &'static str,
    pub(super) kind: Kind,
    pub(super) labels: [&'static str; LABELS],
    pub(super) help: &'static str,
}

/// A family as the manual lists it: name, kind, labels and help.
#[cfg(test)]
pub(super) type Row = (&'static str, Kind, &'static [&'static str], &'static str);

macro_rules! families {
    ($($section:literal {
        $($id:ident: $kind:ident $name:literal [$($label:literal),*] $help:literal;)+
    })+) => {
        $($(pub(super) const $id: &Family<{ <[&str]>::len(&[$($label),*]) }> =
            &Family { name: $name, kind: Kind::$kind, labels: [$($label),*], help: $help };)+)+

        #[cfg(test)]
        pub(super) const SECTIONS: &[(&str, &[Row])] =
            &[$(($section, &[$(($name, Kind::$kind, &[$($label),*], $help)),+])),+];
    };
}

families! {
    "Per cluster" {
        CONDITION: Gauge "trellis_runtime_condition"
            ["namespace", "name", "type", "status", "reason"]
            "1 for each exported condition that the Runtime has.";
        TRANSITION: Gauge "trellis_runtime_condition_last_transition_timestamp_seconds"
            ["namespace", "name", "type"]
            "When that condition's status last changed.";
        DIAGNOSIS: Gauge "trellis_runtime_diagnosis"
            ["namespace", "name", "cause", "owner", "retry"]
            "1 for the leading diagnosis. Absent while nothing is wrong.";
        INFO: Gauge "trellis_runtime_info"
            ["namespace", "name", "provider", "region", "seed", "plan"]
            "1 for each Runtime, to join on.";
        RUNTIME_LABELS: Gauge "trellis_runtime_labels"
            ["namespace", "name"]
            "1 for each Runtime that has a label from --metrics-labels, with each of those as label_KEY.";
        UPKEEP: Gauge "trellis_runtime_upkeep"
            ["namespace", "name", "cause"]
            "1 while a version is near its expiry, a maintenance has failed, or nodes wait for a manual update.";
        VERSION_EXPIRES: Gauge "trellis_runtime_version_expiry_timestamp_seconds"
            ["namespace", "name", "component", "version"]
            "When the first of the cluster's versions expires. Absent if none has a date.";
        PROVISIONING: Gauge "trellis_runtime_provisioning_start_timestamp_seconds"
            ["namespace", "name"]
            "When the Runtime was created. Absent once it has been Ready or is being deleted.";
        DELETION: Gauge "trellis_runtime_deletion_timestamp_seconds"
            ["namespace", "name"]
            "When the Runtime's deletion was asked for. Absent until then.";
        KUBECONFIG_ISSUED: Gauge "trellis_kubeconfig_issue_timestamp_seconds"
            ["namespace", "name"]
            "When the GardenerCluster's kubeconfig was stored.";
        KUBECONFIG_EXPIRES: Gauge "trellis_kubeconfig_expiry_timestamp_seconds"
            ["namespace", "name"]
            "When the GardenerCluster's kubeconfig expires.";
    }
    "The fleet" {
        RUNTIMES: Gauge "trellis_runtimes"
            ["state", "provider", "region"]
            "Runtimes by state.";
        DIAGNOSED: Gauge "trellis_runtimes_diagnosed"
            ["cause", "owner", "provider", "region"]
            "Runtimes with something wrong, by their leading diagnosis.";
        VERSIONS: Gauge "trellis_runtimes_by_version"
            ["component", "version", "classification"]
            "Runtimes that run each version of Kubernetes and of a machine image.";
        EXPIRY_WARNING: Gauge "trellis_version_expiry_warning_seconds"
            []
            "The value of --version-expiry-warning.";
        OPERATIONS: Counter "trellis_operations_total"
            ["operation", "result", "owner"]
            "Attempts to create, update or delete a cluster that succeeded or failed, by whose failure it was.";
        OPERATION_DURATION: Histogram "trellis_operation_duration_seconds"
            ["operation", "result", "owner"]
            "Time that those attempts took.";
        ORPHANS: Gauge "trellis_orphaned_shoots"
            []
            "Shoots that were made for a Runtime which is gone. Every shard reports them all.";
        ORPHAN_INFO: Gauge "trellis_orphaned_shoot_info"
            ["shoot", "runtime"]
            "1 for each of those Shoots.";
        FREE_AUDIT_LOGS: Gauge "trellis_audit_logs_free"
            ["region"]
            "AuditLogs that a Runtime could still reserve. Every shard reports them all.";
        TIME_TO_READY: Histogram "trellis_time_to_ready_seconds"
            ["provider", "operation"]
            "Time until Ready, for a create or an update.";
        STEP_DURATION: Histogram "trellis_step_duration_seconds"
            ["step"]
            "Time that a finished step took.";
        ADOPTIONS: Counter "trellis_adoptions_total"
            []
            "Existing Shoots that were adopted.";
        UNCLASSIFIED: Counter "trellis_unclassified_failures_total"
            []
            "Failures that no rule could explain.";
    }
    "Rollouts" {
        ROLLOUT_PHASE: Gauge "trellis_rollout_phase"
            ["namespace", "name", "phase", "reason"]
            "1 for each RuntimeRollout. The reason of a halt is its leading cause. Every shard reports them all.";
        ROLLOUT_RUNTIMES: Gauge "trellis_rollout_runtimes"
            ["namespace", "name", "state"]
            "The rollout's Runtimes that are waiting, updating, soaking, done, failed and skipped.";
    }
    "Clusters that Trellis did not create" {
        CLUSTER_CONDITION: Gauge "trellis_cluster_condition"
            ["kind", "namespace", "name", "type", "status", "reason"]
            "1 for each exported condition that Trellis gives the Cluster or the Shoot.";
        CLUSTER_DIAGNOSIS: Gauge "trellis_cluster_diagnosis"
            ["kind", "namespace", "name", "cause", "owner", "retry"]
            "1 for its leading diagnosis. Absent while nothing is wrong.";
        CLUSTER_INFO: Gauge "trellis_cluster_info"
            ["kind", "namespace", "name", "provider", "region", "version"]
            "1 for each of them, to join on.";
        CLUSTERS: Gauge "trellis_clusters"
            ["kind", "state", "provider", "region"]
            "Clusters and Shoots by state.";
        CLUSTERS_DIAGNOSED: Gauge "trellis_clusters_diagnosed"
            ["kind", "cause", "owner", "provider", "region"]
            "Those with something wrong, by their leading diagnosis.";
        SOURCE_READABLE: Gauge "trellis_source_readable"
            ["source", "kind"]
            "0 while a kind of object cannot be watched, otherwise 1.";
    }
    "The operator" {
        BUILD: Gauge "trellis_build_info"
            ["version"]
            "1, with the operator's version.";
        LEADER: Gauge "trellis_leader"
            ["shard"]
            "1 on the replica that leads, 0 on a standby.";
        GARDENER_REACHABLE: Gauge "trellis_gardener_reachable"
            []
            "0 while Gardener does not answer, otherwise 1.";
        GARDENER_REQUESTS: Counter "trellis_gardener_requests_total"
            ["verb", "result"]
            "Requests to Gardener.";
        QUEUE_DEPTH: Gauge "trellis_queue_depth"
            ["lane"]
            "Objects that wait in each work queue.";
        RECONCILE_DURATION: Histogram "trellis_reconcile_duration_seconds"
            ["lane"]
            "Time that one reconcile took.";
        WATCH_AGE: Gauge "trellis_watch_staleness_seconds"
            ["watch"]
            "Time since the watch last showed that it works.";
        FEATURE: Gauge "trellis_feature_available"
            ["feature"]
            "0 while a CRD or a right that the feature needs is missing, 1 once it is seen to work.";
        SETTINGS_VALID: Gauge "trellis_settings_valid"
            ["part"]
            "0 while the configuration, the rules or the Gardener kubeconfig on disk are broken, otherwise 1.";
        SETTINGS_RELOADS: Counter "trellis_settings_reloads_total"
            ["part", "result"]
            "Changes to those files, applied or refused.";
    }
    "KIM's" {
        KIM_RUNTIME: Gauge "infrastructure_manager_im_runtime_state"
            ["runtimeId", "runtimeName", "shoot", "provider", "state", "message"]
            "1 for each Runtime with an id label. The message is that of its Ready condition.";
        KIM_CLUSTER: Gauge "infrastructure_manager_im_gardener_clusters_state"
            ["runtimeId", "shoot", "state", "reason"]
            "1 for each GardenerCluster with an id label.";
        KIM_KUBECONFIG: Gauge "infrastructure_manager_im_kubeconfig_expiration"
            ["runtimeId", "shoot", "expires", "rotationDuration", "expirationDuration"]
            "When the kubeconfig expires, in Unix time.";
        UNEXPECTED_STOPS: Counter "unexpected_stops_total"
            []
            "Times that work on a Runtime stopped on a failure.";
    }
}
