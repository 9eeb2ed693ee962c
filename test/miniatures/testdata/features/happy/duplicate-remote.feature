@chaos
Feature: Alert, on its happy path

  Background:
    Given a cluster
    And an alerting service
    And "../../config/crd/duplicate-remote.yaml" is installed
    And the controller "duplicate-remote" is running

  Scenario: An Alert is made and changed
    When I apply "../../config/samples/duplicate-remote.yaml"
    Then within 2m Alert "sample" has condition Ready=True
    When I set spec.value of Alert "sample" to "disk-full"
    Then within 2m Alert "sample" has condition Ready=True

  Scenario: An Alert is made and removed
    When I apply "../../config/samples/duplicate-remote.yaml"
    Then within 2m Alert "sample" has condition Ready=True
    When I delete Alert "sample"
    Then within 2m Alert "sample" is gone
