Feature: kuberay-operator recovers

  # Found by chaos, from "RayCluster". It fails the check same-end-state until the bug is fixed.
  @seed:1
  Scenario: RayCluster (mistake)
    Given deadlines start 20m after the last fault stops
    And a cluster
    And "github.com/ray-project/kuberay/ray-operator@v1.5.0/config/default" is installed
    And the controller "kuberay-operator" is running
    When I first get spec.headGroupSpec.template.spec.containers[0].ports[0].containerPort of RayCluster "raycluster-kuberay" wrong, as 6380, and correct it after 2m
    And I apply "github.com/ray-project/kuberay/ray-operator@v1.5.0/config/samples/ray-cluster.sample.yaml"
    Then I wait until nothing changes
    And the end state is that of a run without faults, but for details
