Feature: An owner that is being deleted gets no new children
  In a foreground deletion the owner stays until the garbage collector has removed its children.
  Reported at https://github.com/kubernetes-sigs/jobset/issues/561

  Scenario: One child is slow to go
    Given a cluster
    And the CRD for JobSet
    And the controller "operator" is running
    And I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: JobSet
      metadata: {name: train}
      spec: {jobs: [driver, worker]}
      """
    And within 1m JobSet "train" has status.phase "Running"
    And I set metadata.finalizers of Job "train-driver" to [bugs.righting.test/logs]
    When I delete JobSet "train" in the foreground
    Then within 1m Job "train-worker" is gone
    And for 1m Job "train-worker" is gone
    When I set metadata.finalizers of Job "train-driver" to []
    Then within 5m JobSet "train" is gone
    And the number of Job labelled "owner=train" is 0
