# Entra ID, Resource Manager, Compute, Network and AKS. `OperationNotAllowed` and `Conflict`
# say nothing alone: they stand for quotas, throttling and bad settings alike.

- id: azure-secret-rejected
  cause: CredentialsInvalid
  scope: [azure]
  codes: [AADSTS7000215, AADSTS7000222, AADSTS7000218, AADSTS700027, AADSTS50012]
  patterns: ['invalid client secret (?:is )?provided', 'client secret keys (?:for app \S+ )?are expired']
  explains: [PermissionDenied]
  summary: 'The service principal''s secret is wrong or has expired[ ({code})].'
  remedy: Create a new client secret, and store its value (not its id) in the credentials.
  examples: ['{"error":"invalid_client","error_description":"AADSTS7000222: The provided client secret keys are expired."}']

- id: azure-login-refused
  cause: CredentialsInvalid
  scope: [azure]
  codes: ['AADSTS\d{5,7}', 'InvalidAuthenticationToken\w*', ExpiredAuthenticationToken, AuthenticationFailed, InvalidSubscriptionId, SubscriptionNotFound, ServicePrincipalNotFound, InvalidServicePrincipalProfile, InvalidClientSecret, InvalidAuthenticationInfo]
  patterns: ['credentials in ServicePrincipalProfile were invalid', 'access token is from the wrong issuer', 'service principal clientID: \S+ not found', 'authorization profile was not found', 'adal: Refresh request failed\. Status Code = .40[01]', 'ClientSecretCredential:? authentication failed',
    'login\.(?:microsoftonline\.\w+|windows\.net|chinacloudapi\.cn)/\S+/oauth2/\S*token.{0,120}?\b40[01] (?:Unauthorized|Bad Request)', 'provided subscription identifier \S+ is malformed', 'access token expiry UTC time',
    'subscription of \S+ doesn.t exist in cloud', 'service principal in ServicePrincipalProfile could not be validated', 'Get Token request returned http error: 40[01]', 'secret in ServicePrincipalProfile (?:was|is) invalid']
  unless: ['AADSTS(?:700021[58]|7000222|700027|50012|53003|65001|50105|90033|50196)\b', 'Identity not found']
  summary: 'Azure does not accept the token, tenant, client or subscription[ ({code})].'
  remedy: Check that tenant, client and subscription ids belong together, and that the application and its federated credential still exist.
  examples:
    - text: "AADSTS700016: Application with identifier '0a1b' was not found in the directory 'example'."
      says: AADSTS700016
    - 'StatusCode=404 Code="SubscriptionNotFound" Message="The subscription could not be found."'
    - 'azure.BearerAuthorizer#WithAuthorization: adal: Refresh request failed. Status Code = ''401'''
    - 'cannot list the disks: POST https://login.microsoftonline.com/0a1b/oauth2/token failed with 401 Unauthorized'

- id: azure-credentials-absent
  cause: CredentialsMissing
  scope: [azure]
  patterns: ['DefaultAzureCredential:? failed to (?:acquire|retrieve) a token', 'run .az login. to set ?up', 'error_description\W{1,5}Identity not found', 'no (?:managed )?identity has been assigned to this resource', 'requested identity isn.t assigned to this resource',
    'ManagedIdentityCredential authentication unavailable', 'could not configure (?:AzureCli|MSI) Authorizer', 'please (?:ensure you have installed Azure CLI|re-?run .az login)']
  unless: [AADSTS]
  summary: No Azure credentials were found.
  remedy: Supply a service principal, or assign the managed identity to the machine.
  examples: ['DefaultAzureCredential: failed to acquire a token. Attempted credentials: EnvironmentCredential']

- id: azure-permission
  cause: PermissionDenied
  scope: [azure]
  codes: ['(?:Linked)?AuthorizationFailed', Authorization_RequestDenied, AuthorizationPermissionMismatch, AuthorizationFailure, DenyAssignmentAuthorizationFailed, 'KeyVaultAccessForbidden', ForbiddenByRbac, 'CustomRouteTableMissingPermission', 'AADSTS(?:53003|65001|50105)',
    LinkedAccessCheckFailed, KeyBasedAuthenticationNotPermitted, ForbiddenByFirewall, ForbiddenByPolicy]
  patterns: ['does not have (?:authorization|permission) to perform action', 'insufficient privileges to complete the operation', 'access is denied because of the deny assignment',
    'could not create a role assignment for .{0,60}?Are you an Owner', 'directory permission is needed for the current user', 'does not have (?:secrets|keys|certificates) \w+ permission on key vault',
    'does not have (?:the )?required permissions? (?:for|to) (?:the )?(?:route table|subnet|private dns zone)', 'service principal .{0,80}?must be given (?:certain )?permissions?']
  details: ['not have (?:authorization|permission) to perform action(?:\(s\))? \W(?<action>[\w./]+)']
  summary: 'The Azure identity lacks a permission[: {action}].'
  remedy: 'Assign the identity a role that allows the action[ {action}] on the scope in the evidence.'
  examples:
    - text: "Code=\"AuthorizationFailed\" Message=\"The client '0a1b' does not have authorization to perform action 'Microsoft.Network/virtualNetworks/write' over scope '/subscriptions/0'\""
      says: Microsoft.Network/virtualNetworks/write

- id: azure-policy-forbids
  cause: PermissionDenied
  scope: [azure]
  codes: [RequestDisallowedByPolicy, RequestDisallowedByAzure]
  patterns: ['was disallowed by (?:policy|Azure)']
  details: ['policyAssignment\W+name\W+(?<policy>[^"]{1,80})"']
  summary: 'An Azure policy[ ({policy})] forbids the resource.'
  remedy: Meet the policy, or have its owner exempt the cluster's resource group.
  examples: ["Code=\"RequestDisallowedByPolicy\" Message=\"Resource 'alpha' was disallowed by policy.\""]

- id: azure-provider-unregistered
  cause: AccountNotReady
  scope: [azure]
  codes: [MissingSubscriptionRegistration, 'SubscriptionNotRegistered\w*', 'MissingRegistrationFor\w+', PreviewFeatureNotRegistered, FeatureNotRegistered]
  patterns: ['subscription (?:\S+ )?is not registered (?:to use|for|with)', 'feature \S+ is not (?:enabled|registered)(?: for this subscription|\. Please see)', 'preview feature \S+ not registered',
    'not whitelisted for (?:this )?subscription', 'subscription (?:\S+ )?is not (?:whitelisted|allow-?listed|enabled) for', 'requires feature \S+ to be registered']
  details: ['(?:namespace|feature) \W?(?<provider>Microsoft\.[\w/-]+)']
  summary: 'The subscription is not registered for a provider or feature[: {provider}].'
  remedy: 'Register it[ ({provider})] with `az provider register` or `az feature register`.'
  examples:
    - text: "Code=\"MissingSubscriptionRegistration\" Message=\"The subscription is not registered to use namespace 'Microsoft.Network'.\""
      says: Microsoft.Network

- id: azure-subscription-unusable
  cause: AccountNotReady
  scope: [azure]
  codes: ['(?:ReadOnly)?DisabledSubscription', SubscriptionDisabled, InternalBillingError, MarketplacePurchaseEligibilityFailed, ResourcePurchaseValidationFailed, LocationIsOfferRestricted]
  patterns: ['subscription \S+ is disabled', 'no active subscriptions', 'not accepted the legal terms', 'legal terms have not been accepted', 'region is currently not accepting new customers']
  summary: 'The subscription is disabled, or may not buy this offer[ ({code})].'
  remedy: Reactivate the subscription, or accept the image's terms with `az vm image terms accept`.
  examples: ["Code=\"ReadOnlyDisabledSubscription\" Message=\"The subscription '0' is disabled and therefore marked as read only.\""]

- id: azure-core-quota
  cause: QuotaExceeded
  scope: [azure]
  codes: ['(?:ErrCode_)?InsufficientVCPUQuota']
  patterns: ['exceeding approved (?<quota>[\w -]{1,60}?) quota', 'exceeding quota limits of (?<quota>\w+)', 'insufficient (?:regional )?vcpu quota', 'exceed(?:s|ing) (?:the )?(?:regional )?(?<quota>cores?) quota',
    'left regional vcpu quota \d+', 'not enough quota .{0,40}?(?:vCPU|cores)']
  details: ['(?:Current Limit|Maximum allowed): (?<limit>\d+)', 'Current (?:Usage|in use): (?<used>\d+)', 'Additional (?:Required|requested): (?<needed>\d+)']
  explains: [PermissionDenied]
  summary: 'The Azure quota[ {quota}] is too low[: {used} of {limit} in use][, {needed} more needed].'
  remedy: 'Raise the quota[ {quota}][ by at least {needed}] in the subscription''s Usage and quotas, or choose a machine family that has room.'
  examples:
    - text: 'Code="OperationNotAllowed" Message="… exceeding approved standardDSv5Family Cores quota. Current Limit: 20, Current Usage: 18, Additional Required: 4"'
      says: 'standardDSv5Family Cores is too low: 18 of 20 in use, 4 more needed'

- id: azure-resource-quota
  cause: QuotaExceeded
  scope: [azure]
  codes: ['\w*PublicIP\w*CountLimitReached', '(?:ResourceGroup|Deployment|Resource)QuotaExceeded', RoleAssignmentLimitExceeded, ManagedClusterCountExceeded]
  patterns: ['cannot create more than (?<limit>\d+) (?<quota>[\w ]{2,50}?) for this subscription', 'reached the (?:maximum|max) (?:number of )?(?:managed )?clusters?', 'no more role assignments can be created']
  details: ['more than (?<limit>\d+) (?<quota>[\w ]{2,50}?) for this subscription']
  summary: 'An Azure limit is reached[ ({code})][: {limit} {quota}].'
  remedy: Delete unused resources of that kind, or raise the limit in the subscription's Usage and quotas.
  examples:
    - text: 'Code="PublicIPCountLimitReached" Message="Cannot create more than 10 public IP addresses for this subscription in this region."'
      says: 10 public IP addresses

- id: azure-throttled
  cause: RateLimited
  scope: [azure]
  codes: [AADSTS50196, ResourceCollectionRequestsThrottled, SubscriptionRequestsThrottled]
  patterns: ['number of (?:read|write|delete) requests for (?:subscription|tenant) .{0,60}?exceeded', 'azure cloud provider (?:rate limited|throttled)', 'too many requests have been received for this subscription']
  explains: [QuotaExceeded, PermissionDenied]
  summary: Azure is throttling the subscription's API requests.
  examples: ['RawError: azure cloud provider throttled for operation VMSSGet with reason "client throttled"']

- id: azure-no-capacity
  cause: CapacityUnavailable
  scope: [azure]
  codes: ['(?:Zonal)?AllocationFailed', 'Overconstrained(?:Zonal)?AllocationRequest', 'AKSCapacity(?:Error|HeavyUsage)', SpotEvictedNotAvailable, ServiceAllocationFailure]
  patterns: ['not have sufficient capacity for the requested VM size', 'not available in the current hardware cluster', 'VM\(s\) with the following constraints cannot be allocated', 'is experiencing heavy usage in',
    'creating a new cluster is unavailable at this time in region', 'allocation failed\. (?:please note|VM)']
  unless: ['metallb|no available IPs']
  summary: 'Azure has no capacity for this VM size in the zone or region[ ({code})].'
  examples: ['Code="ZonalAllocationFailed" Message="Allocation failed. We do not have sufficient capacity for the requested VM size in this zone."']
  counterexamples: ['Warning AllocationFailed metallb-controller Failed to allocate IP for "shop/web": no available IPs']

- id: azure-size-not-offered
  cause: MachineTypeUnavailable
  scope: [azure]
  codes: [SkuNotAvailable, VMSizeNotSupported, VMSizeNotAllowed, AvailabilityZoneNotSupported, VMSizeRestricted]
  patterns: ['virtual machine size: \S+ is not supported for subscription', 'VM size (?:of )?(?:\S+ )?is not (?:allowed in your subscription|available in)', 'requested (?:VM )?size (?:for resource )?.{0,240}?not available in (?:the current region|location)', 'value (?<size>\S+) provided for the VM size is not valid', 'resource sku with name \W(?<size>\w+)\W and category .virtualMachines. not found',
    'VM SKU .{0,80}?(?:is|are) (?:restricted|not (?:supported|available|allowed))', 'VM size of \w+ is not allowed']
  unless: ['current hardware cluster']
  details: ['\b(?<size>(?-i:Standard_[A-Z]+\d)[\w-]*)', "in location '(?<location>[\\w ]+)'"]
  explains: [InvalidSpec]
  summary: 'The VM size[ {size}] is not offered to this subscription in the zone or region[ {location}].'
  remedy: Choose a size and zone that `az vm list-skus --location REGION` lists without a restriction.
  examples:
    - text: "Code=\"SkuNotAvailable\" Message=\"The requested VM size Standard_D4s_v5 is currently not available in location 'westeurope'.\""
      says: Standard_D4s_v5

- id: azure-image-missing
  cause: ImageNotFound
  scope: [azure]
  codes: ['(?:Platform|Gallery|CommunityGallery|SharedGallery)ImageNotFound', ImageVersionDeprecated]
  patterns: ['platform image \S+ is not available', 'gallery image \S+ is not available in', 'no VM image found for', 'artifact: VMImage was not found', 'following list of images referenced from the deployment template are not found', '(?:not found|not available|not exist).{0,120}?target\W{1,4}imageReference',
    'image \S+ is deprecated\. .{0,80}?version']
  details: ['(?:platform|gallery) image \W?(?<image>[\w:./-]{8,})']
  explains: [InvalidSpec, CloudResourceMissing]
  summary: 'The machine image[ {image}] is not available in this region.'
  examples: ["Code=\"PlatformImageNotFound\" Message=\"The platform image 'example:linux:gen2:1.2.3' is not available.\""]

- id: azure-subnet-full
  cause: AddressesExhausted
  scope: [azure]
  codes: [SubnetIsFull, InsufficientSubnetSize]
  patterns: ['does not have enough capacity for \d+ IP addresses', 'pre-allocated IPs \d+ exceeds IPs available', 'subnet \S+ (?:is full|does not have enough (?:IP )?address)']
  details: ['subnet (?<subnet>\S+) with address prefix']
  summary: 'No free address is left in the subnet[ {subnet}].'
  examples: ['Code="SubnetIsFull" Message="Subnet nodes with address prefix 10.250.0.0/27 does not have enough capacity for 31 IP addresses."']

- id: azure-range-conflict
  cause: NetworkConflict
  scope: [azure]
  codes: ['Netcfg(?:SubnetRangesOverlap|SubnetRangeOutsideVnet|InvalidSubnet)', 'VnetAddressSpaces?Overlap\w*', '\w+CidrOverlap\w*', '\w+OverlapExistingSubnets?\w*', SubnetsNotInSameVnet, 'PrivateIPAddress(?:InUse|IsAllocated|NotInSubnet|InReservedRange)',
    'DockerBridgeCidrOverlap\w*', 'InvalidPodCidrOverlap\w*', 'AddressSpaceOverlap\w*']
  patterns: ['service CIDR \S+ is conflicted with an existing subnet', 'IP address range is outside the IP address range of virtual network', 'cannot be peered because (?:their )?address spaces? overlap', 'does not belong to the range of subnet prefix']
  summary: 'An address or range collides with another in the virtual network, or lies outside it[ ({code})].'
  examples: ['Code="NetcfgSubnetRangesOverlap" Message="…"', 'Code="ServiceCidrOverlapExistingSubnetsCidr" Message="…"']

- id: azure-resource-missing
  cause: CloudResourceMissing
  scope: [azure]
  codes: [ResourceGroupNotFound, ParentResourceNotFound, InvalidResourceReference, PrincipalNotFound, StorageAccountNotFound]
  patterns: ['resource \W(?<object>Microsoft\.[\w./-]+)\W under resource group \S+ was not found', 'resource group \W(?<object>[\w.()-]+)\W could not be found', 'referenced by resource \S+ was not found',
    'principal \S+ does not exist in the directory', 'parent resource \S+ (?:was )?not found', 'unable to get log analytics workspace info']
  unless: ['Microsoft\.Compute/(?:images|galleries)/']
  details: ['resource group \W(?<object>[\w.()-]+)\W could not', 'resource \S*/providers/(?<object>\S+) referenced by']
  summary: 'An Azure resource that the cluster refers to does not exist[: {object}][ ({code})].'
  examples:
    - text: "Code=\"ResourceGroupNotFound\" Message=\"Resource group 'alpha' could not be found.\""
      says: alpha

- id: azure-own-image-missing
  cause: ImageNotFound
  scope: [azure]
  patterns: ['Microsoft\.Compute/(?<image>(?:images|galleries)/[\w./-]+)\W? (?:under resource group \S+ )?(?:was not|is not|could not be|cannot be) found']
  summary: 'The machine image[ {image}] does not exist.'
  examples: ["Code=\"ResourceNotFound\" Message=\"The Resource 'Microsoft.Compute/images/linux-1' under resource group 'images' was not found.\""]

- id: azure-resource-in-use
  cause: DependencyBlocking
  scope: [azure]
  codes: ['InUse\w+CannotBe(?:Deleted|Updated)', VnetInUse, 'Nic(?:InUse|ReservedForAnotherVm)\w*', 'PublicIPAddress(?:InUse|CannotBeDeleted)', VnetAddressSpaceCannotChangeDueToPeerings, ResourceGroupDeletionBlocked,
    'CannotDelete\w+With\w+', 'SubnetHasServiceAssociationLinks?', 'LoadBalancerInUseBy\w+', 'Cannot(?:Remove|Modify)\w+(?:UsedBy|InUseBy)\w+']
  patterns: ['is in use by \S+ and cannot be (?:deleted|updated)', 'resource group still contains resources',
    'can ?not be deleted (?:since|because) it is (?:still allocated|in use|being used|referenced)', 'disk \S+ is attached to VM', 'before nested resources are deleted']
  details: ['(?:in use by|allocated to resource) \S*/providers/(?<holder>[\w./-]+)']
  summary: 'An Azure resource is still in use[ by {holder}][ ({code})].'
  remedy: Delete or detach the resource that uses it.
  examples:
    - text: 'Code="InUseSubnetCannotBeDeleted" Message="Subnet nodes is in use by /subscriptions/0/resourceGroups/shop/providers/Microsoft.Network/networkInterfaces/db and cannot be deleted."'
      says: networkInterfaces/db

- id: azure-locked
  cause: DependencyBlocking
  scope: [azure]
  codes: [ScopeLocked]
  patterns: ['following scope\(s\) are locked']
  summary: A management lock protects the resource.
  remedy: Remove the lock on the scope in the evidence, with `az lock delete`.
  examples: ['Code="ScopeLocked" Message="The scope cannot perform delete operation because following scope(s) are locked"']

- id: azure-name-taken
  cause: NameConflict
  scope: [azure]
  codes: ['StorageAccountAlready(?:Taken|Exists)', 'DnsRecord(?:InUse|IsReserved)', RoleAssignmentExists, VaultAlreadyExists, InvalidResourceGroupLocation, InvalidResourceLocation]
  patterns: ['resource with the ID "[^"]*?(?<name>[^"/]+)" already exists', 'DNS record (?<name>\S+) is already used by another public IP', 'storage account named \S+ is already taken', 'role assignment already exists', 'already exists in a deleted state']
  summary: 'An Azure resource of that name[ ({name})] exists already[: {code}].'
  examples:
    - text: 'A resource with the ID "/subscriptions/0/resourceGroups/alpha" already exists - to be managed via Terraform this resource needs to be imported'
      says: alpha

- id: azure-busy
  cause: OperationInProgress
  scope: [azure]
  codes: [AnotherOperationInProgress, OperationPreempted, ReferencedResourceNotProvisioned, ResourceGroupBeingDeleted, DeploymentActive, CanceledAndSupersededDueToAnotherOperation, EtagMismatch, ConflictingConcurrentWriteNotAllowed, AKSOperationPreempted, RetryableErrorDueToAnotherOperation,
    AnotherServiceOperationInProgress, StorageAccountOperationInProgress]
  patterns: ['another operation (?:on this or dependent resource )?(?:\(\S+\) )?is in progress', 'there.s an in.progress [\w ]{0,40}operation', 'operation is not allowed: another operation', 'preempted by a more recent operation', 'is not allowed .{0,80}?(?:since|because) (?:it|the VM) is marked for deletion', 'conflict with a concurrent request', 'not allowed while (?:the )?cluster is being', 'are mutually exclusive operations|aka\.ms/aks-pending-(?:upgrade|operation)',
    'used by resource \S+ is not in Succeeded state', 'is in (?:Updating|Deleting|Creating|Upgrading|Scaling) state and', 'managed cluster is in (?:provisioning state ?\W?)?(?:Updating|Upgrading|Creating|Scaling|Starting|Stopping)',
    'is in deprovisioning state and cannot', 'unable to edit or replace deployment .{0,200}?still active', 'overrid+en and cancell?ed by']
  summary: 'Azure is still working on another change to the resource[ ({code})].'
  examples: ['StatusCode=409 Code="AnotherOperationInProgress" Message="Another operation on this or dependent resource is in progress."', 'Code="Canceled" Message="Overridden and canceled by a later request."']

- id: azure-passing-fault
  cause: CloudInternalError
  scope: [azure]
  weak: true
  codes: [RetryableError, NetworkingInternalOperationError, InternalDiskManagementError, FabricInternalOperationError, AADSTS90033, OperationTimedOut, 'ControlPlane\w*InternalError', InternalOperationError, VMStartTimedOut]
  patterns: ['internal execution error occurred', 'timeout while polling for control plane provisioning|PutControlPlane error|failed to RpGetControlPlane',
    'a retryable error occurred', 'gateway did not receive a response from \WMicrosoft', 'AKS encountered an internal error']
  summary: 'Azure failed on its own side[ ({code})].'
  examples: ['Code="NetworkingInternalOperationError" Message="An unexpected error occurred while processing the network profile of the VM."']

- id: azure-aks-version
  cause: UnsupportedVersion
  scope: [azure]
  codes: [K8sVersionNotSupported, AgentPoolK8sVersionNotSupported, NodePoolMcVersionIncompatible, KubernetesAPIBreakingChange]
  patterns: ['version \S+ is not supported in this region', 'upgrading Kubernetes version \S+ to \S+ is not allowed', 'parameter orchestratorProfile\.OrchestratorVersion is invalid', 'only available for Long-Term Support',
    'node pool version \S+ and control plane version \S+ are incompatible', 'upgrade from \S+ to \S+ is not (?:allowed|supported)', 'is on version \S+ which is not supported']
  summary: 'AKS does not offer this Kubernetes version, or not as the next step[ ({code})].'
  remedy: Choose a version that `az aks get-versions` or `az aks get-upgrades` lists.
  examples: ['Code="AgentPoolK8sVersionNotSupported" Message="Version 1.24.9 is not supported in this region."']

- id: azure-setting-rejected
  cause: InvalidSpec
  scope: [azure]
  codes: [PropertyChangeNotAllowed, 'LocationNotAvailableFor\w+', NoRegisteredProviderFound, LinkedInvalidPropertyId, VMMarketplaceInvalidInput, 'VMSizeIsNotPermittedToEnableAcceleratedNetworking\w*', '\w+CannotBeEnabledOn\w+', 'LoadBalancingRuleMust\w+', '\w*Sku\w*(?:DontMatch|Mismatch)\w*', DifferentSkuLoadBalancersAndPublicIPAddressNotAllowed, SecurityRuleConflict, VMCannotBeCreatedInAvailabilitySetWithZones]
  patterns: ['cannot boot Hypervisor Generation', 'disk size \S+ GB is smaller than the size of the corresponding disk in the VM image', 'requested operation cannot be performed because (?:the )?(?:VM size|storage account type)', 'ephemeral (?:OS disk|VM).{0,60}?(?:greater than|not supported|not allowed)', 'changing property \S+ is not allowed', 'does not support availability zones', 'unable to resize the VM \S+ since',
    'agent ?pool names? must (?:start|be|contain)', 'there has to be at least one system agent ?pool', 'deployment template validation failed', 'request content was invalid and could not be deserialized',
    'provided location \S+ is not available for']
  summary: 'Azure rejects a setting, or a combination of settings[ ({code})].'
  remedy: Correct the setting that the evidence names. One that cannot be changed needs a new pool.
  examples: ["Code=\"BadRequest\" Message=\"The selected VM size 'Standard_D2_v2' cannot boot Hypervisor Generation '2'.\""]

- id: azure-operation-not-allowed
  cause: InvalidSpec
  scope: [azure]
  weak: true
  patterns: ['OperationNotAllowed\W.{0,300}?(?:is not supported|does not support|only supported|must be (?:between|a |less|greater|at least))']
  unless: ['quota|limit|maximum number|in.progress|too ?many']
  summary: Azure does not allow the operation with these settings.
  remedy: Correct the setting that the evidence names.
  examples: ['Code="OperationNotAllowed" Message="Encryption at host is not supported for this size."']
  counterexamples: ['Code="OperationNotAllowed" Message="…"']

- id: azure-node-cannot-resolve
  cause: DnsNotResolving
  scope: [azure]
  codes: ['\w*K8SAPIServerDNSLookupFail\w*', ERR_K8S_API_SERVER_DNS_LOOKUP_FAIL]
  patterns: ['unable to resolve Kubernetes API server name',
    'vmssCSE.{0,300}?exit status=52\b']
  summary: New nodes cannot resolve the API server's name.
  remedy: Make the virtual network's DNS servers forward to Azure DNS, and link the private zone to their network.
  examples: ['Code="VMExtensionError_K8SAPIServerDNSLookupFail" Message="Agents are unable to resolve Kubernetes API server name."']

- id: azure-node-cannot-connect
  cause: EndpointUnreachable
  scope: [azure]
  codes: ['\w*K8SAPIServerConnFail\w*', ERR_K8S_API_SERVER_CONN_FAIL]
  patterns: ['unable to establish connection from agents', 'vmssCSE.{0,300}?exit status=51\b']
  explains: [BootstrapFailed]
  summary: New nodes cannot reach the API server.
  remedy: The cause lies deeper. Check the subnet's route table, security group and firewall for outbound port 443.
  examples: ['Code="VMExtensionProvisioningError" Message="Unable to establish connection from agents to Kubernetes API server"']

- id: azure-node-egress-blocked
  cause: EgressBlocked
  scope: [azure]
  codes: ['\w*OutboundConnFail\w*', ERR_OUTBOUND_CONN_FAIL]
  patterns: ['unable to establish outbound connection from agents', 'command terminated with exit status=50\b', '"ExitCode": ?"?50\b',
    'VMExtensionProvisioningError.{0,300}?exit status=50\b']
  explains: [BootstrapFailed, EndpointUnreachable]
  summary: New nodes cannot reach the internet.
  remedy: Allow outbound port 443 in the subnet's route table, security group and firewall, to the hosts that AKS needs.
  examples: ['Code="VMExtensionProvisioningError" Message="Enable failed: command terminated with exit status=50"']

- id: azure-node-download-failed
  cause: DownloadFailed
  scope: [azure]
  codes: ['\w*(?:Download(?:Timeout|Fail\w*)|Apt\w+Timeout)VMExtensionError', 'VMExtensionError_\w*(?:Download|Apt)\w+', 'ERR_(?:\w+_DOWNLOAD_TIMEOUT|APT_\w+_(?:TIMEOUT|FAIL))']
  patterns: ['(?:vmssCSE|cse-agent|cse-master).{0,300}?exit status=(?:9|31|35|41|99)\b']
  explains: [BootstrapFailed]
  summary: 'New nodes cannot download their packages[ ({code})].'
  examples: ['Code="VMExtensionError_CniDownloadTimeout" Message="…"']

- id: azure-cluster-not-ready
  cause: ComponentUnhealthy
  scope: [azure]
  codes: [ControlPlaneAddOnsNotReady, NodesNotReady]
  summary: 'The nodes or system pods of the AKS cluster do not become ready ({code}).'
  remedy: The cause lies deeper. Describe the nodes and the pods in kube-system, and check the subnet's route to the API server.
  examples: ['Code="ControlPlaneAddOnsNotReady" Message="…"']

- id: azure-extension-failed
  cause: BootstrapFailed
  scope: [azure]
  codes: ['VMExtensionProvisioning(?:Error|Timeout)', VMExtensionHandlerNonTransientError, 'OSProvisioning(?:TimedOut|ClientError|InternalError)', VMAgentStatusCommunicationError, VMExtensionManagementInternalError]
  patterns: ['reported a failure when processing extension', 'OS provisioning for VM \S+ did not finish',
    'enable failed: failed to execute command: command terminated with exit status=[1-9]']
  details: ['exit status=(?<status>\d+)']
  yieldsTo: [EndpointUnreachable]
  summary: 'The machine started, but its set-up failed[ with exit status {status}][ ({code})].'
  remedy: The cause lies deeper. Read /var/log/cloud-init-output.log on the machine, or its boot diagnostics.
  examples: ['Code="VMExtensionProvisioningError" Message="Enable failed: command terminated with exit status=1"']
