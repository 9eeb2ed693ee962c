@kubernetes
Feature: Deployments and ReplicaSets

  Background:
    Given a cluster
    When I apply "manifests/deployment.yaml"
    Then within 1m Deployment "web" has condition Progressing=True with reason "NewReplicaSetAvailable"

  Scenario: A rolling update stays within its limits
    Given it always holds that Deployment "web" satisfies "self.status.availableReplicas >= 2"
    When I set spec.template.spec.containers[0].image of Deployment "web" to righting.test/app:2
    Then within 1m the number of ReplicaSet labelled "app=web" is 2
    # The surge bounds what the two sets ask for. The counts in a status may lag behind that.
    And it never happens that every ReplicaSet labelled "app=web" has spec.replicas 2
    And within 2m every Pod labelled "app=web" has spec.containers[0].image "righting.test/app:2"
    And within 1m Deployment "web" has condition Progressing=True with reason "NewReplicaSetAvailable"
    And Deployment "web" has metadata.annotations["deployment.kubernetes.io/revision"] "2"

  Scenario: A broken update misses its deadline while the old pods serve, and is rolled back
    Given pods with image "righting.test/app:broken" never become ready
    And it always holds that Deployment "web" has condition Available=True
    When I set spec.template.spec.containers[0].image of Deployment "web" to righting.test/app:broken
    Then within 1m the number of Pod labelled "app=web" is 3
    And within 1m every Pod labelled "app=web" has status.phase "Running"
    When I set spec.progressDeadlineSeconds of Deployment "web" to 5
    Then within 1m Deployment "web" has condition Progressing=False with reason "ProgressDeadlineExceeded"
    And Deployment "web" matches:
      """yaml
      status: {replicas: 3, updatedReplicas: 1, availableReplicas: 2, unavailableReplicas: 1}
      """
    When I set spec.template.spec.containers[0].image of Deployment "web" to righting.test/app:1
    Then within 1m Deployment "web" has condition Progressing=True with reason "NewReplicaSetAvailable"
    And Deployment "web" has metadata.annotations["deployment.kubernetes.io/revision"] "3"
    And the number of ReplicaSet labelled "app=web" is 2

  Scenario: Recreate ends every old pod before it starts a new one
    Given it always holds that either the number of Pod labelled "app=web" is 0 or every Pod labelled "app=web" has spec.containers[0].image "righting.test/app:1" or every Pod labelled "app=web" satisfies "self.spec.containers[0].image.endsWith(':2') || self.status.phase in ['Succeeded', 'Failed']"
    When I set spec.strategy of Deployment "web" to {type: Recreate, rollingUpdate: null}
    And I set spec.template.spec.containers[0].image of Deployment "web" to righting.test/app:2
    Then within 2m every Pod labelled "app=web" has spec.containers[0].image "righting.test/app:2"
    And within 1m Deployment "web" has status.availableReplicas 2

  Scenario: A paused Deployment is scaled but not updated
    When I set spec.paused of Deployment "web" to true
    And I set spec.template.spec.containers[0].image of Deployment "web" to righting.test/app:2
    And I set spec.replicas of Deployment "web" to 1
    Then within 1m the number of Pod labelled "app=web" is 1
    And for 2s every Pod labelled "app=web" has spec.containers[0].image "righting.test/app:1"
    When I set spec.paused of Deployment "web" to false
    Then within 2m every Pod labelled "app=web" has spec.containers[0].image "righting.test/app:2"

  Scenario: A pod that vanishes is replaced
    Given the next pod with image "righting.test/app:1" vanishes
    When I set spec.replicas of Deployment "web" to 3
    Then within 1m Deployment "web" has status.availableReplicas 3

  Scenario: Scaling up in a stuck rollout adds working pods, and scaling to zero leaves none
    Given pods with image "righting.test/app:broken" never become ready
    When I set spec.strategy.rollingUpdate of Deployment "web" to {maxSurge: 25%, maxUnavailable: 25%}
    And I set spec.template.spec.containers[0].image of Deployment "web" to righting.test/app:broken
    Then within 1m the number of Pod labelled "app=web" is 3
    When I set spec.replicas of Deployment "web" to 8
    Then within 1m Deployment "web" satisfies "self.status.availableReplicas >= 6"
    And Deployment "web" has condition Available=True
    When I set spec.replicas of Deployment "web" to 0
    Then within 1m the number of Pod labelled "app=web" is 0
