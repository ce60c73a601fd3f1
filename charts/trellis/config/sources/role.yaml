# The role of an operator that serves no Runtimes, in place of the one in rbac/control-plane.yaml.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trellis
  namespace: kcp-system
rules:
  # Those of Shoots.
  - apiGroups: [infrastructuremanager.kyma-project.io]
    resources: [runtimeincidents]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
