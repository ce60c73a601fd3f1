//! Nodes and system pods.

use serde_json::{Value, json};
use trellis_api::gardener::Pool;
use trellis_api::{Cause, Timestamp};
use trellis_probe::{Outcome, Report};

use crate::cluster::Cluster;

const NODES: &str = "/api/v1/nodes";
const PODS: &str = "/api/v1/namespaces/kube-system/pods";
const NO_NETWORK: &str = "container runtime network not ready: reason:NetworkPluginNotReady";

fn node(name: &str, conditions: &[(&str, &str, &str)]) -> Value {
    let condition = |(kind, status, message): &(&str, &str, &str)| json!({"type": kind, "status": status, "message": message});
    json!({
        "metadata": {"name": name, "labels": {"worker.gardener.cloud/pool": "cpu"}},
        "status": {"conditions": conditions.iter().map(condition).collect::<Vec<_>>()},
    })
}

fn ready(name: &str) -> Value {
    node(name, &[("DiskPressure", "False", "kubelet has no disk pressure"), ("Ready", "True", "")])
}

fn pod(status: Value) -> Value {
    json!({"metadata": {"name": "coredns-1"}, "status": status})
}

fn unschedulable(message: &str) -> Value {
    let condition = json!({
        "type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message,
    });
    pod(json!({"conditions": [condition]}))
}

fn container(ready: bool, (waiting, message): (&str, &str), last_end: &str) -> Value {
    pod(json!({"containerStatuses": [{
        "name": "dns", "image": "registry.test/dns:1", "ready": ready,
        "state": {"waiting": {"reason": waiting, "message": message}},
        "lastState": {"terminated": {"reason": last_end}},
    }]}))
}

fn pool(minimum: i32) -> [Pool; 1] {
    [Pool { name: "cpu".to_owned(), minimum }]
}

async fn look(nodes: &[Value], pods: &[Value], minimum: i32) -> Report {
    let cluster = Cluster::start().await;
    cluster.answer(NODES, 200, json!({"items": nodes}).to_string());
    cluster.answer(PODS, 200, json!({"items": pods}).to_string());
    let report = cluster.probe(Some(&pool(minimum))).await;
    assert_eq!(report.unreachable, None);
    assert_eq!(report.passed(), report.findings.is_empty());
    assert!(report.findings.iter().all(|finding| finding.rule.starts_with("probe-")));
    report
}

fn causes(report: &Report) -> Vec<Cause> {
    report.findings.iter().map(|finding| finding.cause).collect()
}

#[tokio::test]
async fn a_nodes_condition_names_its_cause() {
    use Cause::*;
    let mut starting = node("a", &[("Ready", "False", NO_NETWORK)]);
    starting["metadata"]["creationTimestamp"] = json!(Timestamp::now().to_string());
    let cases = [
        ("healthy", ready("a"), None),
        ("just joined", starting, None),
        ("a full disk", node("a", &[("DiskPressure", "True", "")]), Some(DiskFull)),
        ("little memory", node("a", &[("MemoryPressure", "True", "")]), Some(OutOfMemory)),
        ("few processes", node("a", &[("PIDPressure", "True", "")]), Some(InsufficientResources)),
        ("no plugin", node("a", &[("Ready", "False", NO_NETWORK)]), Some(NetworkPluginNotReady)),
        ("no route", node("a", &[("NetworkUnavailable", "True", "")]), Some(NetworkPluginNotReady)),
        ("a silent kubelet", node("a", &[("Ready", "Unknown", "")]), Some(KubeletUnhealthy)),
    ];
    for (situation, node, cause) in cases {
        assert_eq!(causes(&look(&[node], &[], 0).await), Vec::from_iter(cause), "{situation}");
    }
}

#[tokio::test]
async fn a_pods_status_names_its_cause() {
    use Cause::*;
    let crashing = ("CrashLoopBackOff", "back-off 5m0s restarting failed container");
    let mut ended = container(false, ("", ""), "OOMKilled");
    ended["status"]["phase"] = json!("Failed");
    let cases = [
        ("starting", container(false, ("ContainerCreating", ""), ""), None),
        ("killed once, and well since", container(true, ("", ""), "OOMKilled"), None),
        ("ended and replaced", ended, None),
        ("killed again and again", container(false, crashing, "OOMKilled"), Some(OutOfMemory)),
        ("crashing", container(false, crashing, "Error"), Some(ComponentUnhealthy)),
        ("no image", container(false, ("ErrImagePull", ""), ""), Some(ImagePullFailed)),
        ("no room", unschedulable("0/2: 2 Insufficient memory."), Some(InsufficientResources)),
        ("no slot", unschedulable("0/2: 2 Too many pods."), Some(InsufficientResources)),
        ("no match", unschedulable("0/2: 2 node(s) were cordoned."), Some(ComponentUnhealthy)),
    ];
    for (situation, pod, cause) in cases {
        assert_eq!(causes(&look(&[], &[pod], 0).await), Vec::from_iter(cause), "{situation}");
    }
}

#[tokio::test]
async fn one_finding_stands_for_all_nodes_and_ranks_above_the_short_pool() {
    let full = |name| node(name, &[("DiskPressure", "True", "")]);
    let report = look(&[full("a"), full("b"), ready("c")], &[], 3).await;
    let summaries: Vec<_> = report.findings.iter().map(|finding| &finding.summary).collect();
    let expected = [
        "Node a is running out of disk space. 1 more node has the same fault.",
        "Pool cpu has 1 of at least 3 nodes ready.",
    ];
    assert_eq!(summaries, expected);
}

#[tokio::test]
async fn the_same_sickness_gives_the_same_findings() {
    let moment = async |seen: &str, pull: (&str, &str)| {
        let message = format!("PLEG is not healthy: pleg was last seen active {seen} ago");
        let nodes = [node("a", &[("Ready", "False", &message)])];
        look(&nodes, &[container(false, pull, "")], 0).await.findings
    };
    let failed = "read tcp 10.0.0.5:40112->10.0.0.9:443: connection reset";
    let backed_off = "Back-off pulling image \"dns\": ErrImagePull: \
        read tcp 10.0.0.5:51873->10.0.0.9:443: connection reset";
    let earlier = moment("3m5.21s", ("ErrImagePull", failed)).await;
    assert_eq!(earlier.len(), 2);
    assert_eq!(earlier, moment("33m7.9s", ("ImagePullBackOff", backed_off)).await);
}

#[tokio::test]
async fn a_pool_is_judged_on_the_whole_list_or_not_at_all() {
    let cluster = Cluster::start().await;
    let first = json!({"metadata": {"continue": "a+b"}, "items": [ready("a")]});
    let rest = format!("{NODES}?limit=100&continue=a%2Bb");
    cluster.answer(NODES, 200, first.to_string());
    cluster.answer(&rest, 200, json!({"items": [ready("b")]}).to_string());
    assert!(cluster.probe(Some(&pool(2))).await.passed());

    for (status, body) in [
        (403, String::new()),
        (200, "<html>".to_owned()),
        (200, r#"{"error":"log in"}"#.to_owned()),
        (200, first.to_string()),
    ] {
        cluster.answer(&rest, status, body);
        let report = cluster.probe(Some(&pool(200))).await;
        assert_eq!(report.findings, []);
        assert!(report.stages.iter().any(|stage| stage.outcome == Outcome::Unknown));
    }
}
