Feature: PodSet, by one who knows the bug
  After https://github.com/strimzi/strimzi-kafka-operator/issues/7290

  Scenario: A pod is left in phase Failed
    Given a cluster
    And "../../config/crd/failed-pod.yaml" is installed
    And the controller "failed-pod" is running
    When I apply "../../config/samples/failed-pod.yaml"
    Then within 2m PodSet "sample" has condition Ready=True
    When I set status.phase of Pod "sample-1" to Failed
    Then within 5m Pod "sample-1" has status.phase "Running"
    And within 2m PodSet "sample" has condition Ready=True
