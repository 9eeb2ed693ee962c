@chaos
Feature: Flow, on its happy path

  Background:
    Given a cluster
    And "../../config/crd/lost-restart.yaml" is installed
    And the controller "lost-restart" is running

  Scenario: A Flow is made and changed
    When I apply "../../config/samples/lost-restart.yaml"
    Then within 2m Flow "sample" has condition Ready=True
    When I set spec.banner of Flow "sample" to "goodbye"
    Then within 2m Flow "sample" has condition Ready=True

  Scenario: A Flow is made and removed
    When I apply "../../config/samples/lost-restart.yaml"
    Then within 2m Flow "sample" has condition Ready=True
    When I delete Flow "sample"
    Then within 2m Flow "sample" is gone
