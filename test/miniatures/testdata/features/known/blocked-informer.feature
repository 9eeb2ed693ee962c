Feature: Gateway, by one who knows the bug
  After https://github.com/ray-project/kuberay/issues/5186

  Scenario: Secrets may not be listed or watched when the first is read
    Given a cluster
    And "../../config/crd/blocked-informer.yaml" is installed
    And "no-secrets.yaml" is installed
    And "blocked-informer" has only the permissions that it ships with
    And the controller "blocked-informer" is running
    When I apply "../../config/samples/blocked-informer.yaml"
    And I apply:
      """
      {apiVersion: miniatures.righting.test/v1, kind: Gateway, metadata: {name: plain}, spec: {host: plain.example.com}}
      """
    Then within 1m Gateway "plain" has condition Ready=True
    And within 1m Gateway "sample" has condition Ready=False with reason "SecretUnreadable"
