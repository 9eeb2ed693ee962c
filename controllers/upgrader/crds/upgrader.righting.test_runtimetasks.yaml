---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: runtimetasks.upgrader.righting.test
spec:
  group: upgrader.righting.test
  names:
    kind: RuntimeTask
    listKind: RuntimeTaskList
    plural: runtimetasks
    singular: runtimetask
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: RuntimeTask is a list of commands for one node's agent.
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
            description: TaskSpec is the work, and how much of it earlier tasks have
              done.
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
              completedCommands:
                format: int32
                minimum: 0
                type: integer
              dryRun:
                type: boolean
              node:
                type: string
              paused:
                description: Paused holds the task until its group has recorded it.
                type: boolean
              version:
                type: string
            required:
            - commands
            - node
            - version
            type: object
          status:
            description: TaskStatus is the agent's report.
            properties:
              completedCommands:
                description: CompletedCommands includes those that earlier tasks completed.
                format: int32
                minimum: 0
                type: integer
              message:
                type: string
              phase:
                description: Phase is the state of an Operation, a step, a group or
                  a task.
                type: string
              reason:
                description: Reason is the kind of a failure.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
