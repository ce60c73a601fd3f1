# The providers that the sandbox plays. A stage is merged into the provider's cluster (`network`)
# or into one of its machines. A sound machine is `waiting` for its bootstrap data, `launching`
# and `running`, and then gets a node. A failure lists the stages that a worker reaches instead.

AWS:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
  contract: v1beta1
  clusterSpec: {region: eu-central-1, sshKeyName: default}
  machineSpec:
    instanceType: m6i.large
    iamInstanceProfile: nodes.cluster-api-provider-aws.sigs.k8s.io
    sshKeyName: default
    rootVolume: {size: 50, type: gp3, encrypted: true}
    instanceMetadataOptions: {httpEndpoint: enabled, httpPutResponseHopLimit: 1, httpTokens: required}
  failures:
    quota: [overQuota]
  stages:
    network:
      status:
        ready: true
        conditions:
          - {type: Ready, status: "True"}
          - {type: VpcReady, status: "True"}
          - {type: NatGatewaysReady, status: "True"}
          - {type: LoadBalancerReady, status: "True"}
    waiting:
      status:
        conditions:
          - {type: Ready, status: "False", severity: Info, reason: WaitingForBootstrapData, message: 0 of 2 completed}
          - {type: InstanceReady, status: "False", severity: Info, reason: WaitingForBootstrapData}
    launching:
      spec: {providerID: "aws:///eu-central-1a/$NAME", instanceID: $NAME}
      status:
        instanceState: pending
        conditions:
          - {type: Ready, status: "False", severity: Warning, reason: InstanceNotReady, message: 1 of 2 completed}
          - {type: InstanceReady, status: "False", severity: Warning, reason: InstanceNotReady}
          - {type: SecurityGroupsReady, status: "True"}
    running:
      status:
        ready: true
        instanceState: running
        addresses:
          - {type: InternalDNS, address: ip-10-0-1-17.eu-central-1.compute.internal}
          - {type: InternalIP, address: 10.0.1.17}
        conditions:
          - {type: Ready, status: "True"}
          - {type: InstanceReady, status: "True"}
          - {type: SecurityGroupsReady, status: "True"}
    overQuota:
      status:
        conditions:
          - {type: Ready, status: "False", severity: Error, reason: InstanceProvisionFailed, message: 0 of 2 completed}
          - type: InstanceReady
            status: "False"
            severity: Error
            reason: InstanceProvisionFailed
            message: "failed to run instance: operation error EC2: RunInstances, api error VcpuLimitExceeded: You have requested more vCPU capacity than your current vCPU limit of 32 allows"

Azure:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  contract: v1beta1
  clusterSpec: {location: westeurope}
  machineSpec: {vmSize: Standard_D2s_v5}
  failures:
    bootstrap: [launching, extensionFailed]
  stages:
    network:
      status:
        ready: true
        conditions:
          - {type: Ready, status: "True"}
          - {type: NetworkInfrastructureReady, status: "True"}
    waiting:
      status:
        conditions:
          - {type: Ready, status: "False", severity: Info, reason: WaitingForBootstrapData}
          - {type: VMRunning, status: "False", severity: Info, reason: WaitingForBootstrapData}
    launching:
      spec: {providerID: "azure:///virtualMachines/$NAME"}
      status:
        conditions:
          - {type: Ready, status: "False", severity: Info, reason: Creating, message: virtualmachine creating or updating}
          - {type: VMRunning, status: "False", severity: Info, reason: Creating, message: virtualmachine creating or updating}
    running:
      status:
        ready: true
        conditions:
          - {type: Ready, status: "True"}
          - {type: VMRunning, status: "True"}
          - {type: BootstrapSucceeded, status: "True"}
    extensionFailed:
      status:
        conditions:
          - {type: Ready, status: "False", severity: Error, reason: Failed, message: 1 of 2 completed}
          - {type: VMRunning, status: "True"}
          - type: BootstrapSucceeded
            status: "False"
            severity: Error
            reason: Failed
            message: "VMExtensionProvisioningError: VM has reported a failure when processing extension 'CAPZ.Linux.Bootstrapping'. Enable failed: command terminated with exit status=1"

# No rule knows this one. It has the newer contract, and no conditions.
Acme:
  apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
  contract: v1beta2
  clusterSpec: {region: north}
  machineSpec: {size: small}
  failures:
    no-node: [launching, running]
  stages:
    network:
      status: {initialization: {provisioned: true}}
    waiting: {}
    launching:
      spec: {providerID: "acme://$NAME"}
    running:
      status: {initialization: {provisioned: true}}
