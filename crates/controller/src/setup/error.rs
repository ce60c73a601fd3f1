//! Why a step of the set-up did not finish.

use trellis_api::{Cause, Diagnosis, Owner};
use trellis_diagnose::Catalogue;
use trellis_lifecycle::Stop;

use crate::request::Failure;

pub(crate) enum Error {
    /// Of a request to the cluster.
    Request(Failure),
    Stop(Box<Stop>),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Request(failure)
    }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        Self::Stop(Box::new(stop))
    }
}

impl From<Diagnosis> for Error {
    fn from(diagnosis: Diagnosis) -> Self {
        Stop::Failed(diagnosis).into()
    }
}

impl Error {
    pub(crate) fn name_taken(object: &str) -> Self {
        let summary = format!("The {object} exists in the cluster, and was not made by Trellis.");
        Diagnosis::new(Cause::NameConflict, "set-up-name-taken", summary)
            .needs_action_by(Owner::User)
            .with_remedy(
                "Delete it, or give it another name. The retry annotation then saves the wait.",
            )
            .into()
    }

    pub(crate) fn into_stop(self, catalogue: &Catalogue) -> Stop {
        match self {
            Self::Stop(stop) => *stop,
            Self::Request(failure) => Stop::Failed(Self::diagnose(&failure, catalogue)),
        }
    }

    /// For a request to the cluster.
    pub(super) fn diagnose(failure: &Failure, catalogue: &Catalogue) -> Diagnosis {
        let summary = "The cluster refused its set-up.";
        let unknown = || Diagnosis::new(Cause::Unclassified, "set-up-failed", summary);
        let found = catalogue.diagnose_error(&failure.to_string());
        retried(found.into_iter().next().unwrap_or_else(unknown))
    }
}

/// Whatever the rule says, work that fails in the cluster is tried again.
pub(crate) fn retried(diagnosis: Diagnosis) -> Diagnosis {
    let owner = diagnosis.owner;
    diagnosis.retried_for(owner)
}
