//! Labels, annotations and the finalizer. They are stored on users' objects, so none may change.

macro_rules! own {
    ($name:literal) => {
        concat!("infrastructuremanager.kyma-project.io/", $name)
    };
}

pub const FINALIZER: &str =
    "runtime-controller.infrastructure-manager.kyma-project.io/deletion-hook";

/// On the GardenerCluster and the Secret of a Runtime whose deletion policy is `Protect`.
pub const PROTECTION_FINALIZER: &str = own!("deletion-protection");

/// On the runtime bootstrapper's Deployment in a cluster: a hash of the manifests that were applied.
pub const MANIFESTS_HASH: &str = own!("manifests-hash");

/// Labels on Runtimes, GardenerClusters, Secrets and objects inside a cluster.
pub mod label {
    pub const RUNTIME_ID: &str = "kyma-project.io/runtime-id";
    pub const INSTANCE_ID: &str = "kyma-project.io/instance-id";
    pub const GLOBAL_ACCOUNT_ID: &str = "kyma-project.io/global-account-id";
    pub const SUBACCOUNT_ID: &str = "kyma-project.io/subaccount-id";
    pub const PLAN_ID: &str = "kyma-project.io/broker-plan-id";
    pub const PLAN_NAME: &str = "kyma-project.io/broker-plan-name";
    pub const REGION: &str = "kyma-project.io/region";
    pub const PLATFORM_REGION: &str = "kyma-project.io/platform-region";
    pub const SHOOT_NAME: &str = "kyma-project.io/shoot-name";
    pub const KYMA_NAME: &str = "operator.kyma-project.io/kyma-name";
    pub const INTERNAL: &str = "operator.kyma-project.io/internal";
    /// On a kubeconfig Secret: the GardenerCluster that it belongs to.
    pub const CLUSTER_NAME: &str = "operator.kyma-project.io/cluster-name";
    /// On GardenerClusters, Secrets and OpenIDConnect objects.
    pub const MANAGED_BY: &str = "operator.kyma-project.io/managed-by";
    /// On administrators' bindings and the provisioning info.
    pub const RECONCILED_BY: &str = "reconciler.kyma-project.io/managed-by";
    /// The value of both of the above.
    pub const MANAGER: &str = "infrastructure-manager";
}

/// Annotations on a Runtime.
pub mod runtime {
    /// Written by Trellis: the Shoot that this Runtime means, whatever its spec says later.
    pub const BOUND_SHOOT: &str = own!("bound-shoot");
    /// `"true"` consents to adopting a Shoot that differs from the spec.
    pub const ADOPT_SHOOT: &str = own!("adopt-shoot");
    /// `"true"` keeps the operator's configuration from being written over an existing Shoot.
    pub const KEEP_SHOOT_SETTINGS: &str = own!("keep-shoot-settings");
    /// `"true"` asks for an empty replacement of a Shoot that vanished.
    pub const RECREATE_SHOOT: &str = own!("recreate-shoot");
    /// Each new value asks for one more try.
    pub const RETRY: &str = own!("retry");
    /// `Delete`, `Protect` or `Orphan`. Any other value counts as `Protect`.
    pub const DELETION_POLICY: &str = own!("deletion-policy");
    /// Written by Trellis, and followed by a RuntimeRollout's id: what that rollout did here.
    pub const ROLLOUT_PREFIX: &str = concat!("rollout.", own!(""));
    /// Written by Trellis: the versions of the runtime bootstrapper's sources that the cluster has.
    pub const BOOTSTRAPPER_SOURCES: &str = own!("bootstrapper-sources");
    pub const SUSPEND: &str = "operator.kyma-project.io/suspend-patch-reconciliation";
    pub const FORCE: &str = "operator.kyma-project.io/force-patch-reconciliation";
    pub const EXPERIMENTAL_AUDIT_POLICY: &str =
        "operator.kyma-project.io/experimental-audit-policy";
}

/// Labels on a RuntimeIncident. It also gets its Runtime's [`IDS`](incident::IDS).
pub mod incident {
    use super::label;

    /// The Runtime's name, as [`runtime_label`] gives it.
    pub const RUNTIME: &str = own!("runtime");
    pub const CAUSE: &str = own!("cause");
    pub const IDS: [&str; 5] = [
        label::RUNTIME_ID,
        label::INSTANCE_ID,
        label::GLOBAL_ACCOUNT_ID,
        label::SUBACCOUNT_ID,
        label::SHOOT_NAME,
    ];

    /// A name may be longer than a label value, so whoever selects by it compares `spec.runtime` too.
    pub fn runtime_label(name: &str) -> &str {
        name[..name.floor_char_boundary(63)].trim_end_matches(['-', '.'])
    }
}

/// Annotations on a Shoot.
pub mod shoot {
    pub const RUNTIME_ID: &str = own!("runtime-id");
    pub const RUNTIME_GENERATION: &str = own!("runtime-generation");
    pub const RUNTIME_NAME: &str = own!("runtime-name");
    pub const RUNTIME_UID: &str = own!("runtime-uid");
    pub const RUNTIME_NAMESPACE: &str = own!("runtime-namespace");
    /// The control plane that holds the Runtime: the UID of the Runtime's namespace.
    pub const CONTROL_PLANE: &str = own!("control-plane");
    /// `<generation>/<hash>` of the Runtime spec that was last written to the Shoot.
    pub const SPEC_HASH: &str = own!("spec-hash");
    pub const LICENCE_TYPE: &str = own!("licence-type");
    /// How the Shoot came to its Runtime, which decides whether it is deleted with it.
    pub const ORIGIN: &str = own!("origin");
    /// Where the Shoot stood when a change was left for its maintenance window.
    pub const CONFINED_AT: &str = own!("confined-at");
    /// The last value of the Runtime's retry annotation that was acted on.
    pub const HANDLED_RETRY: &str = own!("handled-retry");
    /// How often Trellis asked Gardener to retry, and for which Runtime generation.
    pub const AUTOMATIC_RETRIES: &str = own!("automatic-retries");
    /// On an object that a Shoot refers to: changes with its content. On the Shoot: the revisions
    /// that a reconcile has been asked for.
    pub const CONTENT_REVISION: &str = own!("content-revision");
    /// The ids of the latest RuntimeRollouts whose change was written.
    pub const ROLLOUTS: &str = own!("rollouts");
    /// When the Runtime ceased to be ready for an update that replaces nodes. Only set under
    /// `--max-failed-rollouts`.
    pub const REPLACES_NODES: &str = own!("replaces-nodes");
    /// The feature gates that came from the configuration. Only set under
    /// `--apply-defaults-on-update`.
    pub const CONFIGURED_GATES: &str = own!("configured-gates");
    /// Trellis wrote the registry-cache extension, on a Shoot where someone else might have.
    pub const REGISTRY_CACHES: &str = own!("registry-caches");
    pub const OPERATION: &str = "gardener.cloud/operation";
    pub const CONFIRM_DELETION: &str = "confirmation.gardener.cloud/deletion";
    /// Trellis never sets it: it leaves the cloud resources behind.
    pub const FORCE_DELETION: &str = "confirmation.gardener.cloud/force-deletion";
}

/// On the copy of a registry cache's credentials, in the Gardener project. Its label
/// [`RUNTIME_ID`](label::RUNTIME_ID) holds the Runtime's name.
pub mod registry_cache {
    /// The start of its name.
    pub const COPY_PREFIX: &str = "reg-cache-";
    /// A label with the value [`MANAGER`](super::label::MANAGER).
    pub const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
    /// A label: the UID of the RegistryCacheConfig.
    pub const CONFIG_UID: &str = "kyma-project.io/registry-cache-id";
    /// A label: `"true"` once a newer copy has taken its place.
    pub const DIRTY: &str = "kyma-project.io/dirty";
    pub const CONFIG_NAME: &str = "kyma-project.io/registry-cache-name";
    pub const CONFIG_NAMESPACE: &str = "kyma-project.io/registry-cache-namespace";
    /// The Shoot that it was made for. KIM's copies lack it.
    pub const SHOOT: &str = own!("shoot");
}

/// Two labels and an annotation on an AuditLog.
pub mod audit_log {
    pub const RESERVED_FOR: &str = "reserved-for-runtime-id";
    /// In Unix seconds.
    pub const RESERVED_AT: &str = "reserved-for-runtime-at";
    /// The Shoot that it was reserved for, as two Runtimes may have one id.
    pub const SHOOT: &str = own!("shoot");
}

/// Annotations on a RuntimeRollout.
pub mod rollout {
    /// The names of the stages that may begin, separated by commas.
    pub const APPROVED_STAGES: &str = own!("approved-stages");
    /// Each new value ends a halt.
    pub const RESUME: &str = own!("resume");
}

/// Annotations on a GardenerCluster and on its Secret.
pub mod kubeconfig {
    pub const FORCE_ROTATION: &str = "operator.kyma-project.io/force-kubeconfig-rotation";
    pub const DOMAIN: &str = "skr-domain";
    pub const LAST_SYNC: &str = "operator.kyma-project.io/last-sync";
    pub const EXPIRES_AT: &str = own!("expires-at");
    pub const ENDPOINT: &str = own!("endpoint");
    pub const SHOOT_UID: &str = own!("shoot-uid");
    /// When the cluster's certificate authority was last replaced, as known at the time of issue.
    pub const AUTHORITY: &str = own!("authority-prepared-at");
    pub const DATA_KEY: &str = own!("data-key");
}
