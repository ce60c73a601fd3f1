apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: trellis-warn
  labels:
    app.kubernetes.io/name: trellis
spec:
  policyName: trellis
  validationActions: [Warn]
