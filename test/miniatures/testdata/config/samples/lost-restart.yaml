apiVersion: miniatures.righting.test/v1
kind: Flow
metadata:
  name: sample
spec:
  image: "righting.test/app:1"
  banner: "hello"
