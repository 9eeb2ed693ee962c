Feature: prometheus-operator recovers

  # Found by chaos, from "Prometheus". It fails the check same-end-state until the bug is fixed.
  @seed:1
  Scenario: Prometheus (deleted later)
    Given deadlines start 20m after the last fault stops
    And a cluster
    And "github.com/prometheus-operator/prometheus-operator@v0.94.2/bundle.yaml" is installed
    And the controller "prometheus-operator" is running
    And I apply "github.com/prometheus-operator/prometheus-operator@v0.94.2/example/additional-scrape-configs/prometheus-service-account.yaml"
    When the next Service "prometheus-operated" created by "prometheus-operator" vanishes after 1m0.01s
    And I apply "github.com/prometheus-operator/prometheus-operator@v0.94.2/example/user-guides/getting-started/prometheus.yaml"
    Then within 2m Prometheus "prometheus" has condition Available=True
    And it recovers, and stays recovered for 5m
    And the end state is that of a run without faults, but for details
