//! Parsers for the values of flags that several verbs have.

use std::time::Duration;

use k8s_openapi::jiff::{Span, SpanRelativeTo};
use trellis_api::{Cause, SignedDuration, Timestamp};

/// Parses a flag such as `90s`, `1h30m` or `7d`.
pub(crate) fn period(text: &str) -> Result<SignedDuration, &'static str> {
    let span = if text == "0" { Ok(Span::new()) } else { text.parse() };
    let period = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let period = period.ok().filter(|period| !period.is_negative());
    period.ok_or("expected a time with its unit, such as 90s, 1h30m or 7d")
}

/// As [`period`], for a timer.
pub(crate) fn duration(text: &str) -> Result<Duration, &'static str> {
    period(text).map(SignedDuration::unsigned_abs)
}

/// When the `period` began that ends at `end`.
pub(crate) fn start_of(period: SignedDuration, end: Timestamp) -> Timestamp {
    end.checked_sub(period).unwrap_or(Timestamp::MIN).max(Timestamp::UNIX_EPOCH)
}

pub(crate) fn cause(text: &str) -> Result<Cause, &'static str> {
    let known = Cause::all().find(|cause| cause.as_str().eq_ignore_ascii_case(text));
    known.ok_or("not a cause; `kubectl trellis fleet` shows those that the fleet has")
}
