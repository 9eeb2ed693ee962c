Feature: An object that could not be pruned is pruned later
  The operator knows what to prune from the inventory in its status.
  Reported at https://github.com/fluxcd/kustomize-controller/issues/1664

  Scenario: Deletes are denied for a while
    Given a cluster
    And the CRD for Kustomization
    And the controller "operator" is running
    And I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: Kustomization
      metadata: {name: shop}
      spec: {configMaps: [prices, banner]}
      """
    And within 1m Kustomization "shop" has status.phase "Ready"
    And ConfigMap "banner" exists
    And every delete of ConfigMap by "operator" fails with 403 for 2m
    When I set spec.configMaps of Kustomization "shop" to [prices]
    Then within 10m ConfigMap "banner" is gone
    And ConfigMap "prices" exists
