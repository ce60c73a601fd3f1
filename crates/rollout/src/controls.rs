//! What a rollout's metadata and stored status say, without a look at any Runtime.

use kube::ResourceExt;
use trellis_api::keys;
use trellis_api::rollout::{Phase, RuntimeRollout};

/// The last group of its UID. A later rollout of the same name is another one.
pub fn rollout_id(rollout: &RuntimeRollout) -> &str {
    rollout.metadata.uid.as_deref().and_then(|uid| uid.rsplit('-').next()).unwrap_or_default()
}

pub fn approved_stages(rollout: &RuntimeRollout) -> impl Iterator<Item = &str> {
    let names = rollout.annotations().get(keys::rollout::APPROVED_STAGES);
    names.into_iter().flat_map(|names| names.split(',')).map(str::trim).filter(|it| !it.is_empty())
}

/// The value of the resume annotation, unless it has been acted on. Status repeats it, so it is cut.
pub(crate) fn requested_resume(rollout: &RuntimeRollout) -> Option<&str> {
    let value = rollout.annotations().get(keys::rollout::RESUME)?;
    let handled = rollout.status.as_ref().and_then(|status| status.last_handled_resume.as_deref());
    Some(&value[..value.floor_char_boundary(64)]).filter(|value| Some(*value) != handled)
}

/// Whether its status takes the latest spec and the latest resume into account.
pub fn is_current(rollout: &RuntimeRollout) -> bool {
    let observed = rollout.status.as_ref().and_then(|status| status.observed_generation);
    observed == rollout.metadata.generation && requested_resume(rollout).is_none()
}

/// A complete rollout never starts again, unless it selected nothing and its spec was corrected.
pub fn is_complete(rollout: &RuntimeRollout) -> bool {
    rollout.status.as_ref().is_some_and(|status| {
        status.phase == Some(Phase::Complete)
            && (status.runtimes.is_some_and(|counts| counts.selected > 0)
                || status.observed_generation == rollout.metadata.generation)
    })
}

/// Whether the rollout lets this Runtime's Shoot be written now.
pub fn admits(rollout: &RuntimeRollout, runtime: &str) -> bool {
    let running = !rollout.spec.paused && rollout.metadata.deletion_timestamp.is_none();
    rollout.status.as_ref().is_some_and(|status| {
        running
            && status.phase == Some(Phase::Progressing)
            && status.in_progress.iter().any(|name| name == runtime)
    })
}
