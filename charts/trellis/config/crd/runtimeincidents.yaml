# Generated from crates/api by `TRELLIS_UPDATE=1 cargo test -p trellis-api`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: runtimeincidents.infrastructuremanager.kyma-project.io
spec:
  group: infrastructuremanager.kyma-project.io
  names:
    kind: RuntimeIncident
    plural: runtimeincidents
    singular: runtimeincident
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.runtime
      name: Runtime
      type: string
    - jsonPath: .spec.operation
      name: Operation
      type: string
    - jsonPath: .spec.cause
      name: Cause
      type: string
    - jsonPath: .spec.owner
      name: Owner
      type: string
    - jsonPath: .spec.outcome
      name: Outcome
      type: string
    - jsonPath: .spec.since
      name: Since
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          One period in which one cause led a Runtime's diagnoses. It outlives the
          Runtime.
        properties:
          spec:
            description: What went wrong, where, and for how long.
            properties:
              account:
                description: The cloud account, by the name of its binding in Gardener.
                nullable: true
                type: string
              cause:
                description: What is wrong, from a closed set.
                type: string
              docs:
                default: ""
                description: The runbook entry for the cause.
                type: string
              evidence:
                description: "The innermost error text: verbatim, but redacted and bounded."
                type: string
              field:
                description: The path in the Runtime that is at fault, if one is.
                nullable: true
                type: string
              kind:
                description: Cluster or Shoot, if `runtime` names a cluster that Trellis did not create.
                nullable: true
                type: string
              operation:
                description: "What was under way when it began: Create, Update, Delete or Running."
                type: string
              outcome:
                description: Ongoing, Recovered, Superseded by another cause, or Deleted with the Runtime.
                type: string
              owner:
                description: "Whose problem it is: User, Account, Platform, Gardener, Cloud or Unknown."
                type: string
              pools:
                description: The worker pools that the errors name, or all of them if they name none.
                items:
                  properties:
                    machineType:
                      description: The machine type that it asked for.
                      type: string
                    name:
                      description: The pool's name.
                      type: string
                    zones:
                      description: The zones that the errors name, or all of the pool's if they name none.
                      items:
                        type: string
                      type: array
                  required:
                  - machineType
                  - name
                  type: object
                type: array
              provider:
                default: ""
                description: The cloud provider.
                type: string
              region:
                default: ""
                description: The provider's region.
                type: string
              remedy:
                description: What to do about it.
                type: string
              retry:
                description: "Whether anything still tries: Automatic, NeedsAction or Unknown."
                type: string
              rule:
                description: The rule that decided it.
                type: string
              runtime:
                description: The Runtime's name.
                type: string
              runtimeCreatedAt:
                description: When the Runtime was created.
                format: date-time
                nullable: true
                type: string
              runtimeUid:
                description: The Runtime's UID, which tells it from an earlier one of the same name.
                type: string
              seed:
                description: The seed that hosted the control plane, if one was chosen.
                nullable: true
                type: string
              shoot:
                description: The Shoot's name, if there was one.
                nullable: true
                type: string
              since:
                description: When the cause first showed.
                format: date-time
                type: string
              step:
                description: The step that the operation was in; absent for a running cluster and a deletion.
                nullable: true
                type: string
              summary:
                description: The failure in one sentence.
                type: string
              team:
                description: The team to tell, if the rule that decided it names one.
                nullable: true
                type: string
              until:
                description: When it last showed; absent while it is ongoing.
                format: date-time
                nullable: true
                type: string
            required:
            - cause
            - operation
            - outcome
            - owner
            - retry
            - rule
            - runtime
            - since
            - summary
            type: object
        required:
        - spec
        title: RuntimeIncident
        type: object
    served: true
    storage: true
