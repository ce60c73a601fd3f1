# What a user applies for one Cluster. Its etcd is external, because the control plane's manager
# would reach a local one through a kubelet.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: $NAME}
spec:
  clusterNetwork: {pods: {cidrBlocks: [192.168.0.0/16]}}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: $PROVIDERCluster, name: $NAME}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: $NAME-cp}
---
apiVersion: $API_VERSION
kind: $PROVIDERCluster
metadata: {name: $NAME}
spec: $CLUSTER_SPEC
---
apiVersion: $API_VERSION
kind: $PROVIDERMachineTemplate
metadata: {name: $NAME}
spec:
  template:
    spec: $MACHINE_SPEC
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: $NAME-cp}
spec:
  replicas: 1
  version: v1.34.1
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: $PROVIDERMachineTemplate, name: $NAME}
  kubeadmConfigSpec:
    clusterConfiguration:
      controllerManager:
        extraArgs: [{name: cloud-provider, value: external}]
      etcd:
        external:
          endpoints: ["https://etcd.example.com:2379"]
          caFile: /etc/kubernetes/pki/etcd/ca.crt
          certFile: /etc/kubernetes/pki/apiserver-etcd-client.crt
          keyFile: /etc/kubernetes/pki/apiserver-etcd-client.key
    initConfiguration:
      nodeRegistration:
        name: "{{ ds.meta_data.local_hostname }}"
        kubeletExtraArgs: [{name: cloud-provider, value: external}]
    joinConfiguration:
      nodeRegistration:
        name: "{{ ds.meta_data.local_hostname }}"
        kubeletExtraArgs: [{name: cloud-provider, value: external}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: $NAME-md}
spec:
  clusterName: $NAME
  replicas: 2
  selector: {matchLabels: {}}
  template:
    spec:
      clusterName: $NAME
      version: v1.34.1
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: $NAME}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: $PROVIDERMachineTemplate, name: $NAME}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: $NAME}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: "{{ ds.meta_data.local_hostname }}"
          kubeletExtraArgs: [{name: cloud-provider, value: external}]
