Feature: Alert, by one who knows the bug
  After https://github.com/coralogix/coralogix-operator/issues/595

  Scenario: The write of status.id fails after the remote create
    Given a cluster
    And an alerting service
    And "../../config/crd/duplicate-remote.yaml" is installed
    And the controller "duplicate-remote" is running
    Given the next update of status of Alert by "duplicate-remote" fails with 409
    When I apply "../../config/samples/duplicate-remote.yaml"
    Then within 2m Alert "sample" has condition Ready=True
    And the alerting service holds 1 alert
