Feature: Work that was in progress at a crash comes to an end
  The new process knows nothing of the upload that the old one began. Failed is an honest answer.
  Reported at https://github.com/velero-io/velero/issues/3852

  Scenario: The operator dies once a backup is marked in progress
    Given a cluster
    And the CRD for Backup
    And the controller "operator" is running
    And "operator" is killed after its next update of status of Backup "nightly"
    When I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: Backup
      metadata: {name: nightly}
      spec: {}
      """
    Then within 10m either Backup "nightly" has status.phase "Completed" or Backup "nightly" has status.phase "Failed"
