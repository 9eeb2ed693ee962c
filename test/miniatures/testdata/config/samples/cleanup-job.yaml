apiVersion: miniatures.righting.test/v1
kind: Backup
metadata:
  name: sample
spec:
  image: "righting.test/app:1"
