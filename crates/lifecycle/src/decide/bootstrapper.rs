//! Taking a changed source of the runtime bootstrapper to a cluster that is set up.

use trellis_api::gardener::Shoot;
use trellis_api::keys;

use super::fleet_update::{self, Turn};
use super::scope::Scope;
use crate::model::{Action, Decision, Edit, Verdict};

/// The set-up runs again when it is the cluster's turn, and the Runtime stays `ready` meanwhile.
pub(super) fn refresh<'a>(scope: &Scope<'a>, shoot: &Shoot, ready: Verdict<'a>) -> Decision<'a> {
    let observed = &scope.observed;
    let Some(sources) = observed.unrecorded_sources() else { return ready.rest() };
    if observed.has_set_up_from(sources) {
        let record = [(keys::runtime::BOOTSTRAPPER_SOURCES.to_owned(), Some(sources.to_owned()))];
        return ready.then(Action::EditRuntime(Edit::Annotate(record.into())));
    }
    if !scope.settled(shoot) || shoot.is_hibernated() || observed.is_set(keys::runtime::SUSPEND) {
        return ready.rest();
    }
    match fleet_update::turn(scope) {
        Turn::Book => ready.then(Action::BookFleetUpdate),
        Turn::Wait(until) => ready.until(until),
        Turn::Now => ready.then(Action::SetUp),
    }
}
