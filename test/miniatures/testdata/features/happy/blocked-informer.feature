@chaos
Feature: Gateway, on its happy path

  Background:
    Given a cluster
    And "../../config/crd/blocked-informer.yaml" is installed
    And the controller "blocked-informer" is running

  Scenario: A Gateway is made and changed
    When I apply "../../config/samples/blocked-informer.yaml"
    Then within 2m Gateway "sample" has condition Ready=True
    When I set spec.host of Gateway "sample" to "www.example.com"
    Then within 2m Gateway "sample" has condition Ready=True

  Scenario: A Gateway is made and removed
    When I apply "../../config/samples/blocked-informer.yaml"
    Then within 2m Gateway "sample" has condition Ready=True
    When I delete Gateway "sample"
    Then within 2m Gateway "sample" is gone
