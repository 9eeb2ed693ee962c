apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget, shortNames: [wd]}
  versions:
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          description: The old version.
          properties: &properties
            spec:
              type: object
              x-kubernetes-validations:
                - {rule: "self.replicas <= self.max", message: too many}
              properties:
                replicas: {type: integer, minimum: 0, default: 1}
                max: {type: integer, default: 10}
                colour: {type: string, enum: [red, green, blue]}
                tier:
                  type: string
                  x-kubernetes-validations:
                    - {rule: "self == oldSelf", message: is immutable}
                parts:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      weight: {type: number, default: 1}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                embedded: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
            status:
              type: object
              properties:
                replicas: {type: integer}
                phase: {type: string}
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
      selectableFields:
        - jsonPath: .spec.colour
      additionalPrinterColumns:
        - {name: Colour, type: string, jsonPath: .spec.colour}
      schema:
        openAPIV3Schema: {type: object, properties: *properties}
