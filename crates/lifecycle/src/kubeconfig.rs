//! When a GardenerCluster's kubeconfig is replaced, and what its status says.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;
use trellis_api::gardener::Shoot;
use trellis_api::{
    Cause, Condition, ConditionStatus, Diagnosis, GardenerCluster, GardenerClusterStatus, Owner,
    Retry, SignedDuration, Timestamp, keys,
};
use trellis_diagnose::{gist, sanitize};

use crate::model::backoff::Denials;
pub use crate::model::secret::{Granted, StoredKubeconfig};
use crate::model::timing::{after, jittered, retry_at, whole_seconds};
use crate::model::{Outage, Policy, Seen, annotations};

const CONDITION: &str = "KubeconfigManagement";
const READY: &str = "Ready";
const ERROR: &str = "Error";
const CREATED: &str = "KubeconfigSecretCreated";
const ROTATED: &str = "KubeconfigSecretRotated";
/// However wrong the clocks or addresses are, Gardener is not asked in a loop.
const MIN_INTERVAL: SignedDuration = SignedDuration::from_secs(5);

pub struct Observation<'a> {
    pub now: Timestamp,
    pub policy: &'a Policy,
    pub cluster: &'a GardenerCluster,
    pub secret: Option<&'a StoredKubeconfig>,
    pub shoot: Seen<&'a Shoot>,
    pub outage: Option<&'a Outage>,
    /// `None` if no Runtime has this id; else whether one that has is bound to the project served.
    pub runtime_bound_here: Option<bool>,
    pub state: &'a RotationState,
}

#[derive(Debug, PartialEq)]
pub enum Action {
    /// Fetch a new kubeconfig and write it over the old one, which is `stale` if this says why.
    Renew {
        stale: Option<Box<Diagnosis>>,
    },
    ClearForce,
    WriteStatus(GardenerClusterStatus),
}

#[derive(Debug, Default)]
pub struct Decision {
    pub action: Option<Action>,
    /// What the Runtime should say about its kubeconfig.
    pub error: Option<Diagnosis>,
    pub requeue_at: Option<Timestamp>,
}

/// Which request failed. KIM's reasons tell these apart.
#[derive(Clone, Copy, Debug)]
pub enum Failure {
    Check,
    Fetch,
    Create,
    Update,
}

impl Failure {
    fn reason(self) -> &'static str {
        match self {
            Self::Check => "FailedToCheckSecret",
            Self::Fetch => "FailedToGetKubeconfig",
            Self::Create => "ConditionReasonFailedToCreateSecret",
            Self::Update => "FailedToUpdateSecret",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct RotationState {
    /// Without a diagnosis, it was only too early.
    failure: Option<Box<(Failure, Diagnosis)>>,
    attempts: u32,
    denials: Denials,
    not_before: Option<Timestamp>,
    rotated: Option<bool>,
    force_handled: bool,
    invalidated: bool,
}

impl RotationState {
    pub fn renewed(&mut self, observed: &Observation, now: Timestamp) {
        *self = Self {
            not_before: Some(after(now, MIN_INTERVAL)),
            rotated: Some(observed.secret.is_some()),
            force_handled: is_forced(observed.cluster),
            ..Self::default()
        };
    }

    /// Records a failed renewal. Without a diagnosis it came too early, which is no fault.
    pub fn failed(
        &mut self,
        observed: &Observation,
        failure: Option<(Failure, Diagnosis)>,
        now: Timestamp,
    ) {
        let failure =
            failure.map(|(step, found)| (step, self.denials.soften(&found).unwrap_or(found)));
        let definite = failure.as_ref().is_some_and(|(_, found)| found.retry == Retry::NeedsAction);
        self.not_before = Some(match definite {
            true => after(now, observed.policy.recheck_interval),
            false => retry_at(now, self.attempts, (observed.cluster.uid(), self.attempts)),
        });
        self.attempts = self.attempts.saturating_add(1);
        self.failure = failure.map(Box::new);
    }

    pub fn force_cleared(&mut self) {
        self.force_handled = false;
    }

    /// The stored kubeconfig was tried, and is no good whatever its annotations say.
    pub fn invalidate(&mut self) {
        self.invalidated = true;
    }
}

pub fn decide(observed: &Observation) -> Decision {
    let state = observed.state;
    if state.force_handled {
        return Decision { action: Some(Action::ClearForce), ..Decision::default() };
    }
    if let Some(fault) = misdirected_secret(observed) {
        return report(observed, Some((Failure::Check, fault)), None);
    }
    let due = due(observed);
    if observed.now < due {
        return report(observed, None, Some(due));
    }

    let shoot = match (observed.outage, observed.shoot) {
        (Some(outage), _) => {
            return report(observed, Some((Failure::Fetch, outage.diagnosis.clone())), None);
        }
        (None, Seen::Unknown) => return Decision::default(),
        (None, shoot) => shoot.present(),
    };
    if let Some(fault) = wrong_shoot(observed, shoot) {
        return report(observed, Some((Failure::Fetch, fault)), None);
    }
    let failure = state.failure.as_deref().cloned();
    match state.not_before.filter(|time| observed.now < *time) {
        Some(time) if failure.is_some() => report(observed, failure, Some(time)),
        Some(time) => Decision { requeue_at: Some(time), ..Decision::default() },
        None => {
            let stale =
                observed.secret.zip(shoot).and_then(|(secret, shoot)| secret.stale_endpoint(shoot));
            let action = Some(Action::Renew { stale: stale.map(Box::new) });
            Decision { action, error: failure.map(|(_, diagnosis)| diagnosis), requeue_at: None }
        }
    }
}

fn is_forced(cluster: &GardenerCluster) -> bool {
    cluster.annotations().contains_key(keys::kubeconfig::FORCE_ROTATION)
}

/// When the kubeconfig is to be replaced.
fn due(observed: &Observation) -> Timestamp {
    let wanted_key = &observed.cluster.spec.kubeconfig.secret.key;
    let sound = observed.secret.filter(|secret| {
        observed
            .shoot
            .present()
            .is_none_or(|shoot| secret.fits(shoot) && !secret.predates_authority(shoot))
            && secret.key.as_ref().is_none_or(|key| key == wanted_key)
            && !is_forced(observed.cluster)
            && !observed.state.invalidated
    });
    let Some(lifetime) = sound.and_then(|secret| secret.lifetime(observed.policy)) else {
        return Timestamp::MIN;
    };
    let ratio = observed.policy.rotation_ratio;
    let span = lifetime.end.duration_since(lifetime.start);
    after(
        lifetime.start,
        jittered(span, 0.85 * ratio..0.95 * ratio, (observed.cluster.uid(), lifetime.start)),
    )
}

fn misdirected_secret(observed: &Observation) -> Option<Diagnosis> {
    let (cluster, target) = (observed.cluster, &observed.cluster.spec.kubeconfig.secret);
    let diagnosis = if Some(&target.namespace) != cluster.metadata.namespace.as_ref() {
        let summary = format!(
            "A kubeconfig is not written to another namespace, such as {:?}.",
            target.namespace
        );
        Diagnosis::new(Cause::InvalidSpec, "secret-in-other-namespace", summary).with_remedy(
            "Set the GardenerCluster's spec.kubeconfig.secret.namespace to its own namespace.",
        )
    } else if observed.secret.is_some_and(|secret| !secret.belongs_to(&cluster.name_any())) {
        let summary =
            format!("The Secret {:?} exists and was not made for this cluster.", target.name);
        Diagnosis::new(Cause::NameConflict, "secret-of-other", summary)
            .with_remedy("Find out who uses it. Trellis makes its own once it is gone.")
    } else {
        return None;
    };
    Some(diagnosis.needs_action_by(Owner::User))
}

/// A name can pass to another tenant's Shoot, whose admin kubeconfig must not end up here.
fn wrong_shoot(observed: &Observation, shoot: Option<&Shoot>) -> Option<Diagnosis> {
    let name = &observed.cluster.spec.shoot.name;
    let (cause, rule, owner, summary) = match (shoot, observed.runtime_bound_here) {
        (_, Some(false)) => (
            Cause::OperatorMisconfigured,
            "kubeconfig-bound-elsewhere",
            Owner::Platform,
            format!("The Shoot {name:?} lives in another project than the operator serves."),
        ),
        (None, _) => (
            Cause::ShootVanished,
            "kubeconfig-without-shoot",
            Owner::User,
            format!("There is no Shoot {name:?}."),
        ),
        (Some(shoot), Some(true))
            if annotations::runtime_id(shoot) != observed.cluster.metadata.name.as_deref() =>
        {
            (
                Cause::ShootOwnedByOther,
                "kubeconfig-of-other-shoot",
                Owner::User,
                format!("The Shoot {name:?} does not carry this runtime id."),
            )
        }
        // Without a Runtime, only the Secret says which Shoot was meant.
        (Some(shoot), None)
            if observed.secret.is_some_and(|secret| secret.is_for_other_than(shoot))
                && annotations::runtime_id(shoot)
                    .is_some_and(|id| id != observed.cluster.name_any()) =>
        {
            (
                Cause::ShootOwnedByOther,
                "kubeconfig-of-later-shoot",
                Owner::User,
                format!(
                    "The name {name:?} has passed to a Runtime's Shoot. If that one is meant, delete the Secret."
                ),
            )
        }
        (Some(_), _) => return None,
    };
    Some(Diagnosis::new(cause, rule, summary).needs_action_by(owner))
}

/// Writes the status if its meaning changed.
fn report(
    observed: &Observation,
    failure: Option<(Failure, Diagnosis)>,
    requeue_at: Option<Timestamp>,
) -> Decision {
    let stored = observed.cluster.status.as_ref();
    let earlier =
        stored.and_then(|status| status.conditions.iter().find(|found| found.type_ == CONDITION));
    let (state, status, reason, message) = match (&failure, observed.state.rotated) {
        (Some((failure, diagnosis)), _) => {
            let message = format!("{} {}", diagnosis.message(), diagnosis.evidence);
            (ERROR, ConditionStatus::False, failure.reason(), sanitize(message.trim_end(), 1024))
        }
        (None, Some(true)) => {
            (READY, ConditionStatus::True, ROTATED, "The kubeconfig was replaced.".to_owned())
        }
        (None, _) => {
            (READY, ConditionStatus::True, CREATED, "The kubeconfig is stored.".to_owned())
        }
    };
    let nothing_new = failure.is_none() && observed.state.rotated.is_none();
    let same = stored.is_some_and(|stored| stored.state.as_deref() == Some(state))
        && earlier.is_some_and(|earlier| {
            earlier.status == status
                && (nothing_new
                    || earlier.reason == reason && gist(&earlier.message) == gist(&message))
        });

    let action = (!same).then(|| {
        let unchanged = earlier.filter(|earlier| earlier.status == status);
        let condition = Condition {
            type_: CONDITION.to_owned(),
            status,
            reason: reason.to_owned(),
            message,
            observed_generation: observed.cluster.metadata.generation,
            last_transition_time: unchanged.map_or(Time(whole_seconds(observed.now)), |earlier| {
                earlier.last_transition_time.clone()
            }),
        };
        Action::WriteStatus(GardenerClusterStatus {
            state: Some(state.to_owned()),
            conditions: vec![condition],
        })
    });
    Decision { action, error: failure.map(|(_, diagnosis)| diagnosis), requeue_at }
}
