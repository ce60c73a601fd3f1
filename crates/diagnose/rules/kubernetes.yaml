# Reaching a cluster: Go's network and TLS errors, and the API server's refusals.

- id: dns-name-unknown
  cause: DnsNotResolving
  patterns: ['dial (?:tcp|udp)\S* lookup (?<host>[\w.-]+)(?: on \S+)?: (?:no such host|getaddrinfow)', 'could not resolve host:? (?<host>[\w.-]*\w)', 'getaddrinfo (?:ENOTFOUND|EAI_AGAIN) (?<host>[\w.-]+)', 'server can.t find (?<host>[\w.-]+): NXDOMAIN', 'UnknownHostException: (?<host>[\w.-]+)']
  explains: [EndpointUnreachable]
  summary: 'The name[ {host}] does not resolve.'
  remedy: 'Check with `dig` that the record[ for {host}] exists, and that its zone is delegated or linked to this network.'
  examples:
    - text: 'Get "https://api.alpha.example.com/api": dial tcp: lookup api.alpha.example.com on 192.0.2.2:53: no such host'
      says: api.alpha.example.com

- id: dns-server-failing
  cause: DnsNotResolving
  patterns: ['dial (?:tcp|udp)\S* lookup (?<host>[\w.-]+)(?: on \S+)?: (?:server misbehaving|i/o timeout|read udp|write udp|dial udp|try again|no answer)', 'temporary failure resolving \W(?<host>[\w.-]+)', 'no servers could be reached', 'plugin/loop: Loop \(', 'plugin/errors: .{0,200}?:53: (?:i/o timeout|read: )', 'failed to query external DNS server|(?:read|write) udp \S+->(?<server>[\d.]+):53: (?:i/o timeout|read: connection refused)']
  details: ['lookup \S+ on (?<server>\S+):53']
  explains: [EndpointUnreachable]
  summary: 'The name server[ {server}] gives no answer[ for {host}].'
  remedy: Check the resolver's address in /etc/resolv.conf, that it runs, and that port 53 is open to it.
  examples: ['dial tcp: lookup api.example.com on 192.0.2.2:53: read udp 192.0.2.9:4711->192.0.2.2:53: i/o timeout']

# kubeadm and sudo look up the host's own name, and go on without it.
- id: dns-lookup-failed
  cause: DnsNotResolving
  patterns: ['\bno such host\b', 'server misbehaving', 'name or service not known', 'temporary failure in name resolution', 'no address associated with hostname', 'nodename nor servname provided']
  unless: ['\[WARNING Hostname\]|sudo: unable to resolve']
  details: ['lookup (?<host>[\w.-]+)', "host='(?<host>[\\w.-]+)'"]
  explains: [EndpointUnreachable]
  summary: 'The name[ {host}] cannot be resolved.'
  remedy: 'Check with `dig` that the record[ for {host}] exists, and that this machine can reach its resolver.'
  examples: ['socket.gaierror: [Errno -2] Name or service not known']
  counterexamples: ['[WARNING Hostname]: hostname "node-1": lookup node-1 on 192.0.2.2:53: no such host']

- id: endpoint-timeout
  cause: EndpointUnreachable
  patterns: ['dial tcp (?<address>\S+): (?:i/o timeout|(?:connect|getsockopt): (?:connection|operation) timed out|connectex: A connection attempt failed)', 'no route to host', 'network is unreachable', 'request canceled while waiting for connection', 'Client\.Timeout exceeded while awaiting headers', 'net/http: TLS handshake timeout', 'failed to connect to (?<address>\S+) port \d+.{0,30}?timed out', 'connect to host (?<address>\S+) port \d+: (?:connection|operation) timed out', ConnectTimeoutError, 'connect ETIMEDOUT (?<address>[\w.:]+)', 'connect timeout on endpoint URL', 'dial tcp: i/o timeout', 'curl: \((?:7|28)\) ', 'could not connect to (?<address>[\w.-]+):\d+ \(\S+ connection timed out', 'server was unable to return a response in the time allotted']
  unless: [&not-the-api 'probe failed|:102(?:48|50|55)\b|:23(?:79|80)\b']
  details: ['dial tcp (?<address>\S+): ', 'https?://(?<address>[\w.:-]+)']
  explains: [BootstrapFailed]
  summary: 'The server[ at {address}] does not answer.'
  remedy: 'The cause lies deeper. Check that the server[ at {address}] runs, and the firewalls, routes and proxies on the way. If it is a cluster that was recreated, fetch a new kubeconfig.'
  examples:
    - text: 'Get "https://192.0.2.149/api": dial tcp 192.0.2.149:443: i/o timeout'
      says: 192.0.2.149:443
    - 'Unable to connect to the server: dial tcp 192.0.2.7:6443: connect: no route to host'

- id: endpoint-refuses
  cause: EndpointUnreachable
  patterns: ['dial tcp (?<address>\S+): (?:(?:connect|getsockopt): )?connection refused', 'connection to the server (?<address>\S+) was refused', 'target machine actively refused it', 'failed to connect to (?<address>\S+) port \d+.{0,30}?refused', 'failed to establish a new connection', 'unable to connect to the server: (?:EOF|unexpected EOF|context deadline|Bad Gateway|Service Unavailable|read tcp)', '(?:Get|Post|Put|Patch) "?https://(?<address>[\w.:-]+)/(?:apis?|version|healthz|readyz)\S*: (?:(?:unexpected )?EOF|context deadline exceeded|read tcp \S+ read: connection reset)', 'http2: client connection lost', 'could not connect to the endpoint URL', 'unable to establish connection to http', 'connect ECONNREFUSED (?<address>[\w.:]+)', 'could not connect to \S+:\d+ \([\da-f.:]+\)\W+(?:connect \(1\d\d|connection timed out)',
    'connect to host (?<address>\S+) port \d+: connection refused']
  unless: [*not-the-api, 'server localhost:8080|http://localhost(?::8080)?/(?:api|version)']
  summary: 'The server[ at {address}] refuses or drops connections.'
  remedy: 'The cause lies deeper. Check that the server[ at {address}] runs, and read its log for why it stopped.'
  examples:
    - 'The connection to the server 192.0.2.7:6443 was refused - did you specify the right host or port?'
    - 'cannot get nodes: Get https://api.example.com/api/v1/nodes: EOF'
    - 'Could not connect to mirror.example.com:80 (192.0.2.9). - connect (111: Connection refused)'
  counterexamples: ['Readiness probe failed: dial tcp 192.0.2.7:8080: connect: connection refused']

- id: kubeconfig-absent
  cause: EndpointUnreachable
  patterns: ['connection to the server localhost:8080 was refused', 'http://localhost(?::8080)?/(?:api|version)\S* dial tcp \S+ (?:connect: )?connection refused']
  summary: The client has no kubeconfig, and so calls localhost.
  remedy: Point KUBECONFIG, or the tool's own setting, at the cluster's kubeconfig.
  examples: ['The connection to the server localhost:8080 was refused - did you specify the right host or port?']

- id: certificate-untrusted
  cause: CertificateInvalid
  patterns: ['certificate signed by unknown authority', 'x509: \S+ certificate is not (?:trusted|standards compliant)', 'certificate verify failed', 'unable to get local issuer certificate', 'self.signed certificate in certificate chain', 'SSL certificate problem', 'remote error: tls: (?:bad certificate|unknown certificate)', 'PKIX path building failed',
    '(?-i:CERTIFICATE_VERIFY_FAILED|ERR_CERT_AUTHORITY_INVALID)']
  unless: [&server-side-noise 'http: TLS handshake error from']
  summary: A certificate is not signed by an authority that its peer trusts.
  remedy: Fetch a new kubeconfig or CA bundle, as the authority may have been replaced, and check for a proxy that intercepts TLS.
  examples: ['Unable to connect to the server: tls: failed to verify certificate: x509: certificate signed by unknown authority']

- id: certificate-expired
  cause: CertificateInvalid
  patterns: ['certificate has expired(?: or is not yet valid)?', 'client certificate (?:in \S+ )?is expired', 'remote error: tls: expired certificate', 'the certificate is not valid yet']
  unless: [*server-side-noise]
  details: ['is after (?<end>\d{4}-\d\d-\d\d)']
  explains: [ClusterUnauthorized]
  summary: 'A certificate has expired[ on {end}], or is not valid yet.'
  remedy: Renew it (`kubeadm certs renew` on a kubeadm cluster), and check the clocks on both sides.
  examples: ['x509: certificate has expired or is not yet valid: current time 2026-03-04T09:12:44Z is after 2026-03-01T00:00:00Z']

- id: certificate-mismatch
  cause: CertificateInvalid
  patterns: ['certificate is valid for .{1,600}?, not (?<host>[\w.:-]*\w)', 'cannot validate certificate for (?<host>\S+) because', 'certificate is not valid for any names', 'certificate relies on legacy Common Name', 'private key does not match public key', 'failed to find any PEM data', 'x509: malformed certificate', 'certificate specifies an incompatible key usage', 'unable to load root certificates', 'x509: (?:issuer name does not match|certificate is not authorized to sign|certificate contains duplicate|invalid signature|unhandled critical|failed to load system roots)|crypto/rsa: verification error|unable to read certificate-authority']
  summary: 'A certificate is malformed, or does not fit its key, use or address[ ({host})].'
  remedy: 'Connect by a name that the certificate lists, or issue it again[ with {host} among its names].'
  examples: ['x509: certificate is valid for 10.96.0.1, 192.0.2.7, not 192.0.2.80']

# Servers log this for every scanner and stale client, so it counts only where nothing else does.
- id: certificate-refused-by-client
  cause: CertificateInvalid
  lastResort: true
  patterns: ['remote error: tls: (?:bad|unknown|expired) certificate']
  summary: A client does not accept this server's certificate.
  examples: ['2026/03/04 09:12:44 http: TLS handshake error from 192.0.2.9:4711: remote error: tls: bad certificate']

- id: cluster-login-refused
  cause: ClusterUnauthorized
  patterns: ['server has asked for the client to provide credentials', 'must be logged in to the server', 'error from server \(Unauthorized\)', 'unable to authenticate the request', '"reason": ?"Unauthorized"', '(?:with API server|failed to (?:list|watch) \*?v1\.\w+|server version|cluster unreachable|server groups|certificate signing request)\b.{0,80}?\W(?-i:Unauthorized)\b', 'error: (?-i:Unauthorized) (?:with (?:module\.\S+\.)?(?:kubernetes|helm)_|on \S+ line \d+, in resource "kubernetes_)', 'unable to upgrade connection: Unauthorized', '(?:error (?:listing|getting|retrieving)|(?:cannot|could not|couldn.t|unable to|failed to) (?:get|list|watch|retrieve)) (?:the )?(?:nodes?|pods?|namespaces?|config ?maps?|secrets?|resource lock)\b.{0,120}?: (?-i:Unauthorized)\b', 'your current user or role does not have access to Kubernetes objects', 'square/go-jose: error in cryptographic primitive|oidc: (?:token is expired|verify token|id token issued by a different)|failed to verify id token signature', 'no auth provider found for name',
    '^(?-i:Unauthorized)$', 'is forbidden: unknown user']
  summary: The cluster does not accept the caller's credentials.
  examples:
    - 'error: You must be logged in to the server (Unauthorized)'
    - 'error listing pods: Unauthorized'

- id: cluster-login-plugin-failed
  cause: ClusterUnauthorized
  weak: true
  patterns: ['getting credentials: (?:exec: executable (?<plugin>\S+) (?:not found|failed)|exec: |decoding stdout)']
  summary: 'The kubeconfig''s credential plugin[ ({plugin})] is absent or fails.'
  remedy: Install the plugin, and run it by hand to see its error.
  examples: ['Unable to connect to the server: getting credentials: exec: executable kubelogin not found']

- id: credentials-secret-absent
  cause: CredentialsMissing
  patterns: ['secrets? "(?<name>[\w.-]*(?:credential|creds|cloud-config|cloud-provider|identity)[\w.-]*)" not found',
    'couldn.t find key \S+ in Secret (?:\S+/)?(?<name>[\w.-]*(?:credential|creds|cloud-?provider)[\w.-]*)']
  summary: 'The Secret[ {name}] that holds the cloud credentials does not exist.'
  remedy: 'Create the Secret[ {name}] in the namespace of whatever mounts or reads it.'
  examples: ['MountVolume.SetUp failed for volume "config" : secret "cloud-config" not found']

- id: cluster-access-forbidden
  cause: ClusterUnauthorized
  patterns: ['User "(?<user>[^"]+)" cannot (?<verb>get|list|watch|create|update|patch|delete|deletecollection|impersonate|proxy|post) (?:resource |path )?"?(?<resource>[\w./-]+)', 'attempting to grant RBAC permissions not currently held', 'Forbidden \(user=(?<user>[^,]+), verb=(?<verb>\w+), resource=(?<resource>\w+)', 'is forbidden: attempt to grant extra privileges|is forbidden: node "[^"]+" (?:is not allowed to modify|cannot modify)|no relationship found between node']
  unless: ['(?:core|seedmanagement|security|authentication|operations|settings|operator)\.gardener\.cloud(?:"| is forbidden| "[^"]*" is forbidden)',
    'garden\.sapcloud\.io(?:"| is forbidden| "[^"]*" is forbidden)|no relationship found between seed']
  summary: 'The cluster''s RBAC refuses the caller[: {user} may not {verb} {resource}].'
  remedy: 'Bind[ {user} to] a role that allows it[ to {verb} {resource}]. For system:anonymous, the caller sent no valid credentials.'
  examples:
    - text: 'nodes is forbidden: User "system:anonymous" cannot list resource "nodes" in API group "" at the cluster scope'
      says: system:anonymous may not list nodes

- id: kubernetes-api-removed
  cause: UnsupportedVersion
  patterns: ['no matches for kind "(?<kind>\w+)" in version "(?<version>(?:extensions|apps|batch|policy|autoscaling|[a-z]+\.k8s\.io|rbac\.authorization\.k8s\.io)/v\d(?:alpha|beta)\d)"', 'invalid apiVersion "(?<version>client\.authentication\.k8s\.io/\w+)"', 'chart requires kubeVersion', 'client version [\d.]+ is too (?:old|new)', 'exec plugin is configured to use API version (?<version>[\w./]+)', 'kubernetes api\(s\) for this kubernetes version|is incompatible with Kubernetes v?1\.|minimum supported API version is',
    'failed to list \*v\d(?:alpha|beta)\d\.(?<kind>Ingress|PodDisruptionBudget|PodSecurityPolicy|CronJob|EndpointSlice|CustomResourceDefinition|CSINode|CSIDriver|CSIStorageCapacity|VolumeAttachment|HorizontalPodAutoscaler|Deployment|DaemonSet|StatefulSet|ReplicaSet|CertificateSigningRequest|\w+WebhookConfiguration): the server could not find the requested resource',
    'could not find the requested resource \(\w+ (?<kind>deployments|daemonsets|replicasets|ingresses|podsecuritypolicies)\.extensions', 'SchemaError\(\S+ invalid object doesn.t have additional properties']
  summary: 'Two components disagree on an API version[: {version}][, for {kind}].'
  remedy: Upgrade the manifest, client or container runtime to a release made for this Kubernetes version.
  examples: ['no matches for kind "PodSecurityPolicy" in version "policy/v1beta1"']

- id: kubernetes-object-invalid
  cause: InvalidSpec
  weak: true
  patterns: ['"[^" ]+" is invalid: \[?(?<path>[\w./\[\]-]+)', '\b(?<path>spec\.[\w./\[\]-]+): (?:Invalid value|Required value|Unsupported value|Duplicate value|Forbidden)', 'error validating data: ', 'error converting YAML to JSON', 'unrecognized feature gate', 'runtime-config invalid key', '(?:error|failed to parse kubelet flag): unknown flag: (?<path>--[\w-]+)', 'no kind "\w+" is registered for version', 'cannot unmarshal \w+ into Go struct field \S*(?:spec|config|meta|values|option)', 'invalid CIDR address', '\b(?<path>[a-z]\w+(?:\.\w+)*): (?:Invalid value: (?:null|"")|field is immutable)', '(?<path>metadata\.(?:name|labels|annotations)(?:\[[\w./-]+\])?): (?:Invalid value|Too long|Forbidden|Required value)', 'cannot be handled as an? \w+: |(?:couldn.t find key \S+ in|references non-existent) (?:ConfigMap|config key)|cannot set feature gate \w+ to|unknown admission plugin|provided port is (?:not in the valid range|already allocated)']
  summary: 'A manifest or configuration is not valid[: {path}].'
  remedy: 'Correct the setting[ {path}] as the evidence asks.'
  examples: ['The AWSMachineTemplate "alpha" is invalid: spec.template.spec.instanceType: Required value']

- id: kubernetes-resource-quota
  cause: QuotaExceeded
  patterns: ['exceeded quota: (?<quota>[\w.-]+)', 'insufficient quota to (?:match these scopes|consume)']
  details: ['limited: (?<limit>[\w./=,-]*\w)']
  summary: 'The namespace''s ResourceQuota[ {quota}] is used up[: {limit}].'
  remedy: Delete unused objects in the namespace, or have the ResourceQuota raised.
  examples:
    - text: 'pods "web-0" is forbidden: exceeded quota: compute, requested: cpu=1, used: cpu=4, limited: cpu=4'
      says: 'compute is used up: cpu=4'

# Admission.

- id: webhook-unreachable
  cause: WebhookFailing
  patterns: ['failed calling (?:admission )?webhook "(?<webhook>[^"]+)"', 'failed to call webhook', 'conversion webhook for (?<webhook>\S+ Kind=\w+) failed', 'failed calling webhook (?<webhook>[\w.-]+):', 'failed (?:calling|invoking) (?:mutating|validating|conversion) webhook|(?:mutating|validating|admission) webhook \S+ (?:timed out|is not (?:ready|available|reachable))|admission plugin "\w+Webhook" failed to complete']
  explains: [EndpointUnreachable, DnsNotResolving, CloudInternalError, ComponentUnhealthy]
  summary: 'The API server cannot call the webhook[ {webhook}].'
  remedy: 'Bring up the pods behind the webhook[ {webhook}], and let the API server reach their port. If it is a leftover, delete its configuration.'
  examples:
    - text: 'Internal error occurred: failed calling webhook "policy.example.com": Post "https://policy.shop.svc:443/check": dial tcp 192.0.2.14:443: connect: connection refused'
      says: policy.example.com

- id: webhook-certificate
  cause: CertificateInvalid
  patterns: ['(?:failed calling (?:admission )?webhook "(?<webhook>[^"]+)"|conversion webhook for ).{0,500}?x509: (?<problem>certificate (?:signed by unknown authority|has expired))?']
  summary: 'The API server does not accept the certificate of the webhook[ {webhook}][: {problem}].'
  remedy: 'Issue the certificate of the webhook[ {webhook}] again, and put its authority into the caBundle of the webhook''s configuration.'
  examples:
    - text: 'failed calling webhook "policy.example.com": Post "https://policy.shop.svc:443/check": x509: certificate signed by unknown authority'
      says: policy.example.com

- id: webhook-fails-itself
  cause: WebhookFailing
  weak: true
  patterns:
    - 'webhook "(?<webhook>[^"]+)" (?:does not support dry run|denied the request(?: without explanation|: (?:panic: |runtime error|internal (?:server )?error|no matches for kind|no kind "|context (?:deadline|cancel)|(?:Get|Post) "?http|rpc error|(?:could not|couldn.t|failed to|unable to|error) (?:get|list|read|fetch|retriev|connect|creat)\w* )))'
  explains: [InvalidSpec, EndpointUnreachable, CloudInternalError]
  summary: 'The webhook {webhook} refuses requests because of an error of its own.'
  remedy: 'Read the log of the webhook {webhook}. If it is a leftover, delete its configuration.'
  examples: ['admission webhook "inject.example.com" denied the request: could not read its template: EOF']

# Nobody can change what a deletion asks for, so here the webhook is at fault.
- id: webhook-blocks-deletion
  cause: WebhookFailing
  patterns: ['(?:task "(?:Cleaning|Deleting|Destroying) [^"]*" failed|failed to (?:clean up|delete) all).{0,400}?admission webhook "(?<webhook>[^"]+)" denied the request']
  explains: [InvalidSpec]
  summary: 'The webhook {webhook} forbids a deletion that the clean-up needs.'
  remedy: 'Exempt deletions from the webhook {webhook}, or delete its configuration.'
  examples: ['task "Cleaning Kubernetes resources" failed: admission webhook "keep.example.com" denied the request: protected']

- id: webhook-not-ready
  cause: WebhookFailing
  lastResort: true
  patterns: ['no endpoints available for service "[\w-]*(?:webhook|admission)', '\bwebhook\b[^:]{0,40}?\b(?:is not (?:ready|available|responding)|is unavailable|timed out)']
  when: ['error|fail']
  explains: [EndpointUnreachable]
  summary: A webhook's backend does not answer.
  examples: ['error: no endpoints available for service "policy-webhook"']

- id: webhook-denies
  cause: InvalidSpec
  weak: true
  patterns: ['admission webhook "(?<webhook>[^"]+)" denied the request', 'violates PodSecurity "', 'unable to validate against any (?:pod security policy|security context constraint)|is forbidden: (?:maximum|minimum) \S+ usage per|failed quota: \S+ must specify|container has runAsNonRoot and image']
  summary: 'An admission check[ ({webhook})] rejects the object.'
  remedy: Change the object as the evidence asks.
  examples: ['admission webhook "validation.example.com" denied the request: replicas must be odd']

# etcd.

- id: etcd-out-of-space
  cause: EtcdUnhealthy
  patterns: ['mvcc: database space exceeded', 'alarm:NOSPACE']
  summary: etcd has reached its storage quota, and takes no more writes.
  remedy: Delete what fills it, compact and defragment each member, then disarm the alarm.
  examples: ['Error from server: etcdserver: mvcc: database space exceeded']

- id: etcd-unavailable
  cause: EtcdUnhealthy
  patterns: ['etcd cluster is (?:unavailable|not healthy|unhealthy)', 'etcdserver: (?:request timed out|no leader|leader changed|unhealthy cluster|too many requests|re-configuration failed|publish error|server stopped)', '\[-\]etcd(?:-readiness)? failed', 'dial tcp \S+:23(?:79|80): (?:i/o timeout|(?:connect|getsockopt): )', 'is unhealthy: failed to (?:commit proposal|connect)', 'failed to publish local member to cluster through raft', 'cluster ID mismatch', 'has already been bootstrapped', 'member has been permanently removed from the cluster', 'walpb: crc mismatch', 'failed to find database snapshot file', 'error syncing endpoints with etc', 'unable to create storage backend', 'waiting for etcd cluster to be available', 'etcdserver: (?:corrupt cluster|data corruption)', 'alarm:CORRUPT', 'recovering backend from snapshot error', 'freepages: failed to get all reachable pages', 'is out of range \[lastIndex', 'etcd ?server is not ready|etcd is not (?:ready|healthy)', 'retrying of unary invoker failed.{0,300}?(?:DeadlineExceeded|Unavailable)', '\betcd-\d Unhealthy ', 'can only promote a learner member', 'prober detected unhealthy status', 'failed to dial endpoint \S+ with maintenance client', 'error creating local etcd static pod manifest', 'etcdserver: rpc not supported for learner', 'unable to communicate with etcd|nodeToMember should never fail|failed to nodeToMember', '\betcd[\w-]{0,8}\.service(?:: (?:main process exited, code=exited, status=[1-9]|Failed with result)| entered failed state| failed)', 'failed to start etcd|error (?:validating peerURLs|creating etcd client)|(?-i: C \| etcd(?:main|server): )', 'health check for peer \w+ could not connect|lost the TCP streaming connection with peer|failed to reach the peerURL', 'all the given peers are not reachable|no etcd leader|etcd\w* (?:has )?lost (?:its )?(?:quorum|leader)', 'etcdserver: (?:can not|cannot) (?:fetch|get) cluster|could not get cluster response from', 'etcdserver: (?:member not found|Peer URLs already exists|not capable)|member count is unequal|couldn.t find local name \S+ in the initial cluster|failed to (?:get etcd status|check etcd cluster|defragment etcd)|\betcd member \S+ is not healthy|tocommit\(\d+\) is out of range|wal: (?:file not found|max entry size limit)|error (?:waiting for|checking) etcd (?:cluster )?health|etcd cluster has no (?:leader|quorum)', 'failed to (?:add|remove|promote|list) etcd members?\b|etcd member \S+ has no leader|errored with 0 known peers|\bError: unhealthy cluster|snapshot (?:file )?(?:is )?corrupt\w*\b.{0,60}?etcd',
    'failed to open database.{0,120}?member/snap/db|not all etcd stateful sets are ready',
    'must issue restore-backup command|insufficient peers to form a cluster',
    'is less than latest snapshot revision|failed to get etcd latest revision|panic: .{0,300}?go\.etcd\.io/bbolt']
  explains: [EndpointUnreachable, CloudInternalError]
  summary: etcd is down, too slow, or without a quorum.
  examples:
    - 'Error from server: etcdserver: request timed out'
    - 'grpc: addrConn.createTransport failed to connect: dial tcp 127.0.0.1:2379: connect: connection refused'

# Scheduling and node pressure.

- id: scheduler-no-room
  cause: InsufficientResources
  patterns: ['\b(?<count>\d+) Insufficient (?<resource>cpu|memory|pods|ephemeral-storage|hugepages-\w+|[\w.-]+/[\w.-]*\w)', '\bInsufficient (?<resource>cpu|memory|pods) \((?<count>\d+)\)', '\b(?<count>\d+) Too many (?<resource>pods)', 'node didn.t have enough resource: (?<resource>\w+)', '(?-i:\bOutOf(?<resource>cpu|memory|pods)\b)', 'fit failure .{0,80}?Insufficient (?<resource>cpu|memory|pods)', 'no set of running pods found to reclaim resources|requested number of devices unavailable|requested more (?<resource>cpu|memory) than (?:is )?allocatable',
    'can.t be scheduled on .{0,200}?Insufficient (?<resource>cpu|memory|pods)']
  summary: 'A pod cannot be scheduled[ for lack of room for {resource}][, on {count} of the nodes].'
  remedy: 'Add nodes or use larger ones, or lower what the pod requests[ of {resource}].'
  examples:
    - text: '0/9 nodes are available: 9 Insufficient memory.'
      says: memory, on 9 of the nodes
    - '0/2 nodes are available: 2 Too many pods.'

- id: scheduler-no-fitting-node
  cause: InsufficientResources
  weak: true
  patterns: ['didn.t have free ports for the requested pod ports', 'max node group size reached', 'no nodes available to schedule pods', 'failed to fit in any node|PodExceedsFree(?:CPU|Memory)|PodFitsResources', 'max cluster (?:cpu|memory)[\w, ]{0,12}limit reached', 'nodes are available: [^.]{0,200}?didn.t match (?:pod|node selector|Pod.s node affinity)', 'no nodes are available that match all of the (?:following )?predicates']
  summary: No node is free to take a pod.
  examples: ["pod didn't trigger scale-up: 2 max node group size reached"]

# A new node is tainted until it is ready, which says nothing about room.
- id: scheduler-nodes-excluded
  cause: InsufficientResources
  lastResort: true
  patterns: ['\b0/[1-9]\d* nodes are available', 'wouldn.t fit if a new node is added']
  unless: ['node\.(?:cloudprovider\.)?kubernetes\.io/|gardener\.cloud/|agent-not-ready|had taints that|not ready']
  summary: No node may take a pod.
  remedy: Compare the pod's tolerations, selectors and requests with the nodes.
  examples: ['0/3 nodes are available: 3 node(s) had untolerated taint {dedicated: db}.']
  counterexamples: ['0/1 nodes are available: 1 node(s) had untolerated taint {node.kubernetes.io/not-ready: }.']

- id: disk-full
  cause: DiskFull
  codes: [ENOSPC]
  patterns: ['no space left on device', 'not enough space on the disk', 'disk quota exceeded', 'don.t have enough free space in (?<path>/\S*)',
    '(?:/dev/(?:xvd|sd|vd|nvme|mapper|root)\S*|\boverlay) [\d.]+[KMGT]?i? \S+ \S+ 100% (?<path>/\S*)']
  unless: ['inotify|file watchers|/sys/fs/cgroup|session key|failed to watch']
  details: ['(?:write|mkdir|open|create|symlink|link|sync) (?<path>/(?:[\w.-]+/){0,2}[\w.-]+)']
  explains: [ImagePullFailed]
  summary: 'A disk is full[, at {path}].'
  remedy: 'Free space[ under {path}], or give the machine a larger volume.'
  examples:
    - text: 'failed to pull and unpack image "registry.example.com/etcd:3": write /var/lib/containerd/ingest/data: no space left on device'
      says: /var/lib/containerd
  counterexamples: ['inotify_add_watch /sys/fs/cgroup/cpu: no space left on device']

- id: node-disk-pressure
  cause: DiskFull
  codes: [KubeletHasDiskPressure, NodeHasDiskPressure, FreeDiskSpaceFailed]
  patterns: ['low on resource: \[?(?:DiskPressure|ephemeral-storage|nodefs|imagefs|inodes)', 'node had condition: \[?DiskPressure', 'kubelet has disk pressure', 'had (?:untolerated )?taints? \{\[?node\.kubernetes\.io/disk-pressure', 'failed to garbage collect required amount of images', 'attempting to reclaim (?:ephemeral-storage|nodefs|imagefs)', 'ephemeral local storage usage exceeds', 'must evict pod\(s\) to reclaim\W+(?:resourceName\W+)?(?:ephemeral-storage|nodefs|imagefs)', 'usage of EmptyDir volume \S+ exceeds the limit|exceeded its local ephemeral storage limit|(?-i:NodeOutOfDisk|KubeletOutOfDisk)|wanted to free \d+ bytes, but freed',
    'Taints: (?:\S+:\w+ ){0,6}node\.kubernetes\.io/disk-pressure']
  details: ['Node "(?<node>[^"]+)"']
  summary: 'A node[ ({node})] is running out of disk space.'
  examples: ['The node was low on resource: ephemeral-storage.']
  counterexamples: ['DiskPressure False KubeletHasNoDiskPressure kubelet has no disk pressure']

- id: out-of-memory-kill
  cause: OutOfMemory
  codes: [OOMKilling, SystemOOM]
  patterns: ['out of memory: Kill(?:ed)? process \d+ \((?<process>[^)]+)\)', '(?-i:\bOOMKilled\b)', 'invoked oom-killer', 'runtime: out of memory', 'cannot allocate memory', 'java\.lang\.OutOfMemoryError', 'container init was OOM-killed', 'Killed process \d+ \((?<process>[^)]+)\),? (?:UID \d+, )?total-vm', 'memory cgroup out of memory', 'oom-kill:constraint=|oom_reaper: reaped process', 'killed by the OOM killer|Failed with result .oom-kill', 'system OOM encountered', 'insufficient memory for the Java Runtime|\bOOM detected for container']
  unless: ['OOMKilled\W{1,4}false', &metric 'kube_pod_\w+\{']
  details: ['Kill(?:ed)? process \d+ \((?<process>[^)]+)\)']
  summary: 'A process[ ({process})] ran out of memory.'
  remedy: 'Raise the memory limit of what was killed[ ({process})], or use machines with more memory.'
  examples:
    - text: 'kernel: Out of memory: Killed process 911 (kube-apiserver)'
      says: kube-apiserver
    - 'Last State: Terminated Reason: OOMKilled Exit Code: 137'
    - 'kernel: Killed process 911 (etcd) total-vm:912340kB, anon-rss:801220kB'
  counterexamples: ['"Running": true, "OOMKilled": false']

- id: node-memory-pressure
  cause: OutOfMemory
  codes: [KubeletHasInsufficientMemory, NodeHasInsufficientMemory]
  patterns: ['low on resource: \[?memory', 'node had condition: \[?MemoryPressure', 'had (?:untolerated )?taints? \{node\.kubernetes\.io/memory-pressure', 'must evict pod\(s\) to reclaim\W+(?:resourceName\W+)?memory',
    'Taints: (?:\S+:\w+ ){0,6}node\.kubernetes\.io/memory-pressure']
  details: ['Node "(?<node>[^"]+)"']
  summary: 'A node[ ({node})] is running out of memory.'
  examples: ['The node was low on resource: memory. Threshold quantity: 100Mi']
  counterexamples: ['MemoryPressure False KubeletHasSufficientMemory']

- id: node-pid-pressure
  cause: InsufficientResources
  codes: [KubeletHasInsufficientPID, NodeHasInsufficientPID]
  patterns: ['failed to create new OS thread', 'low on resource: pids']
  summary: A node is running out of process ids.
  remedy: Find the pod that leaks processes or threads, and set the kubelet's podPidsLimit.
  examples: ['PIDPressure True KubeletHasInsufficientPID']

# Images, the pod network and volumes.

- id: image-pull-failed
  cause: ImagePullFailed
  codes: [ImagePullBackOff, ErrImagePull, ErrImageNeverPull, InvalidImageName, ImageInspectError]
  patterns: ['failed (?:to pull (?:and unpack )?|pulling )image', 'back-off pulling image', 'pull access denied for', 'manifest for \S+ not found', 'manifest unknown', 'reached your (?:unauthenticated )?pull rate limit', 'no match(?:ing manifest)? for (?:platform|linux/\w+) in (?:the )?manifest', 'failed to resolve reference "', 'error pulling image', 'failed to get sandbox image', 'trying and failing to pull image|image can.t be pulled|is not present with pull policy of Never|failed to (?:apply default image tag|inspect image)|couldn.t parse image (?:reference|name)|\[ERROR ImagePull\]', 'error response from daemon: (?:unauthorized: |toomanyrequests|denied: |manifest )']
  unless: [*metric]
  details: ['image "(?:docker\.io/(?:library/)?)?(?<image>[^" ]+)"', 'image (?<image>[\w.-]+/[\w./:@-]*\w)']
  explains: [EndpointUnreachable, RateLimited, PermissionDenied, CredentialsInvalid, CloudResourceMissing, ImageNotFound, InvalidSpec]
  summary: 'A container image[ ({image})] cannot be pulled.'
  remedy: 'Check that the image[ {image}] exists for the node''s architecture, the pull secret, and the node''s path to the registry.'
  examples:
    - text: 'Failed to pull image "registry.example.com/web:1": 429 Too Many Requests'
      says: registry.example.com/web:1
    - 'Warning Failed 2m kubelet Error: ImagePullBackOff'
    - 'container "web" is waiting to start: trying and failing to pull image'

# Every new node says this until it has fetched its plugin, for which it needs the API server.
- id: cni-not-ready
  cause: NetworkPluginNotReady
  codes: [NetworkPluginNotReady]
  patterns: ['cni (?:plugin not initialized|config uninitialized)', 'no (?:valid )?networks? (?:config )?found in /etc/cni', 'no CNI configuration file in', 'network plugin is not ready', 'kubenet does not have netConfig',
    'container runtime network (?:is )?not ready']
  explains: [KubeletUnhealthy]
  yieldsTo: [EndpointUnreachable, EtcdUnhealthy]
  summary: The pod network's plugin is absent or not ready on a node.
  examples: ['container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady message:cni plugin not initialized']

- id: cni-broken
  cause: NetworkPluginNotReady
  patterns: ['failed to find plugin "[\w-]+" in path', '(?:subnet\.env|calico/nodename): no such file', 'BIRD is not ready', 'pod cidr not assigned', 'unable to connect to Cilium (?:daemon|agent)', 'node created without a route', 'calico/node is not ready|failed to create SubnetManager|incompatible CNI versions|Cilium API client timeout|unable to find interface .{0,40}?flannel', 'failed to acquire lease: node|unable to create endpoint: |failed to (?:find any valid interface to use|retrieve network config)|unable to auto-detect an IPv4 address|dial tcp 127\.0\.0\.1:6784: |BGP not established with']
  explains: [KubeletUnhealthy, EndpointUnreachable]
  summary: The pod network's plugin is incomplete or down on a node.
  examples: ['open /run/flannel/subnet.env: no such file or directory']

- id: cni-setup-failed
  cause: NetworkPluginNotReady
  weak: true
  patterns: ['failed to (?:setup|destroy) network for sandbox', 'networkPlugin \w+ failed to (?:set ?up|teardown) pod', 'failed to create pod network sandbox', 'failed to set up sandbox container \S+ network for pod|(?-i:SetupNetworkError|TeardownNetworkError)']
  details: ['plugin type="(?<plugin>[\w-]+)"']
  summary: 'The network plugin[ {plugin}] cannot connect a pod.'
  examples: ['failed to setup network for sandbox "0a1b": plugin type="calico" failed (add): context deadline exceeded']

- id: pod-addresses-used-up
  cause: AddressesExhausted
  codes: [CIDRNotAvailable]
  patterns: ['no IP addresses available in (?:range set|network)', 'no remaining CIDRs left to allocate', 'failed to allocate a serviceIP: range is full', 'failed to allocate IP for \S+ no available IPs', 'no more free affine blocks', 'failed to allocate (?:address|pool): No available address', 'all (?:pod )?CIDR ranges are exhausted', 'no IPs available in pools|unable to allocate (?:an? )?IP.{0,80}?range is full|range is full\b.{0,40}?\bipam|failed to allocate (?:cidr from cluster cidr|a nodePort: range is full)|could not allocate ip in range|no available IPs in the pool']
  explains: [NetworkPluginNotReady]
  summary: The range for pods or services has no free address.
  remedy: Release leaked addresses, run fewer pods per node, or give the cluster a larger range.
  examples: ['failed to setup network for sandbox "0a1b": failed to allocate for range 0: no IP addresses available in range set: 10.96.1.1-10.96.1.254']

- id: pod-range-conflict
  cause: NetworkConflict
  patterns: ['already has an IP address different from', 'is out the range of cluster cidr', 'subnet \S+ specified in the flannel net config doesn.t contain', 'is already using the IPv4 address', '\bNetwork \S+ overlaps with existing route|could not find an available, non-overlapping IPv4 address pool|pool overlaps with other one on this address space']
  explains: [NetworkPluginNotReady]
  summary: A node's addresses do not agree with the cluster's pod network.
  remedy: Make the plugin's range match the cluster's, and remove interfaces and node records left from an earlier set-up.
  examples: ['failed to set bridge addr: "cni0" already has an IP address different from 10.244.1.1/24']

- id: volume-unbound
  cause: VolumeUnavailable
  patterns: ['unbound (?:immediate )?PersistentVolumeClaims', 'volume node affinity conflict', 'no persistent volumes available for this claim', 'didn.t find available persistent volumes to bind', 'exceed max volume count', 'persistentvolumeclaim "(?<claim>[^"]+)" not found', 'storageclass\.storage\.k8s\.io "[^"]+" not found', 'no available volume zone', 'PreBind plugin "VolumeBinding"', 'waiting for a volume to be created,? either by', 'NoVolumeZoneConflict|PersistentVolumeClaim is not bound|no volume plugin matched']
  summary: 'A pod''s volume claim[ {claim}] has no volume that a node can use.'
  remedy: Describe the claim. Check that its storage class exists, its provisioner runs, and the volume's zone has a node.
  examples: ['0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.']

- id: volume-not-attached
  cause: VolumeUnavailable
  weak: true
  codes: [FailedAttachVolume]
  patterns: ['Multi-Attach error for volume "(?<volume>[^"]+)"', '(?:Attach|Mount)Volume\.\w+ failed for volume "(?<volume>[^"]+)"', 'unable to (?:attach or )?mount volumes', 'failed to provision volume with StorageClass', 'not found in the list of registered CSI drivers', 'timeout expired waiting for volumes to attach', 'failed to (?:find|get) (?:the )?device path for|volume attachment is being deleted|does not contain driver \S+\.csi\.|MapVolume\.\w+ failed for volume|(?:Unmount|Detach)Volume\.\w+ failed for volume|error generating accessibility requirements']
  explains: [DependencyBlocking, InvalidSpec]
  summary: 'A volume[ ({volume})] cannot be provisioned, attached or mounted.'
  remedy: 'Read the events of the volume[ {volume}] and the CSI driver''s log, and check whether another node still holds it.'
  examples: ['Multi-Attach error for volume "pvc-0a1b" Volume is already exclusively attached to one node']

# The kubelet and what runs on it.

- id: kubelet-down
  cause: KubeletUnhealthy
  codes: [NodeStatusUnknown, NodeStatusNeverUpdated]
  patterns: ['kubelet (?:stopped posting|never posted) node status', 'PLEG is not healthy', 'container runtime is down', 'dial tcp \S+:10250: (?:connect|getsockopt): connection refused', 'container runtime (?:is )?not (?:responding|running: output)', 'container runtime is unresponsive|(?-i:ContainerRuntimeUnhealthy True|KubeletUnhealthy True|FrequentKubeletRestart True)']
  unless: ['pleg has yet to be successful']
  details: ['Node "(?<node>[^"]+)"']
  explains: [EndpointUnreachable]
  summary: 'The kubelet or container runtime of a node[ ({node})] has stopped responding.'
  examples: ['Ready Unknown NodeStatusUnknown Kubelet stopped posting node status.']
  counterexamples: ['Skipping pod synchronization: PLEG is not healthy: pleg has yet to be successful']

# A kubelet says this for some seconds after each start.
- id: kubelet-runtime-silent
  cause: KubeletUnhealthy
  lastResort: true
  patterns: ['pleg has yet to be successful', 'container runtime status check may not have completed yet']
  summary: The kubelet has had no answer from the container runtime since it started.
  remedy: If this lasts beyond a minute, read the container runtime's log on the node.
  examples: ['"Skipping pod synchronization" err="PLEG is not healthy: pleg has yet to be successful"']

- id: kubelet-said-down
  cause: KubeletUnhealthy
  lastResort: true
  patterns: ['\b(?:kubelet|containerd) (?:service )?(?:is (?:unhealthy|down|not (?:running|healthy|responding))|failed to start|did not start)', 'from (?:runtime|image) service failed.{0,120}?(?:DeadlineExceeded|Unavailable)', 'snap\.kubelet\.daemon\.service: (?:Failed|Main process exited)', 'from runtime service failed.{0,120}?(?:operation timeout|deadline exceeded)',
    '(?-i:ContainerGCFailed).{0,120}?(?:DeadlineExceeded|Unavailable|operation timeout)',
    'kubelet\.service - .{0,500}?Active: inactive \(dead\)']
  when: ['error|fail|\bE\d{4} |\(dead\)']
  summary: A node's kubelet or container runtime does not work.
  examples: ['check failed: the kubelet is not running']

- id: kubelet-port-blocked
  cause: KubeletUnhealthy
  patterns: ['dial tcp (?<address>\S+):10250: (?:i/o timeout|(?:connect|getsockopt): (?:no route|connection timed))']
  unless: ['error dialing backend']
  summary: 'The kubelet''s port 10250[ on {address}] cannot be reached.'
  remedy: Check that the node runs, and that firewalls let the control plane reach that port.
  examples: ['unable to fetch metrics from node-1: dial tcp 192.0.2.31:10250: i/o timeout']

- id: kubelet-cannot-start
  cause: KubeletUnhealthy
  weak: true
  patterns: ['failed to run kubelet', 'failed to start ContainerManager', 'kubelet\.service: (?:Main process exited, code=exited, status=[1-9]|Failed with result)', 'failed to load kubelet config file', 'kubelet\.service (?:entered failed state|failed\b)|repeated too quickly for kubelet|failed to start (?:Kubernetes )?kubelet', 'ExecStart=\S*/kubelet\b.{0,900}?\(code=exited, status=[1-9]', 'kubelet\.service\b.{0,400}?Active: (?:failed|activating \(auto-restart\))', 'failed to (?:create|initialize) kubelet|Job for kubelet\.service failed']
  yieldsTo: [InvalidSpec, CredentialsMissing, CredentialsInvalid, PermissionDenied]
  summary: The kubelet exits at start.
  remedy: Read the lines before the exit in `journalctl -u kubelet`.
  examples:
    - 'systemd[1]: kubelet.service: Main process exited, code=exited, status=1/FAILURE'
    - 'systemd[1]: Unit kubelet.service entered failed state.'

- id: drain-blocked
  cause: DrainBlocked
  codes: [PodEvictionFailure, PodDrainFailure]
  patterns: ['would violate the pod.s disruption budget', 'disruption budget (?<budget>\S+) needs \d+ healthy', 'pod has more than one PodDisruptionBudget', 'drain did not complete within', 'unable to drain node', 'reached max retries while trying to evict pods', 'too many evictions', 'cannot delete (?:DaemonSet-managed Pods|Pods with local storage|Pods (?:that )?declare no controller)', 'failed when evicting pod (?<pod>[\w.-]*\w)', 'eviction failed with too many requests', '/pods/(?<pod>[\w.-]+)/eviction\W.{0,40}?\b429\b', 'pods are unevictable from node|cannot evict pod', 'pods with local storage \(use --|not managed by ReplicationController', 'timed out waiting for (?:pod )?evictions?', '(?:evicting|waiting for) pod.{0,200}?global timeout reached|global timeout reached.{0,60}?(?:evicting|waiting for) pod', 'there are pending (?:nodes to be drained|pods in node)|failed to drain node \S+ due to|aborted drain of node']
  details: ['disruption budget (?<budget>[\w./-]+) (?:is|needs)', 'evicting pods?[ /]"(?<pod>[^"]+)"']
  explains: [RateLimited]
  summary: 'A node cannot be drained[: the pod {pod} may not be evicted][, under the budget {budget}].'
  remedy: 'Relax the PodDisruptionBudget[ {budget}][ of the pod {pod}], or give its workload more ready replicas.'
  examples:
    - "error when evicting pods/\"web-0\" -n \"shop\" (will retry after 5s): Cannot evict pod as it would violate the pod's disruption budget."
    - 'POST https://192.0.2.7/api/v1/namespaces/shop/pods/web-0/eviction 429 Too Many Requests'
    - 'error when waiting for pod "db-0" terminating: global timeout reached: 5m0s'

- id: namespace-stuck
  cause: CleanupBlocked
  patterns: ['some content in the namespace has finalizers remaining(?:: (?<finalizer>\S+))?', 'some resources are remaining: ', 'discovery failed for some groups', 'have been deleted, waiting for them to be destroyed', '(?-i:Namespace(?:DeletionContentFailure|DeletionDiscoveryFailure|FinalizersRemaining|ContentRemaining) True)|failed to delete all resource types, \d+ remaining|unexpected items still remain in namespace']
  summary: 'Objects keep a namespace from being deleted[, through the finalizer {finalizer}].'
  examples: ['Some content in the namespace has finalizers remaining: example.com/backup in 1 resource instances']

- id: object-long-terminating
  cause: CleanupBlocked
  lastResort: true
  patterns: ['(?-i:Terminating) (?:\d+ )?(?:\d+[dhy]\w*|[3-9]\dm|\d{3}m)$']
  summary: An object is being deleted, and has not gone away.
  examples: ['shop Terminating 40d']

- id: container-crashing
  cause: ComponentUnhealthy
  codes: [CrashLoopBackOff, CreateContainerConfigError, CreateContainerError, RunContainerError]
  patterns: ['back-off restarting failed container', 'failed liveness probe, will be restarted', 'exceeded its progress deadline']
  unless: [*metric]
  details: ['container=(?<name>[\w.-]+)', '(?<name>[a-z][\w.-]+) \d+/\d+ (?:Init:)?CrashLoopBackOff']
  summary: 'A container[ ({name})] does not stay up.'
  remedy: 'The cause lies deeper. Diagnose `kubectl logs --previous` and `kubectl describe`[ of {name}].'
  examples: ['kube-system coredns-5d78c-x7k2p 0/1 CrashLoopBackOff 7 12m']
  counterexamples: ['kube_pod_container_status_waiting_reason{reason="CrashLoopBackOff"} 0']

- id: container-not-created
  cause: ComponentUnhealthy
  patterns: ['OCI runtime (?:create|start) failed', 'failed (?:to )?create pod sandbox', 'failed to create (?:containerd|shim) task']
  summary: The container runtime cannot start a pod.
  remedy: The cause lies deeper. Read the runtime's log on the node, and check the pod's command and memory limit.
  examples: ['Failed to create pod sandbox: rpc error: code = DeadlineExceeded desc = context deadline exceeded']

- id: node-not-ready
  cause: ComponentUnhealthy
  patterns: ['(?<node>[a-z][\w.-]*) (?-i:NotReady)(?:,SchedulingDisabled)? \S+ \d+[smhdy]\w* v1\.', '[1-9]\d* nodes out of \d+ are unhealthy',
    'Taints: (?:\S+:\w+ ){0,6}node\.kubernetes\.io/(?:unreachable|not-ready)', 'node\(s\) had (?:untolerated )?taint \{node\.kubernetes\.io/(?:unreachable|not-ready)']
  summary: 'A node[ ({node})] is not ready.'
  remedy: The cause lies deeper. Diagnose `kubectl get node NAME -o yaml`, and the kubelet's log.
  examples:
    - text: 'node-1 NotReady <none> 12m v1.33.1'
      says: node-1

- id: pod-not-ready
  cause: ComponentUnhealthy
  weak: true
  patterns: ['(?<pod>[a-z][\w./-]*) \d+/\d+ (?-i:(?:Init:)?Error|Pending|ContainerCreating|ContainerStatusUnknown|Evicted|Unknown) \d', '(?<pod>[a-z][\w./-]*) (?:0/[1-9]|1/[2-9]|2/[3-9]|3/[4-9]) (?-i:Running) \d']
  summary: 'The pod {pod} is not ready.'
  remedy: 'The cause lies deeper. Diagnose `kubectl describe` of the pod {pod}, and its log.'
  examples:
    - text: 'web-1 0/1 Pending 0 12m'
      says: pod web-1 is

- id: node-scale-up-timed-out
  cause: NodeJoinTimeout
  patterns: ['scale-up timed out for node group (?<group>[\w./-]+)', '(?-i:ScaleUpTimedOut)', 'nodes added to group (?<group>\S+) failed to register within', 'removing unregistered node|\b[1-9]\d* long ?unregistered nodes', 'due to registration ttl']
  summary: 'New machines[ of {group}] did not join the cluster in time.'
  examples: ['Scale-up timed out for node group pool-a after 15m2s']

- id: cloud-controller-missing
  cause: CloudControllerMissing
  weak: true
  patterns:
    - 'had (?:untolerated )?taints? \{node\.(?:cloudprovider\.kubernetes|cluster\.x-k8s)\.io/uninitialized|taints: node\.cloudprovider\.kubernetes\.io/uninitialized'
    - '\bnodes? (?:\S+ )?(?:has no|does not have(?: a)?|is missing(?: a)?) (?:spec\.)?provider ?ID|provider ?ID (?:is )?(?:not set|empty|missing) (?:on|for) (?:the )?node'
    - 'waiting for a node with spec\.providerID \S+ to exist|(?:cannot|could not|unable to) find (?:a )?node with matching ProviderID'
    - 'Taints: (?:\S+:\w+ ){1,6}node\.cloudprovider\.kubernetes\.io/uninitialized'
    - '\btaints: (?:- effect: \w+ key: \S+ ){0,4}- effect: NoSchedule key: node\.cloudprovider\.kubernetes\.io/uninitialized'
  explains: [InsufficientResources]
  unless: ['matching ProviderID.{0,200}?timed? ?out']
  summary: The nodes have not been initialised by a cloud controller manager.
  examples: ['0/2 nodes are available: 2 node(s) had untolerated taint {node.cloudprovider.kubernetes.io/uninitialized: true}.']

- id: aggregated-api-down
  cause: ComponentUnhealthy
  patterns: ['unable to retrieve the complete list of server APIs: (?<api>[\w./-]+)', 'server is currently unable to handle the request']
  summary: 'The server behind an API[ ({api})] does not answer.'
  remedy: The cause lies deeper. Find it with `kubectl get apiservices`, and look at its pods.
  examples: ['unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: stale GroupVersion discovery']

# The plain meaning of a sentence about the cluster, as in plain.yaml.

- id: plain-image-pull
  cause: ImagePullFailed
  lastResort: true
  patterns: ['(?:(?:failed|unable) to|could not|cannot|can.t|error) (?:pull|pulling) (?:\S+ ){0,3}(?:images?|manifest)', 'image pull (?:failed|error)|error during image pull', 'no basic auth credentials', 'repository (?:\S+ )?(?:not found|does not exist).{0,40}?(?:pull|docker login)', 'error response from daemon: (?:Get|Head) "?https', '\b(?:fail\w*|unable) to (?:fetch|download|unpack|extract|resolve) (?:the )?(?:container|docker|oci|pause|sandbox) image', 'pulling (?:\S+ ){0,2}images? (?:\S+ )?(?:failed|timed out)|failed to (?:fetch (?:anonymous|oauth) token|register layer)|requested access to the resource is denied']
  summary: A container image cannot be pulled.
  examples: ['cannot pull the system images on this host']

- id: plain-volume
  cause: VolumeUnavailable
  lastResort: true
  patterns: ['(?:(?:failed|unable) to|could not|cannot|error) (?:attach|mount|detach|provision|bind)(?:ing)? (?:\w+ ){0,2}(?:volumes?|disks?|pvc)\b', '\b(?:volume|disk) (?:attach|mount|detach)\w* (?:failed|timed out)', '(?-i:\bFailed(?:Mount|Binding|MapVolume)\b|\bProvisioningFailed\b.{0,80}?(?:volume|csi))', 'no default storage ?class', '\b(?:volume|pvc|persistent ?volume(?: ?claim)?)s?\b[^:]{0,80}?\b(?:(?:is|are) not (?:yet )?bound|(?:could not|cannot) be (?:attached|mounted|detached|provisioned)|failed to (?:attach|mount|bind)|is already attached to)', 'wrong fs type, bad option|mount failed: exit status|mount\.nfs4?: |could not format \S+ and mount|(?-i:VolumeResizeFailed)', 'persistentvolumeclaim "[^"]+" is being deleted|failed to (?:create|prepare) subPath|(?:Node(?:Stage|Publish)|ControllerPublish|Create)Volume failed|failed to (?:provision|attach) filesystem', '(?:timed out|timeout)(?: while)? waiting for .{0,80}?(?:\b(?:volume|disk)s? (?:\S+ )?to (?:be )?(?:attach|detach|mount|bound)|to attach volume)|storage ?class (?:\S+ )?(?:not found|does not exist)', '(?-i:VolumeFailedDelete)',
    '^\S+ (?:\S+ )?(?-i:Pending) (?:standard|default|gp[23]|local-path|managed-\w+) \d+[smhd]']
  summary: A volume cannot be provisioned, attached or mounted.
  examples: ['could not attach the data disk to the node']

- id: plain-pod-network
  cause: NetworkPluginNotReady
  lastResort: true
  patterns: ['(?:cni|calico|flannel|cilium|weave|multus|network plugin)\b[^:]{0,40}?\b(?:is not ready|not initialized|failed to|not running)', 'error (?:adding|deleting|while adding) (?:\S+ ){0,3}(?:cni )?network', 'failed to set ?up (?:the )?(?:pod )?network', 'network is not ready', 'error registering network', '(?:failed|unable) to (?:load|initialize|find|get) (?:the )?cni (?:config|plugin|binar)|cni (?:request|plugin|add) failed|no cni (?:network )?(?:config|plugin)|(?-i:NetworkUnavailable True)', 'error getting ClusterInformation', 'cni config load failed|felix is not (?:ready|live)|failed to delegate add|failed to set bridge addr']
  summary: The pod network's plugin is absent or not ready on a node.
  examples: ['error adding the pod to network "main": the agent gives no answer']

- id: plain-drain
  cause: DrainBlocked
  lastResort: true
  patterns: ['(?:(?:failed|unable) to|could not|cannot|error(?: when| while)?|timed out(?: while)?) (?:drain|evict)(?:ing)?\b', '\bdrain\w* (?:\S+ ){0,3}(?:failed|timed out)', 'unevictable pods|pods? (?:are|is) unevictable', 'blocked by (?:an? )?(?:pdb|pod ?disruption ?budget)|pdb \S+ prevents', '\bdrain timeout (?:\w+ )?(?:exceeded|reached|expired)|disruption ?budget (?:\S+ )?(?:is |was |would be )?violated']
  unless: ['eviction.manager']
  summary: A node cannot be drained.
  examples: ['upgrade stopped: could not drain node-1 in 10m']

- id: plain-cleanup
  cause: CleanupBlocked
  lastResort: true
  patterns: ['waiting (?:for|on) (?:\S+ ){0,4}finalizers?\b', 'stuck (?:in |on |at )?\W?(?:terminating|deleting)', 'finalizers? (?:\S+ ){0,2}(?:remain|still present|blocking|preventing)', 'timed out waiting for .{0,80}?(?:namespace|pvc|volume|object|resource)s?\b.{0,60}?to be (?:deleted|removed)', 'is ensuring all content is removed from this namespace', '(?:timed out|timeout)(?: while)? waiting for .{0,80}?(?:deletion|to be deleted|to terminate)|object is being deleted|because it is being terminated', 'status: Terminating \(lasts (?:\d+[hdy]|<invalid>)', '\b(?:blocked|held|prevented) by (?:\w+ ){0,2}finalizers?', 'while custom resource definition is terminating',
    '\b(?:namespace|pvc|crd) \S+ (?:still exists|is still (?:present|terminating)) after|finalizers? (?:\S+ )?(?:was|were|is|are) (?:not|never) removed']
  summary: Objects in the cluster do not go away.
  examples: ['namespace shop is stuck in Terminating']
