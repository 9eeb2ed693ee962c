apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gadgets.example.com
spec:
  group: example.com
  scope: Cluster
  names: {plural: gadgets, kind: Gadget, categories: [toys]}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              default: {}
              properties:
                size: {x-kubernetes-int-or-string: true, default: 1}
                note: {type: string, nullable: true, maxLength: 5}
                tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                limits: {type: object, additionalProperties: {type: number}}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
