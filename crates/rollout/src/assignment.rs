//! The annotation that gives a Runtime to a rollout, and then records how that went.

use kube::ResourceExt;
use serde::{Deserialize, Serialize};
use trellis_api::keys::runtime::ROLLOUT_PREFIX;
use trellis_api::{Runtime, Timestamp};

use crate::readiness::Note;

/// A stored format. The rollout writes it first, and the Runtime's reconcile from then on.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Assignment {
    /// The rollout's id, which ends the annotation's key.
    #[serde(skip)]
    pub id: String,
    pub rollout: String,
    /// A copy of a Runtime has its annotations, but not its assignments.
    pub runtime: String,
    pub stage: String,
    pub started_at: Timestamp,
    /// Whether `Healthy` was `True`, so that it must be again.
    pub was_healthy: bool,
    /// The rollout's latest resume at the start. After another, a refused change is tried again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resume: Option<String>,
    #[serde(flatten)]
    pub state: AssignmentState,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(tag = "state", rename_all_fields = "camelCase")]
pub enum AssignmentState {
    /// The Shoot does not have the change yet.
    Requested,
    /// Gardener has accepted the change.
    Applied,
    /// The Runtime is `Ready` with it, and no less healthy than before.
    Finished { finished_at: Timestamp },
    /// Trellis's own checks found that the change does not fit this cluster.
    Ineligible(Note),
    /// Gardener refused it.
    Refused(Note),
}

impl Assignment {
    /// A damaged annotation counts as none, and the Shoot's own record prevents a second write.
    pub fn all(runtime: &Runtime) -> impl Iterator<Item = Self> {
        runtime.annotations().iter().filter_map(|(key, value)| {
            let id = key.strip_prefix(ROLLOUT_PREFIX)?.to_owned();
            let found = Self { id, ..serde_json::from_str(value).ok()? };
            (runtime.metadata.name.as_ref() == Some(&found.runtime)).then_some(found)
        })
    }

    pub fn key(&self) -> String {
        format!("{ROLLOUT_PREFIX}{}", self.id)
    }

    pub fn value(&self) -> String {
        serde_json::to_string(self).expect("it has only strings as keys")
    }

    /// Whether the Runtime's reconcile still has to act on it.
    pub fn is_open(&self) -> bool {
        matches!(self.state, AssignmentState::Requested | AssignmentState::Applied)
    }
}
