//! What one pass has read from the servers themselves.
//!
//! A watch may be behind, so nothing is created, changed, deleted or let go on
//! its word alone. A look lasts until the pass ends or writes what it saw.

use k8s_openapi::api::core::v1::ConfigMap;
use serde::Deserialize;
use serde_json::Value;
use trellis_api::gardener::Shoot;
use trellis_api::{GardenerCluster, Timestamp};

use crate::Seen;

#[derive(Debug, Default)]
pub struct LiveReads {
    shoot: Seen<LiveShoot>,
    /// When the Shoot was asked for.
    pub(crate) shoot_read_at: Option<Timestamp>,
    /// The ConfigMap with the Shoot's structured authentication.
    pub authentication: Seen<ConfigMap>,
    pub cluster: Seen<GardenerCluster>,
}

#[derive(Debug)]
struct LiveShoot {
    whole: Value,
    narrow: Result<Shoot, String>,
}

impl LiveReads {
    /// Keeps Gardener's answer to a request that was sent at `asked_at`.
    pub fn set_shoot(&mut self, asked_at: Timestamp, outcome: Option<Value>) {
        self.shoot_read_at = Some(asked_at);
        self.shoot = Seen::from(outcome).map(|whole| LiveShoot {
            narrow: Shoot::deserialize(&whole).map_err(|error| error.to_string()),
            whole,
        });
    }

    pub(crate) fn shoot(&self) -> Seen<Result<&Shoot, &str>> {
        self.shoot.as_ref().map(|live| live.narrow.as_ref().map_err(String::as_str))
    }

    pub(crate) fn shoot_json(&self) -> Option<&Value> {
        self.shoot.as_ref().present().map(|live| &live.whole)
    }
}
