//! What its incidents still say about a Runtime that was deleted.

use serde::Serialize;
use trellis_api::{Diagnosis, IncidentOutcome, Timestamp};

use super::incident::Incident;

const MAX_DIAGNOSES: usize = 5;

/// Where it shares a field with an [`Explanation`](crate::Explanation), the name is the same.
#[derive(Serialize)]
pub struct Gone<'a> {
    pub name: &'a str,
    pub namespace: &'a str,
    pub provider: &'a str,
    pub region: &'a str,
    pub at: Timestamp,
    pub gone: bool,
    /// What it never recovered from, the latest first.
    pub diagnoses: Vec<Diagnosis>,
    pub incidents: &'a [Incident],
    #[serde(skip)]
    pub last: &'a Incident,
}

impl<'a> Gone<'a> {
    /// `incidents` are those of one name, in order.
    pub fn new(incidents: &'a [Incident], at: Timestamp) -> Option<Self> {
        let last = incidents.last()?;
        let unresolved = incidents.iter().rev().take_while(|incident| {
            incident.spec.outcome != IncidentOutcome::Recovered
                && incident.spec.runtime_uid == last.spec.runtime_uid
        });
        let mut diagnoses = Vec::<Diagnosis>::new();
        for incident in unresolved {
            if diagnoses.iter().all(|known| known.cause != incident.cause()) {
                diagnoses.push(incident.past_diagnosis());
            }
        }
        diagnoses.truncate(MAX_DIAGNOSES);
        Some(Self {
            name: &last.spec.runtime,
            namespace: &last.namespace,
            provider: &last.spec.provider,
            region: &last.spec.region,
            at,
            gone: true,
            diagnoses,
            incidents,
            last,
        })
    }
}
