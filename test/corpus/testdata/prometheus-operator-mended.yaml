controllers:
  prometheus-operator:
    main: github.com/prometheus-operator/prometheus-operator/cmd/operator@v0.94.2
    args: [--repair-policy-for-statefulsets=delete]
