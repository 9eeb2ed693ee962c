Feature: spark-operator-controller recovers

  # Found by chaos, from "SparkConnect". It fails the check same-end-state until the bug is fixed.
  @seed:1
  Scenario: SparkConnect (mistake)
    Given deadlines start 20m after the last fault stops
    And a cluster
    And "github.com/kubeflow/spark-operator/v2@v2.6.1/config/default" is installed
    And the controller "spark-operator-controller" is running
    And the controller "spark-operator-webhook" is running
    And I apply "github.com/kubeflow/spark-operator/v2@v2.6.1/config/spark-rbac/spark-application-rbac.yaml"
    When I first get spec.sparkVersion of SparkConnect "spark-connect" wrong, as "4.2.2", and correct it after 2m
    And I apply "github.com/kubeflow/spark-operator/v2@v2.6.1/examples/sparkconnect/spark-connect.yaml"
    Then within 2m SparkConnect "spark-connect" has status.state "Ready"
    And it recovers, and stays recovered for 5m
    And the end state is that of a run without faults, but for details
