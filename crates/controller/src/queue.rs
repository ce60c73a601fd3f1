//! The work queues. A key waits in a queue at most once, and is reconciled by one worker at a time.
//!
//! kube's controller has one queue, first in, first out. Here an update must show `Pending` within
//! seconds, even behind a thousand creates.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use futures::StreamExt;
use futures::channel::mpsc;
use kube::runtime::scheduler::{ScheduleRequest, scheduler};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;
use trellis_lifecycle::QueueKind;

use crate::store::Key;

/// Jitter adds up to as much again.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(160))
    .with_max_delay(Duration::from_secs(20))
    .with_jitter()
    .without_max_times();

/// Work is queued by the server that it waits for, so that a slow one delays no other work.
/// The keys are names of Runtimes, but in `kubeconfig`, where they are names of GardenerClusters.
#[derive(Default)]
pub(crate) struct Queues {
    pub(crate) status: Queue,
    pub(crate) shoot: Queue,
    pub(crate) set_up: Queue,
    pub(crate) probe: Queue,
    pub(crate) kubeconfig: Queue,
}

impl Queues {
    pub(crate) fn of(&self, kind: QueueKind) -> &Queue {
        match kind {
            QueueKind::Shoot => &self.shoot,
            QueueKind::SetUp => &self.set_up,
            QueueKind::Probe => &self.probe,
        }
    }
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Priority {
    /// Someone changed a cluster that exists, and reads its state seconds later.
    Update,
    Normal,
    /// A reconcile of the whole fleet, which will mostly find nothing to do.
    Resync,
}

pub(crate) struct Queue {
    state: Mutex<State>,
    added: Notify,
    timers: mpsc::UnboundedSender<ScheduleRequest<Key>>,
    requested_timers: tokio::sync::Mutex<mpsc::UnboundedReceiver<ScheduleRequest<Key>>>,
}

#[derive(Default)]
struct State {
    /// By priority. A key that was moved up leaves a stale place behind, which is skipped.
    order: [VecDeque<Key>; 3],
    waiting: HashMap<Key, Priority>,
    /// With the priority at which the key was added again meanwhile.
    running: HashMap<Key, Option<Priority>>,
    backoffs: HashMap<Key, ExponentialBackoff>,
}

impl Default for Queue {
    fn default() -> Self {
        let (timers, requested) = mpsc::unbounded();
        let requested_timers = requested.into();
        Self { state: Mutex::default(), added: Notify::new(), timers, requested_timers }
    }
}

impl Queue {
    pub(crate) fn add(&self, key: &Key, priority: Priority) {
        let mut state = self.state.lock();
        if let Some(again) = state.running.get_mut(key) {
            *again = Some(again.map_or(priority, |earlier| earlier.min(priority)));
        } else if state.waiting.get(key).is_none_or(|earlier| priority < *earlier) {
            state.waiting.insert(key.clone(), priority);
            state.order[priority as usize].push_back(key.clone());
            self.added.notify_one();
        }
    }

    /// A key has one timer, and the earlier one wins: each reconcile asks anew for what it needs.
    pub(crate) fn add_after(&self, key: &Key, delay: Duration) {
        if let Some(run_at) = Instant::now().checked_add(delay) {
            self.timers.unbounded_send(ScheduleRequest { message: key.clone(), run_at }).ok();
        }
    }

    pub(crate) async fn run_timers(&self) -> Infallible {
        let mut requested = self.requested_timers.lock().await;
        let mut due = std::pin::pin!(scheduler(&mut *requested));
        loop {
            self.add(&due.next().await.expect("the queue holds the sender"), Priority::Normal);
        }
    }

    /// Waits for the next key. It stays taken until [`Self::done`]. For one caller at a time.
    pub(crate) async fn next(&self) -> Key {
        loop {
            if let Some(key) = self.state.lock().take() {
                return key;
            }
            self.added.notified().await;
        }
    }

    /// A key whose reconcile failed is requeued with backoff.
    pub(crate) fn done(&self, key: &Key, succeeded: bool) {
        let mut state = self.state.lock();
        if succeeded {
            state.backoffs.remove(key);
        } else if let Some(delay) =
            state.backoffs.entry(key.clone()).or_insert_with(|| BACKOFF.build()).next()
        {
            self.add_after(key, delay);
        }
        let again = state.running.remove(key).flatten();
        drop(state);
        if let Some(priority) = again {
            self.add(key, priority);
        }
    }

    pub(crate) fn depth(&self) -> usize {
        self.state.lock().waiting.len()
    }
}

impl State {
    fn take(&mut self) -> Option<Key> {
        loop {
            let key = self.order.iter_mut().find_map(VecDeque::pop_front)?;
            if self.waiting.remove(&key).is_some() {
                self.running.insert(key.clone(), None);
                return Some(key);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn drain(queue: &Queue) -> Vec<String> {
        std::iter::from_fn(|| queue.next().now_or_never()).map(|key| key.to_string()).collect()
    }

    #[tokio::test]
    async fn updates_go_first_and_nothing_waits_twice() {
        let queue = Queue::default();
        for (name, priority) in [
            ("resynced", Priority::Resync),
            ("new", Priority::Normal),
            ("changed", Priority::Resync),
            ("new", Priority::Normal),
            ("changed", Priority::Update),
        ] {
            queue.add(&name.into(), priority);
        }
        assert_eq!(drain(&queue), ["changed", "new", "resynced"]);
    }

    #[tokio::test]
    async fn a_name_that_is_being_worked_on_comes_back_only_afterwards() {
        let queue = Queue::default();
        queue.add(&"a".into(), Priority::Normal);
        let key = queue.next().await;
        queue.add(&key, Priority::Update);
        assert!(drain(&queue).is_empty());
        queue.done(&key, true);
        assert_eq!(drain(&queue), ["a"]);
    }

    #[tokio::test(start_paused = true)]
    async fn the_earlier_timer_wins() {
        let (queue, key, start) = (Queue::default(), Key::from("a"), Instant::now());
        for seconds in [9, 3, 6] {
            queue.add_after(&key, Duration::from_secs(seconds));
        }
        tokio::select! {
            _ = queue.next() => {}
            never = queue.run_timers() => match never {},
        }
        assert_eq!(start.elapsed().as_secs(), 3, "on the paused clock");
    }
}
