Feature: A resize survives a crash
  A StatefulSet's claim template cannot change, so a resize replaces the StatefulSet and grows its claim.
  Reported at https://github.com/rabbitmq/cluster-operator/issues/782

  Scenario: The operator dies after deleting the StatefulSet
    Given a cluster
    And the CRD for Broker
    And the controller "operator" is running
    And I apply:
      """
      apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata: {name: expandable}
      provisioner: bugs.righting.test/disks
      allowVolumeExpansion: true
      """
    And I apply:
      """
      apiVersion: bugs.righting.test/v1
      kind: Broker
      metadata: {name: orders}
      spec: {storage: 10Gi, storageClass: expandable}
      """
    And within 2m PersistentVolumeClaim "data-orders-0" has status.phase "Bound"
    And "operator" is killed after its next delete of StatefulSet "orders"
    When I set spec.storage of Broker "orders" to 20Gi
    Then within 5m StatefulSet "orders" satisfies "self.spec.volumeClaimTemplates[0].spec.resources.requests.storage == '20Gi'"
    And within 5m PersistentVolumeClaim "data-orders-0" has spec.resources.requests.storage "20Gi"
