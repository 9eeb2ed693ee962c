# From Kubernetes 1.37 on, a StatefulSet under the operator's default policy, Parallel, replaces a broken pod by itself.
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: shop}
spec: {podManagementPolicy: OrderedReady}
