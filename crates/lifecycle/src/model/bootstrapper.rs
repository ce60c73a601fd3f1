//! What the runtime bootstrapper is made of, as the operator's flags name it.

#[derive(Debug)]
pub struct Bootstrapper {
    /// The ConfigMap in the control plane that holds the manifests.
    pub manifests: String,
    pub config: Copied,
    pub pull_secret: Option<Copied>,
    pub trust_bundle: Option<Copied>,
    /// In each cluster: the namespace of the copies and of the Deployment.
    pub namespace: String,
    pub deployment: String,
}

/// An object's name in the control plane, and that of its copy in each cluster.
#[derive(Debug)]
pub struct Copied {
    pub source: String,
    pub target: String,
}
