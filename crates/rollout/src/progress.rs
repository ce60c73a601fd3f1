//! Where one Runtime stands in a rollout.

use std::sync::Arc;

use kube::ResourceExt;
use trellis_api::rollout::{RolloutStatus, RuntimeRollout};
use trellis_api::{SignedDuration, Timestamp};

use crate::assignment::{Assignment, AssignmentState};
use crate::controls::{is_complete, rollout_id};
use crate::member::{Fit, Member};
use crate::readiness::{Note, Readiness};
use crate::rules::Rules;

#[derive(Clone, Copy)]
pub struct Observation<'a> {
    pub rollout: &'a RuntimeRollout,
    /// In the order in which they are started.
    pub members: &'a [&'a Member],
    /// All rollouts of the namespace. One that is missing here counts as deleted.
    pub rollouts: &'a [Arc<RuntimeRollout>],
    pub now: Timestamp,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// It can be started.
    Waiting,
    /// It can be started once its own update, or an outage of Gardener, has ended.
    Busy,
    /// The rollout of this name is working on it.
    Taken(String),
    Updating {
        deadline: Timestamp,
    },
    Soaking {
        until: Timestamp,
    },
    Done,
    Failed(Note),
    Skipped(Note),
}

impl Progress {
    pub(crate) fn is_final(&self) -> bool {
        matches!(self, Self::Done | Self::Failed(_) | Self::Skipped(_))
    }
}

impl Observation<'_> {
    /// Of each member, in order. `status` names the current stage.
    pub fn progress(&self, rules: &Rules, status: &RolloutStatus) -> Vec<Progress> {
        let current = current_stage(rules, status);
        let others = self.other_rollouts();
        let resumed_at = status.resumed_at.as_ref().map(|time| time.0);
        let is_overdue = busy_deadline(rules, status).is_some_and(|time| time <= self.now);
        let progress = |member: &&Member| {
            let Some(stage) = member.stage else {
                return Progress::Skipped(Note::new("NoStage", "No stage selects it."));
            };
            let has_ended = stage < current;
            let has_failed = || status.failed.iter().any(|it| it.name == member.name);
            match self.own_assignment(member, status) {
                Some(own) => {
                    // A failure does not turn into a success because its stage has ended.
                    let soak = rules.stages[stage].soak;
                    let soak = if has_ended && !has_failed() { SignedDuration::ZERO } else { soak };
                    started(own, &member.readiness, rules.timeout, soak, resumed_at, self.now)
                }
                None => {
                    let has_place = status.in_progress.contains(&member.name);
                    let holder = holder(member, &others, self.now);
                    // An outage of Gardener is waited out, or it would have a whole stage skipped.
                    let is_late =
                        is_overdue && stage == current && member.readiness == Readiness::Busy;
                    match not_started(member, holder, has_place || has_failed(), has_ended) {
                        Progress::Busy if is_late && !has_place => Progress::Skipped(Note::new(
                            "NotReady",
                            "It was not Ready in time. Its own update is slow, or no shard serves it.",
                        )),
                        progress => progress,
                    }
                }
            }
        };
        self.members.iter().map(progress).collect()
    }

    /// A change that never reached the Shoot is tried again after a resume.
    fn own_assignment<'m>(
        &self,
        member: &'m Member,
        status: &RolloutStatus,
    ) -> Option<&'m Assignment> {
        let own = member.assignments.iter().find(|it| it.id == rollout_id(self.rollout))?;
        let unapplied =
            matches!(own.state, AssignmentState::Ineligible(_) | AssignmentState::Refused(_));
        (!unapplied || own.resume == status.last_handled_resume).then_some(own)
    }

    /// Those that are unfinished, with their rules if they are valid.
    pub(crate) fn other_rollouts(&self) -> Vec<(&RuntimeRollout, Option<Rules>)> {
        let others = self.rollouts.iter().filter(|other| other.uid() != self.rollout.uid());
        let unfinished = others.filter(|other| !is_complete(other));
        unfinished.map(|other| (&**other, Rules::of(&other.spec).ok())).collect()
    }
}

/// If that stage was renamed, all are gone through again. The assignments prevent any repetition.
pub(crate) fn current_stage(rules: &Rules, status: &RolloutStatus) -> usize {
    status.stage.as_deref().and_then(|name| rules.stage_named(name)).unwrap_or(0)
}

/// Until when the current stage waits for a Runtime to become `Ready`.
pub(crate) fn busy_deadline(rules: &Rules, status: &RolloutStatus) -> Option<Timestamp> {
    status.stage_started_at.as_ref().map(|start| after(start.0, rules.timeout))
}

fn started(
    own: &Assignment,
    readiness: &Readiness,
    timeout: SignedDuration,
    soak: SignedDuration,
    resumed_at: Option<Timestamp>,
    now: Timestamp,
) -> Progress {
    // One that was retried during a long halt is still replacing nodes, and must keep its place.
    let resumed_at = resumed_at.filter(|_| own.state == AssignmentState::Applied);
    let deadline = after(resumed_at.map_or(own.started_at, |at| at.max(own.started_at)), timeout);
    match (&own.state, readiness) {
        (AssignmentState::Ineligible(note), _) => {
            Progress::Skipped(Note::ineligible(&note.message))
        }
        (AssignmentState::Refused(note), _) => Progress::Failed(note.checked()),
        (AssignmentState::Finished { .. }, _) if soak.is_zero() => Progress::Done,
        (AssignmentState::Finished { .. }, Readiness::Deleting) => Progress::Done,
        (_, Readiness::Deleting) => {
            Progress::Skipped(Note::new("Deleting", "It is being deleted."))
        }
        (AssignmentState::Applied | AssignmentState::Finished { .. }, Readiness::Failing(note)) => {
            Progress::Failed(note.clone())
        }
        (AssignmentState::Finished { finished_at }, _) => {
            let until = after(*finished_at, soak);
            // A cluster that cannot be seen, or whose errors are still retried, has proved nothing.
            let is_over = until <= now && readiness.problem().is_none();
            if is_over { Progress::Done } else { Progress::Soaking { until } }
        }
        _ if now < deadline => Progress::Updating { deadline },
        _ => {
            let late = format!("It timed out after {timeout:#}.");
            Progress::Failed(match readiness.problem() {
                Some(note) => Note::new(&note.reason, &format!("{late} {}", note.message)),
                None => Note::new("TimedOut", &late),
            })
        }
    }
}

fn not_started(member: &Member, holder: Option<&str>, admitted: bool, has_ended: bool) -> Progress {
    let is_busy = matches!(member.readiness, Readiness::Busy | Readiness::Unobservable(_));
    // One that was admitted may have the change from this rollout, and have lost its annotation.
    if let (Fit::Present, Readiness::Failing(note), true) =
        (&member.fit, &member.readiness, admitted)
    {
        return Progress::Failed(note.clone());
    }
    match (&member.fit, member.readiness.reason_to_skip(), holder) {
        (_, Some(note), _) => Progress::Skipped(note),
        (Fit::Present, ..) if has_ended => Progress::Done,
        (Fit::Present, ..) if !admitted && !is_busy => Progress::Done,
        // Another rollout may be taking it to the version before ours.
        (.., Some(holder)) if !has_ended => Progress::Taken(holder.to_owned()),
        (Fit::Ineligible(note), ..) => Progress::Skipped(Note::clone(note)),
        _ if has_ended => Progress::Skipped(Note::new(
            "StageEnded",
            "It could not take the change, or was not selected, while its stage ran.",
        )),
        _ if is_busy => Progress::Busy,
        _ => Progress::Waiting,
    }
}

/// The other rollout that is updating this Runtime, or watching it soak.
fn holder<'a>(
    member: &'a Member,
    others: &[(&RuntimeRollout, Option<Rules>)],
    now: Timestamp,
) -> Option<&'a str> {
    let holds = |theirs: &&Assignment| {
        let owner = others.iter().find(|(other, _)| rollout_id(other) == theirs.id);
        match (owner, &theirs.state) {
            (Some((_, Some(rules))), AssignmentState::Finished { finished_at }) => {
                let soak = rules.stage_named(&theirs.stage).map(|stage| rules.stages[stage].soak);
                soak.is_some_and(|soak| now < after(*finished_at, soak))
            }
            _ => owner.is_some() && theirs.is_open(),
        }
    };
    member.assignments.iter().find(holds).map(|theirs| &*theirs.rollout)
}

/// Without a panic on a time from an annotation.
pub(crate) fn after(start: Timestamp, span: SignedDuration) -> Timestamp {
    start.checked_add(span).unwrap_or(Timestamp::MAX)
}
