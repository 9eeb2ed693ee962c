@upgrader
Feature: Deletions and crashes during an upgrade
  A task or a group is on its parent's record before it can run. So the parent always knows whether a missing one may
  have run.

  Background:
    Given a cluster with 2 nodes
    And the upgrader is installed
    And the cluster runs Kubernetes "v1.28.5", with 1 control-plane node
    And each upgrade command takes 50ms
    And the upgrader polls every 500ms
    And the upgrader is running
    And it always holds that at most one upgrade task is active
    And it always holds that the control plane has never skipped a minor version
    And it always holds that no kubelet has been ahead of the API server, or more than two minor versions behind
    And it always holds that a successful Operation has brought the whole cluster to its version
    And it always holds that no command that was recorded as complete has run again
    And it always holds that a failed Operation runs nothing until I ask for a retry

  @catches:upgrader/deleted-task-reruns
  Scenario: A task that succeeded is deleted while its group waits for the next node
    Given the kubelet of "node-1" is put at "v1.27.9"
    And the kubelet of "node-2" is put at "v1.27.9"
    And "node-2-agent" is stopped
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s RuntimeTask "up-v1.28.5-upgrade-kubelets-node-2" exists
    When I delete RuntimeTask "up-v1.28.5-upgrade-kubelets-node-1"
    Then for 2s the command "upgrade-kubelet" has run 1 time on "node-1"
    When "node-2-agent" is started
    Then within 30s Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.29.1"

  Scenario Outline: A <kind> is deleted before its result is known
    Given "node-1-agent" is stopped
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s RuntimeTask "up-v1.29.1-upgrade-apply-node-1" has no spec.paused
    When I delete <kind> "<name>"
    Then within 30s Operation "up" has status.reason "OutcomeUnknown"
    When "node-1-agent" is started
    Then for 2s no upgrade command has run
    When I set spec.retry of Operation "up" to 1
    Then within 30s Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.29.1"

    Examples:
      | kind             | name                            |
      | RuntimeTask      | up-v1.29.1-upgrade-apply-node-1 |
      | RuntimeTaskGroup | up-v1.29.1-upgrade-apply        |

  Scenario Outline: A <kind> comes and goes while the upgrader is not watching
    Given "node-1-agent" is stopped
    And "upgrader" sees the changes to <kind> in the next 20s as one
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s <kind> "<name>" has no spec.paused
    When I wait 1s
    And I delete <kind> "<name>"
    Then within 1m Operation "up" has status.reason "OutcomeUnknown"

    Examples:
      | kind             | name                            |
      | RuntimeTask      | up-v1.29.1-upgrade-apply-node-1 |
      | RuntimeTaskGroup | up-v1.29.1-upgrade-apply        |

  Scenario: The upgrader dies between creating a task and recording it
    Given "upgrader" is killed after its next create of RuntimeTask
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.29.1"
    And the command "fetch-kubeadm" has run 1 time on "node-1"

  Scenario: A kubelet is put back to its old version during the upgrade
    Given "node-2-agent" is stopped
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s RuntimeTask "up-v1.29.1-upgrade-worker-node-2" exists
    When the kubelet of "node-1" is put at "v1.28.5"
    And "node-2-agent" is started
    Then within 30s Operation "up" has status.reason "NotAtTarget"
    When I set spec.retry of Operation "up" to 1
    Then within 30s Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.29.1"

  Scenario: The upgrader restarts onto an old view, in which a deleted group has yet to make its task
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s Operation "up" has status.phase "Succeeded"
    And within 30s the number of RuntimeTaskGroup is 0
    And within 2m the number of RuntimeTask is 0
    When "upgrader" is restarted onto a view of RuntimeTaskGroup from 13 changes ago for 4s
    Then for 5s the number of RuntimeTask is 0
