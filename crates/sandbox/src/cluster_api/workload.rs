//! A workload cluster: a real kube-apiserver, and what kubeadm and the kubelets would write to it.

use std::path::Path;

use serde_json::{Value, json};

use crate::json::now;
use crate::landscape::apply_all;
use crate::{Api, ApiServer, Json};

const CONTROL_PLANE_ROLE: &str = "node-role.kubernetes.io/control-plane";
const STATIC_PODS: [&str; 3] = ["kube-apiserver", "kube-controller-manager", "kube-scheduler"];
const NO_NETWORK: &str = "container runtime network not ready: NetworkReady=false \
    reason:NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized";

pub(super) struct Workload(ApiServer);

impl Workload {
    /// Its endpoint refuses connections until [`Self::init`].
    pub(super) fn new(folder: &Path) -> anyhow::Result<Self> {
        ApiServer::stopped(folder).map(Self)
    }

    pub(super) fn endpoint(&self) -> Value {
        let address = self.0.port.address();
        json!({"host": address.ip(), "port": address.port()})
    }

    /// The control plane's manager makes the Cluster's kubeconfig from the first. It asks for the
    /// others, and never connects to an external etcd.
    pub(super) fn certificates(&self, cluster: &str) -> Vec<Value> {
        let authority = &self.0.authority;
        let secrets = ["ca", "etcd", "apiserver-etcd-client"].map(|purpose| {
            let mut secret = object("v1", "Secret", "", &format!("{cluster}-{purpose}"));
            secret.set("metadata.labels", json!({"cluster.x-k8s.io/cluster-name": cluster}));
            secret.set("type", "cluster.x-k8s.io/secret");
            secret.set(
                "stringData",
                json!({"tls.crt": authority.pem(), "tls.key": authority.key_pem()}),
            );
            secret
        });
        secrets.into()
    }

    /// `kubeadm init`, on the provider's machine `instance`.
    pub(super) async fn init(&self, instance: &Value, management: &Api) -> anyhow::Result<()> {
        // The manager would otherwise read the date through a kubelet, from the API server's pod.
        let expiry =
            json!({"machine.cluster.x-k8s.io/certificates-expiry": "2099-01-01T00:00:00Z"});
        let config = format!(
            "/apis/bootstrap.cluster.x-k8s.io/v1beta2/namespaces/{}/kubeadmconfigs/{}",
            instance.text("metadata.namespace"),
            instance.name()
        );
        management.patch(&config, &json!({"metadata": {"annotations": expiry}})).await?;

        self.0.restart().await?;
        self.join(instance).await?;
        let marks = json!({
            "metadata": {"labels": {CONTROL_PLANE_ROLE: ""}},
            "spec": {"taints": [{"key": CONTROL_PLANE_ROLE, "effect": "NoSchedule"}]},
        });
        self.0.api().patch(&format!("/api/v1/nodes/{}", instance.name()), &marks).await?;
        let configuration =
            json!({"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "ClusterConfiguration"});
        let mut map = object("v1", "ConfigMap", "kube-system", "kubeadm-config");
        map.set("data.ClusterConfiguration", configuration.to_string());
        apply_all(self.0.api(), vec![map]).await
    }

    /// Registers a node, which has no network plugin yet.
    pub(super) async fn join(&self, instance: &Value) -> anyhow::Result<()> {
        let mut node = object("v1", "Node", "", instance.name());
        node.set("spec.providerID", instance.text("spec.providerID"));
        self.0.api().apply(&node).await?;
        self.report(instance.name(), ["False", "KubeletNotReady", NO_NETWORK]).await
    }

    pub(super) async fn make_ready(
        &self,
        node: &str,
        is_control_plane: bool,
    ) -> anyhow::Result<()> {
        for component in STATIC_PODS.iter().filter(|_| is_control_plane) {
            let mut pod = object("v1", "Pod", "kube-system", &format!("{component}-{node}"));
            pod.annotate("kubernetes.io/config.mirror", component);
            pod.set("metadata.labels", json!({"component": component, "tier": "control-plane"}));
            self.run(pod, node).await?;
        }
        self.report(node, ["True", "KubeletReady", "kubelet is posting ready status"]).await
    }

    pub(super) async fn run_unevictable_pod(&self, node: &str) -> anyhow::Result<()> {
        let labels = json!({"app": "cart"});
        let mut budget = object("policy/v1", "PodDisruptionBudget", "default", "cart");
        budget.set("spec", json!({"minAvailable": 1, "selector": {"matchLabels": labels}}));
        let account = object("v1", "ServiceAccount", "default", "default");
        apply_all(self.0.api(), vec![account, budget.clone()]).await?;
        let counts = json!({"observedGeneration": 1, "expectedPods": 1, "currentHealthy": 1, "desiredHealthy": 1, "disruptionsAllowed": 0});
        self.set_status(&budget, counts).await?;

        let mut pod = object("v1", "Pod", "default", "cart-0");
        pod.set("metadata.labels", labels);
        self.run(pod, node).await
    }

    async fn run(&self, mut pod: Value, node: &str) -> anyhow::Result<()> {
        pod.set(
            "spec",
            json!({"nodeName": node, "containers": [{"name": "main", "image": "none"}]}),
        );
        apply_all(self.0.api(), vec![pod.clone()]).await?;
        let ready = json!({"type": "Ready", "status": "True"});
        self.set_status(&pod, json!({"phase": "Running", "conditions": [ready]})).await
    }

    /// Writes a node's status, with this status, reason and message for `Ready`.
    async fn report(&self, node: &str, ready: [&str; 3]) -> anyhow::Result<()> {
        let conditions = [
            ("MemoryPressure", ["False", "KubeletHasSufficientMemory", "kubelet has sufficient memory available"]),
            ("DiskPressure", ["False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure"]),
            ("PIDPressure", ["False", "KubeletHasSufficientPID", "kubelet has sufficient PID available"]),
            ("Ready", ready),
        ]
        .map(|(type_, [status, reason, message])| {
            json!({"type": type_, "status": status, "reason": reason, "message": message, "lastTransitionTime": now()})
        });
        let info = json!({
            "architecture": "amd64",
            "bootID": "5b0c8f0e-2f6d-4a53-9d57-0c1f6a3e7b21",
            "containerRuntimeVersion": "containerd://2.1.4",
            "kernelVersion": "6.14.0-1012",
            "kubeletVersion": "v1.34.1",
            "machineID": "ec2f3a9d41b84c7e8a5d60f1b2c3d4e5",
            "operatingSystem": "linux",
            "osImage": "Ubuntu 24.04.3 LTS",
            "systemUUID": "ec2f3a9d-41b8-4c7e-8a5d-60f1b2c3d4e5",
        });
        let status = json!({"conditions": conditions, "nodeInfo": info});
        self.set_status(&object("v1", "Node", "", node), status).await
    }

    async fn set_status(&self, object: &Value, status: Value) -> anyhow::Result<()> {
        let path = format!("{}/status", Api::path_of(object));
        self.0.api().patch(&path, &json!({"status": status})).await?;
        Ok(())
    }
}

fn object(api_version: &str, kind: &str, namespace: &str, name: &str) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": namespace, "name": name}})
}
