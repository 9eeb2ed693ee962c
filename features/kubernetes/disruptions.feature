@kubernetes
Feature: Disruptions

  Background:
    Given a cluster "main" with 2 nodes
    When I apply "manifests/statefulset.yaml"
    Then within 1m StatefulSet "db" has status.readyReplicas 2

  Scenario: A budget says how many pods may go
    When I apply:
      """yaml
      {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: db}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: db}}}}
      """
    Then within 30s PodDisruptionBudget "db" matches:
      """yaml
      status: {expectedPods: 2, currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 1}
      """
    And PodDisruptionBudget "db" has condition DisruptionAllowed=True with reason "SufficientPods"

  Scenario: A drain takes the pods that a budget allows, and waits for the rest
    When I apply:
      """yaml
      {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: db}, spec: {minAvailable: 2, selector: {matchLabels: {app: db}}}}
      """
    Then within 30s PodDisruptionBudget "db" has status.currentHealthy 2
    When I drain node "node-1"
    And I drain node "node-2"
    Then for 7s StatefulSet "db" has status.readyReplicas 2
    When I set spec.minAvailable of PodDisruptionBudget "db" to 1
    Then within 1m StatefulSet "db" has status.readyReplicas 1
    And for 7s StatefulSet "db" has status.readyReplicas 1
    And Node "node-2" has spec.taints[0].key "node.kubernetes.io/unschedulable"

  Scenario: A container that crashes is restarted in its pod
    When the container of Pod "db-0" crashes
    Then within 1m Pod "db-0" has status.containerStatuses[0].restartCount 1
    And Pod "db-0" has status.containerStatuses[0].lastState.terminated.exitCode 137
    And within 1m StatefulSet "db" has status.readyReplicas 2

  Scenario: A pod that its kubelet evicts stays Failed beside its successor
    When I apply "manifests/deployment.yaml"
    Then within 1m Deployment "web" has status.availableReplicas 2
    When a Pod labelled "app=web" is evicted by its kubelet
    Then within 2m the number of Pod labelled "app=web" is 3
    And within 1m Deployment "web" has status.availableReplicas 2
    And for 2s the number of Pod labelled "app=web" is 3

  Scenario: A pod that is slow to end takes its whole grace period
    Given pods with image "righting.test/app:1" are slow to end
    When Pod "db-1" is preempted
    Then within 10s Pod "db-1" is being deleted
    And Pod "db-1" has condition DisruptionTarget=True with reason "PreemptionByScheduler"
    And for 20s Pod "db-1" is being deleted
    And within 1m Pod "db-1" has no metadata.deletionTimestamp
