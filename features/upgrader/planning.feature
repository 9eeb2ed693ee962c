@upgrader
Feature: The way to a version
  The control plane moves one minor version at a time, no kubelet gets ahead of it, and kube-proxy goes last.

  Background:
    Given a cluster with 2 nodes
    And the upgrader is installed
    And it always holds that at most one upgrade task is active
    And it always holds that the control plane has never skipped a minor version
    And it always holds that no kubelet has been ahead of the API server, or more than two minor versions behind
    And it always holds that a successful Operation has brought the whole cluster to its version
    And it always holds that no command that was recorded as complete has run again
    And it always holds that a failed Operation runs nothing until I ask for a retry

  @catches:upgrader/replan-drift
  Scenario: A jump of three minor versions visits each
    Given the cluster runs Kubernetes "v1.22.9", with 1 control-plane node
    And each upgrade command takes 50ms
    And the upgrader is running
    When I apply:
      """yaml
      apiVersion: upgrader.righting.test/v1alpha1
      kind: Operation
      metadata:
        name: up
      spec:
        upgrade:
          kubernetesVersion: v1.25.3
      """
    Then within 30s Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.25.3"
    And the versions have changed in this order:
      | API server        | v1.23.0 |
      | kubelet of node-1 | v1.23.0 |
      | kubelet of node-2 | v1.23.0 |
      | API server        | v1.24.2 |
      | kubelet of node-1 | v1.24.2 |
      | kubelet of node-2 | v1.24.2 |
      | API server        | v1.25.3 |
      | kubelet of node-1 | v1.25.3 |
      | kubelet of node-2 | v1.25.3 |
      | kube-proxy        | v1.25.3 |

  Scenario: v1.9 comes before v1.10, on both control-plane nodes
    Given the cluster runs Kubernetes "v1.8.4", with 2 control-plane nodes
    And each upgrade command takes 50ms
    And the upgrader is running
    When I apply:
      """yaml
      apiVersion: upgrader.righting.test/v1alpha1
      kind: Operation
      metadata:
        name: up
      spec:
        upgrade:
          kubernetesVersion: v1.10.1
      """
    Then within 30s Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.10.1"
    And the versions have changed in this order:
      | API server        | v1.9.0  |
      | kubelet of node-1 | v1.9.0  |
      | kubelet of node-2 | v1.9.0  |
      | API server        | v1.10.1 |
      | kubelet of node-1 | v1.10.1 |
      | kubelet of node-2 | v1.10.1 |
      | kube-proxy        | v1.10.1 |

  Scenario: A lagging kubelet catches up first
    Given the cluster runs Kubernetes "v1.28.5", with 1 control-plane node
    And each upgrade command takes 50ms
    And the kubelet of "node-2" is put at "v1.26.3"
    And the upgrader is running
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.29.1"
    And the versions have changed in this order:
      | kubelet of node-2 | v1.26.3 |
      | kubelet of node-2 | v1.28.5 |
      | API server        | v1.29.1 |
      | kubelet of node-1 | v1.29.1 |
      | kubelet of node-2 | v1.29.1 |
      | kube-proxy        | v1.29.1 |

  Scenario: Going down one minor version, the kubelets lead
    Given the cluster runs Kubernetes "v1.28.5", with 1 control-plane node
    And each upgrade command takes 50ms
    And the upgrader is running
    When I apply:
      """yaml
      apiVersion: upgrader.righting.test/v1alpha1
      kind: Operation
      metadata:
        name: up
      spec:
        upgrade:
          kubernetesVersion: v1.27.9
      """
    Then within 30s Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.27.9"
    And the versions have changed in this order:
      | kubelet of node-1 | v1.27.9 |
      | kubelet of node-2 | v1.27.9 |
      | API server        | v1.27.9 |
      | kube-proxy        | v1.27.9 |

  Scenario: A second Operation waits for the first, and plans from where it ends
    Given the cluster runs Kubernetes "v1.28.5", with 1 control-plane node
    And each upgrade command takes 200ms
    And the upgrader polls every 500ms
    And the upgrader is running
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s Operation "up" has status.planned true
    When I apply:
      """yaml
      apiVersion: upgrader.righting.test/v1alpha1
      kind: Operation
      metadata:
        name: next
      spec:
        upgrade:
          kubernetesVersion: v1.30.0
      """
    Then within 30s Operation "next" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.30.0"
    And Operation "up" has status.phase "Succeeded"
    And the command "upgrade-apply" has run 2 times on "node-1"
