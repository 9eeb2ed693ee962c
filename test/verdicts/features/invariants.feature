Feature: An invariant that is in force does not go blind

  @ends:invariant
  Scenario: the object is deleted
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And it always holds that Deployment "web" has condition Available=True
    When I delete Deployment "web"
    And I wait 1h

  @ends:invariant
  Scenario: the selection becomes empty
    Given a cluster
    And I apply "cm.yaml"
    And it always holds that every ConfigMap labelled "app=c" has data.phase Ready
    When I delete ConfigMap "c"
    And I wait 1h

  @ends:invariant
  Scenario: recreated, and never available again
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And it always holds that Deployment "web" satisfies "self.status.availableReplicas >= 1"
    And pods with image "web:1" never become ready
    When I delete and recreate Deployment "web"
    And I wait 1h
    Then Deployment "web" has condition Available=False

  @ends:invariant
  Scenario: Ready=False after a failed upgrade
    Given a cluster
    And I apply "crd.yaml"
    And I apply "db.yaml"
    And I set status of Db "d" to {observedGeneration: 1, conditions: [{type: Ready, status: "True"}]}
    And it always holds that Db "d" has condition Ready=True
    And it never happens that Db "d" has condition Ready=False
    When I set spec.size of Db "d" to 2
    And I set status.conditions of Db "d" to [{type: Ready, status: "False", reason: UpgradeFailed}]
    And I wait 1h

  @ends:invariant
  Scenario: an omitted false inside a list
    Given a cluster
    And I apply "crd.yaml"
    And I apply "db.yaml"
    And I set status.members of Db "d" to [{ready: true}]
    And it always holds that Db "d" satisfies "self.status.members.all(m, m.ready)"
    When I set status.members of Db "d" to [{name: a}]
    And I wait 1h

  @ends:invariant
  Scenario: the list becomes empty
    Given a cluster
    And I apply "crd.yaml"
    And I apply "db.yaml"
    And I set status.members of Db "d" to [{ready: true}]
    And it always holds that Db "d" satisfies "self.status.members[0].ready"
    When I set status.members of Db "d" to []
    And I wait 1h

  @ends:invariant
  Scenario: Ready with no replicas
    Given a cluster
    And I apply "crd.yaml"
    And I apply "db.yaml"
    And I set status.phase of Db "d" to Pending
    And it always holds that Db "d" satisfies "self.status.phase != 'Ready' || self.status.readyReplicas >= 1"
    When I set status.phase of Db "d" to Ready
    And I wait 1h
