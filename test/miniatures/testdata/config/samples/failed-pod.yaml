apiVersion: miniatures.righting.test/v1
kind: PodSet
metadata:
  name: sample
spec:
  image: "righting.test/app:1"
  replicas: 2
