//! What both readers return: a status with the steps, conditions and diagnoses of a Runtime's.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use serde::Serialize;
use trellis_api::{
    Component, ComponentVersion, Condition, ConditionStatus, ConditionType, Diagnosis, Milestone,
    Retry, Runtime, RuntimeStatus, State, Step, StepName, StepState, Timestamp,
};
use trellis_diagnose::{is_advice, sanitize};

const MAX_DIAGNOSES: usize = 5;
pub(crate) const NAME_BYTES: usize = 256;
pub(crate) const TEXT_BYTES: usize = 500;

/// The kind of object that stands for a cluster.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Kind {
    Cluster,
    Shoot,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Cluster => "Cluster",
            Self::Shoot => "Shoot",
        }
    }

    /// The kind and the name in `cluster/NAME` or `shoot/NAME`, in any of kubectl's spellings.
    pub fn split(id: &str) -> Option<(Self, &str)> {
        let (resource, name) = id.split_once('/')?;
        let resource = resource.to_ascii_lowercase();
        let kind = match resource.split_once('.').unwrap_or((&resource, "")) {
            ("cl" | "cluster" | "clusters", "" | "cluster.x-k8s.io") => Self::Cluster,
            ("shoot" | "shoots", "" | "core.gardener.cloud") => Self::Shoot,
            _ => return None,
        };
        Some((kind, name))
    }

    /// `cluster/NAME` or `shoot/NAME`.
    pub fn id(self, name: &str) -> String {
        format!("{}/{name}", self.as_str().to_ascii_lowercase())
    }
}

/// Where a cluster stands, and why.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClusterStatus {
    pub kind: Kind,
    /// Its name, namespace, UID, and the times of its creation and deletion.
    pub metadata: ObjectMeta,
    pub provider: String,
    pub region: String,
    /// The version of Kubernetes that is asked for.
    pub version: String,
    /// Whether its controllers are told to leave it alone, so that its status is stale.
    pub paused: bool,
    pub status: RuntimeStatus,
    /// When time alone may change the status.
    pub requeue_at: Option<Timestamp>,
}

impl ClusterStatus {
    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn namespace(&self) -> &str {
        self.metadata.namespace.as_deref().unwrap_or_default()
    }

    /// What is wrong, if anything is. Advice about a healthy cluster does not count.
    pub fn leading(&self) -> Option<&Diagnosis> {
        self.status.diagnoses.first().filter(|leading| !is_advice(leading))
    }

    /// The same as a Runtime that is stored nowhere, for the views that take one.
    pub fn to_runtime(&self) -> Runtime {
        let (metadata, mut status) = (self.metadata.clone(), self.status.clone());
        // The views time the steps from the creation only in a first generation.
        status.observed_generation = (!status.provisioning_completed).then_some(1);
        let status = Some(status);
        let mut runtime = Runtime { metadata, status, ..Runtime::default() };
        runtime.spec.shoot.provider.type_.clone_from(&self.provider);
        runtime.spec.shoot.region.clone_from(&self.region);
        runtime
    }
}

/// What a reader has found, from which the summary conditions follow.
pub(crate) struct Facts {
    pub(crate) state: State,
    /// Whether its creation is behind it.
    pub(crate) has_been_ready: bool,
    pub(crate) steps: Vec<Step>,
    pub(crate) health: Vec<Condition>,
    pub(crate) diagnoses: Vec<Diagnosis>,
    /// What is under way, for when no diagnosis has more to say.
    pub(crate) activity: (Milestone, String),
    /// Since when the leading diagnosis holds, or else the state.
    pub(crate) since: Timestamp,
}

impl Facts {
    pub(crate) fn into_status(self, version: &str) -> RuntimeStatus {
        let Self { state, has_been_ready, steps, health, mut diagnoses, activity, since } = self;
        diagnoses.truncate(MAX_DIAGNOSES);
        let leading = diagnoses.first().filter(|leading| !is_advice(leading));
        let (reason, message) = match leading {
            Some(leading) => (leading.cause.as_str(), leading.message()),
            None => (activity.0.as_str(), activity.1),
        };
        let summary = |type_, status| condition(type_, status, reason, &message, since);
        let worst = |status| health.iter().find(|check| check.status == status);
        let failing = worst(ConditionStatus::False);

        let is_ready = state == State::Ready && leading.is_none() && failing.is_none();
        let ready = if is_ready { ConditionStatus::True } else { ConditionStatus::False };
        let mut conditions = vec![summary(ConditionType::Ready, ready)];
        if leading.is_some_and(|leading| leading.retry == Retry::NeedsAction) {
            conditions.push(summary(ConditionType::Stalled, ConditionStatus::True));
        } else if state != State::Ready {
            conditions.push(summary(ConditionType::Reconciling, ConditionStatus::True));
        }
        let healthy = failing.or(worst(ConditionStatus::Unknown)).or(health.first());
        let healthy = healthy.map(|check| Condition {
            type_: ConditionType::Healthy.as_str().to_owned(),
            ..check.clone()
        });
        conditions.extend(health.into_iter().chain(healthy));

        let version = Some(version.trim_start_matches('v')).filter(|it| !it.is_empty());
        let mut status = RuntimeStatus::default();
        status.state = state;
        status.provisioning_completed = has_been_ready;
        status.steps = steps;
        status.versions.extend(version.map(|it| ComponentVersion::new(Component::Kubernetes, it)));
        status.conditions = conditions;
        status.diagnoses = diagnoses;
        status
    }
}

pub(crate) fn condition(
    type_: ConditionType,
    status: ConditionStatus,
    reason: &str,
    message: &str,
    since: Timestamp,
) -> Condition {
    Condition {
        type_: type_.as_str().to_owned(),
        status,
        reason: reason.to_owned(),
        message: sanitize(message, 2 * TEXT_BYTES),
        observed_generation: None,
        last_transition_time: Time(since),
    }
}

pub(crate) fn step(name: StepName, state: StepState, since: Option<Timestamp>) -> Step {
    Step {
        name,
        state,
        since: since.filter(|_| state != StepState::Waiting).map(Time),
        moved_at: None,
    }
}
