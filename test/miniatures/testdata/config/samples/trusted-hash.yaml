apiVersion: miniatures.righting.test/v1
kind: Site
metadata:
  name: sample
spec:
  image: "righting.test/app:1"
  replicas: 2
