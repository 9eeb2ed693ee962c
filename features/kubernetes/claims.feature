@kubernetes
Feature: Which volume a claim gets, and how long it keeps it

  Background:
    Given a cluster

  Scenario: A claim takes the smallest volume that fits, of its own mode
    When I apply:
      """yaml
      apiVersion: v1
      kind: PersistentVolume
      metadata: {name: a-block}
      spec: {storageClassName: local, volumeMode: Block, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}}
      ---
      apiVersion: v1
      kind: PersistentVolume
      metadata: {name: b-large}
      spec: {storageClassName: local, capacity: {storage: 9Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /b}}
      ---
      apiVersion: v1
      kind: PersistentVolume
      metadata: {name: c-small}
      spec: {storageClassName: local, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /c}}
      """
    Then within 30s every PersistentVolume has status.phase "Available"
    When I apply:
      """yaml
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec: {storageClassName: local, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      """
    Then within 30s PersistentVolumeClaim "data" has spec.volumeName "c-small"

  Scenario: A claim keeps the owners and finalizers of its template
    When I apply:
      """yaml
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db}
      spec:
        selector: {matchLabels: {app: db}}
        template:
          metadata: {labels: {app: db}}
          spec:
            containers: [{name: app, image: "righting.test/app:1"}]
        volumeClaimTemplates:
          - metadata:
              name: data
              finalizers: [righting.test/hold]
              ownerReferences: [{apiVersion: righting.test/v1, kind: Database, name: orders, uid: "1234"}]
            spec: {storageClassName: local, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      """
    Then within 30s PersistentVolumeClaim "data-db-0" has metadata.ownerReferences[0].kind "Database"
    And PersistentVolumeClaim "data-db-0" satisfies "'righting.test/hold' in self.metadata.finalizers"

  Scenario: A retention policy that is set later still takes the claim
    When I apply "manifests/volume.yaml"
    And I apply "manifests/statefulset-with-claim.yaml"
    Then within 2m StatefulSet "db" has status.readyReplicas 1
    When I set spec.persistentVolumeClaimRetentionPolicy.whenDeleted of StatefulSet "db" to Delete
    Then within 30s PersistentVolumeClaim "data-db-0" has metadata.ownerReferences[0].name "db"
    When I delete StatefulSet "db"
    Then within 1m PersistentVolumeClaim "data-db-0" is gone

  # The rest needs a provisioner, which the node image from source lacks.

  @virtual-time
  Scenario: A claim with no class gets the default one, and waits for a pod
    When I apply:
      """yaml
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data-db-0}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      """
    Then PersistentVolumeClaim "data-db-0" has spec.storageClassName "standard"
    And StorageClass "standard" exists
    And for 1m PersistentVolumeClaim "data-db-0" has status.phase "Pending"
    When I apply "manifests/statefulset-with-default-claim.yaml"
    Then within 1m PersistentVolumeClaim "data-db-0" has status.phase "Bound"

  @virtual-time
  Scenario: A deleted claim goes with its pod, and both are made again
    When I apply "manifests/statefulset-with-default-claim.yaml"
    Then within 1m StatefulSet "db" has status.readyReplicas 1
    When I delete PersistentVolumeClaim "data-db-0"
    Then for 3s PersistentVolumeClaim "data-db-0" is being deleted
    When I delete Pod "db-0"
    Then within 1m PersistentVolumeClaim "data-db-0" has no metadata.deletionTimestamp
    And within 1m Pod "db-0" has condition Ready=True

  @virtual-time
  Scenario: A claim grows in steps, and its file system only under a pod
    When I apply "manifests/statefulset-with-default-claim.yaml"
    Then within 1m StatefulSet "db" has status.readyReplicas 1
    When I set spec.replicas of StatefulSet "db" to 0
    Then within 1m Pod "db-0" is gone
    When I set spec.resources.requests.storage of PersistentVolumeClaim "data-db-0" to 2Gi
    Then within 1m PersistentVolumeClaim "data-db-0" has condition Resizing=True
    And within 1m PersistentVolumeClaim "data-db-0" has condition FileSystemResizePending=True
    And for 5m PersistentVolumeClaim "data-db-0" has status.capacity.storage "1Gi"
    When I set spec.replicas of StatefulSet "db" to 1
    Then within 1m PersistentVolumeClaim "data-db-0" has status.capacity.storage "2Gi"
    And PersistentVolumeClaim "data-db-0" has no status.conditions
