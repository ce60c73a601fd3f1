//! Turns evidence of a failure into ranked diagnoses.
//!
//! ```text
//! streams ── incident ──┬─ objects ── shoot, refusal ──────────┐
//!                       └─ lines ── record ── scan (rule) ─────┴─ verdict ── report
//! ```
//!
//! `record` divides text into log entries, rows and conditions, each with its level. `scan` runs the
//! rules over one record at a time. `verdict` weighs the records against each other.
//!
//! What is known about failures is data: the files in `rules/`, whose format `docs/rules.md` gives.

mod catalogue;
mod causes;
mod incident;
mod rank;
mod record;
mod refusal;
mod report;
mod rule;
#[cfg(test)]
mod runbook;
mod scan;
mod scope;
mod shoot;
mod sighting;
mod text;
mod verdict;
mod work;

pub use catalogue::Catalogue;
pub use causes::unclassified;
pub use incident::{Incident, Place, ReadError};
pub use rank::{is_advice, rank};
pub use refusal::Refusal;
pub use report::{Finding, Input, Report};
pub use rule::RuleError;
pub use text::{error_fingerprint, sanitize};

/// The earlier name of [`error_fingerprint`].
#[deprecated(note = "renamed to `error_fingerprint`")]
pub fn gist(text: &str) -> String {
    error_fingerprint(text)
}
