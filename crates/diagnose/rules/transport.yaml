# A connection that fails says little by itself. Who calls whom often names the cause.

- id: transport-etcd-peer
  cause: EtcdUnhealthy
  patterns: ['\brafthttp\b', 'remote-peer-id', 'failed to dial \w+ on stream', 'dial tcp \S+:238[01]: ', 'etcd-endpoints://']
  when: [&no-connection 'i/o timeout|timed out|connection (?:refused|reset)|no route to host|network is unreachable|deadline exceeded|Client\.Timeout|handshake timeout|\bEOF\b']
  details: ['dial tcp (?<address>\S+): ']
  explains: [EndpointUnreachable]
  summary: 'An etcd member[ at {address}] cannot be reached.'
  remedy: 'Check that the member[ at {address}] runs, and that firewalls let its peers and the API server through.'
  examples: ['rafthttp: failed to dial 1a2b on stream MsgApp v2 (dial tcp 192.0.2.5:2380: connect: no route to host)']

- id: transport-etcd-client
  cause: EtcdUnhealthy
  weak: true
  patterns: ['https?://(?<address>(?:etcd[\w.-]*:\d+|[\w.-]+:23(?:79|80)))', '(?:Addr|ServerName)\W+(?<address>etcd[\w.-]*:\d+)']
  when: [*no-connection]
  explains: [EndpointUnreachable]
  summary: 'etcd[ at {address}] does not answer.'
  examples: ['Get "https://etcd-main-client:2379/health": context deadline exceeded']

- id: transport-registry
  cause: ImagePullFailed
  patterns: ['(?:Get|Head) "?https://(?<registry>[\w.:-]+)/v2/(?:\S+/(?:manifests|blobs)/|"?: )', 'pinging container registry (?<registry>[\w.:-]*\w)']
  when: [*no-connection]
  explains: [EndpointUnreachable]
  summary: 'The image registry[ {registry}] cannot be reached.'
  remedy: 'Open the node''s way to the registry[ {registry}], or give the container runtime a proxy or a mirror.'
  examples: ['Head "https://registry.example.com/v2/pause/manifests/3.9": dial tcp 192.0.2.8:443: i/o timeout']

- id: transport-gardener-api
  cause: GardenerUnreachable
  patterns:
    - 'https://(?<address>[\w.:-]+)/apis/(?:(?:core|seedmanagement|security|authentication|operations)\.gardener\.cloud|garden\.sapcloud\.io)/'
    - 'https://(?<address>(?:virtual-garden-kube|gardener)-apiserver[\w.:-]*)/'
    - '(?:creat\w+|initializ\w+|connect\w* to) (?:the |a )?garden(?:er)? (?:client|cluster)\b[^:]{0,30}: '
  when: [*no-connection]
  explains: [EndpointUnreachable]
  summary: 'Gardener''s API[ at {address}] does not answer.'
  examples: ['Get "https://garden.example.com/apis/core.gardener.cloud/v1beta1/shoots": dial tcp 192.0.2.8:443: i/o timeout']

- id: transport-gardener-api-down
  cause: GardenerUnreachable
  patterns: ['core\.gardener\.cloud/v1\w*: (?:the server is currently unable|stale GroupVersion)', 'currently unable to handle the request \(\w+ \w+\.core\.gardener\.cloud',
    '(?:has prevented the request from succeeding|may still be processing the request|unable to handle the request) \(\w+ \w+\.(?:(?:core|seedmanagement|security)\.gardener\.cloud|garden\.sapcloud\.io)',
    'gardener-apiserver (?-i:False) \((?:MissingEndpoints|FailedDiscoveryCheck|ServiceNotFound)',
    'core\.gardener\.cloud/v1\w*: the server could not find the requested resource|server doesn.t have a resource type "(?:shoot|seed|cloudprofile|secretbinding)s?"', 'no matches for kind "\w+" in (?:version|group) "(?:(?:core|seedmanagement|security)\.gardener\.cloud|garden\.sapcloud\.io)', '(?:gardener\.cloud|garden\.sapcloud\.io) "[^"]*" is forbidden: not yet ready to handle request',
    '\bv1\w*\.(?:core\.gardener\.cloud|garden\.sapcloud\.io) failed with: ', 'could not find the requested resource \(\w+ \w+\.(?:core\.gardener\.cloud|garden\.sapcloud\.io)\)']
  unless: ['webhook|etcdserver: ']
  explains: [ComponentUnhealthy, EndpointUnreachable, InvalidSpec]
  summary: The cluster does not serve Gardener's API.
  remedy: Check that the kubeconfig is for the garden cluster, and that gardener-apiserver runs there (`kubectl get apiservices`).
  examples: ['the server is currently unable to handle the request (get shoots.core.gardener.cloud)']

- id: transport-tunnel
  cause: TunnelDown
  patterns: ['(?:dialing|proxy error from|connect to|dial tcp|lookup) "?(?:vpn-seed-server|konnectivity-server)', '\bNo agent available\b', 'no SSH tunnels currently open', 'proxy error from \S+ while dialing \S+ code 50\d', 'TLS (?:key negotiation failed to occur within|Error: TLS handshake failed)',
    '\bno (?:\w+ )?tunnels? (?:is |are )?(?:currently )?available|err\W{1,3}No backend available|failed to find Session for client|remotedialer proxy error',
    'dial tcp \S+:8132: |inactivity timeout \(--ping-restart\)|task "Waiting until the Kubernetes API server can connect to the Shoot workers" failed',
    'TCP: connect to \[AF_INET6?\]\S+ failed|AUTH: Received control message: AUTH_FAILED']
  explains: [EndpointUnreachable, KubeletUnhealthy]
  summary: The API server cannot reach the nodes through its tunnel.
  examples: ['error dialing backend: proxy error from vpn-seed-server:9443 while dialing 192.0.2.9:10250, code 503']

- id: transport-tunnel-named
  cause: TunnelDown
  lastResort: true
  patterns:
    - '(?:fail(?:ed)?|unable) to (?:set ?up|open|establish|dial|connect (?:to|through)) (?:the |an? )?(?:ssh |vpn )?tunnel\b'
    - '\b(?:tunnel|vpn|konnectivity)(?: (?:connection|server|agent))? (?:is |was |has )?(?:closed|down|broken|disconnected|lost|not (?:ready|connected|established|working))\b'
    - 'cannot open TUN/TAP dev|\bcannot connect once\b'
    - '(?:timed out|timeout)(?: while)? waiting for (?:the )?(?:vpn|tunnel)\b'
  unless: ['bastion|port.?forward|docker|cloudflare']
  summary: The tunnel between the control plane and the nodes does not work.
  examples: ['error: failed to establish the tunnel to node-1']

# The kubelet is seldom at fault when its port drops packets. The way to it is.
- id: transport-node-unreachable
  cause: EndpointUnreachable
  patterns: ['error dialing backend: dial tcp (?<address>\S+):10250: (?:i/o timeout|(?:connect|getsockopt): (?:no route|connection timed))']
  explains: [KubeletUnhealthy]
  summary: 'The API server cannot reach the node[ {address}] on port 10250.'
  remedy: 'The cause lies deeper: check the tunnel or the route from the control plane to the node, and that firewalls let that port through.'
  examples: ['error dialing backend: dial tcp 192.0.2.31:10250: i/o timeout']

- id: transport-proxy-refuses
  cause: EgressBlocked
  patterns: ['Received HTTP code 403 from proxy|CONNECT tunnel failed, response 403|Tunnel connection failed: 403', 'Action: Deny\. Reason: No rule matched|\bNo rule matched\. Proceeding with default action', '(?:blocked|denied) by (?:the |a |an |your )?(?:\w+ )?(?:firewall|proxy)\b', '\bno (?:outbound |egress )?(?:internet|outbound) (?:access|connectivity)', 'egress (?:URL|traffic|connectivity|check)s? .{0,40}?(?:blocked|failed|unreachable)',
    'proxyconnect tcp: Forbidden|egressURL error']
  explains: [EndpointUnreachable, PermissionDenied]
  summary: A proxy or a firewall refuses traffic to the outside.
  examples: ['curl: (56) Received HTTP code 403 from proxy after CONNECT']

- id: download-package-failed
  cause: DownloadFailed
  patterns:
    - '(?-i:[EW]: Failed to fetch) (?<source>\S+)'
    - 'unable to fetch some archives|hash sum mismatch|repository \W(?<source>\S+) .{0,80}?(?:does not have a Release file|no longer has a Release file|is not signed)'
    - 'failed to download (?:metadata for repo|packages)|cannot (?:find a valid baseurl for repo|download repomd\.xml|retrieve (?:metalink|repository metadata))'
    - 'no more mirrors to try|all mirrors were (?:already )?tried|repomd\.xml signature could not be verified|error downloading packages|(?-i:NO_PUBKEY|EXPKEYSIG)'
    - 'failed to update apt cache|one of the configured repositories failed'
    - 'cannot install "[^"]+": .{0,80}?(?:snapcraft|snap store|persistent network error)|unable to contact snap store'
    - 'failure talking to yum|\b(?-i:Err):\d+ (?<source>https?://\S+)|- Download snap "[^"]+" .{0,80}?\((?:unexpected|received|Get|cannot)'
    - '(?-i:E: Version) \S+ for \S+ was not found'
    - '(?<source>https?://\S+)/repomd\.xml: \[Errno|\bTrying other mirror'
    - 'pip\._vendor\S+ HTTPS?ConnectionPool|could not install packages due to|no matching distribution found for|dpkg was interrupted'
  explains: [EndpointUnreachable, CloudResourceMissing, PermissionDenied, CloudInternalError]
  summary: 'The package manager cannot fetch from its repository[ {source}].'
  examples: ['E: Failed to fetch https://mirror.example.com/pool/kubelet.deb 404 Not Found']

- id: download-package-lock
  cause: DownloadFailed
  patterns: ['could not get lock (?<lock>/var/(?:lib|cache)/(?:dpkg|apt)[\w/-]*)', 'unable to acquire the dpkg frontend lock', 'another app is currently holding the yum lock']
  summary: 'Another process holds the package manager''s lock[ {lock}].'
  remedy: Wait for the machine's automatic updates to end, or turn them off in its image.
  examples: ['E: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 911']

- id: download-file-failed
  cause: DownloadFailed
  weak: true
  patterns:
    - '(?:(?:failed|unable) to|could not|cannot|couldn.t|error(?: while)?) download(?:ing)?\b'
    - '\bdownload(?:ing)? (?:of )?(?:\S+ ){0,2}(?:failed|timed out)|all downloads failed'
    - 'curl: \(22\) The requested URL returned error|(?-i:ERROR 40[34]: (?:Not Found|Forbidden))'
    - '(?:checksum|sha256|hash) (?:mismatch|did not match|verification failed)|computed checksums? did NOT match'
    - 'is not a valid chart repository or cannot be reached|failed to fetch https?://\S+\.(?:tgz|tar\.gz|zip)'
    - 'failed to (?:install provider|query available provider packages)'
    - '(?:Get|Head) "?https://\S+(?:/releases/download/|\.(?:tar\.gz|tgz|deb|rpm)"?: )'
    - 'failed to (?:read|get) "[\w.-]+" from provider.s repository'
    - '"dest": .{0,400}?(?:Request failed|urlopen error|Connection failure)|error doing HTTP fetch of|failed to fetch https?://\S+/index\.yaml'
    - 'cannot (?:retrieve|download) charm|gzip: stdin: not in gzip format'
    - '(?:fetching|downloading|fetch) "?https?://\S+\.(?:tar\.gz|tgz|zip|sha1|sha256|deb|rpm)\b'
    - '\bchart "[^"]+" (?:version "[^"]+" |matching \S+ )?not found in'
  when: ['error|fail|unable|cannot|could|curl: ']
  unless: ['pull(?:ing)? image|download the blob|resolution (?:has )?failed']
  details: ['(?<source>https?://[\w./:%+~@-]*\w)']
  explains: [EndpointUnreachable, CloudInternalError, CloudResourceMissing]
  summary: 'A file cannot be downloaded[: {source}].'
  remedy: 'Check from that machine that the address[ {source}] exists, and that no proxy or firewall is in the way.'
  examples:
    - text: 'error downloading "https://mirror.example.com/kubelet": unexpected response 503'
      says: mirror.example.com/kubelet

- id: download-task-failed
  cause: DownloadFailed
  lastResort: true
  patterns: ['TASK \[[^\]]*\bdownload (?:item|file)\b[^\]]*\].{0,600}?FAILED!']
  summary: A playbook's download fails.
  examples: ['TASK [fetch : Download item] *** fatal: [node-1]: FAILED! => {"changed": false}']
