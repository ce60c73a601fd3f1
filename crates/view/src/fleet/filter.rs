//! Which Runtimes a summary is about.

use trellis_api::{Cause, SignedDuration, Timestamp};

use super::entry::Entry;
use crate::expiry::expiry;

/// How far a summary looks ahead for expiring versions, unless it is told.
const USUAL_NOTICE: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Clone, Copy, Default)]
pub struct Filter {
    pub now: Timestamp,
    /// Their leading cause, or upkeep that is due.
    pub cause: Option<Cause>,
    /// One of their versions expires within this time, or has expired.
    pub expiring: Option<SignedDuration>,
}

impl Filter {
    pub fn narrows(&self) -> bool {
        self.cause.is_some() || self.expiring.is_some()
    }

    pub(super) fn horizon(&self) -> Timestamp {
        self.now.checked_add(self.expiring.unwrap_or(USUAL_NOTICE)).unwrap_or(Timestamp::MAX)
    }

    pub(super) fn admits(&self, entry: &Entry) -> bool {
        let mut causes = entry.cause().into_iter().chain(entry.upkeep());
        let mut expiries = entry.versions().iter().filter_map(expiry);
        self.cause.is_none_or(|wanted| causes.any(|cause| cause == wanted))
            && (self.expiring.is_none() || expiries.any(|time| time <= self.horizon()))
    }
}
