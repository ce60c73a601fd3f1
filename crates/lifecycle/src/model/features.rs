//! The set-up steps of optional features, each with its condition.

use trellis_api::{ConditionType, Milestone, State};

use super::observation::Observation;
use super::verdict::Stage;

pub(crate) struct FeatureStep {
    pub(crate) stage: Stage,
    pub(crate) condition: ConditionType,
    /// The reason and the message once it is done.
    pub(crate) done: (Milestone, &'static str),
    /// Whether the set-up of this Runtime's cluster has the step.
    is_wanted: fn(&Observation) -> bool,
}

const STEPS: &[FeatureStep] = &[];

/// The steps that status reports. A cluster that was ready before a feature was switched on has no
/// condition for it until its next set-up.
pub(crate) fn reported(observed: &Observation) -> impl Iterator<Item = &'static FeatureStep> {
    STEPS.iter().filter(|step| {
        (step.is_wanted)(observed)
            && (observed.state.set_up.is_some() || is_open_or_stored(observed, step.condition))
    })
}

fn is_open_or_stored(observed: &Observation, condition: ConditionType) -> bool {
    observed.current_state() != Some(State::Ready)
        || observed.stored().is_some_and(|status| status.condition(condition).is_some())
}
