@bootstrap
Feature: A run that fails leaves hosts that the next run can use

  It removes what it created and did not bring up, and nothing else.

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

  @catches:bootstrap/no-cleanup-on-interrupt
  Scenario: A waiting apply is cancelled, and run again
    Given the next create of "/join" on service "api" by "host-2" hangs
    When I run apply
    Then within 1m host "host-2" has a service that runs but is not ready
    And for 2s apply is still running
    When "apply" is stopped
    Then within 30s apply has failed, saying "interrupted"
    And host "host-1" is ready
    And host "host-2" has nothing installed
    And no lock, marker or join token is left
    When I run apply again
    Then within 2m apply has succeeded
    And every host is ready

  @catches:bootstrap/no-controller-preflight
  Scenario: A second controller cannot reach the API address
    Given the link from "host-2" to "api" is cut
    When I run apply
    Then within 30s apply has failed, saying "host-2 cannot reach the API address"
    And every host is untouched
    When the link from "host-2" to "api" is restored
    And I run apply again
    Then within 2m apply has succeeded
    And every host is ready

  @catches:bootstrap/cleanup-leaves-service
  Scenario: A join fails after the install, and the next apply goes through
    Given the next create of "/join" on service "api" by "host-2" fails with 503
    When I run apply
    Then within 1m apply has failed, saying "cannot join through api"
    And host "host-1" is ready
    And host "host-2" has nothing installed
    And no lock, marker or join token is left
    When I run apply again
    Then within 2m apply has succeeded
    And every host is ready

  Scenario: A controller that was admitted but never came up is taken off the list of members
    Given the reply to the next create of "/join" on service "api" by "host-2" is lost
    When I run apply
    Then within 1m host "host-1" has admitted 1 controller
    And within 1m apply has failed, saying "cannot join through api"
    And host "host-1" has admitted 0 controllers
    And host "host-2" has nothing installed

  Scenario: A clean-up that fails says how the hosts stand and what to run
    Given the next create of "/join" on service "api" by "host-2" fails with 503
    And the next 3 deletes of "/unit" on service "host-2" by "apply" fail with 500
    When I run apply
    Then within 1m apply has failed, saying "could not roll back host-2"
    And apply has failed, saying "host-1 is up"
    And apply has failed, saying "host-2 is half-installed"
    And apply has failed, saying "host-3 is not installed"
    And apply has failed, saying "run apply to finish the cluster, or reset to remove it"
    And every host is unlocked
    When I run apply again
    Then within 2m apply has succeeded
    And every host is ready

  @catches:bootstrap/cleanup-leaves-service
  Scenario: A killed apply cannot clean up, so the next one does
    Given "apply" is killed after its next update of "/unit" on service "host-2"
    When I run apply
    Then within 1m apply has been killed
    And host "host-2" has a service that is installed but not running
    When I run apply again
    Then within 2m apply has succeeded
    And every host is ready
    And no lock, marker or join token is left

  Scenario: A host that came up after its apply was killed is kept
    Given "apply" is killed after its next create of "/start" on service "host-2"
    When I run apply
    Then within 1m apply has been killed
    And within 1m host "host-2" is ready
    And host "host-2" is being installed
    When I run apply again
    Then for 8s host "host-2" is ready
    And within 2m apply has succeeded
    And no lock, marker or join token is left

  Scenario: Data from before survives a failed install
    Given host "host-2" holds data from before
    And the next create of "/join" on service "api" by "host-2" fails with 503
    When I run apply
    Then within 1m apply has failed, saying "cannot join through api"
    And host "host-2" has nothing installed
    And host "host-2" still has its data

  Scenario: A host that is merely stopped is not taken for a half-install
    When I run apply
    Then within 2m apply has succeeded
    Given someone stops the service on host "host-2"
    And the next create of "/start" on service "host-2" by "apply" fails with 500
    When I run apply again
    Then within 1m apply has failed, saying "status 500"
    And host "host-2" has a service that is installed but not running
    And host "host-2" still has its data
    When I run apply again
    Then within 2m apply has succeeded
    And every host is ready
