//! A tree's status.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use trellis_api::{
    Condition, ConditionStatus, ConditionType, Milestone, Retry, State, Step, StepName, StepState,
    Timestamp,
};
use trellis_diagnose::{Catalogue, sanitize};

use super::contract::Contract;
use super::inspect::findings;
use super::object::Reference;
use super::progress::{STEPS, current_step, done_at, has_been_ready, is_done};
use super::remedy::named;
use super::select::{PoolCauses, Problem, problems};
use super::tree::{Role, Tree};
use crate::clock::Clock;
use crate::status::{ClusterStatus, Facts, Kind, NAME_BYTES, condition, step};

#[non_exhaustive]
pub struct Reading {
    pub cluster: ClusterStatus,
    /// For each diagnosis, the object that its evidence is from.
    pub sources: Vec<Reference>,
    /// To be given to the next reading of the same Cluster.
    pub pool_causes: PoolCauses,
}

/// Where a Cluster stands, and why. An object that is not in the tree is unknown, never absent.
pub fn read(tree: &Tree, catalogue: &Catalogue, clock: Clock, earlier: &PoolCauses) -> Reading {
    let cluster = tree.cluster();
    let findings = findings(tree, Contract { catalogue, clock });
    let found =
        tree.members.iter().zip(&findings).filter_map(|(member, it)| Some((member, it.as_ref()?)));
    let (due, pending): (Vec<_>, Vec<_>) = found.partition(|(_, it)| it.due <= clock.now());
    let (problems, pool_causes) = problems(tree, due, earlier);

    let current = current_step(tree);
    let leading = problems.first();
    let needs_action = leading.is_some_and(|it| it.diagnosis.retry == Retry::NeedsAction);
    let state = match current {
        _ if cluster.deletion.is_some() => State::Terminating,
        None => State::Ready,
        Some(_) if needs_action => State::Failed,
        Some(_) => State::Pending,
    };
    let since = leading.and_then(|it| it.since).or(cluster.latest_time()).unwrap_or(clock.now());
    let awaited = pending
        .iter()
        .filter(|(member, _)| state == State::Terminating || Some(member.step) == current);
    let awaited = awaited.map(|(member, _)| &member.object.id).next();
    let activity = match (state, awaited) {
        _ if cluster.is_paused && state != State::Ready => {
            (Milestone::UpdatesSuspended, "The Cluster is paused.".to_owned())
        }
        (State::Ready, _) => (Milestone::Ready, "The cluster is ready.".to_owned()),
        (State::Terminating, Some(object)) => {
            (Milestone::Waiting, format!("Deleting {}.", named(object)))
        }
        (_, awaited) => (
            if cluster.is_initialized { Milestone::Updating } else { Milestone::Creating },
            awaited.map(|object| format!("Waiting for {}.", named(object))).unwrap_or_default(),
        ),
    };
    let facts = Facts {
        state,
        has_been_ready: has_been_ready(tree),
        steps: if state == State::Terminating { Vec::new() } else { steps(tree, leading) },
        health: if state == State::Terminating {
            Vec::new()
        } else {
            health(tree, &problems, since)
        },
        diagnoses: problems.iter().map(|problem| problem.diagnosis.clone()).collect(),
        activity,
        since,
    };

    let top = || {
        tree.members
            .iter()
            .filter(|it| it.parent.is_none_or(|parent| parent == 0))
            .map(|it| it.object)
    };
    let first = |texts: Vec<&str>| {
        sanitize(texts.into_iter().find(|it| !it.is_empty()).unwrap_or_default(), NAME_BYTES)
    };
    let version = first(top().map(|object| &*object.version).collect());
    let cluster = ClusterStatus {
        kind: Kind::Cluster,
        metadata: ObjectMeta {
            name: Some(tree.name().to_owned()),
            namespace: Some(tree.namespace().to_owned()).filter(|name| !name.is_empty()),
            uid: Some(cluster.uid.to_string()),
            creation_timestamp: cluster.created.map(Time),
            deletion_timestamp: cluster.deletion.as_ref().and_then(|it| it.since).map(Time),
            ..ObjectMeta::default()
        },
        provider: cluster.infrastructure.as_ref().map(provider).unwrap_or_default(),
        region: first(top().map(|object| &*object.region).collect()),
        paused: cluster.is_paused,
        status: facts.into_status(&version),
        version,
        requeue_at: pending.iter().map(|(_, finding)| finding.due).min(),
    };
    Reading {
        cluster,
        sources: problems.into_iter().map(|problem| problem.source).collect(),
        pool_causes,
    }
}

/// `aws` for an AWSCluster and for an AWSManagedCluster.
fn provider(infrastructure: &Reference) -> String {
    let endings = ["ASO", "Managed", "Cluster"];
    let end =
        endings.iter().filter_map(|it| infrastructure.kind.find(it)).filter(|at| *at > 0).min();
    sanitize(
        &infrastructure.kind[..end.unwrap_or(infrastructure.kind.len())].to_ascii_lowercase(),
        NAME_BYTES,
    )
}

fn steps(tree: &Tree, leading: Option<&Problem>) -> Vec<Step> {
    let (cluster, current) = (tree.cluster(), current_step(tree));
    let mut began = cluster.created;
    let steps = STEPS.map(|name| {
        let problem = leading.filter(|it| it.steps.contains(&name));
        let done = done_at(cluster, name);
        let under_way = tree
            .members
            .iter()
            .filter(|it| it.step == name && it.role == Role::Machine && !it.object.is_ready());
        // In a rollout, the step began with its oldest Machine that is not ready.
        let moved = under_way
            .filter_map(|it| it.object.deletion.as_ref().map_or(it.object.created, |it| it.since))
            .min();
        let since = std::mem::replace(&mut began, done).max(moved);
        match problem {
            _ if is_done(tree, name) => step(name, StepState::Done, done),
            Some(problem) if problem.diagnosis.retry == Retry::NeedsAction => {
                step(name, StepState::Failed, problem.since.or(since))
            }
            _ if problem.is_some() || current == Some(name) => {
                step(name, StepState::Running, since)
            }
            _ => step(name, StepState::Waiting, None),
        }
    });
    steps.into()
}

/// A check is false only with a diagnosis. Until then, what it shows may be passing.
fn health(tree: &Tree, problems: &[Problem], since: Timestamp) -> Vec<Condition> {
    let cluster = tree.cluster();
    let control_plane = tree.with_role(Role::ControlPlane).next().map(|member| member.object);
    let of_control_plane =
        problems.iter().find(|it| it.steps.iter().any(|step| *step != StepName::Workers));
    let of_machines =
        problems.iter().find(|it| !it.pools.is_empty() || it.steps.contains(&StepName::Workers));

    let available = cluster
        .condition(&["ControlPlaneAvailable"])
        .or(control_plane.and_then(|it| it.condition(&["Available", "Ready"])));
    let available = cluster.is_initialized && available.is_none_or(|it| it.is_met());
    let checks = ["EtcdClusterHealthy", "ControlPlaneComponentsHealthy"];
    let components =
        available && control_plane.is_none_or(|it| it.open_condition(&checks).is_none());
    let nodes = cluster.is_initialized
        && tree.with_role(Role::Machine).all(|it| {
            it.object.nodes > 0 && it.object.open_condition(&["NodeReady", "NodeHealthy"]).is_none()
        })
        && tree
            .with_role(Role::Pool)
            .all(|it| it.object.replicas.is_none_or(|all| it.object.ready_replicas >= all));
    let probe = cluster.condition(&["RemoteConnectionProbe"]);

    let check = |type_, holds: bool, problem: Option<&Problem>| match problem {
        _ if cluster.is_paused => {
            condition(type_, ConditionStatus::Unknown, Milestone::NotChecked.as_str(), "", since)
        }
        _ if holds => {
            condition(type_, ConditionStatus::True, Milestone::Healthy.as_str(), "", since)
        }
        Some(Problem { diagnosis, since: began, .. }) => condition(
            type_,
            ConditionStatus::False,
            diagnosis.cause.as_str(),
            &diagnosis.summary,
            began.unwrap_or(since),
        ),
        None => {
            condition(type_, ConditionStatus::Unknown, Milestone::Progressing.as_str(), "", since)
        }
    };
    let mut health = vec![
        check(ConditionType::APIServerAvailable, available, of_control_plane),
        check(ConditionType::ControlPlaneHealthy, components, of_control_plane),
        check(ConditionType::EveryNodeReady, nodes, of_machines),
    ];
    health.extend(
        probe.map(|probe| check(ConditionType::Reachable, probe.is_met(), of_control_plane)),
    );
    health
}
