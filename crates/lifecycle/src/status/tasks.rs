//! Which step Gardener's tasks belong to. Their names drift between releases, so keywords decide.

use trellis_api::StepName;
use trellis_api::gardener::{OperationState, Shoot};

/// The tasks that wait for system components on running nodes.
const AFTER_WORKERS: &[&str] = &[
    "can connect to the shoot workers",
    "have updated the operating system",
    "after workers",
    "prometheus",
    "alertmanager",
    "monitoring stack",
    "control plane blackbox-exporter",
    "restarting control plane pods",
];

/// The first row with a keyword in the task's name wins.
const KEYWORDS: [(&[&str], StepName); 7] = [
    (AFTER_WORKERS, StepName::SystemComponents),
    (&["shoot namespaces", "api server", "kube-apiserver"], StepName::ControlPlane),
    (
        &[
            "infrastructure",
            "namespace",
            "account secret",
            "secrets management",
            "referenced resources",
            "seed system resources",
        ],
        StepName::Infrastructure,
    ),
    (&["worker", "machine-controller", "cluster-autoscaler"], StepName::Workers),
    (&["system component", "system resources", "network plugin"], StepName::SystemComponents),
    (&["etcd", "control plane", "dns record", "advertised addresses"], StepName::ControlPlane),
    (
        &[
            "resource-manager",
            "connection to shoot",
            "scheduler",
            "controller manager",
            "kube-controller-manager",
        ],
        StepName::ControlPlane,
    ),
];

fn mentions(task: &str, words: &[&str]) -> bool {
    let task = task.to_ascii_lowercase();
    words.iter().any(|word| task.contains(word))
}

fn step_of(task: &str) -> Option<StepName> {
    KEYWORDS.iter().find(|(words, _)| mentions(task, words)).map(|(_, step)| *step)
}

/// System components are deployed ahead of the workers, but can come up only after them.
fn step_while_running(task: &str, earlier: Option<StepName>) -> Option<StepName> {
    let workers_are_due = earlier.is_none_or(|step| step <= StepName::Workers);
    match step_of(task)? {
        StepName::SystemComponents if workers_are_due && !mentions(task, AFTER_WORKERS) => {
            Some(StepName::Workers)
        }
        step => Some(step),
    }
}

/// The step that the Shoot's operation is in, given the one that it was last seen in.
pub fn current_step(shoot: &Shoot, earlier: Option<StepName>) -> StepName {
    if shoot.spec.seed_name.is_none()
        && shoot.status.seed_name.is_none()
        && shoot.status.observed_generation == 0
    {
        return StepName::Scheduling;
    }
    let Some(last) = shoot.current_operation() else {
        return StepName::Infrastructure;
    };
    // Each retry runs through all earlier tasks again, but the failing one is where it stands.
    let failed = shoot.status.last_errors.iter().filter_map(|error| {
        step_of(error.task_id.as_deref().or_else(|| error.description.split('"').nth(1))?)
    });
    if let Some(step) = failed.min() {
        return step;
    }
    let running =
        last.description.split(", ").filter(|_| last.outcome() == OperationState::Processing);
    let earlier = earlier
        .filter(|step| (StepName::Infrastructure..=StepName::SystemComponents).contains(step));
    let running = running.filter_map(|task| step_while_running(task, earlier)).min();
    // Tasks run in parallel, so a late one may belong to an early step.
    running.max(earlier).unwrap_or(StepName::Infrastructure)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_belongs_to_the_step_of_its_subject() {
        let cases = [
            ("Deploying control plane namespace", Some(StepName::Infrastructure)),
            (
                "Waiting until Shoot infrastructure has been reconciled",
                Some(StepName::Infrastructure),
            ),
            (
                "Waiting until main and event ETCDs have been reconciled",
                Some(StepName::ControlPlane),
            ),
            ("Deploying Kubernetes controller manager", Some(StepName::ControlPlane)),
            ("Deploying machine-controller-manager", Some(StepName::Workers)),
            ("Waiting until shoot worker nodes have been reconciled", Some(StepName::Workers)),
            ("Deploying CoreDNS system component", Some(StepName::SystemComponents)),
            (
                "Waiting until the Kubernetes API server can connect to the Shoot workers",
                Some(StepName::SystemComponents),
            ),
            ("Polishing the brass", None),
        ];
        for (task, expected) in cases {
            assert_eq!(step_of(task), expected, "{task}");
        }
    }

    #[test]
    fn steps_do_not_go_back_in_a_run_that_goes_well() {
        let flow = [
            ("Deploying Kubernetes scheduler", StepName::ControlPlane),
            ("Deploying shoot network plugin", StepName::Workers),
            ("Deploying CoreDNS system component", StepName::Workers),
            ("Configuring worker pools", StepName::Workers),
            ("Reconciling Shoot Prometheus", StepName::SystemComponents),
        ];
        let mut step = None;
        for (task, expected) in flow {
            step = step_while_running(task, step);
            assert_eq!(step, Some(expected), "{task}");
        }
    }
}
