//! The content of one condition, and the bounds on text in status.

use trellis_api::{ConditionStatus, ConditionType, Diagnosis, Milestone};

use crate::model::Observation;

/// Far below the API's limits: one value that is too long would fail the whole write.
pub(super) const TEXT_BYTES: usize = 1024;
pub(super) const NAME_BYTES: usize = 256;

/// A condition without its type, generation and time.
#[derive(Clone, Debug)]
pub(super) struct Fact {
    pub(super) status: ConditionStatus,
    pub(super) reason: String,
    pub(super) message: String,
}

impl Fact {
    pub(super) fn new(
        status: ConditionStatus,
        reason: impl ToString,
        message: impl Into<String>,
    ) -> Self {
        Self { status, reason: reason.to_string(), message: message.into() }
    }

    pub(super) fn holds(milestone: Milestone, message: impl Into<String>) -> Self {
        Self::new(ConditionStatus::True, milestone, message)
    }

    pub(super) fn open(milestone: Milestone, message: impl Into<String>) -> Self {
        Self::new(ConditionStatus::Unknown, milestone, message)
    }

    pub(super) fn fails(diagnosis: &Diagnosis) -> Self {
        Self::new(ConditionStatus::False, diagnosis.cause, diagnosis.message())
    }

    pub(super) fn stored(observed: &Observation, type_: ConditionType) -> Option<Self> {
        let found = observed.stored()?.condition(type_)?;
        Some(Self::new(found.status, &found.reason, &found.message))
    }

    pub(super) fn with(&self, status: ConditionStatus) -> Self {
        Self { status, ..self.clone() }
    }
}
