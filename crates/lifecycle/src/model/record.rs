//! How the outcome of an action changes the [`ReconcileState`].

use trellis_api::{CauseGroup, Diagnosis, Timestamp, keys};
use trellis_diagnose::Refusal;

use super::action::{Action, Edit, Outcome, Probed, Stop};
use super::annotations;
use super::backoff::{Backoff, TerminalError, is_denial};
use super::caches::{CacheSync, LastSync, Synced, UpdatePhase};
use super::hashes::{
    ineffective_write, input_hash, owner_hash, request_hash, retry_hash, set_up_hash,
    stage_with_outdated_shoot, symptoms_hash,
};
use super::observation::Observation;
use super::state::{DeletionSlot, LastProbe, LastWrite, ReconcileState, SetUp, Stopped, Update};
use super::timing::{after, fingerprint, jittered, retry_at};
use super::verdict::Stage;

impl ReconcileState {
    /// Records the outcome of `action`, which was decided on `observed` and ended at `now`.
    pub fn record(
        &mut self,
        observed: &Observation,
        action: &Action,
        outcome: Outcome,
        now: Timestamp,
    ) {
        let settled_at = after(now, observed.policy.create_settle_time);
        self.creates.record(observed.runtime, action, &outcome, settled_at);
        if matches!(outcome, Outcome::Written { .. }) {
            self.record_write(observed, action, now);
        }
        if let (Action::ReadShoot, Some(Ok(shoot))) = (action, observed.live.shoot().present()) {
            self.shoot_looked_up = Some(fingerprint(&shoot.metadata.uid));
        }
        match (action, outcome) {
            (Action::RecordTerminalError(diagnoses), _) => {
                self.fail(observed, diagnoses.clone(), now);
            }
            (Action::RecordDrift, _) => self.update.drifted = Some(observed.generation()),
            (Action::ReadRuntime { name }, Outcome::Done)
                if observed.runtime.metadata.name.as_ref() != Some(name) =>
            {
                self.owner_looked_up =
                    observed.latest_shoot().present().and_then(Result::ok).map(owner_hash);
            }
            (Action::ReadRollout { .. }, Outcome::Done) => self.update.rollout_read_at = Some(now),
            (Action::BookDeletion, Outcome::Done) => self.deletion_slot = DeletionSlot::Granted,
            (Action::BookDeletion, Outcome::Booked(time)) => {
                self.deletion_slot = DeletionSlot::RetryAt(time)
            }
            (Action::BookFleetUpdate, Outcome::Booked(turn)) => self.update.fleet_turn = Some(turn),
            (_, Outcome::Booked(slot)) => {
                self.update.rollout_slot = Some((observed.generation(), slot));
            }
            (
                Action::CreateShoot(_) | Action::UpdateShoot { .. },
                Outcome::Written { generation },
            ) => {
                self.update = Update {
                    written: Some((observed.generation(), generation)),
                    force_handled: observed.is_set(keys::runtime::FORCE),
                    context_written: Some(observed.context_revision)
                        .filter(|_| observed.policy.update_fleet_on_change),
                    was_for_set_up: stage_with_outdated_shoot(observed).is_some(),
                    ..Update::default()
                };
                (self.terminal_error, self.backoff, self.set_up) = (None, None, None);
                if let Some(caches) = &mut self.caches {
                    caches.written = observed.current_cache_sync().map(LastSync::result_hash);
                }
            }
            (Action::EditRuntime(Edit::Clear(keys::runtime::FORCE)), Outcome::Done) => {
                self.update.force_handled = false;
            }
            (Action::SyncCaches(sync), Outcome::Synced(result)) => {
                self.record_cache_sync(observed, sync, result);
            }
            (Action::Probe(probe), Outcome::Probed(result)) => {
                self.record_probe(probe.symptoms_hash, result, now);
            }
            (_, Outcome::SetUp { probed, stopped }) => {
                if let Some(result) = probed {
                    self.record_probe(symptoms_hash(observed), result, now);
                }
                self.backoff = None;
                self.record_set_up(observed, stopped, now);
            }
            (_, Outcome::Refused(Refusal::Definite(diagnoses))) => {
                self.record_refusal(observed, action, diagnoses, now);
            }
            (_, Outcome::Refused(Refusal::Passing(diagnosis)) | Outcome::NotSent(diagnosis)) => {
                self.back_off(observed, Some(diagnosis), now);
            }
            // Conflict: read again and retry, with backoff in case another writer keeps winning.
            (_, Outcome::Refused(_)) => _ = self.back_off(observed, None, now),
            // Only a write resets the backoff: a read says nothing about the write that failed.
            (_, Outcome::Done) if action.only_reads() => {}
            (Action::DeleteCacheSecrets, Outcome::Done) => {}
            (_, Outcome::Done | Outcome::Written { .. }) => self.backoff = None,
            (_, Outcome::Probed(_) | Outcome::Synced(_)) => {}
        }
    }

    /// Call on each reconcile. Should the inputs change and change back, as with an annotation that
    /// is used up, the terminal error is checked again instead of being reported anew.
    pub fn expire_terminal_error(&mut self, observed: &Observation) {
        let seen = observed.state.terminal_error.as_ref().map(|error| error.input_hash);
        if let Some(error) = self.terminal_error.as_mut().filter(|it| seen == Some(it.input_hash))
            && error.input_hash != input_hash(observed)
        {
            error.recheck_at = Some(observed.now());
        }
    }

    /// Call when a live read showed that there is nothing to do. That corrects a stale cache, but
    /// must not repeat in a tight loop.
    pub fn backoff_after_noop_read(&mut self, observed: &Observation, now: Timestamp) {
        self.back_off(observed, None, now);
    }

    fn record_write(&mut self, observed: &Observation, action: &Action, at: Timestamp) {
        let (sent, before) = match action {
            Action::CreateShoot(plan) | Action::UpdateShoot { plan, .. } => (&plan.shoot, None),
            Action::AnnotateShoot { patch, .. } => {
                (patch, observed.latest_shoot().present().and_then(Result::ok))
            }
            _ => return,
        };
        let annotations_hash =
            annotations::hash(|key| match sent["metadata"]["annotations"].get(key) {
                Some(value) => value.as_str(),
                None => before?.annotation(key),
            });
        let repeats = ineffective_write(observed).map_or(0, |last| last.repeats.saturating_add(1));
        let request_hash = request_hash(observed);
        self.last_write = Some(Box::new(LastWrite { at, annotations_hash, request_hash, repeats }));
    }

    fn record_refusal(
        &mut self,
        observed: &Observation,
        action: &Action,
        diagnoses: Vec<Diagnosis>,
        now: Timestamp,
    ) {
        let leading = diagnoses.first().cloned();
        // A denial that status already shows stays terminal, also after a restart.
        let is_new = !observed.stored().is_some_and(|it| it.diagnoses.iter().any(is_denial));
        let mut denials = self.backoff.as_ref().map(|backoff| backoff.denials).unwrap_or_default();
        if let Some(error) = leading.as_ref().filter(|_| is_new).and_then(|it| denials.soften(it)) {
            self.back_off(observed, Some(error), now).denials = denials;
            return;
        }
        self.fail(observed, diagnoses, now);
        // Clean-up continues despite a terminal error, so its own errors need a backoff.
        if !matches!(action, Action::CreateShoot(_) | Action::UpdateShoot { .. }) {
            self.back_off(observed, leading, now);
        }
    }

    fn fail(&mut self, observed: &Observation, diagnoses: Vec<Diagnosis>, now: Timestamp) {
        let cured_elsewhere = diagnoses.iter().any(|found| found.cause.group() != CauseGroup::Spec);
        let pause = jittered(observed.policy.recheck_interval, 1.0..1.2, observed.uid());
        let recheck_at = cured_elsewhere.then(|| after(now, pause));
        let error = TerminalError { input_hash: input_hash(observed), diagnoses, recheck_at };
        self.terminal_error = Some(Box::new(error));
        if let Some(backoff) = &mut self.backoff {
            backoff.diagnosis = None;
        }
    }

    fn back_off(
        &mut self,
        observed: &Observation,
        diagnosis: Option<Diagnosis>,
        now: Timestamp,
    ) -> &mut Backoff {
        let generation = observed.generation();
        let earlier = self.backoff.take().filter(|backoff| backoff.generation == generation);
        let (attempts, denials) = earlier
            .map(|backoff| (backoff.attempts.saturating_add(1), backoff.denials))
            .unwrap_or_default();
        // A first conflict is routine, as every status write changes the resource version.
        let routine = diagnosis.is_none() && attempts == 0;
        let until = if routine { now } else { retry_at(now, attempts, (observed.uid(), attempts)) };
        self.backoff.insert(Box::new(Backoff { generation, diagnosis, until, attempts, denials }))
    }

    fn record_set_up(
        &mut self,
        observed: &Observation,
        stopped: Option<(Stage, Stop)>,
        now: Timestamp,
    ) {
        let input_hash = set_up_hash(observed);
        let earlier = self.set_up.take().filter(|tried| tried.input_hash == input_hash);
        let earlier = earlier.and_then(|tried| tried.stopped);
        let attempts = earlier.map_or(0, |stopped| stopped.attempts.saturating_add(1));
        self.update.fleet_turn.take_if(|turn| *turn <= now);
        // A second update would help no more than the first, and each would call for the next.
        self.update.was_for_set_up &= matches!(stopped, Some((_, Stop::ShootOutdated(_))));
        let stopped = stopped.map(|(stage, why)| {
            let why = match why {
                Stop::ShootOutdated(fault) if self.update.was_for_set_up => Stop::Failed(fault),
                why => why,
            };
            let retry_at = match why.needs_action() {
                true => after(now, observed.policy.recheck_interval),
                false => retry_at(now, attempts + 1, (observed.uid(), attempts)),
            };
            let retry_hash = retry_hash(observed);
            Box::new(Stopped { stage, why, retry_at, retry_hash, attempts })
        });
        let sources_hash = fingerprint(observed.bootstrapper_sources);
        self.set_up = Some(SetUp { input_hash, sources_hash, stopped });
    }

    fn record_cache_sync(&mut self, observed: &Observation, sync: &CacheSync, result: Synced) {
        let caches = self.caches.get_or_insert_default();
        let repeated = caches.last.as_ref().filter(|last| last.needs_repeat());
        if !result.shoot_differs && result.fault.is_none() {
            caches.written = None;
        }
        caches.last = Some(LastSync {
            started_at: observed.now(),
            generation: observed.generation(),
            input_hash: sync.input_hash,
            rolled_out: matches!(sync.update, UpdatePhase::RolledOut),
            repeats: repeated.map_or(0, |last| last.repeats.saturating_add(1)),
            result,
        });
    }

    fn record_probe(&mut self, symptoms_hash: u64, result: Probed, at: Timestamp) {
        let same = self.probe.as_ref().filter(|last| {
            last.symptoms_hash == symptoms_hash
                && last.result.unreachable.is_some() == result.unreachable.is_some()
        });
        let repeats = same.map_or(0, |last| last.repeats.saturating_add(1));
        self.probe = Some(LastProbe { at, symptoms_hash, repeats, result });
    }
}
