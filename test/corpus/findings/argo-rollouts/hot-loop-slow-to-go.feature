Feature: argo-rollouts recovers

  # It fails the check no-hot-loop until the bug is fixed.
  @seed:1
  Scenario: Experiment (recreated, slow to go)
    Given a cluster
    And "github.com/argoproj/argo-rollouts@v1.10.0/manifests/install.yaml" is installed
    And the controller "argo-rollouts" is running
    And I apply "github.com/argoproj/argo-rollouts@v1.10.0/examples/analysis-templates.yaml"
    When I apply "github.com/argoproj/argo-rollouts@v1.10.0/examples/experiment-with-analysis.yaml"
    Then within 2m Experiment "experiment-with-analysis" has status.phase "Running"
    When someone else keeps a finalizer on ReplicaSet "experiment-with-analysis-orange" for 2m
    And I delete Experiment "experiment-with-analysis"
    And I wait 5s
    And I apply "github.com/argoproj/argo-rollouts@v1.10.0/examples/experiment-with-analysis.yaml"
    Then within 5m Experiment "experiment-with-analysis" has status.phase "Running"
