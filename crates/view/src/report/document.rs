//! The data of a report. `web/report.d.ts` describes it to the page.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use trellis_api::{Diagnosis, IncidentOutcome, Operation, StepName, Timestamp};

use super::cluster::Cluster;
use super::levels::ServiceLevels;
use crate::expiry::Expiring;
use crate::history::{Incident, chronological};

/// What a report is made from.
pub struct Fleet {
    /// Such as `in namespace kcp-system`.
    pub scope: String,
    pub at: Timestamp,
    pub clusters: Vec<Cluster>,
    /// Or why they could not be read.
    pub incidents: Result<Vec<Incident>, String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report<'a> {
    at: Timestamp,
    since: Timestamp,
    scope: &'a str,
    /// What is left out, and why.
    pub(super) notes: Vec<String>,
    clusters: &'a [Cluster],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) incidents: Option<Vec<Entry<'a>>>,
    expiring: Vec<Expiring<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    service_levels: Option<ServiceLevels>,
}

/// An incident without its ids and its account: nobody reads them here, and they do not compress.
#[derive(Serialize)]
pub(super) struct Entry<'a> {
    runtime: &'a str,
    namespace: &'a str,
    operation: Operation,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<StepName>,
    #[serde(flatten)]
    pub(super) diagnosis: Diagnosis,
    since: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<Timestamp>,
    outcome: IncidentOutcome,
}

impl Fleet {
    /// The report on the time from `since` on. It also lists the clusters that are gone.
    pub fn report(&mut self, since: Timestamp) -> Report<'_> {
        if let Ok(incidents) = &mut self.incidents {
            incidents.retain(|incident| incident.lasted_until(since));
            chronological(incidents);
            let known: BTreeSet<_> = self.clusters.iter().map(Cluster::id).collect();
            let latest: BTreeMap<_, _> = incidents.iter().map(|it| (it.cluster(), it)).collect();
            let gone = latest.into_iter().filter(|(name, _)| !known.contains(name));
            let gone: Vec<_> = gone.map(|(_, incident)| Cluster::gone(incident)).collect();
            self.clusters.extend(gone);
        }

        let Self { scope, at, clusters, incidents } = &*self;
        let notes = incidents.as_ref().err().map(|why| format!("The history is left out: {why}"));
        let incidents = incidents.as_deref().ok();
        let versions = clusters.iter().map(|cluster| (cluster.id(), &cluster.versions[..]));
        Report {
            at: *at,
            since,
            scope,
            notes: Vec::from_iter(notes),
            clusters,
            incidents: incidents.map(|incidents| incidents.iter().map(Entry::new).collect()),
            expiring: Expiring::among(versions, Timestamp::MAX),
            service_levels: incidents.map(|it| ServiceLevels::new(clusters, it, since, *at)),
        }
    }
}

impl<'a> Entry<'a> {
    fn new(incident: &'a Incident) -> Self {
        let Incident { namespace, spec, .. } = incident;
        Self {
            runtime: &spec.runtime,
            namespace,
            operation: spec.operation,
            step: spec.step,
            diagnosis: incident.diagnosis(),
            since: incident.since(),
            until: (!incident.is_ongoing()).then(|| incident.until(Timestamp::MAX)),
            outcome: spec.outcome,
        }
    }
}
