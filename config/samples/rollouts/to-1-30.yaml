# Takes the namespace's Runtimes to Kubernetes 1.30: first the canaries, one by one, and after an
# hour and an approval the others. The first failure halts it.
apiVersion: infrastructuremanager.kyma-project.io/v1alpha1
kind: RuntimeRollout
metadata:
  name: to-1-30
  namespace: kcp-system
spec:
  selector: {}
  change:
    kubernetesVersion: "1.30"
  stages:
    - name: canary
      selector:
        matchLabels: {tier: canary}
      soak: 1h
    - name: rest
      maxConcurrent: 10%
      approval: true
