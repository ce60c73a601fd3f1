//! From every Runtime's progress to the rollout's next status, and the Runtimes to start on.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;
use trellis_api::rollout::{Counts, Listed, Phase, RolloutStatus, StageStatus};
use trellis_api::{SignedDuration, Timestamp};

use crate::assignment::{Assignment, AssignmentState};
use crate::conditions::{self, whole_seconds};
use crate::controls::{admits, approved_stages, is_complete, requested_resume, rollout_id};
use crate::member::Member;
use crate::progress::{Observation, Progress, after, busy_deadline, current_stage};
use crate::readiness::Note;
use crate::rules::Rules;

const MOST_FAILED: usize = 20;
const MOST_SKIPPED: usize = 100;
const STATUS_BYTES: usize = 60_000;
/// No event says that another rollout's soak has ended, or that it was deleted.
const RECHECK_TAKEN: SignedDuration = SignedDuration::from_secs(2);

#[derive(Debug, Default)]
pub struct Plan {
    /// `None` if the stored status says the same.
    pub status: Option<RolloutStatus>,
    /// The Runtimes on which that status must not rest if the cache is stale. Read them, and plan again.
    pub confirm: BTreeSet<String>,
    /// The annotations to set or remove, by Runtime. They follow from the stored status.
    pub assign: BTreeMap<String, BTreeMap<String, Option<String>>>,
    /// When time alone changes the plan.
    pub requeue_at: Option<Timestamp>,
}

/// Chooses the next step. Reads no clock and calls no API.
pub fn plan(observed: &Observation) -> Plan {
    let rollout = observed.rollout;
    let stored = rollout.status.clone().unwrap_or_default();
    let mut status = stored.clone();
    status.observed_generation = rollout.metadata.generation;
    let mut plan = Plan::default();
    match Rules::of(&rollout.spec) {
        _ if is_complete(rollout) => {
            status
                .conditions
                .iter_mut()
                .for_each(|it| it.observed_generation = rollout.metadata.generation);
            let resume = requested_resume(rollout).map(str::to_owned);
            status.last_handled_resume = resume.or(status.last_handled_resume.take());
        }
        Err(fault) => {
            status.phase = Some(Phase::Halted);
            conditions::set(&mut status, "InvalidSpec", &fault.message(), observed.now);
        }
        Ok(rules) => {
            if stored.phase == Some(Phase::Complete) {
                status.stage = None;
            }
            resume(observed, &mut status);
            let progress = advance(observed, &rules, &mut status);
            if status != stored {
                plan.confirm = to_confirm(observed, &rules, &stored, &status, &progress);
            }
            plan.assign = assignments(observed, &rules, &status, &progress);
            let busy_until = busy_deadline(&rules, &status);
            plan.requeue_at =
                progress.iter().filter_map(|it| next_change(it, busy_until, observed.now)).min();
        }
    }
    plan.status = (status != stored).then_some(status);
    plan
}

/// Ends a halt, and accepts the failures that the user has been shown.
fn resume(observed: &Observation, status: &mut RolloutStatus) {
    if let Some(value) = requested_resume(observed.rollout) {
        status.last_handled_resume = Some(value.to_owned());
        status.resumed_at = Some(Time(whole_seconds(observed.now)));
        if status.halted_at.take().is_some() {
            status.failed.iter_mut().for_each(|failure| failure.accepted = true);
        }
    }
}

/// Ends the stages that have nothing left to do, and admits Runtimes to the next one.
fn advance(observed: &Observation, rules: &Rules, status: &mut RolloutStatus) -> Vec<Progress> {
    let rollout = observed.rollout;
    let mut current = current_stage(rules, status);
    loop {
        let stage = &rules.stages[current];
        if status.stage.replace(stage.name.clone()).as_ref() != Some(&stage.name) {
            status.stage_started_at = None;
        }
        let progress = observed.progress(rules, status);
        let all: Vec<_> = observed.members.iter().copied().zip(&progress).collect();
        let of_stage = || all.iter().filter(|(member, _)| member.stage == Some(current));

        release(&all, current, status);
        if count_failures(&all, status) > rules.max_failures {
            status.halted_at.get_or_insert(Time(whole_seconds(observed.now)));
        }
        // One that is retried after a failure is updating again, although it is not listed.
        let updating = all.iter().filter(|(_, it)| matches!(it, Progress::Updating { .. }));
        let mut occupied: BTreeSet<_> = updating.map(|(member, _)| member.name.clone()).collect();
        occupied.extend(status.in_progress.iter().cloned());
        let is_over = occupied.is_empty() && of_stage().all(|(_, it)| it.is_final());
        let is_unstarted =
            |it: &Progress| matches!(it, Progress::Waiting | Progress::Busy | Progress::Taken(_));
        // An approval also guards the later stages, even if this one has nothing to do.
        let needs_approval = stage.approval
            && approved_stages(rollout).all(|name| name != stage.name)
            && all.iter().any(|(member, it)| member.stage >= Some(current) && is_unstarted(it));

        let phase = if status.halted_at.is_some() {
            Phase::Halted
        } else if rollout.spec.paused {
            Phase::Paused
        } else if needs_approval {
            Phase::AwaitingApproval
        } else if is_over && current + 1 < rules.stages.len() {
            current += 1;
            continue;
        } else if is_over {
            Phase::Complete
        } else {
            status.stage_started_at.get_or_insert(Time(whole_seconds(observed.now)));
            let free = stage.max_concurrent(of_stage().count()).saturating_sub(occupied.len());
            let waiting = of_stage().filter(|(_, it)| **it == Progress::Waiting);
            let names = waiting.map(|(member, _)| &member.name);
            status
                .in_progress
                .extend(names.filter(|it| !occupied.contains(*it)).take(free).cloned());
            Phase::Progressing
        };
        status.phase = Some(phase);
        count(rules, &all, status);
        let (reason, message) = conditions::describe(rollout, rules, current, &all, status);
        conditions::set(status, &reason, &message, observed.now);
        list_skipped(&all, status);
        return progress;
    }
}

/// Frees the places of the Runtimes that are finished, or that this stage can no longer start on.
fn release(all: &[(&Member, &Progress)], stage: usize, status: &mut RolloutStatus) {
    let keeps_place = |(member, progress): &(&Member, &Progress)| match progress {
        Progress::Updating { .. } => true,
        // Its Shoot may have been written just before a pause or a halt withdrew the assignment.
        Progress::Waiting | Progress::Busy => member.stage == Some(stage),
        _ => false,
    };
    let kept: BTreeSet<_> =
        all.iter().filter(|it| keeps_place(it)).map(|(member, _)| &member.name).collect();
    status.in_progress.retain(|name| kept.contains(name));
}

/// Lists the failures, and says how many count against `maxFailures`.
fn count_failures(all: &[(&Member, &Progress)], status: &mut RolloutStatus) -> usize {
    let earlier = std::mem::take(&mut status.failed);
    for (member, progress) in all {
        let accepted = earlier.iter().find(|it| it.name == member.name && it.accepted);
        match progress {
            Progress::Failed(note) => {
                let mut failure = listed(member, note);
                failure.accepted = accepted.is_some();
                status.failed.push(failure);
            }
            // Once the change is under way, a failure is a new one.
            Progress::Done | Progress::Skipped(_) | Progress::Soaking { .. } => {}
            _ if member.assignments.iter().any(|it| it.state == AssignmentState::Applied) => {}
            // Otherwise a change that is refused each time would halt the rollout each time.
            _ => status.failed.extend(accepted.cloned()),
        }
    }
    let counted = status.failed.iter().filter(|failure| !failure.accepted).count();
    // The list is the only record of an acceptance.
    status.failed.sort_by_key(|failure| !failure.accepted);
    status.failed.truncate(MOST_FAILED);
    counted
}

fn count(rules: &Rules, all: &[(&Member, &Progress)], status: &mut RolloutStatus) {
    let mut total = Counts::default();
    let mut stages = vec![StageStatus::default(); rules.stages.len()];
    stages.iter_mut().zip(&rules.stages).for_each(|(it, stage)| it.name.clone_from(&stage.name));
    for (member, progress) in all {
        // From its admission on, so that the assignment costs no status write.
        let is_starting =
            status.phase == Some(Phase::Progressing) && status.in_progress.contains(&member.name);
        let of_stage = member.stage.map(|stage| &mut stages[stage].runtimes);
        for counts in [Some(&mut total), of_stage].into_iter().flatten() {
            counts.selected += 1;
            *match progress {
                Progress::Waiting | Progress::Busy if is_starting => &mut counts.updating,
                Progress::Waiting | Progress::Busy | Progress::Taken(_) => &mut counts.waiting,
                Progress::Updating { .. } => &mut counts.updating,
                Progress::Soaking { .. } => &mut counts.soaking,
                Progress::Done => &mut counts.done,
                Progress::Failed(_) => &mut counts.failed,
                Progress::Skipped(_) => &mut counts.skipped,
            } += 1;
        }
    }
    (status.runtimes, status.stages) = (Some(total), stages);
}

/// As many as the rest of the status leaves room for.
fn list_skipped(all: &[(&Member, &Progress)], status: &mut RolloutStatus) {
    fn bytes(value: &impl serde::Serialize) -> usize {
        serde_json::to_vec(value).map_or(0, |json| json.len())
    }
    status.skipped.clear();
    let mut size = bytes(status);
    let skipped = all.iter().filter_map(|(member, progress)| match progress {
        Progress::Skipped(note) => Some(listed(member, note)),
        _ => None,
    });
    let fits = |entry: &Listed| {
        size += bytes(entry) + 1;
        size <= STATUS_BYTES
    };
    status.skipped = skipped.take(MOST_SKIPPED).take_while(fits).collect();
}

fn listed(member: &Member, note: &Note) -> Listed {
    let mut listed = Listed::default();
    (listed.name, listed.reason, listed.message) =
        (member.name.clone(), note.reason.clone(), note.message.clone());
    listed
}

/// The Runtimes that gain or lose a place or a failure, and those whose soak is declared over.
fn to_confirm(
    observed: &Observation,
    rules: &Rules,
    stored: &RolloutStatus,
    status: &RolloutStatus,
    progress: &[Progress],
) -> BTreeSet<String> {
    let places = |status: &RolloutStatus| BTreeSet::from_iter(status.in_progress.iter().cloned());
    let failures = |status: &RolloutStatus| -> BTreeSet<_> {
        status.failed.iter().map(|failure| failure.name.clone()).collect()
    };
    let mut names = &places(stored) ^ &places(status);
    names.extend(&failures(stored) ^ &failures(status));
    // Another shard may have seen these finish. Two that disagreed would keep correcting each other.
    let unlisted = observed.members.iter().zip(progress).filter(|(member, progress)| {
        matches!(progress, Progress::Updating { .. }) && !status.in_progress.contains(&member.name)
    });
    names.extend(unlisted.map(|(member, _)| member.name.clone()));

    let is_complete = status.phase == Some(Phase::Complete);
    let ended =
        current_stage(rules, stored)..current_stage(rules, status) + usize::from(is_complete);
    let has_soaked = |stage: usize| ended.contains(&stage) && !rules.stages[stage].soak.is_zero();
    let soaked = observed.members.iter().filter(|member| member.stage.is_some_and(has_soaked));
    names.extend(soaked.map(|member| member.name.clone()));
    names
}

/// Each also removes what rollouts that are complete or deleted have left on the Runtime.
fn assignments(
    observed: &Observation,
    rules: &Rules,
    status: &RolloutStatus,
    progress: &[Progress],
) -> BTreeMap<String, BTreeMap<String, Option<String>>> {
    let (rollout, others) = (observed.rollout, observed.other_rollouts());
    let is_due = |(member, progress): &(&&Member, &Progress)| {
        **progress == Progress::Waiting
            && status.phase == Some(Phase::Progressing)
            && status.in_progress.contains(&member.name)
            && admits(rollout, &member.name)
    };
    let assign = |(member, _): (&&Member, &Progress)| {
        let assignment = Assignment {
            id: rollout_id(rollout).to_owned(),
            rollout: rollout.name_any(),
            runtime: member.name.clone(),
            stage: rules.stages[current_stage(rules, status)].name.clone(),
            started_at: observed.now,
            was_healthy: member.healthy,
            resume: status.last_handled_resume.clone(),
            state: AssignmentState::Requested,
        };
        let is_left = |old: &&Assignment| others.iter().all(|(it, _)| rollout_id(it) != old.id);
        let left = member.assignments.iter().filter(is_left).map(|old| (old.key(), None));
        let mut annotations: BTreeMap<_, _> = left.collect();
        annotations.insert(assignment.key(), Some(assignment.value()));
        (member.name.clone(), annotations)
    };
    observed.members.iter().zip(progress).filter(is_due).map(assign).collect()
}

fn next_change(
    progress: &Progress,
    busy_until: Option<Timestamp>,
    now: Timestamp,
) -> Option<Timestamp> {
    match progress {
        Progress::Updating { deadline: time } | Progress::Soaking { until: time } => {
            Some(*time).filter(|time| now < *time)
        }
        Progress::Busy => busy_until.filter(|time| now < *time),
        Progress::Taken(_) => Some(after(now, RECHECK_TAKEN)),
        _ => None,
    }
}
