Feature: A value that can never match, or that is spelled another way

  @ends:bad-input
  Scenario: data.phase Failed or Error
    Given a cluster
    And I apply "cm.yaml"
    And it never happens that ConfigMap "c" has data.phase Failed or Error
    When I set data.phase of ConfigMap "c" to Failed
    And I wait 10m

  @ends:bad-input
  Scenario: data.phase Failed for 5m
    Given a cluster
    And I apply "cm.yaml"
    And it never happens that ConfigMap "c" has data.phase Failed for 5m
    When I set data.phase of ConfigMap "c" to Failed
    And I wait 10m

  @ends:invariant
  Scenario: data.version 1.10
    Given a cluster
    And I apply "cm.yaml"
    And it never happens that ConfigMap "c" has data.version 1.10
    When I set data.version of ConfigMap "c" to "1.10"
    And I wait 10m

  @ends:invariant
  Scenario: data.mode on
    Given a cluster
    And I apply "cm.yaml"
    And it never happens that ConfigMap "c" has data.mode on
    When I set data.mode of ConfigMap "c" to "on"
    And I wait 10m

  @ends:bad-input
  Scenario: metadata.finalizers containing "x.io/y"
    Given a cluster
    And I apply "cm.yaml"
    And it never happens that ConfigMap "c" has metadata.finalizers containing "x.io/y"
    When I set metadata.finalizers of ConfigMap "c" to [x.io/y]
    And I wait 10m

  @ends:bad-input
  Scenario: CEL, text against a number
    Given a cluster
    And I apply "cm.yaml"
    And it always holds that ConfigMap "c" satisfies "self.data.num != 2"
    When I set data.num of ConfigMap "c" to "2"
    And I wait 1m

  @ends:invariant
  Scenario: never 2048Mi
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    And it never happens that Deployment "web" has spec.template.spec.containers[0].resources.requests.memory 2048Mi
    When I set spec.template.spec.containers[0].resources.requests.memory of Deployment "web" to 2048Mi
    And I wait 1m

  @ends:passed
  Scenario: the memory that was applied
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    Then Deployment "web" has spec.template.spec.containers[0].resources.requests.memory 1024Mi

  @ends:passed
  Scenario: the cpu that was applied
    Given a cluster
    And I apply "web.yaml"
    And within 1m Deployment "web" has status.availableReplicas 2
    Then Deployment "web" has spec.template.spec.containers[0].resources.requests.cpu 0.5
