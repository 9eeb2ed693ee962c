namePrefix: echo-
resources: [operator.yaml, webhooks.yaml]
