//! What this process remembers about a Runtime between reconciles.
//!
//! It saves requests and paces retries. Losing it is safe: a new process reads again, and assumes
//! that the previous one may have left a request in flight.

use trellis_api::{Runtime, Timestamp};

use super::action::{Probed, Stop};
use super::backoff::{Backoff, TerminalError};
use super::caches::CacheState;
use super::creates::Creates;
use super::policy::Policy;
use super::verdict::Stage;

#[derive(Clone, Debug)]
pub struct ReconcileState {
    pub(crate) first_seen: Timestamp,
    pub(crate) first_generation: i64,
    pub(crate) creates: Creates,
    pub(crate) update: Update,
    pub(crate) last_write: Option<Box<LastWrite>>,
    pub(crate) deletion_slot: DeletionSlot,
    pub(crate) terminal_error: Option<Box<TerminalError>>,
    pub(crate) backoff: Option<Box<Backoff>>,
    pub(crate) set_up: Option<SetUp>,
    pub(crate) probe: Option<LastProbe>,
    pub(crate) caches: Option<Box<CacheState>>,
    /// The Runtime that the Shoot names was read live, so it is among the rivals if it exists.
    pub(crate) owner_looked_up: Option<u64>,
    /// A hash of the UID of the Shoot that the latest live read found.
    pub(crate) shoot_looked_up: Option<u64>,
    pub(crate) status_written_at: Option<Timestamp>,
}

/// The latest write of the Shoot, and what has been found out for the next one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Update {
    /// The Runtime generation last written, and the Shoot generation that came back.
    pub(crate) written: Option<(i64, i64)>,
    /// The force annotation has been acted on, and only has to be removed.
    pub(crate) force_handled: bool,
    /// It was written because a step of the set-up needed that.
    pub(crate) was_for_set_up: bool,
    /// The Runtime generation that was found to differ from a Shoot annotated as having it.
    pub(crate) drifted: Option<i64>,
    /// The Runtime generation that replaces nodes, and when it may start.
    pub(super) rollout_slot: Option<(i64, Timestamp)>,
    /// The revision of the configuration that was last written.
    pub(crate) context_written: Option<u64>,
    /// When it is this Runtime's turn in an update of the whole fleet.
    pub(crate) fleet_turn: Option<Timestamp>,
    /// When the RuntimeRollout whose change is due was last read.
    pub(crate) rollout_read_at: Option<Timestamp>,
}

impl Update {
    /// A later generation may replace no node, so it does not inherit the wait.
    pub(crate) fn rollout_slot(&self, generation: i64) -> Option<Timestamp> {
        self.rollout_slot.filter(|(booked_for, _)| *booked_for == generation).map(|(_, slot)| slot)
    }
}

/// The annotations that the latest accepted write should have left on the Shoot.
#[derive(Clone, Debug)]
pub(crate) struct LastWrite {
    pub(crate) at: Timestamp,
    pub(crate) annotations_hash: u64,
    pub(crate) request_hash: u64,
    /// How many writes in a row before it did not leave theirs.
    pub(crate) repeats: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum DeletionSlot {
    NotAsked,
    RetryAt(Timestamp),
    Granted,
}

/// The latest attempt to set the cluster up.
#[derive(Clone, Debug)]
pub(crate) struct SetUp {
    pub(crate) input_hash: u64,
    /// Of the runtime bootstrapper's sources.
    pub(crate) sources_hash: u64,
    pub(crate) stopped: Option<Box<Stopped>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Stopped {
    pub(crate) stage: Stage,
    pub(crate) why: Stop,
    pub(crate) retry_at: Timestamp,
    pub(crate) retry_hash: u64,
    pub(super) attempts: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct LastProbe {
    pub(crate) at: Timestamp,
    pub(crate) symptoms_hash: u64,
    /// How many earlier probes in a row had these symptoms and this result.
    pub(crate) repeats: u32,
    pub(crate) result: Probed,
}

impl ReconcileState {
    pub fn new(runtime: &Runtime, now: Timestamp, policy: &Policy) -> Self {
        Self {
            first_seen: now,
            first_generation: runtime.metadata.generation.unwrap_or_default(),
            creates: Creates::after_start(runtime, now, policy),
            update: Update::default(),
            last_write: None,
            deletion_slot: DeletionSlot::NotAsked,
            terminal_error: None,
            backoff: None,
            set_up: None,
            probe: None,
            caches: None,
            owner_looked_up: None,
            shoot_looked_up: None,
            status_written_at: None,
        }
    }

    /// Call when there is nothing left to try, so that the next error starts a new backoff.
    pub fn reset_backoff(&mut self, now: Timestamp) {
        self.backoff.take_if(|backoff| backoff.until <= now);
    }

    /// Whether it has a place in an update of the whole fleet.
    pub fn awaits_fleet_update(&self) -> bool {
        self.update.fleet_turn.is_some()
    }

    /// Call when the cluster reports that its registry caches have changed.
    pub fn notice_cache_change(&mut self, now: Timestamp) {
        self.caches.get_or_insert_default().noticed_at = Some(now);
    }

    pub fn status_written(&mut self, now: Timestamp) {
        self.status_written_at = Some(now);
    }
}
