{apiVersion: v1, kind: Namespace, metadata: {name: system}}
---
{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: self, namespace: system}, spec: {selfSigned: {}}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: root, namespace: system}
spec: {secretName: root, isCA: true, commonName: root, duration: 8760h, issuerRef: {name: self}}
---
{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: root, namespace: system}, spec: {ca: {secretName: root}}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: serving, namespace: system}
spec: {secretName: serving, dnsNames: [hooks.system.svc], duration: 3h, issuerRef: {name: root, kind: Issuer}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: hooks
  annotations: {cert-manager.io/inject-ca-from: system/serving}
webhooks:
  - {name: a.righting.test, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: hooks, namespace: system}}}
  - {name: b.righting.test, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://127.0.0.1:1/", caBundle: b3Vycw==}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.righting.test
  annotations: {cert-manager.io/inject-ca-from: system/serving}
spec:
  group: righting.test
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: hooks, namespace: system}}}
