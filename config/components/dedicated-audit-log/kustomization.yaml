# Gives Runtimes that ask for it an AuditLog from the pool.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
patches:
  - target:
      kind: Deployment
      name: trellis
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --dedicated-audit-logging-enabled
