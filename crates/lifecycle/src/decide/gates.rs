//! The reasons to hold an action back, whatever it is for.

use trellis_api::{Retry, State};

use crate::model::hashes::input_hash;
use crate::model::{Decision, Observation, Progress};

pub(super) fn apply<'a>(observed: &Observation<'a>, mut decision: Decision<'a>) -> Decision<'a> {
    report_pending_first(observed, &mut decision);
    back_off(observed, &mut decision);
    pause_during_outage(observed, &mut decision);

    keep_failure(observed, &mut decision);
    decision
}

/// Keeps `Failed` until a retry succeeds. Once an input has changed, though, an error of that retry
/// is more relevant than the old one.
fn keep_failure(observed: &Observation, decision: &mut Decision) {
    let remedied = observed
        .state
        .terminal_error
        .as_ref()
        .is_some_and(|earlier| earlier.input_hash != input_hash(observed));
    if observed.current_state() == Some(State::Failed) {
        decision.verdict.take_if(|verdict| {
            verdict.progress == Progress::Trying && (verdict.diagnoses.is_empty() || !remedied)
        });
    }
}

/// The broker reads `state` seconds after an update, so `Ready` must be gone before work begins.
fn report_pending_first(observed: &Observation, decision: &mut Decision) {
    let ready = decision.verdict.as_ref().is_none_or(|verdict| verdict.progress == Progress::Ready);
    if !ready && matches!(observed.current_state(), None | Some(State::Ready)) {
        decision.action = None;
    }
}

fn back_off(observed: &Observation, decision: &mut Decision) {
    let Some(backoff) = &observed.state.backoff else { return };
    if decision.action.is_none() || backoff.generation != observed.generation() {
        return;
    }
    if let Some(verdict) = &mut decision.verdict
        && observed.outage.is_none()
        && let Some(fault) =
            backoff.diagnosis.as_ref().filter(|fault| !verdict.diagnoses.contains(fault))
    {
        verdict.diagnoses.push(fault.clone());
    }
    if observed.now() < backoff.until {
        decision.action = None;
        decision.requeue_at = Some(backoff.until);
    }
}

/// The end of the outage, and of its grace period, requeue every Runtime: no timer is needed.
fn pause_during_outage(observed: &Observation, decision: &mut Decision) {
    let Some(outage) = observed.outage else { return };
    decision.action.take_if(|action| action.calls_gardener());
    let Some(verdict) = &mut decision.verdict else { return };
    match verdict.progress {
        Progress::Ready | Progress::Stalled if !observed.past_grace() => {}
        Progress::Ready | Progress::Stalled => verdict.diagnoses.push(outage.diagnosis.clone()),
        Progress::Trying | Progress::Working | Progress::Paused => {
            if outage.diagnosis.retry == Retry::NeedsAction && observed.past_grace() {
                verdict.progress = Progress::Stalled;
            }
            verdict.diagnoses.insert(0, outage.diagnosis.clone());
        }
    }
}
