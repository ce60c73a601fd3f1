# What the clouds have in common: shared identifiers, then families of identifiers and of
# sentences, then HTTP statuses. Each tier yields to the one before it, and to a cloud's own rules.

- id: cloud-throttled
  cause: RateLimited
  codes: [ThrottlingException, ThrottledException, 'TooManyRequests(?:Exception|Received)?', '\w*RequestsThrottled', '\w*RequestThrottled', '\w*RateLimitExceeded', 'Throttling\.[A-Z]\w+',
    '\w+Throttled(?:Exception|Error)', rate_limit_exceeded, too_many_requests, 'RequestLimitExceeded\.\w+']
  patterns: ['(?-i:\bThrottling)[:")]', 'code\W{1,4}(?-i:Throttling)\b', '\brate exceeded', 'rate limit (?:for \w+ API )?(?:was |has been |is )?(?:exceeded|reached)', 'request (?:is being|was|has been) throttled', '\b429 too many requests', 'too many requests (?:have been|were) received']
  unless: ['disruption budget', 'pull rate limit', 'Throttling request took']
  explains: [QuotaExceeded, PermissionDenied]
  summary: 'The provider is throttling API requests[ ({code})].'
  examples:
    - 'error listing hosted zones: Throttling: Rate exceeded status code: 400, request id: 0'
    - 'Status=429 Code="OperationNotAllowed" Message="…" Details=[{"code":"TooManyRequests"}]'
    - 'SDK.ServerError ErrorCode: Throttling.User Message: Request was denied due to user flow control.'
  counterexamples:
    - 'I0304 09:12:44.120033 1 request.go:655] Throttling request took 1.04s, request: GET:https://192.0.2.1/apis'
    - 'configmap/throttling-settings created'

- id: cloud-signature-rejected
  cause: CredentialsInvalid
  codes: [SignatureDoesNotMatch, InvalidAccessKeyId, InvalidSecretAccessKey, 'IncompleteSignature(?:Exception)?', InvalidSignatureException]
  patterns: ['request signature we calculated does not match', 'access key id you provided does not exist', 'specified signature is not matched']
  explains: [PermissionDenied]
  summary: 'The access key is unknown, or its secret is wrong[ ({code})].'
  remedy: Store a valid pair of key id and secret, with no stray space or line break.
  examples:
    - 'api error SignatureDoesNotMatch: The request signature we calculated does not match the signature you provided.'
    - 'SDK.ServerError ErrorCode: InvalidAccessKeyId.NotFound Message: Specified access key is not found.'

- id: cloud-token-refused
  cause: CredentialsInvalid
  codes: [invalid_client, invalid_grant, unauthorized_client]
  patterns: ['invalid (?:access|api) token', 'access token (?:has|is) (?:expired|invalid)']
  summary: 'The identity provider refuses the credentials[ ({code})].'
  examples:
    - 'oauth2: cannot fetch token: 400 Bad Request Response: {"error":"invalid_grant"}'
    - 'could not list zones: 403 Forbidden {"errors":[{"code":9109,"message":"Invalid access token"}]}'

- id: cloud-dependency-violation
  cause: DependencyBlocking
  codes: ['DependencyViolation(?:\.\w+)?', 'DeleteConflict(?:\.\w+)*']
  patterns: ['has dependencies and cannot be deleted', 'has a dependent object', 'has some mapped public address']
  details: ['\b(?<object>(?:vpc|subnet|sg|rtb|igw|eni|dopt|acl|vsw|ngw)-[0-9a-z]{4,})']
  summary: 'Other cloud resources still depend on the one to be removed[: {object}].'
  remedy: 'Delete what was created in or attached to it[ ({object})] from outside, such as load balancers, network interfaces, peerings, endpoints and policies.'
  examples:
    - text: "api error DependencyViolation: The subnet 'subnet-0a1b2c' has dependencies and cannot be deleted."
      says: subnet-0a1b2c
    - 'DeleteConflict: Cannot delete entity, must detach all policies first. status code: 409'
    - 'ErrorCode: DependencyViolation.NetworkInterface'

- id: cloud-family-quota
  cause: QuotaExceeded
  weak: true
  codes: ['\w*LimitExceeded\w*', '\w*Quota(?:Exceed|Reached)\w*(?:\.\w+)?', '\w+LimitReached', '\w+CountExceeded', 'TooMany[A-Z]\w+', 'Insufficient\w*Quota', '\w*OverQuota',
    '[\w.]*(?:Exceeds?\w*(?:Limit|Quota|Maximum)|(?:Max|Maximum)[A-Z]\w+(?:Reached|Exceeded)|Quota\w*(?:Insufficient|NotEnough|Exhausted|Full)|OutOfQuota|NumberExceed)\w*', OverLimit]
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>\w*(?:quotas?_(?:exceeded|reached)|limit_(?:exceeded|reached)|exceeds_\w*quota))\b']
  when: &cloud-error ['\b(?:error|failed|unable to|cannot|could not)\b|(?-i:[a-z][A-Z][\w.]+): |status ?code\W{0,4}[045a-z]|error ?code|\bcode\W{1,4}(?:[a-df-z]|e[^x]|ex[^i]|exis)|error occurred \(|request ?id|googleapi|NeutronError|SDK\.?\w*Error|Error: \(|(?-i:\b[A-Z][a-z]+[A-Z.][\w.]+: [A-Z])|unexpected status \d|(?-i:\([A-Z]\w+\) [A-Z])|(?-i:\([a-z]+_[a-z_]+(?:, \w+)?\)|\[\{[A-Z]+_|(?:CREATE|UPDATE|DELETE)_FAILED|RESPONSE \d|Status: "[A-Z])|"(?:type|reason)": ?"[a-z]+_|\(HTTP [45]|but got [45]']
  unless: ['Request(?:Resource)?(?:Limit|Count)Exceeded|Rate_?Limit|TooManyRequests|BackoffLimitExceeded', '(?:Length|Name|Time|Retry|Retries|Attempts)\w{0,8}(?:Exceed|Reached)|Exceeds?\w*(?:Length|Size)']
  explains: [InvalidSpec, PermissionDenied]
  summary: 'A limit of the cloud account is reached[ ({code})].'
  examples:
    - text: 'api error TransitGatewayLimitExceeded: no more gateways'
      says: TransitGatewayLimitExceeded
    - 'Code="NatGatewayCountLimitReached" Message="…"'
    - 'cannot create the server (resource_limit_exceeded)'
  counterexamples:
    - 'api error RequestLimitExceeded: Request limit exceeded.'
    - 'Warning BackoffLimitExceeded: Job has reached the specified backoff limit'

- id: cloud-family-missing
  cause: CloudResourceMissing
  weak: true
  codes: ['[A-Z][\w.]+NotFound(?:Exception|Fault)?', 'NoSuch[A-Z]\w+', '[A-Z][\w.]+NotExists?(?:\.\w+)*', NotFoundException, '[A-Z][\w.]+DoesNotExist\w*', 'ResourceNotFound\.\w+', '[A-Z]\w+NotFound(?:In|For|On)[A-Z]\w+', 'NonExistent[A-Z]\w+', itemNotFound]
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>\w*(?:not_found|does_not_exist))\b', '(?:\bcode\W{1,4}|api error |CREATE failed: )(?-i:NotFound)\b']
  when: *cloud-error
  unless: ['NoSuch(?:Method|Element|Field|File)|(?:Class|File|Module|Command|Object|Node|Pod|Key|Config|Template|Distribution|Package)NotFound|\.IsNotFound|(?:file|module|command|key|index)_not_found',
    'Volume.{0,200}?rpc error: code = NotFound']
  explains: [InvalidSpec]
  summary: 'A cloud resource that the cluster refers to does not exist[ ({code})].'
  examples:
    - 'api error LoadBalancerNotFound: One or more load balancers not found'
    - 'SDK.ServerError ErrorCode: InvalidVSwitchId.NotFound Message: Specified virtual switch does not exist.'
  counterexamples: ['ModuleNotFoundError: No module named yaml, error code 1']

- id: cloud-family-in-use
  cause: DependencyBlocking
  weak: true
  codes: ['[A-Z][\w.]+InUse(?:By\w+|Exception|Fault)?', 'InUse[A-Z]\w+', '\w+CannotBeDeleted\w*', 'CannotDelete[A-Z]\w+', '[A-Z]\w+NotEmpty',
    '[A-Z][\w.]+(?:StillAttached|AlreadyAttached|HasDependen|StillReferenced|IsReferenced|DeletionProtect|DeleteProtect|HasChild)\w*', 'ResourceInUse\.\w+']
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>\w*(?:still_in_use|resource_in_use|_already_attached|not_empty|deletion_protected)\w*)\b', 'protected \(protected[,)]']
  when: *cloud-error
  unless: [VolumesInUse]
  explains: [InvalidSpec, PermissionDenied]
  summary: 'A cloud resource is still in use[ ({code})].'
  examples:
    - 'api error ResourceInUse: Target group is currently in use by a listener or a rule'
    - 'Code="CannotDeleteLoadBalancerWithPrivateLinkService" Message="…"'

- id: cloud-family-name-taken
  cause: NameConflict
  weak: true
  codes: ['[A-Z][\w.]*Already(?:Exists?|Taken)(?:Exception|Fault|\.\w+)?', AlreadyExistsException, '[A-Z]\w+\.Duplicated?', 'Duplicate[A-Z]\w+',
    '[A-Z][\w.]*(?:Name(?:NotAvailable|Unavailable|Conflict|Duplicated?|NotUnique|Exists?|Used|AlreadyUsed)|AlreadyExisted|WithSameNameExists)\w*', AlreadyExists]
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>\w*(?:already_exists|uniqueness_error|name_not_unique|name_taken|duplicate_name))\b']
  when: *cloud-error
  unless: ['Error from server|"kind": ?"Status"|rpc error']
  explains: [InvalidSpec]
  summary: 'A cloud resource of that name exists already[ ({code})].'
  examples:
    - 'api error DuplicateLoadBalancerName: A load balancer with the same name exists'
    - 'Code="RoleDefinitionAlreadyExists" Message="…"'
    - 'cannot create the key (uniqueness_error)'

- id: cloud-family-internal
  cause: CloudInternalError
  weak: true
  codes: ['Internal(?:Server|Service|Execution|Operation)Error', 'InternalFailure', 'InternalError', 'ServiceUnavailable(?:Exception)?', 'ServiceFailure(?:Exception)?', 'ServerException', ServerInternalException, GatewayTimeout, ServerTimeout, BadGateway, '[A-Z]\w+InternalError',
    'InternalError\.\w+', '[A-Z]\w+Internal(?:Server|Operation)Error', 'ServiceInternalError\w*', ServerBusy, ServiceTimeout, '[A-Z]\w*(?:Transient(?:Error|Failure)|TemporarilyUnavailable)']
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>(?:internal_(?:server_)?error|service_error|server_error|service_unavailable|backend_error))\b', '\b50[0234]\b.{0,120}?api error UnknownError']
  when: *cloud-error
  unless: ['Error from server|"kind": ?"Status"|Internal error occurred|metav1|v1\.Status']
  summary: 'The cloud failed on its own side[ ({code})].'
  examples:
    - 'StatusCode=500 -- Original Error: Code="InternalServerError" Message="…"'
    - 'api error InternalError: An internal error has occurred'
  counterexamples: ['Error from server (ServiceUnavailable): the server is currently unable to handle the request, status code 503']

- id: cloud-family-busy
  cause: OperationInProgress
  weak: true
  codes: ['Incorrect\w+Stat(?:e|us)(?:\.\w+)?', '[A-Z]\w+InProgress(?:Exception|Fault)?', 'Concurrent[A-Z]\w+', '[A-Z]\w+\.(?:Pending|Busy|Processing)',
    '[A-Z][\w.]*(?:NotInSucceeded\w*State|NotProvisioned|In(?:Updating|Deleting|Creating|Transition\w*|Pending)State|IsBusy|Being(?:Created|Deleted|Updated|Upgraded|Modified|Provisioned)|OperationConflict|ConflictingOperation|OngoingOperation|PendingOperation|Superseded|OperationPreempted)\w*',
    'ConflictingOperation\w*', ResourceBusy, 'Invalid(?:Cluster|Instance|Resource|Volume)Stat(?:e|us)\w*']
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>\w*(?:operation_in_progress|resource_locked|transient_state|resource_busy|concurrent_\w+))\b', 'is locked \(locked[,)]', '\(conflict, [0-9a-f]{8,}\)']
  when: *cloud-error
  unless: ['(?:Operation|Reconcile|Deletion|Upgrade|Update)InProgress\W{1,4}(?:True|False)', 'state\W{1,4}Failed|in (?:a )?Failed state']
  explains: [InvalidSpec]
  summary: 'A cloud resource is not in a state to be changed yet[ ({code})].'
  examples: ['SDK.ServerError ErrorCode: IncorrectRouteTableStatus', 'Status=400 Code="GatewayNotInSucceededState" Message="…"']

- id: cloud-family-forbidden
  cause: PermissionDenied
  weak: true
  codes: ['Forbidden\.[A-Z]\w+', '[A-Z][\w.]+\.(?:Forbidden|Unauthorized|NoPermission)', '[A-Z]\w+(?:AccessDenied|NotAuthorized|MissingPermissions?)\w*', 'Insufficient(?:Permissions?|Privileges)\w*',
    '[A-Z][\w.]*(?:Permission(?:s)?(?:Denied|Missing|Error)|Disallowed(?:By)?Policy|DeniedByPolicy|BlockedByPolicy|LacksPermission)\w*', 'UnauthorizedOperation\.\w+']
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>\w*(?:permissions?_denied|access_denied|insufficient_(?:scope|permissions?)|token_readonly|not_authorized))\b']
  when: *cloud-error
  unless: ['Forbidden\.\w*(?:NotFound|NotExist|Quota|InUse)']
  explains: [InvalidSpec]
  summary: 'The cloud forbids the request[ ({code})].'
  examples: ['SDK.ServerError ErrorCode: Forbidden.ResourceGroup']

- id: cloud-family-ranges
  cause: NetworkConflict
  weak: true
  codes: ['[A-Z][\w.]*Overlap\w*', '[\w.]*(?:Cidr|CIDR)\w*\.?Conflict\w*', '[A-Z][\w.]*(?:(?:Subnet|Address(?:Space|Prefix)?|I[Pp]|Range)Conflict|(?:Subnet|Cidr|Range|Address)\w{0,8}(?:Outside|NotWithin|NotIn(?:Vnet|Vpc|Subnet)))\w*', 'Overlapping[A-Z]\w+']
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>\w*(?:s_overlap|_overlaps|ip_not_available|(?:cidr|range)_conflict)\w*)\b']
  when: *cloud-error
  explains: [InvalidSpec]
  summary: 'Address ranges overlap[ ({code})].'
  examples: ['Code="PodRangeOverlapsPeering" Message="…"']

- id: cloud-family-capacity
  cause: CapacityUnavailable
  weak: true
  codes: ['[\w.]*(?:OutOf(?:Stock|\w*Capacity)|SoldOut|Stock[Oo]ut|Insufficient\w*Capacity|Capacity(?:NotAvailable|Unavailable|Exhausted|NotEnough)|NoCapacity|AllocationFailure)\w*', 'Resources?Insufficient(?:\.\w+)?', 'ResourcesSoldOut\.\w+']
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>\w*(?:(?:resource|capacity|host|server|zone|location)s?_unavailable|placement_error|out_of_stock|out_of_capacity|insufficient_capacity|no_space_left_in_location|stockout))\b']
  when: *cloud-error
  explains: [InvalidSpec, CloudInternalError, PermissionDenied]
  summary: 'The cloud has no capacity for the request at the moment[ ({code})].'
  examples: ['cannot start the server (resource_unavailable)', 'Code=ResourceInsufficient.SpecifiedInstanceType, RequestId=0']

- id: cloud-family-machine-type
  cause: MachineTypeUnavailable
  weak: true
  codes: ['[\w.]*(?:InstanceTypes?|MachineType|V[Mm]Size|V[Mm]Sku|Flavor)\.?(?:Is)?(?:Not(?:Found|Available|Supported|Allowed|Exist|Offered)|Unavailable|Unsupported|Restricted|Retired)(?:In\w+|Error|Exception)?', '[\w.]*(?:Unsupported|Invalid|Unknown)(?:InstanceType|MachineType|V[Mm]Size|Flavor)']
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>(?:invalid|unsupported)_(?:server|machine|instance)_type|(?:server|machine|instance)_type_(?:not_\w+|unavailable))\b']
  when: *cloud-error
  explains: [InvalidSpec, CloudResourceMissing, PermissionDenied]
  summary: 'The machine type does not exist, or is not offered here[ ({code})].'
  examples: ['Status=400 Code="GpuVMSizeNotAvailable" Message="…"']

- id: cloud-family-addresses
  cause: AddressesExhausted
  weak: true
  codes: ['[\w.]*(?:(?:I[Pp]s?|Address(?:es)?|Subnet|Cidr)\.?(?:Exhausted|NotEnough|Insufficient|IsFull)|(?:Insufficient|NotEnough|NoAvailable|NoFree)(?:Free|Private)?(?:I[Pp]s?|Address(?:es)?|Subnet))(?:[A-Z]\w*)?']
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>no_(?:subnet|ips?|address(?:es)?)_available|\w*(?:address|range|ip_pool)_exhausted)\b']
  when: *cloud-error
  explains: [InvalidSpec, QuotaExceeded]
  summary: 'An address range has no free address left[ ({code})].'
  examples: ['Status=400 Code="PodCidrExhausted" Message="…"']

- id: cloud-family-account
  cause: AccountNotReady
  weak: true
  codes: ['[\w.]*(?:Account|Subscription|Tenant|Project|Billing|Service|Feature|Region)\.?(?:Is)?(?:Disabled|Suspended|Frozen|Blocked|Inactive|Not(?:Enabled|Registered|Activated|Verified|Whitelisted))\w*', '[\w.]*(?:Arrear|InsufficientFunds|BalanceNotEnough|PaymentRequired|TermsNotAccepted)\w*']
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>\w*(?:(?:account|billing|project)_(?:disabled|suspended|inactive|locked|not_\w+ed)|payment_required))\b']
  when: *cloud-error
  explains: [InvalidSpec, PermissionDenied]
  summary: 'The account is blocked or unpaid, or has not turned on a feature[ ({code})].'
  examples: ['Status=400 Code="GpuFeatureNotEnabled" Message="…"']

- id: cloud-family-credentials
  cause: CredentialsInvalid
  weak: true
  codes: ['[\w.]*(?:(?:Invalid|Expired|Bad)(?:Credential|ClientSecret|AccessToken|ApiKey|AuthToken)|(?:Credentials?|ClientSecret|AccessToken|ApiKey)\.?(?:Invalid|Expired|Revoked)|NotAuthenticated|AuthenticationFail)\w*']
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>(?:invalid|expired)_(?:credentials?|api_key|token)|(?:token|api_key|credentials?)_(?:expired|invalid)|denied_authentication)\b']
  when: *cloud-error
  unless: ['API ?server|kubelet']
  explains: [InvalidSpec, PermissionDenied]
  summary: 'The cloud does not accept the credentials[ ({code})].'
  examples: ['Error Code: NotAuthenticated. Opc request id: 0']

- id: cloud-family-version
  cause: UnsupportedVersion
  weak: true
  codes: ['[\w.]*(?:(?:Kubernetes|K8[sS]|Cluster|Orchestrator|Pool|Addon)Version\.?(?:Is)?(?:Not(?:Supported|Allowed|Available|Found)|Unsupported|Incompatible|Deprecated|Mismatch|Skew)|(?:Unsupported|Invalid|Incompatible)(?:Kubernetes|K8[sS]|Cluster|Upgrade)Version)\w*']
  when: *cloud-error
  explains: [InvalidSpec, CloudResourceMissing]
  summary: 'The version is not supported, or not as the next step[ ({code})].'
  examples: ['Status=400 Code="InvalidKubernetesVersion" Message="…"']

- id: cloud-family-invalid
  cause: InvalidSpec
  weak: true
  codes: ['Invalid[A-Z]\w+(?:\.\w+)*', '[A-Z]\w+\.Malformed', 'Malformed[A-Z]\w+', 'Missing(?:Required)?Parameter\w*', 'Validation(?:Error|Exception)', 'Unsupported[A-Z]\w+', '[A-Z][\w.]+NotSupported\w*', 'Illegal(?:Param|Location)\w*', UnknownParameter, '[A-Z]\w+NotValid',
    '[A-Z][\w.]*(?:MustBe|MustHave|MustNot|MustMatch|CannotHave|CannotUse|CannotBe(?:Changed|Set|Used|Enabled|Disabled|Modified|Empty|Specified)|DoesNot(?:Support|Match)|OnlySupport|OnlyAllowed|Mismatch|Incompatible|NotCompatible|TooLong|TooShort|TooSmall|TooLarge|OutOfRange|Immutable|NotSpecified|IsRequired|IsInvalid|ChangeNotAllowed|NotAllowed(?:For|With|On|In|When))\w*',
    '[A-Z]\w+Invalid(?:[A-Z]\w+)?', '[A-Z]\w+Unsupported\w*', '\w+Validation(?:Error|Failed|Exception)', 'Missing(?:Required|Property|Field|Argument)\w*', '(?:Parameter|Param)(?:Error|Missing|Invalid)\w*', 'BadParameter\w*',
    'Must(?:Define|Specify|Have|Use|Be)[A-Z]\w+', UnmarshalError, '[A-Z]\w+(?:UseSame|UseTheSame|NotAssociatedWith|NotInSame|InDifferent|ProfileMissing|ModeRequired|NotPermittedTo)\w*']
  patterns: ['(?:\(|\[\{?|(?:code|type|reason)\W{1,5})(?<code>(?:invalid_(?:input|argument|parameter|field|value|usage|object)\w*|validation_(?:error|failed)|unsupported_error|missing_(?:parameter|field|required)\w*))\b']
  when: *cloud-error
  unless:
    - &says-more '(?-i:NotFound|NotExist|NoSuch[A-Z]|InUse|Already(?:Exist|Taken)|Duplicate|Limit(?:Exceeded|Reached)|Quota|CannotBeDeleted|CannotDelete|NotEmpty|TooMany)'
    - &prose-says-more 'quota|already exists?\b|\bin use\b|not (?:be )?found|does not exist'
    - 'InvalidDiskCapacity|Invalid\w*Stat(?:e|us)'
  details: ['\btarget\W{1,4}(?<parameter>[a-z][\w.]+)', "parameter '?(?<parameter>[a-z]+(?-i:[A-Z.])[\\w.]*[a-z])"]
  summary: 'The cloud rejects a value in the request[ ({code})][: {parameter}].'
  remedy: 'Correct the setting[ {parameter}] as the evidence asks.'
  examples:
    - text: 'StatusCode=400 -- Original Error: Code="InvalidParameter" Message="…" Target="osDisk.diskSizeGB"'
      says: osDisk.diskSizeGB
    - 'api error InvalidParameterCombination: The parameter iops is not supported for gp2 volumes.'
    - 'Status=400 Code="NatRuleMustHaveFrontendPort" Message="…"'
  counterexamples: ['api error InvalidVpcID.NotFound: no such VPC']

- id: cloud-says-quota
  cause: QuotaExceeded
  weak: true
  patterns: ['\bquota (?:limit )?(?:is |was |has been )?(?:exceeded|reached|exhausted|met)\b', '\bexceed\w* (?:[\w-]+ ){0,5}quota\b', 'quota \W[\w-]+\W exceed', '(?:insufficient|not enough|out of) (?:\w+ ){0,2}quota\b', 'reached (?:the|your|its) (?:\w+ ){0,3}(?:quota|limit (?:on|of|for))\b', 'maximum number of [\w -]{2,40} (?:has been |is |was )?(?:reached|exceeded)', 'more than (?:the )?remaining quota', '\(MissingQuota\)', 'exceed(?:s|ed)? (?:the |your )?(?:maximum|allowed|limit on the) number of',
    '\b(?:droplet|server|core|primary ip|instance|volume|load ?balancer) limit (?:exceeded|reached)', 'following service limits were exceeded']
  unless: ['disk quota exceeded|number of (?:retr|attempt|redirect|character|data disks|tokens)|per (?:minute|second)']
  summary: A quota of the cloud account is used up.
  examples:
    - 'creating the load balancer failed: quota exceeded'
    - 'CREATE_FAILED: The maximum number of transit gateways has been reached.'
  counterexamples:
    - 'deployment.apps/quota-exceeded-notifier created'
    - 'write /data/wal: disk quota exceeded'

- id: cloud-says-credentials-invalid
  cause: CredentialsInvalid
  weak: true
  patterns: ['invalid (?:\w+ )?credentials\b', 'credentials? (?:is|are|has|have) (?:invalid|expired|not valid)', 'unable to authenticate you', '(?:pars|decod|unmarshal)\w* (?:the )?(?:\w+ )?(?:credentials|service account)(?: JSON| file| key)?: (?:invalid|unexpected|illegal)']
  unless: ['API server|kube-?apiserver']
  summary: The provider does not accept the credentials.
  examples: ['failed to list zones: the credentials have expired']

- id: cloud-says-forbidden
  cause: PermissionDenied
  weak: true
  patterns: ['(?:insufficient|missing(?: required)?|lacks?(?: the)?(?: required)?) (?:IAM )?permissions?\b', 'do(?:es)?(?: not|n.t) have (?:[\w.:/-]+ ){0,3}permissions?\b', 'credentials insufficient for', 'permission denied (?:on|to) ', 'code = PermissionDenied', '\bcode\W{1,4}(?-i:Forbidden|NotAuthorized)"']
  summary: The cloud identity lacks a permission.
  examples: ['googleapi: Error 403: Permission denied to get quota on service [compute.googleapis.com]']
  counterexamples: ['open /etc/hosts: permission denied']

- id: cloud-says-no-capacity
  cause: CapacityUnavailable
  weak: true
  patterns: ['insufficient capacity', 'out of (?:host )?capacity', 'capacity is (?:currently )?(?:not available|unavailable)', 'error during placement']
  explains: [CloudInternalError, InvalidSpec]
  summary: The cloud has no capacity for the machine type at the moment.
  examples: ['launching the node: insufficient capacity, all requested instance types were unavailable']

- id: cloud-says-version-unsupported
  cause: UnsupportedVersion
  weak: true
  patterns: ['(?:kubernetes|k8s|cluster) ?version \W{0,2}(?:v?\d[\w.+-]*\W{0,2} )?is (?:not supported|unsupported|no longer supported|not available|invalid)', 'unsupported (?:k8s|cluster) version', 'invalid version slug']
  explains: [InvalidSpec]
  summary: The Kubernetes version is not supported.
  examples: ['Error: Kubernetes version "1.19.7" is not supported']

- id: cloud-says-busy
  cause: OperationInProgress
  weak: true
  patterns: ['(?:operation|update|deployment) is already (?:in progress|running)', 'another (?:\w+ ){1,2}(?:is )?(?:currently |already )?in progress', 'error acquiring the state lock', '\bcode\W{1,4}(?-i:\w+(?:OperationInProgress|AlreadyInProgress|BeingDeleted|BeingUpdated))\b',
    '(?:overrid+en|superseded|preempted|cancell?ed) (?:and cancell?ed )?by (?:a |an )?(?:later|newer|another|more recent|subsequent) (?:\w+ )?(?:operation|request)',
    '(?:while|because|as|since) (?:an?other |an |a |the )?(?:\w+ ){0,3}operation is (?:still |currently )?(?:in progress|running|pending|ongoing)',
    'there is (?:already )?an? (?:ongoing|pending|active|running) (?:\w+ )?(?:operation|action)', 'already has a pending event']
  explains: [InvalidSpec]
  summary: An earlier change to the resource is still under way.
  examples: ['UPGRADE FAILED: another operation is already in progress']

- id: cloud-says-internal
  cause: CloudInternalError
  weak: true
  patterns: ['(?:details|message|stabilize)\W{1,4}internal (?:server error|failure)', 'an internal error has occurred', 'due to an internal error', 'internal error encountered', 'error creating (?:server|instance|volume)\b.{0,600}?: Internal Server Error', 'service is (?:currently |temporarily )unavailable', 'we encountered an internal error']
  explains: [InvalidSpec]
  summary: The cloud failed on its own side.
  examples: ['Nodegroup workers failed to stabilize: Internal Failure']

- id: cloud-says-missing
  cause: CloudResourceMissing
  weak: true
  patterns:
    - '\b(?<kind>subnet(?:work)?|vswitch|virtual network|security group|resource group|route table|hosted zone|key ?pair|bucket|instance profile|load balancer|nat gateway|launch template|snapshot|network|router|service account)s? (?:(?:with )?(?:id|name) )?(?:[^ ]{1,200} )?(?:(?:was |is )?not found|(?:does )?not exists?|could not be found|doesn\Wt exist)'
    - '(?:could not|couldn\Wt|unable to|failed to|cannot) find (?:the |a |any )?(?<kind>subnet|vpc|vnet|security group|resource group|route table|hosted zone|key ?pair|network|router)s?\b'
    - 'your query returned no results'
    - '\bcode\W{1,4}(?-i:NotFound)"'
    - ': instance not found'
  when: [&trouble 'error|fail|cannot|could ?n.?o?t|unable|invalid|\bcode\b|\bE\d{4} ']
  unless: ['docker|sandbox|\bcni\b|network (?:plugin|interface|namespace)',
    '--- FAIL: ']
  summary: 'A cloud resource that the cluster refers to does not exist[: the {kind}].'
  examples:
    - 'failed to reconcile: subnet "nodes-z1" not found'
    - 'error: could not find security group for the control plane'
  counterexamples: ['subnet "nodes-z1" not found, creating it']

- id: cloud-says-machine-type-unknown
  cause: MachineTypeUnavailable
  weak: true
  patterns:
    - '(?:instance|machine|server) ?type:? (?:\S+ )?(?:is |was )?(?:not (?:supported|available|offered|found|valid)|unavailable|unsupported|invalid|does not exist)'
    - '(?:unknown|unsupported|invalid|no such) (?:instance type|machine type|VM size|server type|flavor)\b'
    - '(?:server|instance) type \S+ is deprecated|unsupported location for server type|size is not available in this region|specified an invalid size'
  when: [*trouble]
  explains: [InvalidSpec, CloudResourceMissing]
  summary: The machine type does not exist, or is not offered here.
  examples: ['error: instance type "m9.large" is not available in this location']

- id: cloud-says-image-missing
  cause: ImageNotFound
  weak: true
  patterns:
    - '\bimage (?:(?:with )?(?:id|name) )?(?:\S+ )?(?:(?:was |is )?not found|does not exist|doesn\Wt exist|is not available|is no longer available)'
    - '(?:could not|couldn\Wt|unable to|failed to|cannot) find (?:the |an |any )?(?:machine |vm |os |source )image'
    - '(?:code|type)\W{1,4}(?-i:ImageNotFound)'
  when: [*trouble]
  unless: ['docker|container|registry|pull|manifest|sha256|kubelet']
  explains: [InvalidSpec, CloudResourceMissing]
  summary: The machine image does not exist here.
  examples: ['failed to create the server: image "linux-1.2" not found']
  counterexamples: ['containerd: error: image "registry.example.com/web:1" not found']

- id: cloud-says-no-addresses
  cause: AddressesExhausted
  weak: true
  patterns: ['\bno (?:more|free|available|more free|more available) (?:private |public |floating )?IP(?:v4)?(?:s| address(?:es)?)\b', '(?:address|IP) (?:pool|range|space) (?:\S+ )?(?:is |has been )?exhausted', '(?:run|ran|running) out of (?:free )?IP(?:s| addresses)\b', '(?:not enough|insufficient) (?:free |available )?IP(?:s| addresses)\b']
  explains: [InvalidSpec]
  summary: An address range has no free address left.
  examples: ['failed to create the interface: no available IP addresses in the subnet']

- id: cloud-says-no-credentials
  cause: CredentialsMissing
  weak: true
  patterns: ['\bno (?:\w+ )?credentials (?:were |are )?(?:found|provided|specified|configured|available)', 'credentials (?:were |are )?not (?:found|provided|set)\b', 'missing (?:\w+ )?credentials\b']
  when: [*trouble]
  summary: No credentials for the provider were found.
  examples: ['Error: no cloud credentials found']

- id: cloud-says-account-unusable
  cause: AccountNotReady
  weak: true
  patterns: ['\b(?:your|the|this) (?:account|subscription) (?:is|has been) (?:suspended|disabled|closed|blocked|deactivated|not activated)', 'insufficient (?:account )?(?:balance|funds)',
    '\bproject (?:\S+ )?(?:has been deleted|is (?:pending|scheduled for) deletion)']
  explains: [PermissionDenied, InvalidSpec]
  summary: The cloud account is suspended or unpaid.
  examples: ['request refused: your account has been suspended']

- id: cloud-says-cluster-exists
  cause: NameConflict
  weak: true
  patterns: ['\bcluster "(?<name>[\w.-]+)" already exists', 'already exist for a cluster with the name "(?<name>[\w.-]+)"']
  when: [*trouble]
  summary: 'A cluster of that name[ ({name})] exists already.'
  examples: ['Error: cluster "alpha" already exists']

- id: cloud-says-value-invalid
  cause: InvalidSpec
  weak: true
  patterns: ['invalid value for (?:variable|\S+ \()', 'Error: (?:Unsupported (?:argument|block type)|Missing required argument|Conflicting configuration arguments)', 'expected \S+ to (?:be one of|be in the range|match regular expression)', 'parameter \S+ is (?:not valid|invalid|out of range|mandatory)',
    'invalid input in fields? \W', '": (?:conflicts with|only one of|required field is not set|all of \S+ must be specified)']
  unless: [*says-more]
  summary: A value in the configuration is missing or not allowed.
  examples: ['Error: expected disk_size to be in the range (10 - 65536), got 5']

- id: cloud-says-name-taken
  cause: NameConflict
  weak: true
  patterns: ['already exists?\b', 'name is (?:already (?:taken|in use|used)|not available)', 'not permitted to have two \w+ with']
  when: ['api error|status ?code|error ?code|request ?id|googleapi|Code=|SDK\.?\w*Error|RESPONSE 409|CREATE_FAILED|but got 409|HTTP 409|Error:? creating']
  explains: [InvalidSpec]
  summary: A cloud resource of that name exists already.
  examples: ['AWS::IAM::Role/NodeRole: CREATE_FAILED "alpha-nodes already exists in stack alpha"']
  counterexamples: ['[certs] the certificate already exists, reusing it']

- id: cloud-says-in-use
  cause: DependencyBlocking
  weak: true
  patterns: ['(?:is|are) (?:still |currently |already )?in use\b', 'still (?:attached|associated) (?:to|with)']
  when: ['api error|status ?code|error ?code|request ?id|googleapi|Code=|DELETE_FAILED|but got 40|HTTP 409|Error:? deleting|failed to delete']
  summary: A cloud resource is still in use.
  examples: ['Error deleting server group: the group is still in use, request id: 0']

- id: cloud-says-networks-overlap
  cause: NetworkConflict
  weak: true
  patterns: ['(?:cidr|subnet|range|address space|prefix)\w*\b.{0,120}?\b(?:overlaps?|overlapping|overlapped) (?:with|the|an?)\b', 'overlapping (?:cidr|subnet|ip range|address)', '(?:cidr|ip range)\b.{0,60}?conflicts with', 'not a subnet of the (?:network|VPC)', '(?:cidr|subnet|range)\b.{0,80}?(?:is not|not be|must be) (?:within|inside|contained in) (?:the )?(?:\w+ ){0,2}(?:cidr|range|address space)']
  explains: [InvalidSpec]
  summary: Address ranges overlap, or a subnet lies outside its network.
  examples: ['error: the pod CIDR 10.0.0.0/8 overlaps with the node network']

- id: cloud-network-unfit
  cause: NetworkMisconfigured
  codes: ['Gateway\.NotAttached', Ec2SubnetInvalidConfiguration, ExternalGatewayForFloatingIPNotFound, 'RouteTable(?:MissingDefaultRoute|InvalidNextHop)\w*', '\w*RouteTableNotAssociatedWithSubnet', SubnetNotAssociatedWithNATGateway]
  patterns:
    - 'has no internet gateway|does not have an? (?:internet|NAT) gateway|is not attached to (?:any|an) internet gateway'
    - 'does not automatically assign public IP addresses'
    - 'external network \S+ is not reachable from subnet|subnet for router interface must have a gateway IP'
    - '(?:route table|subnet)\b[^:]{0,100}?\b(?:has no|does not have a|is missing a) (?:default )?route\b|default route 0\.0\.0\.0/0 (?:missing|has a next hop)'
    - 'enableDns(?:Hostnames|Support)\W.{0,40}?(?:must be|is not|is false|disabled)'
    - 'must have a route table|no NAT gateways? (?:are )?available in|private google access (?:must be|is not) enabled'
    - 'route (?:table )?(?:\S+ )?(?:is|has|points to) a blackhole'
    - '\brouter (?:\S+ )?(?:has no|does not have an?|is missing an?) external (?:gateway|network|fixed ip)|expected at least one external fixed ip'
    - 'multiple (?:un)?tagged security groups found|\bno (?:public|private) subnets? (?:are )?available|must have MapPublicIpOnLaunch'
    - '\bsubnet \S+ is delegated to|\bsecondary range \S+ (?:not found|does not exist) in'
    - 'unable to (?:resolve|discover) at least one subnet|could not find any suitable subnets'
    - 'did not have EnableDNS(?:Support|Hostnames)|found multiple matching (?:RouteTables|InternetGateways|NatGateways)|unable to find route table for AWS cluster'
    - '\bsubnets? (?:\S+ )?(?:is|are) not tagged|\brouter (?:\S+ )?has no gateway|is a legacy network'
  details: ['\b(?<network>(?:vpc|subnet|rtb)-[0-9a-f]{4,})']
  explains: [InvalidSpec, CloudResourceMissing]
  summary: 'The existing network[ ({network})] lacks a gateway, a route or an attribute[: {code}].'
  examples: ['InvalidSubnet: VPC vpc-0a1b has no internet gateway']

- id: cloud-vsphere-permission
  cause: PermissionDenied
  scope: [vsphere]
  patterns: ['permission to perform this operation was denied', '(?:ServerFaultCode: |fault\.|types\.)NoPermission']
  details: ['privilege ?(?:Id)?\W{1,4}(?<privilege>[A-Z]\w+(?:\.\w+)+)']
  summary: 'The vSphere user lacks a privilege[: {privilege}].'
  remedy: 'Give the user a role with the privilege[ {privilege}] on the object in vCenter, and let it propagate to children.'
  examples: ['ServerFaultCode: NoPermission']

- id: cloud-http-400
  cause: InvalidSpec
  weak: true
  patterns: &http-400 ['(?:StatusCode[=:] ?|Status=|RESPONSE |googleapi: Error |but got |ResponseError: code=|unexpected status )400\b', '\(HTTP 400\)', 'Bad request with: \[', 'failed with status: .Bad Request', '\bcode\W{1,4}(?-i:BadRequest)\b', '\(BadRequest\) ', 'Error 400: .{0,600}?, (?:badRequest|invalid|required)\b', 'Status Code: 400(?:; Error Code|, Request ID| Code):', '\(status code:? 4(?:00|22)\)',
    'invalid request due to incorrect syntax', '(?:BadRequestException|ClientException): 400', 'could not comply with the request since it is either malformed', '"badRequest": ?\{', 'HttpError 400', 'HandlerErrorCode: InvalidRequest',
    'request contains an invalid argument', 'Error 400: .{0,600}?, invalidParameter\b', ': 422 \(request ']
  unless:
    - *says-more
    - *prose-says-more
    - 'Error from server|(?-i:Invalid\w*Stat(?:e|us))|failedPrecondition|refresh|fetch token'
    # An identifier that no rule knows may mean anything, whatever the status. `BadRequest` is none.
    - &unknown-code '(?:\b(?:error)?code\W{1,4}|api error |with error: )(?-i:[AC-Z][A-Za-z\d]*[a-z]\.?[A-Z]|B[a-z]+[A-Z][a-z]+[A-Z])'
  summary: The cloud rejects the request as malformed or not allowed.
  remedy: Correct the setting that the evidence names.
  examples:
    - 'googleapi: Error 400: Shielded nodes need a UEFI image., badRequest'
    - "Operation failed with status: 'Bad Request'. Details: Must define at least one system pool."
    - 'creating the router: Invalid request due to incorrect syntax'
  counterexamples: ['Status=400 Code="SomethingElseHappened" Message="…"']

- id: cloud-http-400-explained
  cause: InvalidSpec
  lastResort: true
  patterns: *http-400
  when: ['\bmust \w|\bshould (?:be|have|not)|not (?:supported|allowed|valid|compatible)|does not (?:support|match|allow)|\b(?:is|are) (?:invalid|required|too \w+|out of range)|can only|cannot (?:be (?:set|used|changed|enabled|disabled)|have|use)']
  unless: [*says-more, *prose-says-more, 'Error from server|refresh|fetch token|\bstate\b|in.progress|subscription is|account']
  summary: The cloud rejects a setting, or a combination of settings.
  remedy: Correct the setting that the evidence names.
  examples: ['Status=400 Code="SpotPoolProblem" Message="A spot pool can only have the mode User."']

- id: cloud-http-401
  cause: CredentialsInvalid
  weak: true
  patterns: ['(?:StatusCode[=:] ?|Status=|RESPONSE |googleapi: Error |but got |ResponseError: code=|unexpected status )401\b', 'status code: 401(?:; error code|, request id| code:)', '\(HTTP 401\)',
    '401 Unauthorized: StatusCode=401', 'HttpError 401', ': 401 \(request ']
  summary: The cloud does not accept the credentials (HTTP 401).
  examples: ['Failure responding to request: StatusCode=401 -- Original Error: …']

- id: cloud-http-403
  cause: PermissionDenied
  weak: true
  patterns: ['(?:StatusCode[=:] ?|Status=|RESPONSE |googleapi: Error |but got |ResponseError: code=|unexpected status )403\b', 'status code: 403(?:; error code|, request id| code:)', '\(HTTP 403\)', '(?-i:: Request forbidden)', 'Request forbidden: \[', 'Error 403: .{0,600}?, forbidden\b',
    'ForbiddenException: 403', 'access was denied to this resource', 'request not authorized, despite being authenticated']
  unless: [*says-more, *unknown-code, quota]
  summary: The cloud forbids the request (HTTP 403).
  examples: ['operation error S3: HeadBucket, https response error StatusCode: 403, RequestID: 0']

- id: cloud-http-404
  cause: CloudResourceMissing
  weak: true
  patterns: ['(?:StatusCode[=:] ?|Status=|RESPONSE |googleapi: Error |but got |ResponseError: code=|unexpected status )404\b', 'status code: 404(?:; error code|, request id| code:)', '\(HTTP 404\)', 'Resource not found: \[', '(?:load ?balancer|server|instance|network|subnet|router|machine)\b.{0,160}?: (?-i:Resource not found)', 'got HTTP response code 404\b',
    '(?:NotFoundException|ResourceNotFound): 404', 'HttpError 404', 'Error 404: .{0,600}?, notFound\b']
  unless: [*unknown-code]
  summary: A cloud resource that the cluster refers to does not exist (HTTP 404).
  examples: ['Resource not found: [GET https://network.example.com/v2.0/routers/0a1b]']

- id: cloud-http-429
  cause: RateLimited
  weak: true
  patterns: ['(?:Status(?:Code)?[=:] ?|RESPONSE |googleapi: Error |but got |ResponseError: code=|unexpected status |status code:? )429\b', '\(HTTP 429\)', 'HttpError 429', 'too many 429 error responses']
  unless: ['disruption budget']
  summary: The provider is throttling API requests (HTTP 429).
  examples: ['Retriable: true, RetryAfter: 5s, HTTPStatusCode: 429, RawError: …']

- id: cloud-http-5xx
  cause: CloudInternalError
  weak: true
  patterns: ['(?:StatusCode[=:] ?|Status=|RESPONSE |googleapi: Error |googleapi: got HTTP response code |but got |ResponseError: code=|unexpected status )(?<status>50[0234])\b', 'status code: (?<status>50[0234])(?:; error code|, request id| code:)', '\(HTTP (?<status>50[0234])\)', 'got HTTP response code 5\d\d\b',
    'Http(?:Exception:|Error) (?<status>50[0234])\b', '(?:error|failed) (?:\w+ ){1,2}OpenStack [\w ]{1,40}: (?:Internal Server Error|Bad Gateway|Gateway Timeout)', 'server timed out waiting for the request',
    'server did not receive a timely response from']
  unless: [*says-more, *unknown-code, 'probe failed', 'communicate with etcd']
  summary: 'The cloud failed on its own side[ (HTTP {status})].'
  examples: ['Expected HTTP response code [200] when accessing [GET https://compute.example.com/v2.1/servers], but got 502 instead']
  counterexamples: ['Readiness probe failed: HTTP probe failed with statuscode: 500']
