Feature: An operator that lost its lease gets back to work
  Its workers stop with the lease. The process lives on, so nothing restarts it.
  Reported at https://github.com/kubermatic/machine-controller/issues/447

  Scenario: The API server is out of reach for longer than the renew deadline
    Given a cluster
    And the CRD for Machine
    And the controller "operator" is running
    And I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: Machine
      metadata: {name: first}
      spec: {}
      """
    And within 1m Machine "first" has status.phase "Running"
    When the link from "operator" to "main" is cut for 1m
    And I wait 1m
    And I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: Machine
      metadata: {name: second}
      spec: {}
      """
    Then within 5m Machine "second" has status.phase "Running"
