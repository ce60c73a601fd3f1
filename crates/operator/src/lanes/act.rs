//! Decides and acts, for as long as the next action belongs to one lane.

use trellis_api::Timestamp;
use trellis_lifecycle::{Action, EventRecord, LiveReads, Outcome, QueueKind, decide};

use super::perform::perform;
use crate::cache::Key;
use crate::operator::Operator;
use crate::queue::Priority;
use crate::snapshot::Snapshot;

/// More than any way to a write takes. What is left then goes to the back of the queue.
const MOST_ACTIONS: usize = 12;

pub(super) async fn pass(operator: &Operator, key: &Key, lane: QueueKind) {
    let mut look = LiveReads::default();
    let (mut meant, mut has_only_read) = (None, false);
    for _ in 0..MOST_ACTIONS {
        let Some(snapshot) = Snapshot::take(operator, key) else { return };
        // What was read about one Shoot says nothing about another.
        let claim = &snapshot.entry.claim;
        let means =
            (snapshot.runtime.metadata.uid.clone(), claim.shoot.clone(), claim.runtime_id.clone());
        if *meant.get_or_insert_with(|| means.clone()) != means {
            break;
        }

        let action = snapshot.observe(&look, |observed| decide(observed).action);
        let Some(action) = action.filter(|action| action.queue() == lane) else {
            if has_only_read {
                snapshot.observe(&look, |observed| {
                    snapshot.remember(|memory| {
                        memory.backoff_after_noop_read(observed, Timestamp::now())
                    })
                });
            }
            break;
        };
        let answer = perform(&snapshot, &action, &mut look).await;
        let succeeded =
            matches!(answer, Outcome::Done | Outcome::Written { .. } | Outcome::Booked(_));
        snapshot.observe(&look, |observed| {
            snapshot.remember(|memory| memory.record(observed, &action, answer, Timestamp::now()));
        });
        if succeeded {
            announce(&snapshot, &action).await;
        }
        if !succeeded || action.writes_shoot() {
            break;
        }
        has_only_read = action.only_reads();
    }
    operator.queues.report.push(key, Priority::Normal);
}

async fn announce(snapshot: &Snapshot<'_>, action: &Action) {
    if matches!(action, Action::UpdateShoot { adopts: true, .. }) {
        snapshot.operator.metrics.adoption();
    }
    if let Some(notice) = EventRecord::of(action) {
        snapshot.operator.plane.announce(snapshot.reference(), &notice).await;
    }
}
