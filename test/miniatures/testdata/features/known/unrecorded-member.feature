Feature: Quorum, by one who knows the bug
  After https://github.com/rook/rook/issues/7797

  Scenario: A member is down for over 10m; kill after its replacement is created
    Given a cluster with 3 nodes
    And "../../config/crd/unrecorded-member.yaml" is installed
    And the controller "unrecorded-member" is running
    When I apply "../../config/samples/unrecorded-member.yaml"
    Then within 2m Quorum "sample" has condition Ready=True
    Given "unrecorded-member" is killed after its next create of Pod "sample-d"
    When node "node-2" goes offline
    Then within 15m Pod "sample-d" exists
    And for 5m Pod "sample-d" exists
    And within 1m Quorum "sample" has condition Ready=True
