//! A cluster that has long been ready: routine runs that fail, and upkeep that is due.

use serde_json::{Value, json};
use trellis_api::ConditionType::{ManualUpdatePending, Ready, Stalled, VersionsSupported};
use trellis_api::{SignedDuration, keys};
use trellis_lifecycle::Policy;

use super::{SCRIPTED, after, edit, operation};
use crate::model::Event::{Crash, GardenerDown, GardenletPaused, Hibernate, Settle};
use crate::model::{Edit, Opening, World};

const NO_CAPACITY: &str = "ERR_INFRA_RESOURCES_DEPLETED";

impl World {
    fn gardener_gives_up(&mut self, code: &str) {
        let mut last = operation("Reconcile", "Failed", "The flow failed.");
        last["lastUpdateTime"] = json!(self.servers().now.strftime("%FT%TZ").to_string());
        let generation = self.servers().shoots.get("one").unwrap().shoot.metadata.generation;
        self.gardener_says(&json!({
            "observedGeneration": generation,
            "lastOperation": last,
            "lastErrors": [{"description": "the cloud said no", "codes": [code]}],
        }));
    }

    fn retries(&self) -> usize {
        self.journal().matches("sends AutomaticRetry").count()
    }
}

#[test]
fn a_lasting_failure_stalls_a_running_cluster_until_someone_acts() {
    let mut world = after(Opening::Ready, &[SCRIPTED]);
    world.gardener_gives_up("ERR_INFRA_QUOTA_EXCEEDED");
    for events in [&[][..], &[GardenerDown(true)], &[Crash], &[GardenerDown(false)]] {
        world.play(events);
        world.pass(SignedDuration::from_mins(10));
        assert_eq!(world.shows("a"), "Ready QuotaExceeded", "{events:?}");
        assert_eq!(world.condition(Stalled), "True QuotaExceeded", "{events:?}");
    }
    assert_eq!(world.retries(), 0);
    world.then(&[edit(Edit::Retry), GardenletPaused(false)]);
    assert_eq!(world.condition(Ready), "True Ready");
}

#[test]
fn a_passing_failure_is_retried_three_times_and_the_next_one_again() {
    let mut world = after(Opening::Ready, &[SCRIPTED]);
    for attempt in 1..=3 {
        world.gardener_gives_up(NO_CAPACITY);
        assert_eq!((world.retries(), world.condition(Ready)), (attempt - 1, "True Ready".into()));
        world.play(&[Crash]);
        world.pass(SignedDuration::from_mins(10));
        assert_eq!(world.retries(), attempt);
    }
    world.gardener_gives_up(NO_CAPACITY);
    world.pass(SignedDuration::from_mins(30));
    assert_eq!((world.retries(), world.condition(Stalled)), (3, "True CapacityUnavailable".into()));

    world.then(&[edit(Edit::Retry), GardenletPaused(false)]);
    let shoot = world.servers().shoots.get("one").unwrap();
    assert_eq!(shoot.shoot.annotation(keys::shoot::AUTOMATIC_RETRIES), None);
    world.play(&[SCRIPTED]);
    world.gardener_gives_up(NO_CAPACITY);
    world.pass(SignedDuration::from_mins(3));
    assert_eq!(world.retries(), 4);
}

#[test]
fn a_failure_that_was_left_to_people_is_not_retried_after_an_upgrade() {
    let without_retries = Policy { automatic_retries: 0, ..Policy::default() };
    let mut world = World::with_policy(Opening::Ready, without_retries);
    world.keep_journal();
    world.then(&[SCRIPTED]);
    world.gardener_gives_up(NO_CAPACITY);
    world.policy = Policy::default();
    world.play(&[Crash]);
    world.pass(SignedDuration::from_mins(30));
    assert_eq!((world.retries(), world.condition(Stalled)), (0, "True CapacityUnavailable".into()));
}

#[test]
fn hibernation_is_the_reason_of_ready() {
    let mut world = after(Opening::Ready, &[Hibernate("one", true), Settle]);
    assert_eq!(world.condition(Ready), "True Hibernated");
    world.then(&[Hibernate("one", false)]);
    assert_eq!(world.condition(Ready), "True Ready");
}

#[test]
fn upkeep_that_is_due_has_its_condition_and_leaves_ready_alone() {
    let failed = json!({"state": "Failed", "failureReason": "no newer version exists"});
    let pending = json!({"pendingWorkerUpdates": {"manualInPlaceUpdate": ["gpu"]}});
    let cases = [
        ("lastMaintenance", failed, VersionsSupported, "False MaintenanceFailed", "no newer"),
        ("inPlaceUpdates", pending, ManualUpdatePending, "True ManualUpdateRequired", "gpu"),
    ];
    for (field, value, type_, expected, says) in cases {
        let mut world = after(Opening::Ready, &[SCRIPTED]);
        let before = world.condition(type_);
        world.gardener_says(&json!({field: value}));
        assert_eq!(
            (world.condition(type_), world.shows("a")),
            (expected.into(), "Ready Ready".into())
        );
        assert!(world.status("a").condition(type_).unwrap().message.contains(says), "{field}");
        world.gardener_says(&json!({field: Value::Null}));
        assert_eq!(world.condition(type_), before, "{field}");
    }
}
