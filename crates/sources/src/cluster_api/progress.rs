//! How far a Cluster has come. `status.phase` is not read: `Provisioned` needs no control plane.

use trellis_api::{StepName, Timestamp};

use super::finding::BUDGET;
use super::object::Object;
use super::tree::{Member, Role, Tree};

pub(super) const STEPS: [StepName; 3] =
    [StepName::Infrastructure, StepName::ControlPlane, StepName::Workers];

/// The first step that is not done.
pub(super) fn current_step(tree: &Tree) -> Option<StepName> {
    STEPS.into_iter().find(|step| !is_done(tree, *step))
}

pub(super) fn is_done(tree: &Tree, step: StepName) -> bool {
    let cluster = tree.cluster();
    let members = || tree.members.iter().filter(|member| member.step == step);
    let mut pools =
        members().filter(|member| member.is_pool()).map(|member| member.object).peekable();
    // The Cluster's own summary stands in for objects that were not read.
    let says_done = |types: &[&str]| cluster.open_condition(types).is_none();
    let machines_are_up =
        members().filter(|it| it.role == Role::Machine).all(|it| has_come_up(it.object));
    match step {
        StepName::Infrastructure => match cluster.infrastructure {
            Some(_) => cluster.is_infrastructure_provisioned,
            None => !cluster.has_topology || cluster.configuration.is_some(),
        },
        StepName::ControlPlane => {
            let is_up = match pools.next() {
                Some(control_plane) => is_complete(tree, control_plane),
                None => says_done(&["ControlPlaneAvailable", "ControlPlaneReady"]),
            };
            cluster.is_initialized && is_up && machines_are_up
        }
        _ => {
            let is_up = pools.peek().is_some() || says_done(&["WorkersAvailable"]);
            // A topology creates and upgrades its pools only once the control plane is stable.
            let is_applied = cluster
                .open_condition(&["TopologyReconciled"])
                .is_none_or(|it| it.reason.ends_with("Deferred"));
            cluster.is_initialized
                && cluster.is_current
                && is_applied
                && is_up
                && machines_are_up
                && pools.all(|pool| is_complete(tree, pool))
        }
    }
}

/// Whether the creation is behind it. Nothing records that, but a Machine that comes or goes long
/// after the Cluster, and beside a worker that is up, is part of a later change.
pub(super) fn has_been_ready(tree: &Tree) -> bool {
    let is_late = |member: &Member| {
        let time = member.object.deletion.as_ref().map_or(member.object.created, |it| it.since);
        is_long_after(time, tree.cluster().created)
    };
    let is_up = |member: &Member| member.object.ready_replicas > 0 || member.object.nodes > 0;
    let mut workers = tree.members.iter().filter(|member| member.step == StepName::Workers);
    current_step(tree).is_none()
        || (workers.any(is_up) && tree.with_role(Role::Machine).any(is_late))
}

fn is_long_after(time: Option<Timestamp>, start: Option<Timestamp>) -> bool {
    time.zip(start).is_some_and(|(time, start)| time.duration_since(start) > BUDGET)
}

/// When a step was done, where a condition records it.
pub(super) fn done_at(cluster: &Object, step: StepName) -> Option<Timestamp> {
    match step {
        StepName::Infrastructure => cluster.met_since(&["InfrastructureReady"]),
        StepName::ControlPlane => cluster.met_since(&["ControlPlaneInitialized"]),
        _ => None,
    }
}

/// Whether a pool or a control plane has all its replicas, of its latest spec.
fn is_complete(tree: &Tree, pool: &Object) -> bool {
    let machines = tree.machines_of(pool).filter(|machine| has_come_up(machine)).count() as u64;
    let has_replicas = match pool.replicas {
        Some(replicas) => machines.max(pool.ready_replicas) >= replicas,
        None => machines > 0 || pool.is_ready(),
    };
    has_replicas
        && pool.is_current
        && pool.open_condition(&["RollingOut", "MachinesSpecUpToDate"]).is_none()
}

/// Whether a Machine's node is ready, or was. Later ill health reopens no step.
fn has_come_up(machine: &Object) -> bool {
    let unready = machine.open_condition(&["NodeReady", "NodeHealthy"]);
    machine.nodes > 0
        && machine.deletion.is_none()
        && unready.is_none_or(|it| is_long_after(it.since, machine.created))
}
