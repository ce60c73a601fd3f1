//! What Trellis records on a Shoot, in the same write as the change that it is about.
//! Unlike state in memory, annotations survive a restart and a lost response.

use serde_json::{Value, json};
use trellis_api::gardener::{OperationState, Shoot};
use trellis_api::{ConditionStatus, ConditionType, Origin, Runtime, Timestamp, keys};

use super::timing::fingerprint;

/// Every annotation that ties a Shoot to a Runtime.
pub(crate) const ALL: [&str; 13] = [
    keys::shoot::RUNTIME_ID,
    keys::shoot::RUNTIME_GENERATION,
    keys::shoot::RUNTIME_NAME,
    keys::shoot::RUNTIME_UID,
    keys::shoot::RUNTIME_NAMESPACE,
    keys::shoot::CONTROL_PLANE,
    keys::shoot::SPEC_HASH,
    keys::shoot::ORIGIN,
    keys::shoot::CONFINED_AT,
    keys::shoot::HANDLED_RETRY,
    keys::shoot::AUTOMATIC_RETRIES,
    keys::shoot::ROLLOUTS,
    keys::shoot::REPLACES_NODES,
];

/// Several rollouts may take turns on one Shoot.
const REMEMBERED_ROLLOUTS: usize = 4;

pub(crate) const CREATED: &str = "created";
pub(crate) const ADOPTED: &str = "adopted";
/// Such a Shoot is released instead of deleted.
pub(crate) const ADOPTED_WITHOUT_CONSENT: &str = "adopted-without-consent";

/// Sets an annotation of a whole Shoot, or removes it if `value` is null.
pub(crate) fn set(shoot: &mut Value, key: &str, value: impl Into<Value>) {
    json_patch::merge(shoot, &json!({"metadata": {"annotations": {key: value.into()}}}));
}

/// A hash of the annotations that Trellis relies on Gardener to store.
pub(crate) fn hash<'a>(annotation: impl Fn(&str) -> Option<&'a str>) -> u64 {
    fingerprint((ALL.map(&annotation), annotation(keys::shoot::CONFIRM_DELETION)))
}

/// Has Gardener reconcile `live` when `update` is written, although the spec is unchanged.
pub(crate) fn request_run(update: &mut Value, live: &Shoot) {
    let Some(last) = &live.status.last_operation else { return };
    let operation = match (last.outcome(), live.annotation(keys::shoot::OPERATION)) {
        (OperationState::Failed, _) => "retry".to_owned(),
        (_, Some(pending)) if pending != "retry" && pending != "reconcile" => {
            format!("{pending};reconcile")
        }
        _ => "reconcile".to_owned(),
    };
    set(update, keys::shoot::OPERATION, operation);
}

pub(crate) fn runtime_id(shoot: &Shoot) -> Option<&str> {
    shoot.annotation(keys::shoot::RUNTIME_ID).filter(|id| !id.is_empty())
}

pub(crate) fn runtime_generation(shoot: &Shoot) -> Option<i64> {
    shoot.annotation(keys::shoot::RUNTIME_GENERATION)?.parse().ok()
}

pub(crate) fn origin(shoot: &Shoot) -> Origin {
    match shoot.annotation(keys::shoot::ORIGIN) {
        Some(CREATED) => Origin::Created,
        _ => Origin::Adopted,
    }
}

/// What a count of automatic retries belongs to, so that another failure starts afresh.
#[derive(Clone, Copy)]
pub(crate) enum RetriesOf {
    /// The create, update or deletion of this generation of the Runtime.
    Generation(i64),
    /// Gardener's routine reconciles. The count is removed once one succeeds.
    Running,
}

impl RetriesOf {
    fn prefix(self) -> String {
        match self {
            Self::Generation(generation) => format!("{generation}/"),
            Self::Running => "running/".to_owned(),
        }
    }

    /// The annotation's value.
    pub(crate) fn count(self, count: u32) -> String {
        format!("{}{count}", self.prefix())
    }
}

pub(crate) fn automatic_retries(shoot: &Shoot, of: RetriesOf) -> u32 {
    let value = shoot.annotation(keys::shoot::AUTOMATIC_RETRIES);
    value.and_then(|value| value.strip_prefix(&of.prefix())?.parse().ok()).unwrap_or_default()
}

fn rollouts(shoot: &Shoot) -> impl Iterator<Item = &str> {
    shoot.annotation(keys::shoot::ROLLOUTS).into_iter().flat_map(|ids| ids.split(','))
}

pub(crate) fn has_rollout(shoot: &Shoot, id: &str) -> bool {
    rollouts(shoot).any(|written| written == id)
}

/// The value of the annotation once this rollout's change is written, the latest first.
pub(crate) fn with_rollout(shoot: &Shoot, id: &str) -> String {
    Vec::from_iter([id].into_iter().chain(rollouts(shoot)).take(REMEMBERED_ROLLOUTS)).join(",")
}

/// When the Runtime's `Ready` condition turned false, if it is.
pub fn not_ready_since(runtime: &Runtime) -> Option<Timestamp> {
    let ready = runtime.status.as_ref()?.condition(ConditionType::Ready)?;
    (ready.status == ConditionStatus::False).then_some(ready.last_transition_time.0)
}

/// What [`not_ready_since`] gave when an update that replaces nodes was written, unless Gardener's
/// latest run is a success. The annotation outlasts that update, which is over once the two differ.
pub fn replacing_nodes_since(shoot: &Shoot) -> Option<Timestamp> {
    let since = shoot.annotation(keys::shoot::REPLACES_NODES)?.parse().ok()?;
    let last = shoot.current_operation();
    last.is_none_or(|last| last.outcome() != OperationState::Succeeded).then_some(since)
}

pub(crate) fn is_replacing_nodes(shoot: &Shoot, runtime: &Runtime) -> bool {
    replacing_nodes_since(shoot).is_some_and(|since| not_ready_since(runtime) == Some(since))
}

/// `<Shoot generation>/<end of the last run>`. A run that is under way began
/// with the old spec, so its end must not count, and the time is left out.
pub(crate) fn confined_at(shoot: &Shoot) -> String {
    let ended = shoot
        .current_operation()
        .filter(|last| last.outcome() != OperationState::Processing)
        .and_then(|last| last.last_update_time.as_ref());
    let ended = ended.map(|time| time.0.to_string()).unwrap_or_default();
    format!("{}/{ended}", shoot.metadata.generation)
}

/// Whether a change was left for the maintenance window, and no run has picked it up yet.
pub(crate) fn awaits_maintenance(shoot: &Shoot) -> bool {
    let Some((generation, ended)) =
        shoot.annotation(keys::shoot::CONFINED_AT).and_then(|value| value.split_once('/'))
    else {
        return false;
    };
    let last_update =
        shoot.status.last_operation.as_ref().and_then(|last| last.last_update_time.as_ref());
    let ran_since = matches!(
        (ended.parse::<Timestamp>(), last_update),
        (Ok(ended), Some(updated)) if updated.0 > ended
    );
    // A higher generation brings the change along, but only once a run has started on it.
    generation.parse().is_ok_and(|recorded: i64| shoot.status.observed_generation <= recorded)
        && !ran_since
}
