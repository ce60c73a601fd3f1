//! A pool's kubelet settings.

use std::collections::BTreeMap;

use super::IntOrString;

wire_types! {
    pub struct Kubelet {
        optional {
            /// The most pods on a node. Capped at 254, and at what the pods' range can hold.
            max_pods: i32,
            /// The most processes in a pod.
            pod_pids_limit: i64,
            /// Kubelet features to switch on or off.
            feature_gates: BTreeMap<String, bool>,
            /// Whether CPU limits are enforced.
            #[serde(rename = "cpuCFSQuota")]
            cpu_cfs_quota: bool,
            /// none, or static for exclusive cores. A change replaces the nodes.
            cpu_manager_policy: String,
            /// Whether the kubelet refuses to start on a node with swap.
            fail_swap_on: bool,
            /// Whether workloads may swap.
            memory_swap: MemorySwap,
            /// Whether the kubelet refuses to start on unexpected kernel settings.
            protect_kernel_defaults: bool,
            /// Whether workloads get the runtime's seccomp profile unless they name one.
            seccomp_default: bool,
            /// What is set aside for Kubernetes itself. A change replaces the nodes.
            kube_reserved: Reserved,
            /// Stored but not used. Gardener no longer has it.
            system_reserved: Reserved,
            /// The levels at which pods are evicted at once. A change replaces the nodes.
            eviction_hard: EvictionSignals,
            /// The levels at which pods are evicted after a grace period.
            eviction_soft: EvictionSignals,
            /// That grace period, for each signal.
            eviction_soft_grace_period: EvictionSignals,
            /// How much an eviction frees at least.
            eviction_minimum_reclaim: EvictionAmounts,
            /// The most seconds that a pod gets to stop in a soft eviction.
            eviction_max_pod_grace_period: i32,
            /// How long a node stays marked after the pressure has gone.
            eviction_pressure_transition_period: String,
            /// The disk usage, in percent, at which unused images are removed.
            #[serde(rename = "imageGCHighThresholdPercent")]
            image_gc_high_threshold_percent: i32,
            /// The disk usage, in percent, at which their removal stops.
            #[serde(rename = "imageGCLowThresholdPercent")]
            image_gc_low_threshold_percent: i32,
            /// How long an unused image is kept at least.
            #[serde(rename = "imageMinimumGCAge")]
            image_minimum_gc_age: String,
            /// How long an unused image is kept at most.
            #[serde(rename = "imageMaximumGCAge")]
            image_maximum_gc_age: String,
            /// Whether images are pulled one at a time.
            serialize_image_pulls: bool,
            /// The most images that are pulled at once.
            max_parallel_image_pulls: i32,
            /// The most pulls in a second.
            #[serde(rename = "registryPullQPS")]
            registry_pull_qps: i32,
            /// The most pulls in a burst.
            registry_burst: i32,
            /// The size at which a container's log is rotated.
            container_log_max_size: IntOrString,
            /// How many log files a container keeps.
            container_log_max_files: i32,
            /// How long an exec or port-forward may idle.
            streaming_connection_idle_timeout: String,
        }
    }

    pub struct MemorySwap {
        optional {
            /// NoSwap or LimitedSwap.
            swap_behavior: String,
        }
    }

    pub struct Reserved {
        optional {
            /// Processor time, such as 80m.
            cpu: IntOrString,
            /// Memory, such as 1Gi.
            memory: IntOrString,
            /// Local disk space.
            ephemeral_storage: IntOrString,
            /// Process ids.
            pid: IntOrString,
        }
    }
}

/// The kubelet's five signals, whose values have one type for levels and another for amounts.
macro_rules! eviction_signals {
    ($name:ident, $value:ty) => {
        wire_types! {
            pub struct $name {
                optional {
                    /// For free memory.
                    memory_available: $value,
                    /// For free space on the image disk.
                    #[serde(rename = "imageFSAvailable")]
                    image_fs_available: $value,
                    /// For free inodes on the image disk.
                    #[serde(rename = "imageFSInodesFree")]
                    image_fs_inodes_free: $value,
                    /// For free space on the kubelet's disk.
                    #[serde(rename = "nodeFSAvailable")]
                    node_fs_available: $value,
                    /// For free inodes on the kubelet's disk.
                    #[serde(rename = "nodeFSInodesFree")]
                    node_fs_inodes_free: $value,
                }
            }
        }
    };
}

eviction_signals!(EvictionSignals, String);
eviction_signals!(EvictionAmounts, IntOrString);
