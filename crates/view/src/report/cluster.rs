//! What a report keeps of one cluster, whatever its kind.

use serde::Serialize;
use trellis_api::{ComponentVersion, ConditionStatus, Diagnosis, State, StepState, Timestamp};

use crate::explanation::{Explanation, StepView};
use crate::history::Incident;
use crate::name::Name;
use crate::redact::{redact, redact_diagnosis};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cluster {
    pub name: String,
    pub namespace: String,
    pub provider: String,
    pub region: String,
    pub standing: Standing,
    /// Whether its spec is rolled out, however healthy it is.
    #[serde(skip)]
    pub running: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shoot: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activity: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<StepView>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failing_checks: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub upkeep: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<ComponentVersion>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diagnoses: Vec<Diagnosis>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Standing {
    Troubled,
    Pending,
    Terminating,
    Ready,
    Hibernated,
    /// Known only from its incidents.
    #[default]
    Gone,
}

impl From<Explanation<'_>> for Cluster {
    fn from(mut view: Explanation) -> Self {
        let failing = view.health.iter().filter(|check| check.status == ConditionStatus::False);
        let failing_checks: Vec<_> = failing.map(|check| check.type_.clone()).collect();
        let is_sound = view.diagnoses.is_empty() && failing_checks.is_empty() && !view.stalled;
        view.diagnoses.iter_mut().for_each(redact_diagnosis);
        Self {
            standing: match view.state {
                State::Ready if is_sound && view.hibernated => Standing::Hibernated,
                State::Ready if is_sound => Standing::Ready,
                State::Pending if is_sound => Standing::Pending,
                State::Terminating if is_sound => Standing::Terminating,
                _ => Standing::Troubled,
            },
            name: view.name,
            namespace: view.namespace.unwrap_or_default(),
            provider: view.provider.to_owned(),
            region: view.region.to_owned(),
            running: view.state == State::Ready,
            shoot: view.shoot.map(|shoot| shoot.name.clone()),
            seed: view.shoot.and_then(|shoot| shoot.seed.clone()),
            created: view.created,
            activity: view.activity.map(redact),
            steps: view.steps,
            failing_checks,
            upkeep: view.upkeep.iter().map(|due| redact(&due.message)).collect(),
            versions: view.versions.to_vec(),
            diagnoses: view.diagnoses,
        }
    }
}

impl Cluster {
    pub(super) fn gone(Incident { namespace, spec, .. }: &Incident) -> Self {
        Self {
            name: spec.runtime.clone(),
            namespace: namespace.clone(),
            provider: spec.provider.clone(),
            region: spec.region.clone(),
            shoot: spec.shoot.clone(),
            seed: spec.seed.clone(),
            created: spec.runtime_created_at.as_ref().map(|time| time.0),
            ..Self::default()
        }
    }

    pub fn id(&self) -> Name<'_> {
        Name { namespace: &self.namespace, name: &self.name }
    }

    /// How long its creation took, while its steps are still those of the creation.
    pub(super) fn create_seconds(&self) -> Option<i64> {
        let done = |step: &StepView| step.seconds.filter(|_| step.state == StepState::Done);
        self.steps.iter().map(done).sum::<Option<i64>>().filter(|_| !self.steps.is_empty())
    }
}
