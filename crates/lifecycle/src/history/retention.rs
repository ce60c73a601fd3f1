//! Which incidents to delete, without holding them all.

use std::collections::BTreeSet;

use kube::ResourceExt;
use trellis_api::{RuntimeIncident, SignedDuration, Timestamp};

use crate::model::timing::{after, earliest};

/// How many of the oldest are remembered. At the limit, the list is read once for this many deletions.
const CANDIDATES: usize = 1000;

/// An incident, in the order of deletion: what ended first, and an ongoing one only as a last resort.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Candidate {
    pub ongoing: bool,
    /// When it ended, or began if it is ongoing.
    pub time: Timestamp,
    pub since: Timestamp,
    pub name: String,
    /// As preconditions, these spare an incident that was reopened meanwhile.
    pub uid: String,
    pub resource_version: String,
}

impl From<&RuntimeIncident> for Candidate {
    fn from(incident: &RuntimeIncident) -> Self {
        let (since, until) = (incident.spec.since.0, incident.spec.until.as_ref());
        Self {
            ongoing: until.is_none(),
            time: until.map_or(since, |until| until.0),
            since,
            name: incident.name_any(),
            uid: incident.uid().unwrap_or_default(),
            resource_version: incident.resource_version().unwrap_or_default(),
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Prune {
    Delete(Candidate),
    /// List all incidents again.
    Relist,
    /// Until this time, or until more is written.
    Wait(Option<Timestamp>),
}

pub struct Retention {
    period: SignedDuration,
    limit: usize,
    count: usize,
    oldest: BTreeSet<Candidate>,
    /// The earliest end among the incidents that are not in `oldest`.
    next_end: Option<Timestamp>,
}

impl Retention {
    pub fn new(period: SignedDuration, limit: usize) -> Self {
        Self { period, limit, count: 0, oldest: BTreeSet::new(), next_end: None }
    }

    /// Before the incidents are listed again.
    pub fn clear(&mut self) {
        *self = Self::new(self.period, self.limit);
    }

    pub fn listed(&mut self, candidate: Candidate) {
        self.count += 1;
        self.oldest.insert(candidate);
        if self.oldest.len() > CANDIDATES
            && let Some(newest) = self.oldest.pop_last().filter(|newest| !newest.ongoing)
        {
            self.next_end = earliest(self.next_end, Some(newest.time));
        }
    }

    /// The server's count, and the earliest end that was written since the last call.
    pub fn update(&mut self, count: usize, ended: Option<Timestamp>) {
        self.count = count;
        self.next_end = earliest(self.next_end, ended);
        // Any of these may have ended by now, and then has another place in the order.
        self.oldest.retain(|candidate| !candidate.ongoing);
    }

    /// A candidate that it returns counts as deleted.
    pub fn next_step(&mut self, now: Timestamp) -> Prune {
        let first = self.oldest.first().filter(|first| !first.ongoing).map(|first| first.time);
        let expiry = first.or(self.next_end).map(|end| after(end, self.period));
        let is_over = self.count > self.limit;
        if !is_over && expiry.is_none_or(|expiry| now < expiry) {
            return Prune::Wait(expiry);
        }
        match self.oldest.pop_first().filter(|oldest| is_over || !oldest.ongoing) {
            Some(oldest) => {
                self.count = self.count.saturating_sub(1);
                Prune::Delete(oldest)
            }
            None => Prune::Relist,
        }
    }
}
