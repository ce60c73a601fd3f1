//! The writer against an API server in memory, on a paused clock.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use trellis_api::Cause::{self, *};
use trellis_api::{Diagnosis, Incident, Operation, Owner, SignedDuration, Timestamp};
use trellis_lifecycle::history::{ClusterState, Presence, Problem};

use super::*;
use crate::ports::{ApiServer, Clock, Measurement, Metrics, WriteFence};
use crate::request::{Failure, Request, Response, Verb};

#[derive(Clone, Copy, Debug)]
enum Mishap {
    CrashBefore,
    CrashAfter,
    ResponseLost,
}

#[derive(Default)]
struct Server {
    incidents: BTreeMap<String, Value>,
    /// When each create and patch arrived.
    writes: Vec<Instant>,
    /// What befalls the write of that number.
    mishap: Option<(usize, Mishap)>,
    refuses: Option<u16>,
}

struct World {
    start: Instant,
    limit: usize,
    server: Mutex<Server>,
    clusters: Mutex<BTreeMap<String, ClusterState>>,
    history: Mutex<Option<Arc<History>>>,
    available: Mutex<Option<bool>>,
    crashed: Notify,
}

impl World {
    /// Runs a writer, and another whenever one crashes.
    async fn start(limit: usize, server: Server) -> Arc<Self> {
        let world = Arc::new(Self {
            start: Instant::now(),
            limit,
            server: server.into(),
            clusters: Mutex::default(),
            history: Mutex::default(),
            available: Mutex::default(),
            crashed: Notify::new(),
        });
        tokio::spawn(world.clone().supervise());
        tokio::task::yield_now().await;
        world
    }

    async fn supervise(self: Arc<Self>) {
        let options = HistoryOptions {
            debounce: SignedDuration::from_secs(10),
            retention: SignedDuration::from_hours(24),
            limit: self.limit,
        };
        let (it, never) = (|| self.clone(), CancellationToken::new());
        loop {
            let history = Arc::new(History::new(it(), it(), it(), it(), options));
            *self.history.lock() = Some(history.clone());
            tokio::select! {
                () = history.run(&*self, &never) => {}
                () = self.crashed.notified() => {}
            }
        }
    }

    fn observe(&self, name: &str, state: ClusterState) {
        self.history.lock().as_ref().unwrap().observe(name, name, state);
    }

    fn show(&self, name: &str, cause: Option<Cause>) {
        let since = self.now();
        let problem = cause.map(|cause| {
            let diagnosis = Diagnosis::new(cause, "rule", "It failed.").retried_for(Owner::Cloud);
            let mut incident = Incident::new(name, Operation::Running, diagnosis, Time(since));
            incident.runtime_uid = name.to_owned();
            let is_outage = cause == GardenerUnreachable;
            Box::new(Problem { incident, labels: BTreeMap::new(), is_outage })
        });
        let state = ClusterState { presence: Presence::Living, problem, since };
        self.clusters.lock().insert(name.to_owned(), state.clone());
        self.observe(name, state);
    }

    async fn play(&self, name: &str, script: &[(Option<Cause>, u64)]) {
        for (cause, seconds) in script {
            self.show(name, *cause);
            sleep(Duration::from_secs(*seconds)).await;
        }
    }

    fn incidents(&self) -> Vec<String> {
        let describe = |it: &Value| {
            let words =
                ["runtime", "cause", "outcome"].map(|key| it["spec"][key].as_str().unwrap());
            words.join(" ")
        };
        self.server.lock().incidents.values().map(describe).collect()
    }
}

fn refusal(code: u16, reason: &str, name: &str) -> Failure {
    let status = json!({"code": code, "reason": reason, "details": {"name": name}});
    Failure::Answered(serde_json::from_value(status).unwrap())
}

impl Server {
    fn serve(&mut self, Request { name, verb, .. }: Request) -> Result<Value, Failure> {
        let absent = || refusal(404, "NotFound", &name);
        match verb {
            _ if self.refuses.is_some() => Err(refusal(self.refuses.unwrap(), "Refused", "")),
            Verb::Get => self.incidents.get(&name).cloned().ok_or_else(absent),
            Verb::List { limit, continue_token, .. } => {
                let mut rest = self.incidents.range(continue_token.unwrap_or_default()..);
                let page = rest.by_ref().take(limit.unwrap() as usize);
                let items: Vec<_> = page.map(|(_, incident)| incident).collect();
                let next = rest.clone().next().map_or("", |(name, _)| name.as_str());
                let metadata = json!({"continue": next, "remainingItemCount": rest.count()});
                Ok(json!({"kind": "RuntimeIncidentList", "metadata": metadata, "items": items}))
            }
            Verb::Create(body) => {
                let incident: Value = serde_json::from_str(&body).unwrap();
                let name = incident["metadata"]["name"].as_str().unwrap().to_owned();
                if self.incidents.contains_key(&name) {
                    return Err(refusal(409, "AlreadyExists", &name));
                }
                self.incidents.insert(name, incident.clone());
                Ok(incident)
            }
            Verb::MergePatch(patch) => {
                let incident = self.incidents.get_mut(&name).ok_or_else(absent)?;
                json_patch::merge(incident, &patch);
                Ok(incident.clone())
            }
            Verb::Delete { .. } => self.incidents.remove(&name).ok_or_else(absent),
            other => panic!("the writer sends {other:?}"),
        }
    }
}

impl ApiServer for World {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, Failure>> {
        let mut server = self.server.lock();
        if matches!(request.verb, Verb::Create(_) | Verb::MergePatch(_)) {
            server.writes.push(Instant::now());
        }
        let count = server.writes.len();
        let mishap = server.mishap.take_if(|(at, _)| *at == count).map(|(_, mishap)| mishap);
        let served = (!matches!(mishap, Some(Mishap::CrashBefore))).then(|| server.serve(request));
        let result = match (mishap, served) {
            (None, Some(served)) => served,
            (Some(Mishap::ResponseLost), _) => Err(Failure::NoAnswer("reset".to_owned())),
            _ => {
                self.crashed.notify_one();
                return std::future::pending().boxed();
            }
        };
        let response = |body: Value| Response { body: body.to_string(), warnings: Vec::new() };
        std::future::ready(result.map(response)).boxed()
    }
}

impl Clock for World {
    fn now(&self) -> Timestamp {
        Timestamp::UNIX_EPOCH + self.start.elapsed()
    }
}

impl WriteFence for World {
    fn may_write(&self) -> bool {
        true
    }
}

impl Metrics for World {
    fn record(&self, measurement: Measurement) {
        if let Measurement::Feature { available, .. } = measurement {
            *self.available.lock() = Some(available);
        }
    }
}

impl Subjects for World {
    fn troubled(&self, visit: &mut dyn FnMut(&str, &str, ClusterState)) {
        self.clusters.lock().iter().for_each(|(name, state)| visit(name, name, state.clone()));
    }

    fn find(&self, incident: &Incident) -> Whereabouts {
        self.state(incident).map_or(Whereabouts::Gone, |_| Whereabouts::Here)
    }

    fn state(&self, incident: &Incident) -> Option<ClusterState> {
        self.clusters.lock().get(&incident.runtime).cloned()
    }
}

#[tokio::test(start_paused = true)]
async fn a_crash_or_a_lost_response_at_any_write_loses_none_and_doubles_none() {
    let (quota, disk) = (Some(QuotaExceeded), Some(DiskFull));
    let script = [(quota, 90), (None, 90), (quota, 90), (disk, 1000), (quota, 90)];
    let life = async |mishap| {
        let world = World::start(100, Server { mishap, ..Server::default() }).await;
        world.play("a", &script).await;
        world.clusters.lock().clear();
        world.observe("a", ClusterState::gone(world.now()));
        sleep(Duration::from_secs(90)).await;
        let expected =
            ["a QuotaExceeded Superseded", "a DiskFull Superseded", "a QuotaExceeded Deleted"];
        assert_eq!(world.incidents(), expected, "{mishap:?}");
        let server = world.server.lock();
        assert!(server.mishap.is_none(), "{mishap:?} did not happen");
        server.writes.len()
    };
    assert_eq!(life(None).await, 8);
    for at in 1..=8 {
        for mishap in [Mishap::CrashBefore, Mishap::CrashAfter, Mishap::ResponseLost] {
            life(Some((at, mishap))).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_outage_costs_two_paced_writes_for_each_cluster_and_delays_no_other_incident() {
    let world = World::start(1000, Server::default()).await;
    let names: Vec<_> = (0..300).map(|number| format!("c{number}")).collect();
    names.iter().for_each(|name| world.show(name, Some(GardenerUnreachable)));
    sleep(Duration::from_secs(52)).await;
    world.play("z", &[(Some(DiskFull), 11)]).await;
    let so_far = world.incidents();
    assert!(so_far.len() < 100 && so_far.contains(&"z DiskFull Ongoing".to_owned()));

    sleep(Duration::from_secs(300)).await;
    world.crashed.notify_one();
    sleep(Duration::from_secs(300)).await;
    names.iter().for_each(|name| world.show(name, None));
    sleep(Duration::from_secs(3600)).await;
    let recovered = |it: &&String| it.ends_with("GardenerUnreachable Recovered");
    assert_eq!(world.incidents().iter().filter(recovered).count(), 300);
    let writes = &world.server.lock().writes;
    assert_eq!(writes.len(), 2 * 300 + 1);
    assert!(writes.windows(2).all(|pair| pair[1] - pair[0] >= Duration::from_millis(50)));
}

#[tokio::test(start_paused = true)]
async fn at_the_limit_the_oldest_go_and_the_rest_when_their_time_is_up() {
    let world = World::start(3, Server::default()).await;
    world.show("lasting", Some(DiskFull));
    for name in ["d", "c", "b", "a"] {
        world.play(name, &[(Some(QuotaExceeded), 60), (None, 60)]).await;
    }
    let left =
        ["a QuotaExceeded Recovered", "b QuotaExceeded Recovered", "lasting DiskFull Ongoing"];
    assert_eq!(world.incidents(), left);
    sleep(Duration::from_hours(24)).await;
    assert_eq!(world.incidents(), left[2..]);
}

#[tokio::test(start_paused = true)]
async fn what_happened_while_the_crd_or_a_right_was_missing_is_written_later() {
    for code in [403, 404] {
        let world = World::start(9, Server { refuses: Some(code), ..Server::default() }).await;
        world.play("a", &[(Some(QuotaExceeded), 60), (None, 600)]).await;
        assert_eq!(*world.available.lock(), Some(false));
        world.server.lock().refuses = None;
        sleep(Duration::from_secs(90)).await;
        assert_eq!(*world.available.lock(), Some(true));
        assert_eq!(world.incidents(), ["a QuotaExceeded Recovered"]);
    }
}
