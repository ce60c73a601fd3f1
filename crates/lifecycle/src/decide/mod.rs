//! From an observation to the next action and a verdict.
//!
//! The decision is total and keeps no phase, so a restart at any point resumes.
//! This file sorts a Runtime into a row of the ownership table. Each row has
//! its own file, and [`gates`] may hold any action back.

mod access;
mod audit_log;
mod authentication;
mod binding;
mod bootstrapper;
mod create;
mod delete;
mod failure;
mod fleet_update;
mod gardener_cluster;
mod gates;
mod ownership;
mod probe;
mod progress;
mod registry_cache;
mod rollout;
mod scope;
mod update;
mod verdicts;

use trellis_api::gardener::Shoot;
use trellis_api::{Diagnosis, Milestone, State};

use self::create::unbind_unused;
use self::ownership::Ownership;
use self::scope::{Obstacle, Scope};
use self::verdicts::{await_name, outranked, trying};
use crate::model::timing::fingerprint;
use crate::model::{Action, Decision, Observation, Stage, Verdict, diagnoses};

/// Chooses the next action. Reads no clock and calls no API.
pub fn decide<'a>(observed: &Observation<'a>) -> Decision<'a> {
    gates::apply(observed, next_step(observed))
}

/// The decision, before anything holds its action back.
pub(crate) fn next_step<'a>(observed: &Observation<'a>) -> Decision<'a> {
    match Scope::open(observed) {
        Ok(scope) if scope.claim.deleting => delete::decide(&scope),
        Ok(scope) => keep_running(&scope),
        Err(Obstacle::ShootUnknown(diagnosis)) => shoot_unknown(observed, diagnosis),
        Err(Obstacle::Stalled(diagnosis)) => {
            Verdict::stalled(first_stage(observed), vec![*diagnosis]).rest()
        }
    }
}

/// The ownership table, for a Runtime that is not being deleted.
fn keep_running<'a>(scope: &Scope<'a>) -> Decision<'a> {
    let Some(shoot) = scope.shoot else {
        return create::decide(scope);
    };
    let stall = |diagnosis| Verdict::stalled(Stage::Submission, vec![diagnosis]).rest();
    match (ownership::of(scope, shoot), shoot.is_deleting()) {
        (Ownership::Undecided(read), _) => {
            trying(Milestone::Waiting, "Checking whose Shoot this is.").then(read)
        }
        (Ownership::Ours, false) => update::decide(scope, shoot).about(shoot),
        (Ownership::Ours, true) if !scope.recreating() => {
            stall(diagnoses::vanished(scope.observed.runtime, &scope.identity.shoot, true))
                .about(shoot)
        }
        (_, true) => await_name(&scope.identity.shoot),
        (Ownership::Unclaimed, false) => match scope.spec_fault() {
            Some(fault) => unbind_unused(scope, stall(fault)),
            None => binding::await_unbind(scope).unwrap_or_else(|| update::adopt(scope, shoot)),
        },
        (Ownership::Rival(rival), false) => unbind_unused(scope, outranked(scope, rival)),
        (Ownership::Foreign(_), false) if may_be_gone(scope, shoot) => {
            trying(Milestone::Waiting, "Checking whose Shoot this is.").then(Action::ReadShoot)
        }
        // A backup's binding may be the only record of the control plane that owns the Shoot.
        (Ownership::Foreign(why), false) if scope.binding_from_backup().is_some() => stall(*why),
        (Ownership::Foreign(why), false) => unbind_unused(scope, stall(*why)),
    }
}

/// The broker takes `Failed` as final, so a new Runtime does not fail on the cache's word alone.
fn may_be_gone(scope: &Scope, shoot: &Shoot) -> bool {
    let observed = &scope.observed;
    !scope.claim.had_shoot()
        && observed.current_state() != Some(State::Failed)
        && observed.live.shoot_read_at.is_none()
        && observed.state.shoot_looked_up != Some(fingerprint(&shoot.metadata.uid))
}

fn first_stage(observed: &Observation) -> Stage {
    let deleting = observed.runtime.metadata.deletion_timestamp.is_some();
    if deleting { Stage::Deletion } else { Stage::Submission }
}

/// Nothing is done about a Shoot that cannot be seen, and the stored state stays.
fn shoot_unknown<'a>(
    observed: &Observation<'a>,
    diagnosis: Option<Box<Diagnosis>>,
) -> Decision<'a> {
    let diagnosis = diagnosis.map(|diagnosis| *diagnosis);
    let verdict = match observed.current_state() {
        // Whether KIM's `Ready` holds for this generation, only the Shoot can tell.
        Some(State::Ready) if diagnosis.is_none() && !observed.has_own_status() => None,
        Some(State::Ready) => {
            (diagnosis.is_some() || observed.past_grace()).then(|| access::still_ready(observed))
        }
        Some(_) if diagnosis.is_none() && observed.outage.is_none() => None,
        _ => Some(Verdict {
            stage: first_stage(observed),
            ..trying(Milestone::Waiting, "Waiting for word from Gardener.")
        }),
    };
    Decision {
        action: None,
        verdict: verdict.map(|verdict| verdict.because(diagnosis)),
        requeue_at: None,
    }
}
