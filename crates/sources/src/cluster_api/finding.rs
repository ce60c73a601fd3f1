//! What one object says is wrong, and from when it counts.

use trellis_api::{Cause, Diagnosis, SignedDuration, Timestamp};
use trellis_diagnose::sanitize;

use crate::status::TEXT_BYTES;

/// How long an error may last that a normal create, rollout or deletion shows too.
pub(super) const GRACE: SignedDuration = SignedDuration::from_mins(5);
/// The same for a node and its pods, which start one after the other.
pub(super) const NODE_GRACE: SignedDuration = SignedDuration::from_mins(10);
/// Cluster API itself calls a Machine's deletion stale after this long.
pub(super) const DRAIN_BUDGET: SignedDuration = SignedDuration::from_mins(15);
/// From an instance to its node.
pub(super) const JOIN_BUDGET: SignedDuration = SignedDuration::from_mins(20);
/// For any object to change. A managed control plane takes up to 20 minutes without a word.
pub(super) const BUDGET: SignedDuration = SignedDuration::from_mins(30);

#[derive(Clone, Debug)]
pub(super) struct Finding {
    pub(super) diagnosis: Diagnosis,
    pub(super) basis: Basis,
    pub(super) since: Option<Timestamp>,
    /// Until then it is what a healthy cluster shows in passing.
    pub(super) due: Timestamp,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Basis {
    /// A controller reports an error, and goes on trying.
    Reported,
    /// A controller has given up on the object.
    Terminal,
    /// A known stage takes too long, such as a drain.
    Stage,
    /// Nothing moves, and nothing says why. Any other finding explains it.
    Silence,
}

/// Whether a cause says no more than that something is wrong.
pub(super) fn is_vague(cause: Cause) -> bool {
    matches!(cause, Cause::ComponentUnhealthy | Cause::NoProgress | Cause::Unclassified)
}

/// A diagnosis that follows from an object's structure, and from no rule of the catalogue.
pub(super) fn diagnosis(cause: Cause, rule: &str, summary: &str, evidence: &str) -> Diagnosis {
    Diagnosis::new(cause, format!("capi-{rule}"), summary)
        .with_evidence(sanitize(evidence, TEXT_BYTES))
}
