//! Following Gardener's work on a Shoot that has its Runtime's spec.

use trellis_api::Milestone;
use trellis_api::gardener::{OperationState, OperationType, Shoot};

use super::scope::Scope;
use super::{access, failure, rollout};
use crate::model::{Decision, Progress, Stage, Verdict, annotations};

/// The Shoot has this generation's spec. Has Gardener rolled it out?
pub(super) fn follow<'a>(scope: &Scope<'a>, shoot: &'a Shoot) -> Decision<'a> {
    if scope.settled(shoot) {
        return access::decide(scope, shoot);
    }
    if annotations::awaits_maintenance(shoot) {
        let message = "The Shoot takes changes only in its maintenance window.";
        return Verdict::new(
            Stage::Rollout,
            Progress::Paused,
            Milestone::AwaitingMaintenanceWindow,
            message,
        )
        .rest();
    }
    if has_succeeded(scope, shoot) {
        return access::decide(scope, shoot);
    }
    let last = shoot.status.last_operation.as_ref();
    let (milestone, fallback) = match last.map(|last| last.kind()) {
        _ if shoot.is_migrating() => {
            (Milestone::Migrating, "The control plane is moving to another seed.")
        }
        None | Some(OperationType::Create) if !was_provisioned(shoot) => {
            (Milestone::Creating, "Gardener is about to create the Shoot.")
        }
        _ => (Milestone::Updating, "Gardener is about to update the Shoot."),
    };
    let running =
        shoot.current_operation().filter(|last| last.outcome() == OperationState::Processing);
    let message = running.map_or(fallback, |last| &last.description);
    failure::follow(
        scope,
        shoot,
        Verdict::new(Stage::Rollout, Progress::Working, milestone, message),
    )
}

fn has_succeeded(scope: &Scope, shoot: &Shoot) -> bool {
    // Without the response to our write, the Shoot's own generation is a safe bound from above.
    let written =
        scope.observed.state.update.written.filter(|(ours, _)| {
            *ours == scope.observed.generation() && !rollout::is_under_way(scope)
        });
    // That response may also be about a Shoot that has since been replaced.
    let needed = written.map_or(i64::MAX, |(_, theirs)| theirs).min(shoot.metadata.generation);
    shoot.status.observed_generation >= needed && was_provisioned(shoot) && !shoot.is_migrating()
}

fn was_provisioned(shoot: &Shoot) -> bool {
    shoot
        .status
        .last_operation
        .as_ref()
        .is_some_and(|last| last.outcome() == OperationState::Succeeded)
}
