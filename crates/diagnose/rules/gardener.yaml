# Gardener's own words: scheduler, gardenlet, extensions, machine controller and health checks.

# Scheduling and seeds

- id: gardener-unschedulable
  cause: NoSeedAvailable
  scope: [gardener]
  patterns:
    - 'Failed to schedule Shoot'
    - 'none (?:out )?of the \d+ seeds (?:is|has|have|contains|supports?) '
    - 'seed cluster candidate\(s\) are eligible for scheduling'
    - 'no matching seed (?:candidate|cluster) (?:found|has been found)'
    - '(?:no|not find an?y?) (?:suitable|adequate|possible|usable) seeds?\b|no seeds? (?:found|available) (?:for|in|that)|cannot schedule shoot \S+ on seed|forbidden to use a seed'
    - 'cannot select (?:\d+ zones for shoot because seed|appropriate zone for shoot control plane)'
  details:
    - '\(selector: ''(?<selector>[^'']+)''\)'
    - 'matching provider for "(?<provider>[^"]+)"'
    - 'Region ''(?<region>[^'']+)'''
    - '(?<reason>does not tolerate the seed''s taints|does not have available capacity for shoots)'
    - '(?<zones>at least 3 zones)'
  unless: ['Informer to sync|Failed to schedule Shoot: (?:Operation cannot be fulfilled|Timeout|(?:Get|Put|Post) "|Internal error)']
  summary: 'No seed can host the control plane[ with the labels {selector}][ for provider {provider}][ in region {region}][ across {zones}][ ({reason})].'
  examples:
    - text: "Failed to schedule Shoot: none out of the 2 seeds has the matching labels required by seed selector of 'CloudProfile' (selector: 'tier=gold')"
      says: tier=gold
    - 'none of the 7 seeds is valid for scheduling (not deleting, visible and ready)'
    - text: "none of the 3 seeds has at least 3 zones for hosting a shoot control plane with failure tolerance type 'zone'"
      says: across at least 3 zones
    - '0/1 seed cluster candidate(s) are eligible for scheduling: {eu1 => seed does not have available capacity for shoots}'

- id: gardener-seed-networks
  cause: NetworkConflict
  scope: [gardener]
  patterns:
    - 'shoot (?<ours>\w+) network intersects with (?<theirs>(?:shoot|seed|default|reserved)[\w -]{0,30}? (?:network|range))'
    - 'invalid networks: \['
  explains: [NoSeedAvailable, InvalidSpec]
  summary: 'The cluster''s networks do not fit[: its {ours} range overlaps the {theirs}].'
  examples:
    - text: 'Failed to schedule Shoot: 0/1 seed cluster candidate(s) are eligible for scheduling: {eu1 => invalid networks: [spec.networking.pods: Invalid value: "10.1.0.0/16": shoot pod network intersects with seed pod network]}'
      says: its pod range overlaps the seed pod network

- id: gardener-subnet-layout
  cause: NetworkConflict
  scope: [gardener]
  patterns: ['must (?<rule>not overlap with|be a subset of) "(?<other>[\w.\[\]]+)" \("(?<range>[^"]+)"\)']
  explains: [InvalidSpec]
  summary: 'A subnet must {rule} {other} ({range}).'
  examples:
    - 'networks.zones[0].workers: Invalid value: "10.1.0.0/19": must be a subset of "networks.vpc.cidr" ("10.250.0.0/16")'

- id: gardener-seed-unhealthy
  cause: NoSeedAvailable
  scope: [gardener]
  patterns:
    - 'Shoot cannot be (?:reconciled (?:on|with)|synced with) seed'
    - 'seed (?:has failing conditions|is not up to date|is not yet ready)'
    - '\bseed (?:\S+ )?(?:is unhealthy|is not (?:yet )?ready|has not (?:yet )?been (?:bootstrapped|reconciled)|is (?:already )?marked for deletion)'
    - 'seeds?\.(?:core\.gardener\.cloud|garden\.sapcloud\.io) "[^"]+" not found'
    - 'destination Seed is not available to host|observing Gardener version not up to date'
  summary: The cluster's seed is out of order, so Gardener does not work on the cluster.
  remedy: Wait. If it lasts, tell the landscape's operators.
  examples:
    - 'Shoot cannot be reconciled on seed: seed has failing conditions: [SeedSystemComponentsHealthy]'

- id: gardener-gardenlet-silent
  cause: ComponentUnhealthy
  scope: [gardener]
  patterns: ['Gardenlet stopped (?:sending heartbeats|posting)']
  owner: Gardener
  summary: The seed's gardenlet has stopped reporting, so the cluster's state is unknown.
  remedy: The cause lies deeper, in the seed. If it lasts, tell the landscape's operators.
  examples: ['Gardenlet stopped sending heartbeats.']

# Extensions, references and access

- id: gardener-extension-missing
  cause: ExtensionUnavailable
  scope: [gardener]
  patterns:
    - 'Check required extensions failed'
    - 'uses non-registered [\w ]{1,20} type: \S+ \("(?<type>[^"]+)"\)'
    - 'extension controllers missing or unready'
    - 'need to install an extension controller for "?(?<type>[\w/-]+)'
    - '\b(?:found no|no|could not find an?) controller ?(?:registration|installation)s? (?:found )?for|required extension controller.{0,120}?(?:not (?:yet )?(?:installed|healthy)|unhealthy)|no matches for kind "\w+" in version "extensions\.gardener\.cloud'
    - 'could not find Controller(?:Registration for extension kind|Installation for ControllerRegistration)'
    - 'controller ?installation \S+ is (?:not (?:yet )?(?:healthy|installed)|missing the following condition|progressing for more than)'
    - 'not all required extensions are|extension controller for (?<type>[\w/-]+) is not (?:installed|registered|ready)'
  details: ['missing or unready: (?:map)?\[?(?<type>[\w/-]+)']
  summary: 'The extension[ {type}] that the Shoot needs is not installed, or not ready.'
  remedy: 'Have the landscape''s operators install the extension[ {type}], or stop asking for it.'
  examples:
    - text: 'Check required extensions failed (extension controllers missing or unready: map[Extension/shoot-cert-service:{}])'
      says: Extension/shoot-cert-service
    - '* given Shoot uses non-registered networking type: spec.networking.type ("flannel")'

- id: gardener-credentials-absent
  cause: CredentialsMissing
  scope: [gardener]
  patterns:
    - '(?:secret|credentials)bindings?(?:\.[\w.]+)? "(?<name>[^"]+)" not found'
    - 'could not (?:get|find|read) (?:referenced |the )?(?:dns provider|cloud ?provider|infrastructure|backup) (?:secret|credentials).{0,160}?"(?<name>[^"]+)" not found'
    - 'secrets? "(?<name>cloudprovider)" not found'
    - 'missing "(?<name>\w+)" field in secret'
    - 'secret \S+ (?:doesn''t|does not) (?:have|contain) an? (?<name>[\w .]{3,30}?(?:id|key|secret|json))\b'
    - 'cannot use secret \S+ .{0,80}?because key ''(?<name>\w+)'' is missing'
  summary: 'The credentials are incomplete: "{name}" does not exist.'
  remedy: 'Create "{name}" in the Gardener project, or refer to credentials that exist.'
  examples:
    - text: 'could not get dns provider secret "route53": secrets "route53" not found'
      says: '"route53"'
    - 'credentialsbinding.security.gardener.cloud "team-a" not found'
    - 'missing "accessKeyID" field in secret'
    - "secret garden-a/azure doesn't have a subscription ID"

- id: gardener-profile-absent
  cause: OperatorMisconfigured
  scope: [gardener]
  patterns: ['cloudprofiles?(?:\.[\w.]+)? "(?<name>[^"]+)" not found']
  summary: 'Gardener has no cloud profile "{name}".'
  examples: ['could not find referenced cloud profile: cloudprofile.core.gardener.cloud "az" not found']

- id: gardener-access-denied
  cause: GardenerAccessDenied
  scope: [gardener]
  patterns: ['User "(?<user>[^"]+)" cannot (?<verb>\w+) resource "(?<resource>[\w/]+)" in API group "(?:(?:core|seedmanagement|security|authentication|operations|settings|operator)\.gardener\.cloud|garden\.sapcloud\.io)"', 'user "(?<user>[^"]+)" is not allowed to (?<verb>set|change) \.(?<resource>spec\.\w+)',
    'User "(?<user>[^"]+)" cannot (?<verb>\w+) (?<resource>\w+)\.garden\.sapcloud\.io', 'User "(?<user>gardener\.cloud:system:seed:[^"]+)" cannot (?<verb>\w+) resource "(?<resource>[\w/]+)"']
  explains: [ClusterUnauthorized, PermissionDenied]
  summary: 'Gardener does not let {user} {verb} {resource}.'
  examples:
    - 'shoots.core.gardener.cloud is forbidden: User "robot" cannot list resource "shoots" in API group "core.gardener.cloud" at the cluster scope'

- id: gardener-caller-refused
  cause: GardenerAccessDenied
  patterns:
    - 'cannot reference an? [\w ]{1,30} you are not allowed to read|is not allowed to read the (?:newly|previously) referenced'
    - 'not allowed to both confirm the deletion and send'
    - '\b(?:get|list|creat|fetch)\w* (?:the )?(?:\*?v1\w+\.)?(?:shoot|seed|cloudprofile|controllerinstallation)s?\b[^:]{0,80}: (?-i:Unauthorized)\b'
  explains: [ClusterUnauthorized, PermissionDenied]
  summary: Gardener does not accept the caller, or does not let it do this.
  examples: ['while listing shoots in the project: Unauthorized']

- id: gardener-landscape-incomplete
  cause: OperatorMisconfigured
  patterns:
    - '(?:need to specify|require) an internal domain secret|can only accept at most one internal domain secret'
    - 'does not have shoot service account hostname configured|is not supported in this Gardener installation|feature gate is disabled in gardener-apiserver'
  explains: [InvalidSpec, CredentialsMissing]
  summary: The Gardener landscape lacks a setting that is needed.
  remedy: Have the landscape's operators add what the evidence names.
  examples: ['need to specify an internal domain secret but found none']

- id: gardener-still-referenced
  cause: DependencyBlocking
  patterns: ['is still referenced by a managed seed|BackupEntries are still referencing it|is still in use by (?:at least one )?shoot\b|is still in use by NamespacedCloudProfile|cannot delete seed \S+ since it is still used by']
  explains: [InvalidSpec, UnsupportedVersion]
  summary: Gardener keeps an object or a version that others still use.
  remedy: Delete or change what the evidence names first.
  examples: ['cannot delete shoot garden/a since it is still referenced by a managed seed']

- id: gardener-rule-broken
  cause: InvalidSpec
  weak: true
  patterns:
    - 'uses a default domain but does not match expected scheme|provider type in shoot must (?:equal|match) provider type|do not match with the shoot provider type'
    - 'can only specify either cloudProfileName or|no cloudprofile reference has been provided|volumeType \S+ not found in CloudProfile|is workerless and uses non-supported extension type'
    - 'cannot be more than the Node.s (?:CPU|memory) capacity|conflicts with the ones of referenced exposureclass|please use the shoots/binding subresource'
  summary: Gardener refuses a setting of the Shoot.
  remedy: Correct the setting that the evidence names.
  examples: ['provider type in shoot must match provider type of referenced SecretBinding: "aws"']

- id: gardener-binding-quota
  cause: QuotaExceeded
  scope: [gardener]
  patterns: ['quota limits exceeded\. Unable to allocate further (?<metric>[\w.]*\w)']
  summary: 'Gardener''s quota on the binding allows no further {metric}.'
  examples: ['shoots.core.gardener.cloud "a" is forbidden: quota limits exceeded. Unable to allocate further cpu ']

- id: gardener-domain-taken
  cause: NameConflict
  scope: [gardener]
  patterns: ['the domain is already used by another shoot', 'DNS name "?(?<name>[\w.*-]+)"? already busy for']
  summary: 'The DNS name[ {name}] belongs to another cluster or owner.'
  examples: ['DNS name "api.a.example.com" already busy for owner "other"']

- id: gardener-shoot-exists
  cause: NameConflict
  patterns: ['shoots?\.(?:core\.gardener\.cloud|garden\.sapcloud\.io) "(?<name>[^"]+)" already exists']
  owner: User
  summary: 'A Shoot named {name} exists already in the project.'
  remedy: 'Do not delete it: it may be a running cluster. Trellis adopts the Shoot {name} if it carries this Runtime''s id or matches the Runtime, and otherwise with the annotation infrastructuremanager.kyma-project.io/adopt-shoot=true. For a separate cluster, choose another name.'
  examples: ['Error from server (AlreadyExists): shoots.core.gardener.cloud "alpha" already exists']

- id: gardener-project-absent
  cause: OperatorMisconfigured
  patterns: ['cannot find Project for namespace \W(?<name>[\w-]+)', 'projects?\.core\.gardener\.cloud "(?<name>[^"]+)" not found',
    'no project found for namespace \W?(?<name>[\w-]+)']
  summary: 'Gardener has no project for {name}.'
  remedy: 'Create the project, or correct the name {name}.'
  examples: ["cannot find Project for namespace 'garden-a'"]

- id: gardener-dns-zone-absent
  cause: CloudResourceMissing
  scope: [gardener]
  patterns: ['could not find DNS (?:hosted |managed )?zone for name (?<name>[\w.*-]*\w)']
  summary: 'The DNS account has no zone for {name}.'
  examples: ['Error reconciling DNSRecord: could not find DNS hosted zone for name api.a.example.com']

# The spec

- id: gardener-version-refused
  cause: UnsupportedVersion
  scope: [gardener]
  patterns:
    - 'couldn''t find a suitable version for (?<version>[\d.]*\d)'
    - 'kubernetes version (?:downgrade is not supported|upgrade cannot skip a minor version)'
    - 'spec\.kubernetes\.version: Unsupported value: "(?<version>[^"]+)"'
    - 'machine image version (?:''(?<version>[^'']+)'' )?is (?:expired|not supported)'
    - '(?:kubernetes|machine image) version (?:"?(?<version>[\d.]*\d)"? )?(?:has expired|is expired)|(?:image|kubernetes)\.version: Unsupported value|worker group kubernetes version must|does not support kubelet version'
    - 'cloud profile marks (?:kubernetes|the machine image) version "(?<version>[^"]+)"|cloud profile does not contain the machine image version'
    - 'machine\.image: Unsupported value|machine\.image\.version: Invalid value'
  explains: [InvalidSpec]
  summary: 'Gardener does not allow this version[: {version}].'
  examples:
    - 'spec.kubernetes.version: Forbidden: kubernetes version upgrade cannot skip a minor version'
    - "machine image version 'gardenlinux:934.1.0' is expired, supported machine image versions are: [gardenlinux:1592.4.0]"

- id: gardener-machine-type-refused
  cause: MachineTypeUnavailable
  scope: [gardener]
  patterns:
    - 'machine\.type: Unsupported value: "(?<type>[^"]+)"'
    - 'machine type "(?<type>[^"]+)" (?:is unusable|is unavailable in at least one zone|does not support CPU architecture)'
    - 'machine type "(?<type>[^"]+)" not found in cloud profile'
    - 'cloud profile does not contain the machine type "(?<type>[^"]+)"'
    - 'machineType (?<type>\S+) not found in CloudProfile'
  explains: [InvalidSpec]
  summary: 'The cloud profile does not offer the machine type {type} here.'
  remedy: 'Choose another machine type than {type}, or only zones for which the cloud profile offers it.'
  examples: ['spec.provider.workers[0].machine.type: Unsupported value: "m9.huge": supported values: "m6i.large"']

- id: gardener-image-unmapped
  cause: ImageNotFound
  scope: [gardener]
  patterns:
    - 'could not find (?:an? )?(?:machine image|AMI|image) (?:for|with) (?:name |region )?'
    - 'could not find machine image'
    - 'could not find architecture capability for machine image|no available image with name (?<image>\S+) found|no compatible flavor found'
    - 'no valid machine image found that supports architecture'
  unless: ['opts (?:runtime|target) version|inject chart']
  details: ['machine image for (?<image>[\w./-]+)']
  summary: 'The cloud profile maps the machine image[ {image}] to no image of the provider.'
  owner: Gardener
  examples:
    - 'failed to generate the machine deployments: could not find machine image for gardenlinux/1.2.3/arm64 neither in cloud profile nor in worker status'

- id: gardener-field-refused
  cause: InvalidSpec
  scope: [gardener]
  weak: true
  patterns: ['gardener\.cloud(?: "[^"]*" is (?:invalid|forbidden)|" denied the request): \[?(?<field>[\w./\[\]-]+): (?:Required|Invalid|Unsupported|Duplicate|Forbidden|Too )']
  summary: 'Gardener refuses the value of {field}.'
  remedy: 'Correct {field} as the evidence asks.'
  examples:
    - 'shoots.core.gardener.cloud "a" is forbidden: [spec.provider.workers[0].volume.size: Invalid value: "50": size must be >= 20Gi]'

- id: gardener-provider-config
  cause: InvalidSpec
  patterns:
    - 'could not decode (?<part>\w*(?:provider ?|infrastructure ?|controlPlane ?|worker ?)config)'
    - 'strict decod(?:er|ing) error'
    - 'not allowed to configure an unsupported'
  details: ['unknown field "(?<field>[^"]+)"']
  summary: 'The configuration[ in {part}] is not valid[: {field} is unknown].'
  remedy: 'Correct[ or remove {field} in] the configuration[ {part}], against the API reference of the extension.'
  examples:
    - text: 'could not decode providerConfig of infrastructure: strict decoding error: unknown field "networks.zone"'
      says: networks.zone is unknown

# Machines

- id: gardener-machine-never-joined
  cause: NodeJoinTimeout
  scope: [gardener]
  patterns: ['Machine (?:(?<group>\S+-z\d+)-\w+-\w+|(?<machine>\S+)) failed to join the cluster in (?<time>(?:\d+[hms])+)']
  explains: [ComponentUnhealthy]
  summary: 'A new machine[ of {group}][ ({machine})] did not join the cluster within {time}.'
  examples:
    - text: 'Machine shoot--a--b-gpu-z2-5d9f8-x7k2p failed to join the cluster in 20m0s minutes.'
      says: of shoot--a--b-gpu-z2 did not join the cluster within 20m0s

- id: gardener-machines-stay-pending
  cause: NodeJoinTimeout
  scope: [gardener]
  lastResort: true
  # A rolling update runs into this deadline again and again, with most machines available.
  patterns: ['deadline exceeded, last error: Waiting until machines are available \(0/.{0,120}?\b(?<count>[1-9]\d*) machine\(s\) pending']
  summary: 'The wait for the workers ran out with {count} of their machines pending.'
  examples: ['retry failed with context deadline exceeded, last error: Waiting until machines are available (0/2 desired machine(s) available, 2 machine(s) pending)']

- id: gardener-machine-unhealthy
  cause: ComponentUnhealthy
  scope: [gardener]
  patterns: ['Machine (?<machine>\S+) (?:health checks failing since last|is unhealthy - changing Machine(?:Phase|State))']
  summary: 'The machine {machine} fails its health checks, and is being replaced.'
  examples: ['Machine a-z1-1-2 health checks failing since last 10m0s minutes. Updating machine phase to Failed.']

- id: gardener-drain-blocked
  cause: DrainBlocked
  scope: [gardener]
  patterns:
    - 'pod disruption budget (?<budget>\S+) is misconfigured and requires zero voluntary evictions'
    - 'Drain failed due to.{0,200}?(?:evicting pod|disruption budget)'
  details: ['pod disruption budget (?<budget>[\w.-]+/[\w.-]+)', 'evicting pod "(?<pod>[^"]+)"']
  summary: 'A node cannot be drained[ of the pod {pod}][: the budget {budget} allows no eviction].'
  remedy: 'Relax the PodDisruptionBudget[ {budget}], or give its workload more ready replicas.'
  examples:
    - text: 'Drain failed due to - [error while evicting pod "db-1": pod disruption budget data/db is misconfigured and requires zero voluntary evictions]'
      says: the budget data/db

- id: gardener-machine-code-capacity
  cause: CapacityUnavailable
  scope: [gardener]
  lastResort: true
  patterns: ['machine codes error: code = \[ResourceExhausted\]']
  unless: ['quota|limit']
  summary: The cloud has no room for the machine.
  examples: ['machine codes error: code = [ResourceExhausted] message = [no luck]']

- id: gardener-machine-code-credentials
  cause: CredentialsInvalid
  scope: [gardener]
  lastResort: true
  patterns: ['machine codes error: code = \[Unauthenticated\]']
  summary: The cloud does not accept the credentials.
  examples: ['machine codes error: code = [Unauthenticated] message = [no luck]']

- id: gardener-machine-code-permission
  cause: PermissionDenied
  scope: [gardener]
  lastResort: true
  patterns: ['machine codes error: code = \[PermissionDenied\]']
  summary: The cloud does not allow the machine to be created.
  examples: ['machine codes error: code = [PermissionDenied] message = [no luck]']

- id: gardener-machine-code-argument
  cause: InvalidSpec
  scope: [gardener]
  lastResort: true
  patterns: ['machine codes error: code = \[(?:InvalidArgument|OutOfRange)\]']
  summary: The provider rejects a value in the machine's class.
  examples: ['machine codes error: code = [InvalidArgument] message = [no luck]']

- id: gardener-machine-code-quota
  cause: QuotaExceeded
  scope: [gardener]
  lastResort: true
  patterns: ['machine codes error: code = \[ResourceExhausted\]']
  when: ['quota|limit']
  unless: ['rate.?limit|request ?limit']
  summary: A limit of the cloud account leaves no room for the machine.
  examples: ['machine codes error: code = [ResourceExhausted] message = [at the limit]']

- id: gardener-machine-code-missing
  cause: CloudResourceMissing
  scope: [gardener]
  lastResort: true
  patterns: ['machine codes error: code = \[NotFound\]']
  when: ['machine\(s\) failed']
  unless: ['image|flavou?r|machine ?type']
  summary: Something that the machine needs does not exist in the cloud.
  examples: ['machine(s) failed: machine codes error: code = [NotFound] message = [no luck]']

# Deletion

- id: gardener-objects-remain
  cause: CleanupBlocked
  scope: [gardener]
  patterns: ['remaining objects are still present: \[?(?<objects>[^\]]{1,200})']
  summary: 'Objects in the cluster do not go away: {objects}.'
  remedy: 'Find what holds the finalizers of {objects}. Remove one only when what it protects is gone.'
  examples:
    - text: 'remaining objects are still present: [*v1.Service shop/front]'
      says: Service shop/front

# Every deletion waits for these, so they count only once the wait has failed.
- id: gardener-deletion-overdue
  cause: CleanupBlocked
  scope: [gardener]
  lastResort: true
  patterns:
    - 'namespace "(?<name>[^"]+)" is not yet cleaned up'
    - 'deletion of old resource "(?<name>[^"]+)" is still pending'
    - 'last error: (?:managed )?resource (?<name>\S+) still exists|could not clean all old resources'
    - 'not all (?:\w+ ){1,3}(?:have been|are) (?:deleted|cleaned up|removed)'
  when: ['deadline exceeded|timed out|retry failed']
  summary: 'The deletion has waited in vain for objects to go away[: {name}].'
  examples: ['retry failed with context deadline exceeded, last error: namespace "shoot--a--b" is not yet cleaned up']
  counterexamples: ['namespace "shoot--a--b" is not yet cleaned up']

- id: gardener-resource-remains
  cause: CleanupBlocked
  scope: [gardener]
  lastResort: true
  patterns: ['\bresource (?<name>\S+/\S+) still exists']
  summary: 'The managed resource {name} has not gone away.'
  examples: ['resource shoot--a--b/addons still exists']

- id: gardener-bastions-remain
  cause: DependencyBlocking
  scope: [gardener]
  patterns: ['shoot has still Bastions']
  owner: User
  summary: The cluster still has bastions.
  remedy: Delete the Shoot's Bastions in the Gardener project, or wait until they expire.
  examples: ['shoot has still Bastions']

# Health checks. Releases differ in how they quote names.

- id: gardener-workload-unhealthy
  cause: ComponentUnhealthy
  scope: [gardener]
  patterns: ['\b(?<kind>(?:machine )?deployment|Daemon ?Set|Stateful ?Set|ManagedResource) \W?(?<name>[\w./-]*\w)\W? (?:in namespace \S+ )?is (?<state>unhealthy|missing)']
  summary: 'The {kind} {name} is {state}.'
  remedy: 'The cause lies deeper: describe the {kind} {name}, and read the events and logs of its pods.'
  examples:
    - text: 'Deployment "kube-system/coredns" is unhealthy: condition "Available" has invalid status False (expected True)'
      says: kube-system/coredns is unhealthy

- id: gardener-workload-missing
  cause: ComponentUnhealthy
  patterns: ['Missing required (?<kind>deployments|etcds|stateful ?sets): \[(?<names>[^\]]+)\]', 'condition "(?:Available|Progressing|ResourcesHealthy)" has invalid status|Deployment does not have minimum availability',
    'not enough (?:ready|available) replicas \(|not enough scheduled pods \(|too many unavailable pods found|Replica(?:Set|tionController) does not have minimum availability']
  summary: 'A workload is missing or not available[: the {kind} {names}].'
  examples: ['Missing required deployments: [kube-scheduler]']

- id: gardener-etcd-unhealthy
  cause: EtcdUnhealthy
  scope: [gardener]
  patterns: ['Etcd extension resource \W?(?<name>[\w./-]*\w)\W? is unhealthy', 'etcd \W?(?<name>[\w./-]*\w)\W? is (?:not ready yet|reported as unready)', 'error while waiting for Etcd \S+?(?<name>etcd-\w+) to become ready: (?:error during|etcd|is not ready|.{0,80}?not enough ready)',
    'Stateful ?set \W?(?<name>etcd-\w+)\W? is unhealthy']
  details: ['(?<backup>backup) for etcd']
  owner: Gardener
  retry: Automatic
  summary: 'The[ {backup} of the] etcd {name} is not ready.'
  remedy: Wait. If it lasts, tell the landscape's operators.
  examples: ['Etcd extension resource "etcd-main" is unhealthy: etcd "etcd-main" is not ready yet']

- id: gardener-api-server-down
  cause: ComponentUnhealthy
  scope: [gardener]
  patterns:
    - 'Could not reach API server during client initialization'
    - 'API server /healthz endpoint (?:failed|check returned a non ok status code)'
  owner: Gardener
  summary: The cluster's API server fails its health check.
  remedy: The cause lies deeper, in the control plane. If it lasts, tell the landscape's operators.
  examples: ['API server /healthz endpoint check returned a non ok status code 500. (not ok)']
  counterexamples: ['API server /healthz endpoint responded with success status code.']

- id: gardener-tunnel-down
  cause: TunnelDown
  patterns:
    - 'no running vpn-shoot pod found'
    - 'could not forward to vpn-shoot pod'
    - 'Tunnel connection has not been established'
    - 'no tunnels are currently deployed'
    - 'could not forward to \S+ pod \(timeout|no (?:running )?(?:konnectivity-agent|tunnel) pods? found'
    - 'no running \S+ pod found yet in the shoot cluster|(?:vpn|tunnel) connection .{0,40}?(?:could not be|has not been|not) established'
    - 'reason\W{1,4}(?-i:TunnelConnectionBroken|NoTunnelDeployed)'
  summary: The tunnel between the control plane and the nodes is down.
  explains: [EndpointUnreachable]
  examples: ['could not forward to vpn-shoot pod (timeout after 5 seconds): no answer']

- id: gardener-nodes-missing
  cause: ComponentUnhealthy
  scope: [gardener]
  patterns:
    - 'Not enough worker nodes registered in worker pool \W?(?<pool>[\w./-]*\w)\W? to meet minimum desired machine count\. \((?<have>\d+)/(?<want>\d+)\)'
    - 'not enough ready worker nodes registered in the cluster \((?<have>\d+)/(?<want>\d+)\)'
  summary: 'Only {have} of {want} nodes are there[ in the pool {pool}].'
  remedy: 'The cause lies deeper: look at the nodes that are not ready, and at the machines in the cloud account.'
  examples: ['Not enough worker nodes registered in worker pool "gpu" to meet minimum desired machine count. (1/3).']

- id: gardener-node-unhealthy
  cause: ComponentUnhealthy
  scope: [gardener]
  patterns: ['Node \W?(?<node>[\w./-]*\w)\W? in worker group \W?(?<pool>[\w./-]*\w)\W? is unhealthy']
  summary: 'The node {node} of the pool {pool} is unhealthy.'
  examples: ['Node "n1" in worker group "gpu" is unhealthy: condition "Odd" has invalid status True']

- id: gardener-node-disk-pressure
  cause: DiskFull
  scope: [gardener]
  patterns: ['Node \W?(?<node>[\w./-]*\w)\W? in worker group \W?(?<pool>[\w./-]*\w)\W? is unhealthy: condition "DiskPressure" has invalid status True']
  summary: 'The node {node} of the pool {pool} is running out of disk space.'
  examples: ['Node "n1" in worker group "gpu" is unhealthy: condition "DiskPressure" has invalid status True (expected False)']

- id: gardener-node-memory-pressure
  cause: OutOfMemory
  scope: [gardener]
  patterns: ['Node \W?(?<node>[\w./-]*\w)\W? in worker group \W?(?<pool>[\w./-]*\w)\W? is unhealthy: condition "MemoryPressure" has invalid status True']
  summary: 'The node {node} of the pool {pool} is running out of memory.'
  examples: ['Node "n1" in worker group "gpu" is unhealthy: condition "MemoryPressure" has invalid status True (expected False)']

- id: gardener-node-agent-down
  cause: KubeletUnhealthy
  scope: [gardener]
  patterns:
    - 'gardener-node-agent (?:is not|stopped) running on node \W?(?<node>[\w./-]*\w)\W?'
    - 'systemd units are not healthy on node \W?(?<node>[\w./-]*\w)\W?'
    - 'gardener-node-agent lease has expired for node \W?(?<node>[\w./-]*\w)\W?'
    - 'systemd units are not healthy on (?<node>[\w-]*[\d-][\w.-]*)'
  summary: 'The system services of the node {node} are down.'
  examples: ['gardener-node-agent stopped running on node "n1"']

- id: gardener-leases-expired
  cause: ComponentUnhealthy
  scope: [gardener]
  patterns:
    - 'Leases in kube-node-lease namespace are expired'
    - 'scaled down to 0 replicas by dependency-watchdog'
  summary: Many nodes have lost touch with the API server at once.
  remedy: 'The cause lies deeper: check the nodes'' path to the API server, such as NAT, firewall and DNS.'
  examples: ['40% of all Leases in kube-node-lease namespace are expired - dependency-watchdog-prober might start scaling down controllers']

- id: gardener-check-failing
  cause: ComponentUnhealthy
  weak: true
  patterns: ['\btype\W{1,4}(?<check>APIServerAvailable|EveryNodeReady|(?:ControlPlane|(?:Seed)?SystemComponents|ObservabilityComponents|Resources)Healthy)\b']
  when: ['\bstatus\W{1,4}False']
  summary: 'The check {check} fails.'
  examples: ['{type: ControlPlaneHealthy, status: "False", reason: Odd}']

- id: gardener-tunnel-endpoint-closed
  cause: EndpointUnreachable
  patterns: ['port (?<port>\d+) on (?<address>\S+) is not open', 'no tunnel endpoint found']
  summary: 'The tunnel''s endpoint[ at {address}][, port {port},] does not answer.'
  remedy: 'The cause lies deeper: check the vpn-shoot pod and its load balancer, and that firewalls let the seed through[ to port {port}].'
  examples: ['error: port 4314 on 192.0.2.3 is not open']

# Constraints. An id that starts with `constraint-` marks advice, which ranks last.

- id: constraint-webhook
  cause: WebhookFailing
  patterns: ['WebhookConfiguration "(?<name>[^"]+)" is problematic: webhook "(?<webhook>[^"]+)"']
  summary: 'The webhook {webhook} in {name} could keep nodes from joining, so it blocks maintenance and hibernation.'
  remedy: Exempt kube-system from the webhook, or give it a short timeout and the failure policy Ignore.
  examples:
    - 'ValidatingWebhookConfiguration "policy" is problematic: webhook "check.example.com" with failurePolicy "Fail" and 30s timeout might prevent worker nodes from properly joining the shoot cluster'

- id: constraint-conversion-webhook
  cause: WebhookFailing
  scope: [gardener]
  patterns: ['have multiple stored versions present and have a conversion webhook configured']
  summary: Some CRDs need a conversion webhook to be read, which can stall the cluster when it is down.
  remedy: Migrate their objects to one stored version.
  examples: ['Some CRDs in your cluster have multiple stored versions present and have a conversion webhook configured: a.example.com.']

- id: constraint-authority-expiring
  cause: CertificateInvalid
  scope: [gardener]
  patterns: ['CA certificates are expiring in less than']
  owner: User
  summary: Some of the cluster's certificate authorities expire soon.
  remedy: Rotate the Shoot's certificate authorities.
  examples: ['Some CA certificates are expiring in less than 8760h0m0s, you should rotate them: "ca"']

# Error codes. Gardener attaches every code whose keywords the text holds, so each rule here gives
# way to the codes that are wrong less often.

- id: gardener-code-rate-limit
  cause: RateLimited
  scope: [gardener]
  lastResort: true
  codes: [ERR_INFRA_RATE_LIMITS_EXCEEDED]
  explains: [CapacityUnavailable, QuotaExceeded, CredentialsInvalid, PermissionDenied, DependencyBlocking, InvalidSpec]
  summary: Gardener takes the error for throttling by the cloud.
  examples: ['ERR_INFRA_QUOTA_EXCEEDED ERR_INFRA_RATE_LIMITS_EXCEEDED ERR_INFRA_UNAUTHORIZED']

- id: gardener-code-depleted
  cause: CapacityUnavailable
  scope: [gardener]
  lastResort: true
  codes: [ERR_INFRA_RESOURCES_DEPLETED]
  unless: [ERR_INFRA_QUOTA_EXCEEDED]
  explains: [PermissionDenied, DependencyBlocking, InvalidSpec]
  summary: Gardener takes the error for a lack of capacity in the cloud.
  examples: [ERR_INFRA_RESOURCES_DEPLETED]

- id: gardener-code-quota
  cause: QuotaExceeded
  scope: [gardener]
  lastResort: true
  codes: [ERR_INFRA_QUOTA_EXCEEDED]
  explains: [PermissionDenied, DependencyBlocking, InvalidSpec]
  summary: Gardener takes the error for a quota that is used up.
  examples: ['ERR_INFRA_QUOTA_EXCEEDED ERR_INFRA_UNAUTHORIZED']

- id: gardener-code-unauthenticated
  cause: CredentialsInvalid
  scope: [gardener]
  lastResort: true
  codes: [ERR_INFRA_UNAUTHENTICATED]
  explains: [PermissionDenied, DependencyBlocking, InvalidSpec]
  summary: Gardener takes the error for invalid cloud credentials.
  examples: ['ERR_INFRA_UNAUTHENTICATED ERR_INFRA_UNAUTHORIZED']

- id: gardener-code-unauthorized
  cause: PermissionDenied
  scope: [gardener]
  lastResort: true
  codes: [ERR_INFRA_UNAUTHORIZED, ERR_INFRA_INSUFFICIENT_PRIVILEGES]
  explains: [DependencyBlocking, InvalidSpec]
  summary: Gardener takes the error for a missing permission in the cloud.
  examples: [ERR_INFRA_UNAUTHORIZED]

- id: gardener-code-cleanup
  cause: CleanupBlocked
  scope: [gardener]
  lastResort: true
  codes: [ERR_CLEANUP_CLUSTER_RESOURCES]
  summary: Gardener cannot delete some objects in the cluster.
  examples: [ERR_CLEANUP_CLUSTER_RESOURCES]

- id: gardener-code-webhook
  cause: WebhookFailing
  scope: [gardener]
  lastResort: true
  codes: [ERR_PROBLEMATIC_WEBHOOK]
  unless: ['is problematic']
  summary: Gardener blames a webhook in the cluster.
  examples: [ERR_PROBLEMATIC_WEBHOOK]

- id: gardener-code-dependencies
  cause: DependencyBlocking
  scope: [gardener]
  lastResort: true
  codes: [ERR_INFRA_DEPENDENCIES]
  summary: Gardener guesses that something in the cloud account is in the way.
  examples: [ERR_INFRA_DEPENDENCIES]
  counterexamples: [ERR_RETRYABLE_INFRA_DEPENDENCIES]

- id: gardener-code-configuration
  cause: InvalidSpec
  scope: [gardener]
  lastResort: true
  codes: [ERR_CONFIGURATION_PROBLEM]
  unless: ['in worker group']
  summary: Gardener guesses that the cluster's configuration is at fault.
  examples: [ERR_CONFIGURATION_PROBLEM]
  counterexamples: [ERR_RETRYABLE_CONFIGURATION_PROBLEM]

- id: gardener-cleanup-failed
  cause: CleanupBlocked
  scope: [gardener]
  lastResort: true
  patterns: ['task "(?<task>Cleaning (?:up )?(?:Kubernetes resources|webhooks|extended API groups|shoot namespaces))" failed']
  summary: 'Gardener cannot empty the cluster: the task "{task}" fails.'
  examples: ['task "Cleaning up webhooks" failed: 1 error occurred: * the object changed under us']
