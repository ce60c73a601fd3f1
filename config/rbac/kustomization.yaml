# The garden*.yaml files are left out: they belong to the garden cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - control-plane.yaml
  - users.yaml
