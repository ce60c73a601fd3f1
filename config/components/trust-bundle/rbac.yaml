apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trellis-trust-bundles
  labels:
    app.kubernetes.io/name: trellis
rules:
  - apiGroups: [certificates.k8s.io]
    resources: [clustertrustbundles]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: trellis-trust-bundles
  labels:
    app.kubernetes.io/name: trellis
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: trellis-trust-bundles
subjects:
  - kind: ServiceAccount
    name: trellis
    namespace: kcp-system
