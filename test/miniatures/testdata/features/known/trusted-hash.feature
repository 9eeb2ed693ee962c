Feature: Site, by one who knows the bug
  After https://github.com/ai-dynamo/dynamo/pull/4470

  Scenario: Someone else changes the replicas of the Deployment
    Given a cluster
    And "../../config/crd/trusted-hash.yaml" is installed
    And the controller "trusted-hash" is running
    When I apply "../../config/samples/trusted-hash.yaml"
    Then within 2m Site "sample" has condition Ready=True
    When I set spec.replicas of Deployment "sample" to 0
    Then within 10m Deployment "sample" has spec.replicas 2
