//! Which Shoot a Runtime means, and the questions that every part of the decision asks about it.

use kube::ResourceExt;
use trellis_api::gardener::Shoot;
use trellis_api::{Binding, Diagnosis, Origin, State, keys};
use trellis_shoot::{Extras, Identity};

use crate::model::hashes::input_hash;
use crate::model::{
    Action, Claim, Decision, Landscape, Observation, Seen, Stage, Verdict, annotations, diagnoses,
    restore,
};

/// An observation in which it is clear which Shoot is meant and whether it exists.
pub(super) struct Scope<'a> {
    pub(super) observed: Observation<'a>,
    pub(super) identity: Identity,
    pub(super) claim: Claim,
    pub(super) shoot: Option<&'a Shoot>,
    pub(super) binding: Option<Binding>,
    pub(super) landscape: &'a Landscape,
    /// Whether the Shoot was last written with this Runtime's spec, if that is known.
    pub(super) has_spec: Option<bool>,
}

pub(super) enum Obstacle {
    /// The Shoot cannot be seen; with a diagnosis unless the operator is starting or cut off.
    ShootUnknown(Option<Box<Diagnosis>>),
    Stalled(Box<Diagnosis>),
}

impl<'a> Scope<'a> {
    pub(super) fn open(observed: &Observation<'a>) -> Result<Self, Obstacle> {
        let stall = |diagnosis| Obstacle::Stalled(Box::new(diagnosis));
        let mut binding = Binding::of(observed.runtime)
            .map_err(|error| stall(diagnoses::damaged_binding(&error)))?;
        let landscape = observed.landscape.ok_or(Obstacle::ShootUnknown(None))?;
        let project = observed.context.project;
        if let Some(binding) =
            binding.as_ref().filter(|binding| !landscape.contains(binding, project))
        {
            // Without its identity, this may still be the right landscape.
            if landscape.identity.is_none() && binding.project == project {
                let diagnosis = diagnoses::landscape_without_identity(binding, landscape.name());
                return Err(Obstacle::ShootUnknown(Some(Box::new(diagnosis))));
            }
            return Err(stall(diagnoses::bound_elsewhere(binding, landscape.name(), project)));
        }

        let mut claim = Claim::of(observed.runtime);
        let shoot = match observed.latest_shoot() {
            Seen::Present(Ok(shoot)) => Some(shoot),
            // The cache has a Shoot that the live read lacked: a late create may have taken effect.
            Seen::Absent if observed.shoot.present().is_some() => {
                return Err(Obstacle::ShootUnknown(None));
            }
            Seen::Absent => None,
            Seen::Unknown => return Err(Obstacle::ShootUnknown(None)),
            Seen::Present(Err(error)) => {
                let diagnosis = diagnoses::unreadable_shoot(&claim.shoot, error);
                return Err(Obstacle::ShootUnknown(Some(Box::new(diagnosis))));
            }
        };
        // If the binding was removed or its id edited, the Shoot still has the id that it was given.
        if let Some(shoot) = shoot
            && let Some(id) = annotations::runtime_id(shoot).filter(|id| *id != claim.runtime_id)
        {
            let named = shoot.annotation(keys::shoot::RUNTIME_UID);
            let names_us = named == Some(observed.uid());
            let bound_as = binding.as_ref().and_then(|binding| binding.runtime_uid.as_deref());
            let edited =
                (names_us || named.is_some() && named == bound_as || status_names(observed, shoot))
                    && id == Identity::of(observed.runtime).runtime_id;
            if edited || names_us && binding.is_none() {
                id.clone_into(&mut claim.runtime_id);
                binding = None;
            }
        }
        let identity =
            Identity { shoot: claim.shoot.clone(), runtime_id: claim.runtime_id.clone() };
        let has_spec = (shoot.filter(|_| observed.unreadable_spec.is_none()))
            .and_then(|shoot| restore::has_spec(shoot, observed.runtime, binding.as_ref()));
        Ok(Self { observed: *observed, identity, claim, shoot, binding, landscape, has_spec })
    }

    /// What the optional features add to this Runtime's Shoot.
    pub(super) fn extras(&self) -> Extras {
        let mut extras = Extras::default();
        // A raised default would pass for a difference from the backup, and start an update.
        let is_restored = self.shoot.is_some_and(|shoot| self.is_restored(shoot));
        extras.apply_defaults = self.observed.policy.apply_defaults && !is_restored;
        let synced = self.observed.current_cache_sync();
        extras.cache_secrets = synced.map(|last| last.result.secrets.clone()).unwrap_or_default();
        let claimed = self.observed.audit_log().filter(|log| log.is_claimed);
        extras.audit_tenant = claimed.and_then(|log| log.tenant.clone());
        let bootstrapper = self.observed.policy.bootstrapper.as_ref();
        extras.trust_bundles = bootstrapper.is_some_and(|names| names.trust_bundle.is_some());
        extras
    }

    pub(super) fn has_finalizer(&self) -> bool {
        self.observed.runtime.finalizers().iter().any(|name| name == keys::FINALIZER)
    }

    /// The binding, if it was written for an earlier Runtime of this name.
    pub(super) fn binding_from_backup(&self) -> Option<&Binding> {
        let is_other = |uid: &String| uid != self.observed.uid();
        self.binding.as_ref().filter(|binding| binding.runtime_uid.as_ref().is_some_and(is_other))
    }

    pub(super) fn status_names(&self, shoot: &Shoot) -> bool {
        status_names(&self.observed, shoot)
    }

    /// Whether the Shoot was last written for something else than this or an earlier generation of
    /// this Runtime. Its spec may then be newer than the Runtime's.
    pub(super) fn is_restored(&self, shoot: &Shoot) -> bool {
        let (ours, written) =
            (Some(self.observed.generation()), annotations::runtime_generation(shoot));
        self.binding_from_backup().is_some()
            || shoot
                .annotation(keys::shoot::RUNTIME_UID)
                .is_some_and(|uid| uid != self.observed.uid())
            || written > ours
            || written == ours && self.has_spec == Some(false)
            || self.restore_is_recorded(shoot)
    }

    pub(super) fn restore_is_recorded(&self, shoot: &Shoot) -> bool {
        restore::is_recorded(shoot, self.observed.runtime, self.binding.as_ref())
    }

    /// Whether this generation has been `Ready` in this very cluster.
    pub(super) fn settled(&self, shoot: &Shoot) -> bool {
        let stored = self.observed.stored().and_then(|status| status.shoot.as_ref());
        self.observed.current_state() == Some(State::Ready)
            && stored.is_none_or(|stored| stored.uid == shoot.metadata.uid)
    }

    /// A fault of the spec that no Shoot, present or absent, can make up for.
    pub(super) fn spec_fault(&self) -> Option<Diagnosis> {
        if let Some(error) = self.observed.unreadable_spec {
            return Some(diagnoses::unreadable_spec(error));
        }
        let wanted = Identity::of(self.observed.runtime).shoot;
        (wanted != self.identity.shoot).then(|| diagnoses::renamed(&self.identity.shoot, &wanted))
    }

    /// The earlier terminal error, unless an input has changed or its recheck is due.
    pub(super) fn terminal_error(&self, stage: Stage) -> Option<Decision<'a>> {
        let terminal_error = self.observed.state.terminal_error.as_ref()?;
        let applies = terminal_error.input_hash == input_hash(&self.observed)
            && terminal_error.recheck_at.is_none_or(|due| self.observed.now() < due);
        let verdict = || Verdict::stalled(stage, terminal_error.diagnoses.clone());
        applies.then(|| verdict().rest().requeue_by(terminal_error.recheck_at))
    }

    /// `None` once a live read has found no Shoot while no create was in flight. Until then, the
    /// next step towards that.
    pub(super) fn prove_absence(&self, interim: &Verdict<'a>) -> Option<Decision<'a>> {
        let had = self.observed.stored().and_then(|status| status.shoot.as_ref());
        let created = had.is_some_and(|shoot| shoot.origin == Origin::Created);
        let in_flight = self.observed.state.creates.in_flight_until(created && !self.recreating());
        match (in_flight, self.observed.live.shoot_read_at) {
            (Some(until), _) if self.observed.now() < until => Some(interim.clone().until(until)),
            (_, Some(read_at)) if in_flight.is_none_or(|until| until <= read_at) => None,
            _ => Some(interim.clone().then(Action::ReadShoot)),
        }
    }

    pub(super) fn recreating(&self) -> bool {
        self.observed.is_set(keys::runtime::RECREATE_SHOOT)
    }
}

fn status_names(observed: &Observation, shoot: &Shoot) -> bool {
    let stored = observed.stored().and_then(|status| status.shoot.as_ref());
    stored.is_some_and(|stored| stored.uid == shoot.metadata.uid)
}
