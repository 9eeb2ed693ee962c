Feature: An old object's clean-up spares its successor
  After a restart the operator may be served an old state, in which an object of the same name is being deleted.
  Reported at https://github.com/pravega/zookeeper-operator/issues/312

  Scenario: The operator restarts onto the past
    Given a cluster
    And the CRD for Ensemble
    And the controller "operator" is running
    And I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: Ensemble
      metadata: {name: zk}
      spec: {}
      """
    And within 1m Ensemble "zk" has status.phase "Ready"
    And I delete Ensemble "zk"
    And within 1m Ensemble "zk" is gone
    And within 1m the number of PersistentVolumeClaim labelled "owner=zk" is 0
    And I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: Ensemble
      metadata: {name: zk}
      spec: {}
      """
    And within 1m Ensemble "zk" has status.phase "Ready"
    # The last four changes: the old object went, and the new one was made, got its finalizer and became Ready.
    When "operator" is restarted onto a view of Ensemble from 4 changes ago for 1m
    Then for 5m PersistentVolumeClaim "data-zk" exists
