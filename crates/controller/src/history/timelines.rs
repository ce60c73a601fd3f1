//! The timelines of all clusters that have had an incident, and whose turn it is to write.

use std::collections::HashMap;

use trellis_api::{Incident, SignedDuration, Timestamp};
use trellis_lifecycle::history::{ClusterState, Timeline, Write};

use super::subjects::{Subjects, Whereabouts};

/// A cluster's name and UID.
pub(super) type Subject = (Box<str>, Box<str>);

pub(super) fn subject(name: &str, uid: &str) -> Subject {
    (name.into(), uid.into())
}

pub(super) struct Timelines {
    debounce: SignedDuration,
    /// Each with the time of its last attempt to write.
    all: HashMap<Subject, (Timeline, Option<Timestamp>)>,
}

impl Timelines {
    pub(super) fn new(debounce: SignedDuration) -> Self {
        Self { debounce, all: HashMap::new() }
    }

    pub(super) fn get(&mut self, subject: &Subject) -> Option<&mut Timeline> {
        self.all.get_mut(subject).map(|(timeline, _)| timeline)
    }

    fn open(&mut self, subject: Subject) -> &mut Timeline {
        let new = |(name, uid): &Subject| (Timeline::new(name, uid, self.debounce), None);
        &mut self.all.entry(subject).or_insert_with_key(new).0
    }

    /// Returns whether that may call for a write.
    pub(super) fn observe(
        &mut self,
        subject: Subject,
        state: ClusterState,
        now: Timestamp,
    ) -> bool {
        let matters = state.problem.is_some() || self.all.contains_key(&subject);
        if matters {
            self.open(subject).observe(state, now);
        }
        matters
    }

    /// Takes in an incident as the server has it. One that its cluster's state does not bear out ends.
    pub(super) fn absorb(
        &mut self,
        name: &str,
        incident: &Incident,
        subjects: &dyn Subjects,
        now: Timestamp,
    ) {
        let subject = subject(&incident.runtime, &incident.runtime_uid);
        let whereabouts = subjects.find(incident);
        let is_ours = match whereabouts {
            Whereabouts::Here => true,
            Whereabouts::Gone => incident.until.is_none(),
            Whereabouts::Elsewhere => false,
        };
        if !is_ours && !self.all.contains_key(&subject) {
            return;
        }
        let timeline = self.open(subject);
        if timeline.absorb(name, incident, now) {
            match whereabouts {
                Whereabouts::Here => {
                    subjects.state(incident).into_iter().for_each(|it| timeline.observe(it, now));
                }
                Whereabouts::Gone => timeline.observe(ClusterState::gone(now), now),
                Whereabouts::Elsewhere => timeline.hand_over(),
            }
        }
    }

    pub(super) fn forget(&mut self, name: &str) {
        self.all.values_mut().for_each(|(timeline, _)| timeline.forget(name));
    }

    pub(super) fn expire(&mut self, now: Timestamp) {
        self.all.retain(|_, (timeline, _)| {
            timeline.expire(now);
            !timeline.is_spent()
        });
    }

    pub(super) fn next_due(&self) -> Option<Timestamp> {
        self.all.values().filter_map(|(timeline, _)| timeline.next_due()).min()
    }

    /// An outage's incidents wait for all others. Otherwise clusters take turns, so that a write
    /// that keeps failing holds up no other.
    pub(super) fn next_write(&mut self, now: Timestamp) -> Option<(Subject, Write)> {
        self.expire(now);
        let all = self.all.iter_mut();
        let due = all.filter(|(_, (it, _))| it.next_due().is_some_and(|due| due <= now));
        let (subject, (timeline, tried_at)) =
            due.min_by_key(|(_, (it, tried_at))| (it.is_only_outage(), *tried_at))?;
        *tried_at = Some(now);
        Some((subject.clone(), timeline.next_write(now)?))
    }
}
