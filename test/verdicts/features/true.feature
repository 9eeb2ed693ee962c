Feature: True statements

  @ends:passed
  Scenario: available throughout a harmless edit
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    When I set spec.revisionHistoryLimit of Deployment "web" to 3
    Then for 1m Deployment "web" has condition Available=True

  @ends:passed
  Scenario: a failure is reported, and observedGeneration moves only on success
    Given a cluster
    And I apply "crd.yaml"
    And I apply "db.yaml"
    And I set status of Db "d" to {observedGeneration: 1}
    When I set spec.size of Db "d" to 2
    And I set status.conditions of Db "d" to [{type: Ready, status: "False"}]
    Then within 1m Db "d" has condition Ready=False

  @ends:passed
  Scenario: a condition that rightly never appears
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And it never happens that Deployment "web" has condition ReplicaFailure=True
    When I wait 10m

  @ends:passed
  Scenario: a count that stays 0
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And it always holds that Deployment "web" satisfies "self.status.unavailableReplicas <= 1"
    When I wait 10m

  @ends:passed
  Scenario: the leader is killed first thing
    Given a cluster
    And I apply "crd.yaml"
    And the controller "leaks" is running with 2 replicas
    When the leader of "leaks" is killed for 1h
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready

  @ends:passed
  Scenario: an object that is gone has no phase that it must never have
    Given a cluster
    And I apply "cm.yaml"
    And it never happens that ConfigMap "c" has data.phase Failed
    And it never happens that ConfigMap "other" exists
    When I delete ConfigMap "c"

  @ends:passed
  Scenario: an object is not copied to a namespace that the step names
    Given a cluster
    When I apply "cm.yaml"
    Then for 1m ConfigMap "kube-public/c" is gone

  @ends:passed
  Scenario: a new member of a selection has no status yet
    Given a cluster
    And I apply "crd.yaml"
    And the controller "good" is running
    And I apply "db.yaml"
    And within 1m Db "d" has status.phase Ready
    And it always holds that every Db satisfies "self.status.phase != 'Failed'"
    When I apply "leaky.yaml"
