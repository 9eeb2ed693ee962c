apiVersion: upgrader.righting.test/v1alpha1
kind: Operation
metadata:
  name: up
spec:
  upgrade:
    kubernetesVersion: v1.29.1
