//! Chosen situations, and what Trellis does and says in each. The invariants hold in these too.

mod health;
mod kubeconfig;
mod leftovers;
mod ownership;
mod preview;
mod restores;
mod running;
mod state;
mod takeover;
mod upkeep;
mod writes;

use serde_json::{Value, json};
use trellis_api::{ConditionType, SignedDuration};

use crate::model::{Edit, Event, Opening, World};

const APPLY: Event = Event::Apply { runtime: "a", shoot: "one", id: "x" };
const SCALE: Event = edit(Edit::Scale);
/// Leaves the Shoot's status to the test.
const SCRIPTED: Event = Event::GardenletPaused(true);

const fn edit(edit: Edit) -> Event {
    Event::Edit("a", edit)
}

/// The world half a minute after `events`.
fn after(opening: Opening, events: &[Event]) -> World {
    let mut world = World::new(opening);
    world.keep_journal();
    world.then(events);
    world
}

fn operation(kind: &str, state: &str, description: &str) -> Value {
    let time = "2030-01-01T00:01:30Z";
    json!({"type": kind, "state": state, "description": description, "lastUpdateTime": time})
}

impl World {
    fn then(&mut self, events: &[Event]) {
        self.play(events);
        self.pass(SignedDuration::from_secs(30));
    }

    fn pass(&mut self, span: SignedDuration) {
        self.live(span);
        assert_eq!(self.violation(), None, "{}", self.journal());
    }

    /// Sets these fields of the status of the Shoot `one`.
    fn gardener_says(&mut self, status: &Value) {
        self.script("one", |shoot| {
            for (field, value) in status.as_object().unwrap() {
                shoot["status"][field] = value.clone();
            }
        });
        self.pass(SignedDuration::ZERO);
    }

    /// The state and the reason, as `kubectl get` shows them.
    fn shows(&self, runtime: &str) -> String {
        let status = self.status(runtime);
        format!("{} {}", status.state, status.condition(ConditionType::Ready).unwrap().reason)
    }

    /// A condition of the Runtime `a`: its status and reason.
    fn condition(&self, type_: ConditionType) -> String {
        let found = self.status("a").condition(type_).cloned();
        found.map_or("absent".to_owned(), |found| format!("{} {}", found.status, found.reason))
    }

    fn shoot_uid(&self) -> Option<String> {
        self.servers().shoots.get("one").map(|live| live.shoot.metadata.uid.clone())
    }
}
