@bootstrap
Feature: Whatever happens to one apply, the next finishes the cluster

  @chaos
  Scenario: Two controllers and a worker are installed
    Given a PostgreSQL datastore "db"
    And 3 hosts behind the load balancer "api"
    And bootstrap is configured with datastore "db" and these hosts:
      | host-1 | controller |
      | host-2 | controller |
      | host-3 | worker     |
    And when it stops and waits, its user does this:
      """
      When I run apply again
      """
    When I run apply
    Then within 5m apply has succeeded
    And within 1m every host is ready
    And within 1m no lock, marker or join token is left

  @chaos
  Scenario: A cluster is reset
    Given a PostgreSQL datastore "db"
    And 2 hosts behind the load balancer "api"
    And bootstrap is configured with datastore "db" and these hosts:
      | host-1 | controller |
      | host-2 | worker     |
    And I run apply
    And within 5m apply has succeeded
    And when it stops and waits, its user does this:
      """
      When I run reset again
      """
    When I run reset
    Then within 5m reset has succeeded
    And within 1m every host has nothing installed
