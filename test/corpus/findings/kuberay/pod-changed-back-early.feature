Feature: kuberay-operator recovers

  # Found by chaos, from "RayCluster". It fails the check same-end-state until the bug is fixed.
  @seed:1
  Scenario: RayCluster (changed back early)
    Given deadlines start 20m after the last fault stops
    And a cluster
    And "github.com/ray-project/kuberay/ray-operator@v1.5.0/config/default" is installed
    And the controller "kuberay-operator" is running
    When I apply "github.com/ray-project/kuberay/ray-operator@v1.5.0/config/samples/ray-cluster.sample.yaml"
    Then within 2m RayCluster "raycluster-kuberay" has status.state "ready"
    When I change spec.workerGroupSpecs[0].groupName of RayCluster "raycluster-kuberay" to "workergroua", and change it back after 10ms
    Then it recovers, and stays recovered for 5m
    And the end state is that of a run without faults, but for details
