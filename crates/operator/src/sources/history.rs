//! The incidents of these clusters, with one writer for each namespace that needs one.
//!
//! A Cluster's incidents lie beside it. A Shoot's lie in the operator's namespace, because
//! Gardener has no place for them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use trellis_api::{ConditionType, Incident, Operation, State, StepState, Timestamp};
use trellis_controller::{History, Subjects, Whereabouts};
use trellis_lifecycle::history::{ClusterState, Presence, Problem};
use trellis_sources::{ClusterStatus, Kind};

use super::table::Table;

/// The kind and the namespace of the clusters that one writer looks after.
pub(super) type Scope = (Kind, String);

#[derive(Default)]
pub(super) struct Histories {
    docs_base_url: String,
    writers: Mutex<HashMap<Scope, Arc<History>>>,
    /// Those that need a writer, whether or not they have one.
    wanted: Mutex<BTreeSet<Scope>>,
    /// Until a kind has been listed, any cluster of that kind would pass for deleted.
    complete: Mutex<BTreeSet<Kind>>,
    changed: Notify,
}

impl Histories {
    pub(super) fn new(docs_base_url: String) -> Self {
        Self { docs_base_url, ..Self::default() }
    }

    pub(super) fn want(&self, scope: Scope) {
        if self.wanted.lock().insert(scope) {
            self.changed.notify_one();
        }
    }

    pub(super) fn set_complete(&self, kind: Kind) {
        if self.complete.lock().insert(kind) {
            self.changed.notify_one();
        }
    }

    pub(super) fn observe(&self, cluster: &ClusterStatus) {
        if cluster.leading().is_some() {
            self.want((cluster.kind, cluster.namespace().to_owned()));
        }
        if let Some(state) = self.state(cluster) {
            self.tell(cluster, state);
        }
    }

    pub(super) fn observe_gone(&self, cluster: &ClusterStatus) {
        self.tell(cluster, ClusterState::gone(Timestamp::now()));
    }

    fn tell(&self, cluster: &ClusterStatus, state: ClusterState) {
        let scope = (cluster.kind, cluster.namespace().to_owned());
        let writer = self.writers.lock().get(&scope).cloned();
        if let Some(writer) = writer {
            writer.observe(cluster.name(), uid(cluster), state);
        }
    }

    /// Starts each writer once it is needed, and runs them all until `stop`.
    pub(super) async fn run(
        &self,
        table: &Table,
        new_writer: impl Fn(&Scope) -> History,
        stop: &CancellationToken,
    ) {
        let mut running = FuturesUnordered::new();
        while !stop.is_cancelled() {
            let (wanted, complete) = (self.wanted.lock().clone(), self.complete.lock().clone());
            for scope in wanted.into_iter().filter(|(kind, _)| complete.contains(kind)) {
                self.writers.lock().entry(scope).or_insert_with_key(|scope| {
                    let writer = Arc::new(new_writer(scope));
                    let clusters = Clusters { histories: self, table, scope: scope.clone() };
                    let own = writer.clone();
                    running.push(async move { own.run(&clusters, stop).await });
                    writer
                });
            }
            tokio::select! {
                () = self.changed.notified() => {}
                () = stop.cancelled() => {}
                Some(()) = running.next() => {}
            }
        }
        running.count().await;
    }

    /// `None` while a pause hides whether the trouble is over.
    fn state(&self, cluster: &ClusterStatus) -> Option<ClusterState> {
        let (status, now) = (&cluster.status, Timestamp::now());
        let is_deleting = status.state == State::Terminating;
        let presence = if is_deleting { Presence::Deleting } else { Presence::Living };
        let Some(mut leading) = cluster.leading().cloned() else {
            return (!cluster.paused).then_some(ClusterState {
                presence,
                problem: None,
                since: now,
            });
        };
        if !self.docs_base_url.is_empty() {
            leading.docs = format!("{}/{}", self.docs_base_url.trim_end_matches('/'), leading.docs);
        }
        let ready = status.condition(ConditionType::Ready);
        let since = ready.map_or(now, |ready| ready.last_transition_time.0.min(now));
        let mut incident = Incident::new(cluster.name(), status.operation(), leading, Time(since));
        incident.kind = Some(cluster.kind.as_str().to_owned());
        incident.runtime_uid = uid(cluster).to_owned();
        incident.runtime_created_at.clone_from(&cluster.metadata.creation_timestamp);
        incident.provider.clone_from(&cluster.provider);
        incident.region.clone_from(&cluster.region);
        incident.seed = status.shoot.as_ref().and_then(|shoot| shoot.seed.clone());
        if matches!(incident.operation, Operation::Create | Operation::Update) {
            let step = status.steps.iter().find(|step| step.state != StepState::Done);
            incident.step = step.map(|step| step.name);
        }
        let problem = Problem { incident, labels: [].into(), is_outage: false };
        Some(ClusterState { presence, problem: Some(Box::new(problem)), since })
    }
}

struct Clusters<'a> {
    histories: &'a Histories,
    table: &'a Table,
    scope: Scope,
}

impl Clusters<'_> {
    fn cluster_of(&self, incident: &Incident) -> Option<Arc<ClusterStatus>> {
        let cluster = self.table.get(self.scope.0, &self.scope.1, &incident.runtime);
        cluster.filter(|cluster| uid(cluster) == incident.runtime_uid)
    }
}

impl Subjects for Clusters<'_> {
    fn troubled(&self, visit: &mut dyn FnMut(&str, &str, ClusterState)) {
        for cluster in self.table.clusters() {
            if (cluster.kind, cluster.namespace()) == (self.scope.0, &*self.scope.1)
                && let Some(state) = self.histories.state(&cluster)
                && state.problem.is_some()
            {
                visit(cluster.name(), uid(&cluster), state);
            }
        }
    }

    fn find(&self, incident: &Incident) -> Whereabouts {
        match self.cluster_of(incident) {
            _ if incident.kind.as_deref() != Some(self.scope.0.as_str()) => Whereabouts::Elsewhere,
            Some(_) => Whereabouts::Here,
            None => Whereabouts::Gone,
        }
    }

    fn state(&self, incident: &Incident) -> Option<ClusterState> {
        self.histories.state(&*self.cluster_of(incident)?)
    }
}

fn uid(cluster: &ClusterStatus) -> &str {
    cluster.metadata.uid.as_deref().unwrap_or_default()
}
