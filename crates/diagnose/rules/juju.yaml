# Juju: bootstrap, provisioning and `juju status`.

- id: juju-credential-rejected
  cause: CredentialsInvalid
  scope: [juju]
  patterns: ['cloud credential (?:\S+ )?is not valid', 'provided credentials could not be validated', 'authentication failed\.? Please ensure', 'invalid entity name or password', 'credential (?:\S+ )?(?:is )?not valid for (?:cloud|model)|model credential (?:is )?(?:not valid|invalid)|authorization error: .(?:Invalid access token|Expired timestamp)']
  summary: The cloud or the controller does not accept Juju's credential.
  remedy: Replace it with `juju update-credential`, or log in again.
  examples: ['suspended since cloud credential is not valid']

- id: juju-credential-absent
  cause: CredentialsMissing
  scope: [juju]
  patterns: ['credentials for cloud \S+ not found', 'detecting credentials for \S+ cloud provider: .{0,80}?not found', 'no credential specified', 'credential "[^"]+" (?:for cloud \S+ )?not found|no (?:local )?credentials? (?:found |defined |stored )?for cloud']
  summary: Juju has no credential for the cloud.
  remedy: Add one with `juju add-credential` or `juju autoload-credentials`.
  examples: ['ERROR detecting credentials for "aws" cloud provider: credentials not found']

- id: juju-no-image
  cause: ImageNotFound
  scope: [juju]
  patterns: ['no image metadata found', 'no (?:metadata for )?"[^"]+" images in (?<region>[\w-]+)', 'index file has no data for cloud', 'no matching image found', 'no (?:OS )?images? found for (?:location|region|series)|failed to get image \S+ from any source|image not imported', 'no matching (?:lxd )?image\w* (?:for|in)|unable to (?:locate|find) (?:an )?image (?:for|with) (?:series|base|alias)|couldn.t find (?:the )?requested image|is not a valid distro_series']
  summary: 'Juju finds no image for the base[ in {region}].'
  remedy: Choose a base that the cloud offers, or publish one with `juju metadata generate-image` and pass `--metadata-source`.
  examples: ['ERROR failed to bootstrap model: no image metadata found']

- id: juju-no-instance-type
  cause: MachineTypeUnavailable
  scope: [juju]
  patterns: ['no instance types in (?<region>\S+) matching constraints', 'invalid constraint value: instance-type=', 'invalid (?:AWS instance type|Openstack flavour) "']
  summary: 'No instance type[ in {region}] meets the constraints.'
  remedy: Relax the constraints, or name a type that the region offers.
  examples: ['no instance types in eu-west-1 matching constraints "cores=512"']

- id: juju-no-machine
  cause: CapacityUnavailable
  patterns: ['no available machine matches constraints', 'no matching node is available', 'failed to acquire node: .{0,60}?no (?:machine|node)s? available', 'cannot run instances?: .{0,80}?409 conflict|no machine with system ID \S+ is available|no available node matches constraints']
  summary: MAAS has no ready machine that meets the constraints.
  remedy: Commission or release a machine, or relax the constraints, tags and zone.
  examples: ["failed to acquire node: No available machine matches constraints: [('mem', ['3584'])]"]

- id: juju-version
  cause: UnsupportedVersion
  scope: [juju]
  patterns: ['no (?:matching )?(?:agent binaries|tools) (?:are )?available', 'no packaged binary found', '(?:series|base) "[^"]+" (?:is )?not supported', 'charm requires (?:feature "juju"|Juju version)', 'juju client not compatible with server', 'use --force to override: .{0,40}?not supported', 'series "?[\w.]+"? (?:is )?not supported by (?:the )?charm|base \S+ (?:is )?not supported|charm does not support (?:series|base)|unknown object type "\w+" \(not implemented\)', 'cannot (?:upgrade|migrate) (?:\S+ ){0,3}(?:model|controller).{0,80}?(?:newer|higher|lower|older) (?:version|than)|charm feature requirements cannot be met|not available (?:for|on) (?:base|series) |client and controller versions? (?:\w+ )?(?:differ|incompatible)']
  summary: The versions of Juju, its agent, the base and the charm do not go together.
  remedy: Choose a base and an agent version that this Juju release supports, and check the way to its agent stream.
  examples: ['ERROR failed to bootstrap model: no matching agent binaries available']

- id: juju-no-storage
  cause: VolumeUnavailable
  scope: [juju]
  patterns: ['no storage is available for the k8s', 'storage class \S+ (?:not found|required)', 'juju needs to know what storage class', 'required addons not enabled for microk8s']
  summary: The cluster has no storage class for Juju.
  remedy: Install a default storage class, or name one with `juju add-k8s --storage`.
  examples: ['ERROR Juju needs to know what storage class to use to provision workload storage']

- id: juju-name-taken
  cause: NameConflict
  scope: [juju]
  patterns: ['(?:controller|model) "(?<name>[^"]+)" (?:for \S+ )?already exists', 'a controller called "(?<name>[^"]+)" already exists']
  summary: 'A controller or model of that name[ ({name})] exists already.'
  remedy: Choose another name, or remove the old one.
  examples: ['ERROR controller "alpha" already exists']

- id: juju-controller-unreachable
  cause: EndpointUnreachable
  scope: [juju]
  patterns: ['unable to contact api server after', 'waited for \w+ without being able to connect', 'unable to connect to API: ', 'api connection open timed out', 'cannot connect to (?:API|any address)|no reachable servers|no API addresses']
  summary: Juju cannot reach its controller machine.
  remedy: The cause lies deeper. Check that ports 22 and 17070 are open to it, and whether it was recreated under another address.
  examples: ['ERROR unable to contact api server after 61 attempts: try was stopped']

- id: juju-untrusted
  cause: ClusterUnauthorized
  scope: [juju]
  patterns: ['try: .juju trust ', 'run .juju trust ', 'permission denied \(unauthorized access\)']
  explains: [PermissionDenied]
  summary: The charm or the user lacks access to the cluster or the model.
  remedy: Give a charm access with `juju trust`, and a user with `juju grant`.
  examples: ['ERROR permission denied (unauthorized access)']

- id: juju-upgrading
  cause: OperationInProgress
  scope: [juju]
  patterns: ['(?:upgrade|migration) in progress - Juju functionality is limited', 'model is being migrated', 'login failed because upgrade is in progress']
  summary: The controller or the model is being upgraded or migrated.
  examples: ['ERROR login failed because upgrade is in progress']

- id: juju-bootstrap-failed
  cause: BootstrapFailed
  scope: [juju]
  patterns: ['failed to bootstrap model: (?:subprocess encountered error|waited for \w+ without getting any addresses|bootstrap instance started but did not change)', 'timed out waiting for controller pod', 'bootstrap instance started but did not change to Deployed', 'node operation .Deploying. timed out']
  yieldsTo: [EndpointUnreachable]
  summary: The controller's machine or pod did not come up.
  remedy: The cause lies deeper. Bootstrap with `--debug --keep-broken`, and read cloud-init's log or the pod's events.
  examples: ['ERROR failed to bootstrap model: subprocess encountered error code 1']

- id: juju-host-unfit
  cause: HostPrerequisiteUnmet
  scope: [juju]
  patterns: ['can.t connect to the local LXD server', 'LXD (?:socket not found|is not (?:installed|running|configured))', 'juju (?:does not|doesn.t) support ipv6', 'no (?:root (?:disk )?device could be found|storage pool found)', 'missing source \S+ for disk', 'microk8s is not (?:installed|running)', 'machine is already provisioned', 'can only work with strictly confined microk8s', 'system does not fully support snapd', 'kvm container creation failed', 'ERROR microk8s: running: false', 'permission denied, are you in the lxd group|lxdbr0 has no ipv4|is not a snap cgroup|no network device found with nictype']
  summary: The host's LXD, MicroK8s or snapd is not set up as Juju needs it.
  remedy: Install and initialise it as the evidence says, and put the user in its group.
  examples: ["ERROR can't connect to the local LXD server: LXD socket not found"]

- id: juju-removal-blocked
  cause: CleanupBlocked
  scope: [juju]
  patterns: ['waiting for units to leave scope', 'cannot destroy controller with hosted models', 'the controller has live models', 'model has (?:the following )?persistent storage', 'errors were encountered during destroying the model', 'model (?:is )?not empty, found \d+']
  summary: What a model or controller still holds keeps it from being destroyed.
  remedy: Resolve the units in error, and say what is to happen with `--destroy-all-models` or `--destroy-storage`.
  examples: ['ERROR cannot destroy controller with hosted models']

- id: juju-request-invalid
  cause: InvalidSpec
  scope: [juju]
  weak: true
  patterns: ['provided bundle has the following errors', 'ERROR (?:unknown cloud|invalid constraint|bad \S+ constraint|unknown option|options provided but not supported)', 'cannot resolve (?:charm or bundle|charm URL|URL) ', 'application "[^"]+" has no "[^"]+" relation', 'no relations found', 'availability zone "[^"]+" not valid', 'region "[^"]+" (?:in cloud \S+ )?not (?:valid|found)', 'ERROR (?:\w+ ){0,4}(?:application name|model name|channel|placement|endpoint|storage pool|space) "[^"]*" (?:not valid|is not valid)|ambiguous relation: |unknown placement directive|cannot add units? .{0,40}?subordinate|option "[\w.-]+" expected (?:int|string|boolean|float)|ERROR unrecognized (?:args|command)', 'invalid charm or bundle at|charm or bundle not found|exceed its maximum relation limit|ERROR cloud \S+ not found|no charm was found at']
  summary: Juju rejects the bundle, charm, cloud or constraint that it was given.
  remedy: Correct the setting that the evidence names.
  examples: ['ERROR unknown cloud "moon", please try "juju update-public-clouds"']

- id: juju-unit-failed
  cause: ComponentUnhealthy
  scope: [juju]
  patterns: ['hook failed: "(?<hook>[\w-]+)"', 'hook "(?<hook>[\w-]+)" \(via (?:hook dispatching script|explicit, bespoke hook script)[^)]*\) failed', 'agent (?:is )?lost, see', 'agent is not communicating with the server', 'waiting for (?:\d+ )?kube-system pods? to start|some applications failed to start successfully', 'juju-log (?:\S+ )?(?:hook error:|uncaught exception while in charm code)']
  summary: 'A unit or its agent has failed[, in its hook {hook}].'
  remedy: The cause lies deeper. Read `juju debug-log --replay` for the unit, then run `juju resolved`.
  examples: ['etcd/0* error idle 1 192.0.2.5 hook failed: "config-changed"']

- id: juju-install-failed
  cause: BootstrapFailed
  scope: [juju]
  patterns: ['hook failed: "install"']
  explains: [ComponentUnhealthy]
  summary: A unit could not be installed on its machine.
  remedy: The cause lies deeper. Read `juju debug-log --replay` for the unit, then run `juju resolved`.
  examples: ['etcd/0* error idle 1 192.0.2.5 hook failed: "install"']
