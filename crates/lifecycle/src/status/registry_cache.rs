//! The condition `RegistryCacheConfigured`.

use trellis_api::{ConditionType, Diagnosis, Milestone};

use super::fact::Fact;
use crate::model::{Observation, Progress, Stage, Verdict};

const TYPE: ConditionType = ConditionType::RegistryCacheConfigured;

/// `None` for a Runtime without caches. It outlasts the last cache until the copies of credentials
/// are deleted, which tells a restarted operator to look for them.
pub(super) fn condition(
    observed: &Observation,
    verdict: &Verdict,
) -> Option<(ConditionType, Fact)> {
    observed.policy.registry_cache_period?;
    let stored = || Fact::stored(observed, TYPE);
    let is_ready = verdict.progress == Progress::Ready;
    let fact = match (observed.last_cache_sync(), fault(observed)) {
        _ if verdict.stage == Stage::Deletion => stored()?,
        (_, Some(fault)) => Fact::fails(fault),
        _ if !observed.uses_caches() => return None,
        (None, _) if is_ready => stored().unwrap_or_else(|| Fact::open(Milestone::NotChecked, "")),
        _ if verdict.stage > Stage::Rollout && is_configured(observed) => {
            Fact::holds(Milestone::RegistryCacheConfigured, "The Shoot has the registry caches.")
        }
        _ => Fact::open(Milestone::Waiting, ""),
    };
    Some((TYPE, fact))
}

fn is_configured(observed: &Observation) -> bool {
    observed.current_cache_sync().is_some_and(|last| last.rolled_out && !last.result.shoot_differs)
}

pub(super) fn fault<'a>(observed: &Observation<'a>) -> Option<&'a Diagnosis> {
    observed.last_cache_sync()?.result.fault.as_deref()
}
