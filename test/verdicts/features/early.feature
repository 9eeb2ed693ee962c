Feature: A goal is not judged before anything has happened

  @ends:step
  Scenario: a node is lost
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    When node "node-1" goes offline
    Then within 5m Deployment "web" has condition Available=True

  @ends:invariant
  Scenario: an invariant as the last step
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    When node "node-1" goes offline
    Then it never happens that Deployment "web" has condition Available=False

  @ends:step
  Scenario: status of the old generation
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    When I set spec.template.spec.nodeSelector of Deployment "web" to {disk: none}
    Then within 5m Deployment "web" has status.updatedReplicas 2

  @ends:no-exit
  Scenario: killed for an hour, and cannot restart
    Given a cluster
    And I apply "crd.yaml"
    And the controller "one-life" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    When "one-life" is killed for 1h
    Then within 5m Db "d" has status.phase Ready

  @ends:step
  Scenario: the controller is stopped, and status.observedGeneration is behind
    Given a cluster
    And I apply "crd.yaml"
    And the controller "good" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    When "good" is stopped
    And I set spec.size of Db "d" to 2
    Then within 5m Db "d" has status.phase Ready

  @ends:no-hot-loop
  Scenario: a hot loop
    Given a cluster
    And I apply "crd.yaml"
    And the controller "hot" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready

  @ends:step
  Scenario: a node is lost, and the goal's time is up before anyone notices
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    When node "node-1" goes offline
    Then within 10s Deployment "web" has condition Available=True
    When node "node-1" comes back

  @ends:step
  Scenario: a pod outlives its node only until it is evicted
    Given a cluster with 2 nodes
    And I apply:
      """
      {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {nodeName: node-2, containers: [{name: c, image: "web:1"}]}}
      """
    And within 1m Pod "p" has condition Ready=True
    When node "node-2" goes offline
    Then within 10m Pod "p" has no metadata.deletionTimestamp

  @ends:step
  Scenario: a user's edit that the controller undoes
    Given a cluster
    And I apply "crd.yaml"
    And the controller "good" is running
    And I apply "db.yaml"
    And within 1m ConfigMap "d-conf" exists
    When I set data.size of ConfigMap "d-conf" to "7"
    Then within 1m ConfigMap "d-conf" has data.size "7"

  @ends:passed
  Scenario: a goal that is lost, and comes back in time
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    When node "node-1" goes offline for 2m
    Then within 5m Deployment "web" has condition Available=True

  @ends:passed
  Scenario: passing states, of which the server sets the first
    Given a cluster
    When I apply:
      """
      {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: "web:1"}]}}
      """
    Then within 1m Pod "p" has status.phase Pending
    And within 1m Pod "p" has status.phase Running
    When I delete Pod "p"
    Then within 1m Pod "p" is being deleted

  @ends:passed
  Scenario: a goal that is still true does not make the next one miss a passing state
    Given a cluster
    And I apply "crd.yaml"
    And I apply "cm.yaml"
    And the controller "progress" is running
    When I apply "db.yaml"
    Then within 1m ConfigMap "c" exists
    And within 1m Db "d" has status.done 75

  @ends:passed
  Scenario: a deleted child is gone, and then back
    Given a cluster
    And I apply "crd.yaml"
    And the controller "good" is running
    And I apply "db.yaml"
    And within 1m ConfigMap "d-conf" exists
    When I delete ConfigMap "d-conf"
    Then within 1m ConfigMap "d-conf" is gone
    And within 1m ConfigMap "d-conf" exists

  @ends:step
  Scenario: a field that the old status lacks
    Given a cluster
    And I apply "crd.yaml"
    And I apply "db.yaml"
    And I set status of Db "d" to {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}
    When I set spec.size of Db "d" to 2
    Then within 1m every Db has no status.error

  @ends:no-hang
  Scenario: a controller that never becomes ready again
    Given a cluster
    And I apply "crd.yaml"
    And the controller "waits-for-lock" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    When "waits-for-lock" is killed
    Then within 1m Db "d" has status.phase Ready

  @ends:step
  Scenario: no reconcile of the set-up is left over to repeat a write whose error was dropped
    Given a cluster
    And I apply "crd.yaml"
    And the controller "swallows" is running
    And I apply "db.yaml"
    And within 1m ConfigMap "d-conf" exists
    And the next update of ConfigMap "d-conf" by "swallows" fails with 500
    When I set spec.size of Db "d" to 2
    Then within 10s ConfigMap "d-conf" has data.size "2"

  @ends:passed
  Scenario: the steps after a goal that is lost begin when it has come back
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    When node "node-1" goes offline for 2m
    Then within 5m Deployment "web" has condition Available=True
    And within 1m every Pod has condition Ready=True
    And for 1m Deployment "web" has status.availableReplicas 2
