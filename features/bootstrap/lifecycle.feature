@bootstrap
Feature: Upgrade and reset

  Background:
    Given a PostgreSQL datastore "db"
    And 3 hosts behind the load balancer "api"
    And bootstrap is configured with datastore "db" and these hosts:
      | host-1 | controller |
      | host-2 | controller |
      | host-3 | worker     |
    And bootstrap has these timings:
      | poll         | 1s |
      | lock renewal | 2s |
      | lock expiry  | 6s |

  Scenario: A cluster can be upgraded, but not downgraded
    When I run apply
    Then within 2m apply has succeeded
    When I set the version in bootstrap's configuration to "v1.28.3"
    And I run apply again
    Then within 2m apply has succeeded
    And every host runs version "v1.28.3"
    When I set the version in bootstrap's configuration to "v1.27.6"
    And I run apply again
    Then within 30s apply has failed, saying "cannot be downgraded"
    And every host runs version "v1.28.3"

  Scenario: Reset removes a whole cluster, which can then be installed again
    When I run apply
    Then within 2m apply has succeeded
    When I run reset
    Then within 1m reset has succeeded
    And every host has nothing installed
    When I run apply again
    Then within 2m apply has succeeded
    And every host is ready

  @catches:bootstrap/reset-blocked
  Scenario: Reset works on half-installed hosts
    Given "apply" is killed after its next update of "/unit" on service "host-2"
    When I run apply
    Then within 1m apply has been killed
    And host "host-2" has a service that is installed but not running
    When I run reset
    Then within 1m reset has succeeded
    And every host has nothing installed
    And no lock, marker or join token is left
