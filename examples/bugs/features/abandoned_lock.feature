Feature: A lock does not outlive the process that took it
  An upgrade begins by recording itself as pending, and no upgrade may begin while one is.
  Reported at https://github.com/fluxcd/helm-controller/issues/644

  Scenario: The operator dies in the middle of an upgrade
    Given a cluster
    And the CRD for Release
    And the controller "operator" is running
    And I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: Release
      metadata: {name: shop}
      spec: {version: "1"}
      """
    And within 1m Release "shop" has status.phase "Deployed"
    And "operator" is killed after its next update of ConfigMap "shop-record"
    When I set spec.version of Release "shop" to "2"
    Then within 5m Release "shop" satisfies "self.status.observedGeneration == 2"
    And within 5m Release "shop" has status.phase "Deployed"
    And ConfigMap "shop" has data.version "2"
