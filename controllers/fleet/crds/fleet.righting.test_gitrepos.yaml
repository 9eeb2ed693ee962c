---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: gitrepos.fleet.righting.test
spec:
  group: fleet.righting.test
  names:
    kind: GitRepo
    listKind: GitRepoList
    plural: gitrepos
    singular: gitrepo
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: GitRepo asks for the manifests in a Git repository to be deployed
          to a set of clusters.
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
            description: GitRepoSpec says where the manifests are and where they go.
            properties:
              branch:
                default: main
                type: string
              correctDrift:
                description: CorrectDrift undoes changes made in the downstream cluster.
                  Without it they are only shown, as Modified.
                type: boolean
              defaultNamespace:
                description: DefaultNamespace is for manifests that name none. It
                  is "default" by default.
                type: string
              paths:
                description: Paths are folders of the repository. Each becomes a Bundle.
                items:
                  type: string
                minItems: 1
                type: array
              paused:
                description: Paused stages new deployments and promotes none.
                type: boolean
              pollingInterval:
                description: PollingInterval is 15s by default.
                pattern: ^([0-9]{1,5}(ms|s|m|h)){1,4}$
                type: string
              repo:
                description: Repo is an http or https URL.
                type: string
              rolloutStrategy:
                description: RolloutStrategy limits how many clusters a change disturbs
                  at once. Percentages round down, to at least 1.
                properties:
                  autoPartitionSize:
                    anyOf:
                    - type: integer
                    - type: string
                    description: AutoPartitionSize splits a bundle of 200 clusters
                      or more. It is 25% by default.
                    pattern: ^[0-9]{1,3}%$
                    x-kubernetes-int-or-string: true
                  maxUnavailable:
                    anyOf:
                    - type: integer
                    - type: string
                    description: MaxUnavailable applies to the bundle and to each
                      partition. It is 100% by default.
                    pattern: ^[0-9]{1,3}%$
                    x-kubernetes-int-or-string: true
                  maxUnavailablePartitions:
                    description: MaxUnavailablePartitions is how many partitions may
                      be over their limit before later ones wait.
                    format: int32
                    minimum: 0
                    type: integer
                type: object
              targets:
                description: 'Targets are alternatives: a cluster that matches any
                  of them gets the bundle.'
                items:
                  description: Target names a cluster or a group. With both, a cluster
                    must match both; with neither, every cluster matches.
                  properties:
                    clusterGroup:
                      type: string
                    clusterName:
                      type: string
                  type: object
                type: array
            required:
            - paths
            - repo
            type: object
          status:
            description: GitRepoStatus is the result of the last poll, and a roll-up
              of the repository's BundleDeployments.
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
              desiredReadyClusters:
                format: int32
                type: integer
              poll:
                description: Poll is the result of a look at the repository.
                properties:
                  commit:
                    description: Commit is the last one that was turned into Bundles.
                    type: string
                  error:
                    description: Error says why the Bundles may be behind the repository.
                    type: string
                  observedGeneration:
                    description: ObservedGeneration is the generation of the spec
                      that was polled.
                    format: int64
                    type: integer
                type: object
              readyClusters:
                format: int32
                type: integer
              state:
                description: State says in one word how a deployment, or the worst
                  of many, is doing.
                type: string
              summary:
                description: Summary counts assessments.
                properties:
                  counts:
                    additionalProperties:
                      format: int32
                      type: integer
                    type: object
                  desiredReady:
                    format: int32
                    type: integer
                  nonReady:
                    description: NonReady holds the worst ten.
                    items:
                      description: Assessment is the controller's reading of one bundle
                        on one cluster.
                      properties:
                        bundle:
                          type: string
                        cluster:
                          type: string
                        deploymentID:
                          description: DeploymentID is the deployment that was wanted
                            there when the assessment was made.
                          type: string
                        details:
                          description: Details are the agent's lines on objects that
                            are modified or not ready.
                          items:
                            type: string
                          type: array
                        error:
                          description: Error is the agent's own text.
                          type: string
                        state:
                          description: State says in one word how a deployment, or
                            the worst of many, is doing.
                          type: string
                      required:
                      - bundle
                      - cluster
                      - state
                      type: object
                    type: array
                required:
                - desiredReady
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
