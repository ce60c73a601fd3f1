//! The ConfigMap that must exist in Gardener before a Shoot can refer to it.

use k8s_openapi::api::core::v1::ConfigMap;
use kube::ResourceExt;
use serde::Deserialize;
use serde_json::json;
use trellis_api::gardener::Shoot;
use trellis_api::keys;
use trellis_shoot::{Plan, same_authentication};

use super::scope::Scope;
use crate::model::{Action, GardenObject, Seen, diagnoses};

fn object(scope: &Scope) -> GardenObject {
    GardenObject::authentication(&scope.identity.shoot)
}

fn read(scope: &Scope) -> Seen<ConfigMap> {
    match scope.observed.live.garden_object(&object(scope)).map(ConfigMap::deserialize) {
        Seen::Present(Ok(config_map)) => Seen::Present(config_map),
        Seen::Absent => Seen::Absent,
        Seen::Present(Err(_)) | Seen::Unknown => Seen::Unknown,
    }
}

/// What it takes to bring the ConfigMap in line with `plan`, if anything.
pub(super) fn write(scope: &Scope, plan: &Plan) -> Option<Action> {
    let live = &read(scope);
    let wanted = &plan.authentication_over(live.as_ref().present())?;
    let mut config_map = match live {
        Seen::Unknown => return Some(Action::ReadGardenObject(object(scope))),
        Seen::Absent => wanted.clone(),
        Seen::Present(live) => {
            // It belongs to whoever owns the Shoot, so its id counts only while there is none.
            match other_owner(scope, live) {
                Some(id) if scope.shoot.is_none() => {
                    let conflict = diagnoses::authentication_of_other(&live.name_any(), id);
                    return Some(Action::RecordTerminalError(vec![conflict]));
                }
                None if same_authentication(live, wanted) => return None,
                _ => {}
            }
            ConfigMap { data: wanted.data.clone(), ..live.clone() }
        }
    };
    let live = live.as_ref().present();
    if let Some(shoot) = scope.shoot
        && live.is_none_or(|live| !same_authentication(live, &config_map))
    {
        // Any value will do that the Shoot cannot have recorded yet.
        let revision = shoot.metadata.resource_version.clone();
        config_map.annotations_mut().insert(keys::shoot::CONTENT_REVISION.to_owned(), revision);
    }
    config_map.annotations_mut().extend([
        (keys::shoot::RUNTIME_ID.to_owned(), scope.identity.runtime_id.clone()),
        (keys::shoot::RUNTIME_UID.to_owned(), scope.observed.uid().to_owned()),
    ]);
    Some(Action::WriteGardenObject { object: object(scope), body: json!(config_map) })
}

/// A changed ConfigMap starts no run. Both objects record its revision, so that the run is still
/// requested if the operator stops between the two writes.
pub(super) fn unapplied_revision<'a>(scope: &Scope<'a>, shoot: &Shoot) -> Option<&'a str> {
    let live = scope.observed.live.garden_object(&object(scope)).present()?;
    let revision = live["metadata"]["annotations"][keys::shoot::CONTENT_REVISION].as_str()?;
    (shoot.annotation(keys::shoot::CONTENT_REVISION) != Some(revision)).then_some(revision)
}

/// What it takes to be rid of the ConfigMap, if anything.
pub(super) fn delete(scope: &Scope) -> Option<Action> {
    // Another's Shoot may refer to it, and a rival that is about to create one may have written it.
    let rivals = scope.observed.rivals.iter().filter(|rival| rival.shoot == scope.claim.shoot);
    if scope.shoot.is_some() || scope.claim.outranked_by(rivals).is_some() {
        return None;
    }
    match &read(scope) {
        Seen::Unknown => Some(Action::ReadGardenObject(object(scope))),
        Seen::Present(live) if other_owner(scope, live).is_none() => {
            Some(Action::DeleteGardenObject {
                object: object(scope),
                uid: live.uid().unwrap_or_default(),
            })
        }
        Seen::Present(_) | Seen::Absent => None,
    }
}

/// KIM leaves these ConfigMaps without annotations, so one without an id goes with the Shoot's name.
fn other_owner<'a>(scope: &Scope, live: &'a ConfigMap) -> Option<&'a str> {
    let id = live.annotations().get(keys::shoot::RUNTIME_ID)?;
    // A Runtime that has lost its binding and its Shoot may have another id now.
    let writer = live.annotations().get(keys::shoot::RUNTIME_UID);
    let is_ours =
        *id == scope.identity.runtime_id || writer.is_some_and(|uid| uid == scope.observed.uid());
    (!is_ours).then_some(id)
}
