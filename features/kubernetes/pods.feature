@kubernetes
Feature: Pods
  The scenarios of this folder state how Kubernetes itself behaves. On kind they test the real thing, and elsewhere
  the stand-ins, so passing on both shows that the two agree.

  Background:
    Given a cluster

  Scenario: A pod is scheduled, becomes ready, and ends gracefully
    When I apply "manifests/pod.yaml"
    Then within 1m Pod "app" has condition Ready=True
    And Pod "app" has spec.nodeName "node-1"
    And Pod "app" has status.containerStatuses[0].containerID containing "containerd://"
    And Pod "app" has status.containerStatuses[0].imageID containing "sha256:"
    When I delete Pod "app"
    Then within 1m Pod "app" is gone

  Scenario: A crashing container is restarted with back-off, until it stops crashing
    Given pods with image "righting.test/app:1" crash on start
    When I apply "manifests/pod.yaml"
    Then within 1m Pod "app" has status.containerStatuses[0].restartCount 1
    And for 5s Pod "app" has status.containerStatuses[0].restartCount 1
    And within 30s Pod "app" has status.containerStatuses[0].lastState.terminated.message "the workload crashed on start"
    And Pod "app" has status.phase "Running"
    And Pod "app" has condition Ready=False
    When pods with image "righting.test/app:1" run normally again
    Then within 2m Pod "app" has condition Ready=True

  Scenario: A container is OOM-killed
    Given the next pod with image "righting.test/app:1" is OOM-killed
    When I apply "manifests/pod.yaml"
    Then within 1m Pod "app" has status.containerStatuses[0].lastState.terminated.exitCode 137

  Scenario: A pod runs without becoming ready
    Given pods with image "righting.test/app:1" never become ready
    When I apply "manifests/pod.yaml"
    Then within 1m Pod "app" has status.phase "Running"
    And for 3s Pod "app" has condition Ready=False
    When pods with image "righting.test/app:1" run normally again
    Then within 1m Pod "app" has condition Ready=True
    And Pod "app" has status.containerStatuses[0].restartCount 0

  Scenario: A failed init container ends a pod that is never restarted
    When I apply:
      """yaml
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        restartPolicy: Never
        initContainers:
          - {name: first, image: "righting.test/app:1", command: [/workload, succeed]}
          - {name: second, image: "righting.test/app:1", command: [/workload, fail, --code, "3", --message, no licence]}
        containers:
          - {name: app, image: "righting.test/app:1", command: [/workload, serve]}
      """
    Then within 1m Pod "app" matches:
      """yaml
      status:
        phase: Failed
        initContainerStatuses:
          - {name: first, state: {terminated: {exitCode: 0}}}
          - {name: second, state: {terminated: {exitCode: 3, message: no licence}}}
        containerStatuses:
          - {name: app, state: {waiting: {reason: PodInitializing}}}
      """

  Scenario: A container waits for the Secret that it names
    When I apply:
      """yaml
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        containers:
          - name: app
            image: righting.test/app:1
            command: [/workload, serve]
            envFrom: [{secretRef: {name: settings}}]
      """
    Then within 1m Pod "app" has status.containerStatuses[0].state.waiting.reason "CreateContainerConfigError"
    When I apply:
      """yaml
      {apiVersion: v1, kind: Secret, metadata: {name: settings}}
      """
    Then within 2m Pod "app" has condition Ready=True

  Scenario: A pod waits for a node that takes it
    When I set spec.unschedulable of Node "node-1" to true
    And I wait 1s
    And I apply "manifests/pod.yaml"
    Then within 30s Pod "app" has condition PodScheduled=False with reason "Unschedulable"
    When I set spec.unschedulable of Node "node-1" to false
    Then within 1m Pod "app" has condition Ready=True

  Scenario: A pod waits for a key that its volume names
    When I apply:
      """yaml
      {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {other: x}}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: app}
      spec:
        volumes: [{name: settings, configMap: {name: settings, items: [{key: wanted, path: wanted}]}}]
        containers: [{name: app, image: "righting.test/app:1", volumeMounts: [{name: settings, mountPath: /settings}]}]
      """
    Then within 1m Pod "app" has status.containerStatuses[0].state.waiting.reason "ContainerCreating"
    And for 3s Pod "app" has status.phase "Pending"
    When I set data.wanted of ConfigMap "settings" to x
    Then within 3m Pod "app" has condition Ready=True

  Scenario: An image that cannot be pulled is tried again, with back-off
    Given pods with image "righting.test/app:1" cannot pull it
    When I apply "manifests/pod.yaml"
    Then within 1m Pod "app" has status.containerStatuses[0].state.waiting.reason "ErrImagePull"
    And within 1m Pod "app" has status.containerStatuses[0].state.waiting.reason "ImagePullBackOff"
    And Pod "app" has status.phase "Pending"
    When pods with image "righting.test/app:1" run normally again
    Then within 1m Pod "app" has condition Ready=True
