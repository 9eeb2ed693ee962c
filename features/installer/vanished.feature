@installer
Feature: An installer pod vanishes
  The operator creates an installer pod and reads it back. If the pod is deleted in between, nothing is known about
  the revision, so the only right thing is to try again.

  @headline @catches:installer/vanished-installer-wedges
  Scenario: The installer pod vanishes as soon as it is created, and the rollout still ends
    Given a cluster "main" with 2 nodes
    And the installer first retries after 1s
    And the installer is running
    And it always holds that at most one node has a target
    And it always holds that a revision becomes current only once its operand has been ready there
    And the operand has been rolled out with image "righting.test/operand:1"
    And the next Pod created by "installer" vanishes at once
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 90s every node runs the latest revision, with image "righting.test/operand:2"
    And StaticPodSet "operand" has condition NodeInstallerProgressing=False
    And StaticPodSet "operand" has condition NodeInstallerDegraded=False
