# The Clusters of `up --cluster-api`. Each has a sound control plane and two workers. `machine` and
# `infrastructure` are merged into each worker's Machine and provider's object. A number in place
# of a time counts the minutes before the sandbox started.

- {name: sound, provider: AWS, region: eu-central-1}

- name: over-quota
  provider: AWS
  region: eu-central-1
  machine:
    spec: {providerID: null}
    status:
      nodeRef: null
      conditions:
        - {type: InfrastructureReady, status: "False", reason: InstanceProvisionFailed, message: 0 of 2 completed, lastTransitionTime: 48}
        - {type: NodeHealthy, status: Unknown, reason: InspectionFailed, message: Waiting for AWSMachine to report spec.providerID, lastTransitionTime: 50}
  infrastructure:
    status:
      ready: false
      conditions:
        - {type: Ready, status: "False", severity: Error, reason: InstanceProvisionFailed, message: 0 of 2 completed, lastTransitionTime: 48}
        - type: InstanceReady
          status: "False"
          severity: Error
          reason: InstanceProvisionFailed
          message: "failed to run instance: operation error EC2: RunInstances, api error VcpuLimitExceeded: You have requested more vCPU capacity than your current vCPU limit of 32 allows"
          lastTransitionTime: 48

- name: no-boot
  provider: Azure
  region: westeurope
  machine:
    status:
      nodeRef: null
      conditions:
        - {type: InfrastructureReady, status: "False", reason: Failed, message: 1 of 2 completed, lastTransitionTime: 42}
  infrastructure:
    status:
      ready: false
      conditions:
        - type: BootstrapSucceeded
          status: "False"
          severity: Error
          reason: Failed
          message: "VMExtensionProvisioningError: VM has reported a failure when processing extension 'CAPZ.Linux.Bootstrapping'. Enable failed: command terminated with exit status=1"
          lastTransitionTime: 42

- name: no-node
  provider: GCP
  region: europe-west3
  machine:
    status:
      nodeRef: null
      conditions:
        - {type: InfrastructureReady, status: "True", lastTransitionTime: 47}
        - {type: NodeHealthy, status: Unknown, reason: InspectionFailed, message: Waiting for a Node with this provider id to exist, lastTransitionTime: 50}

- name: stuck-drain
  provider: AWS
  region: eu-west-2
  machine:
    status:
      conditions:
        - type: Deleting
          status: "True"
          reason: DrainingNode
          message: "Drain not completed yet:\n* Pod shop/cart-0: cannot evict pod as it would violate the pod's disruption budget. The disruption budget cart needs 2 healthy pods and has 2 currently"
          lastTransitionTime: 25
