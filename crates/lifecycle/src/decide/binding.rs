//! How each side names the other: the Runtime's binding, and the annotations on the Shoot.

use kube::ResourceExt;
use serde_json::{Map, Value, json};
use trellis_api::gardener::Shoot;
use trellis_api::{Milestone, keys};

use super::scope::Scope;
use super::verdicts::trying;
use crate::model::{Action, AnnotationChange, Decision, Edit, Seen, annotations, restore};

/// The write that must precede any that makes a Shoot ours, unless it has been made.
pub(super) fn bind(scope: &Scope) -> Option<Action> {
    let (observed, runtime) = (&scope.observed, scope.observed.runtime);
    let restored =
        scope.shoot.filter(|shoot| scope.is_restored(shoot) && !scope.restore_is_recorded(shoot));
    let current = scope.binding.as_ref().is_some_and(|binding| {
        binding.runtime_uid == runtime.metadata.uid
            && observed
                .control_plane
                .present()
                .is_none_or(|ours| binding.control_plane.as_deref() == Some(ours))
    });
    // A restore ends with the next write of the Shoot, unless the Shoot has that write already.
    let caught_up = scope.shoot.is_some_and(|shoot| {
        scope.restore_is_recorded(shoot) && restore::is_last_write(shoot, runtime)
    });
    if current && restored.is_none() && !caught_up && scope.has_finalizer() {
        return None;
    }
    if let Some(read) = identify(scope) {
        return Some(read);
    }

    let mut binding = Box::new(scope.binding.clone().unwrap_or_default());
    binding.landscape = scope.landscape.name().to_owned();
    binding.project = observed.context.project.to_owned();
    binding.shoot = scope.identity.shoot.clone();
    binding.runtime_id = scope.identity.runtime_id.clone();
    binding.runtime = scope.claim.runtime.clone();
    binding.runtime_uid = runtime.uid();
    binding.control_plane = control_plane(scope).map(str::to_owned);
    if let Some(shoot) = restored {
        binding.restored_over = Some(restore::last_write(shoot));
        return Some(Action::EditRuntime(Edit::BindRestored(binding)));
    }
    binding.restored_over.take_if(|_| caught_up);
    // An upgrade writes to no Shoot, so the hash is kept on this side until the next update.
    let lacks_hash = |shoot| {
        annotations::runtime_generation(shoot) == Some(observed.generation())
            && scope.has_spec.is_none()
            && !scope.is_restored(shoot)
    };
    if scope.shoot.is_some_and(lacks_hash) && observed.unreadable_spec.is_none() {
        binding.spec_hash = Some(restore::spec_hash(runtime));
    }
    Some(Action::EditRuntime(Edit::Bind(binding)))
}

/// A Shoot is neither created nor adopted on a binding that an earlier request may still remove.
pub(super) fn await_unbind<'a>(scope: &Scope<'a>) -> Option<Decision<'a>> {
    let observed = &scope.observed;
    let until = observed.state.creates.unbind_in_flight_until?;
    let message = "Waiting until an earlier request to the control plane can no longer land.";
    (scope.has_finalizer() && observed.now() < until)
        .then(|| trying(Milestone::Waiting, message).until(until))
}

/// The read that must precede any write of [`owner`].
pub(super) fn identify(scope: &Scope) -> Option<Action> {
    matches!(scope.observed.control_plane, Seen::Unknown).then_some(Action::ReadControlPlane)
}

/// Names the Runtime and its spec on a Shoot that is about to be written.
pub(super) fn annotate(scope: &Scope, shoot: &mut Value) {
    for (key, value) in owner(scope).into_iter().chain(spec(scope)) {
        annotations::set(shoot, &key, value);
    }
}

/// Takes over a Shoot that already has a restored Runtime's spec, or restores its lost id. A patch
/// of the annotations does that without applying any later change of the configuration.
pub(super) fn claim(scope: &Scope, shoot: &Shoot) -> Option<Action> {
    let restored = scope.is_restored(shoot);
    let patch = match restored {
        true if scope.has_spec == Some(true) => {
            owner(scope).into_iter().chain(spec(scope)).collect()
        }
        false if annotations::runtime_id(shoot).is_none() => owner(scope),
        _ => return None,
    };
    identify(scope).or_else(|| Some(AnnotationChange::Claim.with(patch, shoot)))
}

/// Patches a Shoot that stays ours. One that only KIM has written also gains its owner, or a webhook
/// that drops the id from this write would leave it nobody's.
pub(super) fn patch(scope: &Scope, shoot: &Shoot, change: AnnotationChange) -> Action {
    if shoot.annotation(keys::shoot::RUNTIME_NAME).is_some() {
        return change.on(shoot);
    }
    let mut owner = owner(scope);
    // The UID would end the need for consent, which only a write of the spec may do.
    if scope.is_restored(shoot) {
        owner.remove(keys::shoot::RUNTIME_UID);
    }
    change.with(owner, shoot)
}

/// While it cannot be read, the one that this Runtime was bound in.
fn control_plane<'a>(scope: &'a Scope) -> Option<&'a str> {
    let own = scope.binding.as_ref().filter(|_| scope.binding_from_backup().is_none());
    scope.observed.control_plane.present().or_else(|| own?.control_plane.as_deref())
}

fn owner(scope: &Scope) -> Map<String, Value> {
    let runtime = &scope.observed.runtime.metadata;
    entries([
        (keys::shoot::RUNTIME_ID, json!(scope.identity.runtime_id)),
        (keys::shoot::RUNTIME_NAME, json!(runtime.name)),
        (keys::shoot::RUNTIME_UID, json!(runtime.uid)),
        (keys::shoot::RUNTIME_NAMESPACE, json!(runtime.namespace)),
        (keys::shoot::CONTROL_PLANE, json!(control_plane(scope))),
    ])
}

fn spec(scope: &Scope) -> Map<String, Value> {
    entries([
        (keys::shoot::RUNTIME_GENERATION, json!(scope.observed.generation().to_string())),
        (keys::shoot::SPEC_HASH, json!(restore::spec_hash(scope.observed.runtime))),
    ])
}

fn entries<const N: usize>(entries: [(&str, Value); N]) -> Map<String, Value> {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
