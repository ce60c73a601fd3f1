//! When to look at a cluster's registry caches, and what has to wait for that.
//!
//! A look precedes each update, to copy the credentials that the Shoot will refer to, and follows
//! it, to delete those that it no longer does. Otherwise it is due each period, and on a notice.

use std::mem::discriminant;

use trellis_api::gardener::Shoot;
use trellis_api::{
    ConditionStatus, ConditionType, Milestone, SignedDuration, State, Timestamp, keys,
};

use super::scope::Scope;
use crate::model::caches::{CacheSync, UpdatePhase, caches};
use crate::model::facts::Kubeconfig;
use crate::model::hashes::access_hash;
use crate::model::timing::{after, exponential, fingerprint, jittered};
use crate::model::{Action, Decision, Observation, Progress, Stage, Verdict};

/// However many notices arrive, they cause no more than one look in this time.
const NOTICE_SPACING: SignedDuration = SignedDuration::from_secs(5);
const FIRST_RETRY: SignedDuration = SignedDuration::from_secs(1);
/// After a restart, the fleet's first looks are this far apart on average.
const STARTUP_SPACING: SignedDuration = SignedDuration::from_millis(100);

/// Whether the Shoot needs an update although its generation is current, as for a new password.
pub(super) fn is_outdated(observed: &Observation) -> bool {
    let written = observed.state.caches.as_ref().and_then(|state| state.written);
    let last = observed.current_cache_sync().filter(|_| !observed.is_set(keys::runtime::SUSPEND));
    last.is_some_and(|last| last.result.shoot_differs && written != Some(last.result_hash()))
}

/// Adds a look to a decision about a Shoot that is ours.
pub(super) fn when_due<'a>(
    scope: &Scope<'a>,
    shoot: &Shoot,
    mut decision: Decision<'a>,
) -> Decision<'a> {
    let observed = &scope.observed;
    let period = observed.policy.registry_cache_period.filter(|_| may_look(scope, shoot));
    let (Some(period), Some(verdict)) = (period, &mut decision.verdict) else { return decision };

    let sync = sync(observed, verdict);
    let last = observed.last_cache_sync();
    let is_stale = last.is_none_or(|last| last.input_hash != sync.input_hash);
    let is_at_rest = last.is_none() && verdict.progress == Progress::Ready && scope.settled(shoot);
    // One attempt is waited for, and no more: the update may be what cures the cluster.
    let is_awaited = sync.in_use && is_stale && !is_at_rest;

    let lacking = last.map(|last| &last.result).filter(|it| it.lacks_credentials && !is_stale);
    if verdict.stage == Stage::Done && !scope.settled(shoot) && (is_awaited || lacking.is_some()) {
        let message = "Setting the registry caches up.";
        *verdict =
            Verdict::new(Stage::RegistryCache, Progress::Working, Milestone::SettingUp, message)
                .because(lacking.and_then(|result| result.fault.as_deref().cloned()));
    }
    if is_awaited {
        // After a restart, only the look can tell whether a new password is still outstanding.
        let is_resuming = last.is_none()
            && observed.current_state() == Some(State::Pending)
            && observed.outage.is_none()
            && observed.state.backoff.is_none();
        decision.verdict.take_if(|_| is_resuming);
        return Decision { action: Some(Action::SyncCaches(sync)), ..decision };
    }
    match due(observed, period, is_stale) {
        due if observed.now() < due => decision.requeue_by(Some(due)),
        _ => Decision { action: decision.action.or(Some(Action::SyncCaches(sync))), ..decision },
    }
}

/// The spec of a restored Runtime stays as it is until its Shoot has been taken over.
fn may_look(scope: &Scope, shoot: &Shoot) -> bool {
    let observed = &scope.observed;
    matches!(observed.kubeconfig(shoot), Kubeconfig::Usable)
        && !shoot.is_hibernated()
        && !observed.is_set(keys::runtime::SUSPEND)
        && scope.spec_fault().is_none()
        && !scope.is_restored(shoot)
}

fn sync(observed: &Observation, verdict: &Verdict) -> CacheSync {
    let update = match (verdict.stage, verdict.diagnoses.first()) {
        (Stage::Submission, Some(refusal)) if verdict.progress == Progress::Stalled => {
            UpdatePhase::Refused(Box::new(refusal.clone()))
        }
        (Stage::Submission | Stage::Rollout, _) => UpdatePhase::UnderWay,
        _ => UpdatePhase::RolledOut,
    };
    let in_use = observed.uses_caches();
    // The updates of a cluster without caches call for no look.
    let progress = in_use.then(|| (observed.generation(), discriminant(&update)));
    CacheSync { input_hash: fingerprint((progress, access_hash(observed))), update, in_use }
}

fn due(observed: &Observation, period: SignedDuration, is_stale: bool) -> Timestamp {
    let noticed_at = observed.state.caches.as_ref().and_then(|state| state.noticed_at);
    let Some(last) = observed.last_cache_sync() else {
        let stored =
            observed.stored().and_then(|it| it.condition(ConditionType::RegistryCacheConfigured));
        if noticed_at.is_some() || stored.is_some_and(|it| it.status == ConditionStatus::False) {
            return observed.now();
        }
        let round =
            STARTUP_SPACING.saturating_mul(observed.fleet_size.try_into().unwrap_or(i32::MAX));
        let turn = jittered(round.min(period), 0.0..1.0, observed.uid());
        return after(observed.state.first_seen, turn);
    };
    if is_stale {
        return observed.now();
    }
    let mut pause = jittered(period, 0.9..1.0, (observed.uid(), last.started_at));
    if last.needs_repeat() {
        let backoff = exponential(FIRST_RETRY, last.repeats);
        pause = pause.min(backoff).min(observed.policy.recheck_interval);
    }
    if noticed_at.is_some_and(|time| time >= last.started_at) {
        pause = pause.min(NOTICE_SPACING);
    }
    after(last.started_at, pause)
}

/// What it takes to be rid of the copies of credentials, once the Runtime's Shoot is gone.
///
/// KIM may have left copies of which the Runtime shows no trace, so on Kyma's platform every
/// deletion looks for them.
pub(super) fn delete_secrets(observed: &Observation) -> Option<Action> {
    let may_have_copies = observed.context.config.is_kyma()
        || observed.policy.registry_cache_period.is_some()
        || !caches(observed.runtime).is_empty();
    (may_have_copies && !observed.live.cache_secrets_deleted).then_some(Action::DeleteCacheSecrets)
}
