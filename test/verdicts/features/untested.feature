Feature: Green, with nothing tested

  @ends:nothing-tested
  Scenario: no Then at all
    Given a cluster
    And I apply "cm.yaml"

  @ends:nothing-tested
  @known-bug
  Scenario: known bug, but it fails in its set-up
    Given a cluster
    And I apply "cm.yaml"
    And ConfigMap "set-up" exists
    When I delete ConfigMap "c"
    Then ConfigMap "c" is gone

  @ends:step
  Scenario: an Event about the earlier object
    Given a cluster
    And I apply "cm.yaml"
    And I apply:
      """
      {apiVersion: v1, kind: Event, metadata: {name: e}, reason: Synced, involvedObject: {kind: ConfigMap, name: c, namespace: default, uid: old}}
      """
    When I delete and recreate ConfigMap "c"
    Then within 1m an Event with reason "Synced" was emitted for ConfigMap "c"

  @ends:nothing-tested
  Scenario: a controller that reads none of what was applied
    Given a cluster
    And I apply "crd.yaml"
    And the controller "good" is running
    When I apply:
      """
      {apiVersion: v1, kind: Secret, metadata: {name: web}}
      """
    Then within 1m Secret "web" exists

  @ends:nothing-tested
  Scenario: a controller that makes no request
    Given a cluster
    And the controller "idle" is running
    When I apply "cm.yaml"
    Then ConfigMap "c" exists

  @ends:fault-never-fired
  Scenario: a goal that needed a fault which never fired
    Given a cluster
    And I apply:
      """
      {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: "web:1"}]}}
      """
    And within 1m Pod "p" has condition Ready=True
    When the next pod with image "web:1" crashes on start
    Then within 1m Pod "p" has status.containerStatuses[0].restartCount 1

  @ends:nothing-tested @known-bug
  Scenario: known bug, but it fails before its last When
    Given a cluster
    When I apply "cm.yaml"
    Then ConfigMap "other" exists
    When I delete ConfigMap "c"
    Then ConfigMap "c" exists

  @ends:nothing-tested @known-bug
  Scenario: known bug, but it fails by a check that it does not name
    Given a cluster
    And I apply "crd.yaml"
    And the controller "hot" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Failed

  @ends:passed @known-bug @fails:no-hot-loop
  Scenario: known bug, which fails by the check that it names
    Given a cluster
    And I apply "crd.yaml"
    And the controller "hot" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
