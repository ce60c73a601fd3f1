//! From a Shoot that has succeeded to a cluster that can be used.

use trellis_api::gardener::Shoot;
use trellis_api::{ConditionStatus, ConditionType, Milestone, Retry, StepState};

use super::scope::Scope;
use super::{audit_log, bootstrapper, failure, gardener_cluster};
use crate::model::facts::Kubeconfig;
use crate::model::hashes::{retry_hash, set_up_hash};
use crate::model::{Action, Decision, Observation, Progress, Seen, Stage, Stop, Verdict, features};

pub(super) fn decide<'a>(scope: &Scope<'a>, shoot: &'a Shoot) -> Decision<'a> {
    let mut decision = store_kubeconfig(scope, shoot).unwrap_or_else(|| set_up(scope, shoot));
    let Some(mut verdict) = decision.verdict.take() else { return decision };
    if !scope.settled(shoot) {
        decision.verdict = Some(verdict.because(failure::diagnoses(scope, shoot)));
        return decision;
    }
    // What goes wrong after `Ready` is reported, but leaves the state alone.
    verdict.progress = Progress::Ready;
    verdict.stalls = verdict.diagnoses.first().is_some_and(|it| it.retry == Retry::NeedsAction);
    if verdict.stage == Stage::Kubeconfig && was_set_up(&scope.observed) {
        verdict.stage = Stage::Done;
    }
    let running = failure::follow_running(scope, shoot, verdict).requeue_by(decision.requeue_at);
    Decision { action: decision.action.or(running.action), ..running }
}

/// `None` once a usable kubeconfig is stored.
fn store_kubeconfig<'a>(scope: &Scope<'a>, shoot: &Shoot) -> Option<Decision<'a>> {
    let observed = &scope.observed;
    let waiting = |progress| {
        Verdict::new(
            Stage::Kubeconfig,
            progress,
            Milestone::GardenerClusterCRCreated,
            "Storing the kubeconfig.",
        )
    };
    let cluster = match observed.cluster {
        Seen::Unknown => return Some(waiting(Progress::Trying).rest()),
        Seen::Absent => {
            if let Some(refused) = scope.terminal_error(Stage::Kubeconfig) {
                return Some(refused);
            }
            let cluster = gardener_cluster::new(observed.runtime, &scope.identity, shoot);
            return Some(waiting(Progress::Working).then(Action::CreateCluster(Box::new(cluster))));
        }
        Seen::Present(cluster) => cluster,
    };

    Some(match observed.kubeconfig(shoot) {
        Kubeconfig::Usable => return None,
        Kubeconfig::Failing(fault) if fault.retry == Retry::NeedsAction => {
            Verdict::stalled(Stage::Kubeconfig, vec![*fault]).rest()
        }
        Kubeconfig::Failing(fault) => waiting(Progress::Working).because([*fault]).rest(),
        // After a restart, the cause of an earlier error is known only once it recurs.
        Kubeconfig::Pending if gardener_cluster::has_error(cluster) => {
            waiting(Progress::Trying).rest()
        }
        Kubeconfig::Pending => waiting(Progress::Working).rest(),
    })
}

fn set_up<'a>(scope: &Scope<'a>, shoot: &Shoot) -> Decision<'a> {
    let observed = &scope.observed;
    let tried =
        observed.state.set_up.as_ref().filter(|tried| tried.input_hash == set_up_hash(observed));
    let done = tried.map_or_else(
        || scope.settled(shoot) && was_set_up(observed),
        |tried| tried.stopped.is_none(),
    );
    if done {
        // A rotation that keeps failing is reported before the kubeconfig expires.
        let error = observed.rotation_error().filter(|error| error.retry == Retry::NeedsAction);
        return bootstrapper::refresh(scope, shoot, Verdict::ready().because(error.cloned()));
    }
    if shoot.is_hibernated() {
        return hibernated().rest();
    }

    let setting_up = |stage, progress| {
        Verdict::new(stage, progress, Milestone::SettingUp, "Setting the cluster up.")
    };
    let Some(stopped) = tried.and_then(|tried| tried.stopped.as_ref()) else {
        // After a restart, what status says of a feature stands: its failure counts towards the brake.
        let is_at_features = holds(observed, ConditionType::Configured) && !was_set_up(observed);
        if is_at_features && observed.current_state().is_some() {
            return Decision { action: Some(Action::SetUp), verdict: None, requeue_at: None };
        }
        // After a restart, a set-up that had stalled is only being tried again.
        let step = observed.stored().and_then(|status| status.steps.last());
        let had_stalled = step.is_some_and(|set_up| set_up.state == StepState::Failed);
        let progress = if had_stalled { Progress::Trying } else { Progress::Working };
        return setting_up(Stage::Namespace, progress).then(Action::SetUp);
    };
    let acquire = (stopped.stage == Stage::AuditLog).then(|| audit_log::acquire(scope)).flatten();
    let why = if acquire.is_some() { &features::CLAIMING } else { &stopped.why };
    let progress = if why.needs_action() { Progress::Stalled } else { Progress::Working };
    let verdict = match why {
        Stop::Failed(diagnosis) | Stop::ShootOutdated(diagnosis) => {
            setting_up(stopped.stage, progress).because([diagnosis.clone()])
        }
        Stop::Waiting(milestone, text) => Verdict::new(stopped.stage, progress, *milestone, *text),
    };
    if let Some(action) = acquire {
        verdict.then(action)
    } else if observed.now() < stopped.retry_at && stopped.retry_hash == retry_hash(observed) {
        verdict.until(stopped.retry_at)
    } else {
        verdict.then(Action::SetUp)
    }
}

fn hibernated<'a>() -> Verdict<'a> {
    let message = "The cluster is hibernated, and will be set up when it wakes.";
    Verdict::new(Stage::Namespace, Progress::Ready, Milestone::Hibernated, message)
}

/// For a Runtime that is `Ready` and cannot be observed. An outstanding set-up stays so, and so
/// does `Stalled`.
pub(super) fn still_ready<'a>(observed: &Observation) -> Verdict<'a> {
    let ready = if was_set_up(observed) { Verdict::ready() } else { hibernated() };
    let stalled = observed.stored().filter(|it| it.condition(ConditionType::Stalled).is_some());
    let leading = stalled.and_then(|status| status.diagnoses.first()).cloned();
    Verdict { stalls: leading.is_some(), ..ready }.because(leading)
}

fn was_set_up(observed: &Observation) -> bool {
    // A `Ready` status may have a set-up that waits for the cluster to wake, or a fleet update's.
    let features = features::reported(observed).map(|step| step.condition);
    features.chain([ConditionType::Configured]).all(|type_| holds(observed, type_))
}

fn holds(observed: &Observation, step: ConditionType) -> bool {
    features::stored(observed, step).is_none_or(|step| step.status == ConditionStatus::True)
}
