# Keystone, Nova, Neutron, Cinder, Octavia, Glance and Designate. Nova reports a failed build as
# a 500 and Neutron a quota as a 409, so the fault's text decides.

- id: openstack-login-refused
  cause: CredentialsInvalid
  scope: [openstack]
  patterns: ['request you have made requires authentication', 'could not find application credential', 'application credential (?:has|is) expired', 'password is expired and needs to be changed', 'account is (?:locked|disabled) for user', 'expecting to find (?:domain|id or name) in', 'must provide exactly one of DomainID or DomainName', '(?:client|provider|authenticat\w+|openstack|keystone)\b.{0,80}?: (?-i:Authentication failed)',
    'unable to re-authenticate: (?:Expected .{0,200}?but got 401|Authentication failed)', 'invalid user / password', 'could not find (?:user|domain):', 'you must provide exactly one of .{0,60}?to authenticate',
    'is (?:unauthorized for tenant|not authorized for (?:tenant|project))', 'invalid application credential']
  explains: [PermissionDenied, CloudResourceMissing]
  summary: Keystone does not accept the credentials.
  remedy: Check user, password, domain and project, or create a new application credential.
  examples:
    - 'The request you have made requires authentication. (HTTP 401)'
    - 'failed to create the OpenStack client: Authentication failed'

- id: openstack-credentials-absent
  cause: CredentialsMissing
  scope: [openstack]
  patterns: ['missing value auth-url required', 'missing (?:input for argument|environment variable) \[(?:Auth_?URL|OS_\w+|Password|Username)', 'one of .auth_url. or .cloud. must be specified', 'cloud \S+ (?:does not exist in|was not found in) clouds\.yaml', '(?:could not|unable to) (?:find|load) clouds\.yaml', 'must provide a password to authenticate', 'no clouds\.ya?ml (?:file )?(?:was )?found|clouds\.ya?ml\W.{0,30}?(?:not found|no such file)', 'auth plugin requires parameters which were not given', 'you must provide a (?:username|user name|tenant|project)']
  summary: The OpenStack credentials are absent or incomplete.
  remedy: Supply the auth URL, and a user with a password or an application credential.
  examples: ['Missing value auth-url required for auth plugin password']

- id: openstack-policy-forbids
  cause: PermissionDenied
  scope: [openstack]
  codes: [PolicyNotAuthorized]
  patterns: ['policy does(?:n.t| not) allow (?<action>\S+) to be performed', 'policy does not allow this request', '(?<action>rule:[\w:]+)\)* is disallowed by policy', 'not authorized to perform the requested action(?:: (?<action>[\w:]+))?', 'has no access to project',
    'user does not have admin privileges', 'not allowed to (?:create \w+|access \w+) on (?:this|network)', 'failed to create trustee or trust']
  summary: 'OpenStack''s policy forbids the action[ {action}].'
  remedy: Give the user a role in the project that allows it, such as member or load-balancer_member.
  examples:
    - text: "{\"forbidden\": {\"code\": 403, \"message\": \"Policy doesn't allow os_compute_api:servers:create to be performed.\"}}"
      says: servers:create

- id: openstack-service-absent
  cause: AccountNotReady
  scope: [openstack]
  patterns: ['no suitable endpoint could be found in the service catalog', 'endpoint for (?<service>[\w-]+) service (?:in \S+ region )?not found', 'service catalog is empty', 'project is disabled',
    'could not find requested endpoint in service catalog', 'service endpoint not in service catalog', 'required service \S+ is not (?:enabled|available)']
  summary: 'The project''s catalog lacks a needed service[ ({service})] in this region, or the project is disabled.'
  remedy: Compare the region's name with `openstack catalog list`, and have the cloud's operator enable what is missing.
  examples: ['failed to create the load balancer client: No suitable endpoint could be found in the service catalog.']

- id: openstack-quota
  cause: QuotaExceeded
  scope: [openstack]
  codes: ['VolumeSizeExceeds(?:AvailableQuota|Limit)', over_quota, '(?:Snapshot|Port|FloatingIp|Keypair)LimitExceeded']
  patterns: ['quota exceeded for (?:resources: \W+)?(?<quota>\w+(?:, \w+)*)', 'quota has been met for resources: (?<quota>\w+(?: Balancer)?)', 'maximum number of (?<quota>ports|volumes|floating ips|key pairs|metadata items) (?:allowed \((?<limit>\d+)\) )?exceeded', 'exceeds allowed (?<quota>\w+) quota', 'quota exceeded, too many (?<quota>\w+(?: \w+){0,2})',
    'you have reached the maximum clusters per project', 'maximum (?:resources per stack|stacks per tenant)\b.{0,30}?exceeded', 'reached the maximum stacks per']
  unless: ['quota exceeded for quota (?:metric|group)']
  details: ['already used (?<used>\d+) of (?<limit>\d+)', 'quota is (?<limit>\d+\w*) and (?<used>\d+\w*) has been', 'allowed (?<quota>\w+) quota']
  explains: [PermissionDenied]
  summary: 'The project''s quota[ for {quota}] is used up[: {used} of {limit} in use].'
  remedy: 'Free some of the quota[ for {quota}], or have the cloud''s operator raise it. `openstack quota show --usage` lists both.'
  examples:
    - text: '{"forbidden": {"code": 403, "message": "Quota exceeded for cores: Requested 8, but already used 96 of 100 cores"}}'
      says: 'cores is used up: 96 of 100'
    - "{\"NeutronError\": {\"type\": \"OverQuota\", \"message\": \"Quota exceeded for resources: ['floatingip'].\"}}"

- id: openstack-no-host
  cause: CapacityUnavailable
  scope: [openstack]
  codes: [NoValidHost, NoValidBackend, ComputeResourcesUnavailable, NoNetworkAvailable]
  patterns: ['no valid (?:host|backend) was found', 'not enough hosts available', 'insufficient compute resources', 'exhausted all hosts available for retrying', 'no weighed backends available', 'no tenant network is available for allocation',
    'no hosts? (?:were |was )?(?:found|available) (?:to|for) (?:schedul|build)', 'could not find any available weighted backend', 'anti-affinity instance group policy was violated',
    'no available network found in maximum allowed attempts']
  explains: [CloudInternalError]
  summary: OpenStack has no host with room for the request in this zone.
  remedy: Choose another flavor or zone, relax a server group's anti-affinity, or ask the cloud's operator for capacity.
  examples: ['reached unexpected status "ERROR", fault: {Code:500 Message:No valid host was found. There are not enough hosts available.}']

- id: openstack-flavor-missing
  cause: MachineTypeUnavailable
  scope: [openstack]
  codes: [FlavorNotFound]
  patterns: ['flavor (?:with name )?(?<flavor>\S+) (?:could not be found|not found)', '(?:unable to|could not|can ?not|failed to) find flavor(?: with name (?<flavor>[\w.-]+))?', 'no flavor with a name or ID of \W(?<flavor>[\w.-]+)', 'invalid flavorRef', 'no flavors were found', 'openstack_compute_flavor.{0,200}?query returned no results|query returned no results.{0,200}?openstack_compute_flavor',
    'the flavor \((?<flavor>[^)]+)\) could not be found', 'no flavors? matching', 'invalid flavor(?:_id)? provided']
  explains: [CloudResourceMissing, InvalidSpec]
  summary: 'The flavor[ {flavor}] does not exist, or is not shared with the project.'
  remedy: Choose one that `openstack flavor list` shows.
  examples: ['error getting flavor id from flavor name m1.huge: Unable to find flavor with name m1.huge']

- id: openstack-image-missing
  cause: ImageNotFound
  scope: [openstack]
  codes: [ImageNotActive]
  patterns: ['(?:unable to|could not|can ?not) find (?:requested )?image(?: with name (?<image>[\w.-]+))', 'can ?not find requested image', '\bimage (?<image>\S+) (?:could not be found|is not active)', 'no image (?:with (?:the |a )?name|found with ID)', 'no images were found with', 'invalid imageRef', 'invalid image identifier or unable to access', 'block device mapping is invalid: failed to get image', 'query returned no results.{0,200}?openstack_images_image',
    'no images? matching', 'the image \([^)]+\) could not be found', 'image \S+ is (?:unacceptable: image status|deactivated)']
  explains: [CloudResourceMissing, InvalidSpec]
  summary: 'The machine image[ {image}] does not exist in this region, or is not active.'
  remedy: Upload or share the image, or choose one that `openstack image list` shows.
  examples: ['error getting image ID: no image with the name linux-1.2 could be found']

- id: openstack-addresses-used-up
  cause: AddressesExhausted
  scope: [openstack]
  codes: ['IpAddressGenerationFailure\w*', ExternalIpAddressExhausted, 'NoMore(?:Fixed|Floating)Ips', SubnetAllocationError]
  patterns: ['no more IP addresses available', 'unable to find any IP address on external network', 'no fixed IP addresses available', 'no more floating IPs', 'insufficient prefix space to allocate subnet',
    'zero floating IPs available', 'no more available addresses in CIDR']
  details: ['on (?:external )?network (?<network>[0-9a-f-]{4,})']
  summary: 'No free address is left on the network[ {network}].'
  remedy: Release unused ports or floating IPs, or use a larger subnet or another floating pool.
  examples: ['{"NeutronError": {"type": "IpAddressGenerationFailure", "message": "No more IP addresses available on network 0a1b."}}']

- id: openstack-range-conflict
  cause: NetworkConflict
  scope: [openstack]
  codes: ['IpAddress(?:AlreadyAllocated|InUse)', FixedIpAlreadyInUse, OverlappingAllocationPools, GatewayConflictWithAllocationPools, DuplicateIpAddressInAllocation, InvalidIpForNetwork, InvalidIpForSubnet, OutOfBoundsAllocationPool]
  patterns: ['overlaps with (?:another subnet|cidr)', 'IP address \S+ (?:is )?already (?:allocated in subnet|in use)', 'is not a valid IP for (?:the specified subnet|any of the subnets)', 'allocation pool \S+ spans beyond the subnet']
  explains: [InvalidSpec]
  summary: An address or range is already taken on the network or router.
  examples: ['Bad router request: Cidr 10.250.0.0/19 of subnet 0a1b overlaps with cidr 10.250.0.0/16 of subnet 2c3d.']

- id: openstack-resource-missing
  cause: CloudResourceMissing
  scope: [openstack]
  codes: ['(?:Network|Subnet|Router|Port|SecurityGroup|FloatingIP)NotFound', KeypairNotFound, ServerGroupNotFound, 'VolumeTypeNotFound\w*', ExternalNetworkNotFound]
  patterns: ['no router found', 'missing expected router', 'invalid key_name provided', 'unable to find (?<kind>network|subnet|security.group|router) with name', 'no (?<kind>network|subnet|router)s? (?:could be )?found with', 'floating (?:ip )?pool not found', 'instance \S+ could not be found',
    'unable to find (?:keypair|fixed.network|fixed.subnet|external.network)', 'the (?:key|network|subnet|router) \([^)]+\) could not be found', 'volume type (?:with name )?\S+ could not be found',
    'no (?:network|subnet|router|SecurityGroup|keypair) with a name or ID of', 'no external network(?:s)? (?:was |were )?found', 'network \S+ requires a subnet in order to boot']
  summary: 'A network resource that the cluster refers to does not exist[: the {kind}][ ({code})].'
  examples: ['{"NeutronError": {"type": "RouterNotFound", "message": "Router 0a1b could not be found"}}']

- id: openstack-resource-in-use
  cause: DependencyBlocking
  scope: [openstack]
  codes: ['(?:Network|Subnet|Router|SecurityGroup|Port|ServicePort)InUse', 'RouterInterfaceInUseBy\w+', RouterExternalGatewayInUseByFloatingIp]
  patterns: ['one or more ports (?:still in use|have an IP allocation)', 'router \S+ still has ports', 'security group \S+ in use', 'cannot delete load ?balancer \S+ with children', 'as it is required by one or more floating IPs',
    'cluster ?template \S+ is referenced by', 'volume .{0,60}?must not be migrating, attached', 'volume still has \d+ dependent snapshots', 'cannot be deleted directly via the port API', 'port \S+ is still in use']
  summary: 'Ports or floating IPs still use the resource[ ({code})].'
  remedy: Find them with `openstack port list`, and delete the servers, load balancers or shares that own them.
  examples: ['Unable to complete operation on network 0a1b. There are one or more ports still in use on the network.']

- id: openstack-name-ambiguous
  cause: NameConflict
  scope: [openstack]
  codes: [SecurityGroupRuleExists, 'duplicate_(?:zone|recordset)', NeutronClientNoUniqueMatch]
  patterns: ['multiple \w+ matches found for name', 'more than one \w+ exists with the name', 'found \d+ \w+ (?:matching|with (?:the )?name)', 'too many images were found', 'security group rule already exists', 'key pair \S+ already exists', 'your query returned more than one result',
    'multiple (?:security groups|keypairs|images|flavors|subnets|routers) (?:found )?(?:with|matching)', 'more than one \w+ (?:found )?(?:with|matches) (?:the )?name',
    'another listener on this load balancer is already using protocol_port']
  unless: ['found [01] ']
  summary: An OpenStack resource of that name exists already, or more than once.
  remedy: Delete or rename the duplicate, or refer to the resource by its id.
  examples: ["Multiple security_group matches found for name 'alpha', use an ID to be more specific."]

- id: openstack-busy
  cause: OperationInProgress
  scope: [openstack]
  codes: [ActionInProgress]
  patterns: ['is immutable and cannot be updated', 'invalid state PENDING_\w+ of', 'while it is in (?:task_state|vm_state building)', 'already has an action \(\w+\) in progress',
    '(?:loadbalancer|load balancer) \S+ is (?:not ACTIVE|in immutable).{0,40}?PENDING_', 'when status is "?\w+_IN_PROGRESS"? is not supported']
  summary: OpenStack is still working on another change to the resource.
  remedy: Wait. A load balancer that stays in a PENDING state needs the cloud's operator.
  examples: ['but got 409 instead {"faultstring": "Load Balancer 0a1b is immutable and cannot be updated."}']

- id: openstack-throttled
  cause: RateLimited
  scope: [openstack]
  patterns: ['this request was rate-limited', 'too many requests have been sent in a given amount of time']
  summary: OpenStack is throttling API requests.
  examples: ['{"overLimit": {"code": 429, "message": "This request was rate-limited."}}']

- id: openstack-internal
  cause: CloudInternalError
  scope: [openstack]
  weak: true
  codes: [PortBindingFailed, MessagingTimeout, VirtualInterfaceCreateException, computeFault]
  patterns: ['unexpected API error\. Please report', 'internal server error while processing your request', 'binding failed for port', 'failed to allocate the network\(s\)', 'exceeded max scheduling attempts', 'did not finish being created even after we waited', 'server has either erred or is incapable', 'unable to handle the request due to a temporary overloading', 'load ?balancer .{0,60}?(?:has gone into|is in) ERROR (?:state|status)', 'provisioning_status\W{1,4}ERROR', '(?:unexpected|reached unexpected|went to|is in) (?:state|status) \W{0,2}(?-i:ERROR)\b', '(?:instance|server) (?:state \W?ERROR\W? is unexpected|.{0,60}?(?:is in|entered|went into) \W?error\W? (?:state|status))', 'build of instance \S+ (?:aborted|was re-scheduled)',
    'timed out waiting for a reply to message ID', 'provider \W(?:amphora|octavia|ovn)\W reports error', 'service is currently unable to handle the request', 'an unexpected error prevented the server from fulfilling',
    'failed to (?:build|boot) (?:the )?(?:compute instance|amphora)', 'went to status ERROR due to', 'unexpected state .error(?:_\w+)?., wanted target']
  summary: OpenStack failed on its own side.
  remedy: If it lasts, give the request id to the cloud's operator.
  examples:
    - 'Build of instance 0a1b aborted: Failed to allocate the network(s), not rescheduling.'
    - 'waiting for the server: unexpected state ''ERROR'', wanted target ''ACTIVE'''

- id: openstack-setting-rejected
  cause: InvalidSpec
  scope: [openstack]
  codes: ['Flavor(?:Disk|Memory)(?:TooSmall|Smaller\w+)', StackValidationFailed, UserParameterMissing, UnknownUserParameter, OSDistroFieldNotFound, ClusterTypeNotSupported]
  patterns: ['flavor.s (?:disk|memory) is (?:too small|smaller than)', 'requested availability zone is not available', 'availability zone \S+ is invalid', 'multiple possible networks found', 'only volume-backed servers are allowed', 'volume is smaller than the minimum size', 'invalid input for field/attribute', 'unrecognized attribute\(s\)',
    'doesn.t contain os.distro field', 'cluster type \([^)]+\) not supported', 'port security must be enabled', 'requires? port_security_enabled and subnet', 'is not (?:a valid|an) external network', 'provider ''\w+'' is not enabled',
    'provider \S+ does not support a requested', 'invalid input for (?:operation|\w+\. Reason)', 'invalid input provided for argument', 'user.?data too large']
  unless: ['overlaps with|could not be found']
  summary: OpenStack rejects a setting of the cluster.
  remedy: Correct the setting that the evidence names.
  examples: ["{\"badRequest\": {\"code\": 400, \"message\": \"Flavor's disk is too small for requested image.\"}}"]
