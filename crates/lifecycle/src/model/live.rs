//! What one reconcile has read from the API servers, bypassing the caches.
//!
//! A cache may be stale, so no write rests on it alone. Live reads are discarded after a write, or
//! when the reconcile ends.

use kube::core::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;
use trellis_api::gardener::Shoot;
use trellis_api::rollout::Change;
use trellis_api::{GardenerCluster, Timestamp, keys};

use super::action::GardenObject;
use super::seen::Seen;
use super::timing::fingerprint;

#[derive(Clone, Debug, Default)]
pub struct LiveReads {
    shoot: Seen<LiveShoot>,
    /// When the request for the Shoot was sent.
    pub(crate) shoot_read_at: Option<Timestamp>,
    garden_objects: Vec<(GardenObject, Option<Value>)>,
    /// A hash of the Runtime's metadata.
    runtime: Seen<u64>,
    /// A rollout's id, with its change if it lets this Runtime have it.
    rollout: Option<(String, Option<Change>)>,
    pub cluster: Seen<GardenerCluster>,
    pub cache_secrets_deleted: bool,
    /// Whether the cache has been brought up to date on the Runtime's AuditLogs.
    pub has_audit_logs: bool,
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

    pub fn set_garden_object(&mut self, object: &GardenObject, response: Option<Value>) {
        self.garden_objects.retain(|(known, _)| known != object);
        self.garden_objects.push((object.clone(), response));
    }

    /// Stores the metadata of the Runtime that is being reconciled.
    pub fn set_runtime(&mut self, response: Option<&ObjectMeta>) {
        self.runtime = response.map(runtime_hash).into();
    }

    pub fn set_rollout(&mut self, id: &str, admitted: Option<Change>) {
        self.rollout = Some((id.to_owned(), admitted));
    }

    pub(crate) fn rollout(&self, id: &str) -> Seen<&Change> {
        let found = self.rollout.as_ref().filter(|(read, _)| read == id);
        found.map_or(Seen::Unknown, |(_, admitted)| admitted.as_ref().into())
    }

    /// Whether the server had this Runtime, but for its status. `None` until it has been read.
    pub(crate) fn confirms(&self, runtime: &ObjectMeta) -> Option<bool> {
        (self.runtime != Seen::Unknown)
            .then(|| self.runtime == Seen::Present(runtime_hash(runtime)))
    }

    pub(crate) fn garden_object(&self, object: &GardenObject) -> Seen<&Value> {
        let found = self.garden_objects.iter().find(|(known, _)| known == object);
        found.map_or(Seen::Unknown, |(_, response)| response.as_ref().into())
    }

    pub(crate) fn shoot(&self) -> Seen<Result<&Shoot, &str>> {
        self.shoot.as_ref().map(|live| live.typed.as_ref().map_err(String::as_str))
    }

    pub(crate) fn shoot_json(&self) -> Option<&Value> {
        self.shoot.as_ref().present().map(|live| &live.json)
    }
}

/// Of the annotations, only those that can hold a write back count.
fn runtime_hash(metadata: &ObjectMeta) -> u64 {
    use keys::runtime::{ADOPT_SHOOT, BOUND_SHOOT, DELETION_POLICY, FORCE, SUSPEND};
    let annotation = |key| metadata.annotations.as_ref()?.get(key);
    fingerprint((
        &metadata.uid,
        metadata.generation,
        metadata.finalizers.iter().flatten().any(|name| name == keys::FINALIZER),
        [ADOPT_SHOOT, BOUND_SHOOT, DELETION_POLICY, FORCE, SUSPEND].map(annotation),
        assignments(metadata),
    ))
}

/// The annotations of RuntimeRollouts, for a hash.
pub(super) fn assignments(metadata: &ObjectMeta) -> Vec<(&String, &String)> {
    let annotations = metadata.annotations.iter().flatten();
    annotations.filter(|(key, _)| key.starts_with(keys::runtime::ROLLOUT_PREFIX)).collect()
}
