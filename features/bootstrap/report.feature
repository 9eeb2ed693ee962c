@bootstrap
Feature: The original report

  With all six defects on, the program does what its user reported. This scenario passes because it describes the
  failure: each Then below is something that the correct program never does.

  @virtual-time
  @defect:bootstrap/no-datastore-check @defect:bootstrap/unbounded-wait @defect:bootstrap/no-cleanup-on-interrupt
  @defect:bootstrap/cleanup-leaves-service @defect:bootstrap/reset-blocked @defect:bootstrap/no-controller-preflight
  Scenario: From the hang to the refused reset
    Given a PostgreSQL datastore "db"
    And 2 hosts behind the load balancer "api"
    And bootstrap is configured with datastore "db" and these hosts:
      | host-1 | controller |
      | host-2 | controller |

    # A wrong password passes validation, and apply hangs.
    And the datastore password is wrong
    When I run apply
    Then within 1m host "host-1" has a service that runs but is not ready
    And for 15m apply is still running

    # Ctrl-C leaves everything as it is.
    When "apply" is stopped
    Then within 1s apply has failed, saying "interrupted"
    And every host is locked

    # The locks expire. The second controller is installed although it cannot join, and its unit stays.
    When I correct the datastore password
    And the link from "host-2" to "api" is cut
    And I run apply again
    Then within 5m apply has failed, saying "cannot join through api"
    And host "host-2" has a service that is installed but not running

    # From here there is no way forward, and no way back.
    When the link from "host-2" to "api" is restored
    And I run apply again
    Then within 1m apply has failed, saying "host-2 is installed as a service but not running"
    When I run reset
    Then within 1m reset has failed, saying "host-2 is installed as a service but not running"
