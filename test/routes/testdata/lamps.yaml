apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: lamps.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: lamps, kind: Lamp}
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: ops, name: lighter, path: /convert}}}
  versions:
    - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {color: {type: string}, lit: {type: string}}}}}
    - {name: v1, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {colour: {type: string}, lit: {type: string}}}}}
