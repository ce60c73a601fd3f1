//! The history's task: list, then write and prune, and start over after a failure.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use kube::ResourceExt;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::warn;
use trellis_api::{RuntimeIncident, SignedDuration};
use trellis_lifecycle::history::{ClusterState, Retention, Write};

use super::incidents::{Incidents, SPACING};
use super::prune::Pruner;
use super::subjects::Subjects;
use super::timelines::{Timelines, subject};
use crate::clients::backoff;
use crate::ports::{ApiServer, Clock, Metrics, WriteFence};
use crate::prerequisite::Prerequisite;
use crate::request::{Failure, decode};

const ADVICE: &str = "No history is kept until config/crd/runtimeincidents.yaml and the role in \
    config/rbac/control-plane.yaml are applied.";
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
/// The next leader cannot make up for an incident whose cluster is gone, so a stop waits this long.
const LAST_WRITES: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub struct HistoryOptions {
    /// How long a cause must last to open an incident, and be absent to close it.
    pub debounce: SignedDuration,
    pub retention: SignedDuration,
    pub limit: usize,
}

pub struct History {
    options: HistoryOptions,
    incidents: Incidents,
    clock: Arc<dyn Clock>,
    prerequisite: Prerequisite,
    running: AtomicBool,
    /// Before the list is read, a write might double an incident.
    listed: AtomicBool,
    timelines: Mutex<Timelines>,
    pruner: Pruner,
    observed: Notify,
    relist: Notify,
}

impl History {
    pub fn new(
        server: Arc<dyn ApiServer>,
        fence: Arc<dyn WriteFence>,
        clock: Arc<dyn Clock>,
        metrics: Arc<dyn Metrics>,
        options: HistoryOptions,
    ) -> Self {
        Self {
            options,
            incidents: Incidents { server, fence },
            clock,
            prerequisite: Prerequisite::new("history", ADVICE, metrics),
            running: false.into(),
            listed: false.into(),
            timelines: Timelines::new(options.debounce).into(),
            pruner: Pruner::default(),
            observed: Notify::new(),
            relist: Notify::new(),
        }
    }

    /// Until [`Self::run`] is called, as on a standby, observations are dropped.
    pub fn is_running(&self) -> bool {
        self.running.load(SeqCst)
    }

    /// Takes in a cluster's state. It makes no request.
    pub fn observe(&self, name: &str, uid: &str, state: ClusterState) {
        let now = self.clock.now();
        if self.is_running() && self.timelines.lock().observe(subject(name, uid), state, now) {
            self.observed.notify_one();
        }
    }

    /// Leaves a cluster's ongoing incident to the shard that serves it now.
    pub(crate) fn hand_over(&self, name: &str, uid: &str) {
        if let Some(timeline) = self.timelines.lock().get(&subject(name, uid)) {
            timeline.hand_over();
        }
        self.observed.notify_one();
    }

    /// Lists the incidents again before the next write, for those that another shard has opened.
    pub(crate) fn take_over(&self) {
        self.relist.notify_one();
    }

    /// Takes in the clusters' present state at once, so call it before anything changes that. The
    /// future writes until `stop`.
    pub fn run<'a>(
        &'a self,
        subjects: &'a dyn Subjects,
        stop: &'a CancellationToken,
    ) -> impl Future<Output = ()> + 'a {
        let (mut timelines, now) = (self.timelines.lock(), self.clock.now());
        self.running.store(true, SeqCst);
        subjects.troubled(&mut |name, uid, state| {
            timelines.observe(subject(name, uid), state, now);
        });
        drop(timelines);
        async move {
            stop.run_until_cancelled(self.keep(subjects)).await;
            if self.listed.load(SeqCst) {
                let last_writes = async { while let Ok(true) = self.write(subjects).await {} };
                timeout(LAST_WRITES, last_writes).await.ok();
            }
        }
    }

    async fn keep(&self, subjects: &dyn Subjects) -> Infallible {
        let mut delays = backoff(LONGEST_BACKOFF);
        loop {
            let started = Instant::now();
            let Err(failure) = tokio::select! {
                biased;
                () = self.relist.notified() => continue,
                failed = self.list_and_write(subjects) => failed,
            };
            self.listed.store(false, SeqCst);
            if !self.prerequisite.is_missing_by(&failure) {
                warn!(error = failure.for_log(), "cannot keep the history");
            }
            if started.elapsed() > LONGEST_BACKOFF {
                delays = backoff(LONGEST_BACKOFF);
            }
            self.timelines.lock().expire(self.clock.now());
            sleep(delays.next().unwrap_or(LONGEST_BACKOFF)).await;
        }
    }

    async fn list_and_write(&self, subjects: &dyn Subjects) -> Result<Infallible, Failure> {
        self.listed.store(false, SeqCst);
        let mut retention = Retention::new(self.options.retention, self.options.limit);
        let listed = |incident: RuntimeIncident| {
            retention.listed((&incident).into());
            self.absorb(&incident, subjects);
        };
        self.incidents.list(listed).await?;
        self.listed.store(true, SeqCst);
        self.prerequisite.set_met();

        let forget = |name: &str| self.timelines.lock().forget(name);
        tokio::select! {
            biased;
            failed = self.write_when_due(subjects) => failed,
            failed = self.pruner.run(retention, &self.incidents, &*self.clock, forget) => failed,
        }
    }

    /// Ends only if the CRD or a right is missing.
    async fn write_when_due(&self, subjects: &dyn Subjects) -> Result<Infallible, Failure> {
        let mut delays = backoff(LONGEST_BACKOFF);
        loop {
            match self.write(subjects).await {
                Ok(true) => delays = backoff(LONGEST_BACKOFF),
                Ok(false) => {
                    let due = self.timelines.lock().next_due();
                    let wait = due.map_or(Duration::MAX, |time| self.clock.until(time));
                    timeout(wait, self.observed.notified()).await.ok();
                }
                Err(failure) if self.prerequisite.is_missing_by(&failure) => return Err(failure),
                Err(failure) => {
                    warn!(error = failure.for_log(), "cannot write an incident");
                    sleep(delays.next().unwrap_or(LONGEST_BACKOFF)).await;
                }
            }
            sleep(SPACING).await;
        }
    }

    /// Sends one write, and returns whether any was due.
    async fn write(&self, subjects: &dyn Subjects) -> Result<bool, Failure> {
        let next = self.timelines.lock().next_write(self.clock.now());
        let Some((subject, write)) = next else { return Ok(false) };
        let (stored, name) = match write {
            Write::Create(incident) => {
                let name = incident.name_any();
                (self.incidents.create(&name, &incident).await?, name)
            }
            Write::Patch { name, patch } => (self.incidents.patch(&name, patch).await?, name),
        };
        let stored = stored.and_then(|body| decode::<RuntimeIncident>(&body).ok());
        let is_its_own = |it: &RuntimeIncident| *it.spec.runtime_uid == *subject.1;
        match stored.filter(is_its_own) {
            Some(stored) => {
                self.absorb(&stored, subjects);
                self.pruner.note_write(stored.spec.until.map(|until| until.0));
            }
            // Someone has deleted it, or put something else under its name.
            None => self.timelines.lock().get(&subject).into_iter().for_each(|it| it.forget(&name)),
        }
        Ok(true)
    }

    fn absorb(&self, incident: &RuntimeIncident, subjects: &dyn Subjects) {
        let (name, now) = (incident.name_any(), self.clock.now());
        self.timelines.lock().absorb(&name, &incident.spec, subjects, now);
    }
}
