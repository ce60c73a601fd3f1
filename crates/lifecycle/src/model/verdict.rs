//! The part of a decision that ends up in status.

use trellis_api::gardener::Shoot;
use trellis_api::{Diagnosis, Milestone, Retry};

/// The first thing that is not done yet.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Stage {
    /// Gardener has not accepted this generation.
    Submission,
    Rollout,
    Kubeconfig,
    Namespace,
    Oidc,
    Administrators,
    AuditLog,
    AuditCredentials,
    Bootstrapper,
    RegistryCache,
    Done,
    Deletion,
}

#[derive(Clone, Debug)]
pub struct Verdict<'a> {
    pub(crate) stage: Stage,
    pub(crate) progress: Progress,
    /// What is under way, for when no diagnosis has more to say.
    pub(crate) milestone: Milestone,
    pub(crate) message: String,
    pub(crate) diagnoses: Vec<Diagnosis>,
    /// The first of them stalls the Runtime, although its state is `Ready` and it may be healthy.
    pub(crate) stalls: bool,
    /// Other problems of the cluster, which do not block this stage.
    pub(crate) secondary_diagnoses: Vec<Diagnosis>,
    /// The Shoot, if it is ours.
    pub(crate) shoot: Option<&'a Shoot>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Progress {
    /// An attempt is about to be made. A `Failed` stays until it succeeds.
    Trying,
    Working,
    /// Waiting on purpose, so no budget runs.
    Paused,
    /// Nothing will succeed until someone acts.
    Stalled,
    Ready,
}

impl<'a> Verdict<'a> {
    pub(crate) fn new(
        stage: Stage,
        progress: Progress,
        milestone: Milestone,
        message: impl Into<String>,
    ) -> Self {
        let message = message.into();
        Self {
            stage,
            progress,
            milestone,
            message,
            diagnoses: Vec::new(),
            stalls: false,
            secondary_diagnoses: Vec::new(),
            shoot: None,
        }
    }

    /// Blocked by `diagnoses`. That is no failure if all of them can clear by themselves.
    pub(crate) fn stalled(stage: Stage, diagnoses: Vec<Diagnosis>) -> Self {
        let transient = diagnoses.iter().all(|found| found.retry == Retry::Automatic);
        let progress = if transient { Progress::Working } else { Progress::Stalled };
        Self::new(stage, progress, Milestone::Waiting, "").because(diagnoses)
    }

    pub(crate) fn ready() -> Self {
        Self::new(Stage::Done, Progress::Ready, Milestone::Ready, "The cluster is ready.")
    }

    pub(crate) fn because(mut self, diagnoses: impl IntoIterator<Item = Diagnosis>) -> Self {
        self.diagnoses.extend(diagnoses);
        self
    }
}
