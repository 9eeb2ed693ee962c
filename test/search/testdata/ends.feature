Feature: The checks of a run's end
  A name ends in what the failure must say, if there is to be one.

  Scenario: A passing state is never seen
    Given a cluster
    And the controller "flagger" is running
    And I apply:
      """
      {apiVersion: v1, kind: Service, metadata: {name: s}, spec: {clusterIP: None}}
      """
    When "flagger" is killed for 10s
    And I set metadata.annotations.busy of Service "s" to now
    And I wait 1s
    And I set metadata.annotations.busy of Service "s" to over
    And I wait 1m
    Then the end state is that of a run without faults

  Scenario: A pod is evicted and comes back under its name
    Given a cluster with 2 nodes
    And the controller "tagger" is running
    And I apply:
      """
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: c, image: "righting.test/web:1"}]}
      """
    And within 1m Secret "tag-web-0" exists
    When node "node-1" goes offline for 10m
    And I wait 15m
    Then Secret "tag-web-0" exists
    And the end state is that of a run without faults

  Scenario: What only the first restart changes: has data.size "default"
    Given a cluster
    And I apply "crd.yaml"
    And the controller "resets" is running
    And I apply "db.yaml"
    And within 1m Db "d" has status.phase Ready
    When "resets" is killed
    And I wait 1m
    Then the end state is that of a run without faults

  Scenario: Wrong data under a made-up name: has data.size "5", where a clean run has "1"
    Given a cluster
    And I apply "crd.yaml"
    And the controller "generates" is running
    And I first get spec.size of Db "d" wrong, as 5, and correct it after 1m
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    And the end state is that of a run without faults

  Scenario: A correct controller leaves nothing, whatever it recorded of a mistake
    Given a cluster
    And I apply "crd.yaml"
    And the controller "reviser" is running
    And I first get spec.size of Db "d" wrong, as 5, and correct it after 1m
    When I apply "db.yaml"
    Then within 1m Db "d" has status.size 1
    When I delete Db "d"
    Then nothing is left after a deletion
    And the end state is that of a run without faults

  Rule: A controller that always leaks

    Background:
      Given a cluster
      And I apply "crd.yaml"
      And the controller "leaks" is running with 2 replicas
      When I apply "db.yaml"
      Then within 1m Db "d" has status.phase Ready

    Scenario: It is found: ConfigMap "c64" is left
      When I delete Db "d"
      Then nothing is left after a deletion

    Scenario: And so is its second replica: found: ConfigMap "c65" is left
      When the leader of "leaks" is killed for 1h
      And I apply "other-db.yaml"
      Then within 2m Db "e" has status.phase Ready
      When I delete Db "e"
      Then nothing is left after a deletion

    Scenario: It leaves no more than in a clean run
      When "leaks" is killed
      And I delete Db "d"
      Then a deletion leaves no more than in a run without faults

    Scenario: What it keeps on purpose
      Given ConfigMap may be left after a deletion
      When I delete Db "d"
      Then nothing is left after a deletion

    Scenario: What the user asks it to keep
      When I delete Db "d" and orphan its dependents
      Then nothing is left after a deletion

    Scenario: What it made for something else
      When I apply "a.yaml"
      And I delete ConfigMap "a"
      Then nothing is left after a deletion
