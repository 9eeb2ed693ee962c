@upgrader
Feature: An ordinary upgrade
  Nothing goes wrong here. `righting chaos` starts from this scenario, and adds the faults.

  Background:
    Given a cluster with 2 nodes
    And the upgrader is installed
    And the cluster runs Kubernetes "v1.28.5", with 1 control-plane node
    And it always holds that at most one upgrade task is active
    And it always holds that the control plane has never skipped a minor version
    And it always holds that no kubelet has been ahead of the API server, or more than two minor versions behind
    And it always holds that a successful Operation has brought the whole cluster to its version
    And it always holds that no command that was recorded as complete has run again
    And it always holds that a failed Operation runs nothing until I ask for a retry

  @chaos @catches:upgrader/replan-drift
  Scenario: A control-plane node and a worker go up one minor version
    Given the upgrader is running
    And when it stops and waits, its user does this:
      """
      When I ask for a retry of any Operation that has failed
      """
    And a mistake in spec.upgrade.kubernetesVersion cannot be undone
    When I apply:
      """yaml
      apiVersion: upgrader.righting.test/v1alpha1
      kind: Operation
      metadata:
        name: up
      spec:
        upgrade:
          kubernetesVersion: v1.29.1
      """
    Then within 2m Operation "up" has status.phase "Succeeded"
    And within 1s the whole cluster is at Kubernetes "v1.29.1"
    And within 2m the number of RuntimeTask is 0
