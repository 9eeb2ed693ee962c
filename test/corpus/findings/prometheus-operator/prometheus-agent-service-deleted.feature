Feature: prometheus-operator recovers

  # Found by chaos, from "PrometheusAgent". It fails the check same-end-state until the bug is fixed.
  @seed:1
  Scenario: PrometheusAgent (deleted later)
    Given deadlines start 20m after the last fault stops
    And a cluster
    And "github.com/prometheus-operator/prometheus-operator@v0.94.2/bundle.yaml" is installed
    And the controller "prometheus-operator" is running
    When the next Service "prometheus-agent-operated" created by "prometheus-operator" vanishes after 1m
    And I apply "github.com/prometheus-operator/prometheus-operator@v0.94.2/example/rbac/prometheus-agent"
    Then within 2m PrometheusAgent "prometheus-agent" has condition Available=True
    And it recovers, and stays recovered for 5m
    And the end state is that of a run without faults, but for details
