# What installers say in their own words: OpenShift, Rancher, Kubespray, eksctl, kind and
# Terraform. What they pass on from a cloud or a host is left to those rules.

- id: installer-host-unfit
  cause: HostPrerequisiteUnmet
  patterns: ['"assertion": "[^"]{0,40}?ansible_(?:swaptotal|memtotal|kernel|distribution|os_family|processor|service_mgr)', 'unsupported Docker version found', 'failed to find cpuset cgroup', 'Docker (?:version )?\S* ?is not installed', 'requires (?:at least )?\d+ (?:CPUs|cores)\b', 'VT-X/AMD-v (?:is not )?enabled', '/usr/bin/python\d?: (?:not found|No such file)']
  unless: ['"evaluated_to": true']
  summary: 'The host fails the installer''s check of its memory, swap, kernel or software.'
  examples: ['fatal: [node-1]: FAILED! => {"assertion": "ansible_memtotal_mb >= 1500", "evaluated_to": false}']

- id: installer-host-unreachable
  cause: EndpointUnreachable
  weak: true
  patterns: ['UNREACHABLE! =>', 'failed to (?:set up SSH tunneling|dial ssh using address)', 'is not able to connect to the following ports', 'too many retries waiting for SSH', '(?:timeout|timed out|failed)(?: while)? waiting for (?:the )?(?:SSH (?:to|conn)|Kubernetes API)', 'waiting for Kubernetes API: context deadline', 'cluster agent (?:is not connected|disconnected)',
    'failed to connect to the following \w+ host']
  unless: ['Permission denied \(|unable to authenticate']
  summary: The installer cannot reach a machine or the cluster's API.
  examples: ['fatal: [node-1]: UNREACHABLE! => {"changed": false, "unreachable": true}']

- id: installer-bootstrap-failed
  cause: BootstrapFailed
  weak: true
  codes: [WaitConditionTimeout, WaitConditionFailure]
  patterns: ['bootstrap failed to complete', 'failed to wait for bootstrapping to complete', 'failed to (?:init|join) node with kubeadm', 'failed to receive \d+ resource signal', 'received FAILURE signal with UniqueId', 'deploy_status_code ?: Deployment exited with non-zero', 'WaitCondition (?:timed out|received failed message)']
  yieldsTo: [EndpointUnreachable]
  summary: The first machines did not finish their set-up.
  examples: ['level=fatal msg="Bootstrap failed to complete: timed out waiting for the condition"']

- id: installer-etcd-failed
  cause: EtcdUnhealthy
  weak: true
  patterns: ['failed to bring up Etcd Plane', 'failed to get /health for host', 'waiting for probes: [\w, -]{0,40}?etcd', 'failed to (?:reconcile with local datastore|test data store connection)']
  summary: The installer cannot bring etcd up.
  examples: ['[etcd] Failed to bring up Etcd Plane: timeout']

- id: installer-component-failed
  cause: ComponentUnhealthy
  patterns: ['failed to bring up (?<name>Control|Worker) Plane', 'failed to verify healthcheck', 'cluster operator (?<name>[\w-]+) (?:Degraded is True|is (?:still updating|degraded|not available))', 'failed to initialize the cluster: ', 'some cluster operators are (?:still updating|not available)', 'failed to get job complete status', 'unhealthy nodes in the kubernetes cluster', 'InsufficientNumberOfReplicas',
    '\b(?<name>[a-z][\w-]+) \d+\.\d+\S* (?-i:False (?:True|False) (?:True|False)|True (?:True|False) True) \d']
  summary: 'A part of the new cluster[ ({name})] does not become healthy.'
  examples: ['level=error msg="Cluster operator ingress Degraded is True"']

- id: installer-resource-missing
  cause: CloudResourceMissing
  weak: true
  patterns: ['no (?:public|private) (?:route53 |DNS )?zone found', 'no matching public DNS Zone', 'no eksctl-managed CloudFormation stacks found', 'no (?:subnets|nodegroups) (?:were )?found (?:for|in|with)', 'couldn.t find resource \(\d+ retries\)']
  summary: A cloud resource that the installer needs does not exist.
  examples: ['failed to generate the DNS settings: no public route53 zone found for example.com']

- id: installer-configuration
  cause: InvalidSpec
  weak: true
  patterns: ['invalid (?:"install-config\.yaml" file|install config)', 'failed to validate cluster: ', 'loading config file .{0,200}?(?:unknown field|error unmarshaling)', 'cluster must have at least one etcd plane host', 'Error: (?:Invalid (?:index|reference|count argument|for_each argument|function argument|template interpolation)|Incorrect attribute value type|Unsupported attribute|Reference to undeclared|Insufficient \w+ blocks|No value for required variable)', 'is undefined.{0,40}?The error appears to', 'insufficient number of subnets',
    'only \d+ zones? (?:specified|discovered).{0,40}?(?:required|at least)', 'cannot use --[\w-]+ when --config-file', '--[\w-]+ and --[\w-]+ cannot be used at the same time', 'VPC configuration required for creating nodegroups']
  unless: ['not (?:be )?found|does not exist|overlap|quota|credential|failed to connect']
  summary: The installer's configuration is not valid.
  remedy: Correct the setting that the evidence names.
  examples: ['failed to load asset: invalid "install-config.yaml" file: pullSecret: Required value']

- id: installer-version-invalid
  cause: UnsupportedVersion
  weak: true
  patterns: ['(?:^|message\W{1,3}|kubernetes |cluster |master |node |control plane )version (?:\S+ )?is (?:invalid|not valid|unknown)']
  explains: [InvalidSpec]
  summary: The version that was asked for is not on offer.
  examples: ['ResponseError: code=400, message=Version "1.9.99" is invalid.']

- id: installer-value-forbidden
  cause: InvalidSpec
  lastResort: true
  patterns: ['(?:cannot|can.t|must not|may not) (?:contain|start with|begin with|end with|be empty|be longer than|be negative)']
  when: ['fail|error|invalid']
  unless: ['resource name may not be empty']
  summary: A value breaks a rule of the service that received it.
  examples: ['NodeGroup: CREATE_FAILED - "Tag keys cannot start with aws:"']

- id: installer-dial-cut-off
  cause: EndpointUnreachable
  weak: true
  patterns: ['dial tcp (?<address>\S+:6?443): connect: ']
  unless: ['webhook|probe failed|permission denied|cannot assign|too many open']
  summary: 'No connection could be made to {address}.'
  examples: ['Get "https://api.example.com/api/v1/nodes": dial tcp 192.0.2.7:443: connect: conn']
