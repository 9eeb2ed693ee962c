---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: operations.upgrader.righting.test
spec:
  group: upgrader.righting.test
  names:
    kind: Operation
    listKind: OperationList
    plural: operations
    singular: operation
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Operation asks for the cluster to be upgraded.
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
            description: OperationSpec is what the user asks for. An edit made after
              a failure is consent to go on.
            properties:
              executionMode:
                default: Auto
                description: ExecutionMode says whether commands are really run.
                enum:
                - Auto
                - DryRun
                type: string
              retry:
                description: Retry is raised to resume a failed Operation at the command
                  that failed.
                format: int32
                type: integer
              upgrade:
                description: Upgrade says where to go.
                properties:
                  kubernetesVersion:
                    description: KubernetesVersion has the form v1.29.1.
                    type: string
                required:
                - kubernetesVersion
                type: object
            required:
            - upgrade
            type: object
          status:
            description: OperationStatus holds the plan, and the record of what has
              been done. It outlives the groups and the tasks.
            properties:
              message:
                type: string
              observedGeneration:
                format: int64
                type: integer
              phase:
                description: Phase is the state of an Operation, a step, a group or
                  a task.
                type: string
              planned:
                description: |-
                  Planned says that the plan is stored, even if it has no steps. From then until it succeeds or is deleted, the
                  Operation has the cluster to itself.
                type: boolean
              reason:
                description: Reason is the kind of a failure.
                type: string
              steps:
                description: 'Steps run in this order, which is not that of their
                  names: v1.10 sorts before v1.9.'
                items:
                  description: Step is the same work on some nodes, one after another.
                  properties:
                    commands:
                      items:
                        description: Command is one thing that an agent does to its
                          node. Each is safe to repeat.
                        enum:
                        - fetch-kubeadm
                        - upgrade-apply
                        - upgrade-node
                        - upgrade-kubelet
                        - upgrade-kube-proxy
                        type: string
                      type: array
                    group:
                      description: Group is the group that is carrying out the step,
                        or that failed to.
                      properties:
                        name:
                          type: string
                        uid:
                          description: |-
                            UID is a type that holds unique ID values, including UUIDs.  Because we
                            don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                            intent and helps make sure that UIDs and names do not get conflated.
                          type: string
                      required:
                      - name
                      - uid
                      type: object
                    message:
                      type: string
                    name:
                      type: string
                    nodes:
                      items:
                        description: NodeProgress is how far one node has come through
                          a step's commands.
                        properties:
                          completedCommands:
                            format: int32
                            minimum: 0
                            type: integer
                          node:
                            type: string
                        required:
                        - node
                        type: object
                      type: array
                    phase:
                      description: Phase is the state of an Operation, a step, a group
                        or a task.
                      type: string
                    reason:
                      description: Reason is the kind of a failure.
                      type: string
                    version:
                      type: string
                  required:
                  - commands
                  - name
                  - nodes
                  - version
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'the Operation has been planned, so only spec.retry can change:
            delete it and create another'
          rule: '!has(oldSelf.status) || !has(oldSelf.status.planned) || (self.spec.upgrade
            == oldSelf.spec.upgrade && self.spec.executionMode == oldSelf.spec.executionMode)'
    served: true
    storage: true
    subresources:
      status: {}
