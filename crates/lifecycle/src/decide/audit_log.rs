//! Getting a dedicated audit log, and giving it up.
//!
//! One is reserved before the create, and claimed only once the cluster is set up, so that a failed
//! create uses none up. A Shoot is only ever pointed at one that is claimed.

use trellis_api::Diagnosis;

use super::scope::Scope;
use crate::model::audit_log::pool_empty;
use crate::model::{Action, AuditLog, AuditLogChange};

fn own<'a>(scope: &Scope<'a>) -> impl Iterator<Item = &'a AuditLog> {
    scope.observed.audit_logs.into_iter().flat_map(|logs| &logs.own).map(AsRef::as_ref)
}

fn edit(log: &AuditLog, change: AuditLogChange) -> Action {
    let (name, resource_version) = (log.name.clone(), log.resource_version.clone());
    Action::EditAuditLog { name, resource_version, change }
}

fn claim(scope: &Scope, log: &AuditLog) -> Action {
    edit(log, AuditLogChange::Claim { runtime_id: scope.identity.runtime_id.clone() })
}

/// Why the Runtime cannot have the one that it asks for.
pub(super) fn shortage(scope: &Scope) -> Option<Diagnosis> {
    let observed = &scope.observed;
    let is_short = observed.lacks_audit_log() && observed.audit_logs?.free.is_none();
    is_short.then(|| pool_empty(observed.runtime.region()))
}

pub(super) fn reserve(scope: &Scope) -> Option<Action> {
    let observed = &scope.observed;
    let free = observed.audit_logs?.free.as_ref().filter(|_| observed.lacks_audit_log())?;
    let (runtime_id, shoot) = (scope.identity.runtime_id.clone(), scope.identity.shoot.clone());
    Some(edit(free, AuditLogChange::Reserve { runtime_id, shoot, at: observed.now() }))
}

/// The next step towards exactly one that is claimed.
pub(super) fn acquire(scope: &Scope) -> Option<Action> {
    // Releasing first also voids a claim on that one which is still in flight.
    if let Some(surplus) = own(scope).skip(1).find(|log| !log.is_claimed) {
        return (scope.observed.live.shoot_json().is_none().then_some(Action::ReadShoot))
            .or_else(|| claim_if_written(scope))
            .or_else(|| Some(edit(surplus, AuditLogChange::Release)));
    }
    let reserved = own(scope).next().filter(|log| !log.is_claimed);
    reserved.map(|log| claim(scope, log)).or_else(|| reserve(scope))
}

/// KIM also points a Shoot at one that is only reserved. That one holds the cluster's events, so it
/// must not go back to the pool. Needs a live read of the Shoot.
pub(super) fn claim_if_written(scope: &Scope) -> Option<Action> {
    let live = scope.observed.live.shoot_json()?;
    own(scope).find(|log| !log.is_claimed && log.is_written_by(live)).map(|log| claim(scope, log))
}

/// For a Runtime whose create came to nothing.
pub(super) fn release(scope: &Scope) -> Option<Action> {
    if scope.shoot.is_some() || scope.claim.outranked_by(scope.observed.rivals.iter()).is_some() {
        return None;
    }
    own(scope).find(|log| !log.is_claimed).map(|log| edit(log, AuditLogChange::Release))
}

/// For a Runtime that is going. A Shoot that was left running keeps its own.
pub(super) fn give_up(scope: &Scope) -> Option<Action> {
    let live = scope.observed.live.shoot_json();
    let log = own(scope).find(|log| !live.is_some_and(|live| log.is_written_by(live)))?;
    Some(edit(log, if log.is_claimed { AuditLogChange::Orphan } else { AuditLogChange::Release }))
}
