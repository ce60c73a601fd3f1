//! A Runtime that has no Shoot and is not being deleted.

use trellis_api::{Milestone, State, keys};

use super::scope::Scope;
use super::verdicts::{outranked, trying};
use super::{access, audit_log, authentication, binding};
use crate::model::{Action, Decision, Edit, Progress, Stage, Verdict, annotations, diagnoses};

pub(super) fn decide<'a>(scope: &Scope<'a>) -> Decision<'a> {
    let observed = &scope.observed;
    if let Some(rival) = scope.claim.outranked_by(observed.rivals.iter()) {
        return unbind_unused(scope, outranked(scope, rival));
    }
    if had_shoot(scope) && !scope.recreating() {
        return vanished(scope);
    }
    let planned = match scope.spec_fault() {
        Some(fault) => Err(vec![fault]),
        None => trellis_shoot::create_with(
            observed.runtime,
            &scope.identity,
            observed.context,
            &scope.extras(),
        ),
    };
    let mut plan = match planned {
        Ok(plan) => plan,
        Err(faults) => {
            return unbind_unused(scope, Verdict::stalled(Stage::Submission, faults).rest());
        }
    };
    let short =
        || Some(Verdict::stalled(Stage::Submission, vec![audit_log::shortage(scope)?]).rest());
    if let Some(refused) = scope.terminal_error(Stage::Submission).or_else(short) {
        return unbind_unused(scope, refused);
    }
    if let Some(waiting) = binding::await_unbind(scope) {
        return waiting;
    }

    binding::annotate(scope, &mut plan.shoot);
    annotations::set(&mut plan.shoot, keys::shoot::ORIGIN, annotations::CREATED);
    if let Some(value) = observed.annotation(keys::runtime::RETRY) {
        annotations::set(&mut plan.shoot, keys::shoot::HANDLED_RETRY, value);
    }
    // Reading first also finds the Shoot of an earlier request whose response was lost.
    let action = (observed.live.shoot_read_at.is_none().then_some(Action::ReadShoot))
        .or_else(|| binding::bind(scope))
        .or_else(|| binding::identify(scope))
        .or_else(|| audit_log::reserve(scope))
        .or_else(|| authentication::write(scope, &plan))
        .unwrap_or_else(|| Action::CreateShoot(Box::new(plan)));
    trying(Milestone::Creating, "Asking Gardener to create the Shoot.").then(action)
}

/// A backup restores no status, so the GardenerCluster counts as evidence too.
fn had_shoot(scope: &Scope) -> bool {
    let cluster = scope.observed.cluster.present();
    scope.claim.had_shoot()
        || scope.binding.is_some()
            && cluster.is_some_and(|cluster| cluster.spec.shoot.name == scope.identity.shoot)
}

fn vanished<'a>(scope: &Scope<'a>) -> Decision<'a> {
    if let Some(error) = scope.terminal_error(Stage::Submission) {
        return error;
    }
    // The cache may be stale, so the state stays until a live read confirms it.
    let verdict = match scope.observed.current_state() {
        Some(State::Ready) => {
            scope.observed.past_grace().then(|| access::still_ready(&scope.observed))
        }
        _ => Some(trying(Milestone::Waiting, "Looking for the Shoot.")),
    };
    let action = match scope.observed.live.shoot_read_at {
        None => Action::ReadShoot,
        Some(_) => Action::RecordTerminalError(vec![diagnoses::vanished(
            scope.observed.runtime,
            &scope.identity.shoot,
            false,
        )]),
    };
    Decision { action: Some(action), verdict, requeue_at: None }
}

/// Nothing will be created as things stand, so a binding that never led to a
/// Shoot is undone. The user is then free to choose another name.
pub(super) fn unbind_unused<'a>(scope: &Scope<'a>, decision: Decision<'a>) -> Decision<'a> {
    let Some(verdict) =
        decision.verdict.as_ref().filter(|_| scope.binding.is_some() && !had_shoot(scope))
    else {
        return decision;
    };
    // A rename is a fault only of a Runtime that stays bound.
    let interim = match scope.spec_fault() {
        Some(_) if scope.observed.unreadable_spec.is_none() => Verdict::new(
            Stage::Submission,
            Progress::Working,
            Milestone::Waiting,
            "Making sure that no Shoot was created under the earlier name.",
        ),
        _ => verdict.clone(),
    };
    let undo = scope.prove_absence(&interim).unwrap_or_else(|| {
        let clean_up = audit_log::release(scope).or_else(|| authentication::delete(scope));
        interim.then(clean_up.unwrap_or(Action::EditRuntime(Edit::Unbind)))
    });
    undo.requeue_by(decision.requeue_at)
}
