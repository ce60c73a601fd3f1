//! The Runtime: an order for a cluster.
//!
//! Written out rather than derived, because kube's derive cannot do without `spec`, and one
//! Runtime that fails to decode would fail every list.

use std::borrow::Cow;

use k8s_openapi::NamespaceResourceScope;
use kube::core::{ObjectMeta, Resource};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::{DeletionPolicy, RuntimeSpec, RuntimeStatus, keys};

/// A Kubernetes cluster that Trellis provides through Gardener.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Runtime {
    pub metadata: ObjectMeta,
    pub spec: RuntimeSpec,
    pub status: Option<RuntimeStatus>,
}

impl Runtime {
    pub fn new(name: &str, spec: RuntimeSpec) -> Self {
        let metadata = ObjectMeta { name: Some(name.to_owned()), ..ObjectMeta::default() };
        Self { metadata, spec, status: None }
    }

    pub fn provider(&self) -> &str {
        &self.spec.shoot.provider.type_
    }

    pub fn region(&self) -> &str {
        &self.spec.shoot.region
    }

    /// A label's value. An empty one counts as absent.
    pub fn label(&self, key: &str) -> Option<&str> {
        let value = self.metadata.labels.as_ref()?.get(key)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata.annotations.as_ref()?.get(key).map(String::as_str)
    }
}

impl DeletionPolicy {
    /// The policy in the Runtime's annotation, if it has one.
    pub fn annotated(runtime: &Runtime) -> Option<Self> {
        let value = runtime.annotation(keys::runtime::DELETION_POLICY)?;
        Some(value.parse().unwrap_or(Self::Protect))
    }
}

impl Serialize for Runtime {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let spec = Some(&self.spec).filter(|spec| **spec != RuntimeSpec::default());
        let fields = 3 + usize::from(spec.is_some()) + usize::from(self.status.is_some());
        let mut object = serializer.serialize_struct("Runtime", fields)?;
        object.serialize_field("apiVersion", &Self::api_version(&()))?;
        object.serialize_field("kind", &Self::kind(&()))?;
        object.serialize_field("metadata", &self.metadata)?;
        if let Some(spec) = spec {
            object.serialize_field("spec", spec)?;
        }
        if let Some(status) = &self.status {
            object.serialize_field("status", status)?;
        }
        object.end()
    }
}

impl Resource for Runtime {
    type DynamicType = ();
    type Scope = NamespaceResourceScope;

    fn group((): &()) -> Cow<'_, str> {
        "infrastructuremanager.kyma-project.io".into()
    }

    fn version((): &()) -> Cow<'_, str> {
        "v1".into()
    }

    fn kind((): &()) -> Cow<'_, str> {
        "Runtime".into()
    }

    fn plural((): &()) -> Cow<'_, str> {
        "runtimes".into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
