# A ready seed for each provider. Each entry of `seeds` is merged over `common`.
common:
  apiVersion: core.gardener.cloud/v1beta1
  kind: Seed
  spec:
    accessRestrictions: [{name: eu-access-only}]
    dns:
      provider:
        type: aws-route53
        credentialsRef: &dns {apiVersion: v1, kind: Secret, name: dns, namespace: garden}
      internal: {type: aws-route53, domain: internal.example.com, credentialsRef: *dns}
      defaults: [{type: aws-route53, domain: shoot.example.com, credentialsRef: *dns}]
    ingress: {domain: ingress.seed.example.com, controller: {kind: nginx}}
    networks: {nodes: 10.240.0.0/16, pods: 10.241.128.0/17, services: 10.241.0.0/17}
    settings: {scheduling: {visible: true}}
  status:
    observedGeneration: 1
    lastOperation: {type: Reconcile, state: Succeeded, progress: 100, description: Seed cluster has been successfully reconciled., lastUpdateTime: &then "2025-01-01T00:00:00Z"}
    conditions:
      - {type: GardenletReady, status: "True", reason: GardenletReady, message: Gardenlet is posting ready status., lastTransitionTime: *then, lastUpdateTime: *then}
      - {type: ExtensionsReady, status: "True", reason: AllExtensionsReady, message: All extensions installed into the seed cluster are ready and healthy., lastTransitionTime: *then, lastUpdateTime: *then}
      - {type: SeedSystemComponentsHealthy, status: "True", reason: SystemComponentsRunning, message: All system components are healthy., lastTransitionTime: *then, lastUpdateTime: *then}
seeds:
  - metadata: {name: aws-eu1, labels: {seed.gardener.cloud/region: eu-central-1}}
    spec:
      provider: {type: aws, region: eu-central-1, zones: [eu-central-1a, eu-central-1b, eu-central-1c]}
  - metadata: {name: az-eu1, labels: {seed.gardener.cloud/region: westeurope}}
    spec:
      provider: {type: azure, region: westeurope, zones: ["1", "2", "3"]}
  - metadata: {name: gcp-eu1, labels: {seed.gardener.cloud/region: europe-west3}}
    spec:
      provider: {type: gcp, region: europe-west3, zones: [europe-west3-a, europe-west3-b, europe-west3-c]}
  - metadata: {name: openstack-eu1, labels: {seed.gardener.cloud/region: eu-de-1}}
    spec:
      provider: {type: openstack, region: eu-de-1, zones: [eu-de-1a, eu-de-1b, eu-de-1d]}
  - metadata: {name: alicloud-eu1, labels: {seed.gardener.cloud/region: eu-central-1}}
    spec:
      provider: {type: alicloud, region: eu-central-1, zones: [eu-central-1a, eu-central-1b, eu-central-1c]}
  - metadata: {name: gdch-us1, labels: {seed.gardener.cloud/region: us-west1}}
    spec:
      provider: {type: gdch, region: us-west1, zones: [us-west1-a, us-west1-b, us-west1-c]}
      accessRestrictions: null
