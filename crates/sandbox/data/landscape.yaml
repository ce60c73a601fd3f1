# What all projects share, besides the cloud profiles and the seeds.
apiVersion: v1
kind: Namespace
metadata: {name: garden}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-identity, namespace: kube-system}
data: {cluster-identity: sandbox}
---
apiVersion: v1
kind: Secret
metadata: {name: dns, namespace: garden}
stringData: {note: placeholder}
---
apiVersion: core.gardener.cloud/v1beta1
kind: ControllerRegistration
metadata: {name: everything}
spec:
  resources:
    - {kind: ControlPlane, type: aws}
    - {kind: Infrastructure, type: aws}
    - {kind: Worker, type: aws}
    - {kind: ControlPlane, type: azure}
    - {kind: Infrastructure, type: azure}
    - {kind: Worker, type: azure}
    - {kind: ControlPlane, type: gcp}
    - {kind: Infrastructure, type: gcp}
    - {kind: Worker, type: gcp}
    - {kind: ControlPlane, type: openstack}
    - {kind: Infrastructure, type: openstack}
    - {kind: Worker, type: openstack}
    - {kind: ControlPlane, type: alicloud}
    - {kind: Infrastructure, type: alicloud}
    - {kind: Worker, type: alicloud}
    - {kind: ControlPlane, type: gdch}
    - {kind: Infrastructure, type: gdch}
    - {kind: Worker, type: gdch}
    - {kind: Network, type: calico}
    - {kind: Network, type: cilium}
    - {kind: OperatingSystemConfig, type: gardenlinux}
    - {kind: ContainerRuntime, type: gvisor}
    - {kind: DNSRecord, type: aws-route53}
    - {kind: Extension, type: shoot-dns-service}
    - {kind: Extension, type: shoot-cert-service}
    - {kind: Extension, type: shoot-oidc-service}
    - {kind: Extension, type: shoot-networking-filter}
    - {kind: Extension, type: shoot-auditlog-service}
    - {kind: Extension, type: shoot-nvidia-openshell}
    - {kind: Extension, type: acl}
    - {kind: Extension, type: registry-cache}
---
apiVersion: core.gardener.cloud/v1beta1
kind: ExposureClass
metadata: {name: converged-cloud-internet}
handler: internet
