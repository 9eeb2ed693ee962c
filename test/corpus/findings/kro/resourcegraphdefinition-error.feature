Feature: kro recovers

  # Found by chaos, from "Something". It fails the check same-end-state until the bug is fixed.
  @seed:1
  Scenario: Something (renamed, error)
    Given deadlines start 20m after the last fault stops
    And it may give up, if it says so
    And a cluster
    And "github.com/kubernetes-sigs/kro@v0.9.4/helm" is installed
    And the controller "kro" is running
    When I apply "github.com/kubernetes-sigs/kro@v0.9.4/examples/kubernetes/defaults"
    Then within 2m Something "my-instance-will-cel-functions" has condition Ready=True
    And within 2m ResourceGraphDefinition "somethings.kro.run" has condition Ready=True
    And I wait 10s
    Given the 5th get of CustomResourceDefinition "somethings.kro.run" by "kro" fails with 500
    When I set spec.schema.spec.element of ResourceGraphDefinition "somethings.kro.run" to "string | default=\"a\""
    Then I wait until nothing changes
    And the end state is that of a run without faults, but for details
