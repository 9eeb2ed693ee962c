Feature: How findings are ranked and reproduced

  Scenario Outline: <controller>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready

    Examples:
      | controller |
      | stateful   |
      | stateless  |
      | lags       |
      | asks       |
      | migrates   |
      | strays     |
      | rests      |
      | litters    |
      | peeks      |
