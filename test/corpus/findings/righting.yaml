# The operators whose findings lie in this folder.
controllers:
  kuberay-operator:
    main: github.com/ray-project/kuberay/ray-operator@v1.5.0
    workload: kuberay-operator
  prometheus-operator:
    main: github.com/prometheus-operator/prometheus-operator/cmd/operator@v0.94.2
    workload: prometheus-operator
  argo-rollouts:
    main: github.com/argoproj/argo-rollouts/cmd/rollouts-controller@v1.10.0
    workload: argo-rollouts
  reloader-reloader:
    main: github.com/stakater/Reloader@v1.4.22
    workload: reloader-reloader
  kro:
    main: github.com/kubernetes-sigs/kro/cmd/controller@v0.9.4
    workload: kro
  sealed-secrets:
    main: github.com/bitnami/sealed-secrets/cmd/controller@v0.40.0
    workload: sealed-secrets
  spark-operator-controller:
    main: github.com/kubeflow/spark-operator/v2/cmd/operator@v2.6.1
    workload: spark-operator-controller
  spark-operator-webhook:
    main: github.com/kubeflow/spark-operator/v2/cmd/operator@v2.6.1
    workload: spark-operator-webhook
  kustomize-controller:
    main: github.com/fluxcd/kustomize-controller@v1.9.6
    workload: kustomize-controller
