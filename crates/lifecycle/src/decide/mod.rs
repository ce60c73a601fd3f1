//! From an observation to the next action and a verdict.
//!
//! The decision is total and keeps no phase, so a restart at any point resumes.
//! This file sorts a Runtime into a row of the ownership table. Each row has
//! its own file, and [`hold`] has the last word on whether an action goes ahead.

mod access;
mod authentication;
mod create;
mod delete;
mod failure;
mod hold;
mod probe;
mod update;

use kube::ResourceExt;
use trellis_api::gardener::Shoot;
use trellis_api::{Diagnosis, Milestone, Origin, State, Timestamp, keys};
use trellis_shoot::Identity;

pub(crate) use self::access::kubeconfig_fault;
use self::create::unbind_unused;
pub use self::probe::is_unhealthy;
pub(crate) use self::probe::symptoms_hash;
use crate::memory::{input_hash, owner_hash};
use crate::ownership::{Ownership, ownership, ownership_by_id};
use crate::pace::earliest;
use crate::verdict::Progress;
use crate::{
    Action, Binding, Claim, Edit, Landscape, Observation, Seen, Stage, Verdict, findings, marks,
};

#[derive(Debug)]
pub struct Decision<'a> {
    pub action: Option<Action>,
    /// `None` when nothing is known that is better than the stored status.
    pub verdict: Option<Verdict<'a>>,
    /// When to decide again, even if nothing is seen to change.
    pub requeue_at: Option<Timestamp>,
}

impl<'a> Verdict<'a> {
    fn rest(self) -> Decision<'a> {
        Decision { action: None, verdict: Some(self), requeue_at: None }
    }

    fn then(self, action: Action) -> Decision<'a> {
        Decision { action: Some(action), ..self.rest() }
    }

    fn until(self, requeue_at: Timestamp) -> Decision<'a> {
        Decision { requeue_at: Some(requeue_at), ..self.rest() }
    }
}

impl<'a> Decision<'a> {
    fn about(mut self, shoot: &'a Shoot) -> Self {
        if let Some(verdict) = &mut self.verdict {
            verdict.shoot = Some(shoot);
        }
        self
    }

    fn requeue_by(self, requeue_at: Option<Timestamp>) -> Self {
        Self { requeue_at: earliest(self.requeue_at, requeue_at), ..self }
    }
}

/// Chooses the next action. Reads no clock and calls no API.
pub fn decide<'a>(observed: &Observation<'a>) -> Decision<'a> {
    let decision = match Scope::open(observed) {
        Ok(scope) if scope.claim.deleting => delete::decide(&scope),
        Ok(scope) => keep_running(&scope),
        Err(Obstacle::ShootUnknown(diagnosis)) => shoot_unknown(observed, diagnosis),
        Err(Obstacle::Stalled(diagnosis)) => {
            Verdict::stalled(first_stage(observed), vec![*diagnosis]).rest()
        }
    };
    hold::apply(observed, decision)
}

/// An observation in which it is clear which Shoot is meant and whether it exists.
pub(crate) struct Scope<'a> {
    pub(crate) observed: Observation<'a>,
    pub(crate) identity: Identity,
    pub(crate) claim: Claim,
    pub(crate) shoot: Option<&'a Shoot>,
    bound: bool,
    landscape: &'a Landscape,
}

pub(crate) enum Obstacle {
    /// The Shoot cannot be seen; with a diagnosis unless the operator is starting or cut off.
    ShootUnknown(Option<Box<Diagnosis>>),
    Stalled(Box<Diagnosis>),
}

impl<'a> Scope<'a> {
    pub(crate) fn open(observed: &Observation<'a>) -> Result<Self, Obstacle> {
        let stall = |diagnosis| Obstacle::Stalled(Box::new(diagnosis));
        let binding = Binding::of(observed.runtime)
            .map_err(|error| stall(findings::damaged_binding(&error)))?;
        let landscape = observed.landscape.ok_or(Obstacle::ShootUnknown(None))?;
        let project = observed.context.project;
        if let Some(binding) =
            binding.as_ref().filter(|binding| !binding.lies_in(landscape, project))
        {
            // A landscape that withholds its name may well be the right one.
            if landscape.identity.is_none() && binding.project == project {
                let diagnosis = findings::landscape_without_identity(binding, landscape.name());
                return Err(Obstacle::ShootUnknown(Some(Box::new(diagnosis))));
            }
            return Err(stall(findings::bound_elsewhere(binding, landscape.name(), project)));
        }

        let mut claim = Claim::of(observed.runtime);
        let shoot = match observed.latest_shoot() {
            Seen::Present(Ok(shoot)) => Some(shoot),
            // The watch has shown a Shoot since the look found none: a late create may have landed.
            Seen::Absent if observed.shoot.present().is_some() => {
                return Err(Obstacle::ShootUnknown(None));
            }
            Seen::Absent => None,
            Seen::Unknown => return Err(Obstacle::ShootUnknown(None)),
            Seen::Present(Err(error)) => {
                let diagnosis = findings::unreadable_shoot(&claim.shoot, error);
                return Err(Obstacle::ShootUnknown(Some(Box::new(diagnosis))));
            }
        };
        // Should the binding have been lost, the Shoot still knows the id that it was made under.
        if binding.is_none()
            && let Some(shoot) = shoot
            && shoot.annotation(keys::shoot::RUNTIME_UID) == Some(observed.uid())
            && let Some(id) = marks::runtime_id(shoot)
        {
            id.clone_into(&mut claim.runtime_id);
        }
        let identity =
            Identity { shoot: claim.shoot.clone(), runtime_id: claim.runtime_id.clone() };
        Ok(Self {
            observed: *observed,
            identity,
            claim,
            shoot,
            bound: binding.is_some(),
            landscape,
        })
    }

    pub(crate) fn ownership(&self, shoot: &'a Shoot) -> Ownership<'a> {
        match ownership(&self.claim, shoot, self.observed.rivals) {
            Ownership::OwnerNotCached(_)
                if self.observed.state.owner_looked_up == Some(owner_hash(shoot)) =>
            {
                ownership_by_id(&self.claim, self.observed.rivals)
            }
            ownership => ownership,
        }
    }

    fn has_finalizer(&self) -> bool {
        self.observed.runtime.finalizers().iter().any(|name| name == keys::FINALIZER)
    }

    /// The write that must precede any that makes a Shoot ours, unless it has been made.
    fn bind(&self) -> Option<Action> {
        let binding = || Binding {
            landscape: self.landscape.name().to_owned(),
            project: self.observed.context.project.to_owned(),
            shoot: self.identity.shoot.clone(),
            runtime_id: self.identity.runtime_id.clone(),
            runtime: self.claim.runtime.clone(),
        };
        let made = self.bound && self.has_finalizer() && !self.observed.state.binding_in_doubt;
        (!made).then(|| Action::EditRuntime(Edit::Bind(binding())))
    }

    /// Whether this generation has been `Ready` in this very cluster.
    fn settled(&self, shoot: &Shoot) -> bool {
        let stored = self.observed.stored().and_then(|status| status.shoot.as_ref());
        self.observed.current_state() == Some(State::Ready)
            && stored.is_none_or(|stored| stored.uid == shoot.metadata.uid)
    }

    /// A fault of the spec that no Shoot, present or absent, can make up for.
    fn spec_fault(&self) -> Option<Diagnosis> {
        if let Some(error) = self.observed.unreadable_spec {
            return Some(findings::unreadable_spec(error));
        }
        let wanted = Identity::of(self.observed.runtime).shoot;
        (wanted != self.identity.shoot).then(|| findings::renamed(&self.identity.shoot, &wanted))
    }

    /// The earlier refusal, unless an input has changed or its recheck is due.
    fn terminal_error(&self, stage: Stage) -> Option<Decision<'a>> {
        let terminal_error = self.observed.state.terminal_error.as_ref()?;
        let stands = terminal_error.input_hash == input_hash(&self.observed)
            && terminal_error.recheck_at.is_none_or(|due| self.observed.now() < due);
        let verdict = || Verdict::stalled(stage, terminal_error.diagnoses.clone());
        stands.then(|| verdict().rest().requeue_by(terminal_error.recheck_at))
    }

    /// Whether Gardener itself has said that there is no Shoot, at a time when none could still
    /// come. If not, what it takes to get there.
    fn prove_absence(&self, interim: &Verdict<'a>) -> Option<Decision<'a>> {
        let state = self.observed.state;
        // A lone create request that has shown its Shoot cannot land a second time.
        let had = self.observed.stored().and_then(|status| status.shoot.as_ref());
        let shown = had.is_some_and(|shoot| shoot.origin == Origin::Created);
        let landed = state.creates_sent == 1 && shown && !self.recreating();
        let doubt = state.create_in_doubt_until.filter(|_| !landed);
        match (doubt, self.observed.live.shoot_read_at) {
            (Some(until), _) if self.observed.now() < until => Some(interim.clone().until(until)),
            (_, Some(taken)) if doubt.is_none_or(|until| until <= taken) => None,
            _ => Some(interim.clone().then(Action::ReadShoot)),
        }
    }

    fn recreating(&self) -> bool {
        self.observed.is_set(keys::runtime::RECREATE_SHOOT)
    }
}

/// The ownership table, for a Runtime that lives.
fn keep_running<'a>(scope: &Scope<'a>) -> Decision<'a> {
    let Some(shoot) = scope.shoot else {
        return create::decide(scope);
    };
    let stall = |diagnosis| Verdict::stalled(Stage::Submission, vec![diagnosis]).rest();
    match (scope.ownership(shoot), shoot.is_deleting()) {
        (Ownership::OwnerNotCached(name), _) => {
            trying(Milestone::Waiting, "Checking whose Shoot this is.")
                .then(Action::ReadRuntime { name: name.to_owned() })
        }
        (Ownership::Ours, false) => update::decide(scope, shoot).about(shoot),
        (Ownership::Ours, true) if !scope.recreating() => {
            stall(findings::vanished(scope.observed.runtime, &scope.identity.shoot, true))
                .about(shoot)
        }
        (_, true) => await_name(&scope.identity.shoot),
        (Ownership::Unclaimed, false) => match scope.spec_fault() {
            Some(fault) => unbind_unused(scope, stall(fault)),
            None => update::adopt(scope, shoot),
        },
        (Ownership::Rival(rival), false) => unbind_unused(scope, outranked(scope, rival)),
        (Ownership::OtherId(id), false) => {
            unbind_unused(scope, stall(findings::carries_other_id(&scope.identity.shoot, id)))
        }
    }
}

fn outranked<'a>(scope: &Scope<'a>, rival: &Claim) -> Decision<'a> {
    if rival.deleting {
        return await_name(&rival.shoot);
    }
    Verdict::stalled(Stage::Submission, vec![findings::outranked(&scope.claim, rival)]).rest()
}

fn await_name<'a>(shoot: &str) -> Decision<'a> {
    let message = format!("Waiting until the earlier Shoot {shoot:?} is deleted.");
    Verdict::new(Stage::Submission, Progress::Paused, Milestone::AwaitingShootName, message).rest()
}

fn trying<'a>(milestone: Milestone, message: &str) -> Verdict<'a> {
    Verdict::new(Stage::Submission, Progress::Trying, milestone, message)
}

fn first_stage(observed: &Observation) -> Stage {
    let deleting = observed.runtime.metadata.deletion_timestamp.is_some();
    if deleting { Stage::Deletion } else { Stage::Submission }
}

/// Nothing is done about a Shoot that cannot be seen, and no state is taken back for it.
fn shoot_unknown<'a>(
    observed: &Observation<'a>,
    diagnosis: Option<Box<Diagnosis>>,
) -> Decision<'a> {
    let diagnosis = diagnosis.map(|diagnosis| *diagnosis);
    let verdict = match observed.current_state() {
        // Whether KIM's `Ready` holds for this generation, only the Shoot can tell.
        Some(State::Ready) if diagnosis.is_none() && !crate::report::is_ours(observed) => None,
        Some(State::Ready) => {
            (diagnosis.is_some() || observed.past_grace()).then(|| access::still_ready(observed))
        }
        Some(_) if diagnosis.is_none() && observed.outage.is_none() => None,
        _ => Some(Verdict {
            stage: first_stage(observed),
            ..trying(Milestone::Waiting, "Waiting for word from Gardener.")
        }),
    };
    Decision {
        action: None,
        verdict: verdict.map(|verdict| verdict.because(diagnosis)),
        requeue_at: None,
    }
}
