//! Decides on a Runtime, hands any action to its lane, and writes the status if its meaning changed.

use kube::ResourceExt;
use serde_json::json;
use trellis_api::{Cause, ConditionType, RuntimeStatus, State, StepState, Timestamp};
use trellis_lifecycle::{LiveReads, QueueKind, decide, status_events, status_update};

use crate::cache::Key;
use crate::operator::{Operator, until};
use crate::queue::Priority;
use crate::servers::Failure;
use crate::snapshot::Snapshot;

pub(super) async fn pass(operator: &Operator, key: &Key) -> Result<(), Failure> {
    let Some(snapshot) = Snapshot::take(operator, key) else { return Ok(()) };
    let (lane, status, wakes) = snapshot.observe(&LiveReads::default(), |observed| {
        let decision = decide(observed);
        let report = decision.verdict.map(|verdict| status_update(observed, &verdict));
        let (status, wake) =
            report.map(|report| (report.status, report.requeue_at)).unwrap_or_default();
        (decision.action.map(|action| action.queue()), status, [decision.requeue_at, wake])
    });
    for wake in wakes.into_iter().flatten() {
        operator.queues.report.push_in(key, until(wake));
    }
    match lane {
        Some(lane) => hand_over(&snapshot, lane),
        None => snapshot.remember(|memory| memory.reset_backoff(Timestamp::now())),
    }
    match status {
        Some(status) => write(&snapshot, &status).await,
        None => Ok(()),
    }
}

fn hand_over(snapshot: &Snapshot, lane: QueueKind) {
    let queues = &snapshot.operator.queues;
    let queue = match lane {
        QueueKind::Shoot => &queues.shoot,
        QueueKind::SetUp => &queues.set_up,
        QueueKind::Probe => &queues.probe,
    };
    let status = snapshot.runtime.status.as_ref();
    let priority =
        match status.filter(|status| status.provisioning_completed).map(|status| status.state) {
            Some(State::Ready) => Priority::Sweep,
            Some(_) => Priority::Update,
            None => Priority::Normal,
        };
    queue.push(&snapshot.key, priority);
}

async fn write(snapshot: &Snapshot<'_>, status: &RuntimeStatus) -> Result<(), Failure> {
    let Snapshot { operator, runtime, key, .. } = snapshot;
    // The resource version ties the verdict to the very object that was judged.
    let body = json!({
        "apiVersion": "infrastructuremanager.kyma-project.io/v1",
        "kind": "Runtime",
        "metadata": {"name": key, "resourceVersion": runtime.resource_version()},
        "status": status,
    });
    let Some(written) =
        operator.plane.find(operator.plane.runtimes.replace_status(key, &body)).await?
    else {
        return Ok(());
    };
    operator.caches.runtimes.offer(&written);
    snapshot.remember(|memory| memory.status_written(Timestamp::now()));
    measure(snapshot, status);
    for notice in status_events(runtime, status) {
        operator.plane.announce(snapshot.reference(), &notice).await;
    }
    Ok(())
}

fn measure(snapshot: &Snapshot, after: &RuntimeStatus) {
    let Some(before) = &snapshot.runtime.status else { return };
    let metrics = &snapshot.operator.metrics;
    let elapsed =
        |since: Timestamp| Timestamp::now().duration_since(since).try_into().unwrap_or_default();
    let became = |state| after.state == state && before.state != state;

    if let Some(unready) = before.condition(ConditionType::Ready).filter(|_| became(State::Ready)) {
        let first = !before.provisioning_completed;
        metrics.time_to_ready(
            snapshot.runtime.provider(),
            first,
            elapsed(unready.last_transition_time.0),
        );
    }
    if became(State::Failed) {
        metrics.unexpected_stop();
    }
    let unclassified = |status: &RuntimeStatus| {
        status.diagnoses.first().is_some_and(|leading| leading.cause == Cause::Unclassified)
    };
    if unclassified(after) && !unclassified(before) {
        metrics.unclassified();
    }
    for (was, is) in before.steps.iter().zip(&after.steps) {
        if let (StepState::Running, StepState::Done, Some(since)) =
            (was.state, is.state, &was.since)
        {
            metrics.step_finished(is.name, elapsed(since.0));
        }
    }
}
