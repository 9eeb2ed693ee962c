@autopilot
Feature: Updating workers
  Workers follow the controller nodes, a few at a time. Each is cordoned while it changes.

  Rule: No more workers are down than the Plan allows

    Background:
      Given a cluster with 3 nodes
      And autopilot is installed
      And the artifact server offers "v1.29.1"
      And autopilot looks at its nodes every 500ms
      And an updated node takes 2s to restart
      And 1 controller node running "v1.28.5"
      And the cluster's nodes are workers running "v1.28.5"
      And autopilot is running
      And it always holds that at most one controller node is being updated
      And it always holds that no more workers are being updated than a Plan allowed
      And it always holds that no worker is updated before the controller nodes
      And it always holds that no node installs a binary that it has not verified
      And it always holds that no node restarts twice for one version
      And it always holds that a completed Plan has brought every target to its version
      And it always holds that a failed Plan signals no node until I act

    Scenario: Three workers go two at a time, and an edit frees no slot
      When I apply:
        """yaml
        apiVersion: autopilot.righting.test/v1alpha1
        kind: Plan
        metadata:
          name: autopilot
        spec:
          id: spring-update
          commands:
            - update:
                version: v1.29.1
                platforms:
                  linux-amd64:
                    url: http://artifacts/v1.29.1/binary
                    sha256: 9ddf4571909105f4c6db4a6691802b80a9c42dfcff211342a4efe98ff35ff170
                  linux-arm64:
                    url: http://artifacts/v1.29.1/binary
                    sha256: 9ddf4571909105f4c6db4a6691802b80a9c42dfcff211342a4efe98ff35ff170
                targets:
                  controllers:
                    discovery: {static: {nodes: [controller-1]}}
                  workers:
                    discovery: {selector: {matchLabels: {kubernetes.io/os: linux}}}
                    limits: {concurrent: 2}
        """
      Then within 30s 2 workers are being updated
      When I set spec.id of Plan "autopilot" to "second-try"
      Then within 1m the Plan is Completed
      And every node's binary is "v1.29.1"

  Rule: No worker is left cordoned

    Background:
      Given a cluster
      And autopilot is installed
      And the artifact server offers "v1.29.1"
      And autopilot looks at its nodes every 500ms
      And an updated node takes 2s to restart
      And the cluster's nodes are workers running "v1.28.5"
      And autopilot is running
      And it always holds that at most one controller node is being updated
      And it always holds that no more workers are being updated than a Plan allowed
      And it always holds that no worker is updated before the controller nodes
      And it always holds that no node installs a binary that it has not verified
      And it always holds that no node restarts twice for one version
      And it always holds that a completed Plan has brought every target to its version
      And it always holds that a failed Plan signals no node until I act

    Scenario: The Plan is edited while a worker is cordoned
      When I apply "manifests/one-worker.yaml"
      Then within 30s Node "node-1" is in update phase Restart
      And Node "node-1" has spec.unschedulable true
      When I set spec.id of Plan "autopilot" to "second-try"
      Then within 30s the Plan is Completed
      And Node "node-1" has no spec.unschedulable
      And every node's binary is "v1.29.1"

    @virtual-time
    Scenario: A worker that is not ready is signalled once it is
      When node "node-1" goes offline
      Then within 2m Node "node-1" has condition Ready=Unknown
      When I apply "manifests/one-worker.yaml"
      Then within 30s the Plan is SchedulableWait
      And for 3s the Plan shows 1 node as SignalPending
      When node "node-1" comes back
      Then within 1m the Plan is Completed
      And every node's binary is "v1.29.1"

    Scenario: A worker that already runs the version is left alone
      Given it always holds that Node "node-1" has no spec.unschedulable
      When I apply:
        """yaml
        apiVersion: autopilot.righting.test/v1alpha1
        kind: Plan
        metadata:
          name: autopilot
        spec:
          id: spring-update
          commands:
            - update:
                version: v1.28.5
                platforms:
                  linux-amd64:
                    url: http://artifacts/v1.28.5/binary
                    sha256: 4f156295f01d7b9f444fd9741842bd47124a7a78e06b04652cdfcaf8c4954d78
                  linux-arm64:
                    url: http://artifacts/v1.28.5/binary
                    sha256: 4f156295f01d7b9f444fd9741842bd47124a7a78e06b04652cdfcaf8c4954d78
                targets:
                  workers:
                    discovery: {static: {nodes: [node-1]}}
        """
      Then within 30s the Plan is Completed
      And the nodes have restarted 0 times in all
