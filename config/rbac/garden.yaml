# What the operator may do in Gardener. Apply it to the garden cluster, with your project's
# namespace in place of garden-demo.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: trellis
  namespace: garden-demo
  labels:
    app.kubernetes.io/name: trellis
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trellis
  namespace: garden-demo
  labels:
    app.kubernetes.io/name: trellis
rules:
  - apiGroups: [core.gardener.cloud]
    resources: [shoots]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [core.gardener.cloud]
    resources: [shoots/adminkubeconfig]
    verbs: [create]
  # Each Shoot's structured authentication.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, create, update, delete]
  # Trellis never reads these, but Gardener lets a Shoot refer only to what its author may read.
  # List each secretName of the audit log's tenant file, and each gardenerSecretName of an
  # AuditLog. To move a cluster to another CredentialsBinding, add the Secrets of the old and the
  # new one for that time.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [audit-eu]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: trellis
  namespace: garden-demo
  labels:
    app.kubernetes.io/name: trellis
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: trellis
subjects:
  - kind: ServiceAccount
    name: trellis
    namespace: garden-demo
---
# The rest lies outside the project, and only reads. It is named after the project, so that
# several projects of one landscape do not overwrite each other's bindings.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trellis:garden-demo
  labels:
    app.kubernetes.io/name: trellis
rules:
  - apiGroups: [core.gardener.cloud]
    resources: [cloudprofiles, seeds]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: trellis:garden-demo
  labels:
    app.kubernetes.io/name: trellis
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: trellis:garden-demo
subjects:
  - kind: ServiceAccount
    name: trellis
    namespace: garden-demo
---
# The landscape's identity, which tells this Gardener from another with the same project name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trellis:garden-demo
  namespace: kube-system
  labels:
    app.kubernetes.io/name: trellis
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cluster-identity]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: trellis:garden-demo
  namespace: kube-system
  labels:
    app.kubernetes.io/name: trellis
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: trellis:garden-demo
subjects:
  - kind: ServiceAccount
    name: trellis
    namespace: garden-demo
