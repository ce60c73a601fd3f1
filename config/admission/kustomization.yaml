apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - binding.yaml
  - crd-guard.yaml
  - deletion.yaml
  - policy.yaml
