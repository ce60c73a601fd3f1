//! One cluster's ongoing and recent incidents, and the write that each needs.
//!
//! A cluster's incidents are numbered, and the number is in the name. So a create that is sent
//! again, by this process or the next, meets the first one instead of doubling it.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::{Value, json};
use trellis_api::IncidentOutcome::{self, Deleted, Ongoing, Recovered, Superseded};
use trellis_api::{
    Cause, CauseGroup, Incident, Operation, Retry, RuntimeIncident, SignedDuration, Timestamp, keys,
};

use super::state::{ClusterState, Presence, Problem};
use crate::model::timing::{after, exponential, whole_seconds};

/// A cause that returns within this time reopens its incident.
const REOPEN_WITHIN: SignedDuration = SignedDuration::from_mins(15);
/// What has ended and still cannot be written is dropped after this, so that memory stays bounded.
/// One that is stored as ongoing is kept, as nothing else would close it.
const GIVE_UP_AFTER: SignedDuration = SignedDuration::from_hours(1);
/// A cause that shows this often is no noise, however briefly it does.
const FLAPS: u32 = 3;
/// Passing causes and symptoms must last this many times as long as others.
const PATIENCE_WITH_NOISE: i32 = 6;
/// Each reopening doubles the wait before the next closing, this many times at most.
const MAX_DOUBLINGS: u32 = 5;

#[derive(Debug)]
pub enum Write {
    Create(Box<RuntimeIncident>),
    Patch { name: String, patch: Value },
}

#[derive(Debug)]
pub struct Timeline {
    /// What the names of its incidents begin with.
    prefix: String,
    last_number: u32,
    /// How long a cause must last to open an incident, and be absent to close it.
    debounce: SignedDuration,
    gone: bool,
    records: Vec<Record>,
}

#[derive(Debug)]
struct Record {
    cause: Cause,
    operation: Operation,
    is_outage: bool,
    since: Timestamp,
    /// When the cause last appeared, and for how long it had shown before.
    appeared: Timestamp,
    shown: SignedDuration,
    appearances: u32,
    reopenings: u32,
    /// It is an incident however briefly it shows.
    certain: bool,
    end: Option<End>,
    /// The text of an incident is held only until it is written.
    unwritten: Option<Box<Problem>>,
    stored: Option<Stored>,
}

type End = (Timestamp, IncidentOutcome);

#[derive(Debug)]
struct Stored {
    name: String,
    end: Option<End>,
    needs_action: bool,
}

impl Timeline {
    pub fn new(name: &str, uid: &str, debounce: SignedDuration) -> Self {
        let uid: String = uid.chars().filter(char::is_ascii_alphanumeric).take(8).collect();
        let prefix = format!("{}-{uid}-", keys::incident::runtime_label(name));
        Self { prefix, last_number: 0, debounce, gone: false, records: Vec::new() }
    }

    /// Takes in the cluster's state. Taking in the same state again changes nothing.
    pub fn observe(&mut self, state: ClusterState, now: Timestamp) {
        let ClusterState { presence, problem, since } = state;
        let cause = problem.as_ref().map(|problem| problem.incident.diagnosis.cause);
        let is_other = |record: &Record| record.end.is_none() && Some(record.cause) != cause;
        self.gone = presence == Presence::Gone;

        // An outage hides a problem, and does not end it.
        if problem.as_ref().is_some_and(|problem| problem.is_outage)
            && self.records.iter().any(|it| is_other(it) && it.is_incident(self.debounce, now))
        {
            let is_hiding = |it: &Record| it.is_outage && it.end.is_none() && !is_other(it);
            return self.records.retain(|it| it.stored.is_some() || !is_hiding(it));
        }
        while let Some(index) = self.records.iter().position(is_other) {
            let at = if since < self.records[index].appeared { now } else { since };
            self.end(index, whole_seconds(at), presence, cause.is_some());
        }
        if let Some(problem) = problem {
            self.show(problem, since, now);
        }
    }

    fn end(&mut self, index: usize, at: Timestamp, presence: Presence, superseded: bool) {
        let record = &mut self.records[index];
        let began_deleting = record.operation == Operation::Delete;
        let outcome = match presence {
            Presence::Gone => Deleted,
            Presence::Deleting if !began_deleting => Deleted,
            _ if superseded => Superseded,
            _ => Recovered,
        };
        // The broker deletes a create that fails, and the reason must not go with it.
        record.certain |= outcome == Deleted && !began_deleting && !record.is_outage;
        record.shown += at.duration_since(record.appeared).max(SignedDuration::ZERO);
        record.end = Some((at.max(record.since), outcome));

        // What was superseded only by noise has ended as the noise did.
        let appeared = record.appeared;
        if !record.is_incident(self.debounce, at) {
            for (until, earlier) in self.records.iter_mut().filter_map(|it| it.end.as_mut()) {
                if *earlier == Superseded && *until >= appeared {
                    *earlier = outcome;
                }
            }
        }
    }

    fn show(&mut self, problem: Box<Problem>, since: Timestamp, now: Timestamp) {
        let (cause, since) = (problem.incident.diagnosis.cause, whole_seconds(since));
        let known = self.records.iter_mut().rfind(|it| it.cause == cause && it.is_recent(now));
        let Some(record) = known else {
            let mut record = Record::new(&problem.incident, since);
            (record.is_outage, record.certain) = (problem.is_outage, problem.needs_action());
            record.unwritten = Some(problem);
            return self.records.push(record);
        };
        let ended = record.end.take();
        if let Some((until, _)) = ended {
            record.appeared = since.max(until);
            record.appearances += 1;
            record.reopenings +=
                u32::from(record.stored.as_ref().is_some_and(|it| it.end.is_some()));
        }
        record.certain |= problem.needs_action();
        let is_news = match &record.stored {
            // A deletion takes the Shoot's errors apart, so what was seen before it is kept.
            None => {
                (problem.incident.operation == Operation::Delete)
                    == (record.operation == Operation::Delete)
            }
            Some(stored) => problem.needs_action() && !stored.needs_action,
        };
        if is_news {
            record.unwritten = Some(problem);
        }
    }

    /// Takes in an incident as the server has it: from a list, or in response to a write.
    /// Returns whether the cluster's state has to be observed again.
    pub fn absorb(&mut self, name: &str, incident: &Incident, now: Timestamp) -> bool {
        self.note_number(name);
        let end = incident.until.as_ref().map(|until| (until.0, incident.outcome));
        let needs_action = incident.diagnosis.retry == Retry::NeedsAction;
        let stored = Stored { name: name.to_owned(), end, needs_action };
        let listed = Record { end, ..Record::new(incident, incident.since.0) };

        let unstored = |it: &Record| it.stored.is_none() && it.cause == listed.cause;
        let find = |test: &dyn Fn(&Record) -> bool| self.records.iter().position(test);
        let index = find(&|it| it.is_named(name))
            .or_else(|| find(&|it| unstored(it) && it.since == listed.since))
            .or_else(|| find(&|it| unstored(it) && listed.is_recent(now)));
        if let Some(record) = index.map(|index| &mut self.records[index]) {
            record.unwritten.take_if(|problem| needs_action || !problem.needs_action());
            record.stored = Some(stored);
            return false;
        }
        if let Some((until, _)) = end {
            // Conditions may date a cause too early, as it may have taken over from this one.
            for record in
                self.records.iter_mut().filter(|it| it.stored.is_none() && it.end.is_none())
            {
                record.since = record.since.max(until);
            }
        }
        if listed.is_recent(now) {
            self.records.push(Record { stored: Some(stored), ..listed });
        }
        end.is_none()
    }

    /// The server holds no incident of this cluster under that name, which is not used again.
    pub fn forget(&mut self, name: &str) {
        self.note_number(name);
        self.records.retain(|record| !record.is_named(name));
    }

    fn note_number(&mut self, name: &str) {
        let number = name.strip_prefix(&self.prefix).and_then(|number| number.parse().ok());
        self.last_number = self.last_number.max(number.unwrap_or_default());
    }

    /// Another shard serves the cluster now. Only what has ended is still written here.
    pub fn hand_over(&mut self) {
        self.gone = true;
        self.records.retain(|record| record.end.is_some());
    }

    /// Drops what needs no write and can no longer be reopened.
    pub fn expire(&mut self, now: Timestamp) {
        let (debounce, gone) = (self.debounce, self.gone);
        self.records.retain(|record| match (record.end, record.due(debounce, gone)) {
            (None, _) => true,
            (Some((until, _)), Some(_)) => {
                now < after(until, GIVE_UP_AFTER)
                    || record.stored.as_ref().is_some_and(|stored| stored.end.is_none())
            }
            (Some(_), None) => !gone && record.is_recent(now),
        });
        self.records.shrink_to_fit();
    }

    /// Whether nothing is lost by dropping it. A living cluster's numbering must be kept.
    pub fn is_spent(&self) -> bool {
        self.records.is_empty() && (self.gone || self.last_number == 0)
    }

    /// When there is next something to write or to expire.
    pub fn next_due(&self) -> Option<Timestamp> {
        let times = self.records.iter().filter_map(|record| {
            let expiry = record.end.map(|(until, _)| after(until, REOPEN_WITHIN));
            record.due(self.debounce, self.gone).or(expiry)
        });
        times.min()
    }

    /// Whether it is about nothing but an outage, which strikes the whole fleet at once.
    pub fn is_only_outage(&self) -> bool {
        self.records.iter().all(|it| it.is_outage || it.due(self.debounce, self.gone).is_none())
    }

    pub fn next_write(&self, now: Timestamp) -> Option<Write> {
        let is_due = |it: &&Record| it.due(self.debounce, self.gone).is_some_and(|due| due <= now);
        let record = self.records.iter().find(is_due)?;
        let (until, outcome) = record.end.unzip();
        let (until, outcome) = (until.map(Time), outcome.unwrap_or(Ongoing));
        if let Some(Stored { name, .. }) = &record.stored {
            let mut spec = json!({"until": until, "outcome": outcome});
            if let Some(Problem { incident, .. }) = record.unwritten.as_deref() {
                json_patch::merge(&mut spec, &json!(incident.diagnosis));
                // A merge patch keeps what it does not name, and removes what it sets to null.
                spec["field"] = json!(incident.diagnosis.field);
                spec["team"] = json!(incident.diagnosis.team);
                spec["evidence"] = json!(incident.diagnosis.evidence);
                spec["pools"] = json!(incident.pools);
            }
            return Some(Write::Patch { name: name.clone(), patch: json!({"spec": spec}) });
        }
        let Problem { mut incident, mut labels, .. } = *record.unwritten.clone()?;
        (incident.since, incident.operation) = (Time(record.since), record.operation);
        (incident.until, incident.outcome) = (until, outcome);
        let runtime = keys::incident::runtime_label(&incident.runtime);
        labels.insert(keys::incident::RUNTIME.to_owned(), runtime.to_owned());
        labels.insert(keys::incident::CAUSE.to_owned(), record.cause.to_string());
        let name = format!("{}{}", self.prefix, u64::from(self.last_number) + 1);
        let mut object = RuntimeIncident::new(&name, incident);
        object.metadata.labels = Some(labels);
        Some(Write::Create(Box::new(object)))
    }
}

impl Record {
    fn new(incident: &Incident, since: Timestamp) -> Self {
        Self {
            cause: incident.diagnosis.cause,
            operation: incident.operation,
            is_outage: incident.diagnosis.cause == Cause::GardenerUnreachable,
            since,
            appeared: since,
            shown: SignedDuration::ZERO,
            appearances: 1,
            reopenings: 0,
            certain: false,
            end: None,
            unwritten: None,
            stored: None,
        }
    }

    fn is_named(&self, name: &str) -> bool {
        self.stored.as_ref().is_some_and(|stored| stored.name == name)
    }

    fn is_recent(&self, now: Timestamp) -> bool {
        self.end.is_none_or(|(until, _)| now < after(until, REOPEN_WITHIN))
    }

    fn is_incident(&self, debounce: SignedDuration, now: Timestamp) -> bool {
        self.stored.is_some() || self.opens_at(debounce).is_some_and(|time| time <= now)
    }

    /// From when it counts as an incident. `None` for noise that has passed.
    fn opens_at(&self, debounce: SignedDuration) -> Option<Timestamp> {
        let may_be_noise = self.is_outage
            || self.cause.is_passing()
            || matches!(self.cause.group(), CauseGroup::Symptom | CauseGroup::Fallback);
        let needed = debounce.saturating_mul(if may_be_noise { PATIENCE_WITH_NOISE } else { 1 });
        if self.certain || self.appearances >= FLAPS || self.shown >= needed {
            return Some(Timestamp::UNIX_EPOCH);
        }
        self.end.is_none().then(|| after(self.appeared, needed - self.shown))
    }

    /// When it has to be written.
    fn due(&self, debounce: SignedDuration, gone: bool) -> Option<Timestamp> {
        let Some(stored) = &self.stored else { return self.opens_at(debounce) };
        match self.end {
            None if stored.end.is_some() || self.unwritten.is_some() => Some(Timestamp::UNIX_EPOCH),
            end if end == stored.end => None,
            Some((until, outcome)) if !gone && outcome != Deleted => {
                Some(after(until, exponential(debounce, self.reopenings.min(MAX_DOUBLINGS))))
            }
            _ => Some(Timestamp::UNIX_EPOCH),
        }
    }
}
