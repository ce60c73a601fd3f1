# What the operator may do in the control plane: its own namespace, and nothing beyond it.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: trellis
  namespace: kcp-system
  labels:
    app.kubernetes.io/name: trellis
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trellis
  namespace: kcp-system
  labels:
    app.kubernetes.io/name: trellis
rules:
  # Patched for the finalizer, annotations and collected registry caches only. Trellis never
  # creates or deletes a Runtime.
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [runtimes]
    verbs: [get, list, watch, patch]
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [gardenerclusters]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [runtimes/status, gardenerclusters/status]
    verbs: [update]
  # The history. Without this rule, none is kept.
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [runtimeincidents]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [runtimerollouts]
    verbs: [get, list, watch]
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [runtimerollouts/status]
    verbs: [update]
  # The clusters' kubeconfigs.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, delete]
  # The ranges that every API server ACL admits.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  # Its UID tells this control plane from others. A Role reaches no namespace but its own.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: trellis
  namespace: kcp-system
  labels:
    app.kubernetes.io/name: trellis
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: trellis
subjects:
  - kind: ServiceAccount
    name: trellis
    namespace: kcp-system
