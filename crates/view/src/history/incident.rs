//! One incident, whatever kind of cluster it is about.

use kube::ResourceExt;
use serde::Serialize;
use trellis_api::keys::label;
use trellis_api::{Cause, Diagnosis, IncidentOutcome, Retry, RuntimeIncident, Timestamp};

use crate::name::Name;
use crate::prose::without_commands;
use crate::redact::redact_diagnosis;

#[derive(Clone, Debug, Serialize)]
pub struct Incident {
    /// The RuntimeIncident's own name.
    pub name: String,
    pub namespace: String,
    #[serde(flatten)]
    pub spec: trellis_api::Incident,
    /// The other ids of its Runtime.
    #[serde(skip)]
    ids: Vec<String>,
}

impl From<RuntimeIncident> for Incident {
    fn from(mut object: RuntimeIncident) -> Self {
        redact_diagnosis(&mut object.spec.diagnosis);
        let labels = [label::RUNTIME_ID, label::INSTANCE_ID, label::SHOOT_NAME];
        let labels = labels.into_iter().filter_map(|key| object.labels().get(key));
        Self {
            name: object.name_any(),
            namespace: object.namespace().unwrap_or_default(),
            ids: labels.chain(&object.spec.shoot).cloned().collect(),
            spec: object.spec,
        }
    }
}

impl Incident {
    pub fn cluster(&self) -> Name<'_> {
        Name { namespace: &self.namespace, name: &self.spec.runtime }
    }

    pub fn cause(&self) -> Cause {
        self.spec.diagnosis.cause
    }

    pub fn since(&self) -> Timestamp {
        self.spec.since.0
    }

    pub fn is_ongoing(&self) -> bool {
        self.spec.outcome == IncidentOutcome::Ongoing
    }

    /// When it ended, or `now` if it has not.
    pub fn until(&self, now: Timestamp) -> Timestamp {
        let ended = || self.spec.until.as_ref().map_or(self.since(), |time| time.0);
        if self.is_ongoing() { now } else { ended() }.max(self.since())
    }

    pub fn seconds(&self, now: Timestamp) -> i64 {
        self.until(now).duration_since(self.since()).as_secs()
    }

    /// Whether any of it lies at or after `time`.
    pub fn lasted_until(&self, time: Timestamp) -> bool {
        self.until(Timestamp::MAX) >= time
    }

    /// Its diagnosis, less what no longer holds once it has ended.
    pub fn diagnosis(&self) -> Diagnosis {
        if self.is_ongoing() { self.spec.diagnosis.clone() } else { self.past_diagnosis() }
    }

    /// Nothing retries any more, and a command for the Runtime would not help.
    pub(super) fn past_diagnosis(&self) -> Diagnosis {
        let mut diagnosis = self.spec.diagnosis.clone();
        diagnosis.retry = Retry::Unknown;
        diagnosis.remedy = without_commands(&diagnosis.remedy);
        diagnosis
    }
}

/// Sorts incidents by their start.
pub fn chronological(incidents: &mut [Incident]) {
    incidents.sort_by(|a, b| (a.since(), &a.name).cmp(&(b.since(), &b.name)));
}

/// Keeps the incidents of the Runtimes that `id` means. A name beats any other id.
pub fn keep_named(incidents: &mut Vec<Incident>, id: &str) {
    if incidents.iter().any(|incident| incident.spec.runtime == id) {
        incidents.retain(|incident| incident.spec.runtime == id);
    } else {
        incidents.retain(|incident| incident.ids.iter().any(|other| other == id));
    }
}
