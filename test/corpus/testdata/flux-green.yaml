apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop}
spec:
  interval: 5m
  prune: true
  path: ./green
  targetNamespace: default
  sourceRef: {kind: GitRepository, name: shop}
