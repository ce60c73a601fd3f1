# Add this to the components of the kustomization that installs Argo CD.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: argocd-cm
    behavior: merge
    files:
      - resource.customizations.health.infrastructuremanager.kyma-project.io_Runtime=health.lua
      - resource.customizations.health.infrastructuremanager.kyma-project.io_RuntimeRollout=health.lua
    options:
      disableNameSuffixHash: true
