//! The timing rules, on a paused clock against a Lease store that swaps like the API server's.
//! The end-to-end tests hold the same code against the real one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http::{Method, Request, Response};
use kube::client::Body;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::*;
use crate::config::Flags;

const LEASE: Duration = Duration::from_secs(15);
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const STANDBY_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Default)]
struct Store(Arc<Mutex<(Option<Value>, u64)>>);

struct Replica {
    leadership: Leadership,
    campaign: Campaign,
    cut_off: Arc<AtomicBool>,
}

impl Store {
    fn lease(&self) -> Option<Value> {
        self.0.lock().0.clone()
    }

    fn put(&self, mut lease: Value) -> Value {
        let (stored, version) = &mut *self.0.lock();
        *version += 1;
        lease["metadata"]["resourceVersion"] = version.to_string().into();
        stored.insert(lease).clone()
    }

    fn answer(&self, method: &Method, body: &[u8]) -> (u16, Value) {
        let refusal = |code, reason| (code, json!({"code": code, "reason": reason}));
        if method == Method::GET {
            return self.lease().map_or(refusal(404, "NotFound"), |lease| (200, lease));
        }
        let sent: Value = serde_json::from_slice(body).unwrap();
        let stored = self.lease().unwrap_or_default();
        match sent["metadata"]["resourceVersion"] == stored["metadata"]["resourceVersion"] {
            true => (200, self.put(sent)),
            false => refusal(409, "Conflict"),
        }
    }

    fn replica(&self, arguments: &[&str]) -> Replica {
        let cut_off = Arc::new(AtomicBool::new(false));
        let link = (self.clone(), cut_off.clone());
        let service = tower::service_fn(move |request: Request<Body>| {
            let (store, cut_off) = link.clone();
            async move {
                if cut_off.load(Ordering::Relaxed) {
                    pending::<()>().await;
                }
                let method = request.method().clone();
                let body = request.into_body().collect_bytes().await.unwrap();
                // Lets another replica read the same version meanwhile.
                tokio::task::yield_now().await;
                let (code, answer) = store.answer(&method, &body);
                Response::builder().status(code).body(Body::from(answer.to_string().into_bytes()))
            }
        });
        let flags = Flags::read(["--leader-elect"].iter().chain(arguments)).unwrap();
        let (leadership, campaign) = campaign(Client::new(service, "default"), flags.election());
        Replica { leadership, campaign, cut_off }
    }

    async fn leader_and_standby(&self) -> (Replica, Replica) {
        let leader = self.replica(&[]);
        leader.leadership.acquired().await;
        let standby = self.replica(&[]);
        sleep(4 * LEASE).await;
        assert!(leader.leadership.is_leader() && !standby.leadership.is_leader());
        (leader, standby)
    }
}

async fn time_until(event: impl Future<Output = ()>) -> Duration {
    let start = Instant::now();
    timeout(10 * LEASE, event).await.expect("it happens");
    start.elapsed()
}

#[tokio::test(start_paused = true)]
async fn one_of_many_that_start_together_leads() {
    let store = Store::default();
    let replicas: Vec<_> = (0..5).map(|_| store.replica(&[])).collect();
    for _ in 0..60 {
        sleep(STANDBY_PAUSE).await;
        assert_eq!(replicas.iter().filter(|replica| replica.leadership.is_leader()).count(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_leader_that_is_cut_off_stops_well_before_the_standby_starts() {
    let store = Store::default();
    let (leader, standby) = store.leader_and_standby().await;
    leader.cut_off.store(true, Ordering::Relaxed);

    let stopped = time_until(leader.leadership.lost()).await;
    let gap = time_until(standby.leadership.acquired()).await;
    assert!(stopped <= RENEW_DEADLINE, "{stopped:?}");
    assert!(gap >= LEASE - RENEW_DEADLINE, "{gap:?}");
    assert!(stopped + gap <= LEASE + STANDBY_PAUSE, "{stopped:?} + {gap:?}");
    assert!(!leader.leadership.is_leader());
    assert_eq!(store.lease().unwrap()["spec"]["leaseTransitions"], 1);
}

#[tokio::test(start_paused = true)]
async fn one_hung_request_does_not_end_a_term() {
    let (leader, _standby) = Store::default().leader_and_standby().await;
    leader.cut_off.store(true, Ordering::Relaxed);
    sleep(Duration::from_secs(3)).await;
    leader.cut_off.store(false, Ordering::Relaxed);
    sleep(2 * LEASE).await;
    assert!(leader.leadership.is_leader());
}

#[tokio::test(start_paused = true)]
async fn a_thawed_leader_knows_that_it_is_none_before_its_campaign_runs() {
    let (_campaign, term) = watch::channel(Term::Until(Instant::now() + RENEW_DEADLINE));
    let leadership = Leadership(term);
    assert!(leadership.is_leader());
    sleep(RENEW_DEADLINE).await;
    assert!(!leadership.is_leader());
}

#[tokio::test(start_paused = true)]
async fn resigning_hands_over_at_once() {
    let (leader, standby) = Store::default().leader_and_standby().await;
    leader.campaign.resign().await;
    assert!(!leader.leadership.is_leader());
    assert!(time_until(standby.leadership.acquired()).await <= STANDBY_PAUSE);
}

#[tokio::test(start_paused = true)]
async fn a_standby_that_resigns_leaves_the_lease_alone() {
    let store = Store::default();
    let (_leader, standby) = store.leader_and_standby().await;
    let holder = || store.lease().unwrap()["spec"]["holderIdentity"].clone();
    let before = holder();
    standby.campaign.resign().await;
    assert_eq!(holder(), before);
}

#[tokio::test(start_paused = true)]
async fn deleting_the_lease_makes_no_second_leader() {
    let store = Store::default();
    let (leader, standby) = store.leader_and_standby().await;
    store.0.lock().0 = None;
    sleep(2 * LEASE).await;
    assert!(leader.leadership.is_leader() && !standby.leadership.is_leader());
}

#[tokio::test(start_paused = true)]
async fn a_record_of_client_go_is_honoured_for_its_own_duration_whatever_its_clock_says() {
    let store = Store::default();
    store.put(json!({"metadata": {"name": "f1c68560.kyma-project.io"}, "spec": {
        "holderIdentity": "infrastructure-manager-0_1", "leaseDurationSeconds": 40,
        "renewTime": "2001-01-01T00:00:00.000000Z", "leaseTransitions": 7,
    }}));
    let replica = store.replica(&[]);
    assert_eq!(time_until(replica.leadership.acquired()).await.as_secs(), 40);
    let record = &store.lease().unwrap()["spec"];
    assert_eq!(
        (&record["leaseDurationSeconds"], &record["leaseTransitions"]),
        (&json!(15), &json!(8))
    );
}

#[tokio::test(start_paused = true)]
async fn a_leader_that_finds_another_holder_stops_at_once() {
    let store = Store::default();
    let (leader, _standby) = store.leader_and_standby().await;
    store.put(json!({"spec": {"holderIdentity": "another", "leaseDurationSeconds": 15}}));
    assert!(time_until(leader.leadership.lost()).await < RENEW_DEADLINE / 2);
}

#[tokio::test(start_paused = true)]
async fn the_flags_decide_which_lease_is_taken() {
    let cases: [(&str, &[&str], Option<&str>); 4] = [
        ("the whole fleet", &[], Some("f1c68560.kyma-project.io")),
        ("a shard", &["--shard-name=a", "--shard-selector=a"], Some("f1c68560.kyma-project.io-a")),
        ("an observer", &["--observe-only"], None),
        ("no election", &["--leader-elect=false"], None),
    ];
    for (situation, arguments, expected) in cases {
        let store = Store::default();
        let replica = store.replica(arguments);
        replica.leadership.acquired().await;
        assert!(timeout(2 * LEASE, replica.leadership.lost()).await.is_err(), "{situation}");
        let lease = store.lease().unwrap_or_default();
        assert_eq!(lease["metadata"]["name"].as_str(), expected, "{situation}");
    }
}
