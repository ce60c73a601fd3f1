//! Which Shoot and runtime id a Runtime means.

use trellis_api::keys::label;
use trellis_api::{Binding, Runtime};

use crate::json::stated;

/// The names that tie a Runtime to its Shoot.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Identity {
    pub shoot: String,
    pub runtime_id: String,
}

impl Identity {
    /// What the spec and the labels say now. Both default to the Runtime's name.
    pub fn of(runtime: &Runtime) -> Self {
        let name = runtime.metadata.name.as_deref().unwrap_or_default();
        Self {
            shoot: stated(&runtime.spec.shoot.name).unwrap_or(name).to_owned(),
            runtime_id: runtime.label(label::RUNTIME_ID).unwrap_or(name).to_owned(),
        }
    }
}

/// The Shoot and the id that a Runtime means: those of its binding, if it has one.
pub fn identity(runtime: &Runtime) -> Identity {
    if let Ok(Some(binding)) = Binding::of(runtime) {
        return Identity { shoot: binding.shoot, runtime_id: binding.runtime_id };
    }
    let mut identity = Identity::of(runtime);
    // `kubectl replace` drops the annotation, but not the status.
    if let Some(shoot) = runtime.status.as_ref().and_then(|status| status.shoot.as_ref()) {
        identity.shoot.clone_from(&shoot.name);
    }
    identity
}
