Feature: argo-rollouts recovers

  # Found by chaos, from "Experiment". It fails the check same-end-state until the bug is fixed.
  @seed:1
  Scenario: Experiment (slow)
    Given deadlines start 20m after the last fault stops
    And a cluster
    And "github.com/argoproj/argo-rollouts@v1.10.0/manifests/install.yaml" is installed
    And the controller "argo-rollouts" is running
    And I apply "github.com/argoproj/argo-rollouts@v1.10.0/examples/analysis-templates.yaml"
    When the next create of AnalysisRun "experiment-with-analysis-pass" by "argo-rollouts" is delayed by 1m
    And I apply "github.com/argoproj/argo-rollouts@v1.10.0/examples/experiment-with-analysis.yaml"
    Then within 2m Experiment "experiment-with-analysis" has status.phase "Running"
    And it recovers, and stays recovered for 5m
    And the end state is that of a run without faults, but for details
