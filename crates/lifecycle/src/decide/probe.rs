//! When to ask a cluster itself how it is: on trouble, and on a slow interval.

use trellis_api::gardener::Shoot;
use trellis_api::{ConditionStatus, ConditionType, SignedDuration, Timestamp};

use super::{Decision, Scope};
use crate::memory::access_hash;
use crate::pace::{after, doubled, fingerprint, jittered};
use crate::{Action, Observation, Probe, Stage, kubeconfig};

/// A troubled cluster is probed again after this, then ever more slowly.
const FIRST_FOLLOW_UP: SignedDuration = SignedDuration::from_secs(10);
const SLOWEST_FOLLOW_UP: SignedDuration = SignedDuration::from_mins(5);
/// A restart causes no probe for a tenth of an interval, or for this long if that is less.
const MAX_STARTUP_DELAY: SignedDuration = SignedDuration::from_mins(3);

/// Adds a probe to a decision that has nothing better to do.
pub(super) fn when_due<'a>(
    scope: &Scope<'a>,
    shoot: &Shoot,
    decision: Decision<'a>,
) -> Decision<'a> {
    let observed = &scope.observed;
    // A set-up begins with a probe of its own.
    let setting_up = decision
        .verdict
        .as_ref()
        .is_some_and(|verdict| (Stage::Namespace..Stage::Done).contains(&verdict.stage));
    if decision.action.is_some() || setting_up || shoot.is_hibernated() {
        return decision;
    }
    let stored_kubeconfig = kubeconfig::is_usable(observed, shoot);
    if !stored_kubeconfig && !is_stuck_with_api_server(shoot) {
        return decision;
    }
    let probe = Probe {
        inside: is_unhealthy(shoot),
        stored_kubeconfig,
        symptoms_hash: symptoms_hash(observed),
    };
    match due(observed, shoot, probe) {
        due if due <= observed.now() => Decision { action: Some(Action::Probe(probe)), ..decision },
        due => decision.requeue_by(Some(due)),
    }
}

/// Whether Gardener finds fault with the cluster, which makes a look inside worth its cost.
pub fn is_unhealthy(shoot: &Shoot) -> bool {
    !shoot.status.last_errors.is_empty()
        || shoot.status.conditions.iter().any(|check| check.status == "False")
}

fn is_stuck_with_api_server(shoot: &Shoot) -> bool {
    let api_server = ConditionType::APIServerAvailable.as_str();
    !shoot.status.last_errors.is_empty()
        && shoot
            .status
            .conditions
            .iter()
            .any(|check| check.type_ == api_server && check.status == "True")
}

/// Changes when there is a new reason to probe.
pub(crate) fn symptoms_hash(observed: &Observation) -> u64 {
    let Some(Ok(shoot)) = observed.latest_shoot().present() else { return 0 };
    let failing = shoot.status.conditions.iter().filter(|check| check.status == "False");
    fingerprint((
        failing.map(|check| (&check.type_, &check.reason)).collect::<Vec<_>>(),
        shoot.status.last_errors.is_empty(),
        shoot.api_endpoints().collect::<Vec<_>>(),
        access_hash(observed),
    ))
}

fn due(observed: &Observation, shoot: &Shoot, probe: Probe) -> Timestamp {
    let interval = observed.policy.probe_interval;
    let follow_up =
        |repeats| doubled(FIRST_FOLLOW_UP, repeats).min(SLOWEST_FOLLOW_UP).min(interval);
    if let Some(last) = &observed.state.probe {
        if last.symptoms_hash != probe.symptoms_hash {
            return observed.now();
        }
        let troubled = probe.inside || last.result.unreachable.is_some();
        let pause = if troubled { follow_up(last.repeats) } else { interval };
        return after(last.at, jittered(pause, 0.8..1.2, (observed.uid(), last.at)));
    }

    // After a restart the stored result stands, and the fleet's probes spread over an interval.
    let stored = |type_| {
        observed.stored().and_then(|status| status.condition(type_)).map(|found| found.status)
    };
    let known_unhealthy = stored(ConditionType::Healthy) == Some(ConditionStatus::False);
    let became_unhealthy =
        is_unhealthy(shoot) && (!known_unhealthy || observed.state.reported_at.is_some());
    let window = match stored(ConditionType::Reachable) {
        None | Some(ConditionStatus::Unknown) => return observed.now(),
        _ if became_unhealthy => return observed.now(),
        _ if known_unhealthy => follow_up(u32::MAX),
        _ => interval,
    };
    let startup_delay = (window / 10).min(MAX_STARTUP_DELAY);
    let turn = jittered(window - startup_delay, 0.0..1.0, observed.uid());
    after(after(observed.state.first_seen, startup_delay), turn)
}
