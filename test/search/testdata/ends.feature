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

  Scenario: A revision stays for a field that was taken out
    Given a cluster
    And I apply "crd.yaml"
    And the controller "reviser" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.size 1
    When I take spec.size out of Db "d", and put it back after 2m
    Then within 1m Db "d" has status.size 1
    And the end state is that of a run without faults, but for details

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

  Scenario Outline: <controller> is restarted<finding>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    When "<controller>" is killed
    And I wait until nothing changes
    Then the end state is that of a run without faults
    And the history is that of a run without faults

    Examples:
      | controller | finding                                        |
      | password   |                                                |
      | wipes      | : Secret "d-login" was deleted by a controller |

  Scenario Outline: <controller> loses its pods<finding>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    And no status claims health that its workloads lack
    When I apply "db.yaml"
    Then within 2m Db "d" has condition Ready=True
    When node "node-1" goes offline for 10m

    Examples:
      | controller | finding                                 |
      | deploys    |                                         |
      | boasts     | : while Deployment "d" has no ready pod |

  Scenario Outline: <controller> may give up<finding>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    And it may give up, if it says so
    When every write of ConfigMap by "<controller>" fails with 403 for 10s
    And I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready

    Examples:
      | controller | finding  |
      | quits      |          |
      | swallows   | : wanted |

  Scenario Outline: <controller> gets a dependency late<finding>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    When I am 2m late with ConfigMap "a"
    And I apply "a.yaml"
    And I apply "db.yaml"
    Then within 10m Db "d" has status.phase Ready

    Examples:
      | controller | finding  |
      | needs      |          |
      | forgets    | : wanted |

  Scenario Outline: <controller> misses a dependency<finding>
    Given a cluster
    And I apply "crd.yaml"
    And I apply "a.yaml"
    And the controller "<controller>" is running
    When ConfigMap "a" goes missing for 2m
    And I apply "db.yaml"
    Then within 10m ConfigMap "a" has data.colour red
    And within 10m Db "d" has status.phase Ready

    Examples:
      | controller | finding                 |
      | needs      |                         |
      | forgets    | : wanted: within 10m Db |

  Scenario Outline: <controller> starts while an API is down<finding>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    When "<controller>" is restarted while an unrelated API is down for 2m
    And I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready

    Examples:
      | controller | finding                         |
      | good       |                                 |
      | discovers  | : metrics.righting.test/v1beta1 |

  Scenario Outline: <controller> hears of an error that is none<finding>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    When the next create of ConfigMap by "<controller>" lands, but fails with 500
    And I apply "db.yaml"
    Then within 1m ConfigMap "d-conf" exists
    And within 1m Db "d" has status.phase Ready

    Examples:
      | controller | finding                    |
      | good       |                            |
      | quits      | : status.phase is "Failed" |

  Scenario Outline: <controller> has its child edited<finding>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    When someone else sets data.size of ConfigMap "d-conf" to "7"
    Then within 1m ConfigMap "d-conf" has data.size "1"

    Examples:
      | controller | finding            |
      | good       |                    |
      | sets-once  | : data.size is "7" |

  Scenario Outline: <controller> is deleted in the foreground, with a slow child<finding>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    When I set spec.size of Db "d" to 2
    And I wait until nothing changes
    And someone else keeps a finalizer on ConfigMap "d-1" for 2m
    And I delete Db "d" in the foreground
    Then I wait up to 5m for Db "d" to go

    Examples:
      | controller | finding                    |
      | reviser    | : made ConfigMap/d-2 again |

  Scenario Outline: <controller> is copied<finding>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    When I copy what I applied to the namespace "other"
    Then within 1m ConfigMap "other/d-conf" has data.size "1"

    Examples:
      | controller | finding |
      | good       |         |

  Scenario Outline: <controller> has a Db that is stuck<failure>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    And every create of ConfigMap "d-conf" by "<controller>" fails with 403 for 10m
    When I apply "db.yaml"
    And I copy what I applied to the namespace "other"
    Then the work in the namespace "other" does not wait for the fault to end

    Examples:
      | controller | failure                               |
      | good       |                                       |
      | in-order   | : ConfigMap "other/d-conf" is missing |

  Scenario Outline: <controller> leaves a Job that has ended<failure>
    Given a cluster
    And I apply "crd.yaml"
    And the controller "<controller>" is running
    When I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    When <fault>
    And I wait 2m
    Then the end state is that of a run without faults<leave>

    Examples:
      | controller | fault                                                          | leave             | failure                   |
      | migrates   | I change spec.size of Db "d" to 2, and change it back after 1m | , but for details |                           |
      | migrates   | I change spec.size of Db "d" to 2, and change it back after 1m |                   | : Job "d-3" exists        |
      | repeats    | "repeats" is killed                                            | , but for details | : Job "d-1-again" exists  |

  Scenario: A default comes from a schema that has a mistake
    Given a cluster
    And I apply "crd.yaml"
    And the controller "good" is running
    And I get spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.big.default of CustomResourceDefinition "dbs.x.test" wrong, as 2
    When I set spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.big.default of CustomResourceDefinition "dbs.x.test" to 1
    And I apply "db.yaml"
    Then within 1m Db "d" has status.phase Ready
    And the end state is that of a run without faults

  Scenario: A mistake in the user's own object stands: has spec.size 2
    Given a cluster
    And I apply "crd.yaml"
    And the controller "lags" is running
    And I apply "db.yaml"
    And I get spec.size of Db "d" wrong, as 2
    When I set spec.size of Db "d" to 3
    Then the end state is that of a run without faults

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
