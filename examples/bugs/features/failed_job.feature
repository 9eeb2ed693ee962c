Feature: A Job that has failed for good is reported
  The operator waits for a Job to initialise the database. Not every Job that has yet to succeed is running.
  Reported at https://github.com/cloudnative-pg/cloudnative-pg/issues/11044

  Scenario: The Job fails past its back-off limit
    Given a cluster
    And the CRD for Database
    And the controller "operator" is running
    And pods with image "initdb:broken" crash on start
    When I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: Database
      metadata: {name: orders}
      spec: {image: "initdb:broken"}
      """
    Then within 10m Job "orders-init" has condition Failed=True
    And within 5m Database "orders" has status.phase "Failed"
    And Database "orders" satisfies "self.status.message.contains('BackoffLimitExceeded')"
