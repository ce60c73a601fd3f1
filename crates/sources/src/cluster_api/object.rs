//! The few fields that are read of any object in a tree, wherever each version keeps them.

use serde_json::Value;
use trellis_api::Timestamp;

use super::condition::{Condition, ConditionState, bounded, conditions};
use crate::json::Json;

/// The API group of Cluster API's own kinds.
pub const GROUP: &str = "cluster.x-k8s.io";
/// The label by which the objects of one Cluster are listed.
pub const CLUSTER_LABEL: &str = "cluster.x-k8s.io/cluster-name";
/// Cluster API's own kinds that are read. All others are found by reference.
pub const KINDS: [&str; 5] =
    ["Cluster", "MachineDeployment", "MachineSet", "MachinePool", "Machine"];
pub(super) const PAUSED_ANNOTATION: &str = "cluster.x-k8s.io/paused";

/// An object in the same namespace. It has no version, and no UID, which `clusterctl move` changes.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Reference {
    pub group: Box<str>,
    pub kind: Box<str>,
    pub name: Box<str>,
}

impl Reference {
    /// `None` for what is no custom resource. So no reference leads to a Secret.
    pub(super) fn new(type_: &Value, name: &str) -> Option<Self> {
        let of_version = type_.text("apiVersion").split_once('/').map(|(group, _)| group);
        let (group, kind) = (of_version.unwrap_or(type_.text("apiGroup")), type_.text("kind"));
        (group.contains('.') && !kind.is_empty() && !name.is_empty()).then(|| Self {
            group: group.into(),
            kind: kind.into(),
            name: name.into(),
        })
    }

    fn first(object: &Value, paths: &[&str]) -> Option<Self> {
        paths.iter().map(|path| object.at(path)).find_map(|it| Self::new(it, it.text("name")))
    }

    pub(super) fn is_core(&self, kind: &str) -> bool {
        &*self.group == GROUP && &*self.kind == kind
    }

    pub(super) fn is_template(&self) -> bool {
        self.kind.ends_with("Template")
    }
}

#[derive(Clone, Debug)]
pub(super) struct Object {
    pub(super) id: Reference,
    pub(super) namespace: Box<str>,
    pub(super) uid: Box<str>,
    pub(super) revision: u64,
    /// The name of the Cluster that it says it belongs to.
    pub(super) cluster: Box<str>,
    pub(super) owners: Box<[Reference]>,
    pub(super) infrastructure: Option<Reference>,
    /// A Cluster's control plane, or the bootstrap configuration of a Machine or a pool.
    pub(super) configuration: Option<Reference>,
    pub(super) created: Option<Timestamp>,
    pub(super) deletion: Option<Box<Deletion>>,
    /// When any condition last changed.
    pub(super) changed: Option<Timestamp>,
    pub(super) conditions: Box<[Condition]>,
    /// `failureReason` and `failureMessage`, after which its controller does nothing more.
    pub(super) failure: Option<Box<str>>,
    pub(super) region: Box<str>,
    pub(super) version: Box<str>,
    pub(super) replicas: Option<u64>,
    pub(super) ready_replicas: u64,
    /// How many provider ids a Machine or a pool has, and how many nodes.
    pub(super) instances: usize,
    pub(super) nodes: usize,
    pub(super) has_status: bool,
    pub(super) has_topology: bool,
    pub(super) is_control_plane_machine: bool,
    /// Whether its controller has seen the latest spec.
    pub(super) is_current: bool,
    pub(super) is_paused: bool,
    /// Whether it has ever been up, by the contract for its role. For a Cluster, its control plane.
    pub(super) is_initialized: bool,
    pub(super) is_infrastructure_provisioned: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Deletion {
    pub(super) since: Option<Timestamp>,
    pub(super) finalizers: Box<str>,
}

impl Object {
    /// `None` for what cannot be part of a tree.
    pub(super) fn from_json(value: &Value, revision: u64) -> Option<Self> {
        let id = Reference::new(value, value.text("metadata.name"))?;
        if id.is_template() || &*id.kind == "Event" {
            return None;
        }
        let labels = value.at("metadata.labels");
        let any = |paths: &[&str]| paths.iter().any(|path| value.is_true(path));
        let (conditions, changed) = conditions(value);
        let find = |type_: &str, state| {
            conditions.iter().find(|it| &*it.type_ == type_ && it.state == state)
        };
        let is_met = |type_| find(type_, ConditionState::Met).is_some();

        let deleted = value.time("metadata.deletionTimestamp");
        let deleting = find("Deleting", ConditionState::Active)
            .or(find("DrainingSucceeded", ConditionState::Unmet));
        let deletion = (deleted.is_some() || deleting.is_some()).then(|| {
            let finalizers = value.items("metadata.finalizers").iter().filter_map(Value::as_str);
            Box::new(Deletion {
                since: deleted.or(deleting.and_then(|condition| condition.since)),
                finalizers: finalizers.collect::<Vec<_>>().join(", ").into(),
            })
        });
        // Nothing clears a deprecated failure when the object recovers.
        let deprecated = failure(value.at("status.deprecated.v1beta1"));
        let deprecated = deprecated.filter(|_| !is_met("Ready") && !is_met("Available"));
        let generation = |path| value.at(path).as_i64();
        let old_count = value.at("status.deprecated.v1beta1.readyReplicas").as_u64();
        let mut ready_replicas =
            value.at("status.readyReplicas").as_u64().or(old_count).unwrap_or(0);
        // In v1beta2, a pool without Machines counts each instance as ready, node or not.
        if id.is_core("MachinePool") && value.at("status.deprecated").is_object() {
            if find("ReplicasReady", ConditionState::Unmet).is_some() {
                ready_replicas = old_count.unwrap_or(0);
            } else if !is_met("ReplicasReady") {
                ready_replicas = ready_replicas.min(value.items("status.nodeRefs").len() as u64);
            }
        }

        Some(Self {
            namespace: value.text("metadata.namespace").into(),
            uid: value.text("metadata.uid").into(),
            cluster: labels[CLUSTER_LABEL]
                .as_str()
                .unwrap_or(value.text("spec.clusterName"))
                .into(),
            owners: value
                .items("metadata.ownerReferences")
                .iter()
                .filter_map(|it| Reference::new(it, it.text("name")))
                .collect(),
            infrastructure: Reference::first(
                value,
                &[
                    "spec.infrastructureRef",
                    "spec.template.spec.infrastructureRef",
                    "spec.machineTemplate.infrastructureRef",
                    "spec.machineTemplate.spec.infrastructureRef",
                ],
            ),
            configuration: Reference::first(
                value,
                &[
                    "spec.controlPlaneRef",
                    "spec.bootstrap.configRef",
                    "spec.template.spec.bootstrap.configRef",
                ],
            ),
            created: value.time("metadata.creationTimestamp"),
            deletion,
            changed,
            failure: failure(&value["status"]).or(deprecated),
            region: value
                .first_text(&["spec.region", "spec.location", "spec.controlPlaneRegion"])
                .into(),
            version: value.first_text(&["spec.topology.version", "spec.version"]).into(),
            replicas: value.at("spec.replicas").as_u64(),
            ready_replicas,
            instances: value.items("spec.providerIDList").len()
                + usize::from(!value.text("spec.providerID").is_empty()),
            nodes: value.items("status.nodeRefs").len()
                + usize::from(value.at("status.nodeRef").is_object() || is_met("NodeHealthy")),
            has_status: value["status"].as_object().is_some_and(|status| !status.is_empty()),
            has_topology: value.at("spec.topology").is_object(),
            is_control_plane_machine: labels.get("cluster.x-k8s.io/control-plane").is_some(),
            is_current: generation("status.observedGeneration")
                .is_none_or(|seen| Some(seen) >= generation("metadata.generation")),
            is_paused: (id.is_core("Cluster") && value.is_true("spec.paused"))
                || value.at("metadata.annotations").get(PAUSED_ANNOTATION).is_some(),
            is_initialized: is_met("ControlPlaneInitialized")
                || any(&[
                    "status.ready",
                    "status.initialized",
                    "status.controlPlaneReady",
                    "status.initialization.provisioned",
                    "status.initialization.dataSecretCreated",
                    "status.initialization.controlPlaneInitialized",
                ]),
            is_infrastructure_provisioned: is_met("InfrastructureReady")
                || any(&[
                    "status.infrastructureReady",
                    "status.initialization.infrastructureProvisioned",
                ]),
            id,
            revision,
            conditions,
        })
    }

    /// The objects that it refers to. Templates have no status, and are left out.
    pub(super) fn references(&self) -> impl Iterator<Item = &Reference> {
        self.infrastructure.iter().chain(&self.configuration).filter(|it| !it.is_template())
    }

    /// The first condition of one of these types.
    pub(super) fn condition(&self, types: &[&str]) -> Option<&Condition> {
        types.iter().find_map(|type_| self.conditions.iter().find(|it| &*it.type_ == *type_))
    }

    /// The conditions that are not met, or that tell of work under way.
    pub(super) fn open_conditions(&self) -> impl Iterator<Item = &Condition> {
        self.conditions.iter().filter(|condition| !condition.is_met())
    }

    pub(super) fn open_condition(&self, types: &[&str]) -> Option<&Condition> {
        types.iter().find_map(|type_| self.open_conditions().find(|it| &*it.type_ == *type_))
    }

    /// Since when one of these conditions is met.
    pub(super) fn met_since(&self, types: &[&str]) -> Option<Timestamp> {
        self.condition(types).filter(|condition| condition.is_met())?.since
    }

    /// Whether it is up, and says nothing to the contrary.
    pub(super) fn is_ready(&self) -> bool {
        let summary = self.condition(&["Ready", "Available"]);
        self.failure.is_none() && summary.map_or(self.is_initialized, Condition::is_met)
    }

    pub(super) fn latest_time(&self) -> Option<Timestamp> {
        self.created.max(self.changed).max(self.deletion.as_ref().and_then(|it| it.since))
    }
}

fn failure(status: &Value) -> Option<Box<str>> {
    let parts = [status.text("failureReason"), status.text("failureMessage")];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    (!parts.is_empty()).then(|| bounded(&parts.join(": ")))
}
