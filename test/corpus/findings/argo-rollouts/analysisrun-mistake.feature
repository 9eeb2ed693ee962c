Feature: argo-rollouts recovers

  # Found by chaos, from "Experiment". It fails the check converges until the bug is fixed.
  @seed:1
  Scenario: Experiment (mistake)
    Given deadlines start 20m after the last fault stops
    And a cluster
    And "github.com/argoproj/argo-rollouts@v1.10.0/manifests/install.yaml" is installed
    And the controller "argo-rollouts" is running
    And I apply "github.com/argoproj/argo-rollouts@v1.10.0/examples/analysis-templates.yaml"
    When I first get spec.analyses[0].templateName of Experiment "experiment-with-analysis" wrong, as "random-faia", and correct it after 2m
    And I apply "github.com/argoproj/argo-rollouts@v1.10.0/examples/experiment-with-analysis.yaml"
    Then within 2m Experiment "experiment-with-analysis" has status.phase "Running"
    And it recovers, and stays recovered for 5m
