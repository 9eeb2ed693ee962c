---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: plans.autopilot.righting.test
spec:
  group: autopilot.righting.test
  names:
    kind: Plan
    listKind: PlanList
    plural: plans
    singular: plan
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Plan asks for nodes to be updated. Only the Plan named "autopilot"
          is carried out.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: PlanSpec is what the user asks for. Any edit begins a new
              attempt.
            properties:
              commands:
                description: Commands run in order.
                items:
                  description: Command is one step of a Plan.
                  properties:
                    update:
                      description: Update moves some nodes to a version.
                      properties:
                        forceUpdate:
                          description: ForceUpdate reinstalls a node that already
                            runs the version.
                          type: boolean
                        platforms:
                          additionalProperties:
                            description: Artifact is a binary to download.
                            properties:
                              sha256:
                                type: string
                              url:
                                type: string
                            required:
                            - sha256
                            - url
                            type: object
                          description: Platforms holds the binary for each "OS-ARCH",
                            such as "linux-amd64".
                          type: object
                        targets:
                          description: Targets names the nodes of an update. Controllers
                            go first, one at a time.
                          properties:
                            controllers:
                              description: TargetGroup is the controllers or the workers
                                of an update.
                              properties:
                                discovery:
                                  description: Discovery finds nodes by name, by label,
                                    or both.
                                  properties:
                                    selector:
                                      description: |-
                                        A label selector is a label query over a set of resources. The result of matchLabels and
                                        matchExpressions are ANDed. An empty label selector matches all objects. A null
                                        label selector matches no objects.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    static:
                                      description: StaticNodes lists nodes by name.
                                      properties:
                                        nodes:
                                          items:
                                            type: string
                                          type: array
                                      required:
                                      - nodes
                                      type: object
                                  type: object
                                limits:
                                  description: Limits bounds the disruption. It applies
                                    to workers only.
                                  properties:
                                    concurrent:
                                      format: int32
                                      minimum: 1
                                      type: integer
                                  required:
                                  - concurrent
                                  type: object
                              required:
                              - discovery
                              type: object
                            workers:
                              description: TargetGroup is the controllers or the workers
                                of an update.
                              properties:
                                discovery:
                                  description: Discovery finds nodes by name, by label,
                                    or both.
                                  properties:
                                    selector:
                                      description: |-
                                        A label selector is a label query over a set of resources. The result of matchLabels and
                                        matchExpressions are ANDed. An empty label selector matches all objects. A null
                                        label selector matches no objects.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    static:
                                      description: StaticNodes lists nodes by name.
                                      properties:
                                        nodes:
                                          items:
                                            type: string
                                          type: array
                                      required:
                                      - nodes
                                      type: object
                                  type: object
                                limits:
                                  description: Limits bounds the disruption. It applies
                                    to workers only.
                                  properties:
                                    concurrent:
                                      format: int32
                                      minimum: 1
                                      type: integer
                                  required:
                                  - concurrent
                                  type: object
                              required:
                              - discovery
                              type: object
                          type: object
                        version:
                          minLength: 1
                          type: string
                      required:
                      - platforms
                      - targets
                      - version
                      type: object
                  required:
                  - update
                  type: object
                minItems: 1
                type: array
              id:
                description: ID is the user's name for the Plan. Changing it retries
                  a Plan that needs no other edit.
                type: string
            required:
            - commands
            - id
            type: object
          status:
            description: PlanStatus is the progress of the latest attempt.
            properties:
              attempt:
                description: Attempt names this attempt. Its signals carry the same
                  name.
                type: string
              commands:
                items:
                  description: CommandStatus is the progress of the command at the
                    same index in the spec.
                  properties:
                    controllers:
                      items:
                        description: Target is one node of a command.
                        properties:
                          message:
                            description: Message says why the node failed.
                            type: string
                          name:
                            type: string
                          state:
                            description: TargetState is how far one node has come,
                              as the Plan sees it.
                            type: string
                        required:
                        - name
                        - state
                        type: object
                      type: array
                    state:
                      description: PlanState is how far a Plan, or one of its commands,
                        has come.
                      type: string
                    workers:
                      items:
                        description: Target is one node of a command.
                        properties:
                          message:
                            description: Message says why the node failed.
                            type: string
                          name:
                            type: string
                          state:
                            description: TargetState is how far one node has come,
                              as the Plan sees it.
                            type: string
                        required:
                        - name
                        - state
                        type: object
                      type: array
                  required:
                  - state
                  type: object
                type: array
              message:
                description: Message says why the Plan failed, or what holds it up.
                type: string
              observedGeneration:
                format: int64
                type: integer
              state:
                description: PlanState is how far a Plan, or one of its commands,
                  has come.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
