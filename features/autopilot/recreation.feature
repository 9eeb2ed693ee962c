@autopilot
Feature: Deleting a Plan and creating it again
  A signal stays on its node after the Plan that sent it has gone. A new Plan must not take it for its own, though it
  may have the same id, and though its generation is 1 again.

  Background:
    Given a cluster
    And autopilot is installed
    And the artifact server offers "v1.29.1"
    And autopilot looks at its nodes every 500ms
    And an updated node takes 300ms to restart
    And 1 controller node running "v1.28.5"
    And autopilot is running
    And it always holds that at most one controller node is being updated
    And it always holds that no more workers are being updated than a Plan allowed
    And it always holds that no worker is updated before the controller nodes
    And it always holds that no node installs a binary that it has not verified
    And it always holds that no node restarts twice for one version
    And it always holds that a completed Plan has brought every target to its version
    And it always holds that a failed Plan signals no node until I act

  @catches:autopilot/stale-signal-adopted
  Scenario: A failed Plan is recreated with the same id
    When I apply "manifests/one-node-wrong-checksum.yaml"
    Then within 30s the Plan is ApplyFailed
    When I delete Plan "autopilot"
    And I apply "manifests/one-node.yaml"
    Then within 30s the Plan is Completed
    And every node's binary is "v1.29.1"

  @catches:autopilot/stale-signal-adopted
  Scenario: A Plan that was right is recreated unchanged, after its download failed
    Given the next download fails with 503
    When I apply "manifests/one-node.yaml"
    Then within 30s the Plan is ApplyFailed
    When I delete and recreate Plan "autopilot"
    Then within 30s the Plan is Completed
    And every node's binary is "v1.29.1"

  @catches:autopilot/stale-signal-adopted
  Scenario: The id of a completed Plan is used for the next release
    Given the artifact server offers "v1.30.0"
    When I apply "manifests/one-node.yaml"
    Then within 30s the Plan is Completed
    When I delete Plan "autopilot"
    And I apply:
      """yaml
      apiVersion: autopilot.righting.test/v1alpha1
      kind: Plan
      metadata:
        name: autopilot
      spec:
        id: spring-update
        commands:
          - update:
              version: v1.30.0
              platforms:
                linux-amd64:
                  url: http://artifacts/v1.30.0/binary
                  sha256: 1f4d55fea8260dfa5726917836490d0842541dd0d101cde3a5321b65efe4b3ff
              targets:
                controllers:
                  discovery: {static: {nodes: [controller-1]}}
      """
    Then within 30s the Plan is Completed
    And every node's binary is "v1.30.0"

  @defect:autopilot/plan-edit-ignored @defect:autopilot/stale-signal-adopted
  Scenario: Deleting the Plan and the annotations works even with upstream's two defects
    When I apply "manifests/one-node-wrong-checksum.yaml"
    Then within 30s the Plan is ApplyFailed
    When I delete Plan "autopilot"
    And I remove the signal annotation from every node
    And I apply "manifests/one-node.yaml"
    Then within 30s the Plan is Completed
    And every node's binary is "v1.29.1"
