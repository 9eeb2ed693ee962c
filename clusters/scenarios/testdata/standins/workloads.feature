Feature: What the stand-ins promise of workloads and volumes, beyond features/kubernetes

  Background:
    Given a cluster

  Scenario: A Deployment waits for minReadySeconds, and keeps to its history limit
    When I apply:
      """
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        minReadySeconds: 30
        revisionHistoryLimit: 0
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}
      """
    Then within 1s Deployment "web" has status.readyReplicas 1
    And for 28s Deployment "web" has condition Available=False
    And within 3s Deployment "web" has condition Available=True
    When I set spec.template.spec.containers[0].image of Deployment "web" to next
    Then within 1s the number of ReplicaSet labelled "app=web" is 2
    And within 1m the number of ReplicaSet labelled "app=web" is 1

  Scenario: A ReplicaSet adopts what it selects, and lets go of what it no longer does
    When I apply:
      """
      {apiVersion: v1, kind: Pod, metadata: {name: stray, labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}
      ---
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}
      """
    Then within 1s Pod "stray" has metadata.ownerReferences[0].name "web"
    And for 1m the number of Pod labelled "app=web" is 1
    When I set metadata.labels.app of Pod "stray" to other
    Then within 1s Pod "stray" has no metadata.ownerReferences
    And within 1s the number of Pod labelled "app=web" is 1

  Scenario: A parallel StatefulSet does not wait, updates only on deletion, and takes its claims with it
    Given pods with image "app" never become ready
    When I apply:
      """
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db}
      spec:
        replicas: 2
        podManagementPolicy: Parallel
        updateStrategy: {type: OnDelete}
        persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}
        selector: {matchLabels: {app: db}}
        template: {metadata: {labels: {app: db}}, spec: {containers: [{name: app, image: app}]}}
        volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
      """
    Then within 2s Pod "db-1" has status.phase "Running"
    When I set spec.template.spec.containers[0].image of StatefulSet "db" to next
    Then for 1m Pod "db-1" has spec.containers[0].image "app"
    When I delete Pod "db-1"
    Then within 2s Pod "db-1" has spec.containers[0].image "next"
    When I set spec.replicas of StatefulSet "db" to 1
    Then within 2s PersistentVolumeClaim "data-db-1" is gone
    And within 2s the number of PersistentVolume is 1
    When I delete StatefulSet "db"
    Then within 2s the number of PersistentVolume is 0
    And the number of ControllerRevision is 0

  Scenario: A claim of a lazy class waits for its pod, grows, and leaves its volume behind
    When I apply:
      """
      apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata: {name: lazy}
      provisioner: example.com/disks
      volumeBindingMode: WaitForFirstConsumer
      allowVolumeExpansion: true
      reclaimPolicy: Retain
      ---
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec: {storageClassName: lazy, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      """
    Then for 1m PersistentVolumeClaim "data" has status.phase "Pending"
    When I apply:
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], containers: [{name: app, image: app}]}
      """
    Then within 2s Pod "app" has condition Ready=True
    When I set spec.resources.requests.storage of PersistentVolumeClaim "data" to 2Gi
    Then within 2s PersistentVolumeClaim "data" has status.capacity.storage "2Gi"
    When I delete Pod "app"
    And I delete PersistentVolumeClaim "data"
    Then within 2s every PersistentVolume has status.phase "Released"
    And for 1m the number of PersistentVolume is 1

  Scenario: A namespace takes its custom resources with it
    When I apply:
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: widgets.example.com}
      spec:
        group: example.com
        scope: Namespaced
        names: {kind: Widget, plural: widgets}
        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
      ---
      {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
      ---
      {apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: shop}}
      """
    And I delete Namespace "shop"
    Then within 2s Namespace "shop" is gone
    And Widget "shop/w" is gone

  Scenario: A set that is deleted and made again under its name gets new pods
    When I apply:
      """
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: agent}
      spec:
        selector: {matchLabels: {app: agent}}
        template: {metadata: {labels: {app: agent}}, spec: {containers: [{name: app, image: app}]}}
      """
    Then within 2s DaemonSet "agent" has status.numberReady 1
    When I delete and recreate DaemonSet "agent"
    Then within 2s DaemonSet "agent" has status.numberReady 1
    And within 2s the number of Pod labelled "app=agent" is 1

  Scenario: A pod's ephemeral volume comes and goes with it
    When I apply:
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: app}]
        volumes: [{name: scratch, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]
      """
    Then within 2s Pod "app" has condition Ready=True
    And PersistentVolumeClaim "app-scratch" has status.phase "Bound"
    When I delete Pod "app"
    Then within 2s the number of PersistentVolume is 0

  Scenario: A success policy ends a Job before all its indexes have
    Given the next pod with image "app" never finishes
    When I apply:
      """
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec:
        completionMode: Indexed
        completions: 3
        parallelism: 3
        successPolicy: {rules: [{succeededIndexes: "0-2", succeededCount: 2}]}
        template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
      """
    Then within 2s Job "work" has condition Complete=True with reason "SuccessPolicy"
    And Job "work" has status.succeeded 2

  Scenario: A namespace of Kubernetes' own gets its root certificate once it is used
    When I apply:
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: app, namespace: kube-system}
      spec: {volumes: [{name: ca, configMap: {name: kube-root-ca.crt}}], containers: [{name: app, image: app}]}
      """
    Then within 2s Pod "kube-system/app" has condition Ready=True
    And the number of ConfigMap is 0
