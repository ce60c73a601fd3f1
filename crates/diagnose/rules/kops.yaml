# kops: `create`, `update`, `validate`, `delete` and nodeup.

- id: kops-dns-placeholder
  cause: DnsPlaceholder
  scope: [kops]
  patterns: ['placeholder address that kops creates', 'dial tcp 203\.0\.113\.123:', 'dns-controller Kubernetes deployment has not updated']
  explains: [EndpointUnreachable]
  summary: The API's DNS name still points at the placeholder 203.0.113.123.
  remedy: The cause lies deeper, as the control plane never came up to replace it. Read the syslog and /var/log/etcd.log of a control-plane machine, and dns-controller's log.
  examples: ['Unable to connect to the server: dial tcp 203.0.113.123:443: i/o timeout']

- id: kops-zone-not-delegated
  cause: DnsNotResolving
  scope: [kops]
  patterns: ['error doing DNS lookup for NS records for "(?<zone>[^"]+)"', 'NS records not found for "(?<zone>[^"]+)"', 'unable to resolve Kubernetes cluster API URL']
  summary: 'The cluster''s DNS zone[ {zone}] does not resolve.'
  remedy: Delegate the zone with NS records in its parent, or use `--dns=private` or `--dns=none`.
  examples: ['error doing DNS lookup for NS records for "alpha.example.com": lookup alpha.example.com on 192.0.2.2:53: no such host']

- id: kops-resource-missing
  cause: CloudResourceMissing
  scope: [kops]
  patterns: ['no matching hosted zones found for', 'cannot find DNS zone', 'could not retrieve location for AWS bucket', '(?-i:VPC) "vpc-\w+" not found', 'InternetGateway for shared VPC was not found', 'could not find public subnet in zone', 'cluster not found "[^"]+"|error reading cluster configuration.{0,200}?(?:not found|file does not exist)|DNS Zone \S+ not found',
    'Lifecycle set to \w+, but object was not found', 'unable to find specified SSH key', 'could not find (?:NatGateway|ElasticIP|InternetGateway)\b', 'subnet \S+ not found in VPC', 'InstanceGroup \S+ not found',
    'unable to (?:find|determine) (?:the )?(?:route table|VPC) for subnet', '(?:external|router) network \S+ (?:was )?not found', 'no (?:keypair|SSH key) found with name']
  summary: The DNS zone, network or state store that the cluster names does not exist.
  remedy: Create it, or correct its name, the region and the account.
  examples: ['error determining default DNS zone: No matching hosted zones found for ".example.com"']

- id: kops-image-missing
  cause: ImageNotFound
  scope: [kops]
  patterns: ['could not find Image for "(?<image>[^"]+)"', 'specified image "(?<image>[^"]+)" is invalid', 'unable to (?:resolve|determine default) image']
  explains: [InvalidSpec]
  summary: 'The instance group''s image[ {image}] does not exist in this region.'
  remedy: Set a current image with `kops edit instancegroup`.
  examples: ['spec.image: Invalid value: "example/linux-1": specified image "example/linux-1" is invalid: could not find Image for "example/linux-1"']

- id: kops-machine-type
  cause: MachineTypeUnavailable
  scope: [kops]
  patterns: ['machine type "(?<type>[^"]+)" is invalid', 'instance type "?(?<type>[\w.-]+)"? not (?:handled|found in region)', 'instance type not (?:handled|found|supported):? "?(?<type>[\w.-]+)', 'could not find a suitable supported instance type',
    'unable to determine machine architecture for InstanceGroup', 'error finding default machine type']
  explains: [InvalidSpec]
  summary: 'The machine type[ {type}] is unknown to kops, or not offered in the region.'
  examples: ['spec.machineType: Invalid value: "m9.large": machine type "m9.large" is invalid', 'error running task "LaunchTemplate/nodes": instance type not handled: "m9.large"']

- id: kops-version
  cause: UnsupportedVersion
  scope: [kops]
  patterns: ['version of kubernetes is (?:not yet|no longer) supported', '(?:kubernetes|kops) upgrade is required', 'cluster was last updated by kops version', 'unknown or unsupported distro',
    'unable to (?:determine|parse) kubernetes version from', 'not supported (?:as of|for|with) kubernetes (?:version )?(?:[<>]=? ?)?v?1\.\d+', 'etcd (?:version )?\S+ is not supported']
  summary: This kops release does not support the cluster's Kubernetes version or operating system.
  remedy: Use the kops release of the same minor version as Kubernetes.
  examples: ['This version of kubernetes is not yet supported; upgrading kops is required']

- id: kops-spec-invalid
  cause: InvalidSpec
  scope: [kops]
  weak: true
  patterns: ['completed cluster failed validation', 'field (?:cannot be changed|is required): (?<setting>\w+)', 'SSH public key must be specified', 'State Store: Required value', 'unable to infer (?:cloud ?provider|region) from', 'is not cloud-reachable|--(?:state|name|zones) is required|must specify at least one zone',
    'cannot determine (?:the )?(?:region|cloud ?provider)', 'is not a recognized (?:AZ|region)', 'should be an odd number of (?:master|control.plane)-zones', 'clusters cannot span multiple regions',
    'must configure at least one (?:Node|Master|ControlPlane) InstanceGroup', 'cluster name must be a (?:fully-qualified|valid) DNS name', 'unknown networking mode', 'is configured in \S+ but this is not configured as a (?:subnet|zone)',
    'field is immutable: old=']
  summary: 'kops rejects the cluster''s specification[: {setting}].'
  remedy: Correct it with `kops edit cluster`.
  examples: ['error running task "Subnet/a" (9m58s remaining to succeed): Field cannot be changed: CIDR']

- id: kops-ranges-conflict
  cause: NetworkConflict
  scope: [kops]
  patterns: ['subnet \S+ (?:had a )?CIDR .{0,60}?(?:that was )?not a subnet of', 'nonMasqueradeCIDR .{0,40}?cannot overlap', 'must be a subnet of (?:the )?(?:nonMasqueradeCIDR|networkCIDR|podCIDR)', 'subnets .{0,120}?had overlapping CIDRs']
  explains: [InvalidSpec]
  summary: The cluster's address ranges overlap, or one lies outside the range that must hold it.
  examples: ['spec.serviceClusterIPRange "10.9.0.0/16" must be a subnet of nonMasqueradeCIDR "100.64.0.0/10"']

- id: kops-delete-stuck
  cause: DependencyBlocking
  scope: [kops]
  patterns: ['not making progress deleting resources']
  summary: Resources that kops does not own keep it from deleting the cluster's.
  remedy: Delete what else lives in the cluster's network, such as load balancers, endpoints and security groups.
  examples: ['Error: not making progress deleting resources; giving up']

- id: kops-delete-waits
  cause: DependencyBlocking
  scope: [kops]
  weak: true
  patterns: ['(?<object>[\w-]+:\S+) still has dependencies, will retry']
  unless: ['Deleted cluster: ']
  summary: 'Something still depends on {object}.'
  remedy: If it lasts, delete what else lives in the cluster's network, such as load balancers, endpoints and security groups.
  examples: ['vpc:vpc-0a1b still has dependencies, will retry']

- id: kops-machine-not-joined
  cause: NodeJoinTimeout
  scope: [kops]
  patterns: ['machine "(?<machine>[^"]+)" has not yet joined cluster', 'InstanceGroup "(?<group>[^"]+)" did not have enough nodes']
  summary: 'A machine[ ({machine})] has not joined the cluster[ in the group {group}].'
  remedy: The cause lies deeper. Read `journalctl -u kops-configuration -u kubelet` on the machine, and the group's scaling activity.
  examples: ['Machine i-0a1b machine "i-0a1b" has not yet joined cluster']

- id: kops-component-not-ready
  cause: ComponentUnhealthy
  scope: [kops]
  patterns: ['(?:system-(?:cluster|node)-critical|kube-system) pod "(?<pod>[^"]+)" is (?:pending|not ready|not healthy)', 'node "[^"]+" is missing (?<pod>kube-[\w-]+) pod', 'node "[^"]+" of role "[\w-]+" is not ready', 'cluster did not validate within|master "[^"]+" is (?:not ready|missing)|component "(?<pod>[\w-]+)" is unhealthy',
    'pod failures in kube-system|your nodes are NOT ready|your masters are NOT ready']
  summary: 'A node or system pod[ ({pod})] is not ready.'
  remedy: The cause lies deeper. Describe it, and read its events and log.
  examples: ['Pod kube-system/coredns-1 system-cluster-critical pod "coredns-1" is pending']

- id: kops-nodeup-failed
  cause: BootstrapFailed
  scope: [kops]
  patterns: ['got error running nodeup', 'all downloads failed; sleeping', 'downloaded from \S+ but hash did not match']
  yieldsTo: [EndpointUnreachable]
  summary: nodeup cannot set the machine up.
  remedy: The cause lies deeper. Read `journalctl -u kops-configuration`, and check the machine's access to the state store and the internet.
  examples: ['nodeup[812]: W0304 09:12:44.120033 812 main.go:133] got error running nodeup (will retry in 30s): exit status 1']
