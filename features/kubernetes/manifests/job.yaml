apiVersion: batch/v1
kind: Job
metadata:
  name: work
spec:
  backoffLimit: 1
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: righting.test/app:1
          command: [/workload, succeed, --after, 1s]
