//! What this process has learnt about a Runtime by asking.
//!
//! Memory saves requests and paces retries. Losing it is always safe: a new
//! process asks again, and doubts what its predecessor may have left in flight.

use kube::ResourceExt;
use trellis_api::gardener::Shoot;
use trellis_api::{
    CauseGroup, ConditionStatus, ConditionType, Diagnosis, Retry, Runtime, Timestamp, keys,
};
use trellis_diagnose::Refusal;

use crate::denials::{Denials, is_denial};
use crate::pace::{after, back_off, fingerprint, jittered};
use crate::{Action, Binding, Claim, Edit, Observation, Outcome, Policy, Stage, marks};

/// For `creates_sent`, when the sight of a Shoot does not prove that nothing is in flight.
const COUNTLESS: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct ReconcileState {
    pub(crate) first_seen: Timestamp,
    pub(crate) first_generation: i64,
    pub(crate) terminal_error: Option<Box<TerminalError>>,
    pub(crate) backoff: Option<Box<Backoff>>,
    /// Until when a create request that got no answer may still take effect.
    pub(crate) create_in_doubt_until: Option<Timestamp>,
    /// How many create requests may have made a Shoot.
    pub(crate) creates_sent: u32,
    /// An unbinding got no answer, so the binding that the watch shows may be gone.
    pub(crate) binding_in_doubt: bool,
    /// The Runtime generation last written, and the Shoot generation that came back.
    pub(crate) written: Option<(i64, i64)>,
    /// The Runtime generation that was found to differ from a Shoot that claims to have it.
    pub(crate) drifted: Option<i64>,
    /// The force annotation has been acted on, and only has to be removed.
    pub(crate) force_handled: bool,
    /// The Runtime that the Shoot names was looked for, so it is among the rivals if it exists.
    pub(crate) owner_looked_up: Option<u64>,
    /// The Runtime generation that replaces nodes, and when its turn comes.
    rollout_slot: Option<(i64, Timestamp)>,
    pub(crate) set_up: Option<SetUp>,
    pub(crate) probe: Option<ProbeRecord>,
    pub(crate) reported_at: Option<Timestamp>,
}

/// A refusal that stands as long as its inputs do.
#[derive(Clone, Debug)]
pub(crate) struct TerminalError {
    pub(crate) input_hash: u64,
    pub(crate) diagnoses: Vec<Diagnosis>,
    pub(crate) recheck_at: Option<Timestamp>,
}

/// A passing fault of one of our own requests.
#[derive(Clone, Debug)]
pub(crate) struct Backoff {
    pub(crate) generation: i64,
    pub(crate) diagnosis: Option<Diagnosis>,
    pub(crate) until: Timestamp,
    attempts: u32,
    denials: Denials,
}

#[derive(Clone, Debug)]
pub(crate) struct SetUp {
    pub(crate) input_hash: u64,
    pub(crate) stopped: Option<Box<Stopped>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Stopped {
    pub(crate) stage: Stage,
    pub(crate) diagnosis: Diagnosis,
    pub(crate) retry_at: Timestamp,
    /// The [`access_inputs`] of that try.
    pub(crate) inputs: u64,
    attempts: u32,
}

/// What a probe found.
#[derive(Clone, Debug, Default)]
pub struct Probed {
    pub unreachable: Option<Box<Diagnosis>>,
    pub findings: Vec<Diagnosis>,
}

#[derive(Clone, Debug)]
pub(crate) struct ProbeRecord {
    pub(crate) at: Timestamp,
    pub(crate) symptoms_hash: u64,
    /// How many probes in a row had these symptoms and this outcome, less one.
    pub(crate) repeats: u32,
    pub(crate) result: Probed,
}

impl ReconcileState {
    pub fn new(runtime: &Runtime, now: Timestamp, policy: &Policy) -> Self {
        let last_create = predecessors_last_create(runtime, now);
        Self {
            first_seen: now,
            first_generation: runtime.metadata.generation.unwrap_or_default(),
            terminal_error: None,
            backoff: None,
            create_in_doubt_until: last_create.map(|sent| after(sent, policy.create_settle_time)),
            creates_sent: if last_create.is_some() { COUNTLESS } else { 0 },
            binding_in_doubt: false,
            written: None,
            drifted: None,
            force_handled: false,
            owner_looked_up: None,
            rollout_slot: None,
            set_up: None,
            probe: None,
            reported_at: None,
        }
    }

    /// Notes what came of `action`, which was decided on `observed` and ended at `now`.
    pub fn record(
        &mut self,
        observed: &Observation,
        action: &Action,
        outcome: Outcome,
        now: Timestamp,
    ) {
        if action.creates_object() {
            self.count_create(observed, action, &outcome, now);
        }
        match (action, &outcome) {
            (Action::EditRuntime(_), Outcome::Done) => self.binding_in_doubt = false,
            (Action::EditRuntime(Edit::Unbind), _) => self.binding_in_doubt = true,
            _ => {}
        }
        match (action, outcome) {
            (Action::RecordTerminalError(diagnoses), _) => {
                self.conclude(observed, diagnoses.clone(), now)
            }
            (Action::RecordDrift, _) => self.drifted = Some(observed.generation()),
            (Action::ReadRuntime { .. }, Outcome::Done) => {
                self.owner_looked_up =
                    observed.latest_shoot().present().and_then(Result::ok).map(owner_hash);
            }
            (_, Outcome::Booked(slot)) => self.rollout_slot = Some((observed.generation(), slot)),
            (
                Action::CreateShoot(_) | Action::UpdateShoot { .. },
                Outcome::Written { generation },
            ) => {
                self.written = Some((observed.generation(), generation));
                self.force_handled = observed.is_set(keys::runtime::FORCE);
                (self.terminal_error, self.backoff, self.set_up) = (None, None, None);
                (self.drifted, self.rollout_slot) = (None, None);
            }
            (Action::EditRuntime(Edit::Clear(keys::runtime::FORCE)), Outcome::Done) => {
                self.force_handled = false;
            }
            (Action::Probe(probe), Outcome::Probed(result)) => {
                self.probed(probe.symptoms_hash, result, now)
            }
            (_, Outcome::SetUp { probed, stopped }) => {
                if let Some(result) = probed {
                    self.probed(crate::decide::symptoms_hash(observed), result, now);
                }
                self.backoff = None;
                self.tried_set_up(observed, stopped, now);
            }
            (_, Outcome::Refused(Refusal::Definite(diagnoses))) => {
                self.refused(observed, action, diagnoses, now);
            }
            (_, Outcome::Refused(Refusal::Passing(diagnosis)) | Outcome::NotSent(diagnosis)) => {
                self.back_off(observed, Some(diagnosis), now);
            }
            // The world moved on. Looking again resolves it, and the pause bounds a tug of war.
            (_, Outcome::Refused(_)) => _ = self.back_off(observed, None, now),
            // Only a write is progress. A read that works says nothing of the write that failed.
            (_, Outcome::Done) if action.only_reads() => {}
            (_, Outcome::Done | Outcome::Written { .. }) => self.backoff = None,
            (_, Outcome::Probed(_)) => {}
        }
    }

    /// Notes a pass that read, and then found nothing to do. That is how a watch that is behind
    /// gets corrected; should it keep happening, it must not happen in a tight loop.
    pub fn backoff_after_noop_read(&mut self, observed: &Observation, now: Timestamp) {
        self.back_off(observed, None, now);
    }

    /// Notes that there is nothing left to try, so that the next fault starts a new backoff.
    pub fn reset_backoff(&mut self, now: Timestamp) {
        self.backoff.take_if(|backoff| backoff.until <= now);
    }

    pub fn status_written(&mut self, now: Timestamp) {
        self.reported_at = Some(now);
    }

    /// A later generation may replace no node, so it does not inherit the wait.
    pub(crate) fn rollout_slot(&self, generation: i64) -> Option<Timestamp> {
        self.rollout_slot.filter(|(booked_for, _)| *booked_for == generation).map(|(_, slot)| slot)
    }

    fn count_create(
        &mut self,
        observed: &Observation,
        action: &Action,
        outcome: &Outcome,
        now: Timestamp,
    ) {
        let unanswered = matches!(outcome, Outcome::Refused(Refusal::Passing(_)));
        let first_shoot =
            matches!(action, Action::CreateShoot(_)) && !Claim::of(observed.runtime).had_shoot();
        if first_shoot && (unanswered || matches!(outcome, Outcome::Written { .. })) {
            self.creates_sent = self.creates_sent.saturating_add(1);
        } else if unanswered {
            self.creates_sent = COUNTLESS;
        }
        if unanswered {
            self.create_in_doubt_until = Some(after(now, observed.policy.create_settle_time));
        }
    }

    fn refused(
        &mut self,
        observed: &Observation,
        action: &Action,
        diagnoses: Vec<Diagnosis>,
        now: Timestamp,
    ) {
        let leading = diagnoses.first().cloned();
        // A denial that status already shows is no news, whichever process met it.
        let is_news = !observed.stored().is_some_and(|it| it.diagnoses.iter().any(is_denial));
        let mut denials = self.backoff.as_ref().map(|backoff| backoff.denials).unwrap_or_default();
        if let Some(passing) = leading.as_ref().filter(|_| is_news).and_then(|it| denials.doubt(it))
        {
            self.back_off(observed, Some(passing), now).denials = denials;
            return;
        }
        self.conclude(observed, diagnoses, now);
        // Tidying up after a refusal goes on in spite of it, and may be refused in turn.
        if !matches!(action, Action::CreateShoot(_) | Action::UpdateShoot { .. }) {
            self.back_off(observed, leading, now);
        }
    }

    fn conclude(&mut self, observed: &Observation, diagnoses: Vec<Diagnosis>, now: Timestamp) {
        let cured_elsewhere = diagnoses.iter().any(|found| found.cause.group() != CauseGroup::Spec);
        let pause = jittered(observed.policy.recheck_interval, 1.0..1.2, observed.uid());
        let recheck_at = cured_elsewhere.then(|| after(now, pause));
        self.terminal_error = Some(Box::new(TerminalError {
            input_hash: input_hash(observed),
            diagnoses,
            recheck_at,
        }));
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
        // A first conflict is routine, as every status write moves the resource version.
        let routine = diagnosis.is_none() && attempts == 0;
        let until = if routine { now } else { back_off(now, attempts, (observed.uid(), attempts)) };
        self.backoff.insert(Box::new(Backoff { generation, diagnosis, until, attempts, denials }))
    }

    fn tried_set_up(
        &mut self,
        observed: &Observation,
        stopped: Option<(Stage, Diagnosis)>,
        now: Timestamp,
    ) {
        let input_hash = set_up_hash(observed);
        let earlier = self
            .set_up
            .take()
            .filter(|tried| tried.input_hash == input_hash)
            .and_then(|tried| tried.stopped);
        let attempts = earlier.map_or(0, |stopped| stopped.attempts.saturating_add(1));
        let stopped = stopped.map(|(stage, diagnosis)| {
            let retry_at = match diagnosis.retry {
                Retry::NeedsAction => after(now, observed.policy.recheck_interval),
                _ => back_off(now, attempts + 1, (observed.uid(), attempts)),
            };
            let inputs = access_hash(observed);
            Box::new(Stopped { stage, diagnosis, retry_at, inputs, attempts })
        });
        self.set_up = Some(SetUp { input_hash, stopped });
    }

    fn probed(&mut self, symptoms_hash: u64, result: Probed, at: Timestamp) {
        let same = self.probe.as_ref().filter(|last| {
            last.symptoms_hash == symptoms_hash
                && last.result.unreachable.is_some() == result.unreachable.is_some()
        });
        let repeats = same.map_or(0, |last| last.repeats.saturating_add(1));
        self.probe = Some(ProbeRecord { at, symptoms_hash, repeats, result });
    }
}

/// The latest time at which an earlier process may have sent a create request.
fn predecessors_last_create(runtime: &Runtime, now: Timestamp) -> Option<Timestamp> {
    let stored = |type_| runtime.status.as_ref()?.condition(type_);
    // The finalizer outlasts a binding that someone has dropped. What KIM left never had one.
    let from_kim = runtime.status.as_ref().is_some_and(|status| {
        status.condition(ConditionType::Ready).is_none() && !status.conditions.is_empty()
    });
    let dropped = runtime.annotation(keys::runtime::BOUND_SHOOT).is_none()
        && runtime.finalizers().iter().any(|name| name == keys::FINALIZER)
        && !from_kim;
    let bound = dropped || matches!(Binding::of(runtime), Ok(Some(_)));
    // By the time the kubeconfig is stored, all has been created.
    let complete = stored(ConditionType::KubeconfigReady)
        .filter(|kubeconfig| kubeconfig.status == ConditionStatus::True)
        .filter(|_| runtime.annotation(keys::runtime::RECREATE_SHOOT).is_none());
    bound.then(|| complete.map_or(now, |since| since.last_transition_time.0.min(now)))
}

/// Everything whose change could turn a refusal into a success.
pub(crate) fn input_hash(observed: &Observation) -> u64 {
    use keys::runtime::{ADOPT_SHOOT, EXPERIMENTAL_AUDIT_POLICY, FORCE, RECREATE_SHOOT, RETRY};
    let switches = [ADOPT_SHOOT, EXPERIMENTAL_AUDIT_POLICY, FORCE, RECREATE_SHOOT, RETRY];
    // The watched Shoot, not the one just read: passes without a look must reach the same value.
    let shoot = observed.shoot.present().and_then(Result::ok);
    fingerprint((
        observed.generation(),
        observed.context_revision,
        observed.runtime.labels(),
        switches.map(|key| observed.annotation(key)),
        shoot.map(|shoot| {
            (&shoot.metadata.uid, shoot.metadata.generation, marks::runtime_id(shoot))
        }),
    ))
}

/// A set-up holds for one generation of the Runtime in one cluster.
pub(crate) fn set_up_hash(observed: &Observation) -> u64 {
    let shoot = observed.latest_shoot().present().and_then(Result::ok);
    fingerprint((observed.generation(), shoot.map(|shoot| &shoot.metadata.uid)))
}

/// A new kubeconfig, or a request to retry, makes a cluster worth trying again at once.
pub(crate) fn access_hash(observed: &Observation) -> u64 {
    let kubeconfig = observed.secret.present().map(|secret| &secret.resource_version);
    fingerprint((kubeconfig, observed.annotation(keys::runtime::RETRY)))
}

pub(crate) fn owner_hash(shoot: &Shoot) -> u64 {
    fingerprint(
        [keys::shoot::RUNTIME_NAME, keys::shoot::RUNTIME_UID].map(|key| shoot.annotation(key)),
    )
}
