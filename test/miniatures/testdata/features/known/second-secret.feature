Feature: Store, by one who knows the bug
  After https://github.com/percona/percona-server-mongodb-operator/pull/797

  Scenario: Kill or error between the creates of two Secrets
    Given a cluster
    And "../../config/crd/second-secret.yaml" is installed
    And the controller "second-secret" is running
    Given "second-secret" is killed after its next create of Secret "sample-tls"
    When I apply "../../config/samples/second-secret.yaml"
    Then within 10m Store "sample" has condition Ready=True
