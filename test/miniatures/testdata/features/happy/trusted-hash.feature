@chaos
Feature: Site, on its happy path

  Background:
    Given a cluster
    And "../../config/crd/trusted-hash.yaml" is installed
    And the controller "trusted-hash" is running

  Scenario: A Site is made and changed
    When I apply "../../config/samples/trusted-hash.yaml"
    Then within 2m Site "sample" has condition Ready=True
    When I set spec.image of Site "sample" to "righting.test/app:2"
    Then within 2m Site "sample" has condition Ready=True

  Scenario: A Site is made and removed
    When I apply "../../config/samples/trusted-hash.yaml"
    Then within 2m Site "sample" has condition Ready=True
    When I delete Site "sample"
    Then within 2m Site "sample" is gone
