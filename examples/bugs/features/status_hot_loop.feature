Feature: A failing provider is retried with back-off
  Each of its errors has a new request id, and each change of status triggers a reconcile at once.
  Reported at https://github.com/external-secrets/external-secrets/pull/5247

  Scenario: The provider fails for two minutes
    Given a cluster
    And the CRD for ExternalSecret
    And the controller "operator" is running
    And a provider that fails for 2m
    And "operator" writes at most 20 times in any 1m
    When I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: ExternalSecret
      metadata: {name: token}
      spec: {key: token}
      """
    Then within 1m ExternalSecret "token" has status.phase "SyncFailed"
    And within 10m ExternalSecret "token" has status.phase "Synced"
    And Secret "token" exists
