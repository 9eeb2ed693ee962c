Feature: The happy paths of examples/bugs
  Each makes one object, and is named after its controller.

  Background:
    Given a cluster

  Scenario: abandoned_lock
    Given the CRD for Release
    And the controller "operator" is running
    When I apply:
      """
      {apiVersion: bugs.righting.test/v1, kind: Release, metadata: {name: shop}, spec: {version: "1"}}
      """
    Then within 2m Release "shop" has status.phase "Deployed"

  Scenario: duplicate_request
    Given the CRD for Certificate
    And the CRD for CertificateRequest
    And the controller "operator" is running
    When I apply:
      """
      {apiVersion: bugs.righting.test/v1, kind: Certificate, metadata: {name: web}, spec: {}}
      """
    Then within 2m Certificate "web" has status.phase "Issued"

  Scenario: failed_job
    Given the CRD for Database
    And the controller "operator" is running
    When I apply:
      """
      {apiVersion: bugs.righting.test/v1, kind: Database, metadata: {name: orders}, spec: {image: "initdb:1"}}
      """
    Then within 2m Database "orders" has status.phase "Ready"

  Scenario: fatal_conflict
    Given the CRD for Rollout
    And the controller "operator" is running
    When I apply:
      """
      {apiVersion: bugs.righting.test/v1, kind: Rollout, metadata: {name: web}, spec: {image: "web:2", replicas: 2}}
      """
    Then within 2m Rollout "web" has status.phase "Healthy"

  Scenario: forgotten_resize
    Given the CRD for Broker
    And I apply:
      """
      {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: expandable}, provisioner: bugs.righting.test/disks, allowVolumeExpansion: true}
      """
    And the controller "operator" is running
    When I apply:
      """
      {apiVersion: bugs.righting.test/v1, kind: Broker, metadata: {name: orders}, spec: {storage: 10Gi, storageClass: expandable}}
      """
    Then within 2m PersistentVolumeClaim "data-orders-0" has status.phase "Bound"

  Scenario: lost_lease
    Given the CRD for Machine
    And the controller "operator" is running
    When I apply:
      """
      {apiVersion: bugs.righting.test/v1, kind: Machine, metadata: {name: first}, spec: {}}
      """
    Then within 2m Machine "first" has status.phase "Running"

  Scenario: missing_deadline
    Given the CRD for Tenant
    And a datastore server "store-1"
    And the controller "operator" is running
    When I apply:
      """
      {apiVersion: bugs.righting.test/v1, kind: Tenant, metadata: {name: first}, spec: {datastore: store-1}}
      """
    Then within 2m Tenant "first" has status.phase "Ready"

  Scenario: orphaned_phase
    Given the CRD for Backup
    And the controller "operator" is running
    When I apply:
      """
      {apiVersion: bugs.righting.test/v1, kind: Backup, metadata: {name: nightly}, spec: {}}
      """
    Then within 2m Backup "nightly" has status.phase "Completed"

  Scenario: recreated_children
    Given the CRD for JobSet
    And the controller "operator" is running
    When I apply:
      """
      {apiVersion: bugs.righting.test/v1, kind: JobSet, metadata: {name: train}, spec: {jobs: [driver, worker]}}
      """
    Then within 2m JobSet "train" has status.phase "Running"

  Scenario: refused_prune
    Given the CRD for Kustomization
    And the controller "operator" is running
    When I apply:
      """
      {apiVersion: bugs.righting.test/v1, kind: Kustomization, metadata: {name: shop}, spec: {configMaps: [prices, banner]}}
      """
    Then within 2m Kustomization "shop" has status.phase "Ready"

  Scenario: stale_deletion
    Given the CRD for Ensemble
    And the controller "operator" is running
    When I apply:
      """
      {apiVersion: bugs.righting.test/v1, kind: Ensemble, metadata: {name: zk}, spec: {}}
      """
    Then within 2m Ensemble "zk" has status.phase "Ready"

  Scenario: status_hot_loop
    Given the CRD for ExternalSecret
    And a service "provider" that answers "opensesame"
    And the controller "operator" is running
    When I apply:
      """
      {apiVersion: bugs.righting.test/v1, kind: ExternalSecret, metadata: {name: token}, spec: {key: token}}
      """
    Then within 2m ExternalSecret "token" has status.phase "Synced"
