apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trellis
  namespace: kcp-system
rules:
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [runtimes]
    verbs: [get, list, watch]
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [gardenerclusters]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch]
  # Its UID tells this control plane from others. A Role reaches no namespace but its own.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get]
