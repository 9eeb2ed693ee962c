@installer
Feature: A revision goes to one node at a time

  Background:
    Given a cluster "main" with 2 nodes
    And the installer is running
    And it always holds that at most one node has a target
    And it always holds that each node is idle or has a target above its current revision
    And it always holds that no node's current revision falls
    And it always holds that a revision becomes current only once its operand has been ready there
    And it always holds that a revision is on trial on at most one node
    And the operand has been rolled out with image "righting.test/operand:1"

  Scenario: The old operand is still ready, and is not taken for the new one
    Given pods with image "righting.test/operand:2" never become ready
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 10s "node-1" is installing revision 2
    And within 1m Pod "operand-node-1" satisfies "self.metadata.labels.revision == '2' && self.status.phase == 'Running'"
    And for 5s "node-1" is installing revision 2
    And "node-2" is idle at revision 1

  Scenario: A revision whose operand crashes stays on one node, and the next revision mends it
    Given pods with image "righting.test/operand:broken" crash on start
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:broken
    Then within 1m "node-1" has given up revision 2, saying "crashed on start"
    And StaticPodSet "operand" has condition NodeInstallerDegraded=True
    And for 5s "node-2" is idle at revision 1
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 2m every node runs the latest revision, with image "righting.test/operand:2"
    And StaticPodSet "operand" has condition NodeInstallerDegraded=False

  Scenario: An operand that recovers by itself frees the rollout
    Given pods with image "righting.test/operand:2" crash on start
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 1m "node-1" has given up revision 2, saying "crashed on start"
    When pods with image "righting.test/operand:2" run normally again
    Then within 3m every node runs the latest revision, with image "righting.test/operand:2"

  Scenario: A newer revision overtakes an installer that has not finished
    Given the next pod with image "righting.test/installer:1" never finishes
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:3
    Then within 30s Pod "operand-installer-2-node-1" has status.phase "Running"
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 90s every node runs the latest revision, with image "righting.test/operand:2"

  Scenario: A set that is made anew does not take the old operands for its own
    When I delete StaticPodSet "operand"
    Then within 30s ConfigMap "operand-1" is gone
    When I apply:
      """
      apiVersion: installer.righting.test/v1alpha1
      kind: StaticPodSet
      metadata: {name: operand}
      spec: {image: righting.test/operand:2}
      """
    Then within 2m every node runs the latest revision, with image "righting.test/operand:2"

  @virtual-time
  Scenario: An unhealthy node goes first
    When node "node-2" goes offline
    Then within 2m Pod "operand-node-2" has condition Ready=False
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 10s "node-2" is installing revision 2
    And for 10m "node-1" is idle at revision 1
    When node "node-2" comes back
    Then within 5m every node runs the latest revision, with image "righting.test/operand:2"

  Scenario: An operator that reads a stale status starts no second node
    Given the next pod with image "righting.test/installer:1" never finishes
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 30s Pod "operand-installer-2-node-1" has status.phase "Running"
    When "installer" sees no changes to StaticPodSet for 20s
    And pods with image "righting.test/installer:1" run normally again
    Then within 2m every node runs the latest revision, with image "righting.test/operand:2"

  Scenario: The operator is killed just after it has created an installer
    Given "installer" is killed after its next create of Pod
    When I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then within 2m every node runs the latest revision, with image "righting.test/operand:2"

  Scenario: An unmanaged operand is left alone
    When I set spec.managementState of StaticPodSet "operand" to Unmanaged
    And I set spec.image of StaticPodSet "operand" to righting.test/operand:2
    Then for 5s "node-1" is idle at revision 1
    When I set spec.managementState of StaticPodSet "operand" to Managed
    Then within 2m every node runs the latest revision, with image "righting.test/operand:2"
