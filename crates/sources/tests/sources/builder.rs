//! A sound tree of a provider that no rule knows, and ways to spoil it. All times are on one day.

use serde_json::{Value, json};
use trellis_api::{Cause, Timestamp};
use trellis_diagnose::Catalogue;
use trellis_sources::Clock;
use trellis_sources::cluster_api::{Inventory, PoolCauses, Reading, read};

pub(crate) const CLUSTER: &str = "Cluster/c";
pub(crate) const NETWORK: &str = "AcmeCluster/c";
pub(crate) const CONTROL_PLANE: &str = "KubeadmControlPlane/cp";
pub(crate) const CONTROL_PLANE_MACHINE: &str = "Machine/cp-0";
pub(crate) const DEPLOYMENT: &str = "MachineDeployment/md";
pub(crate) const SET: &str = "MachineSet/md-1";
pub(crate) const MACHINE: &str = "Machine/w-0";
pub(crate) const SERVER: &str = "AcmeMachine/w-0";

pub(crate) const QUOTA: &str =
    "api error VcpuLimitExceeded: more than your current vCPU limit of 32";
pub(crate) const THROTTLED: &str = "api error RequestLimitExceeded: Request limit exceeded.";
pub(crate) const NO_CNI: &str =
    "* Node.Ready: container runtime network not ready: cni plugin not initialized";
pub(crate) const BUDGET: &str =
    "* Pod a/b: cannot evict pod as it would violate the pod's disruption budget.";

pub(crate) fn time(of_day: &str) -> String {
    format!("2026-05-01T{of_day}:00Z")
}

pub(crate) fn timestamp(of_day: &str) -> Timestamp {
    time(of_day).parse().unwrap()
}

/// `Kind/name` as a reference.
pub(crate) fn reference(id: &str) -> Value {
    let (kind, name) = id.split_once('/').unwrap();
    let group = match kind {
        _ if kind.starts_with("Machine") || kind == "Cluster" => "",
        _ if kind.ends_with("ControlPlane") => "controlplane.",
        _ if kind.ends_with("Config") => "bootstrap.",
        _ => "infrastructure.",
    };
    json!({"apiVersion": format!("{group}cluster.x-k8s.io/v1beta2"), "kind": kind, "name": name, "uid": id})
}

#[derive(Clone)]
pub(crate) struct Objects(pub(crate) Vec<Value>);

impl Objects {
    /// Created at 09:00, with its network at 09:04, its control plane at 09:08, and its workers at 09:12.
    pub(crate) fn sound() -> Self {
        let cluster = json!({"spec": {"infrastructureRef": reference(NETWORK), "controlPlaneRef": reference(CONTROL_PLANE)}});
        let pool = |replicas| {
            let template =
                json!({"spec": {"infrastructureRef": reference("AcmeMachineTemplate/small")}});
            json!({"spec": {"replicas": replicas, "template": template}, "status": {"readyReplicas": replicas}})
        };
        Self(Vec::new())
            .add(CLUSTER, CLUSTER, cluster)
            .says(CLUSTER, "09:04 InfrastructureReady True")
            .says(CLUSTER, "09:08 ControlPlaneInitialized True")
            .says(CLUSTER, "09:08 ControlPlaneAvailable True")
            .says(CLUSTER, "09:08 RemoteConnectionProbe True")
            .add(NETWORK, CLUSTER, json!({"spec": {"region": "north"}, "status": {"ready": true}}))
            .add(CONTROL_PLANE, CLUSTER, pool(1))
            .add(DEPLOYMENT, CLUSTER, pool(2))
            .add(SET, DEPLOYMENT, pool(2))
            .with_machine("cp-0", CONTROL_PLANE)
            .with_machine("w-0", SET)
            .with_machine("w-1", SET)
    }

    /// Nothing is up yet but the Cluster's own objects.
    pub(crate) fn new_cluster() -> Self {
        let none_ready = json!({"status": {"readyReplicas": 0}});
        Self::sound()
            .without(&["Machine/", "AcmeMachine/"])
            .patch(CLUSTER, json!({"status": {"conditions": []}}))
            .says(CLUSTER, "09:00 InfrastructureReady False NotReady: AcmeCluster status.initialization.provisioned is false")
            .says(CLUSTER, "09:00 RemoteConnectionProbe False ProbeFailed: Remote connection not established yet")
            .patch(NETWORK, json!({"status": {"ready": false}}))
            .patch(CONTROL_PLANE, none_ready.clone())
            .patch(DEPLOYMENT, none_ready.clone())
            .patch(SET, none_ready)
    }

    pub(crate) fn with_machine(self, name: &str, owner: &str) -> Self {
        let (machine, server) = (format!("Machine/{name}"), format!("AcmeMachine/{name}"));
        let spec = json!({"providerID": "acme://1", "infrastructureRef": reference(&server)});
        self.add(&machine, owner, json!({"spec": spec, "status": {"nodeRef": {"name": name}}}))
            .says(&machine, "09:10 InfrastructureReady True")
            .says(&machine, "09:12 NodeHealthy True")
            .add(&server, &machine, json!({"status": {"ready": true}}))
    }

    /// The Machine has an instance, and no node.
    pub(crate) fn booting(self, name: &str) -> Self {
        let machine = format!("Machine/{name}");
        let short = json!({"status": {"readyReplicas": 0}});
        self.patch(&machine, json!({"status": {"nodeRef": null}}))
            .says(&machine, "09:09 NodeHealthy Unknown InspectionFailed: Waiting for a Node with spec.providerID acme://1 to exist")
            .patch(SET, short.clone())
            .patch(DEPLOYMENT, short)
    }

    /// The Machine has no instance.
    pub(crate) fn launching(self, name: &str) -> Self {
        let machine = format!("Machine/{name}");
        self.booting(name)
            .patch(&machine, json!({"spec": {"providerID": null}}))
            .says(&machine, "09:09 InfrastructureReady False NotReady: 0 of 2 completed")
            .patch(&format!("AcmeMachine/{name}"), json!({"status": {"ready": false}}))
    }

    pub(crate) fn add(mut self, id: &str, owner: &str, content: Value) -> Self {
        let own = reference(id);
        self.0.push(json!({
            "apiVersion": own["apiVersion"],
            "kind": own["kind"],
            "metadata": {
                "name": own["name"],
                "namespace": "fleet",
                "uid": id,
                "creationTimestamp": time("09:00"),
                "labels": {"cluster.x-k8s.io/cluster-name": "c"},
                "ownerReferences": [reference(owner)],
            },
        }));
        self.patch(id, content)
    }

    /// Removes the objects whose `Kind/name` starts with one of these.
    pub(crate) fn without(mut self, prefixes: &[&str]) -> Self {
        self.0.retain(|object| {
            let id = object["metadata"]["uid"].as_str().unwrap_or_default();
            !prefixes.iter().any(|prefix| id.starts_with(prefix))
        });
        self
    }

    fn get(&mut self, id: &str) -> &mut Value {
        self.0.iter_mut().find(|object| object["metadata"]["uid"] == id).expect(id)
    }

    pub(crate) fn patch(mut self, id: &str, patch: Value) -> Self {
        fn merge(value: &mut Value, patch: Value) {
            match patch {
                Value::Object(fields) => {
                    fields.into_iter().for_each(|(key, it)| merge(&mut value[key], it))
                }
                other => *value = other,
            }
        }
        merge(self.get(id), patch);
        self
    }

    pub(crate) fn deleted(self, id: &str, at: &str) -> Self {
        self.patch(id, json!({"metadata": {"deletionTimestamp": time(at), "finalizers": ["acme.example.com/server"]}}))
    }

    /// Sets a condition, written as `TIME Type Status [Reason [Severity]][: message]`.
    pub(crate) fn says(mut self, id: &str, condition: &str) -> Self {
        let (head, message) = condition.split_once(": ").unwrap_or((condition, ""));
        let words: Vec<_> = head.split(' ').collect();
        let list = &mut self.get(id)["status"]["conditions"];
        let mut conditions = list.as_array().cloned().unwrap_or_default();
        conditions.retain(|it| it["type"] != words[1]);
        conditions.push(json!({
            "lastTransitionTime": time(words[0]),
            "type": words[1],
            "status": words[2],
            "reason": words.get(3),
            "severity": words.get(4),
            "message": message,
        }));
        *list = conditions.into();
        self
    }

    pub(crate) fn warns(mut self, id: &str, [first, last]: [&str; 2], message: &str) -> Self {
        self.0.push(json!({
            "apiVersion": "v1",
            "kind": "Event",
            "metadata": {"name": "e", "namespace": "fleet"},
            "involvedObject": reference(id),
            "type": "Warning",
            "reason": "ReconcileError",
            "message": message,
            "firstTimestamp": time(first),
            "lastTimestamp": time(last),
        }));
        self
    }

    pub(crate) fn read_after(&self, earlier: &PoolCauses, clock: Clock) -> Reading {
        let mut inventory = Inventory::default();
        self.0.iter().for_each(|object| drop(inventory.insert(object)));
        let tree = inventory.trees().next().expect("a Cluster");
        read(&tree, &Catalogue::builtin(), clock, earlier)
    }

    pub(crate) fn read(&self, at: &str) -> Reading {
        self.read_after(&PoolCauses::default(), Clock::at(timestamp(at)))
    }
}

pub(crate) fn causes(reading: &Reading) -> Vec<Cause> {
    reading.cluster.status.diagnoses.iter().map(|diagnosis| diagnosis.cause).collect()
}

/// A health check has just replaced a worker, and no other is ready.
pub(crate) fn replacement_at(at: &str) -> Objects {
    Objects::sound()
        .booting("w-0")
        .patch(MACHINE, json!({"metadata": {"creationTimestamp": time(at)}}))
        .says(MACHINE, &format!("{at} InfrastructureReady True"))
        .says(SET, &format!("{at} Remediating False NotRemediating"))
}
