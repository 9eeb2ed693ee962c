Feature: cainjector keeps a webhook's CA bundle up to date

  Background:
    Given a cluster
    And the Certificate CRD is installed
    And the controller "cainjector" is running
    When I apply "hook.yaml"
    Then within 1m ValidatingWebhookConfiguration "hook" has webhooks[0].clientConfig.caBundle "Zmlyc3QgYXV0aG9yaXR5"
    # Its own write wakes it once more, and that pass would meet the faults below.
    When I wait 2s

  @chaos
  Scenario: The authority is rotated
    When I set data["ca.crt"] of Secret "serving" to "c2Vjb25kIGF1dGhvcml0eQ=="
    Then within 1m ValidatingWebhookConfiguration "hook" has webhooks[0].clientConfig.caBundle "c2Vjb25kIGF1dGhvcml0eQ=="

  Scenario: A rotation survives a crash, and then a failed write
    Given "cainjector" is killed before its next patch of ValidatingWebhookConfiguration "hook"
    And the next 2 patches of ValidatingWebhookConfiguration by "cainjector" fail with 500
    When I set data["ca.crt"] of Secret "serving" to "c2Vjb25kIGF1dGhvcml0eQ=="
    Then within 1m ValidatingWebhookConfiguration "hook" has webhooks[0].clientConfig.caBundle "c2Vjb25kIGF1dGhvcml0eQ=="
    And it recovers, and stays recovered for 2s

  Scenario: A rotation is seen late
    Given "cainjector" sees no changes to Secret for 2s
    When I set data["ca.crt"] of Secret "serving" to "c2Vjb25kIGF1dGhvcml0eQ=="
    Then within 1m ValidatingWebhookConfiguration "hook" has webhooks[0].clientConfig.caBundle "c2Vjb25kIGF1dGhvcml0eQ=="

  # It takes a 403 to mean that the Secret is outside its namespace, and does not try again.
  @known-bug
  Scenario: A rotation survives one refused read
    Given the next get of Secret "serving" by "cainjector" fails with 403
    When I set data["ca.crt"] of Secret "serving" to "c2Vjb25kIGF1dGhvcml0eQ=="
    Then within 10s ValidatingWebhookConfiguration "hook" has webhooks[0].clientConfig.caBundle "c2Vjb25kIGF1dGhvcml0eQ=="
