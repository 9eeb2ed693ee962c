@fleet @virtual-time
Feature: A rollout goes one cluster at a time, and an offline cluster stops it only for a reason

  Background:
    Given a fleet management cluster
    And it always holds that every error or detail on show is about the deployment that is wanted
    And it always holds that nothing is Ready without its agent's word
    And it always holds that no cluster that has been offline for 25m is counted as ready
    And it always holds that every summary adds up
    And it always holds that a release takes at most 1 healthy cluster down at a time
    And I commit "web/deployment.yaml" to Git:
      """
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - name: web
                image: web:1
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
        rolloutStrategy: {maxUnavailable: 1}
        pollingInterval: 1m
      """
    And agents first check in after 200ms
    And agents check in every 5m
    And Fleet manages the clusters "a, b" labelled "env=prod"
    And within 2m every cluster runs "web:1"
    And within 1m every level shows Ready

  Scenario: The limit holds while the controller's cache lacks its own promotions
    Given "fleet" sees no changes to BundleDeployment for 2m
    When I commit a change from "web:1" to "web:2" in "web/deployment.yaml"
    Then within 5m every cluster runs "web:2"
    And within 2m every level shows Ready

  Scenario: A release that does not start goes no further, and its correction goes everywhere
    Given pods with image "web:2" crash on start
    When I commit a change from "web:1" to "web:2" in "web/deployment.yaml"
    Then within 2m Cluster "a" shows NotReady with "Deployment default/web"
    And for 5m cluster "b" runs "web:1"
    And Cluster "b" shows OutOfSync
    When I commit a change from "web:2" to "web:3" in "web/deployment.yaml"
    Then within 5m every cluster runs "web:3"
    And within 1m every level shows Ready

  @catches:fleet/offline-blocks-rollout
  Scenario: A cluster that was already offline takes no slot
    Given Fleet manages the cluster "c" labelled "env=prod"
    And within 1m GitRepo "shop" counts 3 of 3 clusters as ready
    And cluster "a" goes offline
    And within 16m Cluster "a" shows Offline
    When I commit a change from "web:1" to "web:2" in "web/deployment.yaml"
    Then within 5m every cluster but "a" runs "web:2"
    When cluster "a" comes back
    Then within 5m cluster "a" runs "web:2"
    And within 1m every level shows Ready

  Scenario: A cluster that went silent after receiving the release keeps its slot
    When I commit a change from "web:1" to "web:2" in "web/deployment.yaml"
    And within 2m Deployment "web" in cluster "a" satisfies "self.spec.template.spec.containers[0].image == 'web:2'"
    And cluster "a" goes offline
    Then within 16m Cluster "a" shows Offline
    And for 5m cluster "b" runs "web:1"
    When cluster "a" comes back
    Then within 10m every cluster runs "web:2"
    And within 1m every level shows Ready

  @catches:fleet/offline-blocks-rollout
  Scenario: The cluster that one release silenced does not hold up the next
    Given I commit a change from "web:1" to "web:2" in "web/deployment.yaml"
    And within 2m Deployment "web" in cluster "a" satisfies "self.spec.template.spec.containers[0].image == 'web:2'"
    And cluster "a" goes offline
    And within 16m Cluster "a" shows Offline
    When I commit a change from "web:2" to "web:3" in "web/deployment.yaml"
    Then within 5m cluster "b" runs "web:3"

  Scenario: A paused GitRepo stages a release and deploys nothing
    Given I set spec.paused of GitRepo "shop" to true
    When I commit a change from "web:1" to "web:2" in "web/deployment.yaml"
    Then within 2m every level shows OutOfSync
    And for 2m every cluster runs "web:1"
    When I set spec.paused of GitRepo "shop" to false
    Then within 5m every cluster runs "web:2"
