Feature: A negative statement about something that cannot exist

  @ends:bad-input
  Scenario: Deployment "web" has no finalizers
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And I set metadata.finalizers of Deployment "web" to [x.io/y]
    And I set metadata.annotations["x.io/lock"] of Deployment "web" to held
    Then Deployment "web" has no finalizers

  @ends:bad-input
  Scenario: Deployment "web" has no status.availableReplica
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And I set metadata.finalizers of Deployment "web" to [x.io/y]
    And I set metadata.annotations["x.io/lock"] of Deployment "web" to held
    Then Deployment "web" has no status.availableReplica

  @ends:bad-input
  Scenario: Deployment "web" has no metadata.annotations.x.io/lock
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And I set metadata.finalizers of Deployment "web" to [x.io/y]
    And I set metadata.annotations["x.io/lock"] of Deployment "web" to held
    Then Deployment "web" has no metadata.annotations.x.io/lock

  @ends:step
  Scenario: Deployment "web" has no status.conditions[type="Available"]
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And I set metadata.finalizers of Deployment "web" to [x.io/y]
    And I set metadata.annotations["x.io/lock"] of Deployment "web" to held
    Then Deployment "web" has no status.conditions[type="Available"]

  @ends:bad-input
  Scenario: Deployment "web" has no {.status.conditions}
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And I set metadata.finalizers of Deployment "web" to [x.io/y]
    And I set metadata.annotations["x.io/lock"] of Deployment "web" to held
    Then Deployment "web" has no {.status.conditions}

  @ends:bad-input
  Scenario: Deployment "web" has no spec.template.spec.containers.image
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And I set metadata.finalizers of Deployment "web" to [x.io/y]
    And I set metadata.annotations["x.io/lock"] of Deployment "web" to held
    Then Deployment "web" has no spec.template.spec.containers.image

  @ends:bad-input
  Scenario: within 1m Pod "web-*" is gone
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And I set metadata.finalizers of Deployment "web" to [x.io/y]
    And I set metadata.annotations["x.io/lock"] of Deployment "web" to held
    Then within 1m Pod "web-*" is gone

  @ends:bad-input
  Scenario: Deployment "<name>" is gone
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And I set metadata.finalizers of Deployment "web" to [x.io/y]
    And I set metadata.annotations["x.io/lock"] of Deployment "web" to held
    Then Deployment "<name>" is gone

  @ends:nothing-tested
  Scenario: the number of Pod in namespace "defualt" is 0
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And I set metadata.finalizers of Deployment "web" to [x.io/y]
    And I set metadata.annotations["x.io/lock"] of Deployment "web" to held
    Then the number of Pod in namespace "defualt" is 0

  @ends:bad-input
  Scenario: Deployment "web" has metadata.annotations.color #ff0000
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And I set metadata.finalizers of Deployment "web" to [x.io/y]
    And I set metadata.annotations["x.io/lock"] of Deployment "web" to held
    Then Deployment "web" has metadata.annotations.color #ff0000

  @ends:nothing-tested
  Scenario: stuck on a finalizer in another namespace
    Given a cluster
    And I apply:
      """
      {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: kube-public, finalizers: [x.io/stuck]}}
      """
    When I delete ConfigMap "kube-public/c"
    Then within 1m ConfigMap "c" is gone
