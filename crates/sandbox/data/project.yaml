# A Gardener project. It also gets a Secret and both kinds of binding for each provider.
apiVersion: v1
kind: Namespace
metadata:
  name: garden-demo
  labels: {gardener.cloud/role: project, project.gardener.cloud/name: demo}
---
apiVersion: core.gardener.cloud/v1beta1
kind: Project
metadata: {name: demo}
spec: {namespace: garden-demo}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: example-audit-policy, namespace: garden-demo}
data:
  policy: |
    apiVersion: audit.k8s.io/v1
    kind: Policy
    rules: [{level: Metadata}]
---
# For `converter.dns.secretName`.
apiVersion: v1
kind: Secret
metadata: {name: dns-account, namespace: garden-demo}
stringData: {note: placeholder}
---
# For an audit tenant's `secretName`.
apiVersion: v1
kind: Secret
metadata: {name: audit-eu, namespace: garden-demo}
stringData: {note: placeholder}
