# The cloud profile that the exchanges were recorded against.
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
    - {version: 1.33.4, classification: deprecated, expirationDate: '2099-01-01T00:00:00Z'}
    - {version: 1.32.11, classification: supported}
    - {version: 1.32.2, classification: deprecated, expirationDate: '2024-06-01T00:00:00Z'}
  machineImages:
  - name: gardenlinux
    versions:
    - version: 1592.4.0
      classification: supported
      architectures: [amd64, arm64]
      cri:
      - name: containerd
        containerRuntimes:
        - {type: gvisor}
    - version: 1443.9.0
      classification: supported
      architectures: [amd64]
      cri:
      - {name: containerd}
    - version: 1312.3.0
      classification: deprecated
      expirationDate: '2024-06-01T00:00:00Z'
      architectures: [amd64]
      cri:
      - {name: containerd}
  machineTypes:
  - {name: m6i.large, cpu: '2', gpu: '0', memory: 8Gi, usable: true, architecture: amd64}
  - {name: m6i.xlarge, cpu: '4', gpu: '0', memory: 16Gi, usable: true, architecture: amd64}
  - {name: m7g.large, cpu: '2', gpu: '0', memory: 8Gi, usable: true, architecture: arm64}
  - {name: g6.xlarge, cpu: '4', gpu: '1', memory: 16Gi, usable: true, architecture: amd64}
  - {name: m4.large, cpu: '2', gpu: '0', memory: 8Gi, usable: false, architecture: amd64}
  regions:
  - name: eu-central-1
    zones:
    - {name: eu-central-1a}
    - {name: eu-central-1b}
    - name: eu-central-1c
      unavailableMachineTypes: [g6.xlarge]
    accessRestrictions:
    - {name: eu-access-only}
  - name: eu-west-2
    zones:
    - {name: eu-west-2a}
    - {name: eu-west-2b}
    - {name: eu-west-2c}
  volumeTypes:
  - {name: gp2, usable: true, minSize: 20Gi, class: standard}
  - {name: gp3, usable: true, minSize: 20Gi, class: standard}
