//! What deleting a Runtime does to its cluster.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use crate::{Runtime, keys};

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[derive(Deserialize, Display, EnumString, IntoStaticStr, Serialize)]
#[non_exhaustive]
pub enum DeletionPolicy {
    /// The cluster is deleted.
    Delete,
    /// The cluster and its kubeconfig stay, for a later Runtime to adopt.
    Orphan,
    /// Nothing is touched. An unknown value reads as this, so that a typo deletes no cluster.
    #[serde(other)]
    Protect,
}

impl DeletionPolicy {
    /// The policy in the Runtime's annotation, if it has one.
    pub fn annotated(runtime: &Runtime) -> Option<Self> {
        let value = runtime.annotation(keys::runtime::DELETION_POLICY)?;
        Some(value.parse().unwrap_or(Self::Protect))
    }
}
