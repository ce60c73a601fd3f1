//! A Shoot whose operation is failing: who tries again, and when.

use trellis_api::gardener::{OperationState, Shoot};
use trellis_api::{Diagnosis, Retry, keys};

use super::scope::Scope;
use crate::model::timing::{after, exponential};
use crate::model::{Action, AnnotationChange, Decision, Verdict, annotations, diagnoses};

fn has_failed(shoot: &Shoot) -> bool {
    shoot.current_operation().is_some_and(|last| last.outcome() == OperationState::Failed)
}

/// Acts on the retry annotation, once per value. On a Shoot that has not failed
/// the value is only recorded, or it would fire at some later failure.
pub(super) fn requested_retry(scope: &Scope, shoot: &Shoot) -> Option<Action> {
    let value = scope.observed.annotation(keys::runtime::RETRY)?;
    (shoot.annotation(keys::shoot::HANDLED_RETRY) != Some(value)).then(|| {
        AnnotationChange::Retry { value: value.to_owned(), revives: has_failed(shoot) }.on(shoot)
    })
}

/// What Gardener's status says is wrong with the Shoot as it is now.
pub(super) fn diagnoses(scope: &Scope, shoot: &Shoot) -> Vec<Diagnosis> {
    let last = shoot.status.last_operation.as_ref();
    let failed_earlier =
        last.is_some_and(|last| last.outcome() == OperationState::Failed) && !has_failed(shoot);
    if failed_earlier {
        return Vec::new();
    }
    let mut diagnoses = scope.observed.catalogue.diagnose_shoot(&scope.observed.unmasked(shoot));
    if has_failed(shoot) && !shoot.revives_itself() {
        if diagnoses.is_empty() {
            diagnoses.push(diagnoses::failed_without_error());
        }
        let leading = &mut diagnoses[0];
        leading.retry = Retry::NeedsAction;
        leading.remedy = diagnoses::then_retry(scope.observed.runtime, &leading.remedy);
    }
    diagnoses
}

/// Adds the Shoot's errors to the verdict on an operation that has not succeeded.
pub(super) fn follow<'a>(scope: &Scope<'a>, shoot: &Shoot, working: Verdict<'a>) -> Decision<'a> {
    let observed = &scope.observed;
    let mut diagnoses = diagnoses(scope, shoot);
    if !has_failed(shoot) || shoot.revives_itself() {
        return working.because(diagnoses).rest();
    }

    let generation = observed.generation();
    let retries = annotations::automatic_retries(shoot, generation);
    let transient = diagnoses.first().is_some_and(|leading| leading.cause.is_passing());
    if !transient || retries >= observed.policy.automatic_retries {
        return Verdict {
            milestone: working.milestone,
            ..Verdict::stalled(working.stage, diagnoses)
        }
        .rest();
    }

    diagnoses[0].retry = Retry::Automatic;
    "Gardener gave up, and Trellis will ask it to retry.".clone_into(&mut diagnoses[0].remedy);
    let failed_at = shoot.current_operation().and_then(|last| last.last_update_time.as_ref());
    let failed_at = failed_at.map_or(observed.state.first_seen, |time| time.0);
    let due = after(failed_at, exponential(observed.policy.automatic_retry_delay, retries));
    let verdict = working.because(diagnoses);
    if observed.now() < due {
        return verdict.until(due);
    }
    verdict.then(AnnotationChange::AutomaticRetry { generation, attempt: retries + 1 }.on(shoot))
}
