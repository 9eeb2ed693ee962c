@kubernetes
Feature: Namespaces

  Background:
    Given a cluster
    When I apply:
      """yaml
      {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
      """
    Then within 30s ServiceAccount "shop/default" exists

  Scenario: A deleted namespace loses its pods first, then the rest, and then goes
    When I apply:
      """yaml
      {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: app, namespace: shop}
      spec:
        containers: [{name: app, image: "righting.test/app:1", command: [/workload, serve]}]
      """
    Then within 1m Pod "shop/app" has condition Ready=True
    Given it always holds that either ConfigMap "shop/settings" exists or Pod "shop/app" is gone
    When I delete Namespace "shop"
    Then within 2m Namespace "shop" is gone
    And ConfigMap "shop/settings" is gone
    And Pod "shop/app" is gone

  Scenario: A finalizer that nobody removes holds its namespace, which says so
    When I apply:
      """yaml
      {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop, finalizers: [righting.test/hold]}}
      """
    And I delete Namespace "shop"
    Then within 1m Namespace "shop" has condition NamespaceFinalizersRemaining=True with reason "SomeFinalizersRemain"
    And for 2s Namespace "shop" has status.phase "Terminating"
    When I remove metadata.finalizers from ConfigMap "shop/settings"
    Then within 2m Namespace "shop" is gone
