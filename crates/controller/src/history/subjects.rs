//! What the history asks about the clusters, of whichever kind.

use trellis_api::Incident;
use trellis_lifecycle::history::ClusterState;

/// Answers from a cache. No method may block, or call the [`History`](super::History).
pub trait Subjects: Sync {
    /// Visits each cluster that has a problem now, with its name and UID.
    fn troubled(&self, visit: &mut dyn FnMut(&str, &str, ClusterState));

    fn find(&self, incident: &Incident) -> Whereabouts;

    /// The state of a cluster that is [`Whereabouts::Here`], if it is known.
    fn state(&self, incident: &Incident) -> Option<ClusterState>;
}

/// Where the cluster of an incident is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Whereabouts {
    Here,
    /// Another shard or another writer looks after it.
    Elsewhere,
    Gone,
}
