//! Pods that cannot be scheduled, pulled or kept alive.

use serde::Deserialize;
use trellis_api::{Cause, Diagnosis, Owner};
use trellis_diagnose::Catalogue;

use super::findings::{Condition, Faults, Metadata, Verdict, with_root_cause};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Pod {
    metadata: Metadata,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: String,
    conditions: Vec<Condition>,
    init_container_statuses: Vec<Container>,
    container_statuses: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Container {
    name: String,
    image: String,
    ready: bool,
    state: State,
    last_state: State,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct State {
    waiting: Detail,
    terminated: Detail,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Detail {
    reason: String,
    message: String,
}

pub(super) struct Check<'a> {
    namespace: &'a str,
    catalogue: &'a Catalogue,
    pods: usize,
    failing: usize,
    faults: Faults,
}

impl<'a> Check<'a> {
    pub(super) fn new(namespace: &'a str, catalogue: &'a Catalogue) -> Self {
        Self { namespace, catalogue, pods: 0, failing: 0, faults: Faults::default() }
    }

    pub(super) fn add(&mut self, pod: &Pod) {
        let Pod { metadata, status } = pod;
        // A pod that has ended stays listed long after another has taken its place.
        if metadata.deletion_timestamp.is_some() || matches!(&*status.phase, "Succeeded" | "Failed")
        {
            return;
        }
        self.pods += 1;
        let name = format!("{}/{}", self.namespace, metadata.name);
        let mut containers =
            status.init_container_statuses.iter().chain(&status.container_statuses);
        let fault = (status.conditions.iter())
            .find_map(|condition| self.unschedulable(&name, condition))
            .or_else(|| containers.find_map(|container| self.failing(&name, container)));
        if let Some(fault) = fault {
            self.failing += 1;
            self.faults.add(fault);
        }
    }

    pub(super) fn finish(self) -> Verdict {
        let detail = match self.failing {
            0 => format!("{} in {}, none failing", self.pods, self.namespace),
            failing => format!("{failing} of {} in {} failing", self.pods, self.namespace),
        };
        Verdict { detail, findings: self.faults.into_findings("pod") }
    }

    fn unschedulable(&self, pod: &str, condition: &Condition) -> Option<Diagnosis> {
        let Condition { type_, status, reason, message } = condition;
        if (&**type_, &**status, &**reason) != ("PodScheduled", "False", "Unschedulable") {
            return None;
        }
        // The scheduler goes on to say why evicting other pods would not help either.
        let message = message.split(" preemption:").next().unwrap_or(message);
        let lacking = lacking_resources(message);
        if lacking.is_empty() {
            let summary = format!("Pod {pod} fits on no node.");
            let fault = Diagnosis::new(Cause::ComponentUnhealthy, "probe-pod-unscheduled", summary)
                .with_evidence(message)
                .with_remedy("This is a symptom. Look at the nodes' health and their taints.");
            return Some(with_root_cause(fault, self.catalogue));
        }
        let summary = format!("No node has enough {} for pod {pod}.", lacking.join(" or "));
        let fault = Diagnosis::new(Cause::InsufficientResources, "probe-pod-resources", summary)
            .needs_action_by(Owner::User)
            .with_evidence(message)
            .with_remedy("Raise the pool's maximum, or use a larger machine type.");
        Some(fault)
    }

    fn failing(&self, pod: &str, container: &Container) -> Option<Diagnosis> {
        let Container { name, image, ready, state, last_state } = container;
        if *ready {
            return None;
        }
        if [state, last_state].iter().any(|state| state.terminated.reason == "OOMKilled") {
            let summary = format!("Container {name} of pod {pod} is killed for lack of memory.");
            let fault = Diagnosis::new(Cause::OutOfMemory, "probe-pod-memory", summary)
                .with_evidence("OOMKilled")
                .with_remedy("Raise the container's memory limit, or free memory on its node.");
            return Some(fault);
        }
        match state.waiting.reason.as_str() {
            "ErrImagePull" | "ImagePullBackOff" | "InvalidImageName" | "ErrImageNeverPull" => {
                // The kubelet alternates between the error, and the error behind a back-off note.
                let error = state.waiting.message.rsplit("ErrImagePull: ").next();
                let summary = format!("Pod {pod} cannot pull the image {image}.");
                let fault = Diagnosis::new(Cause::ImagePullFailed, "probe-pod-image", summary)
                    .with_evidence(error.unwrap_or_default())
                    .with_remedy(
                        "Check the image's name, the pull credentials, and that the nodes reach \
                         the registry.",
                    );
                Some(fault)
            }
            "CreateContainerConfigError" => {
                let summary = format!("Container {name} of pod {pod} cannot be configured.");
                let fault = Diagnosis::new(Cause::ComponentUnhealthy, "probe-pod-config", summary)
                    .with_evidence(&state.waiting.message)
                    .with_remedy("Look at the Secrets and ConfigMaps that the pod refers to.");
                Some(fault)
            }
            "CrashLoopBackOff" => {
                let Detail { reason, message } = &last_state.terminated;
                let summary = format!("Container {name} of pod {pod} keeps crashing.");
                let fault = Diagnosis::new(Cause::ComponentUnhealthy, "probe-pod-crash", summary)
                    .with_evidence(if message.is_empty() { reason } else { message })
                    .with_remedy("This is a symptom. Read the log of the container's last run.");
                Some(with_root_cause(fault, self.catalogue))
            }
            _ => None,
        }
    }
}

/// The resources in "0/3 nodes are available: 1 Insufficient cpu, 2 Too many pods."
fn lacking_resources(message: &str) -> Vec<&str> {
    let named = message.split("Insufficient ").skip(1);
    let named = named.filter_map(|rest| rest.split([',', ' ']).next());
    let slots = message.contains("Too many pods").then_some("pod slots");
    named.map(|name| name.trim_end_matches('.')).chain(slots).collect()
}
