# Cluster API and its providers. What the cloud itself answered is left to that cloud's rules,
# and the many `WaitingFor…` reasons are no faults.

- id: capi-bootstrap-failed
  cause: BootstrapFailed
  scope: [cluster-api]
  patterns: ['CAPZ\.(?:Linux|Windows)\.Bootstrapping.{0,400}?(?:exit status|failed)', 'extension state failed\. This likely means the Kubernetes node bootstrapping', 'failed to exec DockerMachine bootstrap', 'failed to run cloud config', '(?:reason\W{1,4}|(?:False|Warning|Error) )(?-i:BootstrapFailed)', '(?-i:BootstrapFailed) @ ',
    'failed running command.{0,600}?\bstderr']
  unless: ['cause\W{1,4}BootstrapFailed']
  yieldsTo: [EndpointUnreachable]
  summary: The machine started, but its bootstrap script did not finish.
  remedy: The cause lies deeper. Read /var/log/cloud-init-output.log on the machine, or its boot diagnostics.
  examples: ["vmextensions failed to create or update: 'CAPZ.Linux.Bootstrapping' command terminated with exit status=1"]

- id: capi-node-never-joins
  cause: NodeJoinTimeout
  scope: [cluster-api]
  patterns: ['node failed to report startup in (?<timeout>\d\w+)', 'reason\W{1,4}(?-i:NodeStartupTimeout)', '(?:False|Warning) (?-i:NodeStartupTimeout)', '(?:cannot|could not|unable to) find (?:a )?node with matching ProviderID.{0,200}?timed? ?out|machine (?:\S+ )?has no node after',
    'node failed to report startup in \W?Duration\{']
  details: ['report startup in (?:\W?Duration\{Duration:)?(?<timeout>\d\w+)']
  summary: 'A machine did not become a node[ within {timeout}].'
  remedy: The cause lies deeper. Read cloud-init's and the kubelet's logs on the machine, and check that the cloud controller manager sets provider ids.
  examples: ['HealthCheckSucceeded False Warning NodeStartupTimeout Node failed to report startup in 10m0s']

- id: capi-identity-absent
  cause: CredentialsMissing
  scope: [cluster-api]
  patterns: ['(?<kind>(?:Azure|AWS|OpenStack)Cluster\w*Identity)(?:\.[\w.-]+)? "(?<name>[^"]+)" not found', 'unable to fetch ClientSecret', 'failed to (?:get|retrieve) (?:credentials|identity) (?:from )?secret', 'credentials secret \S+ did not contain key', 'failed to get value for variables \[[^\]]*CREDENTIALS', 'value for variables \[[^\]]*CREDENTIALS[^\]]*\] is not set', 'value for variables \[[^\]]*(?:PASSWORD|TOKEN|SECRET|API_KEY)[^\]]*\] is not set']
  summary: 'The provider''s identity or its secret does not exist[: {kind} {name}].'
  remedy: Create the identity and the secret that the cluster's identityRef names.
  examples: ['failed to create scope: AzureClusterIdentity.infrastructure.cluster.x-k8s.io "alpha" not found', 'value for variables [CLOUD_PASSWORD] is not set']

- id: capi-identity-not-allowed
  cause: PermissionDenied
  scope: [cluster-api]
  patterns: ['list of allowed namespaces doesn.t include', 'namespace is not permitted to use \w+Identity']
  summary: The cluster's namespace may not use this identity.
  remedy: Add the namespace to the identity's allowedNamespaces.
  examples: ["AzureClusterIdentity list of allowed namespaces doesn't include current cluster namespace"]

- id: capi-machine-vanished
  cause: CloudResourceMissing
  scope: [cluster-api]
  patterns: ['VM with provider id \S+ has been deleted', 'EC2 instance state "(?:terminated|shutting-down)" is unexpected', 'EC2 instance cannot be found', 'infrastructure resource \S+ .{0,120}?has been deleted after being ready', 'unable to find VM by BIOS UUID|(?:hcloud )?server (?:\S+ )?(?:was|has been) deleted (?:outside|unexpectedly)|virtual machine no longer exists|instance (?:was|has been) (?:unexpectedly )?(?:terminated|deleted) (?:outside|externally)']
  summary: A machine's instance was deleted outside Cluster API.
  remedy: Delete the Machine so that it is replaced, and look in the cloud's audit log for what removed the instance.
  examples: ['failureMessage: EC2 instance state "terminated" is unexpected']

- id: capi-etcd-member
  cause: EtcdUnhealthy
  scope: [cluster-api]
  codes: [EtcdClusterUnhealthy, EtcdMemberUnhealthy]
  patterns: ['failed to connect to the etcd pod on', 'could not establish a connection to (?:any etcd node|the etcd leader)', 'etcd member \S+ does not have a corresponding machine', 'following machines are reporting etcd member errors', 'etcd member reports alarms']
  explains: [EndpointUnreachable]
  summary: A member of the control plane's etcd is unhealthy or out of reach.
  examples: ['could not establish a connection to any etcd node: unable to create etcd client: context deadline exceeded']

- id: capi-version
  cause: UnsupportedVersion
  scope: [cluster-api]
  patterns: ['cannot update Kubernetes version from \S+ to', 'version cannot be (?:increased|decreased) from', 'does not conform to (?:the )?kube\w+ version skew policy', 'version of clusterctl (?:could|can) be used only with', 'unsupported management cluster server version', 'only (?:upgrade|be used) (?:to|with) v1(?:alpha|beta)\d|is only compatible with \w+ providers|(?:provider|release) \S+ supports the \w+ API Version of Cluster API|failed to find releases tagged with a valid semantic version|release not found for version v\d']
  summary: The version is not supported, or not as the next step.
  remedy: Upgrade one minor version at a time, the control plane first, within Cluster API's support matrix.
  examples: ['spec.version: Forbidden: cannot update Kubernetes version from v1.29.4 to v1.31.0']

- id: capi-template-invalid
  cause: InvalidSpec
  scope: [cluster-api]
  patterns: ['value for variables \[(?<variables>[^\]]+)\] is not set', 'vm size should be bigger or equal to at least', 'vm size \S+ does not support ', 'MachineTemplate\W?spec\S* (?:field )?is immutable', 'target namespace can.t be defaulted|failed to get configuration for the \w+Provider with name|no more than one resource with Kind Namespace|can be set only if the \w+ feature flag is enabled|invalid provider (?:name|url)|(?:required variable|variable) (?:with name )?"[^"]+" (?:must be defined|is not defined)']
  unless: ['(?-i:CREDENTIALS|PASSWORD|TOKEN|SECRET|API_KEY)']
  summary: 'The cluster''s template is incomplete or not valid[: {variables} is not set].'
  remedy: Correct the setting that the evidence names. To change a machine template, create a new one and refer to it.
  examples: ['Error: value for variables [KUBERNETES_VERSION] is not set.']

- id: capi-drain-failed
  cause: DrainBlocked
  scope: [cluster-api]
  codes: [DrainingFailed, FailedDrainNode]
  patterns: ['drain not completed yet.{0,400}?(?:eviction failed|cannot evict)']
  summary: A machine's node cannot be drained.
  remedy: Relax the disruption budget of the pods that remain, or set the machine's nodeDrainTimeout.
  examples: ['DrainingSucceeded False Warning DrainingFailed']

- id: capi-remediation-halted
  cause: ComponentUnhealthy
  scope: [cluster-api]
  patterns: ['remediation is not allowed, the number of not started or unhealthy machines exceeds', 'following machines are reporting control plane errors']
  explains: [QuotaExceeded]
  summary: Too many machines are unhealthy for Cluster API to mend them.
  remedy: The cause lies deeper. Run `clusterctl describe cluster --show-conditions all`, and look for what the machines share.
  examples: ['Remediation is not allowed, the number of not started or unhealthy machines exceeds maxUnhealthy']
