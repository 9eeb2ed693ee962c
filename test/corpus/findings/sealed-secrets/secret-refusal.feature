Feature: sealed-secrets recovers

  # Found by chaos, from "SealedSecret". It fails the check converges until the bug is fixed.
  @seed:1
  Scenario: SealedSecret (refusal)
    Given deadlines start 20m after the last fault stops
    And a cluster
    And "sealed/key.yaml" is installed
    And "github.com/bitnami/sealed-secrets@v0.40.0/helm/sealed-secrets" is installed
    And the controller "sealed-secrets" is running
    When the next create of Secret "login" by "sealed-secrets" fails with 403, and so does every one for 2m
    And I apply "sealed/sample.yaml"
    Then within 2m SealedSecret "login" has condition Synced=True
    And it recovers, and stays recovered for 5m
