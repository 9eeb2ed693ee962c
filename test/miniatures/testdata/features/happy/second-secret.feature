@chaos
Feature: Store, on its happy path

  Background:
    Given a cluster
    And "../../config/crd/second-secret.yaml" is installed
    And the controller "second-secret" is running

  Scenario: A Store is made and changed
    When I apply "../../config/samples/second-secret.yaml"
    Then within 2m Store "sample" has condition Ready=True
    When I set spec.replicas of Store "sample" to 2
    Then within 2m Store "sample" has condition Ready=True

  Scenario: A Store is made and removed
    When I apply "../../config/samples/second-secret.yaml"
    Then within 2m Store "sample" has condition Ready=True
    When I delete Store "sample"
    Then within 2m Store "sample" is gone
