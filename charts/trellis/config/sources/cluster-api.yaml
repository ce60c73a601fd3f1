# What `--source cluster-api` needs: to read Cluster API's objects, and to keep incidents beside them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trellis-cluster-api
  labels:
    app.kubernetes.io/name: trellis
rules:
  # Providers' kinds are an open set. Add the group of a provider that uses another.
  - apiGroups:
      - cluster.x-k8s.io
      - bootstrap.cluster.x-k8s.io
      - controlplane.cluster.x-k8s.io
      - infrastructure.cluster.x-k8s.io
    resources: ["*"]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [runtimeincidents]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: trellis-cluster-api
  labels:
    app.kubernetes.io/name: trellis
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: trellis-cluster-api
subjects:
  - kind: ServiceAccount
    name: trellis
    namespace: kcp-system
