//! The moment at which objects were read.

use trellis_api::{SignedDuration, Timestamp};

/// When the objects were read, as far as that is known.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    now: Timestamp,
    is_exact: bool,
}

impl Clock {
    pub fn at(now: Timestamp) -> Self {
        Self { now, is_exact: true }
    }

    /// For objects that were read at some time after `latest`, the last time that they hold.
    /// Nobody can wait and see whether an error passes, so it counts at once.
    pub fn some_time_after(latest: Timestamp) -> Self {
        Self { now: latest, is_exact: false }
    }

    pub fn now(self) -> Timestamp {
        self.now
    }

    /// When an error that began at `since` has lasted long enough to count.
    pub(crate) fn end_of_grace(self, since: Option<Timestamp>, grace: SignedDuration) -> Timestamp {
        if self.is_exact && !grace.is_zero() { self.deadline(since, grace) } else { self.now }
    }

    /// When work that began at `since` is overdue.
    pub(crate) fn deadline(self, since: Option<Timestamp>, budget: SignedDuration) -> Timestamp {
        since.unwrap_or(self.now).checked_add(budget).unwrap_or(Timestamp::MAX)
    }
}
