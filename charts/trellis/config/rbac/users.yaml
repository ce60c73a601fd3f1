# Roles for people and brokers. They are not aggregated into Kubernetes' own view and edit: whoever
# edits a Runtime can delete its cluster, or become its administrator. Neither reads a kubeconfig.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trellis-viewer
  labels:
    app.kubernetes.io/name: trellis
rules:
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [runtimes, runtimeincidents, runtimerollouts, gardenerclusters]
    verbs: [get, list, watch]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trellis-editor
  labels:
    app.kubernetes.io/name: trellis
rules:
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [runtimes, runtimerollouts]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [runtimeincidents]
    verbs: [get, list, watch]
  # Patched to force a rotation. Never deleted: other controllers would delete the cluster's data.
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [gardenerclusters]
    verbs: [get, list, watch, patch]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [get, list, watch]
