# Gardener's provider, DNS and network extensions, where they speak for themselves. What a cloud
# answered them is left to that cloud's rules.

- id: gardener-extension-silent
  cause: ExtensionUnavailable
  scope: [gardener]
  patterns: ['gardener operation "\w+" is not yet picked up by (?:controller|etcd-druid)', 'extension did not record a last operation yet', 'extension (?:is not reconciled yet|operation has not been updated yet)', 'heartbeat (?:of \S+ )?(?:is|has) (?:outdated|expired)', '\w+ extension .{0,80}?(?:did not write|has not reported) any health check']
  details: ['waiting for (?<kind>[A-Z]\w+) \S+ to become ready']
  owner: Gardener
  retry: Automatic
  summary: 'No extension has taken up the work[ on the {kind}].'
  remedy: 'Have the landscape''s operators check that the extension[ for the {kind}] runs on the seed, and is registered for this type.'
  examples:
    - text: 'Error while waiting for Network shoot--a--b/b to become ready: extension did not record a last operation yet'
      says: on the Network

- id: gardener-network-unfit
  cause: NetworkMisconfigured
  patterns:
    - '(?<problem>no attached internet gateway found|(?:egress-only )?internet gateway not found for VPC|invalid VPC attributes)'
    - '(?<problem>VPC attribute \w+ must be set|VPC (?:\S+ )?has no ipv6 CIDR|subnet \S+ has no IPv6 CIDR block)'
    - '(?<problem>(?:missing|invalid) domain-name (?:value|specified) in DHCP options|missing Dhcp(?:Options|Configuration))'
    - '(?<problem>failed to locate CloudNAT in router|multiple (?:public|internal) subnets discovered)'
  unless: ['could not find VPC|InvalidVpcID\.NotFound']
  details: ['\b(?<network>vpc-[0-9a-f]+)']
  explains: [InvalidSpec, CloudResourceMissing]
  summary: 'The existing network[ {network}] is not fit for a cluster: {problem}.'
  remedy: 'Put that right in the network[ {network}], or leave its id out so that Gardener creates one.'
  examples:
    - text: 'Error checking infrastructure config: networks.vpc.id: Invalid value: "vpc-1": no attached internet gateway found'
      says: vpc-1 is not fit
    - 'networks.vpc.id: Invalid value: "vpc-1": VPC attribute enableDnsHostnames must be set to true'

- id: gardener-network-absent
  cause: CloudResourceMissing
  patterns:
    - '(?<field>networks\.[\w.\[\]]+|floatingPoolName): Not found: "(?<name>[^"]+)"'
    - 'could not find VPC (?<name>vpc-\w+)'
    - 'VPC (?<name>\S+) has not been found'
    - 'user vnet not found|failed to locate user(?: public IP|-managed VPC)'
    - 'external network for floating pool name (?<name>\S+) not found'
    - 'network with ID \S+ was not found|no subnet found matching the given regex|subnet not found for id'
    - 'elastic IP in zone \S+ cannot be used as it does not exist'
  explains: [InvalidSpec, NetworkMisconfigured]
  summary: 'A part of the network that the cluster refers to does not exist[: {name}][, in {field}].'
  remedy: 'Correct the reference[ to {name}] in infrastructureConfig, and check the account and the region.'
  examples:
    - text: 'Error checking infrastructure config: networks.vpc.id: Not found: "vpc-0a1"'
      says: vpc-0a1, in networks.vpc.id

- id: gardener-address-taken
  cause: DependencyBlocking
  scope: [gardener]
  patterns: ['cannot be attached to the clusters NAT Gateway\(s\) as it is already associated', 'external IP address is already in use by']
  explains: [InvalidSpec]
  summary: The fixed address for the NAT gateway is in use elsewhere.
  remedy: Release it there, or name another address in infrastructureConfig.
  examples: ['elastic IP in zone "a" cannot be attached to the clusters NAT Gateway(s) as it is already associated.']

- id: gardener-secret-incomplete
  cause: CredentialsMissing
  scope: [gardener]
  patterns:
    - 'missing "(?<key>[\w.]+)" (?:\(or "\w+"\) )?(?:field|data key) in secret'
    - 'key "(?<key>\w+)" (?:\(or "\w+"\) )?in secret data cannot be empty'
    - '["''](?<key>\w+)["''](?: or \S+)? required in secret'
    - 'value for "(?<key>\w+)" in secret is empty'
    - 'property "(?<key>\w+)" is required but (?:not provided|empty)'
    - 'secret \S+ is missing a ''(?<key>\w+)'' data key'
    - 'secret does not contain (?:any data|a token)|workloadIdentityConfig\.roleARN is empty|error reading secret for provider|secret \S+ for provider \S+ not found'
    - 'secret for primary dns provider is required|dns provider\[\d+\] (?:doesn.t specify a secretName|secretName\S* \S+ not found in referenced resources)'
  explains: [InvalidSpec]
  summary: 'A Secret with credentials is absent or incomplete[: it lacks {key}].'
  remedy: 'Put the credentials[, with the key {key},] into the Secret that the binding or the DNS provider names.'
  examples:
    - text: 'missing "password" data key in secret data'
      says: lacks password

- id: gardener-dns-provider-absent
  cause: CloudResourceMissing
  scope: [gardener]
  patterns: ['no hosted zones available in account', 'no (?:responsible|matching) provider (?:found|for zone)', 'no provider found for (?:zone )?"', 'domain "(?<domain>[^"]+)" not in hosted domains', 'no domain matching hosting zones', 'DNSZone \S+ not hosted']
  summary: 'No DNS provider has a hosted zone for the name[ {domain}].'
  remedy: Create the zone in the DNS account, or correct the provider's credentials and its included domains.
  examples: ['DNSProvider shoot--a--b/external: state Error: no hosted zones available in account']

- id: gardener-dns-zones-clash
  cause: NameConflict
  scope: [gardener]
  patterns: ['(?:duplicate|overlapping) zones \S+ and ', 'duplicate external network name', 'found multiple vmos for workerpool']
  summary: Two zones or networks in the account have the same name.
  remedy: Delete one of them, or choose between them by id.
  examples: ['duplicate zones Z1(example.com) and Z2(example.com)']

- id: gardener-dns-entries-remain
  cause: CleanupBlocked
  scope: [gardener]
  lastResort: true
  patterns: ['waiting until shoot DNS entries have been deleted', 'cannot destroy etcd-druid because there are still', 'not all nodes have been deleted in the shoot cluster', 'waiting until there are no running Pods in the shoot cluster']
  summary: Gardener waits for objects that do not go away.
  examples: ['Error deleting Extension: waiting until shoot DNS entries have been deleted: api-1']

- id: gardener-extension-setting
  cause: InvalidSpec
  scope: [gardener]
  weak: true
  patterns:
    - 'unsupported value for (?<setting>backend|ipip|ipv[46] (?:pool|mode)): '
    - 'IPv[46] configuration must not be specified if Shoot|kube-proxy mode must not be set if|is not a supported value for field store'
    - 'dns provider\[\d+\] doesn.t specify a type|identical to domain of hosted zone|TTL must be greater than zero|no target or text specified|validation failed for provider type'
    - 'volume size cannot exceed|unsupported data volume number|cannot change CIDR block|in-place update strategy is not supported when|CIDR is not in its canonical form'
    - 'cloud profile reference change is invalid|newly referenced cloud profile does not contain the volume type'
  summary: 'An extension rejects a setting of the Shoot[: its {setting}].'
  remedy: Correct the setting that the evidence names, in the extension's providerConfig.
  examples: ['Error reconciling Network: unsupported value for backend: wire']

- id: gardener-load-balancer-pending
  cause: ComponentUnhealthy
  scope: [gardener]
  patterns: ['service is missing ingress status', 'waiting for (?:the )?(?:\S+ )?load ?balancer.{0,80}?(?:timed out|deadline exceeded)']
  owner: Gardener
  summary: A load balancer has no address yet.
  remedy: 'The cause lies deeper: read the events of its Service, and the log of the cloud controller manager.'
  examples: ['retry failed with context deadline exceeded, last error: service is missing ingress status']

- id: gardener-node-config-outdated
  cause: ComponentUnhealthy
  scope: [gardener]
  patterns: ['last successfully applied (?:operating system|cloud) config on node "(?<node>[^"]+)" (?:hasn.t been reported yet|is outdated)']
  summary: 'The node {node} has not applied its configuration.'
  remedy: 'The cause lies deeper: read `journalctl -u gardener-node-agent` on the node {node}.'
  examples: ['the last successfully applied operating system config on node "n1" is outdated (current: a, desired: b)']
