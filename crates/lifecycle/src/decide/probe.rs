//! When to probe a cluster: when it turns unhealthy, and at a slow interval.

use trellis_api::gardener::Shoot;
use trellis_api::{ConditionStatus, ConditionType, SignedDuration, Timestamp};

use super::scope::Scope;
use crate::model::facts::Kubeconfig;
use crate::model::hashes::symptoms_hash;
use crate::model::timing::{after, exponential, jittered};
use crate::model::{Action, Decision, Observation, Probe, Stage, is_unhealthy};

/// An unhealthy cluster is probed again after this, then ever more slowly.
const FIRST_FOLLOW_UP: SignedDuration = SignedDuration::from_secs(10);
const SLOWEST_FOLLOW_UP: SignedDuration = SignedDuration::from_mins(5);
/// A restart causes no probe for a tenth of an interval, or for this long if that is less.
const MAX_STARTUP_DELAY: SignedDuration = SignedDuration::from_mins(3);
const BATCHES_PER_INTERVAL: i32 = 360;
const MAX_BATCH_SPACING: SignedDuration = SignedDuration::from_secs(5);

/// Adds a probe to a decision that has no other action.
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
    let shoot = &*observed.unmasked(shoot);
    let stored_kubeconfig = matches!(observed.kubeconfig(shoot), Kubeconfig::Usable);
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

fn is_stuck_with_api_server(shoot: &Shoot) -> bool {
    let api_server = ConditionType::APIServerAvailable.as_str();
    !shoot.status.last_errors.is_empty()
        && shoot
            .status
            .conditions
            .iter()
            .any(|check| check.type_ == api_server && check.status == "True")
}

fn due(observed: &Observation, shoot: &Shoot, probe: Probe) -> Timestamp {
    let interval = observed.policy.probe_interval;
    let slowest = SLOWEST_FOLLOW_UP.min(interval);
    if let Some(last) = &observed.state.probe {
        if last.symptoms_hash != probe.symptoms_hash {
            return observed.now();
        }
        let about = |pause| after(last.at, jittered(pause, 0.8..1.2, (observed.uid(), last.at)));
        return match probe.inside || last.result.unreachable.is_some() {
            true => about(exponential(FIRST_FOLLOW_UP, last.repeats).min(slowest)),
            false => in_batch(about(interval), interval),
        };
    }

    // After a restart the stored result stands, and the fleet's probes spread over an interval.
    let stored = |type_| {
        observed.stored().and_then(|status| status.condition(type_)).map(|found| found.status)
    };
    let known_unhealthy = stored(ConditionType::Healthy) == Some(ConditionStatus::False);
    let became_unhealthy =
        is_unhealthy(shoot) && (!known_unhealthy || observed.state.status_written_at.is_some());
    let window = match stored(ConditionType::Reachable) {
        None | Some(ConditionStatus::Unknown) => return observed.now(),
        _ if became_unhealthy => return observed.now(),
        _ if known_unhealthy => slowest,
        _ => interval,
    };
    let startup_delay = (window / 10).min(MAX_STARTUP_DELAY);
    let turn = jittered(window - startup_delay, 0.0..1.0, observed.uid());
    in_batch(after(after(observed.state.first_seen, startup_delay), turn), window)
}

/// The start of the next batch. An idle process spends more on waking up for each probe alone.
fn in_batch(due: Timestamp, interval: SignedDuration) -> Timestamp {
    let spacing = (interval / BATCHES_PER_INTERVAL).min(MAX_BATCH_SPACING).as_millis() as i64;
    let early = (-due.as_millisecond()).checked_rem_euclid(spacing).unwrap_or_default();
    Timestamp::from_millisecond(due.as_millisecond() + early).unwrap_or(due)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn routine_probes_wait_for_a_batch_but_never_for_long() {
        let at = |time: &str| format!("2030-01-01T00:00:{time}Z").parse::<Timestamp>().unwrap();
        for (due, seconds, expected) in [
            ("00.2", 1800, "05"),
            ("04.9", 1800, "05"),
            ("05", 1800, "05"),
            ("06", 86_400, "10"),
            ("06.01", 36, "06.1"),
            ("06.01", 0, "06.01"),
        ] {
            let interval = SignedDuration::from_secs(seconds);
            assert_eq!(in_batch(at(due), interval), at(expected), "{due}, every {seconds} s");
        }
    }
}
