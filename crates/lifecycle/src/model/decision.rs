//! The result of `decide`.

use trellis_api::Timestamp;
use trellis_api::gardener::Shoot;

use super::action::Action;
use super::timing::earliest;
use super::verdict::Verdict;

#[derive(Debug)]
pub struct Decision<'a> {
    pub action: Option<Action>,
    /// `None` when nothing is known that is better than the stored status.
    pub verdict: Option<Verdict<'a>>,
    /// When to decide again, even if nothing is seen to change.
    pub requeue_at: Option<Timestamp>,
}

impl<'a> Verdict<'a> {
    pub(crate) fn rest(self) -> Decision<'a> {
        Decision { action: None, verdict: Some(self), requeue_at: None }
    }

    pub(crate) fn then(self, action: Action) -> Decision<'a> {
        Decision { action: Some(action), ..self.rest() }
    }

    pub(crate) fn until(self, requeue_at: Timestamp) -> Decision<'a> {
        Decision { requeue_at: Some(requeue_at), ..self.rest() }
    }
}

impl<'a> Decision<'a> {
    pub(crate) fn about(mut self, shoot: &'a Shoot) -> Self {
        if let Some(verdict) = &mut self.verdict {
            verdict.shoot = Some(shoot);
        }
        self
    }

    pub(crate) fn requeue_by(self, requeue_at: Option<Timestamp>) -> Self {
        Self { requeue_at: earliest(self.requeue_at, requeue_at), ..self }
    }
}
