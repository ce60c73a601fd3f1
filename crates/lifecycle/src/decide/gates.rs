//! The reasons to hold an action back, whatever it is for.

use kube::ResourceExt;
use trellis_api::{SignedDuration, State, keys};

use crate::model::hashes::{ineffective_write, input_hash};
use crate::model::timing::{after, earliest, exponential};
use crate::model::{
    Action, AuditLogChange, Decision, Edit, Observation, Progress, Verdict, diagnoses,
};

/// How often a write whose annotations do not stay is repeated before that is reported.
const MAX_REPEATS: u32 = 3;

pub(super) fn apply<'a>(observed: &Observation<'a>, mut decision: Decision<'a>) -> Decision<'a> {
    space_repeated_writes(observed, &mut decision);
    report_pending_first(observed, &mut decision);
    back_off(observed, &mut decision);
    pause_during_outage(observed, &mut decision);
    confirm_runtime(observed, &mut decision);
    confirm_audit_logs(observed, &mut decision);

    keep_failure(observed, &mut decision);
    decision
}

/// The cached Runtime may be older than the server's, above all just after a failover.
fn confirm_runtime(observed: &Observation, decision: &mut Decision) {
    if !decision.action.as_ref().is_some_and(Action::needs_latest_runtime) {
        return;
    }
    match observed.live.confirms(&observed.runtime.metadata) {
        None => decision.action = Some(Action::ReadRuntime { name: observed.runtime.name_any() }),
        Some(false) => decision.action = None,
        Some(true) => {}
    }
}

/// The cache may lack an earlier reservation, which would then be doubled or left behind.
fn confirm_audit_logs(observed: &Observation, decision: &mut Decision) {
    let relies_on_all = matches!(
        decision.action,
        Some(
            Action::EditAuditLog { change: AuditLogChange::Reserve { .. }, .. }
                | Action::EditRuntime(Edit::RemoveFinalizer | Edit::Unbind)
        )
    );
    if relies_on_all && observed.has_or_lacks_audit_log() && !observed.live.has_audit_logs {
        decision.action = Some(Action::ReadAuditLogs);
    }
}

/// A webhook that drops one of our annotations makes each write call for the next.
fn space_repeated_writes(observed: &Observation, decision: &mut Decision) {
    let writes = |action: &Action| action.writes_shoot() || matches!(action, Action::ReadShoot);
    let last =
        decision.action.as_ref().filter(|it| writes(it)).and_then(|_| ineffective_write(observed));
    let Some(last) = last.filter(|last| last.repeats > 0) else { return };
    let gave_up = last.repeats >= MAX_REPEATS;
    let pause = match gave_up {
        true => observed.policy.recheck_interval,
        false => exponential(SignedDuration::from_secs(1), last.repeats),
    };
    if observed.now() < after(last.at, pause) {
        (decision.action, decision.requeue_at) = (None, Some(after(last.at, pause)));
    }
    if let Some(verdict) = decision.verdict.as_mut().filter(|_| gave_up) {
        report_dropped_annotations(observed, verdict);
    }
}

fn report_dropped_annotations(observed: &Observation, verdict: &mut Verdict) {
    use keys::shoot::{RUNTIME_GENERATION, RUNTIME_ID, RUNTIME_UID, SPEC_HASH};
    let shoot = observed.latest_shoot().present().and_then(Result::ok);
    let mut missing = vec![RUNTIME_ID, RUNTIME_GENERATION, RUNTIME_UID, SPEC_HASH];
    missing.retain(|key| shoot.is_some_and(|shoot| shoot.annotation(key).is_none()));
    verdict.diagnoses.insert(0, diagnoses::annotations_dropped(&missing));
    if verdict.progress != Progress::Ready {
        verdict.progress = Progress::Stalled;
    }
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

/// The end of the outage, and of its grace period, requeue every Runtime.
fn pause_during_outage(observed: &Observation, decision: &mut Decision) {
    let Some(outage) = observed.outage else { return };
    decision.action.take_if(|action| action.calls_gardener());
    let Some(verdict) = &mut decision.verdict else { return };
    match verdict.progress {
        Progress::Ready | Progress::Stalled if !observed.past_grace() => {}
        Progress::Ready | Progress::Stalled => verdict.diagnoses.push(outage.diagnosis.clone()),
        Progress::Trying | Progress::Working | Progress::Paused => {
            match outage.stalls_from(observed.policy) {
                Some(from) if from <= observed.now() => verdict.progress = Progress::Stalled,
                from => decision.requeue_at = earliest(decision.requeue_at, from),
            }
            verdict.diagnoses.insert(0, outage.diagnosis.clone());
        }
    }
}
