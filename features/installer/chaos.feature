@installer
Feature: An ordinary rollout
  Nothing goes wrong here. `righting chaos` starts from this scenario, and adds the faults.

  @chaos
  Scenario: A new image reaches both nodes
    Given a cluster "main" with 2 nodes
    And the installer is running
    And it always holds that at most one node has a target
    And it always holds that each node is idle or has a target above its current revision
    And it always holds that no node's current revision falls
    And it always holds that a revision becomes current only once its operand has been ready there
    And it always holds that a revision is on trial on at most one node
    And the operand has been rolled out with image "righting.test/operand:1"
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 2m every node runs the latest revision, with image "righting.test/operand:2"
    And within 10s StaticPodSet "operand" has condition NodeInstallerProgressing=False
    And within 10s StaticPodSet "operand" has condition NodeInstallerDegraded=False
    And within 10s the number of ConfigMap labelled "installer.righting.test/role=revision" is 1
    And every ConfigMap labelled "installer.righting.test/role=revision" has data["pod.yaml"] containing "righting.test/operand:2"
