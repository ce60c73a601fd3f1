# What holds for each cause, whichever rule finds it. docs/causes.md is generated from this file.
# `explains` lists the causes that this one can bring about, and so ranks above. It must have no
# cycle. Every cause ranks above every symptom anyway.

InvalidSpec:
  meaning: A value in the request is malformed, out of range, or cannot be changed.
  owner: User
  retry: NeedsAction
  remedy: Correct the value that the evidence names.
  look: The diagnosis's `field`. `kubectl trellis check FILE` finds most of these before anything is sent.
UnsupportedVersion:
  meaning: A version of Kubernetes, a machine image or a component is unknown, expired, or too far from the one that runs.
  owner: User
  retry: NeedsAction
  remedy: Choose a version that is on offer, and upgrade by one minor version at a time.
  look: '`spec.kubernetes.versions` and `spec.machineImages` of the cloud profile.'
  explains: [KubeletUnhealthy]
MachineTypeUnavailable:
  meaning: The machine type does not exist, or is not offered in this zone or to this account. Waiting does not help.
  owner: User
  retry: NeedsAction
  remedy: Choose another machine type, or only zones that offer this one.
  look: '`spec.machineTypes` and `spec.regions` of the cloud profile, and the provider''s offerings by zone.'
ImageNotFound:
  meaning: The machine image does not exist in this region, or the account cannot see it.
  owner: User
  retry: NeedsAction
  remedy: Choose a machine image and version that is published for this region and architecture.
  look: '`spec.machineImages` of the cloud profile, and its mapping to the provider''s image ids.'
NetworkConflict:
  meaning: Address ranges overlap, or a subnet lies outside its network.
  owner: User
  retry: NeedsAction
  remedy: Give nodes, pods and services ranges that do not overlap, with every subnet inside its network.
  look: '`spec.shoot.networking`, the subnets in `infrastructureConfig`, and the ranges of peered networks.'
  explains: [NoSeedAvailable, NetworkPluginNotReady]

CredentialsInvalid:
  meaning: The cloud does not accept the key, secret or token. It is wrong, expired or revoked.
  owner: Account
  retry: NeedsAction
  remedy: Put valid credentials for the cloud account in place of these.
  look: The Secret behind the binding, and the key's state in the cloud's identity service.
  explains: [PermissionDenied, ImagePullFailed, VolumeUnavailable]
CredentialsMissing:
  meaning: A binding, a Secret or a key in it does not exist.
  owner: Account
  retry: NeedsAction
  remedy: Create the credentials that the evidence names, or refer to ones that exist.
  look: '`kubectl get credentialsbindings,secretbindings` in the Gardener project.'
  explains: [PermissionDenied, ImagePullFailed]
PermissionDenied:
  meaning: The cloud knows the caller, but a role or a policy forbids the action.
  owner: Account
  retry: NeedsAction
  remedy: Grant the permission to the identity that manages the cluster, or lift the policy that denies it.
  look: The cloud's audit log, the identity's roles, and the organisation's policies.
  explains: [ImagePullFailed, VolumeUnavailable, NetworkPluginNotReady, CleanupBlocked]
AccountNotReady:
  meaning: The account is suspended, unpaid or unverified, or has not turned on a service, a region or an offer.
  owner: Account
  retry: NeedsAction
  remedy: Turn on the service or region in the cloud account, or settle its billing or verification.
  look: The account's billing page, and its enabled services or resource providers.
  explains: [PermissionDenied]
QuotaExceeded:
  meaning: A limit of the cloud account or of the Gardener project is reached.
  owner: Account
  retry: NeedsAction
  remedy: Have the quota raised, free what counts against it, or ask for less.
  look: The cloud's quota page for the region. A rolling update needs room for its extra nodes.
  explains: [InsufficientResources, VolumeUnavailable]
AddressesExhausted:
  meaning: A subnet or an address pool has no free address left.
  owner: Account
  retry: NeedsAction
  remedy: Free addresses in the range, or move to a larger one.
  look: The subnet's free addresses, and interfaces that nothing uses any more.
  explains: [NetworkPluginNotReady, InsufficientResources]
CloudResourceMissing:
  meaning: Something that the cluster refers to in the cloud does not exist, or was deleted by hand.
  owner: Account
  retry: NeedsAction
  remedy: Restore the resource that the evidence names, or correct the reference to it.
  look: The cloud's audit log for a deletion, and whether region and account are the intended ones.
  explains: [VolumeUnavailable]
DependencyBlocking:
  meaning: A cloud resource cannot be deleted or changed while another one uses it or a lock protects it.
  owner: Account
  retry: NeedsAction
  remedy: Remove or detach whatever still uses the resource.
  look: Load balancers, interfaces, peerings, endpoints and locks in the cluster's network that others made.
  explains: [CleanupBlocked]
NameConflict:
  meaning: A resource of that name exists already, often left from an earlier cluster.
  owner: Account
  retry: NeedsAction
  remedy: Delete the leftover resource if nothing uses it, or choose another name.
  look: The tags and the age of the existing resource.
NetworkMisconfigured:
  meaning: A network that the cluster was given exists, but lacks a route, a gateway, a tag or an attribute that it needs.
  owner: Account
  retry: NeedsAction
  remedy: Put right in the existing network what the evidence names, or let the cluster have a network of its own.
  look: The network's gateways, route tables, DNS attributes and DHCP options.
  explains: [EgressBlocked]
EgressBlocked:
  meaning: A firewall, a proxy or a route keeps the nodes from reaching the outside.
  owner: Account
  retry: NeedsAction
  remedy: Open the nodes' way out on port 443, to the registries, the package mirrors and the API server.
  look: The route table, NAT gateway, security groups and firewall of the nodes' subnet.
  explains: [DownloadFailed, ImagePullFailed]

CapacityUnavailable:
  meaning: The cloud has run out of this kind of machine in this zone for now.
  owner: Cloud
  retry: Automatic
  remedy: Wait for capacity, or choose another machine type or zone.
  look: Whether other zones or sizes start. A higher quota does not help.
  explains: [InsufficientResources]
RateLimited:
  meaning: The cloud's API is throttling this account.
  owner: Cloud
  retry: Automatic
  remedy: Wait. If it lasts, find what else calls the API with this account, or spread clusters over more accounts.
  look: The cloud's API usage by caller.
  explains: [ImagePullFailed, VolumeUnavailable]
CloudInternalError:
  meaning: The cloud failed on its own side.
  owner: Cloud
  retry: Automatic
  remedy: Wait. If it lasts, give the provider's support the request id.
  look: The provider's status page.
OperationInProgress:
  meaning: Another operation holds the resource.
  owner: Cloud
  retry: Automatic
  remedy: Wait for the other operation to end.
  look: The resource's activity log, for an operation that hangs.

GardenerUnreachable:
  meaning: Gardener's API does not answer, or cannot serve requests at the moment. Running clusters are not affected.
  owner: Gardener
  retry: Automatic
  remedy: Wait. If it lasts, check the landscape's status and the network path to it.
  look: The operator's log, and `kubectl get shoots` with its Gardener kubeconfig.
GardenerAccessDenied:
  meaning: Gardener does not accept the operator's credentials, or does not allow the request.
  owner: Platform
  retry: NeedsAction
  remedy: Give the operator valid credentials, and the role admin in the Gardener project.
  look: '`spec.members` of the Project, and `kubectl auth can-i --list` with the operator''s Gardener kubeconfig.'
NoSeedAvailable:
  meaning: No seed can host the control plane, or the one that does is out of order.
  owner: Gardener
  retry: Automatic
  remedy: Ask the landscape's operators for a seed that fits, or relax what narrows the choice.
  look: '`kubectl get seeds`, against the region, `enforceSeedLocation` and the failure tolerance.'
ExtensionUnavailable:
  meaning: The Shoot needs a Gardener extension that is not registered, or not running on its seed.
  owner: Platform
  retry: NeedsAction
  remedy: Have the extension installed in the landscape, or stop asking for it.
  look: '`kubectl get controllerregistrations`, and the converter configuration.'
OperatorMisconfigured:
  meaning: The operator's flags or configuration do not fit the landscape. The Runtime is not at fault.
  owner: Platform
  retry: NeedsAction
  remedy: Correct the operator's flags or its converter configuration.
  look: The project, cloud profiles, tolerations and DNS settings that the operator is given.

AuditLogPoolEmpty:
  meaning: The Runtime asks for a dedicated audit log, and no AuditLog is free in its region.
  owner: Platform
  retry: NeedsAction
  remedy: Add AuditLogs for that region to the pool. Trellis goes on once one is free.
  look: The AuditLogs in the Runtime's namespace, and the operator that keeps them.

ShootOwnedByOther:
  meaning: A Shoot of this name belongs to another Runtime, so Trellis leaves it alone.
  owner: User
  retry: NeedsAction
  remedy: Give this Runtime another Shoot name and runtime id, or delete it.
  look: The Shoot's annotations `runtime-id` and `runtime-name`.
AdoptionNeedsConsent:
  meaning: A Shoot of this name exists without an owner, and taking it over would change it.
  owner: User
  retry: NeedsAction
  remedy: Make the Runtime match the Shoot, or consent with the annotation infrastructuremanager.kyma-project.io/adopt-shoot=true.
  look: The differences in the diagnosis, and `kubectl trellis render --live`.
ShootVanished:
  meaning: The Runtime's Shoot was deleted by someone else.
  owner: User
  retry: NeedsAction
  remedy: Delete the Runtime, or ask for an empty cluster with the annotation infrastructuremanager.kyma-project.io/recreate-shoot=true.
  look: The events and the audit log of the Gardener project.
DeletionProtected:
  meaning: The Runtime was deleted, but its deletion policy protects the cluster, which is left untouched.
  owner: User
  retry: NeedsAction
  remedy: Set the annotation infrastructuremanager.kyma-project.io/deletion-policy to Delete, or to Orphan to keep the cluster.
  look: The Runtime's `status.deletionPolicy`, and the operator's `--protect-purposes`.
DeletionQueued:
  meaning: The operator has started as many deletions in the last hour as it may, so this one waits.
  owner: Platform
  retry: Automatic
  remedy: Wait. If the deletion is a mistake, set the annotation infrastructuremanager.kyma-project.io/deletion-policy to Protect or Orphan.
  look: The other Runtimes that are `Terminating`, and the operator's `--max-deletions-per-hour`.

EndpointStale:
  meaning: The kubeconfig is for an address or an authority that the cluster no longer has.
  owner: Platform
  retry: Automatic
  remedy: Fetch a new kubeconfig. Trellis replaces the one that it stores by itself.
  look: The kubeconfig's server, against the Shoot's `status.advertisedAddresses`.
  explains: [DnsNotResolving, CertificateInvalid, ClusterUnauthorized]
DnsNotResolving:
  meaning: A name does not resolve.
  owner: Unknown
  retry: Unknown
  remedy: Check that the record exists, that its zone is delegated or linked, and that the resolver can be reached.
  look: '`dig NAME` from the machine that failed, and from elsewhere.'
  explains: [ImagePullFailed, WebhookFailing, EtcdUnhealthy, KubeletUnhealthy]
CertificateInvalid:
  meaning: A certificate is expired, is for another name, or comes from an authority that the client does not trust.
  owner: Unknown
  retry: NeedsAction
  remedy: Renew the certificate or trust its authority. Check the clock, and whether a proxy answers in the server's place.
  look: The issuer, names and dates that `openssl s_client` shows.
  explains: [ClusterUnauthorized, ImagePullFailed, WebhookFailing, EtcdUnhealthy, KubeletUnhealthy]
ClusterUnauthorized:
  meaning: The cluster's API server rejects the credentials, or does not allow the request.
  owner: Platform
  retry: NeedsAction
  remedy: Get fresh credentials for the cluster, and check the roles that are bound to them.
  look: '`kubectl auth whoami`, and the expiry of the token or certificate.'
  explains: [KubeletUnhealthy, NetworkPluginNotReady]

InsufficientResources:
  meaning: No node has the CPU, memory, disk or pod slots that a workload asks for.
  owner: User
  retry: NeedsAction
  remedy: Add nodes or use larger ones, or lower what the workload requests.
  look: '`kubectl describe nodes`, and whether the pool is at its maximum.'
  explains: [WebhookFailing]
DiskFull:
  meaning: A disk has no space or no inodes left.
  owner: User
  retry: NeedsAction
  remedy: Give the machine a larger volume, or free space on it.
  look: '`df -h` and `df -i` on the node. Images and logs are the usual weight.'
  explains: [ImagePullFailed, EtcdUnhealthy, KubeletUnhealthy, DnsNotResolving, InsufficientResources]
OutOfMemory:
  meaning: A process was killed, or a node is under pressure, for lack of memory.
  owner: User
  retry: NeedsAction
  remedy: Use machines with more memory, or raise the limit of the container that was killed.
  look: The kernel log, and the container's last state.
  explains: [EtcdUnhealthy, KubeletUnhealthy, WebhookFailing, NetworkPluginNotReady]
ImagePullFailed:
  meaning: A container image cannot be fetched.
  owner: User
  retry: Automatic
  remedy: Check the image's name and tag, the pull secret, and the node's path to the registry.
  look: The pod's events, and `crictl pull` on the node.
  explains: [NetworkPluginNotReady, WebhookFailing, EtcdUnhealthy, KubeletUnhealthy]
NetworkPluginNotReady:
  meaning: The node has no working pod network.
  owner: Unknown
  retry: Unknown
  remedy: Install the network plugin, or find why its pod on this node does not run.
  look: The plugin's pods in `kube-system`, and `/etc/cni/net.d` on the node.
  explains: [WebhookFailing]
VolumeUnavailable:
  meaning: A volume cannot be provisioned, bound, attached or mounted.
  owner: User
  retry: Unknown
  remedy: Check the claim's storage class and zone, and whether another node still holds the volume.
  look: '`kubectl describe pvc`, and the log of the CSI driver.'
  explains: [EtcdUnhealthy]
EtcdUnhealthy:
  meaning: The cluster's etcd has no quorum, is too slow, or is out of space.
  owner: Unknown
  retry: Unknown
  remedy: Have whoever runs the control plane check etcd's members, disks and alarms.
  look: The log of each etcd member.
KubeletUnhealthy:
  meaning: A node's kubelet or container runtime is down, or has stopped reporting.
  owner: Unknown
  retry: Unknown
  remedy: Read the kubelet's log on the node, or replace the node.
  look: '`journalctl -u kubelet -u containerd` on the node.'
HostPrerequisiteUnmet:
  meaning: The machine is not fit to be a node, because of a port, a kernel setting, swap, a missing program or leftovers.
  owner: User
  retry: NeedsAction
  remedy: Put right on the machine, or in its image, what the evidence names.
  look: The preflight output of kubeadm, and the first lines of the kubelet's log.
  explains: [KubeletUnhealthy, NetworkPluginNotReady, EtcdUnhealthy]
WebhookFailing:
  meaning: An admission or conversion webhook does not answer, or blocks what the cluster needs.
  owner: User
  retry: NeedsAction
  remedy: Bring the webhook's backend up, or narrow or remove its configuration.
  look: '`kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations`, and the endpoints of their services.'
  explains: [CleanupBlocked, DrainBlocked]
DrainBlocked:
  meaning: A node cannot be emptied, mostly because a disruption budget allows no eviction.
  owner: User
  retry: Automatic
  remedy: Relax the PodDisruptionBudget, or give its workload more ready replicas.
  look: '`kubectl get pdb -A`, for budgets with no disruption allowed.'
CleanupBlocked:
  meaning: Objects in the cluster do not go away, so its deletion cannot go on.
  owner: User
  retry: Automatic
  remedy: Find what holds the objects' finalizers. Remove one only when what it protects is gone.
  look: '`metadata.finalizers` of the objects that the evidence names.'
DownloadFailed:
  meaning: A machine or an installer cannot get a package, a binary or a chart.
  owner: Unknown
  retry: Unknown
  remedy: Check that the address is right, that the mirror and the proxy work from that machine, and that no other process holds the package lock.
  look: '`curl -v URL` on the machine, and the package manager''s log.'
  explains: [HostPrerequisiteUnmet]
CloudControllerMissing:
  meaning: No cloud controller manager initialises the nodes, so they get no provider id and keep their taint.
  owner: User
  retry: NeedsAction
  remedy: Install the cloud's controller manager, or find why its pod does not run.
  look: '`spec.providerID` and the taint `node.cloudprovider.kubernetes.io/uninitialized` of the nodes.'

NodeJoinTimeout:
  meaning: A machine was created, but never registered as a node.
  owner: Unknown
  retry: Automatic
  remedy: "The cause lies deeper, on the machine or in its network: read its console log, and check its route to the API server and the registries."
  look: The machine's console log, and the NAT, routes, firewall and DNS of its subnet.
  explains: [TunnelDown]
BootstrapFailed:
  meaning: A machine's start-up script failed.
  owner: Unknown
  retry: Unknown
  remedy: "The cause lies deeper: diagnose the machine's /var/log/cloud-init-output.log and its kubelet's log."
  look: '`/var/log/cloud-init-output.log` and `journalctl -u kubelet` on the machine.'
  explains: [NodeJoinTimeout, DnsPlaceholder]
DnsPlaceholder:
  meaning: The API server's name still has the address that stands in until the control plane is up.
  owner: Unknown
  retry: Unknown
  remedy: "The cause lies deeper, in a control plane that has not started: diagnose the system log of a control plane machine."
  look: The logs of the kubelet, the container runtime, etcd and the DNS controller there.
  explains: [EndpointUnreachable]
EndpointUnreachable:
  meaning: A connection timed out, was refused or found no route.
  owner: Unknown
  retry: Unknown
  remedy: "The cause lies deeper: check that the server runs and that no firewall is in the way. If the cluster was recreated, its address has changed, so fetch a new kubeconfig."
  look: The server's own log, the firewall and proxy rules, and the address in the kubeconfig.
ComponentUnhealthy:
  meaning: A part of the cluster fails its health check, and does not say why.
  owner: Unknown
  retry: Automatic
  remedy: "The cause lies deeper: read the events and the log of the component."
  look: '`kubectl describe` of its pods. Those of the control plane run in the seed, where only the landscape''s operators see them.'
  explains: [NoProgress]
NoProgress:
  meaning: A step has stood still for longer than it should, without an error.
  owner: Unknown
  retry: Automatic
  remedy: "The cause lies deeper: look at the tasks that are running, and at the Shoot's events."
  look: '`status.steps` of the Runtime, and `status.lastOperation` of the Shoot.'
TunnelDown:
  meaning: The VPN between the control plane and the nodes is down, so logs, exec and webhooks in the cluster do not work.
  owner: Unknown
  retry: Automatic
  remedy: "The cause lies deeper: look at the vpn-shoot pod in kube-system, and at the nodes' path to the seed."
  look: The logs of vpn-shoot in the cluster and of vpn-seed-server in the seed.

VersionExpiring:
  meaning: A version of Kubernetes or of a machine image expires soon, or has expired. Gardener then forces an update in the next maintenance window.
  owner: User
  retry: NeedsAction
  remedy: Update to a supported version at a time of your choice.
  look: '`status.versions` of the Runtime. `kubectl trellis fleet --expiring 30d` lists all such clusters.'
MaintenanceFailed:
  meaning: Gardener could not update the cluster in its latest maintenance window.
  owner: User
  retry: NeedsAction
  remedy: Remove the obstacle that the message names, or update the version in the Runtime. Gardener tries again in the next window.
  look: '`status.lastMaintenance` of the Shoot.'
ManualUpdateRequired:
  meaning: A pool with the strategy `ManualInPlaceUpdate` has nodes that still run its earlier settings.
  owner: User
  retry: NeedsAction
  remedy: In the cluster, give each node that is to be updated the label node.machine.sapcloud.io/selected-for-update=true.
  look: '`status.inPlaceUpdates` of the Shoot, and the nodes with the label `node.machine.sapcloud.io/candidate-for-update`.'

Unclassified:
  meaning: Something failed, and no rule knows the error. Trellis does not guess.
  owner: Unknown
  retry: Unknown
  remedy: Read the evidence. Once the cause is known, a rule can teach it to Trellis.
  look: The evidence, which is the innermost error, and [the rule format](rules.md).
