apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: serving}
spec:
  secretName: serving
  dnsNames: [hook.default.svc]
  issuerRef: {name: issuer}
---
apiVersion: v1
kind: Secret
metadata:
  name: serving
  annotations: {cert-manager.io/certificate-name: serving}
data:
  ca.crt: Zmlyc3QgYXV0aG9yaXR5 # "first authority"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: hook
  annotations: {cert-manager.io/inject-ca-from: default/serving}
webhooks:
  - name: hook.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {namespace: default, name: hook}
