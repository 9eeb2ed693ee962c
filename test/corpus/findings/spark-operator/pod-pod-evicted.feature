Feature: spark-operator-controller recovers

  # Found by chaos, from "SparkConnect". It fails the check converges until the bug is fixed.
  @seed:1
  Scenario: SparkConnect (pod evicted)
    Given deadlines start 20m after the last fault stops
    And it may give up, if it says so
    And a cluster
    And "github.com/kubeflow/spark-operator/v2@v2.6.1/config/default" is installed
    And the controller "spark-operator-controller" is running
    And the controller "spark-operator-webhook" is running
    And I apply "github.com/kubeflow/spark-operator/v2@v2.6.1/config/spark-rbac/spark-application-rbac.yaml"
    When I apply "github.com/kubeflow/spark-operator/v2@v2.6.1/examples/sparkconnect/spark-connect.yaml"
    Then within 2m SparkConnect "spark-connect" has status.state "Ready"
    When Pod "spark-connect-server" is evicted by its kubelet
    Then it recovers, and stays recovered for 5m
