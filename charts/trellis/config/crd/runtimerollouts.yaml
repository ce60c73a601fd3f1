# Generated from crates/api by `TRELLIS_UPDATE=1 cargo test -p trellis-api`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: runtimerollouts.infrastructuremanager.kyma-project.io
spec:
  group: infrastructuremanager.kyma-project.io
  names:
    kind: RuntimeRollout
    plural: runtimerollouts
    singular: runtimerollout
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.stage
      name: Stage
      type: string
    - jsonPath: .status.runtimes.selected
      name: Selected
      type: integer
    - jsonPath: .status.runtimes.done
      name: Done
      type: integer
    - jsonPath: .status.runtimes.failed
      name: Failed
      type: integer
    - jsonPath: .status.runtimes.skipped
      name: Skipped
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Takes one change over many Runtimes, in stages, and halts on failures.
        properties:
          spec:
            description: What to change, on which Runtimes, and how carefully.
            properties:
              change:
                description: What to change in their Shoots. Cannot be changed.
                properties:
                  kubernetesVersion:
                    description: >-
                      A minor version such as "1.30", or a full one. A pool with a version of its own
                      keeps that.
                    maxLength: 63
                    pattern: ^[0-9]+\.[0-9]+(\.[0-9]+)?$
                    type: string
                  machineImageVersion:
                    description: A version such as "1592.4.0", for each pool whose image has it.
                    maxLength: 63
                    pattern: ^[0-9]+(\.[0-9]+){0,2}([-+][0-9A-Za-z.+-]+)?$
                    type: string
                  reapplyConfiguration:
                    description: >-
                      Writes each Shoot with the operator's present configuration, as any update
                      would.
                    type: boolean
                type: object
                x-kubernetes-validations:
                - message: >-
                    set exactly one of kubernetesVersion, machineImageVersion and
                    reapplyConfiguration
                  rule: "[has(self.kubernetesVersion), has(self.machineImageVersion), has(self.reapplyConfiguration) && self.reapplyConfiguration].exists_one(x, x)"
                - message: "cannot be changed: create another rollout"
                  rule: self == oldSelf
              maxFailures:
                description: How many Runtimes may be failing; one more halts the rollout. By default 0.
                format: int64
                maximum: 1000000.0
                minimum: 0.0
                type: integer
              paused:
                description: Starts nothing new while true.
                type: boolean
              selector:
                description: The Runtimes of this namespace to change. An empty selector means all of them.
                properties:
                  matchExpressions:
                    description: >-
                      matchExpressions is a list of label selector requirements. The requirements are
                      ANDed.
                    items:
                      description: >-
                        A label selector requirement is a selector that contains values, a key, and an
                        operator that relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies to.
                          type: string
                        operator:
                          description: >-
                            operator represents a key's relationship to a set of values. Valid operators
                            are In, NotIn, Exists and DoesNotExist.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: >-
                            values is an array of string values. If the operator is In or NotIn, the values
                            array must be non-empty. If the operator is Exists or DoesNotExist, the values
                            array must be empty. This array is replaced during a strategic merge patch.
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .values
                        message: In and NotIn need values, and the other operators take none
                        rule: >-
                          (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                          0)
                    maxItems: 50
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: >-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the
                      matchLabels map is equivalent to an element of matchExpressions, whose key field is
                      "key", the operator is "In", and the values array contains only "value". The
                      requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              stages:
                description: >-
                  The groups in which to proceed. A Runtime belongs to the first that selects it.
                  By default there is one stage, which changes one Runtime at a time.
                items:
                  properties:
                    approval:
                      description: Waits for `kubectl trellis rollout approve` before this stage begins.
                      type: boolean
                    maxConcurrent:
                      description: "How many Runtimes to change at once: a number, or a percentage of the stage, which is rounded down to at least 1. By default 1, and never more than 150."
                      maximum: 1000000.0
                      minimum: 1.0
                      nullable: true
                      pattern: ^(100|[1-9][0-9]?)%$
                      x-kubernetes-int-or-string: true
                    name:
                      description: A name of letters, digits, dots, dashes and underscores.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([A-Za-z0-9_.-]*[A-Za-z0-9])?$
                      type: string
                    selector:
                      description: >-
                        Which of the rollout's Runtimes belong here. By default all that no earlier
                        stage has.
                      properties:
                        matchExpressions:
                          description: >-
                            matchExpressions is a list of label selector requirements. The requirements are
                            ANDed.
                          items:
                            description: >-
                              A label selector requirement is a selector that contains values, a key, and an
                              operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                type: string
                              operator:
                                description: >-
                                  operator represents a key's relationship to a set of values. Valid operators
                                  are In, NotIn, Exists and DoesNotExist.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: >-
                                  values is an array of string values. If the operator is In or NotIn, the values
                                  array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                  array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .values
                              message: In and NotIn need values, and the other operators take none
                              rule: >-
                                (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                                0)
                          maxItems: 50
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: >-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the
                            matchLabels map is equivalent to an element of matchExpressions, whose key field is
                            "key", the operator is "In", and the values array contains only "value". The
                            requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    soak:
                      description: >-
                        How long each Runtime must stay healthy before the next stage begins, such as
                        1h.
                      maxLength: 32
                      pattern: ^(0|([0-9]+(\.[0-9]+)?(ms|s|m|h))+)$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-validations:
                - message: two stages have the same name
                  rule: self.all(a, self.exists_one(b, a.name == b.name))
              timeout:
                description: How long one Runtime may take until it counts as failed. By default 2h.
                maxLength: 32
                pattern: ^(0|([0-9]+(\.[0-9]+)?(ms|s|m|h))+)$
                type: string
            required:
            - change
            - selector
            type: object
          status:
            default:
              observedGeneration: -1
            description: How far the rollout has come, and why it goes no further.
            properties:
              conditions:
                description: >-
                  Ready once it is complete, Reconciling while it progresses, and Stalled while
                  it is halted.
                items:
                  description: One aspect of the object's state.
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: The same, for people.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation of the object that was judged.
                      format: int64
                      minimum: 0.0
                      type: integer
                    reason:
                      description: A cause when something is wrong, otherwise a milestone.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: True, False or Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect that this condition describes.
                      maxLength: 316
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failed:
                description: >-
                  The first 20 Runtimes that are failing, or are tried again after an accepted
                  failure.
                items:
                  description: A Runtime that has failed or is skipped.
                  properties:
                    accepted:
                      description: >-
                        The rollout was resumed despite this failure, which no longer counts against
                        maxFailures.
                      type: boolean
                    message:
                      description: The same, for people.
                      type: string
                    name:
                      description: The Runtime's name.
                      type: string
                    reason:
                      description: The cause of a failure, or why the Runtime is skipped.
                      type: string
                  required:
                  - message
                  - name
                  - reason
                  type: object
                type: array
              haltedAt:
                description: When failures halted the rollout. It stays halted until it is resumed.
                format: date-time
                type: string
              inProgress:
                description: The Runtimes that count against maxConcurrent. No other gets the change.
                items:
                  type: string
                type: array
              lastHandledResume:
                description: The last value of the resume annotation that was acted on.
                type: string
              observedGeneration:
                description: The generation that this status describes; -1 until one has been looked at.
                format: int64
                type: integer
              phase:
                description: Progressing, AwaitingApproval, Paused, Halted or Complete.
                enum:
                - Progressing
                - AwaitingApproval
                - Paused
                - Halted
                - Complete
                - null
                type: string
              resumedAt:
                description: When that was. Updates that are under way have their timeout anew from then.
                format: date-time
                type: string
              runtimes:
                description: How many Runtimes stand where.
                properties:
                  done:
                    description: Ready with the change.
                    format: int64
                    type: integer
                  failed:
                    description: Stalled, unhealthy, refused or timed out.
                    format: int64
                    type: integer
                  selected:
                    description: The sum of the others.
                    format: int64
                    type: integer
                  skipped:
                    description: Left as they are.
                    format: int64
                    type: integer
                  soaking:
                    description: Ready with the change, for less time than the stage's soak.
                    format: int64
                    type: integer
                  updating:
                    description: Started, and not yet Ready with the change.
                    format: int64
                    type: integer
                  waiting:
                    description: Not started yet.
                    format: int64
                    type: integer
                required:
                - done
                - failed
                - selected
                - skipped
                - soaking
                - updating
                - waiting
                type: object
              skipped:
                description: Up to 100 of the Runtimes that are skipped.
                items:
                  description: A Runtime that has failed or is skipped.
                  properties:
                    accepted:
                      description: >-
                        The rollout was resumed despite this failure, which no longer counts against
                        maxFailures.
                      type: boolean
                    message:
                      description: The same, for people.
                      type: string
                    name:
                      description: The Runtime's name.
                      type: string
                    reason:
                      description: The cause of a failure, or why the Runtime is skipped.
                      type: string
                  required:
                  - message
                  - name
                  - reason
                  type: object
                type: array
              stage:
                description: >-
                  The stage that is under way, or the last one. Earlier stages have ended for
                  good.
                type: string
              stageStartedAt:
                description: When that stage began; absent while it awaits approval.
                format: date-time
                type: string
              stages:
                description: The same for each stage.
                items:
                  properties:
                    name:
                      description: The stage's name.
                      type: string
                    runtimes:
                      description: How many of its Runtimes stand where.
                      properties:
                        done:
                          description: Ready with the change.
                          format: int64
                          type: integer
                        failed:
                          description: Stalled, unhealthy, refused or timed out.
                          format: int64
                          type: integer
                        selected:
                          description: The sum of the others.
                          format: int64
                          type: integer
                        skipped:
                          description: Left as they are.
                          format: int64
                          type: integer
                        soaking:
                          description: Ready with the change, for less time than the stage's soak.
                          format: int64
                          type: integer
                        updating:
                          description: Started, and not yet Ready with the change.
                          format: int64
                          type: integer
                        waiting:
                          description: Not started yet.
                          format: int64
                          type: integer
                      required:
                      - done
                      - failed
                      - selected
                      - skipped
                      - soaking
                      - updating
                      - waiting
                      type: object
                  required:
                  - name
                  - runtimes
                  type: object
                type: array
            type: object
        required:
        - spec
        title: RuntimeRollout
        type: object
    selectableFields:
    - jsonPath: .status.phase
    served: true
    storage: true
    subresources:
      status: {}
