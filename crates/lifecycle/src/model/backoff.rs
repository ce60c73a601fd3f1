//! Errors of the operator's own requests, and when to try again.

use trellis_api::{Cause, Diagnosis, Retry, Timestamp};

/// An error that is not retried until an input changes, or its recheck is due.
#[derive(Clone, Debug)]
pub(crate) struct TerminalError {
    pub(crate) input_hash: u64,
    pub(crate) diagnoses: Vec<Diagnosis>,
    pub(crate) recheck_at: Option<Timestamp>,
}

/// A transient error. A conflict has no diagnosis.
#[derive(Clone, Debug)]
pub(crate) struct Backoff {
    pub(crate) generation: i64,
    pub(crate) diagnosis: Option<Diagnosis>,
    pub(crate) until: Timestamp,
    pub(super) attempts: u32,
    pub(super) denials: Denials,
}

/// How often Gardener has denied access since a request last succeeded. An API server that has
/// just started denies everyone until it has read its roles.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Denials(u8);

impl Denials {
    /// With the backoff between them, these span over ten seconds.
    const TRANSIENT: u8 = 5;

    /// Counts `error` if it is a denial, and returns the first few as transient errors.
    pub(crate) fn soften(&mut self, error: &Diagnosis) -> Option<Diagnosis> {
        if !is_denial(error) || self.0 == Self::TRANSIENT {
            return None;
        }
        self.0 += 1;
        Some(error.clone().retried_for(error.owner))
    }
}

pub(super) fn is_denial(error: &Diagnosis) -> bool {
    error.cause == Cause::GardenerAccessDenied && error.retry == Retry::NeedsAction
}
