@fleet
Feature: A silent cluster is shown as offline, and only a silent one
  An agent checks in every 15 minutes. After three missed heartbeats its cluster is Offline at every level.

  Background:
    Given a fleet management cluster
    And it always holds that every error or detail on show is about the deployment that is wanted
    And it always holds that nothing is Ready without its agent's word
    And it always holds that no cluster that has been offline for 55m is counted as ready
    And it always holds that every summary adds up
    And I commit "web/settings.yaml" to Git:
      """
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: settings}
      data: {currency: EUR}
      """
    And I apply:
      """
      apiVersion: fleet.righting.test/v1alpha1
      kind: ClusterGroup
      metadata: {name: prod}
      spec:
        selector: {matchLabels: {env: prod}}
      ---
      apiVersion: fleet.righting.test/v1alpha1
      kind: GitRepo
      metadata: {name: shop}
      spec:
        repo: http://git/apps.git
        paths: [web]
        targets: [{clusterGroup: prod}]
        pollingInterval: 5m
      """

  @catches:fleet/no-offline-detection @virtual-time
  Scenario: A Ready cluster that dies is offline after three heartbeats
    Given Fleet manages the clusters "a, b" labelled "env=prod"
    And within 2m every level shows Ready
    When cluster "a" goes offline
    Then for 44m Cluster "a" shows Ready
    And within 2m Cluster "a" shows Offline
    And within 5s BundleDeployment "cluster-a/shop-web" shows Offline
    And within 5s Bundle "shop-web" shows Offline with "Offline(1) [Cluster a]"
    And within 5s GitRepo "shop" shows Offline
    And within 5s ClusterGroup "prod" shows Offline
    And ClusterGroup "prod" counts 1 of 2 clusters as ready
    When cluster "a" comes back
    Then within 2m every level shows Ready

  @catches:fleet/no-offline-detection
  Scenario: The operator chooses how long a silence may last
    Given agents first check in after 1s
    And agents check in every 2s
    And a cluster counts as offline after 20s of silence
    And Fleet manages the cluster "a" labelled "env=prod"
    And within 2m every level shows Ready
    When cluster "a" goes offline
    Then for 10s Cluster "a" shows Ready
    And within 30s GitRepo "shop" shows Offline

  @virtual-time
  Scenario: A clock that is behind does not make a cluster offline
    Given agents check in every 1m
    And Fleet manages the cluster "a" labelled "env=prod"
    And within 2m every level shows Ready
    When the clock of cluster "a" is 2h behind
    Then for 5m every level shows Ready

  @catches:fleet/no-offline-detection @virtual-time
  Scenario: A clock that is ahead does not hide an outage
    Given agents check in every 1m
    And Fleet manages the cluster "a" labelled "env=prod"
    And within 2m every level shows Ready
    And the clock of cluster "a" is 2h ahead
    And I wait 2m
    When cluster "a" goes offline
    Then within 4m Cluster "a" shows Offline

  @virtual-time
  Scenario: An outage of the management cluster is not blamed on the others
    Given agents check in every 1m
    And Fleet manages the cluster "a" labelled "env=prod"
    And within 2m every level shows Ready
    When cluster "management" goes offline for 5m
    Then for 8m every level shows Ready

  @virtual-time
  Scenario: Heartbeats that the controller's cache has missed still count
    Given agents check in every 1m
    And Fleet manages the cluster "a" labelled "env=prod"
    And within 2m every level shows Ready
    When "fleet" sees no changes to Cluster for 5m
    Then for 6m every level shows Ready

  @catches:fleet/no-offline-detection @virtual-time
  Scenario: A restart of the controller does not bring a cluster back
    Given agents check in every 1m
    And Fleet manages the cluster "a" labelled "env=prod"
    And within 2m every level shows Ready
    When cluster "a" goes offline
    Then within 4m Cluster "a" shows Offline
    When "fleet" is killed
    Then for 5m Cluster "a" shows Offline

  @virtual-time
  Scenario: A cluster that never checked in is neither ready nor offline
    Given agents check in every 1m
    And agents first check in after 2m
    And Fleet manages the clusters "a, b" labelled "env=prod"
    And within 90s BundleDeployment "cluster-a/shop-web" has status.report.ready true
    When cluster "a" goes offline
    Then within 3m GitRepo "shop" counts 1 of 2 clusters as ready
    And for 4m Cluster "a" shows WaitCheckIn

  @catches:fleet/no-offline-detection @virtual-time
  Scenario: An error about the current commit stays visible on an offline cluster
    Given I commit a change from "data: {currency" to "dtaa: {currency" in "web/settings.yaml"
    And agents check in every 1m
    And Fleet manages the cluster "a" labelled "env=prod"
    And within 1m every level shows ErrApplied with "dtaa"
    And within 1m Cluster "a" satisfies "has(self.status.liveness)"
    When cluster "a" goes offline
    Then within 4m Cluster "a" shows Offline with "dtaa"
    And within 5s GitRepo "shop" shows Offline with "dtaa"
