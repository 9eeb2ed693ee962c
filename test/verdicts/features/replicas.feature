Feature: A second replica, and a leak that every run has

  @ends:step
  Scenario: what the second replica made
    Given a cluster
    And I apply "crd.yaml"
    And the controller "leaks" is running with 2 replicas
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    When the leader of "leaks" is killed for 1h
    And I apply "leaky.yaml"
    Then within 2m Db "leaky" has status.phase Ready
    When I delete Db "d"
    And I delete Db "leaky"
    Then within 1m nothing that "leaks" made remains
    And for 1m ConfigMap "leaky-conf" exists

  @ends:invariant
  Scenario: what the second replica wrote
    Given a cluster
    And I apply "crd.yaml"
    And the controller "leaks" is running with 2 replicas
    And I wait 5s
    And "leaks" writes at most 0 times in any 1m
    When the leader of "leaks" is killed for 1h
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready

  @ends:no-leftovers
  Scenario: a controller that always leaks
    Given a cluster
    And I apply "crd.yaml"
    And the controller "leaks" is running
    When I apply "leaky.yaml"
    Then within 2m Db "leaky" has status.phase Ready
    When I delete Db "leaky"
    Then nothing is left after a deletion
    And for 1m ConfigMap "leaky-conf" exists
