# The plain meaning of an error sentence, whoever wrote it. These rules speak only when no other
# rule does, and never of a line that is logged as routine. A phrase that healthy output can hold
# needs a word of trouble beside it, and a kind of object that settles the cause.

- id: plain-name-taken
  cause: NameConflict
  lastResort: true
  patterns:
    - '\balready exists?\b'
    - '(?:exists?|found|another|existing|multiple)\b.{0,60}?\bwith (?:the same|that|this) name'
    - 'with (?:the same|that|this) name (?:exists|is)'
    - 'name\b.{0,80}?\b(?:already (?:been )?(?:taken|in use|used|registered)|must be unique|is not unique)'
    - 'cannot re-?use a name'
    - 'duplicate (?:\w+ ){0,2}name\b'
    - '\(uniqueness_error\)|already (?:have|has|own) an? (?:\w+ ){1,3}(?:named|called|with (?:the|that|this) name)|\bname (?:conflict|collision|clash)|conflicts with (?:an? )?existing (?:\w+ )?name|exists already\b|exists and cannot be imported'
    - '\bname (?:\S+ )?is (?:already reserved|not available|unavailable|taken)|\b(?:cluster|network|server|bucket|pool|group) (?:named|called) \S+ exists\b'
    - '\b(?:multiple|more than one|several|ambiguous) (?:\w+ ){1,3}(?:found|matched|matches|exists?)\b'
    - 'duplicate hostname'
  # The last alternative is a short text with no timestamp: a message that was quoted by itself.
  when: [&trouble '\b(?:err|erro|errors?|fata|fatal|fail|fails|failure|cannot|can.t|could ?n.?o?t|unable|denied|rejected|refused|invalid|conflict|bad ?request|exiting due)\b|curl: \(\d|\bstatus(?: ?code)?\W{1,4}(?:false|[45]\d\d)\b|\bfailed(?:[^="\w]|$|=[1-9]|": ?true)|(?-i:[a-z](?:Error|Exception|Failed)\b|\bFailed[A-Z]|_FAILED|\b[EF]\d{4} \d\d:)|^[a-z"(][^\d\[]{15}.{0,200}$']
  unless:
    - &handled '\b(?:skipping|ignoring|ignored|reusing|will (?:be )?creat\w+|creating (?:it|a new|one)|falling back|assuming)\b'
    - '(?:file|directory|layer|link|device|sandbox|container|task|key|rule|chain|snapshot|/[\w.-]+)\W{0,3}(?:\S+ )?already exists|: Already exists'
    - '\b(?:pods|events|leases|nodes|endpoints)\S* "[^"]+" already exists|\b[EW]\d{4} .{0,400}?\b(?:secrets|configmaps) "[^"]+" already exists'
    - 'metrics collector'
  explains: [InvalidSpec]
  summary: Something of that name exists already.
  examples:
    - 'cannot add the pool: another pool exists with the same name'
    - 'Error: 400 Bad Request - load balancer "alpha" already exists'
  counterexamples:
    - 'error reading the lock; the network already exists, reusing it'
    - 'Failed creating a mirror pod: pods "etcd-cp-0" already exists'
    - 'I0304 09:12:44.120033 1 ipam.go:90] failed to create the default pool: it already exists'

- id: plain-machine-type-unknown
  cause: MachineTypeUnavailable
  lastResort: true
  patterns:
    - '\b(?:(?:instance|machine|server|node)[ _-]?types?|vm[ _-]?(?:size|sku)s?|flavou?r)\b.{0,80}?\b(?:not (?:currently )?(?:supported|available|offered|found|valid|allowed|exist)|unavailable|unsupported|is invalid|n.t exist)'
    - '\b(?:no|not find(?: an?y?)?|(?:unable|failed) to (?:find|get|resolve)(?: an?y?)?) (?:\w+ ){0,2}(?:instance ?type|machine ?type|vm size|flavou?r)'
    - 'no instance types? (?:satisfied|met|which|has|match)'
    - '(?:instance|machine|server)[ _-]?types? (?:\S+ ){0,2}(?:not (?:handled|recogni[sz]ed|known)|(?:is )?(?:unknown|deprecated|retired|discontinued))|(?:unrecogni[sz]ed|unhandled|unavailable|not a valid|not support(?: the)?) (?:instance[ _-]?type|machine[ _-]?type|server type|vm size|flavou?r)|unsupported location for server type|\bsize is not available in this region|specified an invalid size'
    - '\bno (?:instance type )?offerings? (?:for|found|available)'
  when: [*trouble]
  explains: [InvalidSpec, CloudResourceMissing]
  summary: The machine type does not exist, or is not offered here.
  examples: ['error: the VM size that the pool asks for is not currently available in this zone', 'launch failed: machine type "m0.tiny" is retired']

- id: plain-image-missing
  cause: ImageNotFound
  lastResort: true
  patterns:
    - '\b(?:images?|AMIs?|image[ _-]?id|vm template)\b[^:]{0,100}?\b(?:not (?:be )?found|not exist|n.t exist|no longer available|not available|is deprecated)'
    - '\bno (?:\w+ ){0,2}(?:images?|AMIs?) (?:\S+ )?(?:found|matching|matched|matches|available)'
    - '(?:not|n.t|unable to|failed to) (?:find|locate|resolve|look ?up) (?:\w+ ){0,3}image\b'
    - '\bimage\b.{0,60}?: (?:resource )?not found'
    - '(?:unable to|could not|failed to) find (?:vm )?template\b'
    - '\b(?:invalid|unknown|no such|missing|non-?existent) (?:(?:machine|os|vm|boot|source|node) image|AMI id)\b|found (?:no|0|zero) (?:\w+ )?(?:images?|AMIs)\b|specified an invalid image|\bimage\b[^:]{0,80}?\b(?:is obsolete|(?:was|has been) (?:deleted|deregistered|removed))'
    - '(?:could not|unable to|failed to|cannot) (?:get|determine) (?:the )?(?:machine |os )?(?:image|AMI)(?: id)?\b.{0,60}?\bno (?:results?|match)|\bvm template \S+ (?:is )?missing'
    - '(?:\bis no|n.t have an?|not have an?|\bno (?:known|default|suitable)) (?:AMI|machine image|OS image)s? (?:for|in)\b|\bssm parameter \S+/image_id\b.{0,20}?not found'
  when: [*trouble]
  unless: [*handled, 'docker|container|registry|pull|manifest|sha256|kubelet|locally|imagefs|chart|opts (?:runtime|target) version']
  explains: [InvalidSpec, CloudResourceMissing]
  summary: The machine image does not exist here.
  examples: ['cannot start the instance: no suitable image was found for this release', 'cannot boot the server: its image has been deregistered']

- id: plain-resource-missing
  cause: CloudResourceMissing
  lastResort: true
  patterns:
    - '\b(?:vpc|vnet|subnet\w*|vswitch|network|router|gateway|(?:security|resource|scaling|target|placement|instance|server|node) ?group|node ?pool|scale ?set|route ?table|(?:hosted|dns|managed) ?zone|key ?pair|bucket|instance ?profile|role|load ?balancer|floating ?ip|public ?ip|instance|virtual ?machine|vm|disk|stack|project|tenant|datastore|datacenter|resource pool|folder|workspace|cluster|model|listener|kms key)s?\b[^:]{0,140}?\b(?:not (?:be )?found|(?:does |do )?not exists?|n.t exist|no longer exists)'
    - '\bno such (?:vpc|subnet|network|bucket|instance|cluster|project|(?:\w+ ){0,2}(?:group|zone))\b'
    - '\bno (?:\w+ ){0,2}(?:vpc|subnet|network|router|zone|instance|security group|load balancer)s? (?:was |were |could be )?found'
    - '(?:not|n.t|unable to|failed to) (?:find|locate) (?:\w+ ){0,3}(?:vpc|subnet|network|router|zone|instance|bucket|project|group|gateway|load ?balancer)s?\b'
    - '(?-i:: Resource not found)'
    - 'but object was not found'
    - '\b(?:subnet|vpc|network|router|security group|hosted zone|ssh key)s?\b[^:]{0,60}?\b(?:(?:was|has been) (?:deleted|removed) (?:outside|manually|externally)|cannot be located)|found (?:no|0|zero) (?:\w+ )?(?:subnet|network|security group|hosted zone|router)s?\b|\bno (?:matching|such) (?:\w+ )?(?:subnet|network|security group|hosted zone|ssh key)|\bssh key (?:\S+ )?(?:not found|does not exist)'
    - '(?:not|unable to|failed to) find (?:the )?(?:folder|datastore|datacenter|resource ?pool)\b|no responsible provider found|no (?:matching )?DNS (?:provider|zone) found'
    - '\b(?:subnet|network|router|security group)s?\b.{0,60}?(?:: no results|, found 0\b|\bgot 0 results)|\bno (?:subnet|network|vpc|security group)s? match|\b(?:subnet|network|router|security group) "[^"]+" is missing|\b(?:volume|snapshot) (?:vol|snap)-\w+\W? does not exist'
  when: [*trouble]
  unless:
    - *handled
    - 'docker|sandbox|container|\bcni\b|network (?:plugin|interface|namespace)|(?:command|file|executable|context|page) (?:\S+ )?not found|kubeconfig|cgroup|no such file|find template'
    # Kubernetes objects come and go while controllers catch up.
    - '(?:\b(?:pod|secret|configmap|node|namespace|service|endpoint|deployment|lease|serviceaccount)s?|\.(?:io|cloud|apps)) "[^"]*" not found'
    - '\bin (?:the )?(?:cache|database|db|storage)\b|instance with instanceID|--- FAIL: '
    - '\bpq: |SQLSTATE'
  explains: [InvalidSpec]
  summary: A cloud resource that the cluster refers to does not exist.
  examples:
    - 'api error ValidationError: No such scaling group: alpha-nodes'
    - 'cannot attach the node: the router named in the profile could not be found'
    - 'cannot place the machine: found 0 matching subnets'
  counterexamples:
    - 'error syncing cluster alpha, Machine.cluster.x-k8s.io "alpha-0" not found'
    - 'failed to get the load balancer, which was not found; creating it'

- id: plain-in-use
  cause: DependencyBlocking
  lastResort: true
  patterns:
    - '\b(?:in use|being used|still used|referenced) by\b'
    - '\b(?:still|currently) (?:in use|attached|associated|referenced|contains)\b'
    - '\b(?:has|have) (?:\w+ ){0,2}(?:dependencies|dependents|dependent \w+)\b'
    - '(?:deletion|delete|termination) protection'
    - 'must (?:first )?be (?:deleted|removed|detached|disassociated) (?:first|before)'
    - 'cannot be deleted\b.{0,120}?\b(?:contains?|because|while|until|attached|associated|in use)'
    - '(?:cannot|can.t|unable to) (?:delete|remove) .{0,100}?\b(?:because|while|until|as) (?:it|there|they) (?:has|have|is|are|still)'
    - '\((?:resource_in_use|protected)\)|\bis (?:protected|locked) (?:from|against) (?:deletion|removal)|\bstill (?:has|have|holds?) (?:\w+ ){0,2}(?:ports|members|instances|interfaces|attachments|snapshots|resources|subnets)\b|\b(?:bucket|zone|group|network|project) (?:\S+ )?is not empty'
    - '\b(?:is|are) (?:attached to|used by) (?:an?|other|another|one or more)\b|\b(?:has|have) (?:active|attached|associated) (?:\w+ )?(?:endpoints|ports|resources|interfaces|instances|connections)|\b(?:resource|scope) is locked'
    - '(?:subnet|gateway|security.?group|secgroup|network|router|vpc)\w*\b.{0,120}?timeout while waiting for state to become .(?:destroyed|deleted|detached)'
  when: [*trouble, 'delet|destroy|remov|terminat|detach|releas']
  unless: [*handled, 'container|docker|dpkg',
    'Deleted cluster: ']
  explains: [InvalidSpec]
  summary: A cloud resource is still in use.
  examples: ['cannot remove the address pool: it is referenced by two listeners', 'cannot delete the network: it still has two ports']

- id: plain-credentials-absent
  cause: CredentialsMissing
  lastResort: true
  patterns:
    - '\b(?:no|missing|without|empty) (?:\S+ ){0,3}(?:credentials?|access[ _-]?key|secret[ _-]?key|client[ _-]?secret|api[ _-]?(?:key|token)|auth[ _-]?url)\b'
    - '(?:credentials?|access[ _-]?key\w*|secret[ _-]?key|client[ _-]?secret|api[ _-]?(?:key|token)|auth[ _-]?url|service ?principal|service ?account (?:key|json))\b.{0,60}?\b(?:not (?:be )?(?:found|set|provided|specified|configured|defined)|(?:is|are) (?:missing|required|empty|unset)|must be (?:set|provided|specified)|not exist|no such file)'
    - '(?:not|n.t|unable to|failed to) (?:find|load|locate|read|get|retrieve) (?:\w+ ){0,3}credentials?\b'
    - '\bsecret\b[^:]{0,80}?\b(?:does not (?:contain|have)|doesn.t (?:contain|have)|is missing|has no|lacks) [^:]{0,30}?(?:token|password|credential|access ?key|clouds\.yaml)|(?-i:\b[A-Z]+_(?:TOKEN|PASSWORD|API_KEY|CLIENT_SECRET|CREDENTIALS)\b)[^:]{0,40}?(?:not set|is (?:empty|missing|required|unset)|must be set)|\bcredentials? (?:\S+ )?(?:cannot|must not) be empty'
    - '\bno auth(?:entication)? (?:method|option)s? (?:\w+ )?(?:configured|provided|found|specified)|\bpassword (?:is|are) required|(?:not|unable to|failed to) find (?:the )?(?:cloud|provider) secret'
  when: [*trouble]
  unless: [*handled, 'basic auth|registry|docker|kubeconfig|credential (?:provider|helper|plugin)', 'sudo: ']
  explains: [InvalidSpec]
  summary: No credentials for the provider were found.
  examples: ['Error: the API token for the provider is required', 'cannot start: the variable CLOUD_TOKEN is not set']

- id: plain-credentials-refused
  cause: CredentialsInvalid
  lastResort: true
  patterns:
    - '(?:authentication|authenticating|login) (?:has )?(?:failed|failure|error|required)'
    - '(?:failed|unable|not able) to (?:authenticate|log ?in)\b|(?:could not|cannot) authenticate'
    - '(?:failed to|unable to|could not|cannot|error) (?:refresh|acquir|obtain|fetch)\w* (?:\w+ ){0,3}token'
    - '\b(?:invalid|incorrect|wrong|bad|expired|revoked) (?:\w+ ){0,2}(?:credentials?|password|api[ _-]?key|access[ _-]?key|client secret|auth token)'
    - '(?:credentials?|password|api[ _-]?key|access[ _-]?key|client secret|access token)\b[^:]{0,40}?\b(?:is|are|was|were|has|have) (?:been )?(?:invalid|incorrect|expired|revoked|not valid|rejected)'
    - '\b401\W{1,3}Unauthorized|\bUnauthorized\W{1,3}401|code = Unauthenticated'
    - '\b(?:token|session|credentials?) (?:has |have |is )?expired|reauthentication (?:is )?(?:failed|required|needed)|oauth2: cannot fetch token|invalid (?:subscription|tenant|client) ?id'
    - 'client error: (?:bad request|unauthorized) for url: \S+/oauth2/(?:v2\.0/)?token'
    - 'incorrect user ?name or password|(?:user ?name|login) (?:or|and/or|and) password (?:is|are|was) (?:incorrect|invalid|wrong)|\bnot authenticated\b|authentication (?:was )?(?:unsuccessful|rejected|denied)|credentials? (?:were|was|are|is) not accepted|(?:could not|unable to|failed to|cannot) (?:validate|verify) (?:\w+ ){0,3}credentials|(?-i: \(unauthorized\))'
    - '\b(?:api|auth|oauth|refresh) token (?:\S+ )?(?:is|was) (?:invalid|revoked|not valid)|token (?:is invalid or )?has been revoked'
    - '\b(?:secret|access|api) key (?:\S+ )?is (?:wrong|incorrect|disabled|inactive)|(?:could not|cannot) log ?in to\b'
  when: [*trouble]
  unless: [*handled, &of-the-cluster 'API ?server|kubelet|kubectl|kubeconfig|:6443|/api/v1|/apis/|\*v1\.|service ?account token', '\bssh|pam_unix|registry|docker|\bgit\b']
  explains: [InvalidSpec]
  summary: The provider does not accept the credentials.
  examples: ['cannot list the regions: the API key has been revoked', 'E0304 09:12:44.120033 1 routes.go:9] cannot list node routes: POST https://login.example.com/t/oauth2/token gave 401 Unauthorized']
  counterexamples: ['sshd[81]: pam_unix(sshd:auth): authentication failure; user=root']

- id: plain-cluster-unauthorized
  cause: ClusterUnauthorized
  lastResort: true
  patterns: ['[:=]\W{0,2}(?-i:Unauthorized)\b', '\b401\W{1,3}Unauthorized', 'invalid bearer token', '(?:authentication|authorization) (?:failed|error|required)', '" is forbidden: (?:User|node) ', '/(?:api/v1|apis)/\S+ (?-i:Forbidden)\b', '(?:bootstrap|service account|bearer) token (?:\S+ )?(?:has |is )?(?:expired|invalid|been invalidated)|no auth provider found|please enter username', 'ApiException: \(40[13]\)|KubernetesClientException.{0,300}?Message: (?:Forbidden|Unauthorized)|server does not allow access to the requested resource|Error from server \(Forbidden\): unknown|serviceaccount/token: (?:no such file|permission denied)']
  when: ['API ?server|kube|k8s|helm|:6443|/api/v1|/apis/|\*v1\.|\b(?:nodes?|pods?|namespaces?|configmaps?|secrets?|leases?|events?|deployments?)\b|resource lock|(?:error|err)\W{1,3}(?-i:Unauthorized)']
  unless: ['registry|docker|pull|openstack|keystone|azure|amazonaws|googleapi', 'login\.(?:microsoftonline|windows|chinacloudapi)|/oauth2?/|autorest|\badal\b|/v[23](?:\.0)?/(?:auth/)?tokens|aliyun|vcenter|vsphere|hetzner|hcloud|digitalocean|linode|cloud provider']
  explains: [CredentialsInvalid]
  summary: The cluster does not accept the caller's credentials.
  examples: ['validation stopped: cannot list the nodes: Unauthorized']
  counterexamples: ['E0304 09:12:44.120033 1 routes.go:9] cannot list node routes: POST https://login.example.com/t/oauth2/token gave 401 Unauthorized']

- id: plain-forbidden
  cause: PermissionDenied
  lastResort: true
  patterns:
    - '\bnot (?:authorized|authorised|permitted|allowed) to (?:\w+)'
    - '\baccess (?:is |was )?denied'
    - '\b403\W{1,3}Forbidden|\bForbidden\W{1,3}403|HttpError 403'
    - '(?:insufficient|not enough|not have (?:the )?(?:\w+ )?|lack of )\s?(?:privileges|rights|permissions?|access)\b'
    - '\bno permissions? (?:to|for|on)\b'
    - 'requires? (?:\S+ ){0,4}permissions?\b'
    - '\((?:token_readonly|forbidden)\)|permission to perform this \w+ (?:was|is) denied|\b(?:forbidden|disallowed|prohibited|blocked|denied) by (?:\w+ ){0,3}policy|\bmissing (?:\w+ )?(?:privileges?|scopes?)\b|\black(?:s|ing)? (?:\S+ ){0,3}(?:privileges?|permissions?)\b|\bunauthori[sz]ed to (?:perform|access|create|delete)'
    - '\b(?:operation|action|request) is (?:forbidden|not permitted) (?:for|to) (?:this|the|your) (?:account|user|project)|authorization failed for'
  when: [*trouble]
  unless: [*handled, *of-the-cluster, 'registry|docker|proxy|quota|systemd|systemctl|\bapt\b|\byum\b|Forbidden: |: Invalid value|"[^"]+" is forbidden', 'Error from server',
    'RBAC: access denied|(?:fetching|downloading) "?http']
  summary: The cloud identity lacks a permission.
  examples: ['cannot create the router: the caller has insufficient rights in this project', 'cannot clone the template: the user lacks a privilege']

- id: plain-account-not-ready
  cause: AccountNotReady
  lastResort: true
  patterns:
    - '\b(?:account|subscription|project|tenant|billing)\b[^:]{0,80}?\b(?:suspended|deactivated|in arrears|overdue|not (?:been |yet )?(?:activated|verified|whitelisted|allowlisted|enabled|registered|eligible)|is (?:disabled|frozen|inactive))'
    - '\b(?:API|service|feature|region)\b[^:]{0,60}?\bnot (?:been |yet )?(?:enabled|activated|opened|registered) (?:for|in|on) (?:the |this |your )?(?:account|subscription|project)'
    - '(?:please|must|need to) (?:first )?(?:enable|activate|open) (?:the )?(?:\S+ ){1,4}(?:API|service)\b'
    - '(?:must|need to|please) (?:first )?accept (?:the )?(?:\w+ ){0,2}(?:terms|agreement)|payment (?:required|method)|free (?:trial|tier) (?:accounts?|subscriptions?)'
    - '\b(?:trial|subscription) (?:has )?(?:expired|ended)|\baccount (?:is|has been) locked|\bbalance is (?:too low|insufficient|negative)|\bverify your (?:account|identity)|outstanding (?:balance|invoice)'
  unless: [*handled, 'service ?account|systemctl']
  when: [*trouble]
  explains: [InvalidSpec, PermissionDenied]
  summary: The cloud account is not set up for this, or is suspended.
  examples: ['cannot create the cluster: this project has not been activated for containers']

- id: plain-quota
  cause: QuotaExceeded
  lastResort: true
  patterns:
    - '\bquotas? (?:[^:]{0,80}? )?(?:exceed|reached|exhausted|insufficient|not enough|used up|too low)'
    - '\b(?:exceed\w*|reached|over|beyond|insufficient|increase|raise) (?:[^:]{0,80}? )?quotas?\b'
    - '\b(?:account|project|subscription|tenant|instance|server|cluster|core|cpu|volume|address|droplet|resource|service)s? limits? (?:\S+ ){0,4}(?:exceeded|reached)'
    - '(?:exceed\w*|reached) (?:your|the|its) (?:\S+ ){0,3}(?:limit|maximum)\b.{0,60}?\b(?:account|project|subscription|region|instances|clusters|cores)\b'
    - 'exceed\w* your (?:\w+ ){1,3}limit'
    - 'does not have (?:any |enough )?(?:cores|vcpus|quota) left'
    - '\(resource_limit_exceeded\)|\b(?:reached|hit|exceeded|exceeds?) (?:the |your |its )?(?:max(?:imum)? (?:allowed )?(?:number|amount|count)|limit) of (?:\d+ )?(?:\w+ ){0,2}(?:servers|instances|machines|volumes|disks|networks|addresses|IPs|clusters|balancers|cores|vcpus|rules|groups)\b|\bno (?:remaining |available |more )?quota (?:left|available|remaining)'
    - '\b(?:IP|balancer|network|snapshot|vcpu|firewall|disk|machine|node)s? limit (?:has been |is |was )?(?:exceeded|reached)'
    - '\blimit (?:exceeded|reached) for (?:\w+ )?(?:cores|cpus|instances|servers|volumes|addresses|networks)|\btoo many (?:instances|servers|volumes|clusters|networks|addresses) in\b|you have (?:reached|exceeded) the maximum'
  when: [*trouble]
  unless: [*handled, 'disk quota|rate limit|per (?:minute|second)|cfs|resource_?quota|quota.backend', 'limit exceeded/reached\?']
  explains: [InvalidSpec, PermissionDenied]
  summary: A quota of the cloud account is used up.
  examples:
    - 'cannot add two machines: the quota for this family is too low'
    - 'the account does not have enough cores left'
  counterexamples: ['failed: the load balancer has no address yet (is your quota limit exceeded/reached?)']

- id: plain-resource-limit
  cause: QuotaExceeded
  lastResort: true
  patterns: ['\blimit (?:for|on|of) (?:the )?resource [^:]{0,80}?(?:was|is|has been) (?:exceeded|reached)']
  summary: The account has reached its limit for a kind of resource.
  examples: ['The limit for resource type disks was exceeded']

- id: plain-no-capacity
  cause: CapacityUnavailable
  lastResort: true
  patterns: ['\b(?:no|not enough|lack of|not have (?:enough|sufficient)) (?:\w+ ){0,2}capacity\b', 'capacity (?:constraints|shortage|restrictions)', '\bsold out\b', '\bstock-?out\b', '\bno (?:available|suitable) (?:hosts?|hypervisors?)\b', 'due to high demand', '\((?:resource_unavailable|placement_error|no_space_left_in_location)\)|error during placement|\bout of stock\b|\bno valid hosts?\b|not enough hosts available|no (?:available|free|matching) (?:bare ?metal ?)?hosts? (?:was |were )?found|no host is compatible|insufficient resources to satisfy configured failover|no (?:provisionable|available) (?:\S+ )?servers\b', '\bno machines? (?:is |are )?available\b|\b(?:is|are) (?:currently|temporarily) (?:unavailable|not available) in (?:this|the|that) (?:\w+ )?(?:zone|location|region|datacenter)', '\bno resources (?:are )?available in (?:the |this )?(?:zone|region|location)|\binsufficient (?:hosts|hypervisors|stock|inventory)\b']
  when: [*trouble]
  unless: ['storage capacity|filesystem|subnet|IP address']
  explains: [InvalidSpec]
  summary: The cloud has no capacity for the machine type at the moment.
  examples: ['cannot place the server: the zone has no spare capacity', 'create failed: no host could take the server (placement_error)']

- id: plain-no-addresses
  cause: AddressesExhausted
  lastResort: true
  patterns:
    - '\b(?:no|not enough|insufficient|not have enough|out of) (?:\w+ ){0,2}(?:free|available|unused) (?:\w+ ){0,2}(?:IPs?|address(?:es)?|CIDRs?|subnets?)\b'
    - '\b(?:no|not enough|insufficient) (?:\w+ )?(?:IPs?|address(?:es)?) (?:are |is )?(?:available|remaining)'
    - '\b(?:IPs?|address(?:es)?|subnet|CIDRs?|IP ?pool)\b[^:]{0,40}?\b(?:exhausted|exhaustion|depleted)'
    - '\((?:no_subnet_available|ip_not_available)\)|\b(?:subnet|ip ?pool|address pool|ip range|cidr)\b[^:]{0,40}?\b(?:is full|has no (?:more |free |available )+(?:IPs?|address))|\bno (?:IPs?|addresses) left\b|(?:exhausted|used up) (?:all )?(?:\w+ ){0,2}(?:IPs|addresses|IP pools?)\b|all addresses (?:are )?(?:in use|allocated|exhausted)'
    - '(?:unable to|failed to|cannot|could not) allocate (?:an? )?(?:new )?(?:IP|address)\w* (?:address )?from (?:the |any )?(?:\w+ )?(?:pool|subnet|range)|run out of (?:free )?addresses'
  explains: [InvalidSpec, NetworkPluginNotReady]
  when: [*trouble]
  summary: An address range has no free address left.
  examples: ['cannot attach the port: the subnet of the nodes is exhausted']

- id: plain-ranges-conflict
  cause: NetworkConflict
  lastResort: true
  patterns:
    - '(?:cidr|subnet|ip range|address (?:space|range|prefix)|network)\w*\b.{0,120}?\b(?:overlap|conflicts? with|conflicted|intersects?|collides?)'
    - '(?:overlap|conflict)\w* (?:with|between) .{0,80}?(?:cidr|subnet|address (?:space|range)|\d+\.\d+\.\d+\.\d+/\d)'
    - '(?:not (?:be )?(?:contained )?(?:within|inside|in)|outside(?: of)?) (?:the |any )?(?:\w+ ){0,3}(?:cidr|address space|network range)'
    - '\b(?:cidrs?|ranges?|networks)\b[^:]{0,40}?\bmust be disjoint|\b(?:cidr|ip range)\b[^:]{0,40}?\bis already (?:in use|used|allocated)'
    - '\b(?:cidr|range|subnet)\b.{0,120}?\balready (?:used|in use|allocated|taken|assigned) (?:by|to) (?:an?other|a different)'
  when: [*trouble]
  explains: [InvalidSpec]
  summary: Address ranges overlap, or a subnet lies outside its network.
  examples: ['error: the two networks overlap']

- id: plain-throttled
  cause: RateLimited
  lastResort: true
  patterns: ['\btoo many requests', '\brate[ -]limit(?:ed|ing)?\b', '\b(?:being|was|were|is|got) throttled', '\(rate_limit_exceeded\)|\brequest (?:rate|limit) (?:is too high|exceeded|reached)|exceeded (?:the |your )?(?:\w+ )?request rate|limit of \d+ requests per \w+ (?:reached|exceeded)|due to (?:\w+ )?throttling', '\b(?:HTTP|status|response code)\W{1,3}429\b|please slow down',
    'acme:error:rateLimited']
  when: [*trouble]
  unless: ['evict|disruption|rate ?limiter|client-side|\bcpu\b|journal|imuxsock']
  summary: The provider is throttling API requests.
  examples: ['cannot list the servers: the caller is rate-limited']

- id: plain-busy
  cause: OperationInProgress
  lastResort: true
  patterns:
    - '\b(?:another|previous|other|existing|ongoing|pending|concurrent|conflicting) (?:\w+ ){0,2}(?:operation|update|upgrade|deployment|action)s?\b[^:]{0,60}?\b(?:in progress|running|pending|to (?:finish|complete))'
    - '\b(?:is|are) (?:currently|still|already) being (?:created|updated|deleted|modified|provisioned|upgraded)'
    - '\b(?:while|because|since) (?:\w+ ){1,4}(?:is in progress|in (?:an? )?\W?(?:updating|creating|deleting|upgrading|provisioning)\W? (?:state|status))'
    - '(?:operation|update|upgrade) (?:is )?(?:currently |still )in progress'
    - '(?:current (?:state|status)|provisioning.status)(?: is|:) PENDING(?:_(?:CREATE|UPDATE|DELETE))?\b'
    - '(?:operation|request|update) (?:was|has been) (?:\w+ and )?(?:cancel+ed|superseded|preempted|overridd?en) by (?:an? |another )?(?:later|newer|other|another|subsequent)|\blocked by (?:another|an? (?:\w+ )?(?:operation|action|task))|(?:action|task|upgrade) is already (?:running|in progress)|already has a pending (?:event|operation|action)|\b(?:resource|server|cluster|instance) is (?:currently )?busy\b'
    - '\b(?:cluster|pool|resource|instance|server|balancer) is being (?:upgraded|updated|modified|resized)|\bis in (?:state|status) \W?(?:updating|upgrading|resizing)\b|conflicting operation'
    - '\bduring (?:an? |the )?\w+ operation that is in state|\bcannot \w+ .{0,60}?\bwhile (?:it|the \w+) is (?:being )?\w+(?:ing|ed)\b'
  when: [*trouble]
  explains: [InvalidSpec]
  summary: An earlier change to the resource is still under way.
  examples:
    - 'cannot resize the pool: it is still being updated'
    - 'failed to add the listener: current state is PENDING_UPDATE'
    - 'cannot resize: the server is locked by another action'

- id: plain-cloud-failed
  cause: CloudInternalError
  lastResort: true
  patterns: ['\binternal (?:server |service )?(?:error|failure)', '\b50[234]\W{1,3}(?:Service Unavailable|Bad Gateway|Gateway Time-?out)', 'an? (?:unexpected|unknown) error (?:has )?occurred', 'too many 50[0234] error responses', '(?:provisioning|deployment) (?:state|status) .{0,40}?timed out|backend error|temporarily unavailable', '\(server_error\)|\(service_error\)|\(maintenance\)']
  when: ['azure|\baks\b|\baws|\beks\b|google|gcloud|\bgke\b|openstack|nova|neutron|octavia|cinder|aliyun|alicloud|correlation id|request.?id|cloud provider|(?:creat|delet|updat)\w* (?:the )?(?:cluster|server|instance|load ?balancer|volume|node ?pool)']
  unless: [*handled, *of-the-cluster, 'Internal error occurred: |Error from server|tls: internal|registry|probe']
  explains: [InvalidSpec]
  summary: The cloud failed on its own side.
  examples: ['The request ended with an internal error. Correlation ID: 0a1b']

- id: plain-version-unsupported
  cause: UnsupportedVersion
  lastResort: true
  patterns:
    - '\b(?:unsupported|incompatible|unknown|invalid|insufficient) (?:[\w.-]+ ){0,2}version\b'
    - 'version\b[^:]{0,80}?\b(?:not (?:yet |currently )?(?:supported|compatible|available|allowed)|no longer (?:supported|available)|unsupported|incompatible|too (?:old|new|low|high)|end of (?:life|support))'
    - '(?:not support|not compatible with|incompatible with) (?:\S+ ){0,3}(?:version|v?1\.\d\d)'
    - 'requires? (?:at least )?(?:\S+ ){0,2}(?:version )?(?:>= ?v?\d|v?\d+\.\d+\S* or (?:later|higher|newer|above|greater))'
    - 'minimum (?:\w+ ){0,2}version\b|version (?:skew|mismatch)|(?:cannot|can.t|not) (?:be )?downgrade|downgrad\w+ (?:\S+ ){0,4}not (?:supported|allowed)'
    - 'version\b[^:]{0,60}?\b(?:must|cannot|should) (?:not )?be (?:greater|lower|less|higher|newer|older|at least|within)|\bversion \S+ (?:was )?not found|no matching version'
    - '(?:invalid|unsupported|no valid) upgrade path|already on the latest available \w* ?version'
    - '\b(?:available|supported|valid|allowed) (?:kubernetes |k8s )?versions (?:are|is)\b'
    - '\bversion\b[^:]{0,60}?\b(?:has (?:expired|been (?:retired|removed))|is (?:expired|retired|not offered|not recogni[sz]ed)|(?:newer|older) than (?:the )?(?:\w+ ){0,2}(?:supported|server|control plane))|only supports? (?:\w+ ){0,2}versions? \W{0,3}v?\d|(?:cannot|can.t|not allowed to|not possible to) skip (?:\w+ ){0,2}versions?|upgrad\w+ from \S+ to \S+ is not (?:supported|allowed|possible)'
    - '\bincompatible versions\b|\b(?:kubernetes|k8s|juju|mesos|docker|helm) v?\d+\.\d+\S* is (?:not|no longer) supported'
    - '\bversion \S+ is (?:invalid|not valid)\b|\ballowed (?:\w+ )?versions? (?:is|are)\b'
    - '\bversion \S+ is not (?:in|among|one of) (?:the )?(?:list of )?(?:supported|available|allowed)|\b(?:kubelet|kubeadm|kubectl|client) v?\d+\.\d+\S* is (?:newer|older) than'
  when: [*trouble]
  unless: [*handled, 'resource ?version|WARNING.{0,40}version|tls: |protocol version',
    'unknown revision|\bgo: ']
  explains: [InvalidSpec]
  summary: A version is not supported, or does not fit the others.
  examples:
    - 'cannot upgrade: the version of the node pool is too old for this control plane'
    - 'failed to go from 1.28 to 1.31: invalid upgrade path'
    - 'error: an upgrade from 1.28 to 1.31 is not possible'

- id: plain-value-invalid
  cause: InvalidSpec
  lastResort: true
  patterns:
    - '\b(?:invalid|unsupported|unknown|unrecognized|malformed|missing(?: required)?) (?:value|parameter|field|flag|option|config|configuration|manifest|input|spec|format|region|zone|location|cidr|(?:\w+ ?)?name|request body)\b'
    - ': (?:Required|Duplicate) value|flag provided but not defined|required flag\(s\)|unknown shorthand flag'
    - '(?:--[\w-]+|parameter|field|argument|property|attribute|option)\W? (?:\S+ )?(?:is required|is not valid|is invalid|must be|cannot be|is immutable)'
    - '\bmust (?:be (?:one of|between|at (?:least|most)|no more than|(?:less|greater|longer|shorter) than|a valid|specified|set|lower ?case)|(?:specify|match|consist of|start with|not (?:exceed|contain|be empty)))\b'
    - '\bis not a valid\b|mutually exclusive|cannot (?:specify|use) both|cannot be (?:used|specified|set|combined) (?:with|together|when)|cannot specify '
    - '(?:error (?:parsing|unmarshal+ing|decoding|validating)|(?:failed|unable) to (?:parse|unmarshal|decode|validate)) (?:\S+ ){0,3}\S*(?:config|spec|manifest|yaml|template)'
    - 'yaml: (?:line \d+|unmarshal errors)|error (?:in|with) (?:your|the) configuration'
    - '\b(?:is|are) not (?:supported|allowed|permitted|valid) (?:for|with|in|on|when|by)\b'
    - '\b(?:is|are) only (?:supported|allowed|valid|available) (?:for|with|in|on|when)\b|can only be (?:used|set|specified|enabled)'
    - '\b(?:cannot|can.t|may not) be (?:changed|modified|updated) (?:after|once)|\bis immutable\b|name is too long|exceeds the maximum (?:allowed )?length'
    - 'is not valid according to|(?:property|template|schema|parameter|input|config(?:uration)?) validation (?:fail|error)|failed validation'
    - '(?:does not|did not|n.t) match (?:the )?(?:expected |required )?(?:format|pattern|regex|type)|expected section header|unknown command: '
    - '\b(?:should|must) (?:be|have|contain|include) (?:at least|exactly|no more|only|in the format|of the form)|\bis out of range\b|at least one \S+ (?:must|is required)'
    - '(?:must|need to) (?:provide|set|supply) |(?:variable|flag|key) \S+ (?:is )?(?:not set|undefined|missing)'
    - ' is mandatory\b'
    - '\(invalid_input\)|\bmissing (?:an? |the |one or more )?(?:required|mandatory) \w+|incorrect syntax|\b(?:required|mandatory) (?:field|parameter|argument|property|key|value|option|setting)s? (?:\S+ )?(?:is |are |was )?(?:missing|not (?:set|provided|specified|found))|\b(?:cannot|can.t|may not|should not) be (?:empty|blank|negative)\b|\bcontains? (?:an? )?(?:invalid|illegal|unsupported) characters?|\b422\W{1,3}Unprocessable|additional propert\w+ (?:\S+ )?(?:is |are )?not allowed|field not declared in schema|found character that cannot start any token|mapping values are not allowed|did not find expected (?:key|node content)'
    - 'error calling required: |execution error at \(\S+\): |values don.t meet the specifications of the schema'
    - '\bis not part of the region|\b(?:is|are) (?:smaller|less|larger) than (?:the )?(?:image|minimum|snapshot|maximum|allowed)\b|\b(?:name|label|value|tag|description|user ?data) (?:\S+ )?(?:is )?too (?:long|short|large|big)\b|ensure CRDs are installed first'
    - 'error verifying flags|invalid argument "[^"]*" for --|gardener\.cloud "[^"]+" is forbidden: cannot (?:change|use|set)'
    - 'parse error (?:at|in) \S+/templates/|nil pointer evaluating interface|etcdserver: request is too large'
  when: [*trouble]
  unless: [*handled, 'resource name may not be empty', 'invalid configuration: no ', 'Operation (?:is )?not (?:permitted|supported)|\bversion\b[^:]{0,80}?not supported|\d\.\d+ is not supported']
  summary: A value in the configuration is missing or not allowed.
  remedy: Correct the setting that the evidence names.
  examples:
    - 'FATAL: cannot load the settings: platform: Invalid value: "moon"'
    - 'Error: the name of a pool must be at most 12 characters long'
    - 'cannot create the network: the request is missing a mandatory attribute'

# The same, said of a named kind of setting.
- id: plain-setting-invalid
  cause: InvalidSpec
  lastResort: true
  patterns:
    - '\b(?:name|label|region|zone|location|size|type|cidr|value|count|port|range|mode|tag|taint|format|url|path)s?\b (?:\S+ ){0,2}(?:is|are) (?:invalid|not valid|required|not allowed|unsupported|malformed)\b'
    - '\b(?:invalid|unsupported|unknown) (?:IP address|ssh (?:public )?key|(?:volume|disk|network|storage|provider) type|cloud provider|disk size|availability zone|port (?:number|range)|duration)|invalid argument "[^"]*" for '
    - '\b(?:volume|disk|network|storage) type (?:\S+ )?(?:is )?not (?:supported|available)|\bzone \S+ (?:does not exist|is not available) in (?:the )?region'
    - '\b(?:allowed|valid|possible|accepted|permitted) (?:values|options|choices) (?:are|include)\b'
    - '\bcannot be (?:decreased|reduced|shrunk|an even number)|\b(?:must not|cannot) be (?:greater|less|larger|smaller) than|\bchanging (?:\w+ ){1,4}is not (?:allowed|supported)'
    - 'expected (?:an? )?(?:string|integer|number|boolean|list|map|object|array),? (?:but )?got|strconv\.\w+: parsing "[^"]*": invalid syntax'
  when: [*trouble]
  unless: [*handled, 'credential|token|password|certificate|cgroup|/proc/|/sys/|image|flavou?r|(?:instance|machine|server).?type|version']
  summary: A setting has a value that is not allowed.
  remedy: Correct the setting that the evidence names.
  examples: ['error: the region "moon-1" is invalid', 'cannot resize: the disk cannot be shrunk']

- id: plain-name-unresolved
  cause: DnsNotResolving
  lastResort: true
  patterns: ['(?:unable to|failed to|could not|cannot|can.t|couldn.t) resolve (?:the )?(?:host|dns|domain|address|name|server)', '(?:dns|name) (?:resolution|lookup) (?:has )?(?:fail|error|timed)', '\bNXDOMAIN\b|\bSERVFAIL\b', 'unknown host\b|UnknownHostException', 'lookup [\w.-]+ on \S+:53: ', '\b(?:host ?name|domain|dns name|fqdn)\b[^:]{0,60}?\b(?:(?:cannot|could not|can.t) be resolved|(?:does not|doesn.t|did not) resolve|is not resolvable)', 'unresolvable host|remote name could not be resolved|getaddrinfo failed|UnresolvedAddressException', 'nslookup: can.t resolve|(?:wget|ping|nc): bad address', '\bDNS (?:query|request) (?:timed out|failed)|(?:failed to|unable to|could not|cannot) look ?up (?:the )?host',
    '\bno (?:A|AAAA|NS|SOA|CNAME) records? (?:were |was )?found|\bDNS records? .{0,80}?not (?:yet )?propagated']
  when: [*trouble]
  unless: [*handled, 'sudo: |\[WARNING ']
  summary: A name cannot be resolved.
  examples: ['download failed: DNS resolution failed for the mirror']

- id: plain-certificate
  cause: CertificateInvalid
  lastResort: true
  patterns: ['\bx509: ', 'tls: (?:failed to verify|bad certificate)', 'certificate\b[^:]{0,40}?\b(?:is (?:invalid|expired|not valid|not trusted)|verification failed|validation failed)', '\b(?:invalid|untrusted|expired|self.signed) (?:\w+ )?certificate', 'SSLHandshakeException|SSLCertVerificationError', '\bcertificates?\b[^:]{0,40}?\b(?:(?:has|have) been revoked|have expired|(?:cannot|could not) be verified|does not match|doesn.t match)', '(?:unable to|failed to|could not|cannot) verify (?:\w+ ){0,3}certificate|no alternative certificate subject name|host \S+ thumbprint does not match|data does not contain any valid RSA or ECDSA', 'tls: failed to parse (?:certificate|private key)|SSLPeerUnverifiedException|ssl\.CertificateError|an SSL error occurred|\btls: (?:unknown certificate authority|certificate required)', 'no serving certificate available for the kubelet|unable to read client-(?:cert|key) ']
  when: [*trouble]
  unless: [*handled, 'TLS handshake error from|generat\w+ self.signed']
  explains: [InvalidSpec]
  summary: A certificate is not accepted.
  examples: ['cannot fetch the image list: server certificate verification failed']

- id: plain-etcd
  cause: EtcdUnhealthy
  lastResort: true
  patterns:
    - '(?:timed out|timeout)(?: while)? waiting for (?:the )?etcd\b|(?:failed to|unable to|cannot|could not) (?:connect to|reach|restore|dial) (?:the )?etcd\b'
    - '\betcd (?:cluster |server |member )?(?:is (?:unavailable|unhealthy|down|unreachable|not (?:running|available|reachable))|(?:backup )?restore failed)'
    - '\bwaiting for etcd to be (?:healthy|ready)\b.{0,40}?(?:error|deadline|expected)|\bservice\W{1,2}etcd\W{1,2}(?:not in expected state|\W?Failed)'
    - '(?:failed|unable) to (?:\w+ ){1,3}etcd (?:cluster|members?|status|health|leader|snapshot|data ?(?:dir|base))|\betcd (?:cluster )?(?:join|health ?check|defrag\w*|restor\w+) (?:has )?failed'
    - '\[etcd\] .{0,80}?failed to report healthy|etcdserver: raft |failed to (?:recover v3 backend|restore (?:the )?(?:base )?snapshot|apply delta snapshots)'
    - 'timed out waiting for read index response|error while waiting for Etcd \S+ to become ready'
    - 'FAILED - RETRYING: .{0,60}?\betcd (?:cluster )?(?:to be|is) healthy'
    - '\bwal: sync duration of [\d.]+s'
    - 'etcdserver: .{0,300}?error:context deadline exceeded'
  when: [*trouble]
  explains: [EndpointUnreachable]
  summary: etcd does not answer, or is not healthy.
  examples: ['error: failed to connect to etcd']

- id: plain-no-room
  cause: InsufficientResources
  lastResort: true
  patterns: ['\b(?:insufficient|not enough|not have enough|n.t have enough) (?:\w+ )?(?:resources|cpus?|memory|cores|gpus?|nodes)\b', 'no (?:matching|suitable|acceptable|sufficient) (?:resource )?offers?\b', '(?:pods?|tasks?) (?:is |are )?unschedulable', 'no nodes? (?:has|have|with) (?:enough|sufficient) ', 'job has not accepted any resources',
    '(?-i:RSRC_INSUFFICIENT_)(?:\w+_)?(?:MEMORY|CORES)']
  unless: [*handled, 'Has(?:In)?sufficient',
    '\bnats: ']
  when: [*trouble]
  summary: There are not enough resources to run a workload.
  examples: ['cannot start the task: not enough memory on any agent']

- id: plain-disk-full
  cause: DiskFull
  lastResort: true
  patterns: ['\b(?:insufficient|not enough|out of|no|not have enough) (?:free |available )?(?:disk|storage) space', '\b(?:disk|file ?system|partition) (?:is )?full\b', 'not enough free space|no space left|out of (?:disk|inodes)\b', '\b(?:run|ran|running) out of (?:free )?space|not enough space (?:on|in|left)\b']
  when: [*trouble]
  summary: A disk is full.
  examples: ['cannot unpack the archive: insufficient disk space']

- id: plain-out-of-memory
  cause: OutOfMemory
  lastResort: true
  patterns: ['\bout of memory\b', '\boom[ -]?kill(?:ed|er)\b', '\bMemoryError\b|std::bad_alloc', 'exceeded (?:its |the )?memory limit']
  when: ['error|fail|fatal|killed|kernel']
  unless: ['oom.?kill\w*\W{1,4}(?:false|0)\b|OomKillDisable|oom.kill.disable|kube_pod_\w+\{']
  summary: A process ran out of memory.
  examples: ['the installer failed: it ran out of memory']

- id: plain-host-unfit
  cause: HostPrerequisiteUnmet
  lastResort: true
  patterns:
    - '\b(?:line )?\d+: (?<name>[\w.-]+): command not found'
    - '"(?<name>[\w.-]+)": executable file not found in'
    - '\b(?<name>[\w.-]+) (?:is not installed|not found in (?:system )?\W?path)'
    - 'error while loading shared libraries|exec format error|GLIBC_[\d.]+\W not found'
    - '\bunsupported (?:os|operating system|distro|distribution|kernel|architecture)\b'
    - '(?:operating system|distribution|kernel version)\b[^:]{0,40}?\bnot supported'
    - 'must be (?:run as )?root|(?:requires|need) root (?:privileges|access)'
    - 'address already in use|\bport \d+ is (?:already )?(?:in use|occupied)'
    - '(?:kernel module|modprobe)\b.{0,80}?\b(?:not (?:found|loaded|available)|missing)'
    - '/sys/fs/cgroup\S*memory\.memsw\S*: no such file|/proc/sys/\S+ (?:no such file|read-only file system)'
    - '\bcgroups? ?v[12] (?:is )?(?:not supported|required|unsupported)|\b(?:requires|needs) cgroups? ?v2|(?:please|must) (?:disable|turn off) (?:swap|selinux|firewalld)|(?:swap|selinux) (?:must|should) be (?:disabled|off)|is not a shared (?:or slave )?mount|cpu does not support x86-64-v\d|(?:virtuali[sz]ation|VT-x\S*) (?:is )?(?:not (?:enabled|available|supported)|disabled)|has no installation candidate'
    - 'requires classic confinement|clock (?:is )?(?:out of sync|not synchroni[sz]ed)|cannot open shared object file|error creating overlay mount.{0,200}?invalid argument|/usr/bin/python\d?: (?:not found|no such file)'
    - 'can.t set sysctl|/sys/module/\S+ (?:operation not supported|read-only|permission denied)|sudo: (?:a password is required|no tty present)|permission denied while trying to connect to the Docker'
    - 'bind source path does not exist|hostPath type check failed|has not been booted with systemd|\bkernel (?:version )?is too old|requires setting systemd property|please install:? \S*selinux'
    - 'failed to get D-Bus connection|failed to connect to bus: '
  unless: [*handled, 'WARN|OCI runtime|container_linux|starting container process',
    '\b(?:extension|controller|CRD|module|addon|chart|provider)\b.{0,60}? is not installed']
  explains: [UnsupportedVersion]
  summary: 'The host is not fit to be a node[: it lacks {name}].'
  examples: ['./join.sh: line 12: jq: command not found']

- id: plain-unreachable
  cause: EndpointUnreachable
  lastResort: true
  patterns:
    - '\bconnection (?:was )?(?:refused|timed out|reset by peer)'
    - '(?:(?:failed|unable) to|could not|cannot|can.t|couldn.t) (?:connect to|reach|contact|dial|establish (?:a |an )?(?:\w+ )?connection)\b'
    - '\b(?:host|server|endpoint|cluster|api) (?:is )?(?:unreachable|not reachable)'
    - '\bi/o timeout|read timed out|connect timed out|max retries exceeded with url'
    - '(?:Get|Post|Put|Head|Delete|Patch) "?https?://\S+ (?:context deadline exceeded|(?:unexpected )?EOF|Bad Gateway|Service Unavailable|proxyconnect)'
    - 'server gave HTTP response to HTTPS client|first record does not look like a TLS handshake|no endpoints available for service'
    - '\b(?:server|endpoint|host|api|controller)\b[^:]{0,60}?\b(?:could not be reached|cannot be reached|is not responding|did not respond)|(?:timed out|timeout) (?:while )?(?:connecting|trying to connect|dialing)\b|\bconnection to \S+ (?:failed|timed out|was (?:lost|closed))|NoRouteToHostException|\bhost is down\b'
    - '(?:for remote cluster|remote cluster cache|cluster accessor)\b.{0,200}?context deadline exceeded|error dialing backend|transport: Error while dialing|ssh: handshake failed: (?:EOF|read tcp)|\bunable to connect\W*$'
    - 'never became reachable|(?:timed out|timeout)(?: while)? waiting for ssh|connection closed by remote host|proxyconnect tcp: '
    - 'failed to (?:get )?ping\b|connection attempt (?:to \S+ )?failed'
  when: [*trouble]
  unless: [*handled, 'probe|unix|\.sock\b|dbus|\bbus\b|sshd|:102(?:48|50|55)\b|TLS handshake error from|no configuration has been provided']
  summary: A server does not answer.
  examples: ['request failed: [Errno 111] Connection refused']
  counterexamples: ['Liveness probe failed: connection refused']
