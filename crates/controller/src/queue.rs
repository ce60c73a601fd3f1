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
use tokio::time::{Instant, timeout_at};
use trellis_lifecycle::QueueKind;

use crate::store::Key;

/// Jitter adds up to as much again.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(160))
    .with_max_delay(Duration::from_secs(20))
    .with_jitter()
    .without_max_times();
/// A busy server answers every request slowly, whatever its place in our queue was. So while there
/// is urgent work, and for this long after it, other keys get only a few workers.
const URGENCY_LASTS: Duration = Duration::from_secs(1);
const WORKERS_BESIDE_URGENT: usize = 4;

/// Work is queued by the server that it waits for, so that a slow one delays no other work.
/// The keys are names of Runtimes, but in `kubeconfig`, where they are names of GardenerClusters.
pub(crate) struct Queues {
    pub(crate) status: Queue,
    pub(crate) shoot: Queue,
    pub(crate) set_up: Queue,
    pub(crate) probe: Queue,
    pub(crate) kubeconfig: Queue,
}

impl Default for Queues {
    fn default() -> Self {
        // A set-up or a probe waits for its own cluster, which no other key slows down.
        let (shared, separate) = (WORKERS_BESIDE_URGENT, usize::MAX);
        Self {
            status: Queue::new(shared),
            shoot: Queue::new(shared),
            set_up: Queue::new(separate),
            probe: Queue::new(separate),
            kubeconfig: Queue::new(shared),
        }
    }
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
    /// Gardener has done its part. Finishing a cluster goes before starting another.
    Finish,
    Normal,
    /// A reconcile of the whole fleet, which will mostly find nothing to do.
    Resync,
}

impl Priority {
    fn is_urgent(self) -> bool {
        self < Self::Normal
    }
}

pub(crate) struct Queue {
    state: Mutex<State>,
    changed: Notify,
    workers_beside_urgent: usize,
    timers: mpsc::UnboundedSender<ScheduleRequest<Key>>,
    requested_timers: tokio::sync::Mutex<mpsc::UnboundedReceiver<ScheduleRequest<Key>>>,
}

#[derive(Default)]
struct State {
    /// By priority. A key that was moved up leaves a stale place behind, which is skipped.
    order: [VecDeque<Key>; 4],
    waiting: HashMap<Key, Priority>,
    running: HashMap<Key, Running>,
    backoffs: HashMap<Key, ExponentialBackoff>,
    urgent_until: Option<Instant>,
}

struct Running {
    priority: Priority,
    /// The priority at which the key was added again meanwhile.
    again: Option<Priority>,
}

impl Queue {
    fn new(workers_beside_urgent: usize) -> Self {
        let (timers, requested) = mpsc::unbounded();
        let (state, changed, requested_timers) =
            (Mutex::default(), Notify::new(), requested.into());
        Self { state, changed, workers_beside_urgent, timers, requested_timers }
    }

    pub(crate) fn add(&self, key: &Key, priority: Priority) {
        let mut state = self.state.lock();
        if let Some(Running { again, .. }) = state.running.get_mut(key) {
            *again = Some(again.map_or(priority, |earlier| earlier.min(priority)));
        } else if state.waiting.get(key).is_none_or(|earlier| priority < *earlier) {
            state.waiting.insert(key.clone(), priority);
            state.order[priority as usize].push_back(key.clone());
            self.changed.notify_one();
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
            let taken = self.state.lock().take(self.workers_beside_urgent);
            match taken {
                Ok(key) => return key,
                Err(Some(held_until)) => _ = timeout_at(held_until, self.changed.notified()).await,
                Err(None) => self.changed.notified().await,
            }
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
        let again = state.running.remove(key).and_then(|running| running.again);
        drop(state);
        self.changed.notify_one();
        if let Some(priority) = again {
            self.add(key, priority);
        }
    }

    pub(crate) fn depth(&self) -> usize {
        self.state.lock().waiting.len()
    }
}

impl State {
    /// The next key, or else until when the keys that are not urgent are held back, if they are.
    fn take(&mut self, workers_beside_urgent: usize) -> Result<Key, Option<Instant>> {
        let (now, others) = (Instant::now(), self.running.values());
        let others = others.filter(|running| !running.priority.is_urgent()).count();
        let held_until =
            self.urgent_until.filter(|until| now < *until && others >= workers_beside_urgent);
        let open = held_until.map_or(self.order.len(), |_| Priority::Normal as usize);
        loop {
            let key = self.order[..open].iter_mut().find_map(VecDeque::pop_front);
            let key = key.ok_or(held_until)?;
            if let Some(priority) = self.waiting.remove(&key) {
                if priority.is_urgent() {
                    self.urgent_until = Some(now + URGENCY_LASTS);
                }
                self.running.insert(key.clone(), Running { priority, again: None });
                return Ok(key);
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
        let queue = Queue::new(usize::MAX);
        for (name, priority) in [
            ("resynced", Priority::Resync),
            ("new", Priority::Normal),
            ("changed", Priority::Resync),
            ("new", Priority::Normal),
            ("built", Priority::Finish),
            ("changed", Priority::Update),
        ] {
            queue.add(&name.into(), priority);
        }
        assert_eq!(drain(&queue), ["changed", "built", "new", "resynced"]);
    }

    #[tokio::test(start_paused = true)]
    async fn urgent_work_leaves_other_keys_few_workers_and_never_none() {
        let (queue, start) = (Queue::new(2), Instant::now());
        for name in ["a", "b", "c", "d", "e"] {
            queue.add(&name.into(), Priority::Normal);
        }
        queue.add(&"built".into(), Priority::Finish);
        assert_eq!(drain(&queue), ["built", "a", "b"]);

        queue.done(&"a".into(), true);
        queue.add(&"changed".into(), Priority::Update);
        assert_eq!(drain(&queue), ["changed", "c"]);

        // Urgent work that hangs holds nothing back for long.
        assert_eq!((&*queue.next().await, start.elapsed()), ("d", URGENCY_LASTS));
        assert_eq!(drain(&queue), ["e"]);
    }

    #[tokio::test]
    async fn a_name_that_is_being_worked_on_comes_back_only_afterwards() {
        let queue = Queue::new(usize::MAX);
        queue.add(&"a".into(), Priority::Normal);
        let key = queue.next().await;
        queue.add(&key, Priority::Update);
        assert!(drain(&queue).is_empty());
        queue.done(&key, true);
        assert_eq!(drain(&queue), ["a"]);
    }

    #[tokio::test(start_paused = true)]
    async fn the_earlier_timer_wins() {
        let (queue, key, start) = (Queue::new(usize::MAX), Key::from("a"), Instant::now());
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
