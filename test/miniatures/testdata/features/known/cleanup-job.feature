Feature: Backup, by one who knows the bug
  After https://github.com/pingcap/tidb-operator/issues/2888

  Scenario: Delete the namespace
    Given a cluster
    And "../../config/crd/cleanup-job.yaml" is installed
    And the controller "cleanup-job" is running
    When I apply:
      """
      {apiVersion: v1, kind: Namespace, metadata: {name: team}}
      ---
      {apiVersion: miniatures.righting.test/v1, kind: Backup, metadata: {name: sample, namespace: team}, spec: {image: "righting.test/app:1"}}
      """
    Then within 2m Backup "team/sample" has condition Ready=True
    When I delete Namespace "team"
    Then within 20m Namespace "team" is gone
