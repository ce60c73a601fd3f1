# Refuses a new Runtime that the policy warns about. Updates are never refused: a Runtime that
# exists must stay open to repair and to deletion.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: trellis-deny
  labels:
    app.kubernetes.io/name: trellis
spec:
  policyName: trellis
  validationActions: [Deny]
  matchResources:
    resourceRules:
      - apiGroups: [infrastructuremanager.kyma-project.io]
        apiVersions: [v1]
        resources: [runtimes]
        operations: [CREATE]
