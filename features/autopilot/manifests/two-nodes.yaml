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
            sha256: 9ddf4571909105f4c6db4a6691802b80a9c42dfcff211342a4efe98ff35ff170
        targets:
          controllers:
            discovery: {static: {nodes: [controller-1, controller-2]}}
