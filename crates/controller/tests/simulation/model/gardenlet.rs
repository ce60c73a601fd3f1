//! The gardenlet. A run takes two moves: it starts on the spec of that moment, and it ends.

use serde_json::{Value, json};
use trellis_api::ConditionType;
use trellis_api::gardener::{OperationState, OperationType};

use super::objects::LiveShoot;
use super::servers::Servers;
use super::table::Object;

/// How a run goes wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trouble {
    /// Gardener tries again.
    Hiccup,
    /// Gardener gives up on a cause that passes.
    NoCapacity,
    /// Gardener gives up on a cause that someone must cure.
    NoQuota,
}

impl Trouble {
    /// The operation's state, and the error's code.
    fn signs(self) -> (&'static str, &'static str) {
        match self {
            Self::Hiccup => ("Error", "ERR_INFRA_RESOURCES_DEPLETED"),
            Self::NoCapacity => ("Failed", "ERR_INFRA_RESOURCES_DEPLETED"),
            Self::NoQuota => ("Failed", "ERR_INFRA_QUOTA_EXCEEDED"),
        }
    }
}

impl LiveShoot {
    pub(super) fn needs_gardenlet(&self) -> bool {
        self.shoot.current_operation().is_none()
            || matches!(self.state(), Some(OperationState::Processing | OperationState::Error))
    }
}

impl Servers {
    pub(super) fn move_gardenlet(&mut self, live: &LiveShoot) {
        match live.state() {
            Some(OperationState::Processing) => self.end_run(live),
            _ => self.start_run(live),
        }
    }

    pub(super) fn start_run(&mut self, live: &LiveShoot) {
        let last = live.shoot.status.last_operation.as_ref();
        let unbuilt = last.is_none_or(|last| {
            last.kind() == OperationType::Create && last.outcome() != OperationState::Succeeded
        });
        let kind = match (live.shoot.is_deleting(), unbuilt) {
            (true, _) => "Delete",
            (false, true) => "Create",
            (false, false) => "Reconcile",
        };
        let mut whole = live.whole.clone();
        whole["status"]["observedGeneration"] = json!(live.shoot.metadata.generation);
        whole["status"]["lastOperation"] = json!({
            "type": kind,
            "state": "Processing",
            "description": "Deploying Shoot infrastructure",
            "progress": 20,
            "lastUpdateTime": self.now,
        });
        self.shoots.put(LiveShoot::new(whole, live.holder.clone(), live.size()));
    }

    fn end_run(&mut self, live: &LiveShoot) {
        let (now, trouble) = (self.now, self.doom.take());
        self.oracle.note_run(live, trouble);
        if trouble.is_none() && live.whole["status"]["lastOperation"]["type"] == "Delete" {
            return self.shoots.remove(live.name());
        }
        self.change_shoot(live.name(), |shoot| {
            let status = &mut shoot["status"];
            status["lastOperation"]["lastUpdateTime"] = json!(now);
            match trouble {
                Some(trouble) => fail(status, trouble),
                None => succeed(status, live),
            }
        });
    }
}

fn fail(status: &mut Value, trouble: Trouble) {
    let (state, code) = trouble.signs();
    status["lastOperation"]["state"] = json!(state);
    status["lastErrors"] = json!([{"description": "the cloud said no", "codes": [code]}]);
}

fn succeed(status: &mut Value, live: &LiveShoot) {
    status["lastOperation"]["state"] = json!("Succeeded");
    status["lastOperation"]["progress"] = json!(100);
    status["lastErrors"] = json!([]);
    status["hibernated"] = json!(live.whole["spec"]["hibernation"]["enabled"] == true);
    let url = format!("https://api.{}.example.com", live.name());
    status["advertisedAddresses"] = json!([{"name": "external", "url": url}]);
    let checks =
        ConditionType::SHOOT_HEALTH.map(|type_| json!({"type": type_.as_str(), "status": "True"}));
    status["conditions"] = json!(checks);
}
