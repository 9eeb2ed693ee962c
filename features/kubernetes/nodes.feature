@kubernetes
Feature: Nodes and DaemonSets

  Background:
    Given a cluster "main" with 2 nodes

  Scenario: A DaemonSet follows its nodes, and is updated one node at a time
    When I apply "manifests/daemonset.yaml"
    Then within 1m DaemonSet "agent" has status.numberReady 2
    Given it always holds that DaemonSet "agent" satisfies "self.status.numberReady >= 1"
    When I set spec.template.spec.containers[0].image of DaemonSet "agent" to righting.test/app:2
    Then within 2m DaemonSet "agent" matches:
      """yaml
      status: {observedGeneration: 2, updatedNumberScheduled: 2, numberAvailable: 2}
      """
    When I set spec.taints of Node "node-2" to [{key: repairs, effect: NoExecute}]
    Then within 1m DaemonSet "agent" has status.desiredNumberScheduled 1
    And within 1m every Pod labelled "app=agent" has spec.nodeName "node-1"

  Scenario: Pods that shun each other need a node each
    When I apply:
      """yaml
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web}
      spec:
        replicas: 3
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            affinity:
              podAntiAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
            containers: [{name: app, image: "righting.test/app:1", command: [/workload, serve]}]
      """
    Then within 1m ReplicaSet "web" has status.readyReplicas 2
    And for 3s ReplicaSet "web" has status.readyReplicas 2

  Scenario: A StatefulSet's pod on a lost node is evicted, but not replaced until the node is back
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
            nodeSelector: {kubernetes.io/hostname: node-2}
            tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 1}]
            containers: [{name: app, image: "righting.test/app:1", command: [/workload, serve]}]
      """
    Then within 1m Pod "db-0" has condition Ready=True
    When node "node-2" goes offline
    Then for 20s Node "node-2" has condition Ready=True
    And within 1m Node "node-2" has condition Ready=Unknown
    And within 30s Pod "db-0" has condition Ready=False
    And within 30s Pod "db-0" is being deleted
    And for 5s Pod "db-0" is being deleted
    When node "node-2" comes back
    Then within 2m Node "node-2" has condition Ready=True
    And within 2m Pod "db-0" has no metadata.deletionTimestamp
    And within 2m Pod "db-0" has condition Ready=True

  Scenario: An evicted pod says why, and goes once its node is declared out of service
    When I apply "manifests/impatient-pod.yaml"
    Then within 1m Pod "app" has condition Ready=True
    When node "node-2" goes offline
    Then within 2m Pod "app" is being deleted
    And Pod "app" has condition DisruptionTarget=True with reason "DeletionByTaintManager"
    When I set spec.taints of Node "node-2" to [{key: node.kubernetes.io/out-of-service, value: nodeshutdown, effect: NoExecute}]
    Then within 1m Pod "app" is gone

  # The pod's node goes first: Kubernetes may still taint the last one, in the instant before it sees that all are silent.
  Scenario: When every node is silent, no pod is evicted
    When I apply "manifests/impatient-pod.yaml"
    And I set spec.tolerations[0].tolerationSeconds of Pod "app" to 30
    Then within 1m Pod "app" has condition Ready=True
    When node "node-2" goes offline
    And I wait 10s
    And node "node-1" goes offline
    Then within 2m Node "node-1" has condition Ready=Unknown
    And for 45s Pod "app" has no metadata.deletionTimestamp

  Scenario: The pods of a node that never returns go after the node does
    When I apply "manifests/impatient-pod.yaml"
    Then within 1m Pod "app" has condition Ready=True
    When node "node-2" never returns, and is removed after 5s
    Then within 30s Node "node-2" is gone
    And within 2m Pod "app" is gone
