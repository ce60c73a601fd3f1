//! Why a look at the registry caches ended early.

use trellis_api::Diagnosis;

use crate::request::Failure;

pub(super) enum Error {
    /// Of a request to Gardener. It may pass, and holds an update back as any such failure does.
    Gardener(Failure),
    /// The Runtime or its Shoot is no longer what the look was decided on.
    Stale,
    /// It is reported, and leaves the caches as they are.
    Fault(Box<Diagnosis>),
}

impl From<Diagnosis> for Error {
    fn from(fault: Diagnosis) -> Self {
        Self::Fault(Box::new(fault))
    }
}

/// Keeps a fault as a value, for a step whose failure holds up no other.
pub(super) fn tolerate<T>(result: Result<T, Error>) -> Result<Result<T, Box<Diagnosis>>, Error> {
    match result {
        Err(Error::Fault(fault)) => Ok(Err(fault)),
        result => result.map(Ok),
    }
}
