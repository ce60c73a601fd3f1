//! The series of the RuntimeRollouts.

use std::sync::Arc;

use kube::ResourceExt;
use trellis_api::ConditionType;
use trellis_api::rollout::{Counts, RuntimeRollout};
use trellis_controller::label::name_or_invalid;

use super::families::{ROLLOUT_PHASE, ROLLOUT_RUNTIMES};
use super::text::{Part, Series};

pub(super) fn series(rollouts: &[Arc<RuntimeRollout>]) -> [Vec<Part>; 2] {
    let (mut phases, mut runtimes) = (Series::of(ROLLOUT_PHASE), Series::of(ROLLOUT_RUNTIMES));
    for rollout in rollouts {
        let Some(status) = &rollout.status else { continue };
        let (namespace, name) = (&rollout.namespace().unwrap_or_default(), &rollout.name_any());
        if let Some((phase, ready)) = status.phase.zip(status.condition(ConditionType::Ready)) {
            phases.push([namespace, name, phase.into(), name_or_invalid(&ready.reason)], 1);
        }
        for (state, count) in status.runtimes.iter().flat_map(Counts::by_state) {
            runtimes.push([namespace, name, state], count);
        }
    }
    [phases.finish(), runtimes.finish()]
}
