# One cloud profile for each provider. They alone decide which versions exist in the sandbox.
apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata: {name: aws}
spec:
  type: aws
  kubernetes:
    versions:
      - {version: 1.36.1, classification: preview}
      - {version: 1.35.4, classification: supported}
      - {version: 1.34.6, classification: supported}
      - {version: 1.33.9, classification: supported}
      - {version: 1.32.11, classification: supported}
      - {version: 1.31.2, classification: preview}
      - {version: 1.30.6, classification: supported}
      - {version: 1.29.10, classification: supported}
      - {version: 1.29.4, classification: deprecated, expirationDate: "2099-01-01T00:00:00Z"}
      - {version: 1.27.9, classification: deprecated, expirationDate: "2024-06-01T00:00:00Z"}
  machineImages:
    - name: gardenlinux
      versions:
        - {version: 1592.4.0, classification: supported, architectures: [amd64, arm64], cri: [{name: containerd, containerRuntimes: [{type: gvisor}]}]}
        - {version: 1443.9.0, classification: supported, architectures: [amd64], cri: [{name: containerd}]}
        - {version: 1312.3.0, classification: deprecated, expirationDate: "2024-06-01T00:00:00Z", architectures: [amd64], cri: [{name: containerd}]}
  machineTypes:
    - {name: m6i.large, cpu: "2", gpu: "0", memory: 8Gi, usable: true, architecture: amd64}
    - {name: m6i.xlarge, cpu: "4", gpu: "0", memory: 16Gi, usable: true, architecture: amd64}
    - {name: m7g.large, cpu: "2", gpu: "0", memory: 8Gi, usable: true, architecture: arm64}
    - {name: g6.xlarge, cpu: "4", gpu: "1", memory: 16Gi, usable: true, architecture: amd64}
    - {name: m4.large, cpu: "2", gpu: "0", memory: 8Gi, usable: false, architecture: amd64}
  volumeTypes:
    - {name: gp2, class: standard, usable: true, minSize: 20Gi}
    - {name: gp3, class: standard, usable: true, minSize: 20Gi}
  regions:
    - name: eu-central-1
      accessRestrictions: [{name: eu-access-only}]
      zones:
        - {name: eu-central-1a}
        - {name: eu-central-1b}
        - {name: eu-central-1c, unavailableMachineTypes: [g6.xlarge]}
    - name: eu-west-2
      zones: [{name: eu-west-2a}, {name: eu-west-2b}, {name: eu-west-2c}]
---
apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata: {name: az}
spec:
  type: azure
  kubernetes:
    versions:
      - {version: 1.36.1, classification: preview}
      - {version: 1.35.4, classification: supported}
      - {version: 1.34.6, classification: supported}
      - {version: 1.33.9, classification: supported}
      - {version: 1.32.11, classification: supported}
      - {version: 1.31.2, classification: supported}
      - {version: 1.30.6, classification: supported}
      - {version: 1.29.10, classification: supported}
  machineImages:
    - name: gardenlinux
      versions:
        - {version: 1592.4.0, classification: supported, architectures: [amd64], cri: [{name: containerd, containerRuntimes: [{type: gvisor}]}]}
        - {version: 1443.9.0, classification: supported, architectures: [amd64], cri: [{name: containerd}]}
  machineTypes:
    - {name: Standard_D2s_v5, cpu: "2", gpu: "0", memory: 8Gi, usable: true, architecture: amd64}
    - {name: Standard_D4s_v5, cpu: "4", gpu: "0", memory: 16Gi, usable: true, architecture: amd64}
  volumeTypes:
    - {name: Standard_LRS, class: standard, usable: true, minSize: 35Gi}
    - {name: StandardSSD_LRS, class: standard, usable: true, minSize: 35Gi}
  regions:
    - name: westeurope
      accessRestrictions: [{name: eu-access-only}]
      zones: [{name: "1"}, {name: "2"}, {name: "3"}]
---
apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata: {name: gcp}
spec:
  type: gcp
  kubernetes:
    versions:
      - {version: 1.36.1, classification: preview}
      - {version: 1.35.4, classification: supported}
      - {version: 1.34.6, classification: supported}
      - {version: 1.33.9, classification: supported}
      - {version: 1.32.11, classification: supported}
      - {version: 1.31.2, classification: supported}
      - {version: 1.30.6, classification: supported}
      - {version: 1.29.10, classification: supported}
  machineImages:
    - name: gardenlinux
      versions:
        - {version: 1592.4.0, classification: supported, architectures: [amd64], cri: [{name: containerd, containerRuntimes: [{type: gvisor}]}]}
        - {version: 1443.9.0, classification: supported, architectures: [amd64], cri: [{name: containerd}]}
  machineTypes:
    - {name: n2-standard-2, cpu: "2", gpu: "0", memory: 8Gi, usable: true, architecture: amd64}
    - {name: n2-standard-4, cpu: "4", gpu: "0", memory: 16Gi, usable: true, architecture: amd64}
  volumeTypes:
    - {name: pd-balanced, class: standard, usable: true, minSize: 20Gi}
  regions:
    - name: europe-west3
      accessRestrictions: [{name: eu-access-only}]
      zones: [{name: europe-west3-a}, {name: europe-west3-b}, {name: europe-west3-c}]
---
apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata: {name: converged-cloud-kyma}
spec:
  type: openstack
  kubernetes:
    versions:
      - {version: 1.36.1, classification: preview}
      - {version: 1.35.4, classification: supported}
      - {version: 1.34.6, classification: supported}
      - {version: 1.33.9, classification: supported}
      - {version: 1.32.11, classification: supported}
      - {version: 1.31.2, classification: supported}
      - {version: 1.30.6, classification: supported}
      - {version: 1.29.10, classification: supported}
  machineImages:
    - name: gardenlinux
      versions:
        - {version: 1592.4.0, classification: supported, architectures: [amd64], cri: [{name: containerd, containerRuntimes: [{type: gvisor}]}]}
        - {version: 1443.9.0, classification: supported, architectures: [amd64], cri: [{name: containerd}]}
  machineTypes:
    - {name: g_c2_m8, cpu: "2", gpu: "0", memory: 8Gi, usable: true, architecture: amd64}
    - {name: g_c4_m16, cpu: "4", gpu: "0", memory: 16Gi, usable: true, architecture: amd64}
  regions:
    - name: eu-de-1
      accessRestrictions: [{name: eu-access-only}]
      zones: [{name: eu-de-1a}, {name: eu-de-1b}, {name: eu-de-1d}]
---
apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata: {name: alicloud}
spec:
  type: alicloud
  kubernetes:
    versions:
      - {version: 1.36.1, classification: preview}
      - {version: 1.35.4, classification: supported}
      - {version: 1.34.6, classification: supported}
      - {version: 1.33.9, classification: supported}
      - {version: 1.32.11, classification: supported}
      - {version: 1.31.2, classification: supported}
      - {version: 1.30.6, classification: supported}
      - {version: 1.29.10, classification: supported}
  machineImages:
    - name: gardenlinux
      versions:
        - {version: 1592.4.0, classification: supported, architectures: [amd64], cri: [{name: containerd, containerRuntimes: [{type: gvisor}]}]}
        - {version: 1443.9.0, classification: supported, architectures: [amd64], cri: [{name: containerd}]}
  machineTypes:
    - {name: ecs.g8i.large, cpu: "2", gpu: "0", memory: 8Gi, usable: true, architecture: amd64}
    - {name: ecs.g8i.xlarge, cpu: "4", gpu: "0", memory: 16Gi, usable: true, architecture: amd64}
  volumeTypes:
    - {name: cloud_essd, class: standard, usable: true, minSize: 20Gi}
  regions:
    - name: eu-central-1
      accessRestrictions: [{name: eu-access-only}]
      zones: [{name: eu-central-1a}, {name: eu-central-1b}, {name: eu-central-1c}]
---
apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata: {name: cat}
spec:
  type: gdch
  kubernetes:
    versions:
      - {version: 1.36.1, classification: preview}
      - {version: 1.35.4, classification: supported}
      - {version: 1.34.6, classification: supported}
      - {version: 1.33.9, classification: supported}
      - {version: 1.32.11, classification: supported}
      - {version: 1.31.2, classification: supported}
      - {version: 1.30.6, classification: supported}
      - {version: 1.29.10, classification: supported}
  machineImages:
    - name: gardenlinux
      versions:
        - {version: 1592.4.0, classification: supported, architectures: [amd64], cri: [{name: containerd, containerRuntimes: [{type: gvisor}]}]}
        - {version: 1443.9.0, classification: supported, architectures: [amd64], cri: [{name: containerd}]}
  machineTypes:
    - {name: n3-standard-2-gdc, cpu: "2", gpu: "0", memory: 8Gi, usable: true, architecture: amd64}
    - {name: n3-standard-4-gdc, cpu: "4", gpu: "0", memory: 16Gi, usable: true, architecture: amd64}
  volumeTypes:
    - {name: standard, class: standard, usable: true, minSize: 20Gi}
  regions:
    - name: us-west1
      zones: [{name: us-west1-a}, {name: us-west1-b}, {name: us-west1-c}]
