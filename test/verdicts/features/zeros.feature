Feature: A field that is omitted because it is zero

  @ends:invariant
  Scenario: never 0 available
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And it never happens that Deployment "web" has status.availableReplicas 0
    When node "node-1" goes offline
    And I wait 1h
    Then Deployment "web" has condition Available=False

  @ends:passed
  Scenario: scaled to 0
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    When I set spec.replicas of Deployment "web" to 0
    Then within 1m Deployment "web" has status.availableReplicas 0

  @ends:passed
  Scenario: CEL, which passes without the wait
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    When I set spec.replicas of Deployment "web" to 0
    And I wait 10s
    Then within 1m Deployment "web" satisfies "self.status.availableReplicas == 0"

  @ends:passed
  Scenario: false
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    Then Deployment "web" has spec.paused false
