@kubernetes
Feature: StatefulSets

  Background:
    Given a cluster

  Scenario: Pods start in order, and leave in reverse
    Given pods with image "righting.test/app:1" never become ready
    When I apply "manifests/statefulset.yaml"
    Then within 1m Pod "db-0" has status.phase "Running"
    And for 2s Pod "db-1" is gone
    When pods with image "righting.test/app:1" run normally again
    Then within 1m StatefulSet "db" has status.readyReplicas 2
    When I set spec.replicas of StatefulSet "db" to 0
    Then within 1m Pod "db-0" is being deleted
    And Pod "db-1" is gone

  Scenario: An update waits for ever on a broken pod, even after the template is corrected
    Given pods with image "righting.test/app:broken" never become ready
    When I apply "manifests/statefulset.yaml"
    Then within 1m StatefulSet "db" has status.readyReplicas 2
    When I set spec.template.spec.containers[0].image of StatefulSet "db" to righting.test/app:broken
    Then within 1m Pod "db-1" has spec.containers[0].image "righting.test/app:broken"
    And within 1m Pod "db-1" has status.phase "Running"
    When I set spec.template.spec.containers[0].image of StatefulSet "db" to righting.test/app:2
    Then for 5s Pod "db-1" has spec.containers[0].image "righting.test/app:broken"
    And Pod "db-0" has spec.containers[0].image "righting.test/app:1"
    When I delete Pod "db-1"
    Then within 2m StatefulSet "db" satisfies "self.status.currentRevision == self.status.updateRevision"
    And every Pod labelled "app=db" has spec.containers[0].image "righting.test/app:2"

  Scenario: A pod below the partition comes back at the old revision
    When I apply "manifests/statefulset.yaml"
    Then within 1m StatefulSet "db" has status.readyReplicas 2
    When I set spec.updateStrategy.rollingUpdate.partition of StatefulSet "db" to 1
    And I set spec.template.spec.containers[0].image of StatefulSet "db" to righting.test/app:2
    Then within 1m Pod "db-1" has spec.containers[0].image "righting.test/app:2"
    When I delete Pod "db-0"
    Then within 1m Pod "db-0" has no metadata.deletionTimestamp
    And Pod "db-0" has spec.containers[0].image "righting.test/app:1"

  Scenario: A claim is made from the template, and outlives the set
    When I apply "manifests/volume.yaml"
    And I apply "manifests/statefulset-with-claim.yaml"
    Then within 2m StatefulSet "db" has status.readyReplicas 1
    When I delete StatefulSet "db"
    Then within 1m Pod "db-0" is gone
    And for 2s PersistentVolumeClaim "data-db-0" has status.phase "Bound"

  Scenario: A scale-down waits while two of the pods to go are unready
    Given pods with image "righting.test/app:broken" never become ready
    When I apply "manifests/statefulset.yaml"
    And I set spec.replicas of StatefulSet "db" to 3
    Then within 1m StatefulSet "db" has status.readyReplicas 3
    When I set spec.containers[0].image of Pod "db-1" to righting.test/app:broken
    And I set spec.containers[0].image of Pod "db-2" to righting.test/app:broken
    Then within 1m StatefulSet "db" has status.readyReplicas 1
    When I set spec.replicas of StatefulSet "db" to 1
    Then for 8s the number of Pod labelled "app=db" is 3

  Scenario: A parallel set replaces its unready pod first, and takes no ready one down meanwhile
    Given pods with image "righting.test/app:broken" never become ready
    When I apply:
      """yaml
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db}
      spec:
        replicas: 3
        podManagementPolicy: Parallel
        selector: {matchLabels: {app: db}}
        template:
          metadata: {labels: {app: db}}
          spec:
            containers: [{name: app, image: "righting.test/app:1", readinessProbe: {httpGet: {port: 8080}, periodSeconds: 1}}]
      """
    Then within 1m StatefulSet "db" has status.readyReplicas 3
    When I set spec.containers[0].image of Pod "db-0" to righting.test/app:broken
    Then within 1m StatefulSet "db" has status.readyReplicas 2
    Given it always holds that StatefulSet "db" satisfies "self.status.readyReplicas >= 2"
    When I set spec.template.spec.containers[0].image of StatefulSet "db" to righting.test/app:2
    Then within 2m every Pod labelled "app=db" has spec.containers[0].image "righting.test/app:2"

  Scenario: A set that is made again over its orphans restarts nothing
    When I apply "manifests/statefulset.yaml"
    Then within 1m StatefulSet "db" has status.readyReplicas 2
    When I delete StatefulSet "db" and orphan its dependents
    Then within 1m StatefulSet "db" is gone
    When I apply "manifests/statefulset.yaml"
    Then for 5s every Pod labelled "app=db" has no metadata.deletionTimestamp
    And StatefulSet "db" has status.updatedReplicas 2

  Scenario: A set that goes back to an earlier template uses that revision again
    When I apply "manifests/statefulset.yaml"
    Then within 1m StatefulSet "db" has status.readyReplicas 2
    When I set spec.template.spec.containers[0].image of StatefulSet "db" to righting.test/app:2
    Then within 2m StatefulSet "db" satisfies "self.status.currentRevision == self.status.updateRevision"
    When I set spec.template.spec.containers[0].image of StatefulSet "db" to righting.test/app:1
    Then within 2m every Pod labelled "app=db" has spec.containers[0].image "righting.test/app:1"
    And the number of ControllerRevision labelled "app=db" is 2
