# The operator as it was installed in the report: its role leaves out a kind that it reads.
apiVersion: v1
kind: ServiceAccount
metadata: {name: blocked-informer, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: blocked-informer}
rules:
  - {apiGroups: [miniatures.righting.test], resources: [gateways, gateways/status], verbs: ["*"]}
  - {apiGroups: [""], resources: [configmaps], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: blocked-informer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: blocked-informer}
subjects: [{kind: ServiceAccount, name: blocked-informer, namespace: default}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: blocked-informer, namespace: default}
spec:
  selector: {matchLabels: {app: blocked-informer}}
  template:
    metadata: {labels: {app: blocked-informer}}
    spec:
      serviceAccountName: blocked-informer
      containers: [{name: manager, image: "manager:latest"}]
