controllers:
  sealed-secrets:
    main: github.com/bitnami/sealed-secrets/cmd/controller@v0.40.0
    args: [--max-unseal-retries=100]
