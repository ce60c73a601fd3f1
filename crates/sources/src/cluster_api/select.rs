//! From the findings of single objects to the cluster's diagnoses.

use trellis_api::{Cause, CauseGroup, Diagnosis, StepName, Timestamp};
use trellis_diagnose::rank;

use super::finding::{Basis, Finding, is_vague};
use super::object::{Object, Reference};
use super::progress::current_step;
use super::remedy;
use super::tree::{Member, Role, Tree};

/// One cause, with all the objects that have it.
#[derive(Clone, Debug)]
pub(super) struct Problem {
    pub(super) diagnosis: Diagnosis,
    /// The object that the evidence is from.
    pub(super) source: Reference,
    pub(super) since: Option<Timestamp>,
    pub(super) steps: Vec<StepName>,
    pub(super) pools: Vec<Reference>,
    /// Whether the machines got as far as an instance.
    had_instance: bool,
    /// Whether no Machine that stays has it: pools go on quoting Machines that are gone.
    is_secondhand: bool,
}

impl Problem {
    fn shares_pool(&self, other: &Self) -> bool {
        self.pools.iter().any(|pool| other.pools.contains(pool))
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.diagnosis.cause == other.diagnosis.cause || self.shares_pool(other)
    }

    /// Whether it tells no more than `earlier` did, and may only come of replacing its Machines.
    fn follows_from(&self, earlier: &Self) -> bool {
        match self.diagnosis.cause {
            cause if cause == earlier.diagnosis.cause => self.is_secondhand,
            Cause::NoProgress | Cause::NodeJoinTimeout => true,
            cause => {
                self.is_secondhand && (is_vague(cause) || cause.group() == CauseGroup::Symptom)
            }
        }
    }
}

/// The last cause of each pool that lacks nodes. A health check deletes failed Machines, and their
/// replacements take minutes to fail in the same way.
#[derive(Clone, Debug, Default)]
pub struct PoolCauses(Vec<Problem>);

type Found<'a> = (&'a Member<'a>, &'a Finding);

/// The deepest cause first. `due` holds the findings that count by now.
pub(super) fn problems(
    tree: &Tree,
    mut due: Vec<Found>,
    earlier: &PoolCauses,
) -> (Vec<Problem>, PoolCauses) {
    let current = current_step(tree);
    let is_deleting = tree.cluster().deletion.is_some();
    // A later step is silent because it waits, and a finished one because it is done.
    due.retain(|(member, finding)| {
        finding.basis != Basis::Silence
            || is_deleting
            || member.object.deletion.is_some()
            || current.is_some_and(|current| member.step == current || member.role == Role::Cluster)
    });
    due.sort_by_key(|(member, _)| member.step);
    let mut distinct = due.clone();
    distinct.dedup_by_key(|(member, it)| {
        (it.diagnosis.cause, it.basis, member.pool.map(|pool| &pool.id), member.role)
    });
    due.retain(|found| !distinct.iter().any(|other| explains(*other, *found)));

    let mut problems = Vec::new();
    while let Some(&(_, first)) = due.first() {
        let is_alike = |(_, it): &mut Found| it.diagnosis.cause == first.diagnosis.cause;
        problems.push(merge(tree, due.extract_if(.., is_alike).collect()));
    }
    if !is_deleting && !tree.cluster().is_paused {
        let lasting = earlier.0.iter().filter(|it| still_holds(tree, it, &problems));
        let lasting: Vec<_> = lasting.cloned().collect();
        problems.retain(|it| !lasting.iter().any(|old| old.overlaps(it)));
        problems.extend(lasting);
    }

    let order = rank(problems.iter().map(|problem| problem.diagnosis.clone()).collect());
    problems.sort_by_key(|problem| order.iter().position(|it| *it == problem.diagnosis));
    let of_pools =
        problems.iter().filter(|it| !it.pools.is_empty() && may_recur(it.diagnosis.cause));
    let of_pools = PoolCauses(of_pools.cloned().collect());
    (problems, of_pools)
}

/// Whether a Machine's replacement may fail in the same way. What held up a deletion ends with it.
fn may_recur(cause: Cause) -> bool {
    use Cause::*;
    !is_vague(cause)
        && !matches!(cause, DrainBlocked | VolumeUnavailable | CleanupBlocked | DependencyBlocking)
}

/// Whether the second finding only follows from the first.
fn explains((above, cause): Found, (member, effect): Found) -> bool {
    let (one, other) = (cause.diagnosis.cause, effect.diagnosis.cause);
    let is_same_pool = above.pool.map(|pool| &pool.id) == member.pool.map(|pool| &pool.id);
    let is_symptom = other.group() == CauseGroup::Symptom;
    match (cause.basis, effect.basis) {
        (Basis::Silence, _) => false,
        (_, Basis::Silence) => true,
        _ if one == other => false,
        // An API server that is out of reach follows from its machines or its load balancer.
        _ if member.role == Role::Cluster => {
            is_symptom && above.step != StepName::Workers && one != Cause::ComponentUnhealthy
        }
        // A pool cannot scale or settle while its Machines fail.
        _ if member.machine.is_none()
            && member.role != Role::Provider
            && is_same_pool
            && above.machine.is_some() =>
        {
            is_vague(other)
        }
        _ if other == Cause::ComponentUnhealthy => {
            !is_vague(one) && (is_same_pool || above.step < member.step)
        }
        _ => other == Cause::NodeJoinTimeout && is_same_pool && one == Cause::BootstrapFailed,
    }
}

fn merge(tree: &Tree, mut alike: Vec<Found>) -> Problem {
    // A parent that repeats its children adds no name.
    let parents: Vec<_> = alike
        .iter()
        .filter_map(|(member, _)| member.parent)
        .map(|it| &tree.members[it].object.id)
        .collect();
    alike.retain(|(member, _)| !parents.contains(&&member.object.id));
    alike.sort_by_key(|(_, finding)| {
        (finding.basis != Basis::Terminal, finding.diagnosis.evidence.contains("WaitingFor"))
    });
    let members: Vec<_> = alike.iter().map(|(member, _)| *member).collect();
    let mut pools: Vec<_> = members.iter().filter_map(|it| Some(it.pool?.id.clone())).collect();
    pools.dedup();
    let step = |member: &&Member| match member.role {
        Role::Cluster => current_step(tree).unwrap_or(StepName::ControlPlane),
        _ => member.step,
    };
    Problem {
        diagnosis: remedy::word(tree, &members, alike[0].1),
        source: members[0].object.id.clone(),
        since: alike.iter().filter_map(|(_, finding)| finding.since).min(),
        steps: members.iter().map(step).collect(),
        pools,
        had_instance: members[0].machine.is_some_and(|it| it.instances > 0)
            || matches!(
                alike[0].1.diagnosis.cause,
                Cause::BootstrapFailed | Cause::NodeJoinTimeout
            ),
        is_secondhand: members.iter().all(|it| it.machine.is_none_or(|it| it.deletion.is_some())),
    }
}

/// An earlier cause holds until its pool has a new one, or the replacements have come further.
fn still_holds(tree: &Tree, earlier: &Problem, current: &[Problem]) -> bool {
    let has_passed = |machine: &Object| {
        if earlier.had_instance { machine.nodes > 0 } else { machine.instances > 0 }
    };
    let is_behind = |pool: &Object| {
        let passed = tree.machines_of(pool).filter(|it| has_passed(it)).count() as u64;
        pool.replicas.is_some_and(|replicas| passed.max(pool.ready_replicas) < replicas)
    };
    let mut pools =
        tree.members.iter().filter(|it| it.is_pool() && earlier.pools.contains(&it.object.id));
    let is_replaced = |it: &Problem| it.overlaps(earlier) && !it.follows_from(earlier);
    // An object speaks for itself until its deletion, which resets its conditions.
    !tree.members.iter().any(|it| it.object.id == earlier.source && it.object.deletion.is_none())
        && !current.iter().any(is_replaced)
        && pools.any(|pool| is_behind(pool.object))
}
