Feature: One silent datastore does not hold up every tenant
  A datastore that neither answers nor refuses keeps a call waiting, and with it the only worker.
  Reported at https://github.com/clastix/kamaji/issues/335

  Scenario: A datastore goes silent
    Given a cluster
    And the CRD for Tenant
    And the controller "operator" is running
    And a datastore server "store-1"
    And a datastore server "store-2"
    And service "store-1" goes silent
    When I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: Tenant
      metadata: {name: unlucky}
      spec: {datastore: store-1}
      """
    And I wait 5s
    And I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: Tenant
      metadata: {name: other}
      spec: {datastore: store-2}
      """
    Then within 2m Tenant "other" has status.phase "Ready"
    And Tenant "unlucky" has status.phase "DatastoreUnreachable"
    When service "store-1" comes back
    Then within 5m Tenant "unlucky" has status.phase "Ready"
