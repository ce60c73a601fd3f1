//! What Cluster API's own reasons and fields mean, whichever provider is below them.

use trellis_api::{Cause, CauseGroup, Diagnosis, Owner, SignedDuration};
use trellis_diagnose::Catalogue;

use super::condition::{Condition, ConditionState};
use super::finding::{
    BUDGET, Basis, DRAIN_BUDGET, Finding, GRACE, JOIN_BUDGET, NODE_GRACE, diagnosis, is_vague,
};
use super::message::{by_rule, grace, tone};
use super::object::Object;
use crate::clock::Clock;

/// Whether a condition tells of the workload cluster's nodes or pods.
pub(super) fn is_health_check(condition: &Condition) -> bool {
    let type_ = &*condition.type_;
    type_.ends_with("PodHealthy")
        || matches!(
            type_,
            "NodeReady"
                | "NodeHealthy"
                | "EtcdMemberHealthy"
                | "EtcdClusterHealthy"
                | "ControlPlaneComponentsHealthy"
        )
}

#[derive(Clone, Copy)]
pub(super) struct Contract<'a> {
    pub(super) catalogue: &'a Catalogue,
    pub(super) clock: Clock,
}

impl Contract<'_> {
    fn reported(
        self,
        diagnosis: Diagnosis,
        condition: &Condition,
        grace: SignedDuration,
    ) -> Finding {
        let due = self.clock.end_of_grace(condition.since, grace);
        Finding { diagnosis, basis: Basis::Reported, since: condition.since, due }
    }

    /// A node, a control plane pod or etcd that fails its check.
    pub(super) fn health(self, object: &Object, condition: &Condition) -> Option<Finding> {
        let line = condition.line();
        let is_node = condition.type_.starts_with("Node");
        let is_etcd = condition.type_.starts_with("Etcd");
        // The reasons are the same for every fault, and would only mislead the rules.
        let known = by_rule(self.catalogue, object, &condition.message);
        // What is missing or out of reach here is a node or a pod, and nothing in the cloud.
        let known = known.filter(|it| {
            !matches!(it.cause, Cause::CloudResourceMissing | Cause::EndpointUnreachable)
        });
        let named = known.clone().filter(|it| !is_vague(it.cause));
        if let Some(known) = node_condition(condition).or(named) {
            let grace = grace(known.cause, tone(condition));
            return Some(self.reported(known, condition, grace));
        }
        let was_checked = !["Inspection", "InternalError", "ConnectionDown"]
            .iter()
            .any(|it| condition.reason.contains(it));
        if !was_checked || (condition.state == ConditionState::Unknown && !is_node) {
            return None;
        }
        let found = match known.filter(|it| it.cause == Cause::ComponentUnhealthy) {
            _ if is_etcd => {
                diagnosis(Cause::EtcdUnhealthy, "etcd-check", "etcd fails its health check.", &line)
                    .with_remedy(
                        "Check etcd's members, disks and alarms, and read the log of its pod.",
                    )
            }
            Some(known) => known,
            None => {
                let summary = match &*condition.reason {
                    "NodeDeleted" | "NodeNotFound" => {
                        "The node was deleted, and its Machine is still there."
                    }
                    _ if is_node => "The node is not healthy.",
                    _ => "A component of the control plane is not healthy.",
                };
                diagnosis(Cause::ComponentUnhealthy, "health-check", summary, &line)
                    .retried_for(Owner::Unknown)
                    .with_remedy(
                        "The cause lies deeper: describe the node and its pods in \
                         kube-system, in the workload cluster.",
                    )
            }
        };
        let due = self.clock.deadline(condition.since, NODE_GRACE);
        Some(Finding { diagnosis: found, basis: Basis::Stage, since: condition.since, due })
    }

    /// The verdict of a MachineHealthCheck, which has waited already.
    pub(super) fn marked_unhealthy(self, machine: &Object) -> Option<Finding> {
        let check = machine
            .open_condition(&["HealthCheckSucceeded"])
            .filter(|it| it.state == ConditionState::Unmet)?;
        let lacks_instance =
            machine.instances == 0 && machine.open_condition(&["InfrastructureReady"]).is_some();
        let found = match &*check.reason {
            // The provider's object knew why, but is deleted before the Machine is.
            "NodeStartupTimeout" if lacks_instance => {
                let summary = "A health check gave up on it before it had an instance.";
                let found = diagnosis(Cause::NoProgress, "no-instance", summary, &check.line())
                    .retried_for(Owner::Unknown)
                    .with_remedy(
                        "The cause lies deeper: read the log of the provider's controller.",
                    );
                let finding = self.reported(found, check, SignedDuration::ZERO);
                return Some(Finding { basis: Basis::Silence, ..finding });
            }
            "NodeStartupTimeout" => never_joined(&check.line()),
            "UnhealthyNode" => {
                let node = machine.open_condition(&["NodeHealthy", "NodeReady"]).unwrap_or(check);
                self.health(machine, node)?.diagnosis
            }
            _ => return None,
        };
        Some(Finding { basis: Basis::Stage, ..self.reported(found, check, SignedDuration::ZERO) })
    }

    /// A Machine or a pool with an instance that is no node.
    pub(super) fn awaited_node(self, object: &Object) -> Option<Finding> {
        (object.nodes < object.instances && object.ready_replicas < object.instances as u64)
            .then_some(())?;
        let waiting = object.open_condition(&["NodeHealthy", "NodeReady", "ReplicasReady"]);
        let since =
            object.met_since(&["InfrastructureReady"]).or(object.changed).or(object.created);
        // A pool's infrastructure stays ready while it grows.
        let since = since.max(object.open_condition(&["ReplicasReady"]).and_then(|it| it.since));
        Some(Finding {
            diagnosis: never_joined(&waiting.map(Condition::line).unwrap_or_default()),
            basis: Basis::Stage,
            since,
            due: self.clock.deadline(since, JOIN_BUDGET),
        })
    }

    /// A deletion that waits for the workload cluster or for a hook, and so for no child.
    pub(super) fn deletion_stage(self, object: &Object) -> Option<Finding> {
        let old = [
            "PreDrainDeleteHookSucceeded",
            "DrainingSucceeded",
            "VolumeDetachSucceeded",
            "PreTerminateDeleteHookSucceeded",
        ];
        // After a drain's time-out its old condition stays false, so the latest stage is the one.
        let latest = old.iter().rev().find_map(|type_| object.open_condition(&[type_]));
        let stage = object.open_condition(&["Deleting"]).or(latest)?;
        let (line, since) = (
            stage.line(),
            object.deletion.as_ref()?.since.max(stage.since.filter(|_| stage.severity.is_none())),
        );
        let (found, budget) = match &*stage.reason {
            "DrainingNode" | "Draining" | "DrainingFailed" => {
                let known = by_rule(self.catalogue, object, &stage.message);
                if let Some(known) = known
                    .filter(|it| matches!(it.cause, Cause::DrainBlocked | Cause::WebhookFailing))
                {
                    let due = self.clock.end_of_grace(since, DRAIN_BUDGET);
                    return Some(Finding { diagnosis: known, basis: Basis::Stage, since, due });
                }
                let found = diagnosis(
                    Cause::DrainBlocked,
                    "drain-overdue",
                    "The node's pods do not go away.",
                    &line,
                );
                (
                    found.with_remedy(
                        "Find what holds the pods in the evidence: a finalizer, a long \
                     grace period, or a kubelet that is down.",
                    ),
                    DRAIN_BUDGET,
                )
            }
            "WaitingForVolumeDetach" => {
                let found = diagnosis(
                    Cause::VolumeUnavailable,
                    "detach-overdue",
                    "The node's volumes do not detach.",
                    &line,
                );
                (
                    found.with_remedy(
                        "Read `kubectl get volumeattachments` and the CSI driver's log in \
                     the workload cluster, or give the Machine a time-out for detaching \
                     volumes.",
                    ),
                    DRAIN_BUDGET,
                )
            }
            reason if reason.ends_with("Hook") => {
                let found = diagnosis(
                    Cause::CleanupBlocked,
                    "hook-overdue",
                    "The deletion waits for a hook.",
                    &line,
                );
                (
                    found.with_remedy(
                        "Find why the hook's controller does not finish. Remove the hook's \
                     annotation only when its work is done.",
                    ),
                    BUDGET,
                )
            }
            _ => return None,
        };
        let due = self.clock.deadline(since, budget);
        Some(Finding { diagnosis: found.retried_for(Owner::User), basis: Basis::Stage, since, due })
    }

    /// A reference to a template, a class or a provider's object that is not there. They may be
    /// applied in any order, so this has a grace period.
    pub(super) fn dangling_reference(self, condition: &Condition) -> Option<Finding> {
        let Condition { type_, reason, message, .. } = condition;
        let is_absent =
            ["does not exist", "do not exist", "not found"].iter().any(|it| message.contains(it));
        let is_dangling = match &**type_ {
            "ScalingUp" | "MachinesCreated" => is_absent && message.contains("Template"),
            "TopologyReconciled" => is_absent,
            _ => {
                matches!(&**reason, "ObjectDoesNotExist" | "DoesNotExist" | "IncorrectExternalRef")
            }
        };
        let found = is_dangling.then(|| {
            diagnosis(
                Cause::InvalidSpec,
                "reference-dangling",
                "It refers to an object that does not exist.",
                &condition.line(),
            )
            .needs_action_by(Owner::User)
            .with_remedy(
                "Create the object that the evidence names in the Cluster's \
                     namespace, or correct the reference.",
            )
        })?;
        Some(self.reported(found, condition, GRACE))
    }

    /// `RemoteConnectionProbe`, once there is an API server to reach.
    pub(super) fn unreachable(self, cluster: &Object) -> Option<Finding> {
        let probe = cluster
            .open_condition(&["RemoteConnectionProbe"])
            .filter(|_| cluster.is_initialized)?;
        let since = probe.since.max(cluster.met_since(&["ControlPlaneInitialized"]));
        let known = by_rule(self.catalogue, cluster, &probe.message)
            .filter(|it| it.cause.group() == CauseGroup::Access);
        let found = known.unwrap_or_else(|| {
            let summary = "The management cluster cannot reach the cluster's API server.";
            diagnosis(Cause::EndpointUnreachable, "probe-failed", summary, &probe.line())
                .retried_for(Owner::Unknown)
                .with_remedy(
                    "The cause lies deeper: check the control plane's machines, its \
                 load balancer, and the way there from the management cluster.",
                )
        });
        Some(Finding {
            diagnosis: found,
            basis: Basis::Stage,
            since,
            due: self.clock.end_of_grace(since, GRACE),
        })
    }
}

/// What a Machine copies of its Node's conditions. The old style has their types, and no message.
fn node_condition(condition: &Condition) -> Option<Diagnosis> {
    let says = |words: &[&str]| words.iter().any(|it| condition.message.contains(it));
    let found = |cause, summary| diagnosis(cause, "node-condition", summary, &condition.line());
    Some(if says(&["DiskPressure is True", "DiskPressure: kubelet has"]) {
        found(Cause::DiskFull, "The node is short of disk space.")
            .needs_action_by(Owner::User)
            .with_remedy("Give the machine a larger volume, or free space on it.")
    } else if says(&["MemoryPressure is True", "MemoryPressure: kubelet has"]) {
        found(Cause::OutOfMemory, "The node is short of memory.")
            .needs_action_by(Owner::User)
            .with_remedy("Use machines with more memory, or set limits on the node's pods.")
    } else if says(&["condition Ready is Unknown"]) {
        found(Cause::KubeletUnhealthy, "The node's kubelet has stopped reporting.")
            .with_remedy("Read the kubelet's log on the node, or delete the Machine.")
    } else {
        return None;
    })
}

fn never_joined(evidence: &str) -> Diagnosis {
    diagnosis(
        Cause::NodeJoinTimeout,
        "no-node",
        "A machine did not become a node in time.",
        evidence,
    )
    .retried_for(Owner::Unknown)
    .with_remedy(
        "The cause lies deeper, on the machine or in a cloud controller \
             manager that sets no provider id on its node.",
    )
}
