//! What one reconcile has read from the API servers, bypassing the caches.
//!
//! A cache may be stale, so no write rests on it alone. Live reads are discarded after a write, or
//! when the reconcile ends.

use k8s_openapi::api::core::v1::ConfigMap;
use serde::Deserialize;
use serde_json::Value;
use trellis_api::gardener::Shoot;
use trellis_api::{GardenerCluster, Timestamp};

use super::seen::Seen;

#[derive(Clone, Debug, Default)]
pub struct LiveReads {
    shoot: Seen<LiveShoot>,
    /// When the request for the Shoot was sent.
    pub(crate) shoot_read_at: Option<Timestamp>,
    /// The ConfigMap with the Shoot's structured authentication.
    pub authentication: Seen<ConfigMap>,
    pub cluster: Seen<GardenerCluster>,
}

#[derive(Clone, Debug)]
struct LiveShoot {
    json: Value,
    typed: Result<Shoot, String>,
}

impl LiveReads {
    /// Stores Gardener's response to a request that was sent at `sent_at`.
    pub fn set_shoot(&mut self, sent_at: Timestamp, response: Option<Value>) {
        self.shoot_read_at = Some(sent_at);
        self.shoot = Seen::from(response).map(|json| LiveShoot {
            typed: Shoot::deserialize(&json).map_err(|error| error.to_string()),
            json,
        });
    }

    pub(crate) fn shoot(&self) -> Seen<Result<&Shoot, &str>> {
        self.shoot.as_ref().map(|live| live.typed.as_ref().map_err(String::as_str))
    }

    pub(crate) fn shoot_json(&self) -> Option<&Value> {
        self.shoot.as_ref().present().map(|live| &live.json)
    }
}
