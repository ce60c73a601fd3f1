//! The spec of a Runtime. Its types round-trip without loss, so absent and empty stay distinct.

/// Declares wire types. The CRD demands the `required` fields; an `optional` field becomes an
/// `Option` that is left out when it is `None`.
///
/// A required field marked `#[serde(default)]` decodes even when it is missing, so that offline
/// validation can report it beside every other fault.
macro_rules! wire_types {
    ($(
        $(#[$attribute:meta])*
        pub struct $name:ident {
            $(required { $($(#[$required_attribute:meta])* $required:ident: $required_type:ty,)+ })?
            $(optional { $($(#[$optional_attribute:meta])* $optional:ident: $optional_type:ty,)+ })?
        }
    )+) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug, Default, PartialEq)]
        #[derive(serde::Deserialize, schemars::JsonSchema, serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        #[non_exhaustive]
        pub struct $name {
            $($(
                $(#[$required_attribute])*
                pub $required: $required_type,
            )+)?
            $($(
                $(#[$optional_attribute])*
                #[serde(default, skip_serializing_if = "Option::is_none")]
                pub $optional: Option<$optional_type>,
            )+)?
        }
    )+};
}

mod access;
mod kubelet;
mod registry_cache;
mod scalar;
mod worker;

pub use access::*;
pub use kubelet::*;
pub use registry_cache::*;
pub use scalar::{IntOrString, RawObject};
pub use worker::*;

wire_types! {
    /// The cluster that is wanted. Defaults fill what it omits when the Shoot is created; on an
    /// existing Shoot the live value stays.
    pub struct RuntimeSpec {
        required {
            /// What the Gardener Shoot is made from.
            #[serde(default)]
            shoot: ShootSettings,
        }
        optional {
            /// Who administers the cluster, and whether its traffic is filtered.
            security: Security,
            /// Pull-through caches for image registries. They reach the Shoot with each update. Where
            /// the operator collects them from the cluster, it overwrites this list.
            image_registry_cache: Vec<RegistryCache>,
            /// Asks for a dedicated audit log, if the operator has that feature switched on. A cluster
            /// that has one keeps it.
            audit_log_access_enabled: bool,
        }
    }

    pub struct ShootSettings {
        required {
            /// The cloud region, as the cloud profile names it. Cannot be changed.
            #[serde(default)]
            region: String,
            /// The SecretBinding or CredentialsBinding in the Gardener project that holds the
            /// cloud account.
            #[serde(default)]
            secret_binding_name: String,
            /// The cloud and the worker pools.
            #[serde(default)]
            provider: Provider,
        }
        optional {
            /// The Shoot's name, by default the Runtime's. Together with the project's name it
            /// has at most 21 characters. Cannot be changed.
            name: String,
            /// evaluation (the default), testing, development or production.
            purpose: String,
            /// The region of the business platform, such as cf-eu11. Some restrict support
            /// access to staff in the EU.
            platform_region: String,
            /// Recorded on the Shoot as an annotation.
            licence_type: String,
            /// Runs the control plane on a seed in the cluster's own region.
            enforce_seed_location: bool,
            /// Switches the NVIDIA OpenShell extension on.
            enable_nvidia_openshell: bool,
            /// The Kubernetes version, and who may reach the API server.
            kubernetes: Kubernetes,
            /// The network plugin and the address ranges.
            networking: Networking,
            /// How available the control plane is.
            control_plane: ControlPlane,
        }
    }

    pub struct Provider {
        required {
            /// The cloud. Cannot be changed.
            #[serde(default, rename = "type")]
            #[schemars(extend("enum" = ["aws", "azure", "gcp", "openstack", "alicloud", "gdch"]))]
            type_: String,
            /// The main worker pool, as a list of exactly one.
            #[serde(default)]
            workers: Vec<Worker>,
        }
        optional {
            /// Further worker pools. Taking one off the list deletes its nodes.
            additional_workers: Vec<Worker>,
            /// Stored but not used: Trellis lays out the infrastructure from networks and zones.
            infrastructure_config: RawObject,
            /// Stored but not used.
            control_plane_config: RawObject,
        }
    }

    pub struct Kubernetes {
        optional {
            /// A minor version such as "1.30", or a full one. By default the operator's choice,
            /// else Gardener's. It is never lowered, and rises one minor version at a time.
            version: String,
            /// Logins to the API server, and the addresses that may reach it.
            #[serde(rename = "kubeAPIServer")]
            kube_api_server: ApiServer,
        }
    }

    pub struct Networking {
        optional {
            /// The network plugin, by default calico. Cannot be changed.
            #[serde(rename = "type")]
            type_: String,
            /// The nodes' range, by default 10.250.0.0/16. The zones' subnets are cut from it.
            nodes: String,
            /// The pods' range, by default 10.96.0.0/13. Cannot be changed.
            pods: String,
            /// The services' range, by default 10.104.0.0/13. Cannot be changed.
            services: String,
            /// Asks for IPv6 beside IPv4. Counts only at creation, on AWS and GCP, and where the
            /// operator allows it.
            dual_stack: bool,
            /// Stored but not used.
            vpc_network: String,
        }
    }

    pub struct ControlPlane {
        optional {
            /// Runs several replicas of the control plane. Cannot be taken back.
            high_availability: HighAvailability,
        }
    }

    pub struct HighAvailability {
        required {
            /// The failure that the control plane survives.
            failure_tolerance: FailureTolerance,
        }
    }

    pub struct FailureTolerance {
        required {
            /// node or zone. Cannot be changed once the Shoot has a seed.
            #[serde(rename = "type")]
            type_: String,
        }
    }
}

impl Provider {
    /// The main pool, then the additional ones.
    pub fn pools(&self) -> impl Iterator<Item = &Worker> {
        self.workers.iter().chain(self.additional_workers.iter().flatten())
    }
}
