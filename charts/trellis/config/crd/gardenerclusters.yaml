# Generated from crates/api by `TRELLIS_UPDATE=1 cargo test -p trellis-api`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gardenerclusters.infrastructuremanager.kyma-project.io
spec:
  group: infrastructuremanager.kyma-project.io
  names:
    kind: GardenerCluster
    plural: gardenerclusters
    singular: gardenercluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: STATE
      type: string
    - jsonPath: .metadata.labels.kyma-project\.io/runtime-id
      name: RUNTIME-ID
      type: string
    - jsonPath: .metadata.labels.kyma-project\.io/shoot-name
      name: SHOOT-NAME
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Keeps a Shoot's admin kubeconfig fresh in a Secret.
        properties:
          spec:
            description: Which Shoot's kubeconfig to keep, and where.
            properties:
              kubeconfig:
                description: Where to store it.
                properties:
                  secret:
                    description: The Secret that holds the kubeconfig.
                    properties:
                      key:
                        description: The key in the Secret's data.
                        type: string
                      name:
                        description: The Secret's name.
                        type: string
                      namespace:
                        description: The Secret's namespace, which must be the GardenerCluster's own.
                        type: string
                    required:
                    - key
                    - name
                    - namespace
                    type: object
                required:
                - secret
                type: object
              shoot:
                description: The Shoot to get a kubeconfig for.
                properties:
                  name:
                    description: The Shoot's name in the Gardener project.
                    type: string
                required:
                - name
                type: object
            required:
            - kubeconfig
            - shoot
            type: object
          status:
            description: Whether the kubeconfig is stored.
            nullable: true
            properties:
              conditions:
                description: One condition, KubeconfigManagement, with the outcome of the latest attempt.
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
                      nullable: true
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
              state:
                description: Ready or Error.
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: GardenerCluster
        type: object
    served: true
    storage: true
    subresources:
      status: {}
