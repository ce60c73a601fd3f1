//! A Shoot whose operation is failing: who tries again, and when.

use trellis_api::gardener::{OperationState, Shoot};
use trellis_api::{ConditionType, Diagnosis, Retry, keys};

use super::binding;
use super::scope::Scope;
use crate::model::annotations::{self, RetriesOf};
use crate::model::timing::{after, exponential};
use crate::model::{Action, AnnotationChange, Decision, Verdict, diagnoses};

fn has_ended(shoot: &Shoot, state: OperationState) -> bool {
    shoot.current_operation().is_some_and(|last| last.outcome() == state)
}

fn has_failed(shoot: &Shoot) -> bool {
    has_ended(shoot, OperationState::Failed)
}

/// Gardener no longer reconciles such a Shoot, until it is asked to retry or its spec changes.
fn is_given_up(shoot: &Shoot) -> bool {
    has_failed(shoot) && !shoot.revives_itself()
}

/// Acts on the retry annotation, once per value. On a Shoot that has not failed
/// the value is only recorded, or it would fire at some later failure.
pub(super) fn requested_retry(scope: &Scope, shoot: &Shoot) -> Option<Action> {
    let value = scope.observed.annotation(keys::runtime::RETRY)?;
    (shoot.annotation(keys::shoot::HANDLED_RETRY) != Some(value)).then(|| {
        let retry = AnnotationChange::Retry { value: value.to_owned(), revives: has_failed(shoot) };
        binding::patch(scope, shoot, retry)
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
    if is_given_up(shoot) {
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
    let diagnoses = diagnoses(scope, shoot);
    if !is_given_up(shoot) {
        return working.because(diagnoses).rest();
    }
    let of = RetriesOf::Generation(scope.observed.generation());
    if has_retries_left(scope, shoot, of, &diagnoses[0]) {
        return retry(scope, shoot, of, working, diagnoses);
    }
    Verdict { milestone: working.milestone, ..Verdict::stalled(working.stage, diagnoses) }.rest()
}

/// Adds the errors of Gardener's routine reconciles to the verdict on a cluster that is ready.
pub(super) fn follow_running<'a>(
    scope: &Scope<'a>,
    shoot: &Shoot,
    mut ready: Verdict<'a>,
) -> Decision<'a> {
    let (diagnoses, of) = (diagnoses(scope, shoot), RetriesOf::Running);
    if !is_given_up(shoot) {
        let recovered = has_ended(shoot, OperationState::Succeeded)
            && annotations::automatic_retries(shoot, of) > 0;
        let action =
            recovered.then(|| binding::patch(scope, shoot, AnnotationChange::ResetRetries));
        return Decision { action, ..ready.because(diagnoses).rest() };
    }
    if has_retries_left(scope, shoot, of, &diagnoses[0])
        && !was_left_to_people(scope, shoot, &diagnoses[0])
    {
        return retry(scope, shoot, of, ready, diagnoses);
    }
    ready.diagnoses.splice(..0, diagnoses);
    Verdict { stalls: true, ..ready }.rest()
}

fn has_retries_left(scope: &Scope, shoot: &Shoot, of: RetriesOf, leading: &Diagnosis) -> bool {
    leading.cause.is_passing()
        && annotations::automatic_retries(shoot, of) < scope.observed.policy.automatic_retries
}

/// Whether this very failure dates from before an upgrade or a takeover, which write to no Shoot.
fn was_left_to_people(scope: &Scope, shoot: &Shoot, leading: &Diagnosis) -> bool {
    let Some(stored) = scope.observed.stored().filter(|_| scope.observed.has_own_status()) else {
        return true;
    };
    let operations = stored.shoot_last_operation.as_ref().zip(shoot.current_operation());
    let is_same = operations.is_some_and(|(stored, live)| {
        stored.state == live.state && stored.last_update_time == live.last_update_time
    });
    let needed_action =
        |found: &Diagnosis| found.cause == leading.cause && found.retry == Retry::NeedsAction;
    // KIM's CRD prunes the diagnoses.
    let stalled = stored.condition(ConditionType::Stalled).filter(|_| stored.diagnoses.is_empty());
    is_same
        && (stored.diagnoses.iter().any(needed_action)
            || stalled.is_some_and(|stalled| stalled.reason == leading.cause.as_str()))
}

/// Asks Gardener to retry, after a pause that doubles each time.
fn retry<'a>(
    scope: &Scope<'a>,
    shoot: &Shoot,
    of: RetriesOf,
    verdict: Verdict<'a>,
    mut diagnoses: Vec<Diagnosis>,
) -> Decision<'a> {
    let (observed, retries) = (&scope.observed, annotations::automatic_retries(shoot, of));
    diagnoses[0].retry = Retry::Automatic;
    "Gardener gave up, and Trellis will ask it to retry.".clone_into(&mut diagnoses[0].remedy);
    let failed_at = shoot.current_operation().and_then(|last| last.last_update_time.as_ref());
    let failed_at = failed_at.map_or(observed.state.first_seen, |time| time.0);
    let due = after(failed_at, exponential(observed.policy.automatic_retry_delay, retries));
    let verdict = verdict.because(diagnoses);
    if observed.now() < due {
        return verdict.until(due);
    }
    let retry = AnnotationChange::AutomaticRetry { count: of.count(retries + 1) };
    verdict.then(binding::patch(scope, shoot, retry))
}
