//! Verdicts that several parts of the decision share.

use trellis_api::Milestone;

use super::scope::Scope;
use crate::model::{Claim, Decision, Progress, Stage, Verdict, diagnoses};

pub(super) fn outranked<'a>(scope: &Scope<'a>, rival: &Claim) -> Decision<'a> {
    // A protected Runtime may stay `Terminating` for good.
    if rival.deleting && !rival.protected {
        return await_name(&rival.shoot);
    }
    Verdict::stalled(Stage::Submission, vec![diagnoses::outranked(&scope.claim, rival)]).rest()
}

pub(super) fn await_name<'a>(shoot: &str) -> Decision<'a> {
    let message = format!("Waiting until the earlier Shoot {shoot:?} is deleted.");
    Verdict::new(Stage::Submission, Progress::Paused, Milestone::AwaitingShootName, message).rest()
}

pub(super) fn trying<'a>(milestone: Milestone, message: &str) -> Verdict<'a> {
    Verdict::new(Stage::Submission, Progress::Trying, milestone, message)
}
