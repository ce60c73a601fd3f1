# Mesos, Marathon and the DC/OS service SDK.

- id: mesos-offer-too-small
  cause: InsufficientResources
  scope: [mesos]
  patterns: ['offer failed to satisfy: name: (?<resource>\w+)(?:, value: type: SCALAR scalar \{ value: (?<amount>\d+(?:\.\d*[1-9])?))?', 'failed to satisfy resource requirement: name: "(?<resource>\w+)"(?: type: SCALAR scalar \{ value: (?<amount>\d+(?:\.\d*[1-9])?))?', 'offer lacks sufficient unreserved \W(?<resource>\w+)']
  summary: 'No agent offers what the task needs[: {resource}][ {amount}].'
  remedy: Add agents or larger ones, release reservations that are left over, or ask for less.
  examples:
    - text: 'FAIL(VolumeEvaluationStage): Offer failed to satisfy: name: disk, value: type: SCALAR scalar { value: 10240.0 }, role: kubernetes-role'
      says: disk 10240

- id: mesos-no-fitting-offer
  cause: InsufficientResources
  scope: [mesos]
  codes: ['Insufficient(?:Cpus|Memory|Disk|Gpus|Ports)', UnfulfilledConstraint, UnfulfilledRole]
  patterns: ['not all basic resources satisfied', 'insufficient (?:resources|ports) (?:in offer|for \[)', 'task uses more resources .{0,300}?than available', 'FAIL\((?:Port|PlacementRule)EvaluationStage\)', 'constraints for \w+ \S+ not satisfied', 'conflicting constraints are: |no matching offer for|offer did not match|insufficient resources for']
  when: ['offer|marathon|mesos|TASK_|EvaluationStage']
  details: ['\b(?<resource>cpus|mem|disk|gpus) NOT SATISFIED']
  summary: 'No agent''s offer meets the task''s resources and placement[: it lacks {resource}].'
  remedy: Add agents that fit, or relax the task's resources, role and constraints.
  examples: ['Offer [0a1b]. Not all basic resources satisfied: cpus NOT SATISFIED (2.0 > 0.5), mem SATISFIED (128.0 <= 512.0)']

- id: mesos-memory-limit
  cause: OutOfMemory
  scope: [mesos]
  codes: [REASON_CONTAINER_LIMITATION_MEMORY, REASON_MEMORY_LIMIT]
  patterns: ['memory limit exceeded: Requested: (?<limit>\w+)']
  summary: 'A task was killed at its memory limit[ of {limit}].'
  remedy: Raise the task's `mem`.
  examples: ['TASK_FAILED Memory limit exceeded: Requested: 544MB Maximum Used: 544MB']

- id: mesos-disk-limit
  cause: DiskFull
  scope: [mesos]
  codes: [REASON_CONTAINER_LIMITATION_DISK]
  patterns: ['disk usage \(\w+\) exceeds quota \((?<limit>\w+)\)']
  explains: [QuotaExceeded]
  summary: 'A task was killed at its disk limit[ of {limit}].'
  remedy: Raise the task's `disk`, or write less to its sandbox.
  examples: ['TASK_FAILED Disk usage (1025MB) exceeds quota (1GB)']

- id: mesos-image-pull
  cause: ImagePullFailed
  scope: [mesos]
  patterns: ['failed to (?:run )?\Wdocker (?:-H \S+ )?pull (?<image>[\w./:@-]+)', 'failed to launch container.{0,200}?(?:image (?:\S+ )?not found|no such image)']
  summary: 'An agent cannot pull the image[ {image}].'
  examples: ["Failed to launch container: Failed to run 'docker -H unix:///var/run/docker.sock pull example/web:1': exited with status 1"]

# The provisioner fetches images with curl, and the fetcher's own errors read differently.
- id: mesos-image-provisioning
  cause: ImagePullFailed
  scope: [mesos]
  patterns: ['failed to (?:start|launch container): .{0,80}?(?:Failed to perform .curl.|Unexpected HTTP response|Failed to (?:pull|get) (?:image|manifest)|Failed to decode HTTP responses)', 'when trying to (?:download the blob|get the manifest)', 'failed to provision (?:container )?image']
  explains: [EndpointUnreachable]
  summary: An agent cannot fetch a task's image from its registry.
  examples: ["Container 'a1' for executor 'web' failed to start: Failed to perform 'curl': curl: (28) timeout"]

- id: mesos-agent-host-unfit
  cause: HostPrerequisiteUnmet
  scope: [mesos]
  patterns: ['failed to create (?:a containerizer|Linux launcher|isolator)', 'failed to (?:mount cgroups hierarchy|determine the hierarchy|prepare hierarchy)', 'incompatible (?:slave|agent) info detected', 'failed to (?:get|initialize) (?:docker version|systemd)', 'failed to (?:chown|get user information for) .{0,200}?(?:no such user|user \S+ (?:not found|does not exist))', 'no mesos in java\.library\.path', 'clock is (?:in unsync state|not synchronized)', '(?:checking (?:if|docker|systemd) [^:]{1,80}: FAIL|\bFAIL Is SELinux disabled)', 'failed to obtain the IP address for|cannot (?:communicate with|connect to) remote (?:schedulers|masters?).{0,20}?LIBPROCESS_IP|insufficient version (?:\S+ )?of Docker|docker (?:containerizer|isolator) requires root|failed to locate systemd runtime directory|UnsatisfiedLinkError.{0,120}?mesos|none of the enabled containerizers',
    'failed to perform recovery: ']
  summary: The host lacks what a Mesos agent needs, or holds the state of an agent with other settings.
  remedy: Check Docker, the cgroup mounts and the task's user. After changing an agent's resources, remove meta/slaves/latest from its work directory.
  examples: ['EXIT with status 1: Failed to create a containerizer: Could not create DockerContainerizer']

- id: mesos-framework-refused
  cause: ClusterUnauthorized
  scope: [mesos]
  codes: [REASON_TASK_UNAUTHORIZED]
  patterns: ['master \S+ refused authentication', 'not authorized to (?:use roles?|launch as user)', 'framework at \S+ is not authenticated', 'authentication failed\. Please run .dcos auth login', 'authentication (?:timed out|refused)|refused authentication|role \W\S+ is not present in the master']
  summary: Mesos does not accept the framework's principal, or denies it the role or user.
  remedy: Check the service account's secret, and grant it the role and the task user.
  examples: ["Framework error: Not authorized to use role 'kubernetes-role'"]

- id: mesos-definition-invalid
  cause: InvalidSpec
  scope: [mesos]
  weak: true
  codes: [REASON_TASK_INVALID, REASON_TASK_GROUP_INVALID]
  patterns: ['\bObject is not valid\b', '"message": ?"Invalid JSON"', 'error\.(?:path\.missing|expected\.js\w+)', 'options JSON failed validation', 'failed to load unknown flag', 'missing required option --\w+']
  summary: An app's or task's definition, or an option of Mesos, is not valid.
  remedy: Correct the setting that the evidence names.
  examples: ['{"message":"Object is not valid","details":[{"path":"/cpus"}]}']

- id: mesos-deployment-lock
  cause: OperationInProgress
  scope: [mesos]
  patterns: ['is locked by one or more deployments', 'AppLockedException']
  summary: An earlier deployment still holds the app.
  remedy: Wait for it, or cancel it with `dcos marathon deployment stop`.
  examples: ['App is locked by one or more deployments.']

- id: mesos-app-exists
  cause: NameConflict
  scope: [mesos]
  patterns: ['\b(?:app|pod|group) with id \[(?<name>[^\]]+)\] already exists']
  summary: 'An app of that id[ ({name})] exists already.'
  remedy: Choose another id, or remove the old app.
  examples: ['An app with id [/web] already exists.']

- id: mesos-version
  cause: UnsupportedVersion
  scope: [mesos]
  patterns: ['requires DC/OS version', 'version \[[^\]]+\] of package \[[^\]]+\] not found', 'UnsupportedClassVersionError', 'is not supported on this version of DC/OS']
  explains: [InvalidSpec]
  summary: The package's version does not exist, or does not fit this DC/OS or Java.
  remedy: Choose a version that `dcos package describe --package-versions` lists for this cluster.
  examples: ['Version [9.9] of package [kubernetes] not found']

- id: mesos-master-unreachable
  cause: EndpointUnreachable
  scope: [mesos]
  patterns: ['no master is currently leading', 'lost leading master', 'timed out waiting to (?:re)?connect to ZooKeeper', 'KeeperErrorCode = ConnectionLoss', 'failed to recover registrar|lost leadership\W+committing suicide|ZooKeeper session expired|ZOO_ERROR@handle_socket_error|(?:slave|agent) \S+ .{0,80}?health check timed out', 'could not determine the current leader|no (?:mesos )?leader (?:is )?(?:elected|available|found)|failed to (?:detect a|connect to(?: the)? mesos) master|could not connect to (?:the )?zookeeper|unable to connect to zookeeper server|\bURL \[?\S+ is unreachable',
    'Master disconnected! Waiting for a new master']
  summary: No leading Mesos master can be reached.
  remedy: The cause lies deeper. Check ZooKeeper's quorum and the masters' logs.
  examples: ['group.cpp:503] Timed out waiting to connect to ZooKeeper. Forcing ZooKeeper session expiration']

- id: mesos-task-failed
  cause: ComponentUnhealthy
  scope: [mesos]
  codes: ['TASK_(?:FAILED|LOST|ERROR|UNREACHABLE)', REASON_CONTAINER_LAUNCH_FAILED, REASON_EXECUTOR_REGISTRATION_TIMEOUT]
  patterns: ['failed to fetch all URIs for container', 'abnormal executor termination', 'tasks stuck in staging', 'failed to fetch URIs for container|because it did not register within|failed to launch container|container \S+ for executor .{0,200}?failed to start', 'command exited with status [1-9]\d* \(pid', 'task was killed since health check failed',
    'killed for failing too many health checks']
  unless: ['TASK_(?:FAILED|LOST|ERROR|UNREACHABLE)\W{1,4}0\b']
  summary: 'A task failed[ ({code})].'
  remedy: The cause lies deeper. Read stderr in the task's sandbox, with `dcos task log --completed`.
  examples: ['Received status update TASK_FAILED for task kube-node-0']
  counterexamples:
    - '"TASK_RUNNING": 4, "TASK_FAILED": 0'
    - 'Command exited with status 0 (pid: 4242)'

- id: mesos-plan-step-waiting
  cause: Unclassified
  scope: [mesos]
  patterns: ['\((?:serial|parallel) strategy\) \(\w+\) (?:\S+ \(COMPLETE\) )*(?<pod>[\w-]+):\[[\w, -]+\] \((?:PREPARED|STARTING|ERROR|DELAYED)\)']
  summary: 'The plan is held up[ at the pod {pod}].'
  remedy: Diagnose the plan together with the scheduler's offer report (/v1/debug/offers) and the task's log.
  examples:
    - text: 'node (parallel strategy) (IN_PROGRESS) kube-node-0:[proxy] (COMPLETE) kube-node-0:[kubelet] (PREPARED)'
      says: kube-node-0
  counterexamples: ['etcd (serial strategy) (COMPLETE) etcd-0:[peer] (COMPLETE)']
