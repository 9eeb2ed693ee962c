Feature: kuberay-operator recovers

  # Found by chaos, from "RayCluster 2". It fails the check same-end-state until the bug is fixed.
  @seed:1
  Scenario: RayCluster 2 (stale restart)
    Given deadlines start 20m after the last fault stops
    And it may give up, if it says so
    And a cluster
    And "github.com/ray-project/kuberay/ray-operator@v1.5.0/config/default" is installed
    And the controller "kuberay-operator" is running
    When I apply "github.com/ray-project/kuberay/ray-operator@v1.5.0/config/samples/ray-cluster.volcano-scheduler.yaml"
    Then within 2m RayCluster "test-cluster-0" has status.state "ready"
    When "kuberay-operator" is restarted onto a view of Pod from 4 changes ago for 30s
    Then it recovers, and stays recovered for 5m
    And the end state is that of a run without faults, but for details
