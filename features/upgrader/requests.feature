@upgrader
Feature: Requests that lead to no upgrade
  An empty plan means that there is nothing to do. It never stands for a refusal, or for an error.

  Background:
    Given a cluster
    And the upgrader is installed
    And the cluster runs Kubernetes "v1.28.5", with 1 control-plane node
    And each upgrade command takes 50ms
    And the upgrader is running
    And it always holds that at most one upgrade task is active
    And it always holds that the control plane has never skipped a minor version
    And it always holds that no kubelet has been ahead of the API server, or more than two minor versions behind
    And it always holds that a successful Operation has brought the whole cluster to its version
    And it always holds that no command that was recorded as complete has run again
    And it always holds that a failed Operation runs nothing until I ask for a retry

  @catches:upgrader/unsupported-succeeds @catches:upgrader/unsupported-panics
  Scenario Outline: The version <version> is refused, and then corrected
    When I apply:
      """yaml
      apiVersion: upgrader.righting.test/v1alpha1
      kind: Operation
      metadata:
        name: up
      spec:
        upgrade:
          kubernetesVersion: <version>
      """
    Then within 30s Operation "up" has status.phase "Failed"
    And Operation "up" has status.reason "UnsupportedVersion"
    And Operation "up" has status.message containing "<why>"
    And no upgrade command has run
    When I set spec.upgrade.kubernetesVersion of Operation "up" to "v1.29.1"
    Then within 30s Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.29.1"

    Examples:
      | version | why                                       |
      | v1.26.0 | more than one minor version below v1.28.5 |
      | latest  | not a version like v1.29.1                |

  Scenario: The cluster is already there
    When I apply:
      """yaml
      apiVersion: upgrader.righting.test/v1alpha1
      kind: Operation
      metadata:
        name: up
      spec:
        upgrade:
          kubernetesVersion: v1.28.5
      """
    Then within 30s Operation "up" has status.phase "Succeeded"
    And Operation "up" has status.message "the cluster is already at v1.28.5"
    And no upgrade command has run

  Scenario: A dry run goes through every step and changes nothing
    When I apply:
      """yaml
      apiVersion: upgrader.righting.test/v1alpha1
      kind: Operation
      metadata:
        name: up
      spec:
        upgrade:
          kubernetesVersion: v1.29.1
        executionMode: DryRun
      """
    Then within 30s Operation "up" has status.phase "Succeeded"
    And Operation "up" satisfies "self.status.steps.map(s, s.phase) == ['Succeeded', 'Succeeded']"
    And no upgrade command has run

  @catches:upgrader/plan-error-swallowed
  Scenario Outline: Three <look-ups> fail, and are tried again
    Given it never happens that Operation "up" has status.phase "Failed"
    And the next 3 <look-ups> by "upgrader" fail with 500
    When I apply "manifests/up-to-v1.29.1.yaml"
    Then within 30s Operation "up" has status.phase "Succeeded"
    And the whole cluster is at Kubernetes "v1.29.1"

    Examples:
      | look-ups                        |
      | gets of service "control-plane" |
      | lists of Node                   |
