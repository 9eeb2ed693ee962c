@autopilot
Feature: Correcting a Plan that failed
  A mistake in a Plan stops the update at the first node. Correcting the Plan is all that it takes to carry on.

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

  @headline @catches:autopilot/plan-edit-ignored
  Scenario: A wrong checksum is corrected
    Given 3 controller nodes running "v1.28.5"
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
                  url: http://artifacts/v1.29.1/binary
                  sha256: 4f156295f01d7b9f444fd9741842bd47124a7a78e06b04652cdfcaf8c4954d78 # the last release's
              targets:
                controllers:
                  discovery: {static: {nodes: [controller-1, controller-2, controller-3]}}
      """
    Then within 30s the Plan is ApplyFailed
    And the Plan shows 1 node as SignalApplyFailed
    And the Plan shows 2 nodes as SignalPending
    And the Plan says "checksum mismatch"
    And every node's binary is "v1.28.5"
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
              targets:
                controllers:
                  discovery: {static: {nodes: [controller-1, controller-2, controller-3]}}
      """
    Then within 30s the Plan is Completed
    And every node's binary is "v1.29.1"

  @catches:autopilot/resignal-on-resource-version
  Scenario: A failed Plan stays failed while nobody touches it
    Given 1 controller node running "v1.28.5"
    And autopilot is running
    When I apply "manifests/one-node-wrong-checksum.yaml"
    Then within 30s the Plan is ApplyFailed
    When "autopilot" is restarted
    Then for 3s the Plan is ApplyFailed

  @catches:autopilot/plan-edit-ignored
  Scenario: A misspelt node is corrected
    Given 2 controller nodes running "v1.28.5"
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
                  url: http://artifacts/v1.29.1/binary
                  sha256: 9ddf4571909105f4c6db4a6691802b80a9c42dfcff211342a4efe98ff35ff170
              targets:
                controllers:
                  discovery: {static: {nodes: [controller-1, controler-2]}}
      """
    Then within 30s the Plan is IncompleteTargets
    And the Plan says "controler-2: there is no such node"
    And the nodes have restarted 0 times in all
    When I apply "manifests/two-nodes.yaml"
    Then within 30s the Plan is Completed
    And every node's binary is "v1.29.1"

  Scenario: A Plan has no binary for a node's platform
    Given 2 controller nodes running "v1.28.5"
    And autopilot is running
    When I set metadata.labels["kubernetes.io/arch"] of ControlNode "controller-2" to "arm64"
    And I apply "manifests/two-nodes.yaml"
    Then within 30s the Plan is IncompleteTargets
    And the Plan says "controller-2: the Plan has no binary for linux-arm64"
    And the Plan shows 1 node as SignalPending

  Scenario: Correcting the second command does not take the nodes back through the first
    Given 2 controller nodes running "v1.28.5"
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
                  url: http://artifacts/v1.29.1/binary
                  sha256: 9ddf4571909105f4c6db4a6691802b80a9c42dfcff211342a4efe98ff35ff170
              targets:
                controllers:
                  discovery: {static: {nodes: [controller-1, controller-2]}}
          - update:
              version: v1.30.0
              platforms:
                linux-amd64:
                  url: http://artifacts/v1.30.0/binary
                  sha256: 1f4d55fea8260dfa5726917836490d0842541dd0d101cde3a5321b65efe4b3ff
              targets:
                controllers:
                  discovery: {static: {nodes: [controller-1, controller-2]}}
      """
    Then within 30s the Plan is ApplyFailed
    And the Plan says "404 Not Found"
    When the artifact server offers "v1.30.0"
    And I set spec.id of Plan "autopilot" to "second-try"
    Then within 30s the Plan is Completed
    And every node's binary is "v1.30.0"
    When I set spec.id of Plan "autopilot" to "third-try"
    Then within 30s the Plan is Completed
    And the nodes have restarted 4 times in all
