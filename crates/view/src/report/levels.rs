//! Service levels, as far as clusters and their incidents show them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use trellis_api::{IncidentOutcome, Operation, Owner, Timestamp};

use super::cluster::Cluster;
use crate::history::Incident;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ServiceLevels {
    /// Of the clusters created in the period, those whose creation met no incident that counts.
    creates: Share,
    /// Of the running clusters' time in the period, that without an incident that counts.
    running_seconds: Share,
    create_seconds: Option<Spread>,
    operations: [OperationLevel; 4],
}

#[derive(Serialize)]
struct Share {
    good: i64,
    total: i64,
}

#[derive(Serialize)]
struct Spread {
    median: i64,
    p95: i64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OperationLevel {
    operation: Operation,
    incidents: usize,
    owners: BTreeMap<Owner, usize>,
    recovery_seconds: Option<Spread>,
}

impl ServiceLevels {
    pub(super) fn new(
        clusters: &[Cluster],
        incidents: &[Incident],
        since: Timestamp,
        at: Timestamp,
    ) -> Self {
        let is_new = |cluster: &&Cluster| cluster.created.is_some_and(|created| created >= since);
        let new: Vec<_> = clusters.iter().filter(is_new).collect();
        let operations =
            [Operation::Create, Operation::Update, Operation::Delete, Operation::Running];
        Self {
            creates: creates(&new, incidents),
            running_seconds: running_seconds(clusters, incidents, since, at),
            create_seconds: Spread::of(new.iter().filter_map(|cluster| cluster.create_seconds())),
            operations: operations.map(|operation| OperationLevel::new(operation, incidents, at)),
        }
    }
}

fn during(operation: Operation, incidents: &[Incident]) -> impl Iterator<Item = &Incident> + Clone {
    incidents.iter().filter(move |incident| incident.spec.operation == operation)
}

/// A user's typo, or their account's quota, is no failure of the platform.
fn counts(incident: &&Incident) -> bool {
    !matches!(incident.spec.diagnosis.owner, Owner::User | Owner::Account)
}

fn creates(new: &[&Cluster], incidents: &[Incident]) -> Share {
    let troubled = during(Operation::Create, incidents);
    let failed: BTreeSet<_> = troubled.clone().filter(counts).map(Incident::cluster).collect();
    let all = new.iter().map(|cluster| cluster.id()).chain(troubled.map(Incident::cluster));
    let total = all.collect::<BTreeSet<_>>().len();
    Share { good: (total - failed.len()) as i64, total: total as i64 }
}

fn running_seconds(
    clusters: &[Cluster],
    incidents: &[Incident],
    since: Timestamp,
    at: Timestamp,
) -> Share {
    let seconds = |from: Timestamp, to: Timestamp| to.duration_since(from).as_secs().max(0);
    let running = clusters.iter().filter(|cluster| cluster.running);
    let starts: BTreeMap<_, _> =
        running.map(|it| (it.id(), it.created.unwrap_or(since).max(since))).collect();
    let lost = during(Operation::Running, incidents).filter(counts).filter_map(|incident| {
        let start = *starts.get(&incident.cluster())?;
        Some(seconds(incident.since().max(start), incident.until(at).min(at)))
    });
    let total: i64 = starts.values().map(|start| seconds(*start, at)).sum();
    Share { good: (total - lost.sum::<i64>()).max(0), total }
}

impl OperationLevel {
    fn new(operation: Operation, incidents: &[Incident], at: Timestamp) -> Self {
        let incidents = during(operation, incidents);
        let mut owners = BTreeMap::new();
        for incident in incidents.clone() {
            *owners.entry(incident.spec.diagnosis.owner).or_default() += 1;
        }
        // A deletion that gets past its incident ends with the Runtime.
        let recovered = incidents.filter(|incident| match incident.spec.outcome {
            IncidentOutcome::Deleted => operation == Operation::Delete,
            outcome => outcome == IncidentOutcome::Recovered,
        });
        let recovery_seconds = Spread::of(recovered.map(|incident| incident.seconds(at)));
        Self { operation, incidents: owners.values().sum(), owners, recovery_seconds }
    }
}

impl Spread {
    /// By nearest rank.
    fn of(values: impl Iterator<Item = i64>) -> Option<Self> {
        let mut values: Vec<_> = values.collect();
        values.sort_unstable();
        let rank = |percent: usize| {
            values.get((values.len() * percent).div_ceil(100).checked_sub(1)?).copied()
        };
        Some(Self { median: rank(50)?, p95: rank(95)? })
    }
}
