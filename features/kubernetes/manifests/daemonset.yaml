apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector:
    matchLabels: {app: agent}
  template:
    metadata:
      labels: {app: agent}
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
