//! Reads a Shoot: into neutral facts, and into the status fields that mirror it.

use trellis_api::gardener::{
    HealthCheck, LastError, LastOperation, OperationState, OperationType, Shoot,
};
use trellis_api::{Cause, ConditionType, RuntimeStatus, ShootReference, keys};
use trellis_diagnose::sanitize;

use super::fact::{NAME_BYTES, TEXT_BYTES};
use super::profile::upkeep;
use super::tasks::current_step;
use crate::model::facts::{Check, CheckResult, ClusterFacts};
use crate::model::{Observation, annotations, is_unhealthy};

const MAX_ERRORS: usize = 5;

pub(super) fn facts<'a>(observed: &Observation, shoot: &'a Shoot) -> ClusterFacts<'a> {
    let operation = shoot.current_operation();
    let check = |type_: ConditionType| {
        let check = shoot.status.conditions.iter().find(|check| check.type_ == type_.as_str())?;
        Some(Check { type_, result: result(observed, shoot, check), message: &check.message })
    };
    ClusterFacts {
        step: current_step(shoot, observed.step_under_way()),
        percent: operation.map_or(0, |last| last.progress.clamp(0, 99)),
        deleting: operation.is_some_and(|last| last.kind() == OperationType::Delete),
        deleted_at: shoot.metadata.deletion_timestamp.as_ref().map(|time| time.0),
        has_errors: !shoot.status.last_errors.is_empty(),
        machines_moved: machines_moved(observed, shoot),
        hibernated: shoot.is_hibernated(),
        unhealthy: is_unhealthy(shoot),
        checks: ConditionType::SHOOT_HEALTH.into_iter().filter_map(check).collect(),
        kubeconfig: observed.kubeconfig(shoot),
        stale_endpoint: observed.secret.present().and_then(|secret| secret.stale_endpoint(shoot)),
        upkeep: upkeep(observed, shoot),
    }
}

/// During a rolling update the percentage stands still, and each wait that expires is an error.
fn machines_moved(observed: &Observation, shoot: &Shoot) -> bool {
    let left =
        |errors: &[LastError]| errors.iter().find_map(|error| machines_left(&error.description));
    let before = observed.stored().and_then(|status| left(&status.shoot_last_errors));
    left(&shoot.status.last_errors).zip(before).is_some_and(|(now, before)| now < before)
}

/// The count in the messages of Gardener's worker actuator.
fn machines_left(message: &str) -> Option<u32> {
    let word_before = |words| message.rsplit_once(words)?.0.rsplit([' ', '(']).next();
    if let Some((updated, wanted)) =
        word_before(" machine(s) updated").and_then(|it| it.split_once('/'))
    {
        return wanted.parse::<u32>().ok()?.checked_sub(updated.parse().ok()?);
    }
    [" old machines are updated", " machine(s)...", " still awake"]
        .into_iter()
        .find_map(|words| word_before(words)?.parse().ok())
}

fn result(observed: &Observation, shoot: &Shoot, check: &HealthCheck) -> CheckResult {
    let cause = || observed.catalogue.diagnose_check(check).map(|diagnosis| diagnosis.cause);
    match check.status.as_str() {
        "True" => CheckResult::Healthy,
        "False" => CheckResult::Failing(cause().unwrap_or(Cause::ComponentUnhealthy)),
        "Progressing" if masks_failures(shoot) => {
            cause().map_or(CheckResult::Progressing, CheckResult::Failing)
        }
        "Progressing" => CheckResult::Progressing,
        _ => CheckResult::Unknown,
    }
}

/// Until a create or delete succeeds, Gardener shows `False` as `Progressing`, without time limit.
fn masks_failures(shoot: &Shoot) -> bool {
    shoot.status.last_operation.as_ref().is_some_and(|last| {
        matches!(last.kind(), OperationType::Create | OperationType::Delete)
            && last.outcome() != OperationState::Succeeded
    })
}

pub(super) fn mirror(shoot: &Shoot, status: &mut RuntimeStatus) {
    let name = |text: &str| sanitize(text, NAME_BYTES);
    status.shoot = Some(ShootReference {
        name: shoot.metadata.name.clone(),
        uid: shoot.metadata.uid.clone(),
        seed: shoot.spec.seed_name.as_deref().map(name),
        origin: annotations::origin(shoot),
    });
    status.last_handled_retry = shoot.annotation(keys::shoot::HANDLED_RETRY).map(name);
    // The schema requires the time.
    let last = shoot.status.last_operation.as_ref().filter(|last| last.last_update_time.is_some());
    status.shoot_last_operation = last.map(|last| LastOperation {
        type_: name(&last.type_),
        state: name(&last.state),
        description: sanitize(&last.description, TEXT_BYTES),
        progress: last.progress,
        last_update_time: last.last_update_time.clone(),
    });
    let errors = shoot.status.last_errors.iter().take(MAX_ERRORS).map(|error| LastError {
        description: sanitize(&error.description, 2 * TEXT_BYTES),
        task_id: error.task_id.as_deref().map(name),
        codes: error.codes.iter().take(16).map(|code| name(code)).collect(),
        last_update_time: error.last_update_time.clone(),
    });
    status.shoot_last_errors = errors.collect();
}
