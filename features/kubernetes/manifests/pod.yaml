apiVersion: v1
kind: Pod
metadata:
  name: app
spec:
  containers:
    - name: app
      image: righting.test/app:1
      command: [/workload, serve]
      readinessProbe:
        httpGet: {port: 8080}
        periodSeconds: 1
      resources:
        limits: {memory: 64Mi}
