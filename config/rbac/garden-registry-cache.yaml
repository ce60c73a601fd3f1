# What the registry cache needs in Gardener, beside garden.yaml. Apply it to the garden cluster,
# with your project's namespace in place of garden-demo.
#
# RBAC cannot select Secrets by label, so either role can read every Secret of the project.

# Deletes the copies of a Runtime's registry credentials with it. A landscape that has ever had a
# cache needs this, even without --registry-cache-config-controller-enabled.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trellis-registry-cache-clean-up
  namespace: garden-demo
  labels:
    app.kubernetes.io/name: trellis
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: trellis-registry-cache-clean-up
  namespace: garden-demo
  labels:
    app.kubernetes.io/name: trellis
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: trellis-registry-cache-clean-up
subjects:
  - kind: ServiceAccount
    name: trellis
    namespace: garden-demo
---
# Only with that flag: makes the copies. Gardener lets a Shoot refer only to what its author may get.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trellis-registry-cache
  namespace: garden-demo
  labels:
    app.kubernetes.io/name: trellis
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: trellis-registry-cache
  namespace: garden-demo
  labels:
    app.kubernetes.io/name: trellis
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: trellis-registry-cache
subjects:
  - kind: ServiceAccount
    name: trellis
    namespace: garden-demo
