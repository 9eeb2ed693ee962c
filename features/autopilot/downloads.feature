@autopilot
Feature: Downloads that go wrong
  A node installs nothing but the binary that the Plan describes, and the Plan says what went wrong.

  Background:
    Given a cluster
    And autopilot is installed
    And the artifact server offers "v1.29.1"
    And autopilot looks at its nodes every 500ms
    And an updated node takes 300ms to restart
    And 1 controller node running "v1.28.5"
    And it always holds that at most one controller node is being updated
    And it always holds that no more workers are being updated than a Plan allowed
    And it always holds that no worker is updated before the controller nodes
    And it always holds that no node installs a binary that it has not verified
    And it always holds that no node restarts twice for one version
    And it always holds that a completed Plan has brought every target to its version
    And it always holds that a failed Plan signals no node until I act

  Scenario Outline: A download <goes wrong>, and the same Plan is tried again under a new id
    Given autopilot gives up a download after 2s
    And autopilot is running
    And the next download <goes wrong>
    When I apply "manifests/one-node.yaml"
    Then within 30s the Plan is ApplyFailed
    And the Plan says "<reason>"
    And every node's binary is "v1.28.5"
    When I set spec.id of Plan "autopilot" to "second-try"
    Then within 30s the Plan is Completed
    And every node's binary is "v1.29.1"

    Examples:
      | goes wrong     | reason                   |
      | is corrupted   | checksum mismatch        |
      | is truncated   | FailedDownload           |
      | fails with 503 | 503 Service Unavailable  |
      | stalls         | did not arrive within 2s |

  Scenario: The URL and the checksum are those of another release
    Given the artifact server offers "v1.30.0"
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
              platforms:
                linux-amd64:
                  url: http://artifacts/v1.30.0/binary
                  sha256: 1f4d55fea8260dfa5726917836490d0842541dd0d101cde3a5321b65efe4b3ff
              targets:
                controllers:
                  discovery: {static: {nodes: [controller-1]}}
      """
    Then within 30s the Plan is ApplyFailed
    And the Plan says "is version v1.30.0, and the Plan asks for v1.29.1"
    And every node's binary is "v1.28.5"

  Scenario: The first attempt's download fails after the second attempt has begun
    Given autopilot is running
    And it never happens that the Plan is ApplyFailed
    And the next download stalls
    When I apply "manifests/one-node.yaml"
    Then within 30s ControlNode "controller-1" is in update phase Downloading
    When I set spec.id of Plan "autopilot" to "second-try"
    Then within 30s ControlNode "controller-1" is in update phase Signalled
    When the stalled download breaks off
    Then within 30s the Plan is Completed
    And every node's binary is "v1.29.1"
