Feature: A status that is right, but for its generation

  Scenario: It is made
    Given a cluster
    And I apply "crd.yaml"
    And the controller "lags" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
