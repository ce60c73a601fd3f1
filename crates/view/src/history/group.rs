//! Incidents, counted by cause, owner or region.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use trellis_api::{Cause, Owner, Timestamp};

use super::incident::Incident;

/// What the incidents of a group share.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(untagged)]
pub enum Key<'a> {
    Cause { cause: Cause },
    Owner { owner: Owner },
    Region { provider: &'a str, region: &'a str },
}

#[derive(Serialize)]
pub struct Group<'a> {
    #[serde(flatten)]
    pub key: Key<'a>,
    pub incidents: usize,
    pub ongoing: usize,
    /// How many different Runtimes had them.
    pub runtimes: usize,
    /// How long they lasted in all.
    pub seconds: i64,
    /// When the latest began.
    pub latest: Timestamp,
}

impl<'a> Group<'a> {
    /// The largest group first.
    pub fn all(
        incidents: &'a [Incident],
        key: impl Fn(&'a Incident) -> Key<'a>,
        now: Timestamp,
    ) -> Vec<Self> {
        let mut members = BTreeMap::<_, Vec<_>>::new();
        for incident in incidents {
            members.entry(key(incident)).or_default().push(incident);
        }
        let group = |(key, members): (_, Vec<&Incident>)| Self {
            key,
            incidents: members.len(),
            ongoing: members.iter().filter(|it| it.is_ongoing()).count(),
            runtimes: members.iter().map(|it| it.cluster()).collect::<BTreeSet<_>>().len(),
            seconds: members.iter().map(|it| it.seconds(now)).sum(),
            latest: members.iter().map(|it| it.since()).max().unwrap_or(now),
        };
        let mut groups: Vec<_> = members.into_iter().map(group).collect();
        groups.sort_by_key(|group| Reverse(group.incidents));
        groups
    }
}
