# ECS, VPC, SLB and RAM. A code is a family and a detail, joined by a dot, and the family
# often misleads: `OperationDenied.NoStock` and `Forbidden.RiskControl` are no permissions.

- id: alicloud-credentials-rejected
  cause: CredentialsInvalid
  scope: [alicloud]
  codes: ['InvalidAccessKeyId\.\w+', 'InvalidSecurityToken\.\w+', 'Forbidden\.AccessKeyDisabled', InvalidAccessKeySecret, 'InvalidTimeStamp\.Expired', 'InvalidAccessKey\.\w+', MissingSecurityToken]
  patterns: ['specified access key is (?:not found|disabled)']
  explains: [PermissionDenied]
  summary: 'Alibaba Cloud does not accept the access key or the token of the caller[ ({code})].'
  remedy: Store an enabled access key of the RAM user.
  examples: ['SDK.ServerError ErrorCode: InvalidAccessKeyId.Inactive Message: Specified access key is disabled.']

- id: alicloud-credentials-absent
  cause: CredentialsMissing
  scope: [alicloud]
  codes: [MissingAccessKeyId, 'SDK\.InvalidCredential']
  patterns: ['AccessKeyId is mandatory for this action']
  summary: No Alibaba Cloud access key was supplied.
  examples: ['ErrorCode: MissingAccessKeyId Message: AccessKeyId is mandatory for this action.']

- id: alicloud-permission
  cause: PermissionDenied
  scope: [alicloud]
  codes: ['Forbidden\.(?:RAM|SubUser|Unauthorized|NoPermission|NotSupportRAM)', 'Forbbiden\.SubUser', 'NoPermission(?:\.\w+)?', 'InvalidUser\.(?:Unauthorized|PassRoleForbidden)', ImplicitDeny]
  patterns: ['user not authorized to operate on the specified resource', 'not authorized to do this action', 'RAM policy forbidden']
  details: ['AuthAction\W{1,4}(?<action>\w+:\w+)']
  summary: 'The RAM identity lacks a permission[: {action}][ ({code})].'
  remedy: Attach a RAM policy that allows the refused action.
  examples: ['ErrorCode: Forbidden.RAM Message: User not authorized to operate on the specified resource.']

- id: alicloud-account-not-ready
  cause: AccountNotReady
  scope: [alicloud]
  codes: ['InvalidAccountStatus\.\w+', 'Account\.Arrearage', 'Forbidden\.RiskControl', '(?:PAY\.)?INSUFFICIENT_BALANCE', InsufficientBalance, NotEnoughBalance, '\w*RealNameAuthenticationError', 'InvalidPayMethod(?:\.\w+)?', 'Order\.NoRealNameAuthentication', 'EntityNotExist\.(?:Role|Aliyun\w+)', 'ServiceLinkedRole\.NotExist\w*', '\w*Service(?:Not|Un)(?:Enabled|Opened|Open|Activated)', ErrorNotEnabled, 'OperationDenied\.(?:UnpaidBill|ServiceLinkedRoleNotExist)', UserDisable, 'Err\w*RoleNot(?:Attach|Exist)\w*', '\w+\.NotActivated',
    'OperationDenied\.(?:Arrearage|\w*NotOpen\w*)', 'Forbidden\.(?:NotOpen\w*|AccountInDebt)']
  patterns: ['account does not have enough balance', 'account has an outstanding payment', 'forbidden by Aliyun RiskControl', 'not (?:passed|completed?) (?:the )?real-name', 'complete the .{0,60}?ram ?role authorization']
  summary: 'The account lacks balance, verification, an activated service or its service role[ ({code})].'
  remedy: Settle the balance or verify the account, or activate the service and authorize its default role in the console.
  examples:
    - 'ErrorCode: InvalidAccountStatus.NotEnoughBalance Message: Your account does not have enough balance.'
    - 'Status Code: 400 Code: EntityNotExist.AliyunCSDefaultRole Message: The role does not exist'

- id: alicloud-quota
  cause: QuotaExceeded
  scope: [alicloud]
  codes: ['QuotaExceed(?:ed)?\.\w+(?:\.\w+)?', 'LimitExceeded\.\w+', 'ExceedLimit\.\w+', 'AuthorizationLimitExceed', 'OperationFailed\.\w*QuotaExceed\w*']
  unless: ['QuotaExceed(?:ed)?\.PrivateIp']
  summary: 'An Alibaba Cloud quota is used up[: {code}].'
  remedy: Raise it in Quota Center, or delete unused resources of that kind.
  examples:
    - text: 'StatusCode: 403 Code: QuotaExceed.ElasticQuota Message: The number of vCPUs assigned to the ECS instances has exceeded the quota'
      says: QuotaExceed.ElasticQuota

- id: alicloud-no-stock
  cause: CapacityUnavailable
  scope: [alicloud]
  codes: ['\w+\.NoStock', 'Zone\.NotOnSale', 'ResourceNotAvailable', 'OperationFailed\.\w*ResourceNotEnough', 'InvalidSpotPriceLimit\.LowerThanPublicPrice', '\w*(?:Resource|Stock|Inventory)NotEnough']
  patterns: ['\bout of stock\b', 'requested resource is sold out', 'resource is out of usage']
  summary: 'The instance type is out of stock in the zone[ ({code})].'
  examples: ['StatusCode: 403 Code: OperationDenied.NoStock Message: The requested resource is sold out in the specified zone']

- id: alicloud-instance-type-not-offered
  cause: MachineTypeUnavailable
  scope: [alicloud]
  codes: ['InvalidInstanceType\.(?:ValueNotSupported|NotSupported|ZoneNotSupported|ValueUnauthorized|NotFound)', 'InvalidResourceType\.NotSupported', 'InstanceType\.Offline', 'Zone\.NotOpen']
  patterns: ['specified instance ?type (?:is not (?:authorized|supported|available)|does not exist)']
  summary: 'The instance type is not offered in the zone[ ({code})].'
  remedy: Choose a type and zone that `aliyun ecs DescribeAvailableResource` lists.
  examples: ['ErrorCode: InvalidInstanceType.ValueNotSupported Message: The specified InstanceType does not exist or beyond the permitted range.']

- id: alicloud-image-missing
  cause: ImageNotFound
  scope: [alicloud]
  codes: ['InvalidImage(?:Id)?\.(?:NotFound|NotExist)', ImageNotSubscribed, ImageRemovedInMarket]
  patterns: ['specified Image ?Id does not exist']
  summary: 'The machine image does not exist in this region, or is not shared with the account[ ({code})].'
  examples: ['ErrorCode: InvalidImageId.NotFound Message: The specified ImageId does not exist.']

- id: alicloud-vswitch-full
  cause: AddressesExhausted
  scope: [alicloud]
  codes: ['\w+\.IpNotEnough', 'QuotaExceed(?:ed)?\.PrivateIpAddress', 'VSwitchAvailableIpNotExist']
  patterns: ['VSwitch .{0,40}?has not enough IpAddress', 'don.t have enough private IPs in this switch']
  summary: No free address is left in the vSwitch.
  examples: ['ErrorCode: InvalidVSwitchId.IpNotEnough Message: The specified VSwitch has not enough IpAddress.']

- id: alicloud-range-conflict
  cause: NetworkConflict
  scope: [alicloud]
  codes: ['Invalid\w*Cidr\w*\.(?:Overlapped|Duplicate|Conflict\w*)', 'InvalidCIDRBlock\.Duplicate', 'InvalidPrivateIpAddress\.Duplicated', 'RouterEntryConflict\.Duplicated']
  patterns: ['specified CIDR block is already (?:exist|in use)']
  summary: 'An address or range collides with another in the VPC[ ({code})].'
  examples: ['ErrorCode: InvalidCidrBlock.Overlapped Message: Specified CIDR block overlapped with other subnets.']

- id: alicloud-busy
  cause: OperationInProgress
  scope: [alicloud]
  codes: ['TaskConflict', 'Operation\.?Conflict', 'OperationFailed\.(?:LastTokenProcessing|Conflict)', LastTokenProcessing, 'IncorrectStatus\.\w+', 'Incorrect(?:Vpc|VSwitch|Eip|Instance|RouteEntry|Disk)Status', ServiceIsConfiguring, SystemBusy, VswitchStatusError, 'OperationFailed\.DistibuteLock',
    'InvalidOperation\.Conflict', 'OperationFailed\.\w*(?:Busy|Processing)', 'InvalidStatus\.\w+', '\w+\.ConcurrentOperate\w*', 'ErrorClusterState\w*', 'BackendServer\.configuring']
  summary: 'Alibaba Cloud is still working on another change to the resource[ ({code})].'
  examples: ['StatusCode: 400 Code: IncorrectStatus.NatGateway Message: The status of the gateway is incorrect.']

- id: alicloud-throttled
  cause: RateLimited
  scope: [alicloud]
  patterns: ['request was denied due to (?:user flow control|api flow control|request throttling)']
  summary: Alibaba Cloud is throttling API requests.
  examples: ['Message: Request was denied due to request throttling.']

- id: alicloud-internal
  cause: CloudInternalError
  scope: [alicloud]
  weak: true
  patterns: ['request processing has failed due to some unknown error', 'request has failed due to a temporary failure of the server', 'ErrorCode: UnknownError']
  summary: Alibaba Cloud failed on its own side.
  examples: ['SDK.ServerError ErrorCode: UnknownError RequestId: 0']

- id: alicloud-setting-rejected
  cause: InvalidSpec
  scope: [alicloud]
  codes: ['SDK\.CanNotResolveEndpoint', 'SDK\.InvalidRegionId', 'Invalid(?:Region|Zone)Id\.NotFound', 'Invalid(?:System|Data)?DiskCategory\.\w+', 'InvalidSystemDiskSize\.\w+', 'InvalidInstanceType\.NotSupportDiskCategory']
  summary: 'Alibaba Cloud rejects the region, zone or disk settings[ ({code})].'
  remedy: Check the region and zone ids, and that the instance type takes the disk category and size.
  examples: ['ErrorCode: InvalidSystemDiskCategory.ValueNotSupported Message: The specified parameter is not valid.']
