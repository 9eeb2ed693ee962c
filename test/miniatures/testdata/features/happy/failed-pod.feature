@chaos
Feature: PodSet, on its happy path

  Background:
    Given a cluster
    And "../../config/crd/failed-pod.yaml" is installed
    And the controller "failed-pod" is running

  Scenario: A PodSet is made and changed
    When I apply "../../config/samples/failed-pod.yaml"
    Then within 2m PodSet "sample" has condition Ready=True
    When I set spec.replicas of PodSet "sample" to 3
    Then within 2m PodSet "sample" has condition Ready=True

  Scenario: A PodSet is made and removed
    When I apply "../../config/samples/failed-pod.yaml"
    Then within 2m PodSet "sample" has condition Ready=True
    When I delete PodSet "sample"
    Then within 2m PodSet "sample" is gone
