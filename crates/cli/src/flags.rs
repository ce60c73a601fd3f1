//! Parsers for the values of flags that several verbs have.

use std::time::Duration;

use trellis_api::SignedDuration;

/// Parses a flag such as `90s` or `1h30m`.
pub(crate) fn duration(text: &str) -> Result<Duration, &'static str> {
    let parsed = if text == "0" { Ok(SignedDuration::ZERO) } else { text.parse() };
    let duration = parsed.ok().and_then(|signed| Duration::try_from(signed).ok());
    duration.ok_or("expected a time with its unit, such as 90s, 10m or 1h30m")
}
