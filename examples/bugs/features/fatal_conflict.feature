Feature: One conflict does not abort a rollout
  The operator scales a ReplicaSet up one step at a time, while Kubernetes writes to it too.
  Reported at https://github.com/argoproj/argo-rollouts/issues/1775

  Scenario: An update of the ReplicaSet meets a conflict
    Given a cluster
    And the CRD for Rollout
    And the controller "operator" is running
    And the next update of ReplicaSet by "operator" fails with 409
    When I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: Rollout
      metadata: {name: web}
      spec: {image: "web:2", replicas: 2}
      """
    Then within 10m Rollout "web" has status.phase "Healthy"
