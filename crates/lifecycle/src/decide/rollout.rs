//! A RuntimeRollout's assignment on this Runtime: whether its change is due, and how that went.

use trellis_api::gardener::{OperationState, Shoot};
use trellis_api::rollout::Change;
use trellis_api::{ConditionType, keys};
use trellis_rollout::{Assignment, AssignmentState, Note, Readiness, is_healthy};
use trellis_shoot::Plan;

use super::scope::Scope;
use crate::model::hashes::input_hash;
use crate::model::{Action, Edit, Seen, annotations};

/// The assignment whose change may be written now. Gardener first finishes what it is doing.
pub(super) fn due(scope: &Scope, shoot: &Shoot) -> Option<Assignment> {
    let runtime = scope.observed.runtime;
    let requested = Assignment::all(runtime).find(|it| it.state == AssignmentState::Requested)?;
    let is_due = !annotations::has_rollout(shoot, &requested.id)
        && is_rolled_out(shoot)
        && !shoot.is_hibernated()
        && !has_failing_check(shoot)
        && !Readiness::of(runtime).rules_out_change();
    is_due.then_some(requested)
}

/// The update with the rollout's change, or what has to be done first or instead.
pub(super) fn plan(scope: &Scope, shoot: &Shoot, due: &Assignment) -> Result<Plan, Box<Action>> {
    let observed = &scope.observed;
    // The Runtime goes back to `Ready`: its Shoot is unchanged, and its own spec is not at fault.
    let refusal = observed.state.terminal_error.as_ref();
    let refusal = refusal.filter(|refusal| refusal.input_hash == input_hash(observed));
    if let Some(diagnosis) = refusal.and_then(|refusal| refusal.diagnoses.first()) {
        return Err(record(due, AssignmentState::Refused(Note::of_refusal(diagnosis))).into());
    }
    let live = observed.live.shoot_json().ok_or(Action::ReadShoot)?;
    let change = admitted_change(scope, due)?;
    let planned = trellis_shoot::roll_out_with(
        observed.runtime,
        &scope.identity,
        live,
        observed.context,
        change,
        &scope.extras(),
    );
    let mut plan = planned.map_err(|faults| match faults.first() {
        Some(fault) => record(due, AssignmentState::Ineligible(Note::of(fault))),
        None => withdraw(due),
    })?;
    let rollouts = annotations::with_rollout(shoot, &due.id);
    annotations::set(&mut plan.shoot, keys::shoot::ROLLOUTS, rollouts);
    Ok(plan)
}

/// The rollout may have been paused, halted or deleted while this update was queued.
pub(super) fn admitted_change<'a>(
    scope: &Scope<'a>,
    due: &Assignment,
) -> Result<&'a Change, Box<Action>> {
    match scope.observed.live.rollout(&due.id) {
        Seen::Unknown => {
            Err(Action::ReadRollout { name: due.rollout.clone(), id: due.id.clone() }.into())
        }
        Seen::Absent => Err(withdraw(due).into()),
        Seen::Present(change) => Ok(change),
    }
}

/// The write that brings an assignment up to date with the Shoot and the status.
pub(super) fn report(scope: &Scope, shoot: &Shoot) -> Option<Action> {
    let runtime = scope.observed.runtime;
    Assignment::all(runtime).filter(Assignment::is_open).find_map(|open| {
        let readiness = Readiness::of(runtime);
        let is_finished = is_rolled_out(shoot)
            && !has_failing_check(shoot)
            && scope.settled(shoot)
            && match readiness {
                Readiness::Ready | Readiness::Suspended => is_healthy(runtime) || !open.was_healthy,
                Readiness::Hibernated => true,
                _ => false,
            };
        match (&open.state, annotations::has_rollout(shoot, &open.id)) {
            (AssignmentState::Requested, true) => Some(record(&open, AssignmentState::Applied)),
            // The cached Shoot may only seem to lack the change.
            (AssignmentState::Requested, false) if readiness.rules_out_change() => {
                let is_read = scope.observed.live.shoot_json().is_some();
                Some(if is_read { withdraw(&open) } else { Action::ReadShoot })
            }
            (AssignmentState::Applied, true) if is_finished => {
                Some(record(&open, AssignmentState::Finished { finished_at: scope.observed.now() }))
            }
            _ => None,
        }
    })
}

/// Whether the Shoot's generation may have risen without a new generation of the Runtime.
pub(super) fn is_under_way(scope: &Scope) -> bool {
    Assignment::all(scope.observed.runtime).any(|assignment| assignment.is_open())
}

fn is_rolled_out(shoot: &Shoot) -> bool {
    shoot.current_operation().is_some_and(|last| last.outcome() == OperationState::Succeeded)
        && !annotations::awaits_maintenance(shoot)
        && !shoot.is_migrating()
}

/// The Runtime's status may not show it yet. A check that status leaves out would never be reported.
fn has_failing_check(shoot: &Shoot) -> bool {
    let mut failing = shoot.status.conditions.iter().filter(|check| check.status == "False");
    failing.any(|check| ConditionType::SHOOT_HEALTH.iter().any(|it| it.as_str() == check.type_))
}

fn record(assignment: &Assignment, state: AssignmentState) -> Action {
    let value = Assignment { state, ..assignment.clone() }.value();
    Action::EditRuntime(Edit::Annotate([(assignment.key(), Some(value))].into()))
}

fn withdraw(assignment: &Assignment) -> Action {
    Action::EditRuntime(Edit::Annotate([(assignment.key(), None)].into()))
}
