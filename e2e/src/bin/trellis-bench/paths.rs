//! The collections that the benchmark reads and writes.

pub(crate) const RUNTIMES: &str =
    "/apis/infrastructuremanager.kyma-project.io/v1/namespaces/kcp-system/runtimes";
pub(crate) const CLUSTERS: &str =
    "/apis/infrastructuremanager.kyma-project.io/v1/namespaces/kcp-system/gardenerclusters";
pub(crate) const INCIDENTS: &str =
    "/apis/infrastructuremanager.kyma-project.io/v1alpha1/namespaces/kcp-system/runtimeincidents";
pub(crate) const SECRETS: &str = "/api/v1/namespaces/kcp-system/secrets";
pub(crate) const EVENTS: &str = "/apis/events.k8s.io/v1/namespaces/kcp-system/events";
pub(crate) const SHOOTS: &str = "/apis/core.gardener.cloud/v1beta1/namespaces/garden-demo/shoots";
pub(crate) const GARDEN_CONFIG_MAPS: &str = "/api/v1/namespaces/garden-demo/configmaps";
