apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: manners}
webhooks:
  - name: default.example.com
    clientConfig: {service: {namespace: ops, name: webhooks, path: /mutate--v1-configmap}}
    objectSelector: {matchLabels: {echo: "true"}}
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}]
    admissionReviewVersions: [v1]
    sideEffects: None
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: manners}
webhooks:
  - name: validate.example.com
    clientConfig: {service: {namespace: ops, name: webhooks, path: /validate--v1-configmap}}
    objectSelector: {matchLabels: {echo: "true"}}
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]
    admissionReviewVersions: [v1]
    sideEffects: None
