@bootstrap
Feature: Apply tries the datastore before it touches a host

  A wrong password once passed validation. The service started, its API never answered, and apply seemed to hang.

  Background:
    Given 3 hosts behind the load balancer "api"

  @headline @catches:bootstrap/no-datastore-check
  Scenario: A wrong datastore password is refused at once, and apply succeeds when it is corrected
    Given a PostgreSQL datastore "db"
    And bootstrap is configured with datastore "db" and these hosts:
      | host-1 | controller |
      | host-2 | controller |
      | host-3 | worker     |
    And the datastore password is wrong
    When I run apply
    Then within 15s apply has failed, saying "password authentication failed"
    And apply has not shown the password
    And every host is untouched
    When I correct the datastore password
    And I run apply again
    Then within 2m apply has succeeded
    And every host is ready
    And no lock, marker or join token is left

  @catches:bootstrap/no-datastore-check
  Scenario: The same goes for MariaDB
    Given a MariaDB datastore "db"
    And bootstrap is configured with datastore "db" and these hosts:
      | host-1 | controller |
      | host-2 | controller |
      | host-3 | worker     |
    And the datastore password is wrong
    When I run apply
    Then within 15s apply has failed, saying "Error 1045"
    And apply has not shown the password
    And every host is untouched
    When I correct the datastore password
    And I run apply again
    Then within 2m apply has succeeded
    And every host is ready

  Rule: Trouble with the datastore ends a run in bounded time

    Background:
      Given a PostgreSQL datastore "db"
      And bootstrap is configured with datastore "db" and these hosts:
        | host-1 | controller |
        | host-2 | controller |
        | host-3 | worker     |
      And bootstrap has these timings:
        | poll    | 500ms |
        | command | 4s    |
        | wait    | 10s   |

    Scenario Outline: A datastore that goes <away> is reported, and nothing is changed
      Given datastore "db" goes <away>
      When I run apply
      Then within 30s apply has failed, saying "the datastore does not answer"
      And every host is untouched
      When datastore "db" comes back
      And I run apply again
      Then within 2m apply has succeeded

      Examples:
        | away    |
        | offline |
        | silent  |

    Scenario: A slow datastore is good enough
      Given datastore "db" is slow by 300ms
      When I run apply
      Then within 2m apply has succeeded
      And every host is ready

    @catches:bootstrap/unbounded-wait
    Scenario: The password is rotated just after the check, so the API never answers
      Given the next update of "/unit" on service "host-1" by "apply" is delayed by 3s
      When I run apply
      Then within 30s host "host-1" is being installed
      When the password of datastore "db" is rotated
      Then within 30s host "host-1" has a service that runs but is not ready
      And within 30s apply has failed, saying "password authentication failed"
      And apply has not shown the password
      And every host has nothing installed
      When I correct the password for datastore "db"
      And I run apply again
      Then within 2m apply has succeeded
      And every host is ready

    Scenario: A rotated password does not disturb a running cluster, and apply hands out the new one
      When I run apply
      Then within 2m apply has succeeded
      When the password of datastore "db" is rotated
      And I run apply again
      Then within 15s apply has failed, saying "password authentication failed"
      And every host is ready
      When I correct the password for datastore "db"
      And I run apply again
      Then within 2m apply has succeeded
      And every host runs version "v1.28.2"
