apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  replicas: 2
  serviceName: db
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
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
