# Deleting a CRD or the Runtimes' namespace deletes every Runtime, and so every cluster. The
# annotations on the CRDs do not stop a tool that owned them earlier: `helm uninstall` goes by its
# own record of the release.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trellis-crds
  labels:
    app.kubernetes.io/name: trellis
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: [v1]
        resources: [customresourcedefinitions]
        operations: [DELETE]
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [namespaces]
        operations: [DELETE]
  # Not resourceNames: a request that deletes a whole collection has no name.
  matchConditions:
    # The chart puts its watched namespace in the place of kcp-system.
    - name: is-ours
      expression: |-
        oldObject.metadata.name in ['runtimes.infrastructuremanager.kyma-project.io',
                                    'gardenerclusters.infrastructuremanager.kyma-project.io',
                                    'kcp-system']
  variables:
    - name: what
      expression: "request.resource.resource == 'namespaces' ? 'namespace' : 'CRD'"
  validations:
    - expression: |-
        oldObject.metadata.?annotations[?'infrastructuremanager.kyma-project.io/confirm-deletion']
          .orValue('') == 'true'
      reason: Forbidden
      messageExpression: |-
        'Deleting this ' + variables.what + ' would delete every cluster, or its data. If you mean it, ' +
        'annotate it with infrastructuremanager.kyma-project.io/confirm-deletion=true first.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: trellis-crds
  labels:
    app.kubernetes.io/name: trellis
spec:
  policyName: trellis-crds
  validationActions: [Deny]
