//! Ready nodes against each pool's minimum, and the faults of single nodes.

use std::collections::BTreeMap;

use serde::Deserialize;
use trellis_api::gardener::Pool;
use trellis_api::{Cause, Diagnosis, Owner, SignedDuration, Timestamp};
use trellis_diagnose::Catalogue;

use super::findings::{Condition, Faults, Metadata, Verdict, with_root_cause};

const POOL_LABEL: &str = "worker.gardener.cloud/pool";
/// Every node is without a network plugin at first, so a scale-up would look like a fault.
const START_UP: SignedDuration = SignedDuration::from_mins(5);

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    metadata: Metadata,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Vec<Condition>,
}

pub(super) struct Check<'a> {
    catalogue: &'a Catalogue,
    now: Timestamp,
    nodes: usize,
    ready_by_pool: BTreeMap<String, usize>,
    faults: Faults,
}

impl<'a> Check<'a> {
    pub(super) fn new(catalogue: &'a Catalogue, now: Timestamp) -> Self {
        Self { catalogue, now, nodes: 0, ready_by_pool: BTreeMap::new(), faults: Faults::default() }
    }

    pub(super) fn add(&mut self, node: &Node) {
        let Node { metadata, status } = node;
        if metadata.deletion_timestamp.is_some() {
            return;
        }
        self.nodes += 1;
        if status.conditions.iter().any(|c| c.type_ == "Ready" && c.status == "True") {
            let pool = metadata.labels.get(POOL_LABEL).cloned().unwrap_or_default();
            *self.ready_by_pool.entry(pool).or_default() += 1;
        }
        let created = metadata.creation_timestamp.as_ref();
        let starting = created.is_some_and(|time| self.now.duration_since(time.0) < START_UP);
        for condition in &status.conditions {
            if let Some(fault) = self.fault(&metadata.name, condition)
                && !(starting && fault.cause == Cause::NetworkPluginNotReady)
            {
                self.faults.add(fault);
            }
        }
    }

    pub(super) fn finish(self, pools: &[Pool]) -> Verdict {
        let ready: usize = self.ready_by_pool.values().sum();
        let mut detail = format!("{ready} of {} ready", self.nodes);
        let mut findings = self.faults.into_findings("node");
        for Pool { name, minimum } in pools {
            let ready = self.ready_by_pool.get(name).copied().unwrap_or(0);
            detail += &format!("; {name} has {ready}, needs {minimum}");
            if usize::try_from(*minimum).is_ok_and(|minimum| ready < minimum) {
                let summary = format!("Pool {name} has {ready} of at least {minimum} nodes ready.");
                let short = Diagnosis::new(Cause::ComponentUnhealthy, "probe-pool-short", summary);
                findings.push(short.with_remedy(
                    "This is a symptom. Look at the pool's nodes and, for those that never \
                     joined, at the errors of its machines.",
                ));
            }
        }
        Verdict { detail, findings }
    }

    fn fault(&self, node: &str, condition: &Condition) -> Option<Diagnosis> {
        let Condition { type_, status, reason, message } = condition;
        let lacks_network = message.contains("NetworkPluginNotReady");
        let (cause, rule, problem, remedy) = match (type_.as_str(), status.as_str()) {
            ("DiskPressure", "True") => (
                Cause::DiskFull,
                "probe-node-disk",
                "is running out of disk space",
                "Raise the pool's volume size, or find the pods that fill the disk.",
            ),
            ("MemoryPressure", "True") => (
                Cause::OutOfMemory,
                "probe-node-memory",
                "is running out of memory",
                "Give the node's pods memory requests and limits, or use a larger machine type.",
            ),
            ("PIDPressure", "True") => (
                Cause::InsufficientResources,
                "probe-node-processes",
                "is running out of process ids",
                "Find the pod that leaks processes, and limit it.",
            ),
            ("NetworkUnavailable", "True") | ("Ready", "False")
                if lacks_network || type_ != "Ready" =>
            {
                (
                    Cause::NetworkPluginNotReady,
                    "probe-node-network",
                    "has no pod network",
                    "Look at the network plugin's pod on the node, and at the cloud's routes.",
                )
            }
            ("Ready", "False" | "Unknown") => (
                Cause::KubeletUnhealthy,
                "probe-node-unready",
                "is not ready",
                "Check that the machine runs, and read its kubelet's and containerd's logs.",
            ),
            _ => return None,
        };
        let evidence = if message.is_empty() { reason } else { message };
        let fault = Diagnosis::new(cause, rule, format!("Node {node} {problem}."));
        let mut fault = fault.with_evidence(evidence).with_remedy(remedy);
        match cause {
            Cause::KubeletUnhealthy => fault = with_root_cause(fault, self.catalogue),
            Cause::NetworkPluginNotReady => {}
            _ => fault.owner = Owner::User,
        }
        Some(fault)
    }
}
