apiVersion: autopilot.righting.test/v1alpha1
kind: Plan
metadata:
  name: autopilot
spec:
  id: spring-update
  commands:
    - update:
        version: v1.29.1
        platforms:
          linux-amd64:
            url: http://artifacts/v1.29.1/binary
            sha256: 4f156295f01d7b9f444fd9741842bd47124a7a78e06b04652cdfcaf8c4954d78 # the last release's
        targets:
          controllers:
            discovery: {static: {nodes: [controller-1]}}
