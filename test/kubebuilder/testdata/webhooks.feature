Feature: Webhooks

  Scenario: Admission and conversion work, before a kill and after it
    Given a cluster
    And "../config/default" is installed
    And the controller "op" is running
    And "op" is killed before its next create of Deployment
    When I apply "../config/samples/cache_v1alpha1_memcached.yaml"
    Then within 3m Deployment "memcached-sample" has spec.replicas 2
    When I apply:
      """
      {apiVersion: cache.example.com/v1, kind: Memcached, metadata: {name: converted}, spec: {}}
      """
    Then within 1m Deployment "converted" has spec.replicas 3
