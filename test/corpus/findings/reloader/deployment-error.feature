Feature: reloader-reloader recovers

  # Found by chaos, from "Deployment". It fails the check same-end-state until the bug is fixed.
  @seed:1
  Scenario: Deployment (reconfigured, error)
    Given deadlines start 20m after the last fault stops
    And a cluster
    And "github.com/stakater/Reloader@v1.4.22/deployments/kubernetes/chart/reloader" is installed
    And the controller "reloader-reloader" is running
    When I apply "../../testdata/reloader.yaml"
    Then within 2m Deployment "shop" has condition Available=True
    Given the next list of Deployment by "reloader-reloader" fails with 500
    When I set data.colour of ConfigMap "settings" to "blua"
    Then I wait until nothing changes
    And the end state is that of a run without faults, but for details
