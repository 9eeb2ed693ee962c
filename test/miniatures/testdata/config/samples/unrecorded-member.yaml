apiVersion: miniatures.righting.test/v1
kind: Quorum
metadata:
  name: sample
spec:
  image: "righting.test/app:1"
