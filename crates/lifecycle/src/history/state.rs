//! What the history needs to know of a cluster, of whichever kind.

use std::collections::BTreeMap;

use trellis_api::{Incident, Retry, Timestamp};

#[derive(Clone, Debug)]
pub struct ClusterState {
    pub presence: Presence,
    /// What its leading diagnosis says.
    pub problem: Option<Box<Problem>>,
    /// Since when this is known to hold.
    pub since: Timestamp,
}

impl ClusterState {
    pub fn gone(since: Timestamp) -> Self {
        Self { presence: Presence::Gone, problem: None, since }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Living,
    Deleting,
    Gone,
}

#[derive(Clone, Debug)]
pub struct Problem {
    /// The incident that it would open. The timeline sets its times and its outcome.
    pub incident: Incident,
    pub labels: BTreeMap<String, String>,
    /// The system that runs the cluster is out of reach, which says nothing about the cluster.
    pub is_outage: bool,
}

impl Problem {
    pub(super) fn needs_action(&self) -> bool {
        self.incident.diagnosis.retry == Retry::NeedsAction && !self.is_outage
    }
}
