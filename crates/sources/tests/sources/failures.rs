//! One fault gives one diagnosis, at the deepest object that reports it.

use serde_json::json;
use trellis_api::Cause::{self, *};
use trellis_api::{ConditionStatus, ConditionType, Diagnosis, Owner, Retry, State};
use trellis_sources::Clock;

use crate::builder::*;

const POOL: &str = "MachinePool/mp";
const GROUP: &str = "AzureMachinePool/mp";
const TIMED_OUT: &str = "09:20 HealthCheckSucceeded False NodeStartupTimeout";

fn over_quota(objects: Objects, name: &str) -> Objects {
    let error = format!("09:10 ServerCreated False CreateFailed: {QUOTA}");
    objects.launching(name).says(&format!("AcmeMachine/{name}"), &error)
}

/// A MachinePool that has no instance yet. The Cluster's conditions do not tell of it.
fn with_pool() -> Objects {
    let template = json!({"spec": {"infrastructureRef": reference(GROUP)}});
    Objects::sound()
        .says(CLUSTER, "09:12 Available True")
        .add(POOL, CLUSTER, json!({"spec": {"replicas": 2, "template": template}, "status": {"phase": "Provisioning"}}))
        .add(GROUP, POOL, json!({"status": {"ready": false}}))
}

fn only(objects: &Objects) -> Diagnosis {
    let mut diagnoses = objects.read("13:00").cluster.status.diagnoses;
    assert_eq!(diagnoses.len(), 1, "{diagnoses:#?}");
    diagnoses.remove(0)
}

#[test]
fn each_fault_has_its_cause_and_its_object() {
    let (sound, new) = (Objects::sound, Objects::new_cluster);
    let launching = || sound().launching("w-0");
    let deleting = |stage: &str| sound().deleted(MACHINE, "12:00").says(MACHINE, stage);
    let tearing_down = || {
        new().without(&["Machine", "Kubeadm"]).deleted(CLUSTER, "12:00").deleted(NETWORK, "12:10")
    };
    let node = |condition: &str| sound().says(MACHINE, condition);
    let cases: Vec<(&str, Objects, Cause, &str)> = vec![
        ("a provider that no rule knows", over_quota(sound(), "w-0"), QuotaExceeded, SERVER),
        ("only a failure message", launching().patch(SERVER, json!({"status": {"failureMessage": QUOTA}})).patch(MACHINE, json!({"status": {"failureMessage": QUOTA}})), QuotaExceeded, SERVER),
        ("only an Event", launching().warns(SERVER, ["09:10", "12:59"], QUOTA), QuotaExceeded, SERVER),
        ("a condition without words, and an Event", launching().says(SERVER, "12:50 Ready False Failed Error").warns(SERVER, ["12:10", "12:10"], QUOTA), QuotaExceeded, SERVER),
        ("an unknown error", launching().says(SERVER, "09:10 Ready False Failed Error: 0 of 2 completed").says(SERVER, "09:10 Racked False Failed Error: the crane is on strike today"), Unclassified, SERVER),
        ("a throttle that lasts", launching().says(SERVER, &format!("12:59 InstanceReady False Failed Error: {THROTTLED}")), RateLimited, SERVER),
        ("a provider's kind that was not read", launching().without(&["AcmeMachine"]).says(MACHINE, &format!("09:10 InfrastructureReady False Failed: {QUOTA}")), QuotaExceeded, MACHINE),
        ("only the Cluster was read", sound().without(&["Machine", "Acme", "Kubeadm"]).says(CLUSTER, &format!("09:12 WorkerMachinesReady False NotReady: {NO_CNI}")), NetworkPluginNotReady, CLUSTER),
        ("a network error that is only a warning", new().says(NETWORK, "09:01 VpcReady False VpcReconciliationFailed Warning: api error VpcLimitExceeded: The maximum number of VPCs has been reached."), QuotaExceeded, NETWORK),
        ("an identity that shows only in an Event", new().patch(NETWORK, json!({"status": null})).warns(NETWORK, ["09:00", "12:55"], r#"failed to create scope: AzureClusterIdentity.infrastructure.cluster.x-k8s.io "id" not found"#), CredentialsMissing, NETWORK),
        ("a provider that does not run", new().patch(NETWORK, json!({"status": null})), NoProgress, NETWORK),
        ("a reference to nothing", new().without(&[NETWORK]).says(CLUSTER, "09:00 InfrastructureReady False ObjectDoesNotExist: AcmeCluster does not exist"), InvalidSpec, CLUSTER),
        ("a managed control plane", new().patch(CONTROL_PLANE, json!({"spec": {"replicas": null}})).says(CONTROL_PLANE, "09:01 EKSControlPlaneReady False ReconciliationFailed Error: AccessDeniedException: User: arn:aws:iam::1:user/a is not authorized to perform: eks:CreateCluster"), PermissionDenied, CONTROL_PLANE),
        ("a template that is missing", sound().without(&["Machine/w", "AcmeMachine/w"]).says(SET, "09:00 ScalingUp True ScalingUp: Scaling up from 0 to 2 replicas is blocked because:\n* AcmeMachineTemplate does not exist").says(DEPLOYMENT, "09:00 ScalingUp True ScalingUp: Scaling up from 0 to 2 replicas is blocked because AcmeMachineTemplate does not exist"), InvalidSpec, SET),
        ("workers ahead of the control plane", sound().says(SET, r#"12:00 MachinesCreated False PreflightCheckFailed Error: MachineSet version (1.35.0) and ControlPlane version (1.34.1) do not conform to the kubernetes version skew policy as MachineSet version is higher than ControlPlane version ("KubernetesVersionSkew" preflight check failed)"#), UnsupportedVersion, SET),
        ("a class that is missing", new().without(&["Machine", "Acme", "Kubeadm"]).says(CLUSTER, r#"09:00 TopologyReconciled False ReconcileFailed: failed to retrieve ClusterClass fleet/big: ClusterClass.cluster.x-k8s.io "big" not found"#), InvalidSpec, CLUSTER),
        ("a node that never joins", sound().booting("w-0"), NodeJoinTimeout, MACHINE),
        ("a health check that has given up on it", sound().booting("w-0").deleted(MACHINE, "12:59").says(MACHINE, "12:59 HealthCheckSucceeded False NodeStartupTimeout: Node failed to report startup in 10m0s"), NodeJoinTimeout, MACHINE),
        ("a health check above a quota", over_quota(sound(), "w-0").says(MACHINE, TIMED_OUT), QuotaExceeded, SERVER),
        ("a kubelet that is down", node("12:00 NodeHealthy Unknown NodeHealthyUnknown: * Node.AllConditions: Kubelet stopped posting node status."), KubeletUnhealthy, MACHINE),
        ("a full disk", node("12:58 NodeHealthy False NodeNotHealthy: * Node.DiskPressure: kubelet has disk pressure"), DiskFull, MACHINE),
        ("too little memory", node("12:58 NodeHealthy False NodeNotHealthy: * Node.MemoryPressure: kubelet has insufficient memory available"), OutOfMemory, MACHINE),
        ("a full disk in the old style", node("12:58 NodeHealthy False NodeConditionsFailed Warning: Node condition DiskPressure is True. "), DiskFull, MACHINE),
        ("a kubelet that is down in the old style", node("12:00 NodeHealthy Unknown NodeConditionsFailed: Node condition DiskPressure is Unknown. Node condition Ready is Unknown. "), KubeletUnhealthy, MACHINE),
        ("a node that was deleted", node("12:00 NodeHealthy False NodeDeleted: Node w-0 has been deleted while the Machine still exists"), ComponentUnhealthy, MACHINE),
        ("an instance that was deleted", node("12:00 NodeHealthy Unknown NodeHealthyUnknown: Kubelet stopped posting node status.").patch(SERVER, json!({"status": {"failureMessage": "EC2 instance state \"terminated\" is unexpected"}})), CloudResourceMissing, SERVER),
        ("etcd", sound().says(CONTROL_PLANE_MACHINE, "12:00 EtcdMemberHealthy False NotHealthy: Etcd reports alarms: NOSPACE").says(CONTROL_PLANE, "12:00 EtcdClusterHealthy False NotHealthy: * Machine cp-0"), EtcdUnhealthy, CONTROL_PLANE_MACHINE),
        ("a scheduler that crashes", sound().says(CONTROL_PLANE_MACHINE, "12:00 SchedulerPodHealthy False Failed: Container kube-scheduler is waiting: CrashLoopBackOff"), ComponentUnhealthy, CONTROL_PLANE_MACHINE),
        ("an API server out of reach", node("12:05 NodeHealthy Unknown ConnectionDown: Last successful probe at 12:00").says(CLUSTER, "12:01 RemoteConnectionProbe False ProbeFailed: Remote connection probe failed"), EndpointUnreachable, CLUSTER),
        ("the same, as its machine is gone", sound().says(CLUSTER, "12:01 RemoteConnectionProbe False ProbeFailed").patch("AcmeMachine/cp-0", json!({"status": {"failureMessage": "EC2 instance cannot be found"}})), CloudResourceMissing, "AcmeMachine/cp-0"),
        ("a drain under a budget", deleting(&format!("12:00 Deleting True DrainingNode: {BUDGET}")), DrainBlocked, MACHINE),
        ("a drain that says nothing", deleting("12:00 DrainingSucceeded False Draining Info: Draining the node before deletion"), DrainBlocked, MACHINE),
        ("a volume that stays", deleting("12:00 Deleting True WaitingForVolumeDetach"), VolumeUnavailable, MACHINE),
        ("a hook that hangs", deleting("12:00 Deleting True WaitingForPreTerminateHook"), CleanupBlocked, MACHINE),
        ("a network that is in use", tearing_down().says(NETWORK, "12:59 VpcReady False DeletingFailed Warning: api error DependencyViolation: The vpc has dependencies and cannot be deleted."), DependencyBlocking, NETWORK),
        ("a finalizer that stays", tearing_down(), CleanupBlocked, NETWORK),
        ("a deletion that is paused", sound().deleted(CLUSTER, "12:00").patch(CLUSTER, json!({"spec": {"paused": true}})), CleanupBlocked, CLUSTER),
        ("one object that is paused", launching().patch(SERVER, json!({"metadata": {"annotations": {"cluster.x-k8s.io/paused": ""}}})), NoProgress, SERVER),
        ("a pool's quota under the name of bootstrap", with_pool().says(GROUP, "09:15 BootstrapSucceeded False Failed Error: OperationNotAllowed: Operation could not be completed as it results in exceeding approved Total Regional Cores quota."), QuotaExceeded, GROUP),
        ("a pool whose launches fail unreported", with_pool().patch(GROUP, json!({"status": {"ready": true}})), NoProgress, POOL),
        ("a pool that counts its instances as ready", with_pool().patch(GROUP, json!({"status": {"ready": true}})).patch(POOL, json!({"spec": {"providerIDList": ["a", "b"]}, "status": {"readyReplicas": 2, "deprecated": {"v1beta1": {}}}})), NodeJoinTimeout, POOL),
        ("replacements that never join", replacement_at("12:57").says(DEPLOYMENT, "09:00 Available False NotAvailable"), NodeJoinTimeout, MACHINE),
        ("the same in a rollout", replacement_at("12:57").says(DEPLOYMENT, "12:20 RollingOut True RollingOut"), NodeJoinTimeout, MACHINE),
        ("a health check that has removed a silent provider's object", launching().without(&[SERVER]).says(MACHINE, TIMED_OUT), NoProgress, MACHINE),
        ("a pool whose nodes never join", with_pool().patch(GROUP, json!({"status": {"ready": true}})).patch(POOL, json!({"spec": {"providerIDList": ["a", "b"]}})), NodeJoinTimeout, POOL),
    ];
    let mut wrong = Vec::new();
    for (situation, objects, cause, source) in cases {
        let reading = objects.read("13:00");
        let sources: Vec<_> =
            reading.sources.iter().map(|it| format!("{}/{}", it.kind, it.name)).collect();
        if causes(&reading) != [cause] || sources != [source] {
            wrong.push((situation, reading.cluster.status.diagnoses));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn siblings_share_a_diagnosis_and_other_causes_do_not() {
    let both = over_quota(over_quota(Objects::sound(), "w-0"), "w-1");
    assert!(only(&both).summary.starts_with("AcmeMachines w-0, w-1: "));

    let two_faults = over_quota(Objects::sound(), "w-1").booting("w-0");
    assert_eq!(causes(&two_faults.read("13:00")), [QuotaExceeded, NodeJoinTimeout]);
}

#[test]
fn a_terminal_failure_needs_a_new_machine() {
    let failed = Objects::sound()
        .launching("w-0")
        .patch(SERVER, json!({"status": {"failureMessage": THROTTLED}}));
    let diagnosis = only(&failed);
    assert_eq!((diagnosis.cause, diagnosis.retry), (RateLimited, Retry::NeedsAction));
    assert!(
        diagnosis.remedy.contains("kubectl delete machines.cluster.x-k8s.io w-0 -n fleet"),
        "{diagnosis:?}"
    );
}

#[test]
fn a_spec_is_mended_in_a_template_or_in_the_topology() {
    let error = "09:10 Ready False Failed Error: api error InvalidAMIID.NotFound: The image id '[ami-1]' does not exist";
    let objects = Objects::sound().launching("w-0").says(SERVER, error);
    assert!(
        only(&objects)
            .remedy
            .contains("copy of AcmeMachineTemplate small, and point MachineDeployment md")
    );
    let classy = objects.patch(CLUSTER, json!({"spec": {"topology": {"class": "big"}}}));
    assert!(only(&classy).remedy.contains("spec.topology"));
}

#[test]
fn a_fault_of_the_management_cluster_is_the_platforms() {
    let error = r#"12:00 MachinesCreated False InfrastructureTemplateCloningFailed Error: Internal error occurred: failed calling webhook "default.acmemachine.example.com": no endpoints available for service "acme-webhook""#;
    let diagnosis = only(&Objects::sound().says(SET, error));
    assert_eq!((diagnosis.cause, diagnosis.owner), (WebhookFailing, Owner::Platform));
}

#[test]
fn later_ill_health_leaves_the_state_ready() {
    let ill = Objects::sound()
        .says(MACHINE, "12:00 NodeHealthy False NodeNotHealthy: kubelet has disk pressure");
    let status = ill.read("13:00").cluster.status;
    assert_eq!(status.state, State::Ready);
    for type_ in [ConditionType::Ready, ConditionType::EveryNodeReady, ConditionType::Healthy] {
        let condition = status.condition(type_).unwrap();
        assert_eq!((condition.status, &*condition.reason), (ConditionStatus::False, "DiskFull"));
    }
}

#[test]
fn a_pools_cause_outlives_its_machine_until_a_replacement_comes_further() {
    let earlier = over_quota(Objects::sound(), "w-0").read("09:15").pool_causes;
    let replaced = || Objects::sound().without(&[MACHINE, SERVER]).with_machine("w-2", SET);
    let read =
        |objects: Objects| causes(&objects.read_after(&earlier, Clock::at(timestamp("09:20"))));
    assert_eq!(read(replaced().launching("w-2")), [QuotaExceeded]);
    assert_eq!(read(replaced().booting("w-2")), []);

    // The provider's object resets its conditions, and is gone before the Machine is.
    let condemned =
        || Objects::sound().launching("w-0").says(MACHINE, TIMED_OUT).deleted(MACHINE, "09:20");
    let terminating = "09:20 ServerCreated False Deleting Info";
    assert_eq!(
        read(condemned().deleted(SERVER, "09:20").says(SERVER, terminating)),
        [QuotaExceeded]
    );
    assert_eq!(read(condemned().without(&[SERVER])), [QuotaExceeded]);

    // For a moment, a pool's summary still quotes the Machines that are gone.
    let quoted = "09:09 MachinesReady False NotReady: * Machine w-0:\n  * HealthCheckSucceeded: \
                  Node failed to report startup in 10m0s";
    let emptied = || Objects::sound().launching("w-0").without(&["Machine/w", "AcmeMachine/w"]);
    assert_eq!(causes(&emptied().says(SET, quoted).read("09:20")), [NodeJoinTimeout]);
    assert_eq!(read(emptied().says(SET, quoted)), [QuotaExceeded]);
}

#[test]
fn a_blocked_drain_ends_with_its_machine() {
    let draining = format!("09:00 Deleting True DrainingNode: {BUDGET}");
    let blocked = Objects::sound().deleted(MACHINE, "09:00").says(MACHINE, &draining).read("09:16");
    assert_eq!(causes(&blocked), [DrainBlocked]);
    let replaced =
        Objects::sound().without(&[MACHINE, SERVER]).with_machine("w-2", SET).booting("w-2");
    assert_eq!(
        causes(&replaced.read_after(&blocked.pool_causes, Clock::at(timestamp("09:20")))),
        []
    );
}

#[test]
fn credentials_and_control_characters_reach_no_status() {
    let error = "09:10 Ready False Failed Error: \x1b[2Jrefused for password=hunter2";
    let status = Objects::sound().launching("w-0").says(SERVER, error).read("13:00").cluster.status;
    let shown = serde_json::to_string(&status).unwrap();
    assert!(
        shown.contains("[redacted]") && !shown.contains("hunter2") && !shown.contains("u001b"),
        "{shown}"
    );
}
