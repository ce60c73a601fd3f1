# Compute Engine, IAM, OAuth and GKE. Google answers 403 for quotas, throttling, disabled APIs
# and billing as well as for permissions, so the reason decides.

- id: gcp-credentials-rejected
  cause: CredentialsInvalid
  scope: [gcp]
  codes: [ACCESS_TOKEN_EXPIRED, ACCOUNT_STATE_INVALID, authError, invalid_rapt, disabled_client, API_KEY_INVALID, ACCESS_TOKEN_TYPE_UNSUPPORTED]
  patterns: ['invalid JWT(?: signature|:)', 'request had invalid authentication credentials', 'invalid grant: account not found', 'token has been expired or revoked', 'private key should be a PEM or plain PKCS', 'problem refreshing your current auth tokens', 'oauth2: cannot fetch token: 40[01]',
    'invalid OAuth scope or ID token audience', 'OAuth client was (?:not found|deleted|disabled)']
  summary: Google does not accept the service account's key or token.
  remedy: Check that the service account exists and is enabled, and store a new key for it.
  examples: ['oauth2: cannot fetch token: 400 Bad Request Response: {"error":"invalid_grant","error_description":"Invalid JWT Signature."}']

- id: gcp-credentials-absent
  cause: CredentialsMissing
  scope: [gcp]
  codes: [DefaultCredentialsError, CREDENTIALS_MISSING]
  patterns: ['could not find default credentials', 'default credentials (?:were not found|are not available)', 'do not currently have an active account selected', 'request is missing required authentication credential', 'error getting credentials using GOOGLE_APPLICATION_CREDENTIALS']
  summary: No Google Cloud credentials were found.
  remedy: Supply a service account key or a workload identity to the caller.
  examples: ['google: could not find default credentials.']

- id: gcp-api-disabled
  cause: AccountNotReady
  scope: [gcp]
  codes: [accessNotConfigured, SERVICE_DISABLED]
  patterns: ['has not been used in project \S+ before or it is disabled', 'access not configured', 'API \S* ?(?:is )?not enabled (?:on|for|in) (?:the |this )?project', 'should enable service:(?<api>[\w.]+)', 'is not fully initialized with the default service accounts',
    'API \[[\w.]+\] not enabled']
  details: ['\b(?<api>\w+\.googleapis\.com)/overview', 'API \[(?<api>[\w.]+)\]']
  explains: [PermissionDenied]
  summary: 'An API[ ({api})] is not enabled in the project.'
  remedy: 'Enable it with `gcloud services enable[ {api}]`.'
  examples:
    - text: 'googleapi: Error 403: Compute Engine API has not been used in project 1 before or it is disabled. Enable it by visiting https://console.example.com/apis/api/compute.googleapis.com/overview, accessNotConfigured'
      says: compute.googleapis.com

- id: gcp-project-unusable
  cause: AccountNotReady
  scope: [gcp]
  codes: [BILLING_DISABLED, CONSUMER_SUSPENDED, CONSUMER_INVALID, UREQ_PROJECT_BILLING_NOT_FOUND, billingNotEnabled, accountDisabled, PROJECT_DELETED]
  patterns: ['inactive billing state', 'billing (?:must be|to be|is not) enabled', 'billing account for (?:the owning )?project .{0,40}?is (?:disabled|not found|not open)', '(?:project|consumer) \S+ has been (?:suspended|deleted)', 'project \S+ (?:is|has been) scheduled for deletion', 'billing account is currently in the free tier', '(?:Kubernetes|Compute|Container) Engine API (?:is not enabled|has not been)|project \S+ (?:is not found|not found) and cannot be used for API calls',
    'project \S+ is not (?:active|allowlisted|whitelisted)', 'billing account .{0,60}?is (?:closed|delinquent|disabled in state)']
  explains: [PermissionDenied]
  summary: The project has no active billing account, or is suspended.
  remedy: Link an open billing account to the project, or have it reinstated.
  examples: ['googleapi: Error 403: Project 1 cannot accept requests to insert while in an inactive billing state., forbidden']

- id: gcp-permission
  cause: PermissionDenied
  scope: [gcp]
  codes: [IAM_PERMISSION_DENIED, SERVICE_ACCOUNT_ACCESS_DENIED, insufficientPermissions, ACCESS_TOKEN_SCOPE_INSUFFICIENT, PERMISSIONS_ERROR, USER_PROJECT_DENIED]
  patterns: ['required \W(?<permission>\w+\.[\w.]+)\W permission', 'permission \W?(?<permission>\w+\.\w+\.\w+)\W? (?:denied|is required)', 'does not have (?<permission>\w+\.\w+\.\w+) access', 'caller does not have permission', 'does not have access to service account', 'insufficient authentication scopes', 'missing (?:edit|necessary) permissions? ',
    'required \W(?<permission>\w+\.[\w.]+)\W permission\(s\)', 'does not have permission to access (?:project|\w+ instance)', 'must have permission to act as service account',
    'Kubernetes Engine service account is missing required permissions', 'service account \S+ (?:does not have|is missing|lacks) (?:the )?(?:required )?permission', 'Google Compute Engine: Required \W']
  details: ['\b(?<permission>iam\.serviceAccountUser)']
  summary: 'The Google Cloud identity lacks a permission[: {permission}].'
  remedy: 'Grant the service account a role that includes the permission[ {permission}].'
  examples:
    - text: "googleapi: Error 403: Required 'compute.disks.create' permission for 'projects/example', forbidden"
      says: compute.disks.create

- id: gcp-policy-forbids
  cause: PermissionDenied
  scope: [gcp]
  codes: [SECURITY_POLICY_VIOLATED, vpcServiceControls, orgPolicyConstraintFailed]
  patterns: ['constraint \W?(?<constraint>constraints/[\w.]+)\W? violated', 'violates constraint \W?(?<constraint>[\w./]*\w)', 'prohibited by organization.s policy', 'key creation is not allowed on this service account']
  summary: 'An organization policy forbids the request[: {constraint}].'
  remedy: Meet the constraint, or have the organization's administrator exempt the project.
  examples:
    - text: 'googleapi: Error 412: Constraint constraints/compute.vmCanIpForward violated for project example., conditionNotMet'
      says: compute.vmCanIpForward

- id: gcp-throttled
  cause: RateLimited
  scope: [gcp]
  codes: [rateLimitExceeded, userRateLimitExceeded, RATE_LIMIT_EXCEEDED, RESOURCE_OPERATION_RATE_EXCEEDED]
  patterns: ['quota exceeded for quota (?:metric|group) .{0,160}?per (?:minute|second|100 seconds|user)', 'operation rate exceeded for resource']
  details: ["quota (?:metric|group) '(?<metric>[^']+)'"]
  explains: [QuotaExceeded, PermissionDenied]
  summary: 'Google Cloud is throttling API requests[: {metric}].'
  examples: ["googleapi: Error 403: Quota exceeded for quota metric 'Read requests' and limit 'Read requests per minute', rateLimitExceeded"]

- id: gcp-quota
  cause: QuotaExceeded
  scope: [gcp]
  codes: ['(?:GCE_)?QUOTA_EXCEEDED', quotaExceeded]
  patterns: ['quota \W(?<quota>[\w-]+)\W exceeded\. Limit', 'insufficient (?:regional |project )?quota to satisfy request', 'maximum number of service accounts on project',
    'quota \W(?<quota>(?-i:[A-Z][A-Z\d_]+))\W exceeded', 'exceeded (?:your|the) allotted project quota', 'exceeded limit \W(?<quota>(?-i:[A-Z][A-Z\d_]+))']
  details: ['quota \W(?<quota>[\w-]+)\W exceeded', 'resource \W(?<quota>(?-i:[A-Z][A-Z\d_]+))\W', 'Limit: (?<limit>\d+)', 'has a quota of \W(?<limit>\d+)', 'in region (?<region>[a-z]+-[a-z]+\d+)']
  explains: [PermissionDenied]
  summary: 'The Google Cloud quota[ {quota}] is used up[ in {region}][: its limit is {limit}].'
  remedy: 'Raise the quota[ {quota}][ in {region}] under IAM & Admin, Quotas, or free some of it.'
  examples:
    - text: "[{QUOTA_EXCEEDED Quota 'SSD_TOTAL_GB' exceeded. Limit: 500.0 in region europe-west3. [] []}]"
      says: 'SSD_TOTAL_GB is used up in europe-west3: its limit is 500'

- id: gcp-stock-out
  cause: CapacityUnavailable
  scope: [gcp]
  codes: ['(?:ZONE_|REGION_)?RESOURCE_POOL_EXHAUSTED\w*', GCE_STOCKOUT]
  patterns: ['does not have enough resources available to fulfill', 'VM instance .{0,80}?is currently unavailable in the', 'GCE out of resources',
    'try a different (?:zone|location), or try again later', 'specified reservation .{0,80}?does not have available resources']
  details: ['zones/(?<zone>[a-z]+-[a-z]+\d+-[a-z])']
  explains: [QuotaExceeded]
  summary: 'Google Cloud has no capacity for this machine type[ in {zone}] at the moment.'
  examples:
    - text: "ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS The zone 'projects/example/zones/us-central1-a' does not have enough resources available to fulfill the request."
      says: us-central1-a

- id: gcp-machine-type-not-offered
  cause: MachineTypeUnavailable
  scope: [gcp]
  patterns: ['machine type with name \W(?<type>[\w-]+)\W does not exist', '(?:machineTypes|acceleratorTypes)/(?<type>[\w-]+)\W was not found', '(?:machine|accelerator) type \W?(?<type>[\w-]+)\W? (?:does not exist|is not (?:supported|available)) in', 'invalid machine type']
  details: ['in zone \W?(?<zone>[\w-]+)']
  explains: [InvalidSpec, CloudResourceMissing]
  summary: 'The machine or accelerator type[ {type}] is not offered in the zone[ {zone}].'
  remedy: Choose a type and zone that `gcloud compute machine-types list` shows.
  examples: ["googleapi: Error 400: Invalid value for field 'resource.machineType': Machine type with name 'c3-standard-4' does not exist in zone 'europe-west3-a'., invalid"]

- id: gcp-image-missing
  cause: ImageNotFound
  scope: [gcp]
  patterns: ['global/images/(?<image>[\w/-]+)\W (?:was not found|is obsolete)', 'referenced image resource cannot be found', 'could not find image or family']
  explains: [InvalidSpec, CloudResourceMissing]
  summary: 'The machine image[ {image}] does not exist, or is obsolete.'
  examples: ["googleapi: Error 404: The resource 'projects/example/global/images/linux-1' was not found, notFound"]

- id: gcp-range-full
  cause: AddressesExhausted
  scope: [gcp]
  codes: ['IP_SPACE_EXHAUSTED\w*']
  patterns: ['IP space of \S+ is exhausted', 'does not have available private IP space', 'couldn.t find free blocks in allocated IP ranges',
    '(?:pod|secondary) (?:ip )?(?:address )?range .{0,80}?(?:is too small|not large enough|exhausted)', 'does not have enough (?:free|available) IP space']
  details: ['subnetworks/(?<subnet>[\w-]+)']
  summary: 'No free address is left in the subnet[ {subnet}] or its secondary range.'
  examples: ["IP_SPACE_EXHAUSTED IP space of 'projects/example/regions/us-east1/subnetworks/nodes' is exhausted."]

- id: gcp-range-conflict
  cause: NetworkConflict
  scope: [gcp]
  patterns: ['invalid IPCidrRange: (?<range>\S+) conflicts with', 'conflicts with existing subnetwork', 'overlaps with (?:an IP range|an existing (?:network|subnet)|the existing)', 'hides the (?:reserved )?address space of the network', 'secondary range \S+ is already (?:used|in use) by', 'requested CIDR (?<range>\S+) .{0,30}?is not available in network',
    '(?:master|control plane).{0,60}?(?:cidr|range).{0,60}?overlaps with', 'an IP range in the (?:peer|local) network .{0,60}?overlaps', 'specified IP address is already in-use', 'is not within the range of subnetwork']
  explains: [InvalidSpec]
  summary: 'The range[ {range}] collides with another in the network or a peered one.'
  examples: ["googleapi: Error 400: Invalid IPCidrRange: 10.250.0.0/16 conflicts with existing subnetwork 'nodes' in region 'us-east1'., invalid"]

- id: gcp-resource-missing
  cause: CloudResourceMissing
  scope: [gcp]
  codes: [RESOURCE_NOT_FOUND]
  patterns: ['resource \Wprojects/(?<object>[\w./-]+)\W was not found', 'not found: projects/(?<object>[\w/-]+)', 'referenced \w+ resource cannot be found', 'could not locate user-managed', 'secondary range \S+ (?:does not exist|not found)',
    'service account \S+@\S+ does not exist', '(?:network|subnetwork) "[^"]+" does not exist', 'no cluster named \S+ in', 'managedZone\W resource named \S+ does not exist']
  unless: ['global/images/|machineTypes/|acceleratorTypes/|referenced (?:image|diskType|machineType|acceleratorType) resource']
  summary: 'A Google Cloud resource that the cluster refers to does not exist[: {object}].'
  examples:
    - text: "googleapi: Error 404: The resource 'projects/example/global/networks/shared' was not found, notFound"
      says: networks/shared

- id: gcp-resource-in-use
  cause: DependencyBlocking
  scope: [gcp]
  codes: [resourceInUseByAnotherResource, RESOURCE_IN_USE_BY_ANOTHER_RESOURCE, containerNotEmpty]
  patterns: ['is already being used by', 'resource cannot be deleted if it.s protected against deletion', 'cannot destroy cluster because deletion_protection',
    'producer services .{0,60}?are still using this connection', 'subnetwork resource .{0,200}?is (?:currently )?in use by']
  unless: ['AttachVolume|FailedAttachVolume']
  details: ['being used by \W(?:projects/[\w-]+/)?(?<holder>[\w./-]+)']
  summary: 'A Google Cloud resource is protected or still in use[ by {holder}].'
  remedy: Delete the resource that uses it, often a firewall rule or route left by a load balancer, or lift its deletion protection.
  examples:
    - text: "The network resource 'projects/example/global/networks/alpha' is already being used by 'projects/example/global/firewalls/k8s-fw-1'"
      says: firewalls/k8s-fw-1

- id: gcp-name-taken
  cause: NameConflict
  scope: [gcp]
  codes: [alreadyExists, '(?:RESOURCE_)?ALREADY_EXISTS']
  patterns: ['resource \Wprojects/(?<object>[\w./-]+)\W already exists', 'already exists: projects/(?<object>[\w/-]+)', 'already exists within project',
    'requested entity already exists', 'previous request to create the named bucket succeeded', 'requested bucket name is not available']
  summary: 'A Google Cloud resource of that name exists already[: {object}].'
  examples: ["googleapi: Error 409: The resource 'projects/example/global/networks/alpha' already exists, alreadyExists"]

- id: gcp-busy
  cause: OperationInProgress
  scope: [gcp]
  codes: [resourceNotReady, RESOURCE_NOT_READY, CLUSTER_ALREADY_HAS_OPERATION]
  patterns: ['please wait and try again once it(?: is|.s) done', 'cluster is running incompatible operation', 'resource \Wprojects/\S+ is not ready', 'there were concurrent policy changes', 'peering operation in progress', 'route operation in progress', 'cluster is currently being created, deleted, updated or repaired',
    'operation operation-\S+ is currently (?:\w+ing)', 'cluster is currently being upgraded']
  summary: Google Cloud is still working on another change to the resource.
  examples: ['googleapi: Error 400: Operation operation-1 is currently creating a node pool for cluster alpha. Please wait and try again once it is done., failedPrecondition']

- id: gcp-internal
  cause: CloudInternalError
  scope: [gcp]
  weak: true
  codes: [backendError, internalError]
  patterns: ['internal error\. Please try again or contact Google Support', '\{INTERNAL_ERROR ', 'code\W{1,4}(?-i:INTERNAL_ERROR)', 'OperationError: code=13,|Google Compute Engine: Internal error']
  summary: Google Cloud failed on its own side.
  examples: ['googleapi: Error 503: Internal error. Please try again or contact Google Support., backendError']

- id: gcp-gke-version
  cause: UnsupportedVersion
  scope: [gcp]
  patterns: ['(?:master|node|cluster) version \W?(?<version>[\w.-]+)\W? is unsupported', 'no valid versions with the prefix \W(?<version>[\w.-]+)', 'master cannot be upgraded to', 'node version \S+ must not have a greater (?:minor )?version than master', 'unsupported (?:master|node) version', 'node version .{0,40}?cannot be greater than|cannot upgrade more than a minor version|is not a (?:valid|supported) (?:master|node|cluster) version',
    '(?:master|node) version \S+ (?:is not|must be) (?:supported|available|within)', 'version \S+ is (?:invalid|not available) (?:for|in) (?:the )?(?:\w+ )?(?:release )?channel']
  summary: 'GKE does not offer the version[ {version}], or not as the next step.'
  remedy: Choose a version that `gcloud container get-server-config` lists for the channel.
  examples: ['googleapi: Error 400: Master version "1.24.9-gke.100" is unsupported., badRequest']

- id: gcp-field-rejected
  cause: InvalidSpec
  scope: [gcp]
  weak: true
  patterns: ['invalid value for field \W(?<parameter>[\w.\[\]]+)', 'disk type cannot be used by \S+ machine type', 'cannot be smaller than the image size', 'unknown zone\b', 'location \S+ (?:does not exist|is not found or access is unauthorized)',
    'invalid JSON payload received\. Unknown name', 'must specify a field to update', 'required field \Wresource\.[\w.]+\W not specified', 'is not (?:allowed|supported) (?:on|in|for) (?:GKE )?Autopilot']
  summary: 'Google Cloud rejects a value in the request[: {parameter}].'
  remedy: 'Correct the setting[ behind {parameter}] as the evidence asks.'
  examples:
    - text: "googleapi: Error 400: Invalid value for field 'resource.disks[0].initializeParams.diskSizeGb': '5'., invalid"
      says: diskSizeGb

- id: gcp-nodes-never-join
  cause: NodeJoinTimeout
  scope: [gcp]
  patterns: ['only (?<joined>\d+) nodes out of (?<wanted>\d+) have registered', 'nodes? (?:out of \d+ )?(?:have|has) (?:not )?registered; cluster may be unhealthy', 'all cluster resources were brought up, but:? .{0,80}?(?:have|has) not (?:yet )?registered']
  summary: 'Instances started, but did not join the cluster[: {joined} of {wanted} registered].'
  remedy: The cause lies deeper. Read an instance's serial console, and check its service account, routes and firewall rules.
  examples: ['All cluster resources were brought up, but: only 0 nodes out of 3 have registered; cluster may be unhealthy.']

- id: gcp-disk-type-unknown
  cause: InvalidSpec
  scope: [gcp]
  patterns: ['referenced diskType resource cannot be found']
  details: ['diskTypes/(?<type>[\w-]+)']
  summary: 'The disk type[ {type}] does not exist in that zone.'
  examples:
    - text: "Invalid value for field 'diskType': 'zones/europe-west3-a/diskTypes/pd-fast'. The referenced diskType resource cannot be found."
      says: pd-fast
