Feature: What the stand-ins promise of pods and nodes, beyond features/kubernetes

  Background:
    Given a cluster "main" with 2 nodes

  Scenario: A sidecar starts first, and ends with the work
    When I apply:
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        restartPolicy: Never
        initContainers: [{name: side, image: side, restartPolicy: Always}]
        containers: [{name: app, image: app, command: [/workload, succeed, --after, 30s]}]
      """
    Then within 1s Pod "app" has condition Ready=True
    And for 28s Pod "app" has status.initContainerStatuses[0].ready true
    And within 5s Pod "app" has status.phase "Succeeded"
    And Pod "app" has status.initContainerStatuses[0].state.terminated.exitCode 0

  Scenario: Gates hold back scheduling and readiness
    When I apply:
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        schedulingGates: [{name: example.com/quota}]
        readinessGates: [{conditionType: example.com/routed}]
        containers: [{name: app, image: app}]
      """
    Then for 1m Pod "app" has no spec.nodeName
    When I remove spec.schedulingGates from Pod "app"
    Then within 1s Pod "app" has condition ContainersReady=True
    And for 1m Pod "app" has condition Ready=False with reason "ReadinessGatesNotReady"

  Scenario: A preStop sleep holds up a deletion
    When I apply:
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        terminationGracePeriodSeconds: 60
        containers: [{name: app, image: app, lifecycle: {preStop: {sleep: {seconds: 20}}}}]
      """
    Then within 1s Pod "app" has condition Ready=True
    When I delete Pod "app"
    Then for 19s Pod "app" is being deleted
    And within 2s Pod "app" is gone

  Scenario: Restarts back off up to five minutes
    Given pods with image "app" crash on start
    When I apply:
      """
      {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: app, image: app}]}}
      """
    And I wait 311s
    Then for 298s Pod "app" has status.containerStatuses[0].restartCount 6
    And Pod "app" has status.containerStatuses[0].state.waiting.reason "CrashLoopBackOff"
    And within 3s Pod "app" has status.containerStatuses[0].restartCount 7

  Scenario: A node that was powered off restarts its containers
    When I apply:
      """
      {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {nodeName: node-2, containers: [{name: app, image: app}]}}
      """
    Then within 1s Pod "app" has condition Ready=True
    When node "node-2" is powered off for 10s
    Then within 12s Pod "app" has status.containerStatuses[0].restartCount 1
    And within 1s Pod "app" has condition Ready=True

  Scenario: A pod whose Node is deleted is removed
    When I apply:
      """
      {apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {nodeName: node-2, containers: [{name: app, image: app}]}}
      """
    Then within 1s Pod "app" has condition Ready=True
    When I delete Node "node-2"
    Then for 39s Pod "app" exists
    And within 2s Pod "app" is gone

  Scenario: A Deployment leaves a lost node after five minutes
    When I apply:
      """
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}
      """
    Then within 1s Deployment "web" has status.availableReplicas 2
    When node "node-2" goes offline
    Then within 51s Deployment "web" has status.availableReplicas 1
    And for 298s Deployment "web" has status.availableReplicas 1
    And within 5s Deployment "web" has status.availableReplicas 2
    And the number of Pod labelled "app=web" is 3
    When node "node-2" comes back
    Then within 2s the number of Pod labelled "app=web" is 2
