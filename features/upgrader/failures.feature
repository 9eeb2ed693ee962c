@upgrader
Feature: A command fails
  The upgrade stops, and stays stopped until its user asks for a retry. Then it resumes at the command that failed.

  Background:
    Given a cluster
    And the upgrader is installed
    And the cluster runs Kubernetes "v1.28.5", with 1 control-plane node
    And each upgrade command takes 50ms
    And it always holds that at most one upgrade task is active
    And it always holds that the control plane has never skipped a minor version
    And it always holds that no kubelet has been ahead of the API server, or more than two minor versions behind
    And it always holds that a successful Operation has brought the whole cluster to its version
    And it always holds that no command that was recorded as complete has run again
    And it always holds that a failed Operation runs nothing until I ask for a retry

  @headline @catches:upgrader/deleted-task-reruns
  Scenario: A failed task is deleted
    Given the upgrader is running
    And the command "upgrade-kubelet" fails on "node-1"
    When I apply:
      """yaml
      apiVersion: upgrader.righting.test/v1alpha1
      kind: Operation
      metadata:
        name: up
      spec:
        upgrade:
          kubernetesVersion: v1.29.1
      """
    Then within 30s Operation "up" has status.phase "Failed"
    And Operation "up" has status.message "upgrade-kubelet failed on node-1: no space left on device"
    When I delete RuntimeTask "up-v1.29.1-upgrade-apply-node-1"
    Then for 3s the command "upgrade-kubelet" has run 1 time on "node-1"
    And Operation "up" has status.phase "Failed"
    And RuntimeTask "up-v1.29.1-upgrade-apply-node-1" is gone
    When the command "upgrade-kubelet" works again on "node-1"
    And I set spec.retry of Operation "up" to 1
    Then within 30s Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.29.1"
    And the command "upgrade-apply" has run 1 time on "node-1"
    And the command "upgrade-kubelet" has run 2 times on "node-1"

  Scenario: Restarts are no consent, and neither is deleting the failed group
    Given the upgrader is running
    And the command "upgrade-apply" fails on "node-1"
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s Operation "up" has status.phase "Failed"
    When the command "upgrade-apply" works again on "node-1"
    And "node-1-agent" is restarted
    And "upgrader" is restarted
    Then for 2s the command "upgrade-apply" has run 1 time on "node-1"
    When I delete RuntimeTaskGroup "up-v1.29.1-upgrade-apply"
    Then for 2s the command "upgrade-apply" has run 1 time on "node-1"
    When I set spec.retry of Operation "up" to 1
    Then within 30s Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.29.1"
    And the command "fetch-kubeadm" has run 1 time on "node-1"

  Scenario: One retry is one more try
    Given the upgrader is running
    And the command "upgrade-apply" fails on "node-1"
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s Operation "up" has status.phase "Failed"
    When I set spec.retry of Operation "up" to 1
    Then within 30s Operation "up" matches:
      """yaml
      status: {phase: Failed, observedGeneration: 2}
      """
    And for 2s the command "upgrade-apply" has run 2 times on "node-1"

  Scenario: An agent dies between running a command and reporting it, so the command runs again
    Given the upgrader is running
    And "node-1-agent" is killed before its 2nd update of status of RuntimeTask
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.29.1"
    And the command "fetch-kubeadm" has run 2 times on "node-1"

  Scenario: A command never ends
    Given each upgrade command takes 1h
    And the upgrader gives up a command after 1s
    And the upgrader is running
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s Operation "up" has status.phase "Failed"
    And Operation "up" has status.message "fetch-kubeadm failed on node-1: context deadline exceeded"

  Scenario: A failed Operation holds the cluster until it is deleted, and nothing holds up its deletion
    Given the upgrader polls every 500ms
    And the upgrader is running
    And the command "upgrade-kubelet" fails on "node-1"
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s Operation "up" has status.phase "Failed"
    When the command "upgrade-kubelet" works again on "node-1"
    And I apply:
      """yaml
      apiVersion: upgrader.righting.test/v1alpha1
      kind: Operation
      metadata:
        name: next
      spec:
        upgrade:
          kubernetesVersion: v1.29.2
      """
    Then within 30s Operation "next" has status.message "waiting for its turn: Operation up must succeed or be deleted"
    When I delete Operation "up"
    Then within 30s Operation "next" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.29.2"
    And within 2m RuntimeTask "up-v1.29.1-upgrade-apply-node-1" is gone

  Scenario: A failed Operation is recreated, and the agent sees its old task turn into the new one
    Given the upgrader polls every 500ms
    And the upgrader is running
    And the command "upgrade-apply" fails on "node-1"
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s Operation "up" has status.phase "Failed"
    When the command "upgrade-apply" works again on "node-1"
    And I wait 1s
    And "node-1-agent" sees the changes to RuntimeTask in the next 3s as one
    And I delete and recreate Operation "up"
    Then within 1m Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.29.1"
