//! Requests that create an object, and may still take effect although they got no response.

use kube::ResourceExt;
use trellis_api::{Binding, ConditionStatus, ConditionType, Runtime, State, Timestamp, keys};
use trellis_diagnose::Refusal;

use super::action::{Action, Edit, Outcome};
use super::claim::Claim;
use super::policy::Policy;
use super::timing::after;

#[derive(Clone, Debug)]
pub(crate) struct Creates {
    sent: Sent,
    in_flight_until: Option<Timestamp>,
    /// Until when an unbind that got no response may still take the finalizer away.
    pub(crate) unbind_in_flight_until: Option<Timestamp>,
}

/// The requests that may have created something.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Sent {
    Nothing,
    /// Exactly one, for the Runtime's first Shoot.
    FirstShoot,
    /// Several, or an unknown number.
    Several,
}

impl Creates {
    /// Assumes the worst of the previous process.
    pub(super) fn after_start(runtime: &Runtime, now: Timestamp, policy: &Policy) -> Self {
        let last = latest_possible_create(runtime, now);
        let was_refused = runtime.status.as_ref().is_some_and(|it| it.state == State::Failed)
            && !Claim::of(runtime).had_shoot();
        let in_flight_until = last.map(|sent| after(sent, policy.create_settle_time));
        Self {
            sent: if last.is_some() { Sent::Several } else { Sent::Nothing },
            in_flight_until,
            unbind_in_flight_until: in_flight_until.filter(|_| was_refused),
        }
    }

    /// Until when a request may still take effect. A single create that has produced its Shoot
    /// cannot take effect again.
    pub(crate) fn in_flight_until(&self, shoot_was_created: bool) -> Option<Timestamp> {
        self.in_flight_until.filter(|_| !(shoot_was_created && self.sent == Sent::FirstShoot))
    }

    pub(super) fn record(
        &mut self,
        runtime: &Runtime,
        action: &Action,
        outcome: &Outcome,
        settled_at: Timestamp,
    ) {
        match (action, outcome) {
            // Each edit names a resource version, so an earlier one can no longer land.
            (Action::EditRuntime(_), Outcome::Done) => self.unbind_in_flight_until = None,
            (Action::EditRuntime(Edit::Unbind), Outcome::Refused(Refusal::Passing(_))) => {
                self.unbind_in_flight_until = Some(settled_at);
            }
            _ => {}
        }
        let unanswered =
            action.creates_object() && matches!(outcome, Outcome::Refused(Refusal::Passing(_)));
        let first_shoot = matches!(action, Action::CreateShoot(_))
            && !Claim::of(runtime).had_shoot()
            && (unanswered || matches!(outcome, Outcome::Written { .. }));
        if first_shoot && self.sent == Sent::Nothing {
            self.sent = Sent::FirstShoot;
        } else if first_shoot || unanswered {
            self.sent = Sent::Several;
        }
        if unanswered {
            self.in_flight_until = Some(settled_at);
        }
    }
}

/// The latest time at which an earlier process may have sent a create request.
fn latest_possible_create(runtime: &Runtime, now: Timestamp) -> Option<Timestamp> {
    let stored = |type_| runtime.status.as_ref()?.condition(type_);
    // The finalizer remains when someone removes the binding. KIM's Runtimes never had a binding.
    let from_kim = runtime.status.as_ref().is_some_and(|status| {
        status.condition(ConditionType::Ready).is_none() && !status.conditions.is_empty()
    });
    let dropped = runtime.annotation(keys::runtime::BOUND_SHOOT).is_none()
        && runtime.finalizers().iter().any(|name| name == keys::FINALIZER)
        && !from_kim;
    let bound = dropped || matches!(Binding::of(runtime), Ok(Some(_)));
    // By the time the kubeconfig is stored, everything has been created.
    let complete = stored(ConditionType::KubeconfigReady)
        .filter(|kubeconfig| kubeconfig.status == ConditionStatus::True)
        .filter(|_| runtime.annotation(keys::runtime::RECREATE_SHOOT).is_none());
    bound.then(|| complete.map_or(now, |since| since.last_transition_time.0.min(now)))
}
