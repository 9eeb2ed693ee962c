@kubernetes
Feature: Volume claims

  Background:
    Given a cluster
    When I apply:
      """yaml
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec: {storageClassName: local, accessModes: [ReadWriteOnce], resources: {requests: {storage: 500Mi}}}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
        containers: [{name: app, image: "righting.test/app:1", command: [/workload, serve]}]
      """

  Scenario: A pod waits for its claim, and the claim for a volume
    Then within 30s Pod "app" has condition PodScheduled=False
    And PersistentVolumeClaim "data" has status.phase "Pending"
    When I apply "manifests/volume.yaml"
    Then within 1m PersistentVolumeClaim "data" has status.capacity.storage "1Gi"
    And within 1m Pod "app" has condition Ready=True

  Scenario: A deleted claim stays while a pod uses it
    When I apply "manifests/volume.yaml"
    Then within 2m Pod "app" has condition Ready=True
    When I delete PersistentVolumeClaim "data"
    Then for 2s PersistentVolumeClaim "data" is being deleted
    When I delete Pod "app"
    Then within 1m PersistentVolumeClaim "data" is gone
    And within 1m PersistentVolume "disk" has status.phase "Released"
