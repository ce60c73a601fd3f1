//! What a healthy cluster shows in passing, or for good, and what is no diagnosis.

use serde_json::json;
use trellis_api::{ConditionStatus, ConditionType, State};

use crate::builder::*;

#[test]
fn a_sound_cluster_is_ready() {
    let cluster = Objects::sound().read("23:00").cluster;
    assert_eq!(
        (cluster.status.state, &*cluster.provider, &*cluster.region),
        (State::Ready, "acme", "north")
    );
    assert!(cluster.status.conditions.iter().all(|it| it.status == ConditionStatus::True));
    assert!(cluster.status.condition(ConditionType::Reachable).is_some());
    assert_eq!(cluster.requeue_at, None);
}

#[test]
fn an_external_etcd_leaves_no_check_open() {
    let old = json!({"type": "EtcdClusterHealthy", "status": "True", "lastTransitionTime": time("09:08")});
    let status = Objects::sound()
        .says(CONTROL_PLANE, "09:00 EtcdClusterHealthy Unknown InspectionFailed: Waiting for Cluster control plane to be initialized")
        .patch(CONTROL_PLANE, json!({"status": {"deprecated": {"v1beta1": {"conditions": [old]}}}}))
        .read("23:00")
        .cluster
        .status;
    assert!(status.conditions.iter().all(|it| it.status == ConditionStatus::True), "{status:#?}");
}

#[test]
fn normal_work_raises_nothing() {
    let (sound, new) = (Objects::sound, Objects::new_cluster);
    let launching = || sound().launching("w-0");
    let cases = [
        ("a network that takes its time", "09:20", new().says(NETWORK, "09:01 LoadBalancerReady False WaitForDNSName Info")),
        ("objects applied a moment apart", "09:01", new().without(&[NETWORK]).says(CLUSTER, "09:00 InfrastructureReady False ObjectDoesNotExist: AcmeCluster does not exist")),
        ("workers that wait for the control plane", "09:20", new().says(SET, r#"09:00 MachinesCreated False PreflightCheckFailed Error: KubeadmControlPlane fleet/cp is provisioning ("ControlPlaneIsStable" preflight check failed)"#)),
        ("the same in the new style", "09:20", new().says(SET, "09:00 ScalingUp True ScalingUp: Scaling up from 0 to 2 replicas is blocked because:\n* KubeadmControlPlane fleet/cp is provisioning (\"ControlPlaneIsStable\" preflight check failed)")),
        ("a managed control plane", "09:18", new().patch(CONTROL_PLANE, json!({"spec": {"replicas": null}})).says(CONTROL_PLANE, "09:01 EKSControlPlaneCreating True").says(CONTROL_PLANE, "09:01 EKSControlPlaneUpdating False").says(CONTROL_PLANE, "09:01 Ready False Creating Info: operation type PUT on Azure resource c is not done")),
        ("an instance that is pending", "09:16", launching().says(SERVER, "09:09 InstanceReady False InstanceNotReady Warning")),
        ("a brief throttle", "09:11", launching().says(SERVER, &format!("09:10 InstanceReady False InstanceProvisionFailed Error: {THROTTLED}")).says(SERVER, "09:10 Ready False InstanceProvisionFailed Error: 0 of 2 completed")),
        ("one passing warning", "09:20", launching().warns(SERVER, ["09:09", "09:09"], "the object has been modified; please apply your changes to the latest version and try again")),
        ("a warning from before the instance started", "09:16", launching().warns(SERVER, ["09:09", "09:12"], QUOTA).says(SERVER, "09:14 InstanceReady False InstanceNotReady Warning")),
        ("a warning about an earlier object of that name", "09:16", launching().warns(SERVER, ["09:09", "09:15"], QUOTA).patch(SERVER, json!({"metadata": {"uid": "another"}}))),
        ("a warning about an object that has recovered", "09:40", sound().warns(SERVER, ["09:09", "09:39"], QUOTA)),
        ("a machine that boots", "09:18", sound().booting("w-0")),
        ("the old style's warning for that", "09:18", sound().booting("w-0").says(MACHINE, "09:10 NodeHealthy False NodeProvisioning Warning: Waiting for a node with matching ProviderID to exist")),
        ("the same, when only the Cluster was read", "09:25", sound().without(&["Machine", "Acme", "Kubeadm"]).says(CLUSTER, "09:09 WorkerMachinesReady Unknown ReadyUnknown: * Machine w-0:\n  * NodeHealthy: Waiting for a Node with spec.providerID acme://1 to exist")),
        ("a first replacement of a node", "13:00", replacement_at("12:57").says(DEPLOYMENT, "12:40 Available False NotAvailable")),
        ("a replacement in a long rollout", "13:00", replacement_at("12:57").says(DEPLOYMENT, "11:00 RollingOut True RollingOut").patch(SET, json!({"status": {"readyReplicas": 1}}))),
        ("a network plugin that starts", "09:14", sound().says(MACHINE, &format!("09:12 NodeHealthy False NodeNotHealthy: {NO_CNI}")).says(MACHINE, &format!("09:00 Ready False NotReady: {NO_CNI}")).says(SET, &format!("09:00 MachinesReady False NotReady: {NO_CNI}"))),
        ("a control plane machine that joins", "09:14", sound().says(CONTROL_PLANE_MACHINE, "09:12 EtcdMemberHealthy False EtcdMemberUnhealthy Error: Waiting for learner etcd member to be promoted").says(CONTROL_PLANE_MACHINE, "09:12 SchedulerPodHealthy False PodMissing Error: Pod kube-scheduler-cp-0 is missing")),
        ("a probe that is about to succeed", "09:09", sound().says(CLUSTER, "09:00 RemoteConnectionProbe False ProbeFailed: Remote connection not established yet")),
        ("a drain under a budget", "12:04", sound().deleted(MACHINE, "12:00").says(MACHINE, &format!("12:00 Deleting True DrainingNode: {BUDGET}"))),
        ("a node that is taken down", "12:12", sound().deleted(MACHINE, "12:00").says(MACHINE, "12:01 NodeHealthy Unknown NodeHealthyUnknown: * Node.AllConditions: Kubelet stopped posting node status.")),
        ("the deletion of a failed create", "12:05", launching().says(SERVER, &format!("09:10 InstanceReady False Failed Error: {QUOTA}")).deleted(CLUSTER, "12:00").deleted(MACHINE, "12:00").deleted(SERVER, "12:01")),
        ("a pool scaled to zero", "23:00", sound().without(&["Machine/w", "AcmeMachine/w"]).patch(SET, json!({"spec": {"replicas": 0}})).patch(DEPLOYMENT, json!({"spec": {"replicas": 0}}))),
        ("a deferred upgrade", "23:00", sound().says(CLUSTER, "10:00 TopologyReconciled False MachineDeploymentsUpgradeDeferred Info: MachineDeployment md upgrade deferred")),
        ("a pause in the middle of a create", "23:00", sound().booting("w-0").patch(CLUSTER, json!({"spec": {"paused": true}}))),
        ("a deprecated failure that is over", "23:00", sound().says(MACHINE, "10:00 Ready True").patch(MACHINE, json!({"status": {"deprecated": {"v1beta1": {"failureMessage": QUOTA}}}}))),
        ("conditions that are false at rest", "23:00", sound().says(SERVER, "09:10 Degraded False AsExpected").says(SERVER, "09:10 Paused False NotPaused").says(SERVER, "09:10 RateLimitExceeded False")),
    ];
    let noisy: Vec<_> = cases
        .iter()
        .map(|(situation, at, objects)| (situation, objects.read(at).cluster.status.diagnoses))
        .filter(|(_, diagnoses)| !diagnoses.is_empty())
        .collect();
    assert!(noisy.is_empty(), "{noisy:#?}");
}

#[test]
fn a_cluster_is_not_ready_before_its_nodes_and_says_when_to_look_again() {
    let booting = Objects::sound().booting("w-0").read("09:18").cluster;
    assert_eq!(
        (booting.status.state, booting.requeue_at),
        (State::Pending, Some(timestamp("09:30")))
    );

    let unready = Objects::sound()
        .says(MACHINE, &format!("09:12 NodeHealthy False NodeNotHealthy: {NO_CNI}"));
    assert_eq!(unready.read("09:13").cluster.status.state, State::Pending);

    let edited = json!({"metadata": {"generation": 2}, "status": {"observedGeneration": 1}});
    assert_eq!(
        Objects::sound().patch(DEPLOYMENT, edited).read("12:00").cluster.status.state,
        State::Pending
    );
}
