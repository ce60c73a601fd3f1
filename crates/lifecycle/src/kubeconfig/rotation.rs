//! When a GardenerCluster's kubeconfig is replaced, and what its status says.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;
use trellis_api::gardener::Shoot;
use trellis_api::{
    Cause, Condition, ConditionStatus, Diagnosis, GardenerCluster, GardenerClusterStatus, Owner,
    Retry, SignedDuration, Timestamp, keys,
};
use trellis_diagnose::{error_fingerprint, sanitize};

use super::owner::{Owners, is_protected};
use crate::model::backoff::Denials;
use crate::model::secret::StoredKubeconfig;
use crate::model::timing::{after, jittered, retry_at, whole_seconds};
use crate::model::{Outage, Policy, Seen};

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
    pub owners: Owners<'a>,
    pub state: &'a RotationState,
}

#[derive(Debug, PartialEq)]
pub enum Action {
    /// Fetch a new kubeconfig and write it over the old one, which is `stale` if this says why.
    Renew {
        stale: Option<Box<Diagnosis>>,
    },
    ClearForce,
    /// Add the protection finalizer to the GardenerCluster, or remove it.
    ProtectCluster(bool),
    ProtectSecret(bool),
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
    let decision = rotate(observed);
    Decision { action: decision.action.or_else(|| protect(observed)), ..decision }
}

/// Only finalizers keep a kubeconfig when its namespace or the CRD is deleted. The server accepts
/// no new one on an object that is being deleted.
fn protect(observed: &Observation) -> Option<Action> {
    let cluster = observed.cluster;
    let wanted = is_protected(observed.owners.runtimes, Some(&cluster.spec.shoot.name));
    let differs = |has: bool, deleting: bool| has != wanted && (has || !deleting);
    let secret = observed.secret.filter(|secret| secret.belongs_to(&cluster.name_any()));
    if secret.is_some_and(|secret| differs(secret.protected, secret.deleting)) {
        return Some(Action::ProtectSecret(wanted));
    }
    let has = cluster.finalizers().iter().any(|name| name == keys::PROTECTION_FINALIZER);
    differs(has, cluster.metadata.deletion_timestamp.is_some())
        .then_some(Action::ProtectCluster(wanted))
}

fn rotate(observed: &Observation) -> Decision {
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
            let later = outage.stalls_from(observed.policy).filter(|from| observed.now < *from);
            let (fault, owner) = (outage.diagnosis.clone(), outage.diagnosis.owner);
            let fault = if later.is_some() { fault.retried_for(owner) } else { fault };
            return report(observed, Some((Failure::Fetch, fault)), later);
        }
        (None, Seen::Unknown) => return Decision::default(),
        (None, shoot) => shoot.present(),
    };
    if let Some(fault) = observed.owners.refusal(observed.cluster, observed.secret, shoot) {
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
                    || earlier.reason == reason
                        && error_fingerprint(&earlier.message) == error_fingerprint(&message))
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
