@installer
Feature: An installer that does not get through is tried again
  The node keeps its target meanwhile, so that no other node starts, and the revision is not held against it.

  Background:
    Given a cluster "main" with 2 nodes
    And the installer is running
    And it always holds that at most one node has a target
    And it always holds that each node is idle or has a target above its current revision
    And it always holds that no node's current revision falls
    And it always holds that a revision becomes current only once its operand has been ready there
    And it always holds that a revision is on trial on at most one node
    And the operand has been rolled out with image "righting.test/operand:1"
    And it always holds that no node has given up a revision

  Scenario: The pod cannot be created, so no event announces it
    Given the next create of Pod by "installer" fails with a network error
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 10s StaticPodSet "operand" has condition InstallerControllerDegraded=True
    And within 2m every node runs the latest revision, with image "righting.test/operand:2"
    And StaticPodSet "operand" has condition InstallerControllerDegraded=False

  Scenario: The installer is OOM-killed, and leaves no message
    Given the next pod with image "righting.test/installer:1" is OOM-killed
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 30s Pod "operand-installer-2-node-1" has status.phase "Failed"
    And within 2m every node runs the latest revision, with image "righting.test/operand:2"

  @catches:installer/vanished-installer-wedges
  Scenario: No other node starts while one waits for its second installer
    Given the next Pod created by "installer" vanishes at once
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 10s "node-1" is installing revision 2
    And for 5s "node-1" is installing revision 2
    And "node-2" is idle at revision 1
    And within 2m every node runs the latest revision, with image "righting.test/operand:2"

  @virtual-time @catches:installer/recreate-without-backoff
  Scenario: An installer that vanishes again and again is retried with back-off
    Given pods with image "righting.test/installer:1" vanish
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then for 30m "installer" writes at most 20 times in any 1m
    And "node-1" is installing revision 2
    And StaticPodSet "operand" has condition NodeInstallerDegraded=True
    And "node-2" is idle at revision 1

  @virtual-time
  Scenario: The rollout ends once installers stop vanishing
    Given pods with image "righting.test/installer:1" vanish for 10m
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 25m every node runs the latest revision, with image "righting.test/operand:2"
    And StaticPodSet "operand" has condition NodeInstallerDegraded=False

  @virtual-time
  Scenario: An installer that hangs is ended and replaced
    Given the next pod with image "righting.test/installer:1" never finishes
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 10s "node-1" is installing revision 2
    And for 100s "node-1" is installing revision 2
    And within 2m every node runs the latest revision, with image "righting.test/operand:2"

  Scenario: The installer vanishes after it has written the manifest
    Given pods with image "righting.test/operand:2" never become ready
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 30s Pod "operand-node-1" has metadata.labels.revision "2"
    When I delete Pod "operand-installer-2-node-1"
    Then for 15s "node-1" is installing revision 2
    When pods with image "righting.test/operand:2" run normally again
    Then within 2m every node runs the latest revision, with image "righting.test/operand:2"
    And Pod "operand-node-1" satisfies "self.status.containerStatuses[0].restartCount == 0"
