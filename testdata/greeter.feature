Feature: Greeting namespaces

  Scenario: A greeting survives a crash
    Given a cluster
    And the controller "greeter" is running
    And "greeter" is killed before its next create of ConfigMap "shop/greeting"
    When I apply:
      """
      {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
      """
    Then within 1m ConfigMap "shop/greeting" greets "shop"
