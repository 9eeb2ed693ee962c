apiVersion: miniatures.righting.test/v1
kind: Alert
metadata:
  name: sample
spec:
  value: "cpu-high"
