apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trellis-audit-logs
  namespace: kcp-system
  labels:
    app.kubernetes.io/name: trellis
rules:
  - apiGroups: [auditlogmanager.kyma-project.io]
    resources: [auditlogs]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: trellis-audit-logs
  namespace: kcp-system
  labels:
    app.kubernetes.io/name: trellis
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: trellis-audit-logs
subjects:
  - kind: ServiceAccount
    name: trellis
    namespace: kcp-system
