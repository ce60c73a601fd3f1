//! What deleting a Runtime does to its cluster.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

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
