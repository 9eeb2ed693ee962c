@kubernetes
Feature: Garbage collection
  The Deployment owns a ReplicaSet, which owns two pods.

  Background:
    Given a cluster
    When I apply "manifests/deployment.yaml"
    Then within 1m Deployment "web" has status.availableReplicas 2

  Scenario: In the background, the owner goes first and its dependents follow
    When I delete Deployment "web"
    Then Deployment "web" is gone
    And within 1m the number of ReplicaSet labelled "app=web" is 0
    And within 1m the number of Pod labelled "app=web" is 0

  Scenario: In the foreground, the owner waits for the last of its dependents
    Given it always holds that either Deployment "web" exists or the number of Pod labelled "app=web" is 0
    When I delete Deployment "web" in the foreground
    Then within 1m Deployment "web" is gone
    And the number of ReplicaSet labelled "app=web" is 0

  Scenario: Orphans lose their owner and live on, until a new one adopts them
    When I delete Deployment "web" and orphan its dependents
    Then within 1m Deployment "web" is gone
    And every ReplicaSet labelled "app=web" has no metadata.ownerReferences
    And for 2s every Pod labelled "app=web" has no metadata.deletionTimestamp
    When I apply "manifests/deployment.yaml"
    Then within 1m every ReplicaSet labelled "app=web" has metadata.ownerReferences[0].name "web"
    And within 1m Deployment "web" has status.availableReplicas 2
    And the number of ReplicaSet labelled "app=web" is 1

  Scenario: An owner that has the name but not the UID is no owner
    When I apply:
      """yaml
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: settings
        ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: 00000000-0000-0000-0000-000000000000}]
      """
    Then within 1m ConfigMap "settings" is gone

  Scenario: A dependent's finalizer holds its foreground owner
    When I apply "manifests/statefulset.yaml"
    Then within 1m StatefulSet "db" has status.readyReplicas 2
    When I set metadata.finalizers of Pod "db-0" to [righting.test/hold]
    And I delete StatefulSet "db" in the foreground
    Then within 1m Pod "db-1" is gone
    And for 2s StatefulSet "db" is being deleted
    When I remove metadata.finalizers from Pod "db-0"
    Then within 1m StatefulSet "db" is gone

  Scenario: A dependent that names its owner in a version that is not served is never collected
    When I apply "manifests/statefulset.yaml"
    Then within 1m StatefulSet "db" has status.readyReplicas 2
    When I set metadata.ownerReferences[0].apiVersion of Pod "db-0" to apps/v9
    And I delete StatefulSet "db"
    Then within 1m Pod "db-1" is gone
    And for 5s Pod "db-0" has no metadata.deletionTimestamp
