//! A worker pool, in the shape that Gardener takes.

use std::collections::BTreeMap;

use super::{IntOrString, Kubelet, RawObject};

wire_types! {
    /// A pool of like nodes.
    pub struct Worker {
        required {
            /// The nodes' machine type and operating system.
            #[serde(default)]
            machine: Machine,
            /// The fewest nodes, over all zones.
            minimum: i32,
            /// The most nodes, over all zones.
            maximum: i32,
        }
        optional {
            /// A DNS label of at most 15 characters, by default cpu-worker-N for the pool at
            /// position N. A new name replaces the pool.
            name: String,
            /// The zones to spread the nodes over. Zones can be added but not taken away.
            zones: Vec<String>,
            /// How many extra nodes a rolling update may start: a number, or a percentage.
            max_surge: IntOrString,
            /// How many nodes a rolling update may take down at once: a number, or a percentage.
            max_unavailable: IntOrString,
            /// The autoscaler grows pools of a higher priority first.
            priority: i32,
            /// AutoRollingUpdate, AutoInPlaceUpdate or ManualInPlaceUpdate.
            update_strategy: String,
            /// Each node's root disk. A change replaces the nodes.
            volume: Volume,
            /// Further disks on each node.
            data_volumes: Vec<DataVolume>,
            /// The data volume on which the kubelet keeps its state.
            kubelet_data_volume_name: String,
            /// Labels for each node.
            labels: BTreeMap<String, String>,
            /// Annotations for each node.
            annotations: BTreeMap<String, String>,
            /// Taints for each node.
            taints: Vec<Taint>,
            /// Kernel settings for each node.
            sysctls: BTreeMap<String, String>,
            /// Further certificate authorities for the nodes to trust, in PEM.
            ca_bundle: String,
            /// The container runtime.
            cri: Cri,
            /// Settings for the cloud's Gardener extension. A change may replace the nodes.
            provider_config: RawObject,
            /// Whether the cluster's system components may run here.
            system_components: SystemComponents,
            /// How nodes are drained, and when they are given up.
            machine_controller_manager: Box<MachineControllerManager>,
            /// When the autoscaler removes nodes from this pool.
            cluster_autoscaler: Box<ClusterAutoscaler>,
            /// For a self-hosted Shoot: this pool runs the control plane.
            control_plane: Box<WorkerControlPlane>,
            /// The pool's own Kubernetes version and kubelet settings.
            kubernetes: WorkerKubernetes,
        }
    }

    pub struct Machine {
        required {
            /// A machine type of the cloud profile. A change replaces the nodes.
            #[serde(default, rename = "type")]
            type_: String,
        }
        optional {
            /// amd64 or arm64; by default that of the machine type.
            architecture: String,
            /// The operating system; by default the operator's choice, else Gardener's. A change
            /// replaces the nodes.
            image: MachineImage,
        }
    }

    pub struct MachineImage {
        optional {
            /// An image of the cloud profile.
            name: String,
            /// One of that image's versions. It is never lowered.
            version: String,
            /// Settings for the image's Gardener extension.
            provider_config: RawObject,
        }
    }

    pub struct Volume {
        optional {
            /// Whole gibibytes with their unit; by default "50Gi".
            size: String,
            /// A volume type of the cloud profile; by default gp3 on AWS, StandardSSD_LRS on
            /// Azure and pd-balanced on GCP.
            #[serde(rename = "type")]
            type_: String,
            /// A name by which other settings can refer to the disk.
            name: String,
            /// Whether the disk is encrypted.
            encrypted: bool,
        }
    }

    pub struct DataVolume {
        required {
            /// The disk's name, unique in the pool.
            name: String,
            /// Whole gibibytes with their unit, such as "100Gi".
            size: String,
        }
        optional {
            /// A volume type of the cloud profile.
            #[serde(rename = "type")]
            type_: String,
            /// Whether the disk is encrypted.
            encrypted: bool,
        }
    }

    pub struct Taint {
        required {
            /// The key that a pod must tolerate.
            key: String,
            /// NoSchedule, PreferNoSchedule or NoExecute.
            effect: String,
        }
        optional {
            /// The key's value.
            value: String,
            /// When the taint was added.
            #[schemars(extend("format" = "date-time"))]
            time_added: String,
        }
    }

    pub struct Cri {
        required {
            /// The runtime's name: containerd.
            name: String,
        }
        optional {
            /// Sandboxed runtimes to install beside it.
            container_runtimes: Vec<ContainerRuntime>,
        }
    }

    pub struct ContainerRuntime {
        required {
            /// The runtime's type, such as gvisor.
            #[serde(rename = "type")]
            type_: String,
        }
        optional {
            /// Settings for the runtime's Gardener extension.
            provider_config: RawObject,
        }
    }

    pub struct SystemComponents {
        required {
            /// At least one pool must allow them.
            allow: bool,
        }
    }

    pub struct MachineControllerManager {
        optional {
            /// How long a drain may last before the node is deleted anyway, such as 15m.
            machine_drain_timeout: String,
            /// How long a node may be unhealthy before it is replaced.
            machine_health_timeout: String,
            /// How long a new machine has to join the cluster.
            machine_creation_timeout: String,
            /// How long an update in place may last.
            in_place_update_timeout: String,
            /// How often a pod's eviction is tried before the pod is deleted.
            max_evict_retries: i32,
            /// The node conditions that count as unhealthy.
            node_conditions: Vec<String>,
            /// Keeps unhealthy nodes; for pools that update in place.
            disable_health_timeout: bool,
        }
    }

    pub struct ClusterAutoscaler {
        optional {
            /// The share of a node, from 0 to 1, below which it counts as unneeded.
            scale_down_utilization_threshold: f64,
            /// The same for a node's GPUs.
            scale_down_gpu_utilization_threshold: f64,
            /// How long a node is unneeded before it is removed.
            scale_down_unneeded_time: String,
            /// The same for a node that is not ready.
            scale_down_unready_time: String,
            /// How long the autoscaler waits for a new node.
            max_node_provision_time: String,
        }
    }

    pub struct WorkerKubernetes {
        optional {
            /// Holds the pool at a version, at most three minor versions behind the control plane.
            version: String,
            /// Displaces the cluster's kubelet settings. Adding the first replaces nodes.
            kubelet: Box<Kubelet>,
        }
    }

    pub struct WorkerControlPlane {
        optional {
            /// Where etcd is backed up.
            backup: Backup,
            /// How the API server is reached.
            exposure: Exposure,
        }
    }

    pub struct Backup {
        required {
            /// The cloud that holds the bucket.
            provider: String,
        }
        optional {
            /// The bucket's region.
            region: String,
            /// Settings for that cloud's Gardener extension.
            provider_config: RawObject,
            /// The object that holds the bucket's credentials.
            credentials_ref: ObjectReference,
        }
    }

    pub struct ObjectReference {
        optional {
            /// The object's group and version.
            api_version: String,
            /// Its kind.
            kind: String,
            /// Its namespace.
            namespace: String,
            /// Its name.
            name: String,
            /// Its UID.
            uid: String,
            /// The revision that is meant.
            resource_version: String,
            /// The part of it that is meant.
            field_path: String,
        }
    }

    pub struct Exposure {
        optional {
            /// When present, DNS records point straight at the nodes.
            dns: DnsExposure,
            /// Leaves it to a Gardener extension.
            extension: ExtensionExposure,
        }
    }

    pub struct DnsExposure {}

    pub struct ExtensionExposure {
        optional {
            /// The extension's type.
            #[serde(rename = "type")]
            type_: String,
            /// Settings for it.
            provider_config: RawObject,
        }
    }
}
