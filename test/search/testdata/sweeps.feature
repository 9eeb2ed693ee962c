Feature: What the sweep finds, and what it does not
  A name ends in what a finding must say, if there is to be one.

  Scenario Outline: <controller> is made, changed and removed<finding>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    When I set spec.size of Db "d" to 2
    Then within 1m Db "d" has status.observedGeneration 2
    When I delete Db "d"
    Then within 1m Db "d" is gone

    Examples:
      | controller | finding          |
      | good       |                  |
      | swallows   | : fails with 500 |

  Scenario Outline: <controller> is made<finding>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready

    Examples:
      | controller     | finding                                         |
      | drops-conflict |                                                 |
      | password       |                                                 |
      | diarist        |                                                 |
      | reviser        |                                                 |
      | sets-once      | : has data.size "2", where a clean run has "1"  |
      | in-order       | : other work must go on while one part is stuck |

  Scenario: The textbook owner and child
    Given a cluster
    And the controller "copier" is running
    When I apply "a.yaml"
    Then within 1m Secret "a" exists
    When I delete ConfigMap "a"
    Then within 1m Secret "a" is gone

  Scenario: A record of each value is kept
    Given a cluster
    And the controller "historian" is running
    When I apply "a.yaml"
    Then within 1m the number of Secret is at least 1

  Scenario: Something unrelated is deleted
    Given a cluster
    And the controller "historian" is running
    And I apply:
      """
      {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {image: "app:1"}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: unrelated}}
      """
    And within 1m the number of Secret is at least 1
    When I delete ServiceAccount "unrelated"
    Then within 1m ServiceAccount "unrelated" is gone

  Scenario: A Job fails
    Given a cluster
    And the controller "copier" is running
    And pods with image "righting.test/job:1" crash on start
    When I apply "a.yaml"
    And I apply:
      """
      apiVersion: batch/v1
      kind: Job
      metadata: {name: j}
      spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: c, image: "righting.test/job:1"}]}}}
      """
    Then within 1m Job "j" has condition Failed=True

  Scenario: The user meets a webhook that is down
    Given a cluster
    And "webhook.yaml" is installed
    And the controller "guard" is running
    When I apply "a.yaml"
    Then within 1m Secret "a" has metadata.annotations.value red
    When I set data.colour of ConfigMap "a" to blue
    Then within 1m Secret "a" has metadata.annotations.value blue

  Scenario: Steps with no keywords: When the next update of Secret "a" by "swallower" fails with 500
    * a cluster
    * I apply "a.yaml"
    * the controller "swallower" is running
    * within 1m Secret "a" has metadata.annotations.value red
    * I set data.colour of ConfigMap "a" to blue
    * within 1m Secret "a" has metadata.annotations.value blue

  Scenario: A fault of the scenario's own: in every run, "swallower" is killed
    Given a cluster
    And the controller "swallower" is running
    When I apply "a.yaml"
    Then within 1m Secret "a" has metadata.annotations.value red
    When "swallower" is killed for 10s
    And I set data.colour of ConfigMap "a" to blue
    Then within 1m Secret "a" has metadata.annotations.value blue
