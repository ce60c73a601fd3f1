# kubeadm, cloud-init and the host beneath them. A preflight `[WARNING …]` stops nothing.

- id: kubeadm-version-skew
  cause: UnsupportedVersion
  patterns: ['\[ERROR (?:KubeletVersion|KubernetesVersion|ExternalEtcdVersion|CoreDNSUnsupportedPlugins)\]', 'version of kubeadm only supports deploying clusters', 'specified version to upgrade to \S+ is (?:too|at least one minor|higher than|an unstable)', 'uses an old API spec', 'there are kubelets in this cluster that are too old', 'start version \S+ not supported', '(?:kubeadm|kubelet) version \S+ is (?:lower|higher) than|unable to get URL "https://dl\.k8s\.io/release/\S+ status code: 404|\[upgrade/version\] FATAL', 'experimental API spec: \S+ is not allowed|version "[^"]+" doesn.t match patterns for neither semantic version']
  unless: ['couldn.t get kubelet version|ExternalEtcdVersion\]: Get ']
  summary: The versions of kubeadm, the kubelet, its configuration and the cluster do not go together.
  remedy: Install the kubeadm and kubelet of the cluster's minor version, upgrade one minor at a time, and run `kubeadm config migrate` on an old file.
  examples: ['[ERROR KubeletVersion]: the kubelet version is higher than the control plane version.']

- id: kubeadm-port-taken
  cause: HostPrerequisiteUnmet
  patterns: ['\[ERROR Port-(?<port>\d+)\]', 'listen tcp\d? \S*:(?<port>\d+): bind: address already in use', 'bind for \S+:(?<port>\d+) failed: port is already allocated']
  summary: 'A port that Kubernetes needs[ ({port})] is in use.'
  remedy: 'Stop what listens on the port[ {port}] (`ss -ltnp`), or run `kubeadm reset` if it is left from an earlier attempt.'
  examples:
    - text: '[ERROR Port-10250]: Port 10250 is in use'
      says: '10250'
  counterexamples: ['[WARNING Port-10250]: Port 10250 is in use']

- id: kubeadm-leftovers
  cause: HostPrerequisiteUnmet
  patterns: ['\[ERROR (?:File|Dir)Available-[^\]]*\](?:: (?<path>/\S+))?', '/etc/kubernetes/\S+ already exists']
  unless: ['\[WARNING (?:File|Dir)Available']
  summary: 'Files from an earlier attempt are in the way[: {path}].'
  remedy: If the host holds no cluster that you need, run `kubeadm reset` and try again.
  examples: ['[ERROR DirAvailable--var-lib-etcd]: /var/lib/etcd is not empty']

- id: host-swap-on
  cause: HostPrerequisiteUnmet
  patterns: ['\[ERROR Swap\]', 'running with swap on is not supported']
  unless: ['\[WARNING Swap\]']
  explains: [KubeletUnhealthy]
  summary: Swap is on, and the kubelet is set to refuse that.
  remedy: Run `swapoff -a` and remove swap from /etc/fstab, or set `failSwapOn` to false.
  examples: ['failed to run Kubelet: running with swap on is not supported, please disable swap!']

- id: host-too-small
  cause: HostPrerequisiteUnmet
  patterns: ['\[ERROR (?:NumCPU\]|Mem\])']
  summary: The host has less than the 2 CPUs and 1700 MB of memory that a control plane needs.
  remedy: Use a larger machine.
  examples: ['[ERROR NumCPU]: the number of available CPUs 1 is less than the required 2']

- id: host-runtime-down
  cause: HostPrerequisiteUnmet
  patterns: ['\[ERROR (?:CRI\]|Service-Docker|ContainerRuntime)', 'failed to create new CRI runtime service', 'found multiple CRI (?:endpoints|sockets)', 'cannot connect to the Docker daemon', 'dial unix \S*(?:containerd|crio|dockershim|cri-dockerd)\.sock: connect: ', 'CRI v1\w* (?:runtime|image) API is not implemented', 'docker service is not active|failed to (?:get docker version|connect to containerd)|(?:docker|containerd|crio)\.service(?:: Failed with result| entered failed state)|Job for (?:docker|containerd|crio)\.service failed',
    'unknown service runtime\.v1\w*\.(?:Runtime|Image)Service']
  explains: [KubeletUnhealthy, EndpointUnreachable, UnsupportedVersion]
  summary: The host's container runtime is not running, or its CRI socket is not usable.
  remedy: Start the runtime, make sure that containerd's `cri` plugin is not disabled, and name the socket with `--cri-socket`.
  examples: ['[ERROR CRI]: container runtime is not running: unknown service runtime.v1.RuntimeService']

- id: host-cgroups
  cause: HostPrerequisiteUnmet
  patterns: ['cgroup driver: \S+ is different from \w+ cgroup driver', 'missing required cgroups', 'failed to find memory cgroup', 'cgroup subsystems? not mounted', 'expected cgroupsPath to be of format', 'configured to not run on a host using cgroup v1', 'cgroup mountpoint does not exist', 'mountpoint for cpu not found', 'failed to (?:find|mount) (?:\w+ )?cgroups?\b|cgroups? \S+ (?:is )?not (?:mounted|enabled)', 'cannot enter cgroupv2 \S+ with domain controllers|root container \[kubepods\] doesn.t exist|cgroup \S+ has some missing (?:controllers|paths)|failed to find (?:cpuset|cpu|pids) cgroup|systemd cgroup flag passed, but systemd support',
    'could not find a log line that matches "Reached target']
  explains: [KubeletUnhealthy]
  summary: The host's cgroups do not suit the kubelet and the container runtime.
  remedy: Use cgroup v2 with the cpu and memory controllers on, and the systemd driver in both the kubelet and the runtime.
  examples: ['failed to run Kubelet: misconfiguration: kubelet cgroup driver: "systemd" is different from docker cgroup driver: "cgroupfs"']
  # kubeadm lists this among its guesses after any time-out.
  counterexamples: ['This error is likely caused by: a misconfiguration of the node in some way (required cgroups disabled)']

- id: host-kernel-limit
  cause: HostPrerequisiteUnmet
  patterns: ['inotify\w*\b.{0,160}?(?:no space left on device|too many open files)', 'too many open files', 'limit for number of file watchers reached', 'nf_conntrack: table full', 'unable to create session key',
    'nf_conntrack_max: permission denied']
  explains: [KubeletUnhealthy]
  summary: A kernel limit on files, watches or connections is reached.
  remedy: Raise fs.inotify.max_user_watches and max_user_instances, the open-file limit or nf_conntrack_max, as the evidence shows.
  examples: ['Failed to start cAdvisor: inotify_add_watch /sys/fs/cgroup/cpu: no space left on device']

- id: host-lacks-software
  cause: HostPrerequisiteUnmet
  patterns: ['\b(?<name>kubeadm|kubelet|containerd|crictl|conntrack|iptables|socat|docker): (?:command )?not found', '"(?<name>kubelet|crictl|conntrack|iptables|socat|ebtables|docker|runc|apparmor_parser)": executable file not found', 'FATAL: Module (?<name>\w+) not found', '(?<name>bridge-nf-call-iptables): no such file', 'can.t initialize (?<name>ip6?tables) table', 'unable to locate package (?<name>[\w.-]+)', '(?<name>/run/systemd/resolve/resolv\.conf): no such file', '/var/lib/cloud/\S+ (?:line )?\d+: (?<name>[\w.-]+): (?:command )?not found', '/bootstrap\S* line \d+: (?<name>\S+): command not found', 'unit (?:file )?(?<name>kubelet|docker|containerd|crio)\.service (?:not found|could not be found|does not exist)|(?:kubelet|docker) service does not exist', 'invalid kernel flag: (?<name>[\w/.]+)|iptables \S+ \(\w+\): (?:Couldn.t load match|Could not fetch rule set generation id)|driver not supported.{0,80}?(?:graphdriver|overlay)|error initializing graphdriver|overlay\w*\W snapshotter cannot be enabled', '\bNo package (?<name>kube\w+|containerd\S*|docker\S*) available', 'open (?<name>/dev/kmsg): (?:no such file|operation not permitted)',
    '\b(?:ba|z)?sh: (?<name>kubectl|helm|kind|jq|yq|snap|curl): command not found',
    'Couldn.t load (?:target|match) \W(?<name>[\w-]+)\W+No such file']
  unless: ['\[WARNING ']
  summary: 'The host lacks a program, file or kernel module[: {name}].'
  remedy: 'Install or load it[ ({name})], or use a machine image that is built for Kubernetes.'
  examples: ['/var/lib/cloud/instance/scripts/runcmd: line 3: kubeadm: command not found']

- id: kubeadm-preflight
  cause: HostPrerequisiteUnmet
  patterns: ['\[ERROR (?:FileContent|FileExisting|SystemVerification|IsPrivilegedUser|Hostname|Firewalld|Service-Kubelet|HTTPProxy|IsDockerSystemdCheck)', '\[ERROR KubeletVersion\]: couldn.t get kubelet version', '\[preflight\] Some fatal errors occurred:? (?:/|Port |running with swap|user is not|\w+ not found in system path)']
  details: ['\[ERROR (?<check>[^\]]+)\]']
  summary: 'The host fails a preflight check[: {check}].'
  remedy: Set the host up as the evidence says; bridge and forwarding checks need the br_netfilter module and their sysctl set to 1.
  examples:
    - text: '[ERROR FileContent--proc-sys-net-ipv4-ip_forward]: /proc/sys/net/ipv4/ip_forward contents are not set to 1'
      says: ip_forward

# Before 1.9 the checks had no names, and only the heading told errors from warnings.
- id: kubeadm-preflight-unnamed
  cause: HostPrerequisiteUnmet
  weak: true
  patterns: ['preflight check errors:', '\[preflight\] Some fatal errors occurred', '/(?:etc/kubernetes|var/lib/(?:kubelet|etcd))\S* is not empty', 'system verification failed']
  unless: ['\[ERROR (?:ImagePull|ExternalEtcd|ControlPlane|CreateJob|CoreDNS|APIServerHealth|MasterNodes)']
  summary: The host fails a preflight check.
  examples: ['preflight check errors: socat not found in system path']

- id: host-no-route
  cause: HostPrerequisiteUnmet
  patterns: ['unable to select an IP from default routes', 'no default routes found in "/proc/net', 'cannot use "[\da-f.:]+" as the bind address', 'bind: cannot assign requested address', 'failed to get default interface', 'node IP: "[^"]+" not found in the host.s network interfaces',
    'bind: can.t assign requested address']
  summary: The host has no default route, or not the address that it is told to use.
  remedy: Add a default route, or give an address of one of its interfaces as the advertise address and node IP.
  examples: ['unable to select an IP from default routes.']

- id: kubeadm-kubelet-unhealthy
  cause: KubeletUnhealthy
  patterns: ['kubelet isn.t running or healthy', 'kubelet is not healthy after', 'failed while waiting for the kubelet to start', 'dial tcp \S+:10248: (?:connect|getsockopt): ']
  explains: [EndpointUnreachable]
  summary: The kubelet did not become healthy.
  remedy: Read `journalctl -u kubelet` on the host. Swap, the cgroup driver and the container runtime are the usual reasons.
  examples: ["[kubelet-check] It seems like the kubelet isn't running or healthy."]

- id: kubeadm-token-rejected
  cause: ClusterUnauthorized
  patterns: ['could not find a JWS signature in the cluster-info ConfigMap', 'token id \S+ is invalid for this cluster or it has expired', 'failed to verify JWS signature', 'Secret "kubeadm-certs" was not found', 'failed to get config map: Unauthorized', 'error decoding secret data with provided key', 'there is no JWS signed token in the cluster-info ConfigMap']
  summary: The bootstrap token or certificate key is wrong, or has expired.
  remedy: Get new ones with `kubeadm token create --print-join-command` and `kubeadm init phase upload-certs --upload-certs`.
  examples: ["couldn't validate the identity of the API Server: could not find a JWS signature in the cluster-info ConfigMap for token ID \"abcdef\""]

- id: kubeadm-certificates
  cause: CertificateInvalid
  patterns: ['none of the public keys \S+ are pinned', 'public key \S+ not pinned', 'exists already but has got the wrong CA cert', 'failure loading (?:certificate|key) for', 'certificate \S+ (?:is )?not signed by (?:corresponding )?CA',
    'token CA hash does not match']
  summary: The cluster's authority is not the expected one, or its certificates are missing on this host.
  remedy: Take a fresh join command from the control plane, and remove certificates that an earlier cluster left in /etc/kubernetes.
  examples: ['cluster CA found in cluster-info ConfigMap is invalid: none of the public keys "sha256:0a1b" are pinned']

- id: kubeadm-node-name-taken
  cause: NameConflict
  patterns: ['a Node with name "(?<node>[^"]+)" and status "\w+" already exists']
  summary: 'A node of that name[ ({node})] is in the cluster already.'
  remedy: Delete the old Node, or join with another `--node-name`.
  examples: ['a Node with name "node-1" and status "Ready" already exists in the cluster.']

- id: kubeadm-configuration
  cause: InvalidSpec
  patterns: ['doesn.t have a stable controlPlaneEndpoint', 'can not mix .--config. with arguments', '\b(?:networking\.)?(?:podSubnet|serviceSubnet|controlPlaneEndpoint|advertiseAddress|nodeRegistration\.name|discovery\.bootstrapToken): Invalid value', 'invalid configuration for GroupVersionKind', 'failed loading yaml blob', 'invalid cloud-config provided', 'token \S+ was not of the form|bootstrap token \S+ (?:is invalid|was not of)|discovery-token-ca-cert-hash.{0,80}?(?:unsafe|invalid)|without (?:--)?(?:discovery-token-ca-cert-hash|caCertHashes)|accepts at most 1 arg', 'unable to (?:read config from|decode config from)|no InitConfiguration or ClusterConfiguration kind|kind and apiVersion is mandatory|couldn.t use "[^"]*" as "apiserver-advertise-address"|size of the subnet (?:\S+ )?is too (?:small|large)|must (?:specify|provide) \S*discovery-token-ca-cert-hash|bootstrapToken or file must be set']
  summary: The kubeadm or cloud-init configuration is not valid.
  remedy: Correct the setting that the evidence names. `kubeadm config validate` and `cloud-init schema` check a file.
  examples: ["unable to add a new control plane instance to a cluster that doesn't have a stable controlPlaneEndpoint address"]

- id: kubeadm-join-unreachable
  cause: EndpointUnreachable
  patterns: ['couldn.t validate the identity of the API Server', 'failed to request cluster.info', 'unable to fetch the kubeadm-config ConfigMap',
    'error execution phase (?:check-etcd|control-plane-(?:join|prepare)|upload-c|addon|mark-control-plane|bootstrap-token)\S* .{0,400}?dial tcp \S+:6?443: ']
  when: ['i/o timeout|timed out|connection refused|no route to host|network is unreachable|Client\.Timeout|deadline exceeded|\bEOF\b']
  unless: ['lookup |x509|JWS|forbidden|Unauthorized']
  details: ['https://(?<address>[\w.:-]+)']
  explains: [BootstrapFailed]
  summary: 'kubeadm cannot reach the API server[ at {address}].'
  remedy: The cause lies deeper. Check the join address, the load balancer before it and the firewall, and that the control plane runs.
  examples: ['error execution phase preflight: couldn''t validate the identity of the API Server: Get "https://192.0.2.7:6443/api": dial tcp 192.0.2.7:6443: i/o timeout']

- id: kubeadm-failed
  cause: BootstrapFailed
  patterns: ['error execution phase (?<phase>[\w/-]+)', 'couldn.t initialize a Kubernetes cluster', 'API server is not healthy after', 'timed out waiting for the condition This error is likely caused by']
  details: ['error execution phase (?<phase>[\w/-]+)']
  summary: 'kubeadm failed[ in its phase {phase}].'
  remedy: The cause lies deeper. Read `journalctl -u kubelet`, and the logs of exited containers in `crictl ps -a`.
  examples: ["error execution phase wait-control-plane: couldn't initialize a Kubernetes cluster"]

- id: kubeadm-upgrade-failed
  cause: ComponentUnhealthy
  patterns: ['couldn\Wt upgrade control plane\. kubeadm has tried to recover', 'hash for component (?<component>[\w-]+) on Node \S+ did not change', '\[ERROR (?:ControlPlaneNodesReady|CreateJob)\]']
  details: ['hash for component (?<component>[\w-]+)']
  explains: [BootstrapFailed]
  summary: 'The upgrade stopped, because a part of the control plane[ ({component})] is not healthy.'
  remedy: The cause lies deeper. Read the kubelet's log, and that of the component's container in `crictl ps -a`.
  examples: ["[upgrade/apply] FATAL: couldn't upgrade control plane. kubeadm has tried to recover everything into the earlier state."]

- id: cloud-init-failed
  cause: BootstrapFailed
  patterns: ['failed to run module (?<module>[\w-]+)', 'Traceback \(most recent call last\): File "\S+/cloudinit/', 'failed running /var/lib/cloud/', 'cloud-(?:final|init)\.service: Failed with result', 'failed to start (?:cloud-final\.service - )?Execute cloud user/final scripts', 'no instance datasource found', 'giving up on (?:md|waiting for the metadata) from', 'failed to start Ignition', 'WaitCondition(?:Timeout|Failure): resources', 'running module (?<module>[\w-]+) \(<module .{0,200}?>\) failed', 'failed to install packages: ', 'cloud-final\.service loaded failed', '/var/lib/cloud/\S+ (?:line )?\d+: \S+: (?:no such file|permission denied|syntax error)', 'cloud-init\b.{0,40}?status: error']
  yieldsTo: [EndpointUnreachable]
  summary: 'The machine''s first-boot set-up failed[ in the module {module}].'
  remedy: The cause lies deeper. Read the lines before this one in /var/log/cloud-init-output.log.
  examples:
    - 'Traceback (most recent call last): File "/usr/lib/python3/dist-packages/cloudinit/util.py", line 9, in load'
    - 'cc_scripts_user.py[WARNING]: Failed to run module scripts-user (scripts in /var/lib/cloud/instance/scripts)'
    - '/var/lib/cloud/instance/scripts/part-001: line 4: /opt/join.sh: No such file or directory'

# The plain meaning of a sentence about a machine and its services, as in plain.yaml.

- id: plain-nodes-never-join
  cause: NodeJoinTimeout
  lastResort: true
  patterns: ['\b(?:nodes?|instances?|machines?|workers?)\b[^:]{0,60}?\b(?:(?:failed|unable) to|did not|didn.t|never|could not) (?:join|register)', '(?:timed out|timeout)\b.{0,40}?waiting for .{0,40}?\bnodes?\b.{0,40}?\bto (?:join|register|become ready|be ready|appear)', 'node not registered with cluster', 'nodes? "[^"]+" not found.{0,200}?(?:timed out waiting|Initial timeout of)', '(?:has|have) not (?:yet )?joined (?:the )?cluster (?:after|within|in)\b|node (?:startup|registration) timed? ?out', 'timed out waiting for \d+ (?:\w+ )?nodes to be created|no control plane machines came into existence',
    '\bnode\(s\) (?:failed to|did not) (?:join|register)|waiting for agent to check in']
  summary: A machine did not become a node.
  examples: ['two workers did not register within 20 minutes']

- id: plain-bootstrap-failed
  cause: BootstrapFailed
  lastResort: true
  patterns:
    - '(?:kubeadm\W{1,4}(?:init|join)|bootstrap\S*\.sh|user-?data|cloud-init|startup.script|nodeadm)\b.{0,400}?\b(?:exit(?:ed)?(?: with)?(?: (?:status|code))+\W{1,2}[1-9]|non-zero (?:exit|return))'
    - '(?:(?:failed|unable) to|error) (?:\w+ ){0,2}(?:run(?:ning)?|execut\w+|exec|init\w*|join\w*) .{0,40}?kubeadm'
    - '\b(?:bootstrap(?:ping)?|cloud-init|user.?data|(?:startup|provisioning|init) script) (?:\w+ )?(?:failed|timed out)'
    - '(?:failed|unable) to bootstrap\b'
    - 'install\w*\.sh\b.{0,400}?non-zero (?:exit|return)|remote-exec provisioner error|error executing "/tmp/terraform_'
    - '\bignition failed|error running provisioning: |error installing docker'
    - '\b(?:problem with|error during|error running) (?:\w+ )?bootstrap\b|\[kubelet-check\] Initial timeout of \S+ passed\.?$'
  unless: ['(?:seed|garden) bootstrapping']
  summary: A machine's start-up script failed.
  examples: ["setup.sh: 'kubeadm join 192.0.2.7:6443' exited with status 1"]
  counterexamples: ['startup-script exit status 0']

- id: plain-component-unhealthy
  cause: ComponentUnhealthy
  lastResort: true
  patterns:
    - '\b(?<name>[\w@.-]+)\.service(?:: (?:main process exited, code=exited, status=[1-9]|Failed with result)| entered failed state)'
    - 'ExecStart=\S*?(?<name>[\w.-]+) .{0,200}?\(code=exited, status=[1-9]'
    - 'component "(?<name>[\w-]+)" .{0,80}?is unhealthy'
    - '\b(?<name>controller-manager|scheduler) Unhealthy '
    - 'leaderelection lost|leader election lost'
    - '(?:timed out|timeout|failed)(?: while)? waiting for (?:the )?(?:\S+ ){0,3}(?:pods?|deployment|control.plane|api ?server)\b.{0,60}?\b(?:ready|healthy|available|running)'
    - 'Active: failed \(Result|\[-\][\w/-]+ failed: reason withheld'
    - '(?:apiserver|controller-manager|scheduler)\S* (?:was not able|was unable|failed) to start'
    - '\bmanaged ?resource \S+ is not healthy|\b(?:deployment|statefulset|daemonset) \S+ (?:does not have|has not) (?:enough|minimum) (?:\w+ )?(?:replicas|availability)|(?:readiness|liveness|startup) probe (?:failed|errored).{0,300}?\(x\d\d+ over|\(x\d\d+ over .{0,80}?(?:readiness|liveness|startup) probe failed'
    - 'waiting for probes: (?<name>[\w-]+)'
    - 'resource not ready, name: (?<name>[\w-]+)'
    - '\bWarning Unhealthy\b.{0,120}?(?:readiness|liveness|startup) probe (?:failed|errored)'
    - 'could not find a ready (?<name>[\w-]+) pod'
    - '(?<name>[\w-]+) does not have enough (?:updated|available|ready) replicas'
    - 'last error: (?:deployment|statefulset) "(?<name>[^"]+)" is progressing|there are still non-terminated old pods|pod is in invalid phase'
    - '\b(?:deployment|daemonset|statefulset|pod) "?(?<name>[\w./-]+)"? is not ready after'
    - 'Terminated Reason: Error Exit Code: [1-9]'
    - '^(?:readiness|liveness|startup) probe failed: |Envoy proxy is NOT ready|Job has reached the specified backoff limit|failed with: failing or missing response from'
    - 'machine ?(?:deployment|set) (?<name>\S+) is frozen'
  summary: 'A component[ ({name})] is not healthy.'
  examples: ['systemd[1]: Unit kube-proxy.service entered failed state.']
