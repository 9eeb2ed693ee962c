Feature: A slow cache does not cause a second request
  The operator looks for its request in its cache, and will not choose between two.
  Reported at https://github.com/cert-manager/cert-manager/issues/3565

  Scenario: The operator does not see the request that it has just made
    Given a cluster
    And the CRD for Certificate
    And the CRD for CertificateRequest
    And the controller "operator" is running
    And I wait 5s
    And "operator" sees no changes to CertificateRequest for 1m
    When I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: Certificate
      metadata: {name: web}
      spec: {}
      """
    Then within 10m Certificate "web" has status.phase "Issued"
    And the number of CertificateRequest labelled "owner=web" is 1
