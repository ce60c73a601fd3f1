//! The `bound-shoot` annotation: which Shoot a Runtime means, whatever its spec says later.

use serde::{Deserialize, Serialize};

use crate::{Runtime, keys};

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Binding {
    #[serde(default, skip_serializing_if = "Backend::is_default")]
    pub backend: Backend,
    pub landscape: String,
    pub project: String,
    pub shoot: String,
    #[serde(rename = "runtimeID")]
    pub runtime_id: String,
    /// The Runtime's name. A copy of a Runtime has its annotations, but not its binding.
    pub runtime: String,
    /// Differs from the Runtime's UID after a restore. The first release wrote none.
    #[serde(default, rename = "runtimeUID", skip_serializing_if = "Option::is_none")]
    pub runtime_uid: Option<String>,
    /// The control plane in which the Runtime was bound.
    #[serde(default, rename = "controlPlane", skip_serializing_if = "Option::is_none")]
    pub control_plane: Option<String>,
    /// Stands in for the `spec-hash` annotation of a Shoot that was last written without one.
    #[serde(default, rename = "specHash", skip_serializing_if = "Option::is_none")]
    pub spec_hash: Option<String>,
    /// The Shoot's annotations when this Runtime was found to be a restored one. Until they change,
    /// an update that costs nodes needs consent.
    #[serde(default, rename = "restoredOver", skip_serializing_if = "Option::is_none")]
    pub restored_over: Option<String>,
}

/// The system that runs the cluster. A binding that names none means Gardener.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub enum Backend {
    #[default]
    Gardener,
}

impl Backend {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Binding {
    /// The Runtime's own binding. An error means that the annotation is damaged. One that names
    /// another Shoot than status does has been edited, and is ignored.
    pub fn of(runtime: &Runtime) -> Result<Option<Self>, serde_json::Error> {
        let Some(text) = runtime.annotation(keys::runtime::BOUND_SHOOT) else {
            return Ok(None);
        };
        let binding: Self = serde_json::from_str(text)?;
        let shown = runtime.status.as_ref().and_then(|status| status.shoot.as_ref());
        let is_own = runtime.metadata.name.as_ref() == Some(&binding.runtime)
            && shown.is_none_or(|shoot| shoot.name == binding.shoot);
        Ok(is_own.then_some(binding))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_binding_without_a_back_end_means_gardener_and_is_written_back_the_same() {
        let text = r#"{"landscape":"l","project":"p","shoot":"s","runtimeID":"i","runtime":"r"}"#;
        let binding: Binding = serde_json::from_str(text).unwrap();
        assert_eq!(binding.backend, Backend::Gardener);
        assert_eq!(serde_json::to_string(&binding).unwrap(), text);

        let other = text.replacen('{', r#"{"backend":"Other","#, 1);
        assert!(serde_json::from_str::<Binding>(&other).is_err());
    }
}
