# Deleting a CRD deletes every Runtime, and deleting a Runtime deletes its cluster. So the CRDs are
# no part of ../default, and carry each deployment tool's mark for "never remove this".
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - gardenerclusters.yaml
  - runtimeincidents.yaml
  - runtimerollouts.yaml
  - runtimes.yaml
labels:
  - pairs:
      app.kubernetes.io/name: trellis
commonAnnotations:
  argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
  helm.sh/resource-policy: keep
  kustomize.toolkit.fluxcd.io/prune: disabled
