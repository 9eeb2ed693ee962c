@kubernetes
Feature: Scheduling

  Background:
    Given a cluster "main" with 2 nodes

  Scenario: A pod that asks for more than any node has stays Pending
    When I apply:
      """yaml
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers: [{name: app, image: "righting.test/app:1", resources: {requests: {memory: 5000Gi}}}]
      """
    Then within 30s Pod "app" has condition PodScheduled=False with reason "Unschedulable"
    And Pod "app" has status.conditions[type=PodScheduled].message containing "2 Insufficient memory"

  Scenario: A hard spread keeps a pod off nodes that have no zone
    When I apply:
      """yaml
      apiVersion: v1
      kind: Pod
      metadata: {name: app, labels: {app: app}}
      spec:
        topologySpreadConstraints:
          - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: app}}}
        containers: [{name: app, image: "righting.test/app:1"}]
      """
    Then within 30s Pod "app" has condition PodScheduled=False
    When I set metadata.labels["topology.kubernetes.io/zone"] of Node "node-2" to east
    Then within 1m Pod "app" has spec.nodeName "node-2"

  Scenario: A hard spread counts a node that takes no pods
    When I set spec.unschedulable of Node "node-2" to true
    And I wait 1s
    And I apply:
      """yaml
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            topologySpreadConstraints:
              - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
            containers: [{name: app, image: "righting.test/app:1"}]
      """
    Then within 1m ReplicaSet "web" has status.readyReplicas 1
    And for 3s ReplicaSet "web" has status.readyReplicas 1
    When I set spec.unschedulable of Node "node-2" to false
    Then within 1m ReplicaSet "web" has status.readyReplicas 2

  Scenario: An affinity reaches only the namespaces that its selector picks
    When I apply "manifests/deployment.yaml"
    Then within 1m Deployment "web" has status.availableReplicas 2
    When I apply:
      """yaml
      apiVersion: v1
      kind: Pod
      metadata: {name: near}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector: {matchLabels: {app: web}}
                namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: default}}
        containers: [{name: app, image: "righting.test/app:1"}]
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: far}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector: {matchLabels: {app: web}}
                namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-public}}
        containers: [{name: app, image: "righting.test/app:1"}]
      """
    Then within 1m Pod "near" has condition PodScheduled=True
    And within 30s Pod "far" has condition PodScheduled=False
