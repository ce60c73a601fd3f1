//! The paths that both the checks and the rendering read.

// In a Runtime.
pub(crate) const VERSION_FIELD: &str = "spec.shoot.kubernetes.version";
pub(crate) const API_SERVER_FIELD: &str = "spec.shoot.kubernetes.kubeAPIServer";

// In a Shoot.
pub(crate) const KUBERNETES_VERSION: &str = "spec.kubernetes.version";
pub(crate) const CLUSTER_KUBELET: &str = "spec.kubernetes.kubelet";
pub(crate) const WORKERS: &str = "spec.provider.workers";

// In one of its pools.
pub(crate) const IMAGE_NAME: &str = "machine.image.name";
pub(crate) const IMAGE_VERSION: &str = "machine.image.version";
pub(crate) const KUBELET: &str = "kubernetes.kubelet";
pub(crate) const POOL_VERSION: &str = "kubernetes.version";
pub(crate) const MAX_PODS: &str = "kubernetes.kubelet.maxPods";
