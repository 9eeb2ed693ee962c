Feature: An endless slow loop, and a finite fast one

  @ends:no-hot-loop
  Scenario: an endless loop at 5 writes a second, the default limit of client-go
    Given a cluster
    And I apply "crd.yaml"
    And the controller "hot-5qps" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    And I wait 10m

  @ends:no-hot-loop
  Scenario: a loop that begins after a broken watch was resumed
    Given a cluster
    And I apply "crd.yaml"
    And the controller "hot-5qps" is running
    And I wait 10s
    And the watch of "hot-5qps" on Db is cut
    And I wait 1m
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    And I wait 10m

  @ends:passed
  Scenario: 150 progress updates, then rest
    Given a cluster
    And I apply "crd.yaml"
    And the controller "progress" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.done 150

  @ends:no-hot-loop
  Scenario Outline: the loop of "<controller>" outlives the last step
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready

    Examples:
      | controller    |
      | hot-5qps      |
      | runaway       |
      | runaway-named |

  @ends:no-hot-loop
  Scenario: a lasting error is retried five times a second
    Given a cluster
    And I apply "crd.yaml"
    And the controller "impatient" is running
    And every create of ConfigMap by "impatient" fails with 403 for 1m
    When I apply "db.yaml"
    Then within 2m Db "d" has status.phase Ready

  @ends:no-hot-loop
  Scenario: the same, with a write of the status that succeeds between the tries
    Given a cluster
    And I apply "crd.yaml"
    And the controller "impatient-reporter" is running
    And every update of Db "d" itself by "impatient-reporter" fails with 403 for 1m
    When I apply "db.yaml"
    Then within 2m Db "d" has status.phase Ready

  @ends:passed
  Scenario: a lasting error is retried with back-off
    Given a cluster
    And I apply "crd.yaml"
    And the controller "good" is running
    And every create of ConfigMap by "good" fails with 403 for 1m
    When I apply "db.yaml"
    Then within 3m Db "d" has status.phase Ready

  @ends:passed
  Scenario: a fight with the garbage collector lasts only while a cache lags
    Given a cluster
    And I apply "crd.yaml"
    And the controller "good" is running
    And I apply "db.yaml"
    And within 1m ConfigMap "d-conf" exists
    And "good" writes at most 100 times in any 2m
    When "good" sees no changes to Db for 2m
    And I delete Db "d"
    And I wait 3m
    Then ConfigMap "d-conf" is gone
