//! Delays and deadlines. Jitter comes from hashes, so that decisions stay repeatable.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use backon::{BackoffBuilder, ExponentialBuilder};
use trellis_api::{SignedDuration, Timestamp};

pub(crate) fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// `start + span`, without a panic on timestamps that came from outside.
pub(crate) fn after(start: Timestamp, span: SignedDuration) -> Timestamp {
    start.checked_add(span).unwrap_or(Timestamp::MAX)
}

/// `span` times a factor from `range` that is always the same for one `seed`.
pub(crate) fn jittered(span: SignedDuration, range: Range<f64>, seed: impl Hash) -> SignedDuration {
    let share = (fingerprint(seed) % 10_000) as f64 / 10_000.0;
    let factor = range.start + share * (range.end - range.start);
    SignedDuration::try_from_secs_f64(span.as_secs_f64() * factor).unwrap_or(span)
}

/// `first`, doubled once for each earlier attempt.
pub(crate) fn exponential(first: SignedDuration, earlier_attempts: u32) -> SignedDuration {
    let delays = ExponentialBuilder::new().with_min_delay(first.unsigned_abs());
    let mut delays = delays.without_max_delay().without_max_times().build();
    let delay = delays.nth(earlier_attempts.min(20) as usize);
    delay.and_then(|delay| delay.try_into().ok()).unwrap_or(SignedDuration::MAX)
}

/// When to try again after a transient error: from half a second up to half a minute.
pub(crate) fn retry_at(now: Timestamp, earlier_attempts: u32, seed: impl Hash) -> Timestamp {
    let pause = exponential(SignedDuration::from_millis(500), earlier_attempts);
    after(now, jittered(pause.min(SignedDuration::from_secs(30)), 0.7..1.0, seed))
}

pub(crate) fn earliest(a: Option<Timestamp>, b: Option<Timestamp>) -> Option<Timestamp> {
    a.into_iter().chain(b).min()
}

/// Timestamps are stored in whole seconds, and a computed status must equal the stored one.
pub(crate) fn whole_seconds(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}
