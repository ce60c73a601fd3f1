//! The few fields of a Runtime that the summary needs.

use kube::Resource;
use kube::core::ObjectMeta;
use serde::{Deserialize, Deserializer};
use trellis_api::{
    Cause, CauseGroup, Component, ComponentVersion, ConditionStatus, Diagnosis, Milestone, Runtime,
    State, StepState, Timestamp,
};

use crate::name::Name;

#[derive(Clone, Debug, Deserialize, Resource)]
#[resource(inherit = Runtime)]
pub struct Entry {
    #[serde(deserialize_with = "names_only")]
    metadata: ObjectMeta,
    #[serde(default)]
    spec: Spec,
    #[serde(default)]
    status: Status,
}

/// `managedFields` and the last applied configuration are most of an object's bytes.
fn names_only<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectMeta, D::Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Names {
        name: Option<String>,
        namespace: Option<String>,
        resource_version: Option<String>,
    }

    let Names { name, namespace, resource_version } = Names::deserialize(deserializer)?;
    Ok(ObjectMeta { name, namespace, resource_version, ..ObjectMeta::default() })
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Spec {
    shoot: ShootSpec,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct ShootSpec {
    region: String,
    provider: Provider,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Provider {
    r#type: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Status {
    state: State,
    conditions: Vec<Condition>,
    diagnoses: Vec<Diagnosis>,
    steps: Vec<Step>,
    shoot: ShootStatus,
    versions: Vec<ComponentVersion>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct ShootStatus {
    seed: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Condition {
    r#type: Kind,
    status: ConditionStatus,
    #[serde(default)]
    reason: String,
    last_transition_time: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
enum Kind {
    Ready,
    Stalled,
    Healthy,
    Reachable,
    #[serde(other)]
    Other,
}

#[derive(Clone, Debug, Deserialize)]
struct Step {
    state: StepState,
    since: Option<Timestamp>,
}

impl Entry {
    pub(super) fn name(&self) -> Name<'_> {
        Name {
            namespace: self.metadata.namespace.as_deref().unwrap_or_default(),
            name: self.metadata.name.as_deref().unwrap_or_default(),
        }
    }

    pub(super) fn provider(&self) -> &str {
        &self.spec.shoot.provider.r#type
    }

    pub(super) fn region(&self) -> &str {
        &self.spec.shoot.region
    }

    pub(super) fn seed(&self) -> &str {
        &self.status.shoot.seed
    }

    pub(super) fn state(&self) -> State {
        self.status.state
    }

    pub(super) fn versions(&self) -> &[ComponentVersion] {
        &self.status.versions
    }

    /// The control plane's version.
    pub(super) fn kubernetes(&self) -> Option<&ComponentVersion> {
        self.versions().iter().find(|it| it.component == Component::Kubernetes && it.pool.is_none())
    }

    pub(super) fn is_hibernated(&self) -> bool {
        let reachable = self.condition(Kind::Reachable, ConditionStatus::Unknown);
        reachable.is_some_and(|reachable| reachable.reason == Milestone::Hibernated.as_str())
    }

    /// The upkeep that is due, which is no trouble yet.
    pub(super) fn upkeep(&self) -> impl Iterator<Item = Cause> {
        let causes = self.status.conditions.iter().filter_map(|it| it.reason.parse::<Cause>().ok());
        causes.filter(|cause| cause.group() == CauseGroup::Maintenance)
    }

    pub(super) fn diagnosis(&self) -> Option<&Diagnosis> {
        self.status.diagnoses.first()
    }

    /// What is wrong, if anything is. A status that KIM wrote fails without a diagnosis.
    pub(super) fn cause(&self) -> Option<Cause> {
        let alarm = (self.condition(Kind::Stalled, ConditionStatus::True))
            .or_else(|| self.condition(Kind::Healthy, ConditionStatus::False));
        (self.diagnosis().map(|leading| leading.cause))
            .or_else(|| alarm.map(|alarm| alarm.reason.parse().unwrap_or(Cause::Unclassified)))
            .or((self.state() == State::Failed).then_some(Cause::Unclassified))
    }

    /// When the trouble began, by the most specific time in the status.
    pub(super) fn troubled_since(&self) -> Option<Timestamp> {
        let step = |state| self.status.steps.iter().find(|step| step.state == state)?.since;
        step(StepState::Failed)
            .or_else(|| self.since(Kind::Stalled, ConditionStatus::True))
            .or_else(|| step(StepState::Running))
            .or_else(|| self.since(Kind::Healthy, ConditionStatus::False))
            .or_else(|| self.since(Kind::Ready, ConditionStatus::False))
    }

    fn since(&self, kind: Kind, status: ConditionStatus) -> Option<Timestamp> {
        self.condition(kind, status)?.last_transition_time
    }

    fn condition(&self, kind: Kind, status: ConditionStatus) -> Option<&Condition> {
        self.status.conditions.iter().find(|found| found.r#type == kind && found.status == status)
    }
}
