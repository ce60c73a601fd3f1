//! Shoots that were made for a Runtime which is gone.

use kube::core::ObjectMeta;
use serde::Serialize;
use trellis_api::{Timestamp, keys};

#[derive(Serialize)]
pub struct Orphan {
    pub shoot: String,
    /// The Runtime that the Shoot names, or else its runtime id.
    pub runtime: String,
    pub created: Option<Timestamp>,
}

impl Orphan {
    /// What a Shoot is if no Runtime in `namespace`, or in any, means it. `None` for one that was
    /// made for no Runtime there, or is being deleted.
    pub fn candidate(shoot: ObjectMeta, namespace: Option<&str>) -> Option<Self> {
        let annotations = shoot.annotations.filter(|_| shoot.deletion_timestamp.is_none())?;
        let annotation = |key| annotations.get(key).filter(|value| !value.is_empty());
        let owner = annotation(keys::shoot::RUNTIME_NAMESPACE);
        if owner.zip(namespace).is_some_and(|(owner, namespace)| owner != namespace) {
            return None;
        }
        let runtime =
            annotation(keys::shoot::RUNTIME_NAME).or(annotation(keys::shoot::RUNTIME_ID))?;
        let created = shoot.creation_timestamp.map(|time| time.0);
        Some(Self { shoot: shoot.name?, runtime: runtime.clone(), created })
    }
}
