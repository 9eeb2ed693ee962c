@autopilot
Feature: Crashes and outages during an update
  All progress is kept in the cluster, so whoever starts next carries on from there.

  Background:
    Given a cluster
    And autopilot is installed
    And the artifact server offers "v1.29.1"
    And autopilot looks at its nodes every 500ms
    And an updated node takes 300ms to restart
    And it always holds that at most one controller node is being updated
    And it always holds that no more workers are being updated than a Plan allowed
    And it always holds that no worker is updated before the controller nodes
    And it always holds that no node installs a binary that it has not verified
    And it always holds that no node restarts twice for one version
    And it always holds that a completed Plan has brought every target to its version
    And it always holds that a failed Plan signals no node until I act

  Scenario: The Plan controller dies between signalling a node and recording that it did
    Given 3 controller nodes running "v1.28.5"
    And an updated node takes 2s to restart
    And autopilot is running
    And "autopilot" is killed after its next patch of ControlNode
    When I apply "manifests/three-nodes.yaml"
    Then within 1m the Plan is Completed
    And every node's binary is "v1.29.1"

  Scenario: A signal meets a write conflict
    Given 1 controller node running "v1.28.5"
    And autopilot is running
    And the next patch of ControlNode by "autopilot" fails with 409
    When I apply "manifests/one-node.yaml"
    Then within 30s the Plan is Completed
    And every node's binary is "v1.29.1"

  Scenario: An agent dies during a forced update, and its node restarts only once
    Given 1 controller node running "v1.29.1"
    And an updated node takes 2s to restart
    And autopilot is running
    When I apply:
      """yaml
      apiVersion: autopilot.righting.test/v1alpha1
      kind: Plan
      metadata:
        name: autopilot
      spec:
        id: spring-update
        commands:
          - update:
              version: v1.29.1
              forceUpdate: true
              platforms:
                linux-amd64:
                  url: http://artifacts/v1.29.1/binary
                  sha256: 9ddf4571909105f4c6db4a6691802b80a9c42dfcff211342a4efe98ff35ff170
              targets:
                controllers:
                  discovery: {static: {nodes: [controller-1]}}
      """
    Then within 30s ControlNode "controller-1" is in update phase Restart
    When "controller-1-agent" is killed
    And I set spec.id of Plan "autopilot" to "second-try"
    Then within 30s the Plan is Completed
    And the nodes have restarted 1 time in all

  Scenario: No controller node is taken down while another does not answer
    Given 2 controller nodes running "v1.28.5"
    And autopilot gives up a readiness probe after 1s
    And autopilot is running
    When service "controller-2" goes silent
    And I apply "manifests/two-nodes.yaml"
    Then within 30s the Plan says "waiting for controller-2 to be ready"
    And for 2s the Plan shows 2 nodes as SignalPending
    When service "controller-2" comes back
    Then within 30s the Plan is Completed
    And every node's binary is "v1.29.1"

  Scenario: A node is removed before it reports
    Given 1 controller node running "v1.28.5"
    And autopilot is running
    And "controller-1-agent" is stopped
    When I apply "manifests/one-node.yaml"
    Then within 30s the Plan shows 1 node as SignalSent
    When I delete ControlNode "controller-1"
    Then within 30s the Plan is MissingSignalNode
    And the Plan says "controller-1: the node was removed"

  @virtual-time
  Scenario: The leader dies, and its standby finishes the Plan
    Given 2 controller nodes running "v1.28.5"
    And autopilot's leader holds its lease for 24s
    And autopilot is running as "leader", with leader election
    When I apply "manifests/two-nodes.yaml"
    Then within 30s the Plan shows 1 node as SignalSent
    When autopilot is running as "standby", with leader election
    And "leader" is killed for 1h
    Then for 15s the Plan shows 0 nodes as SignalCompleted
    And within 1m the Plan is Completed
    And every node's binary is "v1.29.1"
