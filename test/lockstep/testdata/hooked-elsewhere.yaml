apiVersion: v1
kind: Service
metadata: {name: copier}
spec: {selector: {app: copier}, ports: [{name: metrics, port: 443, targetPort: 8443}, {name: hooks, port: 4443, targetPort: 10250}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: copier}
webhooks:
  - name: secrets.copier.test
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: default, name: copier, port: 4443, path: /validate}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]
