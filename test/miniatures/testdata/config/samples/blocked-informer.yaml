apiVersion: v1
kind: Secret
metadata:
  name: sample-tls
stringData:
  certificate: not-a-real-one
---
apiVersion: miniatures.righting.test/v1
kind: Gateway
metadata:
  name: sample
spec:
  host: "shop.example.com"
  tlsSecret: "sample-tls"
