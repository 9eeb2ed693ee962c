apiVersion: v1
kind: ConfigMap
metadata: {name: shared}
data: {mode: public}
---
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: shop}
spec:
  schema: {apiVersion: v1alpha1, kind: Shop, spec: {colour: string}}
  resources:
  - id: shared
    externalRef: {apiVersion: v1, kind: ConfigMap, metadata: {name: shared}}
  - id: page
    includeWhen: ['${shared.data.mode != "private"}']
    template:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: "${schema.metadata.name}-page"}
      data: {colour: "${schema.spec.colour}", mode: "${shared.data.mode}"}
---
apiVersion: kro.run/v1alpha1
kind: Shop
metadata: {name: shop}
spec: {colour: blue}
