---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: runtimetaskgroups.upgrader.righting.test
spec:
  group: upgrader.righting.test
  names:
    kind: RuntimeTaskGroup
    listKind: RuntimeTaskGroupList
    plural: runtimetaskgroups
    singular: runtimetaskgroup
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: RuntimeTaskGroup is one attempt at a step. A retry makes another.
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
            description: GroupSpec is a step, and where each of its nodes begins.
            properties:
              commands:
                items:
                  description: Command is one thing that an agent does to its node.
                    Each is safe to repeat.
                  enum:
                  - fetch-kubeadm
                  - upgrade-apply
                  - upgrade-node
                  - upgrade-kubelet
                  - upgrade-kube-proxy
                  type: string
                type: array
              dryRun:
                type: boolean
              nodes:
                items:
                  description: NodeProgress is how far one node has come through a
                    step's commands.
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
              paused:
                description: Paused holds the group until its Operation has recorded
                  it.
                type: boolean
              step:
                type: string
              version:
                type: string
            required:
            - commands
            - nodes
            - step
            - version
            type: object
          status:
            description: GroupStatus is the record of a group's tasks. It outlives
              them.
            properties:
              message:
                type: string
              phase:
                description: Phase is the state of an Operation, a step, a group or
                  a task.
                type: string
              reason:
                description: Reason is the kind of a failure.
                type: string
              tasks:
                description: Tasks has an entry for each node, in the order of the
                  spec.
                items:
                  description: TaskRecord is what a group knows of one task.
                  properties:
                    completedCommands:
                      format: int32
                      minimum: 0
                      type: integer
                    message:
                      type: string
                    node:
                      type: string
                    phase:
                      description: Phase is the state of an Operation, a step, a group
                        or a task.
                      type: string
                    reason:
                      description: Reason is the kind of a failure.
                      type: string
                    uid:
                      description: UID is set before the task can run.
                      type: string
                  required:
                  - node
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
