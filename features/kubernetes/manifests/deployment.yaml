apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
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
