use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::{Value, json};
use trellis_api::Cause::{self, *};
use trellis_api::{
    Diagnosis, Incident, Operation, Owner, Runtime, RuntimeIncident, SignedDuration, Timestamp,
};

use super::*;

const DEBOUNCE: SignedDuration = SignedDuration::from_secs(10);

fn time(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

#[derive(Clone, Copy)]
enum Shows {
    Retried(Cause),
    Stalled(Cause),
    Nothing,
    Deleting,
    Gone,
}
use Shows::*;

impl Shows {
    fn state(self, since: Timestamp) -> ClusterState {
        let diagnosis = |cause| Diagnosis::new(cause, "rule", "It failed.");
        let (presence, diagnosis) = match self {
            Retried(cause) => (Presence::Living, Some(diagnosis(cause).retried_for(Owner::Cloud))),
            Stalled(cause) => {
                (Presence::Living, Some(diagnosis(cause).needs_action_by(Owner::User)))
            }
            Nothing => (Presence::Living, None),
            Deleting => (Presence::Deleting, None),
            Gone => (Presence::Gone, None),
        };
        let problem = diagnosis.map(|diagnosis| {
            let is_outage = diagnosis.cause == GardenerUnreachable;
            let incident = Incident::new("shop", Operation::Create, diagnosis, Time(since));
            Box::new(Problem { incident, labels: BTreeMap::new(), is_outage })
        });
        ClusterState { presence, problem, since }
    }
}

/// Plays an hour in which the cluster shows each thing from its second on. The process is replaced
/// right after its write number `crash_at`. Gives the incidents, and the number of writes.
fn play(script: &[(i64, Shows)], crash_at: Option<usize>) -> (Vec<String>, usize) {
    let mut timeline = Timeline::new("shop", "1a2b", DEBOUNCE);
    let (mut server, mut writes) = (BTreeMap::<String, Value>::new(), 0);
    let read = |object: &Value| serde_json::from_value::<RuntimeIncident>(object.clone()).unwrap();
    let mut state = Nothing.state(time(0));
    for now in (0..3600).map(time) {
        for (_, shows) in script.iter().filter(|(second, _)| time(*second) == now) {
            state = shows.state(now);
            timeline.observe(state.clone(), now);
        }
        timeline.expire(now);
        while let Some(write) = timeline.next_write(now) {
            assert!(timeline.next_due() <= Some(now), "no timer would have fired");
            let name = match write {
                Write::Create(object) => {
                    let name = object.metadata.name.clone().unwrap();
                    assert!(server.insert(name.clone(), json!(object)).is_none());
                    name
                }
                Write::Patch { name, patch } => {
                    json_patch::merge(server.get_mut(&name).unwrap(), &patch);
                    name
                }
            };
            timeline.absorb(&name, &read(&server[&name]).spec, now);
            writes += 1;
            if crash_at == Some(writes) {
                timeline = Timeline::new("shop", "1a2b", DEBOUNCE);
                timeline.observe(state.clone(), now);
                for (name, object) in &server {
                    if timeline.absorb(name, &read(object).spec, now) {
                        timeline.observe(state.clone(), now);
                    }
                }
            }
        }
    }
    let describe = |object| {
        let Incident { diagnosis, since, until, outcome, .. } = read(object).spec;
        let until = until.map(|until| until.0.as_second().to_string()).unwrap_or_default();
        format!("{} {}..{until} {outcome}", diagnosis.cause, since.0.as_second())
    };
    (server.values().map(describe).collect(), writes)
}

#[test]
fn a_lasting_cause_is_one_incident_and_noise_is_none() {
    let (quota, outage) = (Retried(QuotaExceeded), Retried(GardenerUnreachable));
    let cases: [(_, &[_], &[&str], _); 12] = [
        ("a blip", &[(0, quota), (9, Nothing)], &[], 0),
        ("throttling", &[(0, Retried(RateLimited)), (59, Nothing)], &[], 0),
        ("a typo", &[(5, Stalled(InvalidSpec)), (6, Nothing)], &["InvalidSpec 5..6 Recovered"], 2),
        ("it lasts", &[(5, quota), (50, quota)], &["QuotaExceeded 5.. Ongoing"], 1),
        (
            "Gardener gives up",
            &[(0, quota), (50, Stalled(QuotaExceeded))],
            &["QuotaExceeded 0.. Ongoing"],
            2,
        ),
        (
            "it soon returns",
            &[(0, quota), (50, Nothing), (600, quota), (700, Nothing)],
            &["QuotaExceeded 0..700 Recovered"],
            4,
        ),
        (
            "it returns much later",
            &[(0, quota), (50, Nothing), (2000, quota)],
            &["QuotaExceeded 0..50 Recovered", "QuotaExceeded 2000.. Ongoing"],
            3,
        ),
        (
            "another takes over",
            &[(0, quota), (50, Stalled(DiskFull))],
            &["QuotaExceeded 0..50 Superseded", "DiskFull 50.. Ongoing"],
            3,
        ),
        (
            "a symptom lingers",
            &[(0, quota), (50, Retried(ComponentUnhealthy)), (55, Nothing)],
            &["QuotaExceeded 0..50 Recovered"],
            2,
        ),
        (
            "the broker deletes it",
            &[(0, quota), (2, Deleting), (3, Gone)],
            &["QuotaExceeded 0..2 Deleted"],
            1,
        ),
        ("an outage", &[(0, outage), (900, Nothing)], &["GardenerUnreachable 0..900 Recovered"], 2),
        (
            "an outage hides it",
            &[(0, quota), (50, outage), (900, quota)],
            &["QuotaExceeded 0.. Ongoing"],
            1,
        ),
    ];
    for (situation, script, expected, writes) in cases {
        let (incidents, written) = play(script, None);
        assert_eq!(incidents, expected, "{situation}");
        assert_eq!(written, writes, "{situation}");
        for crash_at in 1..=writes {
            assert_eq!(play(script, Some(crash_at)).0, expected, "{situation}: crash {crash_at}");
        }
    }
}

#[test]
fn a_cause_that_flaps_50_times_is_one_incident_of_few_writes() {
    for (period, most_writes) in [(2_i64, 2), (30, 6), (70, 8)] {
        let flap =
            |turn: i64| [(turn * period, Retried(RateLimited)), (turn * period + 1, Nothing)];
        let (incidents, writes) = play(&(0..50).flat_map(flap).collect::<Vec<_>>(), None);
        assert_eq!(incidents, [format!("RateLimited 0..{} Recovered", 49 * period + 1)]);
        assert!(writes <= most_writes, "every {period} s: {writes} writes");
    }
}

#[test]
fn what_cannot_be_written_is_not_held_for_ever() {
    let mut timeline = Timeline::new("shop", "1a2b", DEBOUNCE);
    timeline.observe(Stalled(InvalidSpec).state(time(0)), time(0));
    timeline.observe(Gone.state(time(1)), time(1));
    for (second, spent) in [(3600, false), (3601, true)] {
        timeline.expire(time(second));
        assert_eq!(timeline.is_spent(), spent);
    }
}

#[test]
fn an_incident_that_is_stored_as_ongoing_is_closed_however_late() {
    let mut timeline = Timeline::new("shop", "1a2b", DEBOUNCE);
    timeline.observe(Stalled(InvalidSpec).state(time(0)), time(0));
    let Some(Write::Create(created)) = timeline.next_write(time(0)) else { panic!("no create") };
    timeline.absorb(created.metadata.name.as_ref().unwrap(), &created.spec, time(0));
    timeline.observe(Nothing.state(time(1)), time(1));

    timeline.expire(time(99_999));

    let Some(Write::Patch { patch, .. }) = timeline.next_write(time(99_999)) else {
        panic!("it stays ongoing")
    };
    assert_eq!(patch["spec"], json!({"until": time(1), "outcome": "Recovered"}));
}

#[test]
fn an_incident_names_the_pools_and_zones_that_the_errors_name() {
    let pool = |machine, zones| json!({"machine": {"type": machine}, "minimum": 1, "maximum": 2, "zones": zones});
    let runtime = json!({"spec": {"shoot": {"provider": {
        "workers": [pool("m.large", ["eu-1a", "eu-1b"])],
        "additionalWorkers": [pool("m.large2", ["1", "2"])],
    }}}});
    let runtime: Runtime = serde_json::from_value(runtime).unwrap();
    let cases = [
        ("2 errors", None, "m.large eu-1a,eu-1b; m.large2 1,2"),
        ("shoot--p--s-cpu-worker-1-z2-7c9d5 failed", None, "m.large2 2"),
        ("no m.large capacity in (eu-1b).", None, "m.large eu-1b"),
        ("no", Some("spec.shoot.provider.additionalWorkers[0].machine.type"), "m.large2 1,2"),
    ];
    for (evidence, field, expected) in cases {
        let mut diagnosis = Diagnosis::new(CapacityUnavailable, "r", "").with_evidence(evidence);
        diagnosis.field = field.map(str::to_owned);
        let ready = json!({"type": "Ready", "status": "False", "reason": "CapacityUnavailable",
            "message": "", "lastTransitionTime": time(0)});
        let status = json!({"state": "Pending", "conditions": [ready], "diagnoses": [diagnosis]});
        let state = ClusterState::of(&runtime, &serde_json::from_value(status).unwrap(), time(0));
        let pools = state.unwrap().problem.unwrap().incident.pools.into_iter();
        let pools = pools.map(|pool| format!("{} {}", pool.machine_type, pool.zones.join(",")));
        assert_eq!(pools.collect::<Vec<_>>().join("; "), expected, "{evidence}");
    }
}

/// Prunes at `now`, and gives what is left and how often all was listed.
fn prune(mut server: Vec<Candidate>, limit: usize, now: i64) -> (Vec<i64>, usize) {
    for lists in 1.. {
        let mut retention = Retention::new(SignedDuration::from_secs(10_000), limit);
        server.iter().for_each(|candidate| retention.listed(candidate.clone()));
        loop {
            match retention.next_step(time(now)) {
                Prune::Delete(oldest) => server.retain(|other| other.time != oldest.time),
                Prune::Relist => break,
                Prune::Wait(_) => {
                    return (server.iter().map(|it| it.time.as_second()).collect(), lists);
                }
            }
        }
    }
    unreachable!()
}

#[test]
fn the_oldest_go_first_and_an_ongoing_one_only_at_the_limit() {
    let candidate = |ongoing, second| Candidate {
        ongoing,
        time: time(second),
        since: time(0),
        name: String::new(),
        uid: String::new(),
        resource_version: String::new(),
    };
    let few = || [(true, 1), (false, 4), (false, 3), (true, 2)].map(|(on, at)| candidate(on, at));
    let cases = [
        ("all is young", 4, 10_002, vec![1, 4, 3, 2]),
        ("one has expired", 4, 10_003, vec![1, 4, 2]),
        ("all are old", 4, 99_999, vec![1, 2]),
        ("one too many", 3, 5, vec![1, 4, 2]),
        ("too many are ongoing", 1, 5, vec![2]),
    ];
    for (situation, limit, now, left) in cases {
        assert_eq!(prune(few().into(), limit, now), (left, 1), "{situation}");
    }
    let many = || (0..2502).rev().map(|second| candidate(false, second)).collect();
    assert_eq!(prune(many(), 2, 5000), (vec![2501, 2500], 3));
    assert_eq!(prune(many(), 9999, 12_499), (vec![2501, 2500], 3));
}
