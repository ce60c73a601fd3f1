//! Updates that a change of the platform calls for, and no Runtime has asked for.
//!
//! What is due follows from the objects alone, so a restart forgets nothing. A Runtime stays
//! `Ready` while it waits for its turn.

use trellis_api::gardener::Shoot;
use trellis_api::{SignedDuration, Timestamp, keys};

use super::scope::Scope;
use crate::model::timing::after;

/// A slot that passed during an outage is booked again, or the whole queue would start at once.
pub(super) const SLOT_LIFETIME: SignedDuration = SignedDuration::from_mins(2);
/// How often an update that `--max-failed-rollouts` holds looks at the caches again.
pub(super) const RECHECK_FAILURES: SignedDuration = SignedDuration::from_secs(5);

pub(super) enum Turn {
    /// It has no place in the queue yet.
    Book,
    Wait(Timestamp),
    Now,
}

/// Whether the Shoot was written before such a change.
pub(super) fn is_due(scope: &Scope, shoot: &Shoot) -> bool {
    let observed = &scope.observed;
    observed.policy.update_fleet_on_change
        && !observed.is_set(keys::runtime::SUSPEND)
        // A webhook that rewrites the result would otherwise make each update call for the next.
        && observed.state.update.context_written != Some(observed.context_revision)
        && trellis_shoot::has_outdated_acl(observed.runtime, shoot, observed.context)
}

/// Where this Runtime stands under the rollout limit and its brake.
pub(super) fn turn(scope: &Scope) -> Turn {
    let (observed, now) = (&scope.observed, scope.observed.now());
    match observed.state.update.fleet_turn {
        Some(turn) if now < turn => Turn::Wait(turn),
        Some(turn) if now < after(turn, SLOT_LIFETIME) => match observed.brake_holds() {
            true => Turn::Wait(after(now, RECHECK_FAILURES)),
            false => Turn::Now,
        },
        _ => Turn::Book,
    }
}
