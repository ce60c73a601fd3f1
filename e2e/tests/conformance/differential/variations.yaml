# The values that each field of a Runtime's spec is tried with, valid and invalid. A value is merged
# over what the path holds, and `null` removes it. A test fails if a field of the CRD is missing here.
#
# $name is the Runtime's name, $provider its provider, $zone0 to $zone2 its region's zones, and
# $machine and $volume are other types of its cloud profile.
kinds:
  duration: &duration [30s, 90s, +90s, 10m, 1h30m, 1.5h, 4h, 5h, 0s, "0", 500ms, -5m, -1h, "15", 1d, soon]
  quantity: &quantity [100Mi, 1Gi, +1Gi, 1.5Gi, 500M, "1e3", "0", 0, 1000, -1, -1Gi, 1GB, lots]
  threshold: &threshold [100Mi, 1Gi, 5%, 0%, 100%, 101%, 2.5%, -5%, -1Mi, "500", lots, 1GB]
  count: &count [0, 1, 2, 5, 60, 1000, -1, -20]
  percent: &percent [0, 30, 45, 80, 100, 101, -1]
  fraction: &fraction [0, 0.25, 0.5, 1, 1.5, 50, -0.1]
  flag: &flag [true, false]
  rollout: &rollout [0, 1, 3, 10, -1, 0%, 25%, 100%, 150%, "2", -10%, many]
  config: &config
    - {apiVersion: $provider.provider.extensions.gardener.cloud/v1alpha1, kind: WorkerConfig}
    - {apiVersion: $provider.provider.extensions.gardener.cloud/__internal, kind: WorkerConfig}
    - {note: free-form}
  issuer: &issuer
    issuerURL: https://issuer.example.com
    clientID: client
    usernameClaim: sub
    usernamePrefix: "-"
    groupsClaim: groups
    groupsPrefix: "oidc:"
    signingAlgs: [RS256]
  certificate: &certificate |
    -----BEGIN CERTIFICATE-----
    MIIBfDCCASGgAwIBAgIUIWn/uLbwWTRC2D/KaydwpVCKl/EwCgYIKoZIzj0EAwIw
    EjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMjcxMDUxMjJaGA8yMTI2MTIwMzEw
    NTEyMlowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH
    A0IABL27W35XjKzk1xyltaDu6o46omhcmMFMX9YaoXXSO0Q3Osbx4j1thzwTQxZI
    wO/B4Zzos9zgZxdX48yJaVUtpRejUzBRMB0GA1UdDgQWBBTyc6ZipU7b4yQhgw0A
    EOcqlSgFnDAfBgNVHSMEGDAWgBTyc6ZipU7b4yQhgw0AEOcqlSgFnDAPBgNVHRMB
    Af8EBTADAQH/MAoGCCqGSM49BAMCA0kAMEYCIQCoy32m0zIZSrACB6Vb5MNdlVHR
    ZCo0vR+NpJbFrikTmQIhAJdQ4mX9Q7dDYXZfFZwQAvGWirulnYDq9yN43/9JbkcH
    -----END CERTIFICATE-----

spec:
  auditLogAccessEnabled: *flag
  imageRegistryCache:
    - []
    - - name: docker
        namespace: default
        uid: 6f1c7e0a
        config:
          upstream: registry.example.com
          remoteURL: https://registry.example.com
          secretReferenceName: pull
          garbageCollection: {ttl: 24h}
          http: {tls: true}
          proxy: {httpProxy: "http://proxy.example.com", httpsProxy: "http://proxy.example.com"}
          volume: {size: 20Gi, storageClassName: default}
  security.administrators: [[], [a@example.com, b@example.com], [a@example.com, a@example.com], null]
  security.networking.filter:
    - {egress: {enabled: true}}
    - {egress: {enabled: true}, ingress: {enabled: true}}
    - {egress: {enabled: false}, ingress: {enabled: true}}
  shoot.name: [null, $name-x, 9$name, $name-and-a-dozen, $name-and-far-too-long, Upper$name, $name--x, $name-, $name.x, $name_x]
  shoot.purpose: [null, evaluation, testing, production, infrastructure, prod, Production]
  shoot.region: [eu-west-2, eu-central-1, westeurope, eu-centrall-1, ""]
  shoot.platformRegion: [cf-eu11, cf-ch20, cf-eu10, cf-us10]
  shoot.licenceType: [TestDevelopmentAndDemonstration, "any text, at all"]
  shoot.enforceSeedLocation: *flag
  shoot.enableNvidiaOpenshell: *flag
  shoot.secretBindingName: [aws-account, gcp-account, no-such-binding, Not_A_Name, ""]
  shoot.controlPlane.highAvailability.failureTolerance.type: [node, zone, region, Zone]
  shoot.kubernetes.version: [null, "1", "1.27.9", "1.29.4", "1.30", "1.31", "1.32", "1.33", "1.33.9", "1.33.99", "1.34", "1.34.6", "1.35", "1.36", "1.36.1", "1.99", "v1.33", "2", latest]
  shoot.kubernetes.kubeAPIServer.acl.allowedCIDRs: [[], [198.51.100.0/24], ["2001:db8::/32"], [198.51.100.7], [anywhere]]
  shoot.kubernetes.kubeAPIServer.oidcConfig:
    - *issuer
    - {<<: *issuer, caBundle: *certificate, requiredClaims: {team: a}, clientAuthentication: {secret: s, extraConfig: {a: b}}}
    - {<<: *issuer, issuerURL: "http://issuer.example.com"}
    - {<<: *issuer, issuerURL: "https://issuer.example.com?tenant=a"}
    - {issuerURL: "https://issuer.example.com", clientID: client}
    - {clientID: client}
  shoot.kubernetes.kubeAPIServer.additionalOidcConfig:
    - []
    - [*issuer]
    - [{<<: *issuer, jwks: e30=, caBundle: *certificate, requiredClaims: {team: a}, clientAuthentication: {secret: s, extraConfig: {a: b}}}]
    - [{<<: *issuer, issuerURL: "http://issuer.example.com"}]
  shoot.networking.type: [null, calico, cilium, Calico, flannel, "no plugin"]
  shoot.networking.nodes: [null, 10.180.0.0/16, 10.250.0.0/22, 10.250.0.0/15, 10.250.0.0/28, 10.96.0.0/16, 10.104.0.0/16, 10.250.0.1/16, 10.250.0.0, 10.250.0.0/33, 242.0.0.0/16, "2001:db8::/48"]
  shoot.networking.pods: [null, 100.64.0.0/12, 10.64.0.0/16, 10.250.0.0/17, 10.104.0.0/14, 10.96.0.1/13, 10.96.0.0, 244.0.0.0/16, "2001:db8::/48"]
  shoot.networking.services: [null, 100.104.0.0/13, 172.16.0.0/24, 10.96.0.0/16, 10.250.128.0/20, 10.104.0.1/13, services, 243.0.0.0/16]
  shoot.networking.dualStack: *flag
  shoot.networking.vpcNetwork: [shared]
  shoot.provider.type: [aws, gcp, openstack]
  shoot.provider.infrastructureConfig: [{networks: {}}]
  shoot.provider.controlPlaneConfig: [{zone: $zone0}]
  shoot.provider.additionalWorkers:
    - []
    - [{machine: {type: $machine}, minimum: 0, maximum: 3, zones: [$zone0]}]
    - [{name: small, machine: {type: $machine}, minimum: 0, maximum: 1, zones: [$zone0, $zone1, $zone2]}]
    - [{name: small, machine: {type: $machine}, minimum: 0, maximum: 1, zones: [$zone0, $zone1]}]
    - [{name: main, machine: {type: $machine}, minimum: 1, maximum: 3, zones: [$zone0]}]

pool:
  name: [renamed, "0", fifteen-letters, sixteen-letters1, main, Upper, under_score, -dash]
  minimum: *count
  maximum: *count
  maxSurge: *rollout
  maxUnavailable: *rollout
  priority: [0, 10, -1, -2]
  updateStrategy: [AutoRollingUpdate, AutoInPlaceUpdate, ManualInPlaceUpdate, Rolling]
  systemComponents.allow: *flag
  zones: [[$zone0], [$zone1, $zone0], [$zone0, $zone1, $zone2], [$zone0, $zone0], [$zone0, nowhere-1a], [eu-west-2a], []]
  caBundle: [*certificate, not a certificate, "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"]
  providerConfig: *config
  labels: [{team: a}, {example.com/team: ""}, {my label: a}, {team: a b}, {a/b/c: d}, {Example.com/team: a}, {team: -a}, {team: a-value-that-is-longer-than-the-sixty-three-characters-allowed-here}]
  annotations: [{note: "any text, at all"}, {Example.com/Note: a}, {my note: a}, {a/b/c: d}, {/note: a}]
  sysctls: [{vm.max_map_count: "262144"}, {net.ipv4.conf.*.rp_filter: "0"}, {vm.max_map_count: ""}, {vm max: "1"}, {vm.: "1"}]
  taints:
    - [{key: dedicated, value: gpu, effect: NoSchedule}]
    - [{key: example.com/a, effect: NoExecute, timeAdded: "2025-01-01T00:00:00Z"}, {key: example.com/a, effect: PreferNoSchedule}]
    - [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoSchedule}]
    - [{key: a, effect: Never}]
    - [{key: a, effect: ""}]
    - [{key: my key, effect: NoSchedule}]
    - [{key: a, value: two words, effect: NoSchedule}]
    - [{key: node.gardener.cloud/critical-components-not-ready, effect: NoSchedule}]
  machine.type: [$machine, m7g.large, g6.xlarge, m4.large, m6i.lrage, ""]
  machine.architecture: [amd64, arm64, x86_64]
  machine.image.name: [gardenlinux, ubuntu, GardenLinux]
  machine.image.version: ["1592.4.0", "1443.9.0", "1443.9", "1443", "v1443.9", "v1443.9.0", "1312.3.0", "1312", "9999.0.0", "9999", latest]
  machine.image.providerConfig: *config
  machine:
    - {type: m7g.large, architecture: arm64}
    - {type: m7g.large, architecture: amd64}
    - {type: m7g.large, image: {name: gardenlinux, version: "1443.9.0"}}
  volume.size: [20Gi, 35Gi, 80Gi, 1000Gi, 10Gi, 0Gi, "50", 50GB, 1Ti, 50.5Gi, +50Gi]
  volume.type: [$volume, gp2, gp9, null]
  volume.name: [root, Root, a-name-that-is-too-long]
  volume.encrypted: *flag
  dataVolumes:
    - [{name: data, size: 50Gi, type: $volume, encrypted: true}]
    - [{name: data, size: 10Gi, type: $volume}]
    - [{name: data, size: 500Gi, type: st1}]
    - [{name: data, size: 50Gi, type: $volume}, {name: data, size: 60Gi, type: $volume}]
    - [{name: Data, size: 50Gi, type: $volume}]
    - [{name: a-name-that-is-too-long, size: 50Gi, type: $volume}]
    - [{name: data, size: 1Ti, type: $volume}]
  kubeletDataVolumeName: [data]
  cri.name: [containerd, docker, cri-o]
  cri:
    - {name: containerd, containerRuntimes: [{type: gvisor}]}
    - {name: containerd, containerRuntimes: [{type: gvisor, providerConfig: {configFlags: {debug: "true"}}}]}
    - {name: containerd, containerRuntimes: [{type: gvisor}, {type: gvisor}]}
    - {name: containerd, containerRuntimes: [{type: kata}]}
    - {name: containerd, containerRuntimes: [{type: ""}]}
  controlPlane:
    - {}
    - exposure: {dns: {}, extension: {type: $provider, providerConfig: {a: b}}}
      backup:
        provider: $provider
        region: elsewhere
        providerConfig: {a: b}
        credentialsRef: {apiVersion: v1, kind: Secret, name: backup, namespace: garden, fieldPath: a, resourceVersion: "1", uid: a}
  clusterAutoscaler.maxNodeProvisionTime: *duration
  clusterAutoscaler.scaleDownUnneededTime: *duration
  clusterAutoscaler.scaleDownUnreadyTime: *duration
  clusterAutoscaler.scaleDownUtilizationThreshold: *fraction
  clusterAutoscaler.scaleDownGpuUtilizationThreshold: *fraction
  machineControllerManager.disableHealthTimeout: *flag
  machineControllerManager.inPlaceUpdateTimeout: *duration
  machineControllerManager.machineCreationTimeout: *duration
  machineControllerManager.machineDrainTimeout: *duration
  machineControllerManager.machineHealthTimeout: *duration
  machineControllerManager.maxEvictRetries: *count
  machineControllerManager.nodeConditions: [[], [ReadonlyFilesystem, KernelDeadlock]]
  kubernetes.version: ["1.27.9", "1.29", "1.29.4", "1.30", "1.30.6", "1.31.2", "1.32", "1.33", "1.33.9", "1.33.99", "1.34", "1.35.4", "1.36.1", "1", latest]
  kubernetes.kubelet.containerLogMaxFiles: *count
  kubernetes.kubelet.containerLogMaxSize: *quantity
  kubernetes.kubelet.cpuCFSQuota: *flag
  kubernetes.kubelet.cpuManagerPolicy: [none, static, Static]
  kubernetes.kubelet.evictionHard.imageFSAvailable: *threshold
  kubernetes.kubelet.evictionHard.imageFSInodesFree: *threshold
  kubernetes.kubelet.evictionHard.memoryAvailable: *threshold
  kubernetes.kubelet.evictionHard.nodeFSAvailable: *threshold
  kubernetes.kubelet.evictionHard.nodeFSInodesFree: *threshold
  kubernetes.kubelet.evictionSoft.imageFSAvailable: *threshold
  kubernetes.kubelet.evictionSoft.imageFSInodesFree: *threshold
  kubernetes.kubelet.evictionSoft.memoryAvailable: *threshold
  kubernetes.kubelet.evictionSoft.nodeFSAvailable: *threshold
  kubernetes.kubelet.evictionSoft.nodeFSInodesFree: *threshold
  kubernetes.kubelet.evictionSoftGracePeriod.imageFSAvailable: *duration
  kubernetes.kubelet.evictionSoftGracePeriod.imageFSInodesFree: *duration
  kubernetes.kubelet.evictionSoftGracePeriod.memoryAvailable: *duration
  kubernetes.kubelet.evictionSoftGracePeriod.nodeFSAvailable: *duration
  kubernetes.kubelet.evictionSoftGracePeriod.nodeFSInodesFree: *duration
  kubernetes.kubelet.evictionMinimumReclaim.imageFSAvailable: *quantity
  kubernetes.kubelet.evictionMinimumReclaim.imageFSInodesFree: *quantity
  kubernetes.kubelet.evictionMinimumReclaim.memoryAvailable: *quantity
  kubernetes.kubelet.evictionMinimumReclaim.nodeFSAvailable: *quantity
  kubernetes.kubelet.evictionMinimumReclaim.nodeFSInodesFree: *quantity
  kubernetes.kubelet.evictionMaxPodGracePeriod: *count
  kubernetes.kubelet.evictionPressureTransitionPeriod: *duration
  kubernetes.kubelet.failSwapOn: *flag
  kubernetes.kubelet.featureGates: [{MemoryQoS: true}, {GracefulNodeShutdown: false}, {NodeSwap: true}, {NodeSwap: false}, {CPUManager: true}, {ImageVolume: true}, {NoSuchGate: true}]
  kubernetes.kubelet.imageGCHighThresholdPercent: *percent
  kubernetes.kubelet.imageGCLowThresholdPercent: *percent
  kubernetes.kubelet.imageMaximumGCAge: *duration
  kubernetes.kubelet.imageMinimumGCAge: *duration
  kubernetes.kubelet.kubeReserved.cpu: [100m, 1, 1999m, 2, "4", 64, -1, two]
  kubernetes.kubelet.kubeReserved.memory: [512Mi, 2Gi, 8Gi, 8G, 64Gi, -1Gi, 1GB]
  kubernetes.kubelet.kubeReserved.ephemeralStorage: *quantity
  kubernetes.kubelet.kubeReserved.pid: *quantity
  kubernetes.kubelet.systemReserved.cpu: [100m, "4", -1]
  kubernetes.kubelet.systemReserved.memory: *quantity
  kubernetes.kubelet.systemReserved.ephemeralStorage: *quantity
  kubernetes.kubelet.systemReserved.pid: *quantity
  kubernetes.kubelet.maxParallelImagePulls: *count
  kubernetes.kubelet.maxPods: [0, 16, 110, 128, 200, 254, 500, -1]
  kubernetes.kubelet.memorySwap.swapBehavior: [NoSwap, LimitedSwap, UnlimitedSwap]
  kubernetes.kubelet.podPidsLimit: [100, 4096, 99, 50, 0, -1]
  kubernetes.kubelet.protectKernelDefaults: *flag
  kubernetes.kubelet.registryBurst: *count
  kubernetes.kubelet.registryPullQPS: *count
  kubernetes.kubelet.seccompDefault: *flag
  kubernetes.kubelet.serializeImagePulls: *flag
  kubernetes.kubelet.streamingConnectionIdleTimeout: *duration
  # Settings that are judged together.
  kubernetes.kubelet:
    - {failSwapOn: false, featureGates: {NodeSwap: true}}
    - {failSwapOn: false, featureGates: {NodeSwap: true}, memorySwap: {swapBehavior: NoSwap}}
    - {failSwapOn: false, featureGates: {NodeSwap: true}, memorySwap: {swapBehavior: UnlimitedSwap}}
    - {failSwapOn: false, memorySwap: {swapBehavior: LimitedSwap}}
    - {imageGCHighThresholdPercent: 80, imageGCLowThresholdPercent: 60}
    - {imageGCHighThresholdPercent: 60, imageGCLowThresholdPercent: 60}
    - {serializeImagePulls: true, maxParallelImagePulls: 3}
    - {serializeImagePulls: false, maxParallelImagePulls: 3}
  "":
    - {maxSurge: 0, maxUnavailable: 1}
    - {maxSurge: 0%, maxUnavailable: 0}
    - {minimum: 0, maximum: 0}
    - {minimum: 1, maximum: 2}
    - {dataVolumes: [{name: data, size: 50Gi, type: $volume}], kubeletDataVolumeName: data}
    - {cri: {name: containerd, containerRuntimes: [{type: gvisor}]}, machine: {image: {name: gardenlinux, version: "1443.9.0"}}}
