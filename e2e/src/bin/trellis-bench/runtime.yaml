# What a broker submits. Its pools bring the Shoot to more than 10 KB.
apiVersion: infrastructuremanager.kyma-project.io/v1
kind: Runtime
metadata:
  name: 7d1e52a4-93bc-4f60-8a17-000000000000
  namespace: kcp-system
  labels:
    kyma-project.io/runtime-id: 7d1e52a4-93bc-4f60-8a17-000000000000
    kyma-project.io/instance-id: 2f6b0c9e-5a41-4d7c-b3e8-91c4d07a65f2
    kyma-project.io/broker-plan-id: 8c3a7f15-e2d9-4b06-a574-3d1f9e60cb28
    kyma-project.io/broker-plan-name: aws
    kyma-project.io/global-account-id: e49d2b70-16fa-4c83-9d5e-7b08a3c1f694
    kyma-project.io/subaccount-id: 5b87e1c3-d04f-49a2-86bd-c29f4e7a0135
    kyma-project.io/shoot-name: c-0000000
    kyma-project.io/region: eu-central-1
    shard: shard-0
    operator.kyma-project.io/kyma-name: 7d1e52a4-93bc-4f60-8a17-000000000000
spec:
  shoot:
    name: c-0000000
    purpose: production
    region: eu-central-1
    platformRegion: cf-eu10
    secretBindingName: aws-account
    kubernetes:
      version: "1.29"
      kubeAPIServer:
        additionalOidcConfig:
          - clientID: 9a0f64d2-7be3-4158-bc79-e6253d8a41f0
            issuerURL: https://login.example.com
            groupsClaim: groups
            usernameClaim: sub
            usernamePrefix: "-"
            signingAlgs: [RS256]
    networking:
      nodes: 10.250.0.0/16
      pods: 10.96.0.0/13
      services: 10.104.0.0/13
    provider:
      type: aws
      workers:
        - name: main
          machine: {type: m6i.large}
          volume: {size: 80Gi, type: gp3}
          minimum: 3
          maximum: 20
          maxSurge: 3
          maxUnavailable: 0
          zones: [eu-central-1a, eu-central-1b, eu-central-1c]
      additionalWorkers:
        - name: services
          machine: {type: m6i.large}
          volume: {size: 80Gi, type: gp3}
          minimum: 3
          maximum: 12
          maxSurge: 3
          maxUnavailable: 0
          zones: [eu-central-1a, eu-central-1b, eu-central-1c]
        - name: batch
          machine: {type: m6i.large}
          volume: {size: 200Gi, type: gp3}
          minimum: 0
          maximum: 30
          maxSurge: 3
          maxUnavailable: 0
          zones: [eu-central-1a, eu-central-1b, eu-central-1c]
  security:
    administrators: [admin@example.com, on-call@example.com]
