@chaos
Feature: Quorum, on its happy path

  Background:
    Given a cluster with 3 nodes
    And "../../config/crd/unrecorded-member.yaml" is installed
    And the controller "unrecorded-member" is running

  Scenario: A Quorum is made
    When I apply "../../config/samples/unrecorded-member.yaml"
    Then within 2m Quorum "sample" has condition Ready=True

  Scenario: A Quorum is made and removed
    When I apply "../../config/samples/unrecorded-member.yaml"
    Then within 2m Quorum "sample" has condition Ready=True
    When I delete Quorum "sample"
    Then within 2m Quorum "sample" is gone
