---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: staticpodsets.installer.righting.test
spec:
  group: installer.righting.test
  names:
    kind: StaticPodSet
    listKind: StaticPodSetList
    plural: staticpodsets
    singular: staticpodset
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: StaticPodSet keeps a static pod, the operand, on every node,
          and updates it one node at a time.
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
            description: Spec is what the user wants.
            properties:
              image:
                description: Image is the operand's. Each change of it makes a new
                  revision.
                pattern: ^\S+$
                type: string
              managementState:
                default: Managed
                description: ManagementState says whether the operator may act.
                enum:
                - Managed
                - Unmanaged
                type: string
            required:
            - image
            type: object
          status:
            description: Status is the state of the rollout.
            properties:
              conditions:
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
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
              latestAvailableRevision:
                format: int32
                type: integer
              latestManifestHash:
                description: LatestManifestHash identifies the content of the latest
                  revision.
                type: string
              nodeStatuses:
                items:
                  description: NodeStatus is one node's part in the rollout. Revision
                    0 means none.
                  properties:
                    attempts:
                      description: Attempts counts the installer pods for the target.
                        It is written before each, so back-off survives a restart.
                      format: int32
                      type: integer
                    currentRevision:
                      description: CurrentRevision is the last one whose operand became
                        ready here.
                      format: int32
                      type: integer
                    lastAttemptTime:
                      format: date-time
                      type: string
                    lastFailedRevision:
                      description: LastFailedRevision halts the whole rollout for
                        as long as it is the latest.
                      format: int32
                      type: integer
                    lastFailedRevisionErrors:
                      items:
                        type: string
                      type: array
                    nodeName:
                      type: string
                    targetRevision:
                      description: TargetRevision is being installed.
                      format: int32
                      type: integer
                  required:
                  - currentRevision
                  - lastFailedRevision
                  - nodeName
                  - targetRevision
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - nodeName
                x-kubernetes-list-type: map
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
