# Generated from crates/api by `TRELLIS_UPDATE=1 cargo test -p trellis-api`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: runtimes.infrastructuremanager.kyma-project.io
spec:
  group: infrastructuremanager.kyma-project.io
  names:
    kind: Runtime
    listKind: RuntimeList
    plural: runtimes
    singular: runtime
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.shoot.provider.type
      name: Provider
      type: string
    - jsonPath: .spec.shoot.region
      name: Region
      type: string
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.conditions[?(@.type=="Healthy")].status
      name: Healthy
      type: string
    - jsonPath: .status.progress
      name: Progress
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.shoot.name
      name: Shoot
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .status.versions[?(@.component=="Kubernetes")].version
      name: Version
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: A Kubernetes cluster that Trellis provides through Gardener.
        properties:
          spec:
            description: >-
              The cluster that is wanted. Defaults fill what it omits when the Shoot is
              created; on an existing Shoot the live value stays.
            properties:
              auditLogAccessEnabled:
                description: >-
                  Asks for a dedicated audit log, if the operator has that feature switched on. A
                  cluster that has one keeps it.
                type: boolean
              imageRegistryCache:
                description: >-
                  Pull-through caches for image registries. They reach the Shoot with each
                  update. Where the operator collects them from the cluster, it overwrites this list.
                items:
                  description: A copy of one RegistryCacheConfig in the cluster.
                  properties:
                    config:
                      description: Its spec.
                      properties:
                        garbageCollection:
                          description: When cached content is dropped.
                          properties:
                            ttl:
                              default: 168h
                              description: How long content is kept.
                              type: string
                          type: object
                        http:
                          description: Stored but not used.
                          properties:
                            tls:
                              description: Whether the cache serves over TLS.
                              type: boolean
                          type: object
                        proxy:
                          description: The proxy between the cache and the registry.
                          properties:
                            httpProxy:
                              description: The proxy for plain requests.
                              type: string
                            httpsProxy:
                              description: The proxy for TLS requests.
                              type: string
                          type: object
                        remoteURL:
                          description: That registry's URL, where the host is not enough.
                          type: string
                        secretReferenceName:
                          description: The Secret in the cluster that holds the registry's credentials.
                          type: string
                        upstream:
                          description: The host of the registry that is cached.
                          type: string
                        volume:
                          description: The cache's disk.
                          properties:
                            size:
                              default: 10Gi
                              description: The disk's size.
                              x-kubernetes-int-or-string: true
                            storageClassName:
                              description: The disk's storage class.
                              type: string
                          type: object
                      required:
                      - upstream
                      type: object
                    name:
                      description: The RegistryCacheConfig's name.
                      type: string
                    namespace:
                      description: Its namespace.
                      type: string
                    uid:
                      description: Its UID.
                      type: string
                  required:
                  - name
                  - namespace
                  - uid
                  - config
                  type: object
                type: array
              security:
                description: Who administers the cluster, and whether its traffic is filtered.
                properties:
                  administrators:
                    description: The users who are bound to cluster-admin; by default none.
                    items:
                      type: string
                    type: array
                  networking:
                    description: Restrictions on the cluster's traffic.
                    properties:
                      filter:
                        description: Blocks the addresses on the landscape's deny list; by default off.
                        properties:
                          egress:
                            description: Traffic to those addresses.
                            properties:
                              enabled:
                                description: Whether this traffic is blocked.
                                type: boolean
                            type: object
                          ingress:
                            description: Traffic from those addresses. Blocked only while egress is.
                            properties:
                              enabled:
                                description: Whether this traffic is blocked.
                                type: boolean
                            type: object
                        type: object
                    type: object
                type: object
              shoot:
                description: What the Gardener Shoot is made from.
                properties:
                  controlPlane:
                    description: How available the control plane is.
                    properties:
                      highAvailability:
                        description: Runs several replicas of the control plane. Cannot be taken back.
                        properties:
                          failureTolerance:
                            description: The failure that the control plane survives.
                            properties:
                              type:
                                description: node or zone. Cannot be changed once the Shoot has a seed.
                                type: string
                            required:
                            - type
                            type: object
                        required:
                        - failureTolerance
                        type: object
                    type: object
                  enableNvidiaOpenshell:
                    description: Switches the NVIDIA OpenShell extension on.
                    type: boolean
                  enforceSeedLocation:
                    description: Runs the control plane on a seed in the cluster's own region.
                    type: boolean
                  kubernetes:
                    description: The Kubernetes version, and who may reach the API server.
                    properties:
                      kubeAPIServer:
                        description: Logins to the API server, and the addresses that may reach it.
                        properties:
                          acl:
                            description: >-
                              Limits the addresses that may reach the API server, on AWS and Azure, where the
                              operator allows it.
                            properties:
                              allowedCIDRs:
                                description: The ranges to admit, beside the operator's own. An empty list admits everyone.
                                items:
                                  type: string
                                type: array
                            type: object
                          additionalOidcConfig:
                            description: >-
                              Further issuers, each an OpenIDConnect object in the cluster. When absent, the
                              operator's shared issuer is used; an empty list means none.
                            items:
                              description: An OpenID Connect issuer that the cluster trusts.
                              properties:
                                caBundle:
                                  description: Stored but not used.
                                  type: string
                                clientAuthentication:
                                  description: Stored but not used.
                                  properties:
                                    extraConfig:
                                      additionalProperties:
                                        type: string
                                      description: Further settings for the client.
                                      type: object
                                    secret:
                                      description: The client's secret.
                                      type: string
                                  type: object
                                clientID:
                                  description: The audience that a token must name.
                                  type: string
                                groupsClaim:
                                  description: The claim that holds the user's groups.
                                  type: string
                                groupsPrefix:
                                  description: Put before each group name.
                                  type: string
                                issuerURL:
                                  description: The issuer's https URL.
                                  type: string
                                jwks:
                                  description: The issuer's key set in base64, for an issuer that the cluster cannot ask.
                                  format: byte
                                  type: string
                                requiredClaims:
                                  additionalProperties:
                                    type: string
                                  description: >-
                                    Claims that a token must carry, with their values. Used for additional issuers
                                    only.
                                  type: object
                                signingAlgs:
                                  description: The signing algorithms to accept. Used for additional issuers only.
                                  items:
                                    type: string
                                  type: array
                                usernameClaim:
                                  description: The claim that holds the user's name.
                                  type: string
                                usernamePrefix:
                                  description: Put before each user name.
                                  type: string
                              type: object
                            type: array
                          oidcConfig:
                            description: >-
                              The issuer that the API server itself trusts. Without both issuerURL and
                              clientID, the operator's default issuer is used, if it has one.
                            properties:
                              caBundle:
                                description: Stored but not used.
                                type: string
                              clientAuthentication:
                                description: Stored but not used.
                                properties:
                                  extraConfig:
                                    additionalProperties:
                                      type: string
                                    description: Further settings for the client.
                                    type: object
                                  secret:
                                    description: The client's secret.
                                    type: string
                                type: object
                              clientID:
                                description: The audience that a token must name.
                                type: string
                              groupsClaim:
                                description: The claim that holds the user's groups.
                                type: string
                              groupsPrefix:
                                description: Put before each group name.
                                type: string
                              issuerURL:
                                description: The issuer's https URL.
                                type: string
                              requiredClaims:
                                additionalProperties:
                                  type: string
                                description: >-
                                  Claims that a token must carry, with their values. Used for additional issuers
                                  only.
                                type: object
                              signingAlgs:
                                description: The signing algorithms to accept. Used for additional issuers only.
                                items:
                                  type: string
                                type: array
                              usernameClaim:
                                description: The claim that holds the user's name.
                                type: string
                              usernamePrefix:
                                description: Put before each user name.
                                type: string
                            type: object
                        type: object
                      version:
                        description: >-
                          A minor version such as "1.30", or a full one. By default the operator's
                          choice, else Gardener's. It is never lowered, and rises one minor version at a time.
                        type: string
                    type: object
                  licenceType:
                    description: Recorded on the Shoot as an annotation.
                    type: string
                  name:
                    description: >-
                      The Shoot's name, by default the Runtime's. Together with the project's name it
                      has at most 21 characters. Cannot be changed.
                    type: string
                  networking:
                    description: The network plugin and the address ranges.
                    properties:
                      dualStack:
                        description: >-
                          Asks for IPv6 beside IPv4. Counts only at creation, on AWS and GCP, and where
                          the operator allows it.
                        type: boolean
                      nodes:
                        description: The nodes' range, by default 10.250.0.0/16. The zones' subnets are cut from it.
                        type: string
                      pods:
                        description: The pods' range, by default 10.96.0.0/13. Cannot be changed.
                        type: string
                      services:
                        description: The services' range, by default 10.104.0.0/13. Cannot be changed.
                        type: string
                      type:
                        description: The network plugin, by default calico. Cannot be changed.
                        type: string
                      vpcNetwork:
                        description: Stored but not used.
                        type: string
                    type: object
                  platformRegion:
                    description: >-
                      The region of the business platform, such as cf-eu11. Some restrict support
                      access to staff in the EU.
                    type: string
                  provider:
                    description: The cloud and the worker pools.
                    properties:
                      additionalWorkers:
                        description: Further worker pools. Taking one off the list deletes its nodes.
                        items:
                          description: A pool of like nodes.
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations for each node.
                              type: object
                            caBundle:
                              description: Further certificate authorities for the nodes to trust, in PEM.
                              type: string
                            clusterAutoscaler:
                              description: When the autoscaler removes nodes from this pool.
                              properties:
                                maxNodeProvisionTime:
                                  description: How long the autoscaler waits for a new node.
                                  type: string
                                scaleDownGpuUtilizationThreshold:
                                  description: The same for a node's GPUs.
                                  format: double
                                  type: number
                                scaleDownUnneededTime:
                                  description: How long a node is unneeded before it is removed.
                                  type: string
                                scaleDownUnreadyTime:
                                  description: The same for a node that is not ready.
                                  type: string
                                scaleDownUtilizationThreshold:
                                  description: The share of a node, from 0 to 1, below which it counts as unneeded.
                                  format: double
                                  type: number
                              type: object
                            controlPlane:
                              description: "For a self-hosted Shoot: this pool runs the control plane."
                              properties:
                                backup:
                                  description: Where etcd is backed up.
                                  properties:
                                    credentialsRef:
                                      description: The object that holds the bucket's credentials.
                                      properties:
                                        apiVersion:
                                          description: The object's group and version.
                                          type: string
                                        fieldPath:
                                          description: The part of it that is meant.
                                          type: string
                                        kind:
                                          description: Its kind.
                                          type: string
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace.
                                          type: string
                                        resourceVersion:
                                          description: The revision that is meant.
                                          type: string
                                        uid:
                                          description: Its UID.
                                          type: string
                                      type: object
                                    provider:
                                      description: The cloud that holds the bucket.
                                      type: string
                                    providerConfig:
                                      description: Settings for that cloud's Gardener extension.
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    region:
                                      description: The bucket's region.
                                      type: string
                                  required:
                                  - provider
                                  type: object
                                exposure:
                                  description: How the API server is reached.
                                  properties:
                                    dns:
                                      description: When present, DNS records point straight at the nodes.
                                      type: object
                                    extension:
                                      description: Leaves it to a Gardener extension.
                                      properties:
                                        providerConfig:
                                          description: Settings for it.
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type:
                                          description: The extension's type.
                                          type: string
                                      type: object
                                  type: object
                              type: object
                            cri:
                              description: The container runtime.
                              properties:
                                containerRuntimes:
                                  description: Sandboxed runtimes to install beside it.
                                  items:
                                    properties:
                                      providerConfig:
                                        description: Settings for the runtime's Gardener extension.
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type:
                                        description: The runtime's type, such as gvisor.
                                        type: string
                                    required:
                                    - type
                                    type: object
                                  type: array
                                name:
                                  description: "The runtime's name: containerd."
                                  type: string
                              required:
                              - name
                              type: object
                            dataVolumes:
                              description: Further disks on each node.
                              items:
                                properties:
                                  encrypted:
                                    description: Whether the disk is encrypted.
                                    type: boolean
                                  name:
                                    description: The disk's name, unique in the pool.
                                    type: string
                                  size:
                                    description: Whole gibibytes with their unit, such as "100Gi".
                                    type: string
                                  type:
                                    description: A volume type of the cloud profile.
                                    type: string
                                required:
                                - name
                                - size
                                type: object
                              type: array
                            kubeletDataVolumeName:
                              description: The data volume on which the kubelet keeps its state.
                              type: string
                            kubernetes:
                              description: The pool's own Kubernetes version and kubelet settings.
                              properties:
                                kubelet:
                                  description: Displaces the cluster's kubelet settings. Adding the first replaces nodes.
                                  properties:
                                    containerLogMaxFiles:
                                      description: How many log files a container keeps.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    containerLogMaxSize:
                                      description: The size at which a container's log is rotated.
                                      x-kubernetes-int-or-string: true
                                    cpuCFSQuota:
                                      description: Whether CPU limits are enforced.
                                      type: boolean
                                    cpuManagerPolicy:
                                      description: none, or static for exclusive cores. A change replaces the nodes.
                                      type: string
                                    evictionHard:
                                      description: The levels at which pods are evicted at once. A change replaces the nodes.
                                      properties:
                                        imageFSAvailable:
                                          description: For free space on the image disk.
                                          type: string
                                        imageFSInodesFree:
                                          description: For free inodes on the image disk.
                                          type: string
                                        memoryAvailable:
                                          description: For free memory.
                                          type: string
                                        nodeFSAvailable:
                                          description: For free space on the kubelet's disk.
                                          type: string
                                        nodeFSInodesFree:
                                          description: For free inodes on the kubelet's disk.
                                          type: string
                                      type: object
                                    evictionMaxPodGracePeriod:
                                      description: The most seconds that a pod gets to stop in a soft eviction.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    evictionMinimumReclaim:
                                      description: How much an eviction frees at least.
                                      properties:
                                        imageFSAvailable:
                                          description: For free space on the image disk.
                                          x-kubernetes-int-or-string: true
                                        imageFSInodesFree:
                                          description: For free inodes on the image disk.
                                          x-kubernetes-int-or-string: true
                                        memoryAvailable:
                                          description: For free memory.
                                          x-kubernetes-int-or-string: true
                                        nodeFSAvailable:
                                          description: For free space on the kubelet's disk.
                                          x-kubernetes-int-or-string: true
                                        nodeFSInodesFree:
                                          description: For free inodes on the kubelet's disk.
                                          x-kubernetes-int-or-string: true
                                      type: object
                                    evictionPressureTransitionPeriod:
                                      description: How long a node stays marked after the pressure has gone.
                                      type: string
                                    evictionSoft:
                                      description: The levels at which pods are evicted after a grace period.
                                      properties:
                                        imageFSAvailable:
                                          description: For free space on the image disk.
                                          type: string
                                        imageFSInodesFree:
                                          description: For free inodes on the image disk.
                                          type: string
                                        memoryAvailable:
                                          description: For free memory.
                                          type: string
                                        nodeFSAvailable:
                                          description: For free space on the kubelet's disk.
                                          type: string
                                        nodeFSInodesFree:
                                          description: For free inodes on the kubelet's disk.
                                          type: string
                                      type: object
                                    evictionSoftGracePeriod:
                                      description: That grace period, for each signal.
                                      properties:
                                        imageFSAvailable:
                                          description: For free space on the image disk.
                                          type: string
                                        imageFSInodesFree:
                                          description: For free inodes on the image disk.
                                          type: string
                                        memoryAvailable:
                                          description: For free memory.
                                          type: string
                                        nodeFSAvailable:
                                          description: For free space on the kubelet's disk.
                                          type: string
                                        nodeFSInodesFree:
                                          description: For free inodes on the kubelet's disk.
                                          type: string
                                      type: object
                                    failSwapOn:
                                      description: Whether the kubelet refuses to start on a node with swap.
                                      type: boolean
                                    featureGates:
                                      additionalProperties:
                                        type: boolean
                                      description: Kubelet features to switch on or off.
                                      type: object
                                    imageGCHighThresholdPercent:
                                      description: The disk usage, in percent, at which unused images are removed.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    imageGCLowThresholdPercent:
                                      description: The disk usage, in percent, at which their removal stops.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    imageMaximumGCAge:
                                      description: How long an unused image is kept at most.
                                      type: string
                                    imageMinimumGCAge:
                                      description: How long an unused image is kept at least.
                                      type: string
                                    kubeReserved:
                                      description: What is set aside for Kubernetes itself. A change replaces the nodes.
                                      properties:
                                        cpu:
                                          description: Processor time, such as 80m.
                                          x-kubernetes-int-or-string: true
                                        ephemeralStorage:
                                          description: Local disk space.
                                          x-kubernetes-int-or-string: true
                                        memory:
                                          description: Memory, such as 1Gi.
                                          x-kubernetes-int-or-string: true
                                        pid:
                                          description: Process ids.
                                          x-kubernetes-int-or-string: true
                                      type: object
                                    maxParallelImagePulls:
                                      description: The most images that are pulled at once.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    maxPods:
                                      description: The most pods on a node. Capped at 254, and at what the pods' range can hold.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    memorySwap:
                                      description: Whether workloads may swap.
                                      properties:
                                        swapBehavior:
                                          description: NoSwap or LimitedSwap.
                                          type: string
                                      type: object
                                    podPidsLimit:
                                      description: The most processes in a pod.
                                      format: int64
                                      type: integer
                                    protectKernelDefaults:
                                      description: Whether the kubelet refuses to start on unexpected kernel settings.
                                      type: boolean
                                    registryBurst:
                                      description: The most pulls in a burst.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    registryPullQPS:
                                      description: The most pulls in a second.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    seccompDefault:
                                      description: Whether workloads get the runtime's seccomp profile unless they name one.
                                      type: boolean
                                    serializeImagePulls:
                                      description: Whether images are pulled one at a time.
                                      type: boolean
                                    streamingConnectionIdleTimeout:
                                      description: How long an exec or port-forward may idle.
                                      type: string
                                    systemReserved:
                                      description: Stored but not used. Gardener no longer has it.
                                      properties:
                                        cpu:
                                          description: Processor time, such as 80m.
                                          x-kubernetes-int-or-string: true
                                        ephemeralStorage:
                                          description: Local disk space.
                                          x-kubernetes-int-or-string: true
                                        memory:
                                          description: Memory, such as 1Gi.
                                          x-kubernetes-int-or-string: true
                                        pid:
                                          description: Process ids.
                                          x-kubernetes-int-or-string: true
                                      type: object
                                  type: object
                                version:
                                  description: >-
                                    Holds the pool at a version, at most three minor versions behind the control
                                    plane.
                                  type: string
                              type: object
                            labels:
                              additionalProperties:
                                type: string
                              description: Labels for each node.
                              type: object
                            machine:
                              description: The nodes' machine type and operating system.
                              properties:
                                architecture:
                                  description: amd64 or arm64; by default that of the machine type.
                                  type: string
                                image:
                                  description: >-
                                    The operating system; by default the operator's choice, else Gardener's. A
                                    change replaces the nodes.
                                  properties:
                                    name:
                                      description: An image of the cloud profile.
                                      type: string
                                    providerConfig:
                                      description: Settings for the image's Gardener extension.
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    version:
                                      description: One of that image's versions. It is never lowered.
                                      type: string
                                  type: object
                                type:
                                  description: A machine type of the cloud profile. A change replaces the nodes.
                                  type: string
                              required:
                              - type
                              type: object
                            machineControllerManager:
                              description: How nodes are drained, and when they are given up.
                              properties:
                                disableHealthTimeout:
                                  description: Keeps unhealthy nodes; for pools that update in place.
                                  type: boolean
                                inPlaceUpdateTimeout:
                                  description: How long an update in place may last.
                                  type: string
                                machineCreationTimeout:
                                  description: How long a new machine has to join the cluster.
                                  type: string
                                machineDrainTimeout:
                                  description: How long a drain may last before the node is deleted anyway, such as 15m.
                                  type: string
                                machineHealthTimeout:
                                  description: How long a node may be unhealthy before it is replaced.
                                  type: string
                                maxEvictRetries:
                                  description: How often a pod's eviction is tried before the pod is deleted.
                                  format: int32
                                  maximum: 2147483647.0
                                  minimum: -2147483648.0
                                  type: integer
                                nodeConditions:
                                  description: The node conditions that count as unhealthy.
                                  items:
                                    type: string
                                  type: array
                              type: object
                            maxSurge:
                              description: "How many extra nodes a rolling update may start: a number, or a percentage."
                              x-kubernetes-int-or-string: true
                            maxUnavailable:
                              description: "How many nodes a rolling update may take down at once: a number, or a percentage."
                              x-kubernetes-int-or-string: true
                            maximum:
                              description: The most nodes, over all zones.
                              format: int32
                              maximum: 2147483647.0
                              minimum: -2147483648.0
                              type: integer
                            minimum:
                              description: The fewest nodes, over all zones.
                              format: int32
                              maximum: 2147483647.0
                              minimum: -2147483648.0
                              type: integer
                            name:
                              description: >-
                                A DNS label of at most 15 characters, by default cpu-worker-N for the pool at
                                position N. A new name replaces the pool.
                              type: string
                            priority:
                              description: The autoscaler grows pools of a higher priority first.
                              format: int32
                              maximum: 2147483647.0
                              minimum: -2147483648.0
                              type: integer
                            providerConfig:
                              description: Settings for the cloud's Gardener extension. A change may replace the nodes.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            sysctls:
                              additionalProperties:
                                type: string
                              description: Kernel settings for each node.
                              type: object
                            systemComponents:
                              description: Whether the cluster's system components may run here.
                              properties:
                                allow:
                                  description: At least one pool must allow them.
                                  type: boolean
                              required:
                              - allow
                              type: object
                            taints:
                              description: Taints for each node.
                              items:
                                properties:
                                  effect:
                                    description: NoSchedule, PreferNoSchedule or NoExecute.
                                    type: string
                                  key:
                                    description: The key that a pod must tolerate.
                                    type: string
                                  timeAdded:
                                    description: When the taint was added.
                                    format: date-time
                                    type: string
                                  value:
                                    description: The key's value.
                                    type: string
                                required:
                                - key
                                - effect
                                type: object
                              type: array
                            updateStrategy:
                              description: AutoRollingUpdate, AutoInPlaceUpdate or ManualInPlaceUpdate.
                              type: string
                            volume:
                              description: Each node's root disk. A change replaces the nodes.
                              properties:
                                encrypted:
                                  description: Whether the disk is encrypted.
                                  type: boolean
                                name:
                                  description: A name by which other settings can refer to the disk.
                                  type: string
                                size:
                                  description: Whole gibibytes with their unit; by default "50Gi".
                                  type: string
                                type:
                                  description: >-
                                    A volume type of the cloud profile; by default gp3 on AWS, StandardSSD_LRS on
                                    Azure and pd-balanced on GCP.
                                  type: string
                              type: object
                            zones:
                              description: The zones to spread the nodes over. Zones can be added but not taken away.
                              items:
                                type: string
                              type: array
                          required:
                          - machine
                          - minimum
                          - maximum
                          type: object
                        type: array
                      controlPlaneConfig:
                        description: Stored but not used.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      infrastructureConfig:
                        description: "Stored but not used: Trellis lays out the infrastructure from networks and zones."
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type:
                        description: The cloud. Cannot be changed.
                        enum:
                        - aws
                        - azure
                        - gcp
                        - openstack
                        - alicloud
                        - gdch
                        type: string
                      workers:
                        description: The main worker pool, as a list of exactly one.
                        items:
                          description: A pool of like nodes.
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations for each node.
                              type: object
                            caBundle:
                              description: Further certificate authorities for the nodes to trust, in PEM.
                              type: string
                            clusterAutoscaler:
                              description: When the autoscaler removes nodes from this pool.
                              properties:
                                maxNodeProvisionTime:
                                  description: How long the autoscaler waits for a new node.
                                  type: string
                                scaleDownGpuUtilizationThreshold:
                                  description: The same for a node's GPUs.
                                  format: double
                                  type: number
                                scaleDownUnneededTime:
                                  description: How long a node is unneeded before it is removed.
                                  type: string
                                scaleDownUnreadyTime:
                                  description: The same for a node that is not ready.
                                  type: string
                                scaleDownUtilizationThreshold:
                                  description: The share of a node, from 0 to 1, below which it counts as unneeded.
                                  format: double
                                  type: number
                              type: object
                            controlPlane:
                              description: "For a self-hosted Shoot: this pool runs the control plane."
                              properties:
                                backup:
                                  description: Where etcd is backed up.
                                  properties:
                                    credentialsRef:
                                      description: The object that holds the bucket's credentials.
                                      properties:
                                        apiVersion:
                                          description: The object's group and version.
                                          type: string
                                        fieldPath:
                                          description: The part of it that is meant.
                                          type: string
                                        kind:
                                          description: Its kind.
                                          type: string
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace.
                                          type: string
                                        resourceVersion:
                                          description: The revision that is meant.
                                          type: string
                                        uid:
                                          description: Its UID.
                                          type: string
                                      type: object
                                    provider:
                                      description: The cloud that holds the bucket.
                                      type: string
                                    providerConfig:
                                      description: Settings for that cloud's Gardener extension.
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    region:
                                      description: The bucket's region.
                                      type: string
                                  required:
                                  - provider
                                  type: object
                                exposure:
                                  description: How the API server is reached.
                                  properties:
                                    dns:
                                      description: When present, DNS records point straight at the nodes.
                                      type: object
                                    extension:
                                      description: Leaves it to a Gardener extension.
                                      properties:
                                        providerConfig:
                                          description: Settings for it.
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type:
                                          description: The extension's type.
                                          type: string
                                      type: object
                                  type: object
                              type: object
                            cri:
                              description: The container runtime.
                              properties:
                                containerRuntimes:
                                  description: Sandboxed runtimes to install beside it.
                                  items:
                                    properties:
                                      providerConfig:
                                        description: Settings for the runtime's Gardener extension.
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type:
                                        description: The runtime's type, such as gvisor.
                                        type: string
                                    required:
                                    - type
                                    type: object
                                  type: array
                                name:
                                  description: "The runtime's name: containerd."
                                  type: string
                              required:
                              - name
                              type: object
                            dataVolumes:
                              description: Further disks on each node.
                              items:
                                properties:
                                  encrypted:
                                    description: Whether the disk is encrypted.
                                    type: boolean
                                  name:
                                    description: The disk's name, unique in the pool.
                                    type: string
                                  size:
                                    description: Whole gibibytes with their unit, such as "100Gi".
                                    type: string
                                  type:
                                    description: A volume type of the cloud profile.
                                    type: string
                                required:
                                - name
                                - size
                                type: object
                              type: array
                            kubeletDataVolumeName:
                              description: The data volume on which the kubelet keeps its state.
                              type: string
                            kubernetes:
                              description: The pool's own Kubernetes version and kubelet settings.
                              properties:
                                kubelet:
                                  description: Displaces the cluster's kubelet settings. Adding the first replaces nodes.
                                  properties:
                                    containerLogMaxFiles:
                                      description: How many log files a container keeps.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    containerLogMaxSize:
                                      description: The size at which a container's log is rotated.
                                      x-kubernetes-int-or-string: true
                                    cpuCFSQuota:
                                      description: Whether CPU limits are enforced.
                                      type: boolean
                                    cpuManagerPolicy:
                                      description: none, or static for exclusive cores. A change replaces the nodes.
                                      type: string
                                    evictionHard:
                                      description: The levels at which pods are evicted at once. A change replaces the nodes.
                                      properties:
                                        imageFSAvailable:
                                          description: For free space on the image disk.
                                          type: string
                                        imageFSInodesFree:
                                          description: For free inodes on the image disk.
                                          type: string
                                        memoryAvailable:
                                          description: For free memory.
                                          type: string
                                        nodeFSAvailable:
                                          description: For free space on the kubelet's disk.
                                          type: string
                                        nodeFSInodesFree:
                                          description: For free inodes on the kubelet's disk.
                                          type: string
                                      type: object
                                    evictionMaxPodGracePeriod:
                                      description: The most seconds that a pod gets to stop in a soft eviction.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    evictionMinimumReclaim:
                                      description: How much an eviction frees at least.
                                      properties:
                                        imageFSAvailable:
                                          description: For free space on the image disk.
                                          x-kubernetes-int-or-string: true
                                        imageFSInodesFree:
                                          description: For free inodes on the image disk.
                                          x-kubernetes-int-or-string: true
                                        memoryAvailable:
                                          description: For free memory.
                                          x-kubernetes-int-or-string: true
                                        nodeFSAvailable:
                                          description: For free space on the kubelet's disk.
                                          x-kubernetes-int-or-string: true
                                        nodeFSInodesFree:
                                          description: For free inodes on the kubelet's disk.
                                          x-kubernetes-int-or-string: true
                                      type: object
                                    evictionPressureTransitionPeriod:
                                      description: How long a node stays marked after the pressure has gone.
                                      type: string
                                    evictionSoft:
                                      description: The levels at which pods are evicted after a grace period.
                                      properties:
                                        imageFSAvailable:
                                          description: For free space on the image disk.
                                          type: string
                                        imageFSInodesFree:
                                          description: For free inodes on the image disk.
                                          type: string
                                        memoryAvailable:
                                          description: For free memory.
                                          type: string
                                        nodeFSAvailable:
                                          description: For free space on the kubelet's disk.
                                          type: string
                                        nodeFSInodesFree:
                                          description: For free inodes on the kubelet's disk.
                                          type: string
                                      type: object
                                    evictionSoftGracePeriod:
                                      description: That grace period, for each signal.
                                      properties:
                                        imageFSAvailable:
                                          description: For free space on the image disk.
                                          type: string
                                        imageFSInodesFree:
                                          description: For free inodes on the image disk.
                                          type: string
                                        memoryAvailable:
                                          description: For free memory.
                                          type: string
                                        nodeFSAvailable:
                                          description: For free space on the kubelet's disk.
                                          type: string
                                        nodeFSInodesFree:
                                          description: For free inodes on the kubelet's disk.
                                          type: string
                                      type: object
                                    failSwapOn:
                                      description: Whether the kubelet refuses to start on a node with swap.
                                      type: boolean
                                    featureGates:
                                      additionalProperties:
                                        type: boolean
                                      description: Kubelet features to switch on or off.
                                      type: object
                                    imageGCHighThresholdPercent:
                                      description: The disk usage, in percent, at which unused images are removed.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    imageGCLowThresholdPercent:
                                      description: The disk usage, in percent, at which their removal stops.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    imageMaximumGCAge:
                                      description: How long an unused image is kept at most.
                                      type: string
                                    imageMinimumGCAge:
                                      description: How long an unused image is kept at least.
                                      type: string
                                    kubeReserved:
                                      description: What is set aside for Kubernetes itself. A change replaces the nodes.
                                      properties:
                                        cpu:
                                          description: Processor time, such as 80m.
                                          x-kubernetes-int-or-string: true
                                        ephemeralStorage:
                                          description: Local disk space.
                                          x-kubernetes-int-or-string: true
                                        memory:
                                          description: Memory, such as 1Gi.
                                          x-kubernetes-int-or-string: true
                                        pid:
                                          description: Process ids.
                                          x-kubernetes-int-or-string: true
                                      type: object
                                    maxParallelImagePulls:
                                      description: The most images that are pulled at once.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    maxPods:
                                      description: The most pods on a node. Capped at 254, and at what the pods' range can hold.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    memorySwap:
                                      description: Whether workloads may swap.
                                      properties:
                                        swapBehavior:
                                          description: NoSwap or LimitedSwap.
                                          type: string
                                      type: object
                                    podPidsLimit:
                                      description: The most processes in a pod.
                                      format: int64
                                      type: integer
                                    protectKernelDefaults:
                                      description: Whether the kubelet refuses to start on unexpected kernel settings.
                                      type: boolean
                                    registryBurst:
                                      description: The most pulls in a burst.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    registryPullQPS:
                                      description: The most pulls in a second.
                                      format: int32
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                    seccompDefault:
                                      description: Whether workloads get the runtime's seccomp profile unless they name one.
                                      type: boolean
                                    serializeImagePulls:
                                      description: Whether images are pulled one at a time.
                                      type: boolean
                                    streamingConnectionIdleTimeout:
                                      description: How long an exec or port-forward may idle.
                                      type: string
                                    systemReserved:
                                      description: Stored but not used. Gardener no longer has it.
                                      properties:
                                        cpu:
                                          description: Processor time, such as 80m.
                                          x-kubernetes-int-or-string: true
                                        ephemeralStorage:
                                          description: Local disk space.
                                          x-kubernetes-int-or-string: true
                                        memory:
                                          description: Memory, such as 1Gi.
                                          x-kubernetes-int-or-string: true
                                        pid:
                                          description: Process ids.
                                          x-kubernetes-int-or-string: true
                                      type: object
                                  type: object
                                version:
                                  description: >-
                                    Holds the pool at a version, at most three minor versions behind the control
                                    plane.
                                  type: string
                              type: object
                            labels:
                              additionalProperties:
                                type: string
                              description: Labels for each node.
                              type: object
                            machine:
                              description: The nodes' machine type and operating system.
                              properties:
                                architecture:
                                  description: amd64 or arm64; by default that of the machine type.
                                  type: string
                                image:
                                  description: >-
                                    The operating system; by default the operator's choice, else Gardener's. A
                                    change replaces the nodes.
                                  properties:
                                    name:
                                      description: An image of the cloud profile.
                                      type: string
                                    providerConfig:
                                      description: Settings for the image's Gardener extension.
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    version:
                                      description: One of that image's versions. It is never lowered.
                                      type: string
                                  type: object
                                type:
                                  description: A machine type of the cloud profile. A change replaces the nodes.
                                  type: string
                              required:
                              - type
                              type: object
                            machineControllerManager:
                              description: How nodes are drained, and when they are given up.
                              properties:
                                disableHealthTimeout:
                                  description: Keeps unhealthy nodes; for pools that update in place.
                                  type: boolean
                                inPlaceUpdateTimeout:
                                  description: How long an update in place may last.
                                  type: string
                                machineCreationTimeout:
                                  description: How long a new machine has to join the cluster.
                                  type: string
                                machineDrainTimeout:
                                  description: How long a drain may last before the node is deleted anyway, such as 15m.
                                  type: string
                                machineHealthTimeout:
                                  description: How long a node may be unhealthy before it is replaced.
                                  type: string
                                maxEvictRetries:
                                  description: How often a pod's eviction is tried before the pod is deleted.
                                  format: int32
                                  maximum: 2147483647.0
                                  minimum: -2147483648.0
                                  type: integer
                                nodeConditions:
                                  description: The node conditions that count as unhealthy.
                                  items:
                                    type: string
                                  type: array
                              type: object
                            maxSurge:
                              description: "How many extra nodes a rolling update may start: a number, or a percentage."
                              x-kubernetes-int-or-string: true
                            maxUnavailable:
                              description: "How many nodes a rolling update may take down at once: a number, or a percentage."
                              x-kubernetes-int-or-string: true
                            maximum:
                              description: The most nodes, over all zones.
                              format: int32
                              maximum: 2147483647.0
                              minimum: -2147483648.0
                              type: integer
                            minimum:
                              description: The fewest nodes, over all zones.
                              format: int32
                              maximum: 2147483647.0
                              minimum: -2147483648.0
                              type: integer
                            name:
                              description: >-
                                A DNS label of at most 15 characters, by default cpu-worker-N for the pool at
                                position N. A new name replaces the pool.
                              type: string
                            priority:
                              description: The autoscaler grows pools of a higher priority first.
                              format: int32
                              maximum: 2147483647.0
                              minimum: -2147483648.0
                              type: integer
                            providerConfig:
                              description: Settings for the cloud's Gardener extension. A change may replace the nodes.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            sysctls:
                              additionalProperties:
                                type: string
                              description: Kernel settings for each node.
                              type: object
                            systemComponents:
                              description: Whether the cluster's system components may run here.
                              properties:
                                allow:
                                  description: At least one pool must allow them.
                                  type: boolean
                              required:
                              - allow
                              type: object
                            taints:
                              description: Taints for each node.
                              items:
                                properties:
                                  effect:
                                    description: NoSchedule, PreferNoSchedule or NoExecute.
                                    type: string
                                  key:
                                    description: The key that a pod must tolerate.
                                    type: string
                                  timeAdded:
                                    description: When the taint was added.
                                    format: date-time
                                    type: string
                                  value:
                                    description: The key's value.
                                    type: string
                                required:
                                - key
                                - effect
                                type: object
                              type: array
                            updateStrategy:
                              description: AutoRollingUpdate, AutoInPlaceUpdate or ManualInPlaceUpdate.
                              type: string
                            volume:
                              description: Each node's root disk. A change replaces the nodes.
                              properties:
                                encrypted:
                                  description: Whether the disk is encrypted.
                                  type: boolean
                                name:
                                  description: A name by which other settings can refer to the disk.
                                  type: string
                                size:
                                  description: Whole gibibytes with their unit; by default "50Gi".
                                  type: string
                                type:
                                  description: >-
                                    A volume type of the cloud profile; by default gp3 on AWS, StandardSSD_LRS on
                                    Azure and pd-balanced on GCP.
                                  type: string
                              type: object
                            zones:
                              description: The zones to spread the nodes over. Zones can be added but not taken away.
                              items:
                                type: string
                              type: array
                          required:
                          - machine
                          - minimum
                          - maximum
                          type: object
                        type: array
                    required:
                    - type
                    - workers
                    type: object
                  purpose:
                    description: evaluation (the default), testing, development or production.
                    type: string
                  region:
                    description: The cloud region, as the cloud profile names it. Cannot be changed.
                    type: string
                  secretBindingName:
                    description: >-
                      The SecretBinding or CredentialsBinding in the Gardener project that holds the
                      cloud account.
                    type: string
                required:
                - region
                - secretBindingName
                - provider
                type: object
            required:
            - shoot
            type: object
          status:
            default:
              observedGeneration: -1
              state: Pending
            description: Where the cluster stands, and why.
            properties:
              auditLogCR:
                description: Not written by Trellis; kept for existing clients.
                type: string
              conditions:
                description: Readiness, the steps of provisioning, and the cluster's health.
                items:
                  description: One aspect of the object's state.
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: The same, for people.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation of the object that was judged.
                      format: int64
                      minimum: 0.0
                      type: integer
                    reason:
                      description: A cause when something is wrong, otherwise a milestone.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: True, False or Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect that this condition describes.
                      maxLength: 316
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deletionPolicy:
                description: "What deleting the Runtime would do to its cluster now: Delete, Protect or Orphan."
                type: string
              diagnoses:
                description: What is wrong, the deepest cause first; at most five.
                items:
                  description: What is wrong, whose problem it is, whether anything retries, and what to do.
                  properties:
                    cause:
                      description: What is wrong, from a closed set.
                      type: string
                    docs:
                      description: The runbook entry for the cause.
                      type: string
                    evidence:
                      description: "The innermost error text: verbatim, but redacted and bounded."
                      type: string
                    field:
                      description: The path in the Runtime that is at fault, if one is.
                      type: string
                    owner:
                      description: "Whose problem it is: User, Account, Platform, Gardener, Cloud or Unknown."
                      type: string
                    remedy:
                      description: What to do about it.
                      type: string
                    retry:
                      description: "Whether anything still tries: Automatic, NeedsAction or Unknown."
                      type: string
                    rule:
                      description: The rule that decided it.
                      type: string
                    summary:
                      description: The failure in one sentence.
                      type: string
                    team:
                      description: The team to tell, if the rule that decided it names one.
                      type: string
                  required:
                  - cause
                  - rule
                  - owner
                  - retry
                  - summary
                  - docs
                  type: object
                type: array
              lastHandledRetry:
                description: The last value of the retry annotation that was acted on.
                type: string
              observedGeneration:
                default: -1
                description: The generation that this status describes; -1 until one has been looked at.
                format: int64
                type: integer
              progress:
                description: How far the operation under way has come, in percent.
                format: int32
                maximum: 2147483647.0
                minimum: -2147483648.0
                type: integer
              provisioningCompleted:
                description: Set when the Runtime first becomes Ready, and never cleared.
                type: boolean
              shoot:
                description: The Shoot that belongs to this Runtime.
                properties:
                  name:
                    description: The Shoot's name in the Gardener project.
                    type: string
                  origin:
                    description: Created by Trellis, or Adopted.
                    enum:
                    - Created
                    - Adopted
                    type: string
                  seed:
                    description: The seed that hosts the control plane, once one is chosen.
                    type: string
                  uid:
                    description: The Shoot's UID.
                    type: string
                required:
                - name
                - uid
                - origin
                type: object
              shootLastErrors:
                description: The errors of Gardener's latest attempt, redacted and bounded.
                items:
                  properties:
                    codes:
                      description: Gardener's guesses at the kind of error, such as ERR_INFRA_QUOTA_EXCEEDED.
                      items:
                        type: string
                      type: array
                    description:
                      description: The error's text.
                      type: string
                    lastUpdateTime:
                      description: When Gardener last wrote this.
                      format: date-time
                      type: string
                    taskID:
                      description: The task that failed.
                      type: string
                  required:
                  - description
                  type: object
                type: array
              shootLastOperation:
                description: Gardener's latest operation on the Shoot.
                properties:
                  description:
                    description: The tasks that are running, or the outcome.
                    type: string
                  lastUpdateTime:
                    description: When Gardener last wrote this.
                    format: date-time
                    type: string
                  progress:
                    description: The share of tasks that are done, in percent.
                    format: int32
                    maximum: 2147483647.0
                    minimum: -2147483648.0
                    type: integer
                  state:
                    description: Pending, Processing, Error, Failed, Succeeded or Aborted.
                    type: string
                  type:
                    description: Create, Reconcile, Delete, Migrate or Restore.
                    type: string
                required:
                - type
                - state
                - description
                - progress
                - lastUpdateTime
                type: object
              state:
                description: >-
                  Pending while something is under way or retrying, Ready once the spec is rolled
                  out, Failed when someone must act, Terminating during deletion.
                enum:
                - Pending
                - Ready
                - Failed
                - Terminating
                type: string
              steps:
                description: The steps from a spec to a usable cluster.
                items:
                  properties:
                    movedAt:
                      description: When a running step last made progress, if it has since it began.
                      format: date-time
                      type: string
                    name:
                      description: >-
                        Validation, Scheduling, Infrastructure, ControlPlane, Workers,
                        SystemComponents, Access or SetUp.
                      type: string
                    since:
                      description: When the step entered this state; absent while it waits.
                      format: date-time
                      type: string
                    state:
                      description: Waiting, Running, Done or Failed.
                      type: string
                  required:
                  - name
                  - state
                  type: object
                type: array
              versions:
                description: >-
                  The versions of Kubernetes and of the machine images in the Shoot, with their
                  expiry.
                items:
                  description: One version in the Shoot, with what its cloud profile says about it.
                  properties:
                    classification:
                      description: >-
                        One of preview, supported, deprecated and expired; absent if the cloud profile
                        is unknown or does not list the version.
                      type: string
                    component:
                      description: Kubernetes or MachineImage.
                      type: string
                    expiresAt:
                      description: From this time on, Gardener forces an update in the next maintenance window.
                      format: date-time
                      type: string
                    pool:
                      description: The worker pool; absent for the control plane's version.
                      type: string
                    version:
                      description: The version in the Shoot.
                      type: string
                  required:
                  - component
                  - version
                  type: object
                type: array
            required:
            - state
            type: object
        type: object
    selectableFields:
    - jsonPath: .status.state
    - jsonPath: .spec.shoot.provider.type
    - jsonPath: .spec.shoot.region
    served: true
    storage: true
    subresources:
      status: {}
