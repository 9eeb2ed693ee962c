@bootstrap
Feature: One run at a time changes a host

  Each host has a lock file, which its holder renews and another run may replace once it has expired.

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

  Scenario: Two applies contend, and take turns
    Given the next update of "/unit" on service "host-1" by "first" is delayed by 2s
    When I run apply as "first"
    Then within 30s host "host-1" is locked
    When I run apply as "second"
    Then within 2m apply "second" has succeeded
    And apply "second" has logged "waiting for the lock"
    And within 30s apply "first" has succeeded
    And every host is ready

  Scenario: Two applies find the same expired lock, and only one gets it
    Given "apply" is killed after its next update of "/lock" on service "host-1"
    And the next update of "/lock" on service "host-1" by "first" is delayed by 2s
    And the next update of "/unit" on service "host-1" by "second" is delayed by 3s
    When I run apply
    Then within 30s apply has been killed
    When I wait 6s
    And I run apply as "first"
    And I wait 1s
    And I run apply as "second"
    Then within 2m apply "first" has succeeded
    And apply "first" has logged "waiting for the lock"
    And within 30s apply "second" has succeeded

  Scenario: A lock taken early is renewed while its holder waits for the last host
    Given the next update of "/lock" on service "host-3" by "first" is delayed by 15s
    When I run apply as "first"
    Then within 30s host "host-1" is locked
    When I run apply as "second"
    Then within 30s apply "second" has failed, saying "another run (first-1) is working on it"
    And within 2m apply "first" has succeeded

  Scenario: A holder that wakes after its lock was taken over changes nothing more
    Given the next update of "/unit" on service "host-1" by "first" is delayed by 10s
    And every patch of "/lock" on service "host-1" by "first" fails with a network error for 10s
    When I run apply as "first"
    Then within 30s host "host-1" is being installed
    When I wait 4s
    And I run apply as "second"
    Then within 1m apply "first" has failed, saying "another run has taken over the lock on host-1"
    And within 2m apply "second" has succeeded
    And every host is ready
    And no lock, marker or join token is left

  Scenario: A clock that is behind does not get a live lock stolen
    Given the clock of host "host-1" is 1h behind
    And the next update of "/unit" on service "host-1" by "first" is delayed by 15s
    When I run apply as "first"
    Then within 30s host "host-1" is locked
    When I run apply as "second"
    Then within 30s apply "second" has failed, saying "another run (first-1) is working on it"
    And within 2m apply "first" has succeeded

  Scenario: A clock that is ahead does not keep a dead lock alive
    Given the clock of host "host-1" is 1h ahead
    And "apply" is killed after its next update of "/lock" on service "host-1"
    When I run apply
    Then within 30s apply has been killed
    When I run apply again
    Then within 2m apply has succeeded
    And apply has logged "waiting for the lock"
