@autopilot
Feature: An ordinary update
  Nothing goes wrong here. `righting chaos` starts from this scenario, and adds the faults.

  Background:
    Given a cluster
    And autopilot is installed
    And the artifact server offers "v1.29.1"
    And it always holds that at most one controller node is being updated
    And it always holds that no more workers are being updated than a Plan allowed
    And it always holds that no worker is updated before the controller nodes
    And it always holds that no node installs a binary that it has not verified
    And it always holds that no node restarts twice for one version
    And it always holds that a completed Plan has brought every target to its version
    And it always holds that a failed Plan signals no node until I act

  @chaos
  Scenario: Two controller nodes and a worker are updated
    Given 2 controller nodes running "v1.28.5"
    And the cluster's nodes are workers running "v1.28.5"
    And autopilot is running
    And when it stops and waits, its user does this:
      """
      When I give the Plan a new id if it has failed
      """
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
              platforms:
                linux-amd64:
                  url: http://artifacts/v1.29.1/binary
                  sha256: 9ddf4571909105f4c6db4a6691802b80a9c42dfcff211342a4efe98ff35ff170
                linux-arm64:
                  url: http://artifacts/v1.29.1/binary
                  sha256: 9ddf4571909105f4c6db4a6691802b80a9c42dfcff211342a4efe98ff35ff170
              targets:
                controllers:
                  discovery: {static: {nodes: [controller-1, controller-2]}}
                workers:
                  discovery: {static: {nodes: [node-1]}}
      """
    Then within 2m the Plan is Completed
    And within 1s every node's binary is "v1.29.1"
    And within 1s every ControlNode is in update phase Completed
    And within 1s Node "node-1" is in update phase Completed
    And within 1s Node "node-1" has no spec.unschedulable
