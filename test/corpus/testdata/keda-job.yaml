apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: report}
spec:
  jobTargetRef:
    template:
      spec:
        restartPolicy: Never
        containers: [{name: report, image: "report:1"}]
  triggers:
  - type: cron
    metadata: {timezone: UTC, start: "0 22 31 12 *", end: "0 23 31 12 *", desiredReplicas: "1"}
