# Refuses to delete a protected Runtime. Without this policy the operator still keeps the cluster,
# but the Runtime stays Terminating, which cannot be undone.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trellis-deletion
  labels:
    app.kubernetes.io/name: trellis
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [infrastructuremanager.kyma-project.io]
        apiVersions: [v1]
        resources: [runtimes]
        operations: [DELETE, UPDATE]
  matchConditions:
    - name: is-a-deletion
      expression: request.operation == 'DELETE' || 'orphan' in oldObject.metadata.?finalizers.orValue([])
  variables:
    # The status adds what --protect-purposes says. An unknown value counts as Protect.
    - name: policy
      expression: |-
        oldObject.metadata.?annotations[?'infrastructuremanager.kyma-project.io/deletion-policy']
          .orValue(dyn(oldObject).?status.?deletionPolicy.orValue('Delete'))
  validations:
    - expression: request.operation != 'DELETE' || variables.policy in ['Delete', 'Orphan']
      reason: Forbidden
      messageExpression: |-
        'This Runtime is protected from deletion. To delete its cluster, first run: ' +
        'kubectl trellis unprotect ' + oldObject.metadata.name + '. To keep the cluster, use release.'
    # After `kubectl delete --cascade=orphan`, the garbage collector removes this finalizer at once.
    # An operator that had not seen it would delete the cluster. The collector tries again later.
    - expression: |-
        request.operation != 'UPDATE' || variables.policy != 'Delete' ||
        'orphan' in object.metadata.?finalizers.orValue([]) ||
        !('runtime-controller.infrastructure-manager.kyma-project.io/deletion-hook' in
          object.metadata.?finalizers.orValue([]))
      reason: Forbidden
      message: The finalizer "orphan" stays until the operator has set the deletion policy to Orphan.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: trellis-deletion
  labels:
    app.kubernetes.io/name: trellis
spec:
  policyName: trellis-deletion
  validationActions: [Deny]
