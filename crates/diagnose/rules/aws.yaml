# EC2, IAM, STS, ELB, Route 53, KMS, Auto Scaling and EKS. Auto Scaling activities and
# CloudFormation events carry a message without its code, so the sentences are here too.

- id: aws-credentials-rejected
  cause: CredentialsInvalid
  scope: [aws]
  codes: [AuthFailure, InvalidClientTokenId, UnrecognizedClientException, 'InvalidIdentityToken(?:Exception)?', IDPRejectedClaim, InvalidGrantException]
  patterns: ['not able to validate the provided access credentials', 'security token included in the request is invalid', 'no OpenIDConnect provider found in your account',
    'OpenIDConnect provider.s HTTPS certificate doesn.t match', 'provided token (?:has expired|is malformed)', 'credential should be scoped to a valid region']
  unless: ['AuthFailure\.ServiceLinked', 'not authorized for images?']
  explains: [PermissionDenied]
  summary: 'AWS does not accept the credentials[ ({code})].'
  remedy: Store an active access key or a trusted identity, and check that the region is enabled for the account.
  examples:
    - 'AuthFailure: AWS was not able to validate the provided access credentials status code: 401, request id: 0'
    - 'An error occurred (InvalidClientTokenId) when calling the GetCallerIdentity operation'

- id: aws-credentials-expired
  cause: CredentialsInvalid
  scope: [aws]
  codes: ['ExpiredToken(?:Exception)?', RequestExpired, TokenRefreshRequired, SSOProviderInvalidToken]
  patterns: ['security token included in the request is expired', 'signature expired: ', 'SSO session (?:has expired|associated with this profile has expired)', 'refresh cached SSO token failed']
  explains: [PermissionDenied, CredentialsMissing]
  summary: 'The AWS session or signature has expired[ ({code})].'
  remedy: Renew the temporary credentials. If they are fresh, correct the caller's clock.
  examples: ['api error ExpiredToken: The security token included in the request is expired']

- id: aws-credentials-absent
  cause: CredentialsMissing
  scope: [aws]
  codes: [NoCredentialProviders, NoCredentialsError, MissingAuthenticationToken, EmptyStaticCreds, SharedCredsLoad, EnvAccessKeyNotFound, PartialCredentialsError, ProfileNotFound, SharedConfigProfileNotExistError, CredentialsProviderError]
  patterns: ['unable to locate credentials', 'no valid credential sources', 'no EC2 IMDS role found', 'no valid providers in chain', 'failed to get shared config profile', 'static credentials are empty', 'unable to load (?:AWS )?credentials from any',
    'config profile \(\S+\) could not be found', 'partial credentials found in', 'could not load credentials from any providers']
  explains: [EndpointUnreachable, CloudResourceMissing]
  summary: No AWS credentials were found.
  remedy: Supply an access key, a profile or an instance role to the caller.
  examples:
    - 'NoCredentialProviders: no valid providers in chain. Deprecated.'
    - 'get identity: get credentials: failed to refresh cached credentials, no EC2 IMDS role found, operation error ec2imds: GetMetadata, http response error StatusCode: 404'

- id: aws-permission
  cause: PermissionDenied
  scope: [aws]
  codes: [UnauthorizedOperation, 'AccessDenied(?:Exception)?', UnauthorizedAccess, 'AuthFailure\.ServiceLinkedRoleCreationNotPermitted', AllAccessDisabled]
  patterns: ['not authorized to perform\b', 'not authorized to use launch template', 'with an explicit deny', 'do(?:es)? not have permission to create the service-linked role', 'role .{0,120}?could not be assumed',
    'because no [\w -]{1,40} policy allows', 'provided role doesn.t have the Amazon EKS Managed Policies', 'following required service principals .{0,60}?were not found in the trust', 'cross-account pass role is not allowed',
    'is not authorized to assume', 'role is not authorized for', 'not authorized to (?:assume the provided role|access (?:the )?KMS key)', 'caller does not have permission to perform']
  details: ['to perform:? (?<action>[\w-]+:\w+)', 'operation error (?<call>[\w ]+: \w+)', 'when calling the (?<call>\w+) operation', '(?<policy>service control policy|permissions boundary)']
  summary: 'The cloud identity lacks a permission[: {action}][, for the call {call}][; a {policy} decides it].'
  remedy: 'Allow the action[ {action}] in the identity''s policy, and check trust policies, boundaries and service control policies.'
  examples:
    - text: 'AccessDenied: User: arn:aws:iam::111122223333:user/ci is not authorized to perform: iam:CreateRole on resource: alpha-nodes'
      says: iam:CreateRole
    - text: 'operation error EC2: CreateVpc, https response error StatusCode: 403, RequestID: 0, api error UnauthorizedOperation: …'
      says: CreateVpc

- id: aws-kms-key-unusable
  cause: PermissionDenied
  scope: [aws]
  codes: ['InvalidKMSKey\.InvalidState', 'KMSInvalidStateException', KMSKeyNotAccessibleFault, 'KMS\.?DisabledException']
  patterns: ['KMS key provided is in an incorrect state', 'Client\.InternalError: Client error on launch']
  explains: [CloudInternalError]
  summary: The KMS key that encrypts the volume cannot be used.
  remedy: Enable the key, and let the launching identity or the Auto Scaling service role use it in the key policy.
  examples: ['Client.InvalidKMSKey.InvalidState: The KMS key provided is in an incorrect state']

- id: aws-account-not-ready
  cause: AccountNotReady
  scope: [aws]
  codes: [OptInRequired, PendingVerification, SubscriptionRequiredException, AccountProblem, NotSignedUp, RegionDisabledException, StsRegionalEndpointDisabled]
  patterns: ['account is currently (?:blocked|being verified)', 'to use this AWS Marketplace product you need to accept', 'not subscribed to this service', 'access key id needs a subscription', 'account (?:currently )?does not support creating load balancers', 'request for accessing resources in this region is being validated', 'STS is not activated in this region',
    'account is not authorized to (?:use|invoke|create) this (?:service|operation)', 'subscription to this product (?:is pending|has expired)']
  explains: [PermissionDenied, CredentialsInvalid]
  summary: 'The AWS account is blocked, unverified, or has not opted in to a region or product[ ({code})].'
  remedy: Enable the region or accept the product's terms. For a blocked or unverified account, contact AWS support.
  examples:
    - 'api error OptInRequired: In order to use this AWS Marketplace product you need to accept terms and subscribe.'
    - 'Blocked: This account is currently blocked and not recognized as a valid account.'

- id: aws-throttled
  cause: RateLimited
  scope: [aws]
  codes: [RequestLimitExceeded, EC2ThrottledException, RequestResourceCountExceeded, SnapshotCreationPerVolumeRateExceeded]
  patterns: ['request limit exceeded', 'SlowDown: Please reduce', 'failed to get rate limit token, retry quota exceeded']
  details: ['operation error (?<call>[\w ]+: \w+)']
  explains: [QuotaExceeded]
  summary: 'AWS is throttling API requests[, here {call}].'
  examples: ['operation error EC2: DescribeSubnets, https response error StatusCode: 503, RequestID: 0, api error RequestLimitExceeded: Request limit exceeded.']

- id: aws-instance-quota
  cause: QuotaExceeded
  scope: [aws]
  codes: [VcpuLimitExceeded, InstanceLimitExceeded, MaxSpotInstanceCountExceeded, MaxSpotFleetRequestCountExceeded]
  patterns: ['requested more vCPU capacity than your current', 'requested more instances \(\d+\) than your current', 'quota allows for \d+ more running instance', 'max spot instance count exceeded', 'reached your quota for maximum Fleet Requests']
  details: ['(?<unit>vCPU|instance) limit of (?<limit>\d+)']
  summary: 'The EC2 instance quota is used up[ ({code})][: the {unit} limit is {limit}].'
  remedy: Raise the instance family's vCPU quota for the region in Service Quotas, or ask for fewer or smaller machines.
  examples:
    - text: 'VcpuLimitExceeded: You have requested more vCPU capacity than your current vCPU limit of 32 allows'
      says: vCPU limit is 32
    - 'Launching a new EC2 instance. Status Reason: Your quota allows for 0 more running instance(s).'

- id: aws-resource-quota
  cause: QuotaExceeded
  scope: [aws]
  codes: ['(?:Vpc|Address|NatGateway|InternetGateway|Route|RouteTable|Subnet|SecurityGroup|RulesPerSecurityGroup|SecurityGroupsPerInterface|NetworkInterface|VpcEndpoint|Volume|Resource|Tag)LimitExceeded(?:Exception)?', MaxIOPSLimitExceeded, 'TooMany(?:LoadBalancers|TargetGroups|HostedZones|Buckets|AccessPoints)', ServiceQuotaExceededException]
  patterns: ['maximum number of (?<quota>VPCs|addresses|internet gateways|rules per security group|routes|VPC endpoints|network interfaces) has been reached', 'cannot exceed quota for (?<quota>\w+)(?:: (?<limit>\d+))?', 'would exceed the limit of (?<limit>\d+) (?<quota>NAT gateways)', 'exceeded your maximum (?<quota>\w+ storage) limit of (?<limit>\d+ \w+)',
    'reached the limit (?:on|for) the number of (?<quota>[\w ]{2,40})', 'exceeded quota of account', 'attempted to create more buckets than allowed']
  details: ['maximum number of (?<quota>[\w ]{2,40}?) has been reached']
  summary: 'An AWS quota is used up[ ({code})][: {quota}][, limited to {limit}].'
  remedy: 'Delete unused resources of that kind[ ({quota})] in the region, or raise the limit in Service Quotas.'
  examples:
    - 'api error AddressLimitExceeded: The maximum number of addresses has been reached.'
    - text: 'LimitExceeded: Cannot exceed quota for RolesPerAccount: 1000 status code: 409'
      says: RolesPerAccount, limited to 1000

- id: aws-no-capacity
  cause: CapacityUnavailable
  scope: [aws]
  codes: ['Insufficient(?:Instance|Host|ReservedInstance|Volume|Address)?Capacity\w*', UnfulfillableCapacity, SpotMaxPriceTooLow, ReservationCapacityExceeded, UnsupportedAvailabilityZoneException]
  patterns: ['do not have sufficient (?<type>[\w.-]+) capacity', 'no Spot capacity available', 'does not currently have sufficient capacity', 'lower than the minimum required Spot request fulfillment price', 'capacity-not-available',
    'there is no (?:Spot )?capacity (?:available )?that matches your request', 'unable to fulfill capacity due to your request configuration']
  details: ['sufficient (?<type>\w+\.[\w-]+) capacity', '\b(?<zone>[a-z]{2}-[a-z]+-\d[a-z])\b']
  summary: 'AWS has no capacity[ for {type}][ in {zone}] at the moment.'
  remedy: 'Wait for capacity, or choose another machine type[ than {type}] or zone[ than {zone}].'
  examples:
    - text: 'InsufficientInstanceCapacity: We currently do not have sufficient m5.large capacity in the Availability Zone you requested (eu-west-1a).'
      says: for m5.large in eu-west-1a

- id: aws-instance-type-not-offered
  cause: MachineTypeUnavailable
  scope: [aws]
  codes: [InvalidInstanceType, Ec2InstanceTypeDoesNotExist]
  patterns: ['instance type \((?<type>[\w.-]+)\) is not supported in your requested Availability Zone(?: \((?<zone>[\w-]+)\))?', 'not supported in your requested Availability Zone', 'requested configuration is currently not supported', 'invalid value \W?(?<type>[\w.-]+)\W? for InstanceType', 'following supplied instance types do not exist', 'instance type is not eligible for Free Tier', 'instance type \W?(?<type>\w+\.[\w-]+)\W? (?:is not (?:supported|available|valid)|does not exist)',
    'specified instance type is not valid', 'none of the provided AZs? .{0,30}?support.{0,20}?instance type']
  explains: [InvalidSpec]
  summary: 'The instance type[ {type}] is not offered in the zone[ {zone}], or not with these settings.'
  remedy: Choose a type and zone that `aws ec2 describe-instance-type-offerings --location-type availability-zone` lists.
  examples:
    - text: 'Unsupported: Your requested instance type (m6i.large) is not supported in your requested Availability Zone (us-east-1e).'
      says: m6i.large is not offered in the zone us-east-1e

- id: aws-image-missing
  cause: ImageNotFound
  scope: [aws]
  codes: ['InvalidAMIID\.(?:NotFound|Unavailable|Malformed)', AmiIdNotFound]
  patterns: ['image ids? \W{1,2}(?<image>ami-\w+)\W{1,2} (?:does not exist|do not exist|is no longer available)', 'not authorized for images?', 'found no AMIs', '(?:failed to|unable to|could not|couldn\Wt) (?:find|determine|resolve) (?:an |the )?AMI\b', 'AMI \W?(?<image>ami-\w+)\W? (?:is invalid|does not exist|cannot be described)', 'ParameterNotFound.{0,160}?(?:optimized-ami|image_id)', 'query returned no results.{0,200}?data(?:\.| ")aws_ami',
    'image id \S+ does not exist', 'unable to determine AMI from SSM']
  details: ['\b(?<image>ami-[0-9a-f]+)', 'with the name: "(?<image>[^"]+)"']
  explains: [InvalidSpec, CloudResourceMissing]
  summary: 'The machine image[ {image}] does not exist in this region, or is not shared with the account.'
  examples:
    - text: "InvalidAMIID.NotFound: The image id '[ami-0a1b2c]' does not exist"
      says: ami-0a1b2c
    - 'failed to find ami: found no AMIs with the name: "example-1.33.1-*"'

- id: aws-subnet-full
  cause: AddressesExhausted
  scope: [aws]
  codes: [InsufficientFreeAddressesInSubnet, InsufficientFreeAddresses, InsufficientCidrBlocks, PrivateIpAddressLimitExceeded]
  patterns: ['(?:not enough|not have enough|insufficient) free addresses', 'not enough IP space available', 'must have at least \d+ free IP addresses', 'not have enough free cidr blocks', 'no available IP(?:/Prefix)? addresses', 'failed to assign an IP address to container']
  details: ['\b(?<subnet>subnet-[0-9a-f]+)']
  explains: [NetworkPluginNotReady]
  summary: 'No free address is left in the subnet[ {subnet}].'
  examples:
    - "InsufficientFreeAddressesInSubnet: There are not enough free addresses in subnet 'subnet-0a1b' to satisfy the requested number of instances."
    - 'failed to setup network for sandbox "0a1b": plugin type="aws-cni" failed (add): add cmd: failed to assign an IP address to container'

- id: aws-range-conflict
  cause: NetworkConflict
  scope: [aws]
  codes: ['InvalidSubnet\.(?:Conflict|Range)', CidrConflict, RouteAlreadyExists, 'InvalidIPAddress\.InUse']
  patterns: ['CIDR \W?(?<range>[\d./]+)\W? conflicts with another subnet', 'route identified by (?<range>[\d./]+) already exists',
    'CIDR \S+ is restricted\. Use a CIDR from the same', 'address does not fall within the subnet.s address range', 'serviceIpv4Cidr.{0,80}?overlap']
  unless: ['DeleteAddress|ReleaseAddress']
  details: ['(?<range>\d+\.\d+\.\d+\.\d+/\d+)']
  summary: 'The range[ {range}] collides with another in the VPC, or lies outside it.'
  examples:
    - text: "api error InvalidSubnet.Conflict: The CIDR '10.250.0.0/19' conflicts with another subnet"
      says: 10.250.0.0/19
    - 'InvalidSubnet.Range: The CIDR ''10.1.0.0/19'' is invalid.'

- id: aws-resource-missing
  cause: CloudResourceMissing
  scope: [aws]
  codes: ['Invalid(?:Vpc|Subnet|Group|SecurityGroup|RouteTable|InternetGateway|NatGateway|Gateway|Allocation|Instance|KeyPair|NetworkInterface|LaunchTemplate|Snapshot|DhcpOption)\w*\.NotFound\w*', NoSuchEntity, NoSuchHostedZone, NoSuchBucket, 'Ec2(?:SecurityGroup|Subnet|LaunchTemplate)NotFound',
    '(?:AutoScalingGroup|IamInstanceProfile|IamNodeRole|IamRole|Vpc|KmsKey)NotFound']
  patterns: ['invalid IAM ?instance ?profile', 'provided (?:Load Balancers|Target Groups) may not be valid', 'no default VPC for this user', 'no matching (?:EC2 )?(?:VPC|subnet|Route ?53 ?(?:Hosted )?Zone) found', 'no cluster found for name',
    'security group \S+ does not exist in (?:default )?VPC', 'stack with id \S+ does not exist', 'no export named \S+ found', 'AutoScalingGroup name not found', 'specified launch template.{0,80}?does not exist',
    'no node group found for name', 'specified (?:hosted zone|bucket|log group) does not exist', 'OpenIDConnect Provider not found', 'specified principalArn is invalid: invalid principal', 'invalid principal in policy']
  unless: ['SDK\.?\w*Error|Aliyun|alicloud']
  details: ['\b(?<object>(?:vpc|subnet|sg|rtb|igw|nat|eni|eipalloc|lt|snap|i)-[0-9a-f]{4,})', "(?:key pair|with name|group) '?(?<object>[\\w.@-]+)'? (?:does not exist|cannot be found)"]
  summary: 'An AWS resource that the cluster refers to does not exist[: {object}][ ({code})].'
  remedy: Check the id, the region and the account. Restore the resource, or refer to one that exists.
  examples:
    - text: "InvalidVpcID.NotFound: The vpc ID 'vpc-0a1b2c' does not exist"
      says: vpc-0a1b2c
    - 'InvalidParameterValue: Value (alpha-nodes) for parameter iamInstanceProfile.name is invalid. Invalid IAM Instance Profile name'

- id: aws-resource-held
  cause: DependencyBlocking
  scope: [aws]
  codes: ['Resource\.AlreadyAssociated', HostedZoneNotEmpty, BucketNotEmpty, 'InvalidNetworkInterface\.InUse', 'InvalidGroup\.InUse', Ec2SecurityGroupDeletionFailure, VolumeInUse, 'InvalidSnapshot\.InUse']
  patterns: ['currently associated with another service', 'cluster has nodegroups attached', 'may not be terminated\. Modify its .disableApiTermination', 'cannot be deleted because deletion protection is enabled', 'cannot be deleted (?:as it is in use|while TerminationProtection)', 'not allowed to manage .ela-attach',
    'cannot delete entity, must (?:remove|delete|detach)', 'export \S+ cannot be deleted', 'cannot delete an AutoScalingGroup while', 'cannot delete because cluster \S+ currently has (?:\w+ ){0,3}(?:Fargate|node)']
  details: ['\b(?<object>(?:vpc|sg|igw|eni|eipalloc|i)-[0-9a-f]{4,})']
  summary: 'An AWS resource[ ({object})] is protected, or held by another.'
  remedy: Detach or delete what holds it, or lift its deletion protection.
  examples: ['Resource.AlreadyAssociated: Elastic IP address [eipalloc-0a1b] is already associated']

- id: aws-name-taken
  cause: NameConflict
  scope: [aws]
  codes: [EntityAlreadyExists, 'Invalid(?:KeyPair|Group|Permission)\.Duplicate', 'BucketAlready(?:Exists|OwnedByYou)', HostedZoneAlreadyExists, ConflictingDomainExists, 'InvalidLaunchTemplateName\.AlreadyExistsException', 'InvalidPlacementGroup\.Duplicate']
  patterns: ['tried to create resource record set .{0,200}?but it already exists', 'cluster already exists with name', 'NodeGroup already exists with name', 'conflicts with other records with the same DNS name', 'is not permitted as a conflicting RRSet',
    'stack \[[\w-]+\] already exists', 'already exists in stack arn:', 'export with name \S+ is already exported', 'specified access entry resource is already in use', 'addon already exists', 'provider with url \S+ already exists']
  details: ["(?:with name:?|called|keypair|security group) '?(?<name>[\\w.@-]+)'? already exists"]
  explains: [DependencyBlocking]
  summary: 'A cloud resource of that name[ ({name})] exists already[: {code}].'
  examples:
    - text: 'EntityAlreadyExists: Role with name alpha-nodes already exists. status code: 409'
      says: alpha-nodes
    - 'ResourceInUseException: Cluster already exists with name: alpha'

- id: aws-busy
  cause: OperationInProgress
  scope: [aws]
  codes: [PriorRequestNotComplete, 'ConcurrentModification(?:Exception)?', ScalingActivityInProgress, InstanceRefreshInProgress, OperationAborted, 'Incorrect(?:Instance|Modification)?State', ConcurrentTagAccess, ResourceContention,
    'Invalid(?:NatGateway|Volume|Attachment)State']
  patterns: ['currently has (?:an )?update \S* ?in progress', 'is in \w+_IN_PROGRESS state and can ?not be updated', 'conflicting conditional operation is currently in progress',
    'cannot (?:create|delete) Fargate Profile \S+ because cluster \S+ currently has Fargate profile', 'cluster \S+ is not in ACTIVE status', 'cannot be (?:updated|deleted) as it is (?:currently )?not in Active state',
    '(?:scaling activity|instance refresh) .{0,60}?is (?:already )?in progress']
  summary: 'AWS is still working on an earlier change to the resource[ ({code})].'
  examples:
    - 'PriorRequestNotComplete: The request was rejected because Route 53 was still processing a prior request.'
    - 'ResourceInUseException: Cannot VersionUpdate because cluster alpha currently has update 0a1b in progress'

- id: aws-eks-version
  cause: UnsupportedVersion
  scope: [aws]
  patterns: ['unsupported Kubernetes (?:minor )?version', 'addon version specified is not supported', 'requested AMI for this version [\d.]+ is not supported', 'AMI type \w+ is only supported for kubernetes versions', 'invalid version, [\d.]+ is no longer supported', 'invalid version, supported values', 'nodegroup Kubernetes version should be equal to cluster',
    'requested (?:nodegroup )?release version \S+ is not valid for kubernetes version', 'nodegroup\w* .{0,80}?must be updated to match cluster version', 'addon \S+ specified is not supported in \S+ kubernetes version']
  summary: The Kubernetes or add-on version is not supported, or not as the next step.
  examples: ['InvalidParameterException: Unsupported Kubernetes minor version update from 1.28 to 1.30']

- id: aws-setting-rejected
  cause: InvalidSpec
  scope: [aws]
  codes: [InvalidBlockDeviceMapping, MalformedPolicyDocument, 'InvalidVpc\.Range', MissingRegion, 'InvalidKey\.Format',
    'Ec2LaunchTemplate(?:InvalidConfiguration|VersionMismatch)', AutoScalingGroupInvalidConfiguration, ConfigurationConflict, InsufficientCapabilitiesException]
  patterns: ['is smaller than snapshot', 'user data is limited to \d+ bytes', 'architecture .{0,20}?of the specified instance type does not match', 'subnets specified must be in at least two different AZs', 'invalid availability zone', 'failed to satisfy constraint', 'belong to different networks', 'could not find region configuration',
    'template (?:format )?error: (?:unresolved|every|instance of|at least|unrecognized)', '(?:property|model|properties) validation fail(?:ure|ed)', 'policy document should not specify', 'syntax errors in policy',
    'cannot be attached to multiple subnets in the same (?:AZ|Availability Zone)', 'user data was not in the MIME multipart format', 'must specify a region', 'AWS Region must be set',
    'minimum capacity \d+ can.t be greater than desired', 'desired capacity ?:? ?\d+ (?:can.t|must) be', 'invalid length for parameter', 'parameter validation failed: (?:Unknown|Missing|Invalid)',
    'volume size .{0,40}?is too (?:small|large)', 'enhanced networking with the Elastic Network Adapter \(ENA\) is required']
  summary: 'AWS rejects a setting of the cluster[ ({code})].'
  remedy: Correct the setting that the evidence names.
  examples: ["InvalidBlockDeviceMapping: Volume of size 8GB is smaller than snapshot 'snap-0a1b', expect size >= 20GB"]

- id: aws-nodes-never-join
  cause: NodeJoinTimeout
  scope: [aws]
  patterns: ['instances failed to join the kubernetes cluster', 'timed out \(after \w+\) waiting for at least \d+ nodes to join', 'new nodes are not joining node group', 'NodeCreationFailure', 'received 0 SUCCESS signal',
    'couldn.t proceed with upgrade process as new nodes']
  summary: Instances started, but did not join the cluster.
  remedy: The cause lies deeper. Read an instance's console output and kubelet log, and check its route to the API server and its role's access to the cluster.
  examples: ['Issue(Code=NodeCreationFailure, Message=Instances failed to join the kubernetes cluster)']
