//! Gives each object at most one finding. Parents repeat or shorten their children's text, so
//! children go first, and a parent's summary is read only where nothing below it speaks.

use std::cmp::Reverse;

use trellis_api::{Cause, Owner, SignedDuration, StepName, Timestamp};
use trellis_diagnose::rank;

use super::condition::Condition;
use super::contract::{Contract, is_health_check};
use super::finding::{BUDGET, Basis, Finding, GRACE, diagnosis, is_vague};
use super::message::{self, Tone, grace, speaks_of_failure, tone};
use super::object::PAUSED_ANNOTATION;
use super::tree::{Member, Role, Tree};

/// An Event and the condition about the same error are written one after the other.
const EVENT_LEAD: SignedDuration = SignedDuration::from_secs(5);
/// Cluster API accepts no shorter one, so a condition's earlier time is only that of its first report.
const LEAST_STARTUP_TIMEOUT: SignedDuration = SignedDuration::from_secs(30);

/// Whose words a condition holds.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Origin {
    Own,
    /// Those of the provider's object that this one refers to.
    Mirror,
    /// Those of any child, or of the object's other conditions.
    Summary,
    /// It is read by `contract`, or follows from another.
    Elsewhere,
}

fn origin(member: &Member, condition: &Condition) -> Origin {
    let type_ = &*condition.type_;
    match type_ {
        "Paused" | "RollingOut" | "ScalingDown" | "Remediating" | "RemediationAllowed" => {
            Origin::Elsewhere
        }
        _ if type_.ends_with("UpToDate") || type_.ends_with("Remediated") => Origin::Elsewhere,
        _ if &*condition.reason == "ConnectionDown" => Origin::Elsewhere,
        _ if matches!(member.role, Role::Provider | Role::Other) => Origin::Own,
        "Deleting"
        | "RemoteConnectionProbe"
        | "HealthCheckSucceeded"
        | "DrainingSucceeded"
        | "VolumeDetachSucceeded" => Origin::Elsewhere,
        "InfrastructureReady" | "BootstrapReady" | "BootstrapConfigReady" => Origin::Mirror,
        "TopologyReconciled" => Origin::Own,
        // A managed control plane has nothing below it.
        _ if member.role == Role::ControlPlane
            && member.object.replicas.is_none()
            && member.children.is_empty() =>
        {
            Origin::Own
        }
        _ if member.role == Role::Cluster => Origin::Summary,
        "Ready"
        | "Available"
        | "MachinesReady"
        | "MachineSetReady"
        | "Resized"
        | "EtcdClusterHealthy"
        | "ControlPlaneComponentsHealthy" => Origin::Summary,
        _ => Origin::Own,
    }
}

/// What the objects below one have said.
#[derive(Clone, Copy, Default)]
struct Below {
    has_any: bool,
    has_cause: bool,
}

/// The finding of each member of the tree, in their order. Some may not be due yet.
pub(super) fn findings(tree: &Tree, contract: Contract) -> Vec<Option<Finding>> {
    let mut below = vec![Below::default(); tree.members.len()];
    let mut findings = vec![None; tree.members.len()];
    for (index, member) in tree.members.iter().enumerate().rev() {
        let finding = Inspection { tree, member, contract, below: below[index] }.finding();
        if let Some(parent) = member.parent {
            let is_cause =
                |it: &Finding| it.basis != Basis::Silence && it.due <= contract.clock.now();
            below[parent].has_any |= below[index].has_any || finding.is_some();
            below[parent].has_cause |=
                below[index].has_cause || finding.as_ref().is_some_and(is_cause);
        }
        findings[index] = finding;
    }
    findings
}

struct Inspection<'a> {
    tree: &'a Tree<'a>,
    member: &'a Member<'a>,
    contract: Contract<'a>,
    below: Below,
}

impl Inspection<'_> {
    fn finding(&self) -> Option<Finding> {
        let (cluster, object) = (self.tree.cluster(), self.member.object);
        if cluster.is_paused || object.is_paused {
            return self.paused();
        }
        // Whatever was wrong before says nothing about the deletion.
        if cluster.deletion.is_some() && object.deletion.is_none() {
            return None;
        }
        let mut found = Vec::from_iter(self.contract.deletion_stage(object));
        let repeats_child = self.below.has_cause && self.member.role == Role::Machine;
        if !repeats_child {
            found.extend(self.failure());
            found.extend(self.conditions(Origin::Own).chain(self.conditions(Origin::Mirror)));
            found.extend(self.of_workload_cluster());
        }
        let is_leaf = matches!(self.member.role, Role::Provider | Role::Other);
        if is_leaf || !self.below.has_any {
            if found.is_empty() && object.deletion.is_none() {
                found.extend(self.conditions(Origin::Summary));
            }
            let events = self.events(&found);
            found.extend(events);
        }
        let silence = || if self.below.has_any { None } else { self.silence() };
        self.most_telling(found).or_else(silence)
    }

    fn most_telling(&self, mut found: Vec<Finding>) -> Option<Finding> {
        let is_terminal = found.iter().any(|it| it.basis == Basis::Terminal);
        // `Ready` fails without a word beside the condition that has them, due or not.
        if found.iter().any(|it| it.basis != Basis::Stage && !is_vague(it.diagnosis.cause)) {
            found.retain(|it| !is_vague(it.diagnosis.cause));
        }
        let now = self.contract.clock.now();
        if is_terminal {
            found.iter_mut().for_each(|it| (it.basis, it.due) = (Basis::Terminal, now));
        }
        if found.iter().all(|it| now < it.due) {
            return found.into_iter().min_by_key(|it| it.due);
        }
        found.retain(|it| it.due <= now);
        found.sort_by_key(|it| {
            (it.diagnosis.cause == Cause::Unclassified)
                .then_some(Reverse(it.diagnosis.evidence.len()))
        });
        let leading =
            rank(found.iter().map(|it| it.diagnosis.clone()).collect()).into_iter().next()?;
        found.into_iter().find(|it| it.diagnosis == leading)
    }

    fn failure(&self) -> Option<Finding> {
        let object = self.member.object;
        // Core copies a provider's failure upwards.
        let text = object
            .failure
            .as_deref()
            .filter(|_| !self.below.has_cause && self.tree.cluster().deletion.is_none())?;
        Some(Finding {
            diagnosis: message::diagnose(self.contract.catalogue, object, text, Tone::Error)?,
            basis: Basis::Terminal,
            since: object.changed,
            due: self.contract.clock.now(),
        })
    }

    fn conditions(&self, wanted: Origin) -> impl Iterator<Item = Finding> {
        let object = self.member.object;
        let open = object.open_conditions().filter(move |it| origin(self.member, it) == wanted);
        open.filter_map(move |condition| {
            if wanted == Origin::Mirror && self.is_mirrored_object_read(condition) {
                return None;
            }
            if is_health_check(condition) && self.member.role != Role::Provider {
                // These always fail before there is a node, and while it is taken down.
                let is_up = if self.member.role == Role::Machine {
                    object.nodes > 0
                } else {
                    self.tree.cluster().is_initialized
                };
                return self
                    .contract
                    .health(object, condition)
                    .filter(|_| is_up && object.deletion.is_none());
            }
            let is_core = !matches!(self.member.role, Role::Provider | Role::Other);
            let dangling = self.contract.dangling_reference(condition).filter(|_| is_core);
            if dangling.is_some() {
                return dangling.filter(|_| object.deletion.is_none());
            }
            let tone = match tone(condition) {
                // A summary strings its inputs together, so that any word of failure may be in it.
                Tone::Failing if wanted == Origin::Summary => Tone::Unstated,
                tone => tone,
            };
            self.report(&condition.line(), tone, condition.since)
        })
    }

    fn is_mirrored_object_read(&self, condition: &Condition) -> bool {
        let object = self.member.object;
        let reference = if condition.type_.starts_with("Bootstrap") {
            &object.configuration
        } else {
            &object.infrastructure
        };
        let mirrored = self.tree.resolve(self.member, reference.as_ref());
        mirrored.is_some_and(|it| {
            it.is_ready() || it.failure.is_some() || it.open_conditions().next().is_some()
        })
    }

    /// The finding of a text, if it tells of a failure.
    fn report(&self, text: &str, tone: Tone, since: Option<Timestamp>) -> Option<Finding> {
        let Contract { catalogue, clock } = self.contract;
        let object = self.member.object;
        let found =
            (tone > Tone::Waiting).then(|| message::diagnose(catalogue, object, text, tone))??;
        let due = match &object.deletion {
            // Providers reset their conditions on each attempt, and leave older errors standing.
            Some(deletion) if self.tree.cluster().deletion.is_some() && since < deletion.since => {
                clock.deadline(deletion.since, BUDGET)
            }
            Some(deletion) => clock.end_of_grace(deletion.since, grace(found.cause, tone)),
            None => {
                // An old condition's time moves with its message, and so with each request id.
                let overdue = self
                    .began()
                    .filter(|_| !object.is_initialized && self.member.role == Role::Provider);
                let overdue =
                    overdue.map_or(Timestamp::MAX, |began| clock.deadline(Some(began), BUDGET));
                clock.end_of_grace(since.or(object.created), grace(found.cause, tone)).min(overdue)
            }
        };
        Some(Finding { diagnosis: found, basis: Basis::Reported, since, due })
    }

    /// Events outlive the errors that they tell of, so they count only while their object fails.
    fn events(&self, found: &[Finding]) -> Vec<Finding> {
        let object = self.member.object;
        let is_failing = found.iter().any(|it| it.basis != Basis::Stage);
        if !is_failing && object.is_ready() && object.deletion.is_none() {
            return Vec::new();
        }
        let last_change = object.latest_time().and_then(|time| time.checked_sub(EVENT_LEAD).ok());
        let lacks_words = is_failing && found.iter().all(|it| is_vague(it.diagnosis.cause));
        let current = self.member.events.iter().filter(|it| lacks_words || it.last >= last_change);
        // Where a condition names the cause, an Event can only repeat it, or tell of an older one.
        let current = current.filter(|_| lacks_words || found.is_empty());
        let findings = current.filter_map(|event| {
            let text = format!("{}: {}", event.reason, event.message);
            let tone = match speaks_of_failure(&text) {
                _ if event.message.starts_with("Waiting") => Tone::Waiting,
                true => Tone::Failing,
                false => Tone::Unstated,
            };
            let mut finding = self.report(&text, tone, event.first)?;
            // One that came once and may pass has passed, for all that anybody knows.
            let has_lasted = event.last >= Some(self.contract.clock.deadline(event.first, GRACE));
            if !is_failing && !has_lasted && !grace(finding.diagnosis.cause, tone).is_zero() {
                finding.due = finding.due.max(self.contract.clock.deadline(event.first, BUDGET));
            }
            Some(finding)
        });
        findings.collect()
    }

    /// What core has seen of the workload cluster's API server and nodes.
    fn of_workload_cluster(&self) -> Option<Finding> {
        let (cluster, object) = (self.tree.cluster(), self.member.object);
        // Without a connection, a node that has joined cannot be seen.
        let sees_nodes = self.contract.unreachable(cluster).is_none();
        let awaited = || {
            let mut finding = self.contract.awaited_node(object)?;
            if let Some(since) = self.replaced_in_vain_since() {
                finding.due = finding.due.min(self.contract.clock.deadline(Some(since), BUDGET));
            }
            (sees_nodes && object.deletion.is_none()).then_some(finding)
        };
        match self.member.role {
            _ if cluster.deletion.is_some() => None,
            Role::Cluster => self.contract.unreachable(cluster),
            Role::Machine => self.contract.marked_unhealthy(object).or_else(awaited),
            Role::Pool
                if !self.below.has_cause && self.tree.machines_of(object).next().is_none() =>
            {
                awaited()
            }
            _ => None,
        }
    }

    /// Since when its pool has waited, if a health check has replaced Machines there and none is
    /// ready. By default it does so every 10 minutes, so that no single one is ever overdue.
    fn replaced_in_vain_since(&self) -> Option<Timestamp> {
        let (owner, pool) = (self.tree.members[self.member.parent?].object, self.member.pool?);
        let short = pool.open_condition(&["Available", "RollingOut"])?.since;
        let since = short.max(owner.created).max(self.step_began()?)?;
        let replaced = owner.condition(&["Remediating"])?.since?;
        (owner.ready_replicas == 0 && replaced.duration_since(since) > LEAST_STARTUP_TIMEOUT)
            .then_some(since)
    }

    /// When work on the object could begin. `None` while an earlier step is not done.
    fn began(&self) -> Option<Timestamp> {
        self.member.object.created.max(self.step_began()?)
    }

    /// When the step before the object's was done, if that is known. `None` while it is not.
    fn step_began(&self) -> Option<Option<Timestamp>> {
        let cluster = self.tree.cluster();
        let (is_open, since) = match self.member.step {
            StepName::Infrastructure => (true, None),
            StepName::ControlPlane => (
                cluster.is_infrastructure_provisioned || cluster.infrastructure.is_none(),
                cluster.met_since(&["InfrastructureReady"]),
            ),
            _ => (cluster.is_initialized, cluster.met_since(&["ControlPlaneInitialized"])),
        };
        is_open.then_some(since)
    }

    fn is_awaited(&self) -> bool {
        let object = self.member.object;
        match self.member.role {
            Role::Other => false,
            Role::Machine => object.nodes == 0,
            Role::Pool | Role::ControlPlane => match object.replicas {
                Some(replicas) => object.ready_replicas < replicas,
                None => !object.is_ready(),
            },
            Role::Cluster => !object.is_initialized || !object.is_ready(),
            Role::Provider => {
                !object.is_ready() && self.member.machine.is_none_or(|it| it.nodes == 0)
            }
        }
    }

    /// An object that others wait for, and that reports no error.
    fn silence(&self) -> Option<Finding> {
        let object = self.member.object;
        // The condition that names a stage tells more than the one that counts them.
        let telling =
            object.open_conditions().min_by_key(|it| matches!(&*it.type_, "Ready" | "Available"));
        let evidence = telling.map(Condition::line).unwrap_or_default();
        let (found, since) = match &object.deletion {
            Some(deletion) => {
                let evidence = format!("finalizers: [{}] {evidence}", deletion.finalizers);
                let found = diagnosis(
                    Cause::CleanupBlocked,
                    "deletion-overdue",
                    "The deletion does not finish, and no error is reported.",
                    &evidence,
                )
                .retried_for(Owner::Platform)
                .with_remedy(
                    "Read the log of the controller that holds the finalizer. Remove \
                         one only when what it protects is gone.",
                );
                (found, object.latest_time())
            }
            None if !self.is_awaited() => return None,
            None => {
                let (summary, owner) = match object.has_status {
                    true => (
                        "It has stood still past its budget, and reports no error.",
                        Owner::Unknown,
                    ),
                    false => {
                        ("It has no status, so its controller may not be running.", Owner::Platform)
                    }
                };
                let found = diagnosis(Cause::NoProgress, "budget", summary, &evidence)
                    .retried_for(owner)
                    .with_remedy(
                        "The cause lies deeper: read the log of its controller in the \
                         management cluster.",
                    );
                (found, Some(self.began()?).max(object.changed))
            }
        };
        Some(Finding {
            diagnosis: found,
            basis: Basis::Silence,
            since,
            due: self.contract.clock.deadline(since, BUDGET),
        })
    }

    /// A paused object's status is stale. A pause is a fault only where something waits for it.
    fn paused(&self) -> Option<Finding> {
        let (cluster, object) = (self.tree.cluster(), self.member.object);
        let (cause, summary, since, budget) = match &object.deletion {
            Some(deletion) if object.is_paused => (
                Cause::CleanupBlocked,
                "It is paused, which stops its deletion too.",
                deletion.since,
                GRACE,
            ),
            None if !cluster.is_paused && self.is_awaited() => (
                Cause::NoProgress,
                "It is paused, and the cluster waits for it.",
                object.latest_time(),
                BUDGET,
            ),
            _ => return None,
        };
        let remedy = match self.member.role {
            Role::Cluster => format!(
                "Unless `clusterctl move` is at work, set spec.paused to false, and \
                 remove any annotation {PAUSED_ANNOTATION}."
            ),
            _ => format!("Remove its annotation {PAUSED_ANNOTATION}."),
        };
        let found = diagnosis(cause, "paused", summary, "")
            .needs_action_by(Owner::User)
            .with_remedy(remedy);
        Some(Finding {
            diagnosis: found,
            basis: Basis::Stage,
            since,
            due: self.contract.clock.deadline(since, budget),
        })
    }
}
