//! Everything that is known about one Runtime at one moment.

use std::borrow::Cow;

use kube::ResourceExt;
use trellis_api::gardener::{CloudProfile, HealthCheck, Shoot};
use trellis_api::{
    CauseGroup, ConditionStatus, ConditionType, Diagnosis, GardenerCluster, Retry, Runtime,
    RuntimeStatus, SignedDuration, State, StepName, StepState, Timestamp,
};
use trellis_diagnose::Catalogue;
use trellis_shoot::Context;

use super::audit_log::AuditLogs;
use super::caches::{LastSync, caches};
use super::claim::Claim;
use super::diagnoses;
use super::facts::Kubeconfig;
use super::landscape::Landscape;
use super::live::LiveReads;
use super::policy::Policy;
use super::secret::StoredKubeconfig;
use super::seen::Seen;
use super::state::ReconcileState;
use super::timing::after;

/// Gardener as a whole is unreachable, or denies the operator access.
#[derive(Clone, Debug)]
pub struct Outage {
    pub since: Timestamp,
    pub diagnosis: Diagnosis,
    /// Since when it has had this cause.
    pub cause_since: Timestamp,
}

impl Outage {
    /// From when it stalls a Runtime, if it ever does. An API server that has just started denies
    /// everyone until it has read its roles, also at the end of a long outage.
    pub(crate) fn stalls_from(&self, policy: &Policy) -> Option<Timestamp> {
        let needs_action = self.diagnosis.retry == Retry::NeedsAction;
        needs_action.then(|| after(self.cause_since, policy.grace_period))
    }
}

#[derive(Clone, Copy)]
pub struct Observation<'a> {
    pub policy: &'a Policy,
    pub catalogue: &'a Catalogue,
    /// The configuration, the cloud profile, and the time.
    pub context: &'a Context<'a>,
    /// Changes whenever anything in `context` but the time does.
    pub context_revision: u64,
    /// `None` until its identity has been read.
    pub landscape: Option<&'a Landscape>,
    pub outage: Option<&'a Outage>,
    /// The UID of the Runtimes' namespace. It is read when first needed, and `Absent` if that is denied.
    pub control_plane: Seen<&'a str>,
    /// The installed CRD is an earlier release's, and drops the newer fields of the status.
    pub crd_is_outdated: bool,
    /// How many Runtimes there are.
    pub fleet_size: usize,

    pub runtime: &'a Runtime,
    /// Why the Runtime's spec could not be decoded. It then reads as empty.
    pub unreadable_spec: Option<&'a str>,
    /// It was deleted with `--cascade=orphan`. The garbage collector soon removes the trace of that.
    pub orphan_requested: bool,
    /// The other Runtimes that want the same Shoot or the same id.
    pub rivals: &'a [Claim],
    /// How many updates that replace nodes are failing in the fleet. Only counted under a limit.
    pub failing_rollouts: usize,
    /// The cached Shoot, or why it could not be decoded.
    pub shoot: Seen<Result<&'a Shoot, &'a str>>,
    /// The cloud profile that the cached Shoot names, which need not be the configuration's.
    pub shoot_profile: Seen<&'a CloudProfile>,
    pub cluster: Seen<&'a GardenerCluster>,
    pub secret: Seen<&'a StoredKubeconfig>,
    /// Why the latest attempt to store the kubeconfig failed.
    pub kubeconfig_error: Option<&'a Diagnosis>,
    /// `None` while that feature is off. Nothing is decided before they have been listed.
    pub audit_logs: Option<&'a AuditLogs>,
    /// Changes with each source of the runtime bootstrapper. `None` while that is off.
    pub bootstrapper_sources: Option<&'a str>,

    /// These take precedence over the caches.
    pub live: &'a LiveReads,
    pub state: &'a ReconcileState,
}

impl<'a> Observation<'a> {
    pub(crate) fn now(&self) -> Timestamp {
        self.context.now
    }

    pub(crate) fn generation(&self) -> i64 {
        self.runtime.metadata.generation.unwrap_or_default()
    }

    pub(crate) fn uid(&self) -> &'a str {
        self.runtime.metadata.uid.as_deref().unwrap_or_default()
    }

    pub(crate) fn annotation(&self, key: &str) -> Option<&'a str> {
        self.runtime.annotations().get(key).map(String::as_str)
    }

    pub(crate) fn is_set(&self, switch: &str) -> bool {
        self.annotation(switch) == Some("true")
    }

    pub(crate) fn stored(&self) -> Option<&'a RuntimeStatus> {
        self.runtime.status.as_ref()
    }

    pub(crate) fn latest_shoot(&self) -> Seen<Result<&'a Shoot, &'a str>> {
        self.live.shoot().or(self.shoot)
    }

    pub(crate) fn latest_cluster(&self) -> Seen<&'a GardenerCluster> {
        self.live.cluster.as_ref().or(self.cluster)
    }

    /// The stored state, provided that it describes the current generation.
    pub(crate) fn current_state(&self) -> Option<State> {
        let status = self.stored()?;
        let generation = match status.condition(ConditionType::Ready) {
            Some(ready) => ready.observed_generation,
            // KIM records no generation, so assume the one that this process first saw.
            None if status.state != State::Pending => Some(self.state.first_generation),
            None => None,
        };
        (generation == Some(self.generation())).then_some(status.state)
    }

    /// Whether the stored status was written by Trellis, and not by KIM or the CRD's default.
    pub(crate) fn has_own_status(&self) -> bool {
        self.stored().is_some_and(|status| status.condition(ConditionType::Ready).is_some())
    }

    /// The step that the stored status shows for the current generation.
    pub(crate) fn step_under_way(&self) -> Option<StepName> {
        let mut steps = self.current_state().and(self.stored())?.steps.iter();
        Some(steps.find(|step| matches!(step.state, StepState::Running | StepState::Failed))?.name)
    }

    /// Gardener shows a failing check as `Progressing` during any run without errors. This gives
    /// the Shoot with `False` again where status has that, and the reason still names a failure.
    pub(crate) fn unmasked<'s>(&self, shoot: &'s Shoot) -> Cow<'s, Shoot> {
        let is_masked = |check: &HealthCheck| {
            let stored = || self.stored()?.condition(check.type_.parse().ok()?);
            check.status == "Progressing"
                && stored().is_some_and(|stored| stored.status == ConditionStatus::False)
                && self.catalogue.diagnose_check(check).is_some()
        };
        // While a cluster is being built, failing checks are expected.
        let was_ready = self.stored().is_some_and(|status| status.provisioning_completed);
        let mut unmasked = Cow::Borrowed(shoot);
        for (index, check) in shoot.status.conditions.iter().enumerate() {
            if was_ready && is_masked(check) {
                "False".clone_into(&mut unmasked.to_mut().status.conditions[index].status);
            }
        }
        unmasked
    }

    /// Whether the Secret holds a kubeconfig that should work for `shoot`, which is ours.
    pub(crate) fn kubeconfig(&self, shoot: &Shoot) -> Kubeconfig {
        let Some(cluster) = self.cluster.present() else { return Kubeconfig::Pending };
        let (id, served) = (cluster.name_any(), &cluster.spec.shoot.name);
        if *served != shoot.metadata.name {
            return Kubeconfig::Failing(Box::new(diagnoses::cluster_serves_other(&id, served)));
        }
        let secret = self.secret.present();
        let usable = secret.is_some_and(|secret| {
            secret.belongs_to(&id)
                && secret.fits(shoot)
                && secret.lifetime(self.policy).is_some_and(|lifetime| self.now() < lifetime.end)
        });
        if usable {
            return Kubeconfig::Usable;
        }
        let error = self.rotation_error().cloned().or_else(|| secret?.stale_endpoint(shoot));
        error.map_or(Kubeconfig::Pending, |error| Kubeconfig::Failing(Box::new(error)))
    }

    /// When the stored kubeconfig expires, and from when that is reported. A renewal that is not
    /// known to fail gets a moment first, also after a restart.
    pub(crate) fn kubeconfig_expiry(&self) -> Option<(Timestamp, Timestamp)> {
        let expiry = self.secret.present()?.lifetime(self.policy)?.end;
        let stored = self.stored().and_then(|status| status.condition(ConditionType::Reachable));
        let failing = self.kubeconfig_error.is_some()
            || stored.is_some_and(|it| it.status == ConditionStatus::False);
        let patient = after(expiry.max(self.state.first_seen), SignedDuration::from_secs(10));
        Some((expiry, if failing { expiry } else { patient }))
    }

    /// For a Shoot that is ours, an error that calls it missing or another's is out of date.
    pub(crate) fn rotation_error(&self) -> Option<&'a Diagnosis> {
        self.kubeconfig_error.filter(|error| error.cause.group() != CauseGroup::Ownership)
    }

    pub(crate) fn last_cache_sync(&self) -> Option<&'a LastSync> {
        self.state.caches.as_ref()?.last.as_ref()
    }

    /// The latest look at the registry caches, if it was about this generation.
    pub(crate) fn current_cache_sync(&self) -> Option<&'a LastSync> {
        self.last_cache_sync().filter(|last| last.generation == self.generation())
    }

    /// Whether the Runtime has registry caches, or Gardener may still hold their credentials.
    pub(crate) fn uses_caches(&self) -> bool {
        let stored = || self.stored()?.condition(ConditionType::RegistryCacheConfigured);
        let last = self.last_cache_sync();
        !caches(self.runtime).is_empty()
            || last.map_or_else(|| stored().is_some(), |last| last.result.in_use)
    }

    /// Whether more updates are failing than `--max-failed-rollouts` allows.
    pub(crate) fn brake_holds(&self) -> bool {
        self.policy.max_failed_rollouts.is_some_and(|limit| self.failing_rollouts > limit)
    }

    /// When the outage outlasts its grace period.
    pub(crate) fn grace_ends(&self) -> Option<Timestamp> {
        self.outage.map(|outage| after(outage.since, self.policy.grace_period))
    }

    pub(crate) fn past_grace(&self) -> bool {
        self.grace_ends().is_some_and(|end| end <= self.now())
    }
}
